//! Projects, their members and their settings.

mod access;
pub mod api;
pub mod members;

pub mod pages;
mod purge;
pub mod settings;

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

pub use access::{Access, Role};

use crate::accounts::User;
use crate::app::App;
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::text;

#[derive(Clone, Serialize, ToSchema)]
pub struct Project {
    #[serde(skip)]
    pub id: i32,
    pub key: String,
    pub name: String,
    /// The caller's role.
    pub role: Role,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProject {
    /// A slug such as `payments`. It is part of every address, and cannot be changed.
    pub key: String,
    pub name: String,
}

/// Creates a project, with its creator as its manager.
pub async fn create(app: &App, user: &User, new: NewProject) -> Result<Access> {
    let mut transaction = app.pool.begin().await?;
    let access = reserve(app, &mut transaction, user, new).await?;
    let mut change = Change::within(transaction, &access).await?;
    settings::store(&mut change, &settings::Settings::default()).await?;
    let summary = format!("Created the project {}", text::quoted(&access.project().name));
    change.commit(Entry::new("project.create", summary)).await?;
    Ok(access)
}

/// A project with a manager and no records yet, in the caller's transaction.
pub async fn reserve(app: &App, db: &mut PgConnection, user: &User, new: NewProject) -> Result<Access> {
    let name = text::required("name", &new.name, text::NAME_LIMIT)?;
    let key = text::fold(&text::required("key", &new.key, 50)?);
    if !key.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        || !key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    {
        return Err(Error::field("key", "Use letters from a to z, digits and hyphens, such as `payments`."));
    }
    sqlx::query!(
        "WITH made AS (INSERT INTO projects (key, name) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id)
         INSERT INTO members SELECT id, $3, 'manager' FROM made RETURNING project_id",
        key,
        name,
        user.id
    )
    .fetch_optional(&mut *db)
    .await?
    .ok_or_else(|| Error::Conflict(format!("There is already a project with the key {key}.")))?;
    Access::check(app, db, user, &key).await
}

/// The projects that a user can open.
pub async fn list(app: &App, user: &User) -> Result<Vec<Project>> {
    let projects = sqlx::query_as!(
        Project,
        r#"SELECT id, key, name, CASE WHEN $2 THEN 'manager' ELSE role END AS "role!: Role"
           FROM projects LEFT JOIN members ON project_id = id AND user_id = $1
           WHERE $2 OR role IS NOT NULL ORDER BY lower(name), key"#,
        user.id,
        user.admin
    );
    Ok(projects.fetch_all(&app.pool).await?)
}
