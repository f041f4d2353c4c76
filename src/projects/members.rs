//! Who is in a project, and in which role.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Access, Role};
use crate::accounts::{self, User, invitations};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};

#[derive(Serialize, ToSchema)]
pub struct Member {
    pub email: String,
    pub name: String,
    pub role: Role,
    /// The link with which the person chooses a password, if this call made their account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invitation: Option<String>,
}

pub async fn list(access: &Access) -> Result<Vec<Member>> {
    let members = sqlx::query_as!(
        Member,
        r#"SELECT email, name, role AS "role: Role", NULL::text AS invitation
           FROM members JOIN users ON id = user_id WHERE project_id = $1 ORDER BY lower(name), email"#,
        access.project_id()
    );
    Ok(members.fetch_all(access.pool()).await?)
}

/// Gives a person a role. Only an administrator can invite someone who has no account: whoever holds
/// the link can become that person, in every project that later adds the same email.
pub async fn set(access: &Access, email: &str, role: Role) -> Result<Member> {
    access.require(Role::Manager)?;
    let invitation = match accounts::by_email(access.app(), email).await {
        Err(Error::NotFound(_)) if access.user().admin => {
            Some(invitations::add_user(access.app(), email, false).await?.link)
        }
        _ => None,
    };
    let user = accounts::by_email(access.app(), email).await?;
    let mut change = Change::begin(access, Role::Manager).await?;
    let stored = sqlx::query!(
        "INSERT INTO members VALUES ($1, $2, $3) ON CONFLICT (project_id, user_id) DO UPDATE SET role = $3 WHERE members.role <> $3",
        access.project_id(),
        user.id,
        role as Role
    )
    .execute(change.db())
    .await?;
    if stored.rows_affected() > 0 {
        commit(change, &user, Entry::new("member.set", format!("Gave the role {role} to"))).await?;
    }
    Ok(Member { email: user.email, name: user.name, role, invitation })
}

pub async fn remove(access: &Access, email: &str) -> Result<()> {
    access.require(Role::Manager)?;
    let user = accounts::by_email(access.app(), email).await?;
    let mut change = Change::begin(access, Role::Manager).await?;
    sqlx::query!(
        "WITH untold AS (DELETE FROM notifications WHERE project_id = $1 AND user_id = $2),
              unassigned AS (UPDATE run_lines SET assignee = NULL WHERE project_id = $1 AND assignee = $2 AND outcome IS NULL)
         DELETE FROM members WHERE project_id = $1 AND user_id = $2 RETURNING user_id",
        access.project_id(),
        user.id
    )
    .fetch_optional(change.db())
    .await?
    .ok_or_else(|| Error::NotFound(format!("{} is not a member of this project.", user.email)))?;
    commit(change, &user, Entry::new("member.remove", "Removed the member")).await
}

async fn commit(mut change: Change<'_>, person: &User, entry: Entry) -> Result<()> {
    let managed = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM members WHERE project_id = $1 AND role = 'manager') AS "managed!""#,
        change.project_id()
    );
    if !managed.fetch_one(change.db()).await? && !change.access().user().admin {
        return Err(Error::Conflict(
            "The project would have no manager. Make someone else a manager first.".into(),
        ));
    }
    change.commit(Entry { person: Some(person.id), ..entry }).await
}
