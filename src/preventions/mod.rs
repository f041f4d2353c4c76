//! What a team has learned of a class of defects: its cause, and what will be done about it.

pub mod api;
pub mod pages;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::Glossary;
use crate::kinds::DefectClass;
use crate::projects::{Access, Role};
use crate::text;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Prevention {
    #[schema(inline)]
    pub defect_class: DefectClass,
    /// Why defects of this class come about. With neither this nor an action, the class has no entry.
    #[serde(default)]
    pub cause: String,
    /// What will keep them from coming back.
    #[serde(default)]
    pub action: String,
    /// The email of the member who sees to it.
    pub owner: Option<String>,
    #[serde(default)]
    pub done: bool,
    #[serde(skip)]
    pub owner_id: Option<i32>,
}

/// Replaces what was said of the class.
pub async fn set(access: &Access, given: Prevention) -> Result<Prevention> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let glossary = Glossary::load(access, change.db()).await?;
    let owner = text::name("owner", given.owner.as_deref())?
        .map(|owner| glossary.member("owner", &owner))
        .transpose()?;
    let new = Prevention {
        cause: text::line("cause", &given.cause, text::TITLE_LIMIT)?,
        action: text::line("action", &given.action, text::TITLE_LIMIT)?,
        owner: owner.map(|owner| owner.email.clone()),
        owner_id: owner.map(|owner| owner.id),
        ..given
    };
    if !new.action.is_empty() && owner.is_none() {
        return Err(Error::field("owner", "Name the member who sees to this action."));
    }
    change.cover(serde_json::to_vec(&(new.defect_class, &new.cause, &new.action, new.owner_id, new.done))?);
    sqlx::query!(
        "INSERT INTO preventions VALUES ($1, $2, $3, $4, $5, $6, $7)",
        access.project_id(),
        new.defect_class as DefectClass,
        new.cause,
        new.action,
        new.owner_id,
        new.done,
        change.number()
    )
    .execute(change.db())
    .await?;
    let summary = format!("Set the cause and preventive action for {}", new.defect_class);
    change.commit(Entry { person: new.owner_id, ..Entry::new("prevention.set", summary) }).await.map(|()| new)
}

pub async fn list(access: &Access, change: i64) -> Result<Vec<Prevention>> {
    let all = sqlx::query_as!(
        Prevention,
        r#"SELECT defect_class AS "defect_class!: DefectClass", cause AS "cause!", action AS "action!", done AS "done!", owner_id,
                  (SELECT email FROM users WHERE id = owner_id) AS owner
           FROM (SELECT DISTINCT ON (defect_class) * FROM preventions WHERE project_id = $1 AND since <= $2 ORDER BY defect_class, since DESC) newest
           WHERE cause <> '' OR action <> ''"#,
        access.project_id(),
        change
    );
    Ok(all.fetch_all(access.pool()).await?)
}
