//! Erasing a person's name. Records name people by id, so the audit trail stays whole.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

use super::Admin;
use crate::app::App;
use crate::error::{Error, Result};
use crate::projects::{Access, members};

/// Something that an administrator removed for good.
#[derive(Serialize, ToSchema)]
pub struct Purge {
    pub time: DateTime<Utc>,
    pub author: String,
    pub summary: String,
}

pub async fn erase(app: &App, admin: &Admin, email: &str) -> Result<()> {
    let user = super::by_email(app, email).await?;
    if user.id == admin.user().id {
        return Err(Error::Conflict("You cannot erase yourself. Ask another administrator.".into()));
    }
    let memberships = sqlx::query_scalar!(
        "SELECT key FROM projects JOIN members ON project_id = id WHERE user_id = $1",
        user.id
    );
    for project in memberships.fetch_all(&app.pool).await? {
        members::remove(&Access::check(app, &app.pool, admin.user(), &project).await?, email).await?;
    }
    let mut transaction = app.pool.begin().await?;
    sqlx::query!(
        "WITH a AS (DELETE FROM sessions WHERE user_id = $1), b AS (DELETE FROM tokens WHERE user_id = $1),
              c AS (DELETE FROM invitations WHERE user_id = $1)
         UPDATE users SET email = 'erased ' || id, name = 'Erased user ' || id, password_hash = NULL, admin = false, erased = true
         WHERE id = $1",
        user.id
    )
    .execute(&mut *transaction)
    .await?;
    note_purge(&mut transaction, admin, &format!("Erased the name and email of user {}", user.id)).await?;
    Ok(transaction.commit().await?)
}

pub async fn note_purge(db: &mut PgConnection, admin: &Admin, summary: &str) -> Result<()> {
    sqlx::query!("INSERT INTO purges (user_id, summary) VALUES ($1, $2)", admin.user().id, summary)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn purges(app: &App, _: &Admin) -> Result<Vec<Purge>> {
    let purges = sqlx::query_as!(
        Purge,
        "SELECT time, name AS author, summary FROM purges JOIN users ON users.id = user_id ORDER BY purges.id DESC"
    );
    Ok(purges.fetch_all(&app.pool).await?)
}
