//! Removing a whole project for good.

use futures_util::{StreamExt, TryStreamExt};
use sqlx::AssertSqlSafe;

use super::Access;
use crate::accounts::{Admin, erase};
use crate::attachments;
use crate::error::{Error, Result};

/// `confirmation` must repeat the project's key.
pub async fn purge(access: &Access, confirmation: &str) -> Result<()> {
    let (admin, project) = (Admin::check(access.user())?, access.project());
    if confirmation != project.key {
        return Err(Error::field("confirm", format!("Give the project's key, {}, to confirm.", project.key)));
    }
    let mut transaction = access.pool().begin().await?;
    sqlx::query!("SELECT id FROM projects WHERE id = $1 FOR UPDATE", project.id)
        .fetch_optional(&mut *transaction)
        .await?;
    // Asked of the schema, so that a new table cannot be forgotten. One statement defers the foreign keys.
    let deletions = sqlx::query_scalar!(
        r#"SELECT string_agg(format('%I AS (DELETE FROM %I WHERE project_id = $1)', 'from_' || table_name, table_name), ', ') AS "sql!"
           FROM information_schema.columns WHERE table_schema = current_schema() AND column_name = 'project_id'"#
    )
    .fetch_one(&mut *transaction)
    .await?;
    let statement = AssertSqlSafe(format!("WITH {deletions} DELETE FROM projects WHERE id = $1"));
    sqlx::query(statement).bind(project.id).execute(&mut *transaction).await?;
    erase::note_purge(&mut transaction, &admin, &format!("Purged the project {}", project.key)).await?;
    transaction.commit().await?;
    access.app().graphs.forget(project.id);

    let files = &access.app().files;
    let stored = files.list(Some(&attachments::folder(project.id))).map_ok(|file| file.location).boxed();
    files.delete_stream(stored).try_collect::<Vec<_>>().await?;
    Ok(())
}
