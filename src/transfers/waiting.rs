//! Keeps a file between its preview and its import, where any server can find it.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::web::upload::Upload;

/// Returns what it can be found by.
pub async fn keep(access: &Access, upload: Upload) -> Result<String> {
    access.require(Role::Tester)?;
    let hash = upload.files.first().map(|file| hex::encode(file.hash)).unwrap_or_default();
    let (name, content) = upload.only_file()?;
    sqlx::query!(
        "WITH expired AS (DELETE FROM waiting_files WHERE time < now() - interval '1 day' AND (project_id, hash) <> ($1, $2))
         INSERT INTO waiting_files VALUES ($1, $2, $3, $4) ON CONFLICT (project_id, hash) DO UPDATE SET name = $3, time = now()",
        access.project_id(),
        hash,
        name.unwrap_or_default(),
        &*content
    )
    .execute(access.pool())
    .await?;
    Ok(hash)
}

pub async fn find(access: &Access, hash: &str) -> Result<(String, Arc<[u8]>)> {
    access.require(Role::Tester)?;
    let found = sqlx::query!(
        "SELECT name, content FROM waiting_files WHERE project_id = $1 AND hash = $2",
        access.project_id(),
        hash
    );
    let found = found
        .fetch_optional(access.pool())
        .await?
        .ok_or_else(|| Error::NotFound("This file is no longer waiting. Choose it again.".into()))?;
    Ok((found.name, found.content.into()))
}

pub async fn forget(access: &Access, hash: &str) -> Result<()> {
    sqlx::query!("DELETE FROM waiting_files WHERE project_id = $1 AND hash = $2", access.project_id(), hash)
        .execute(access.pool())
        .await?;
    Ok(())
}
