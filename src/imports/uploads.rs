//! The record of each upload.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::Change;
use crate::error::Result;
use crate::formats::Format;
use crate::projects::Access;

pub struct About<'a> {
    pub format: Format,
    pub filename: Option<String>,
    pub reported_at: Option<String>,
    pub warnings: &'a [String],
}

pub async fn insert(
    change: &mut Change<'_>,
    batch: i32,
    series: &[u8],
    fingerprint: &[u8],
    about: About<'_>,
) -> Result<()> {
    change.cover(fingerprint);
    sqlx::query!(
        "INSERT INTO uploads VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        change.project_id(),
        batch,
        series,
        fingerprint,
        about.format.to_string(),
        about.filename,
        about.reported_at,
        about.warnings
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// The upload that this one repeats, with its run's key: one in the run that it joins, or else the
/// last of its series. One that was withdrawn or archived can be sent afresh.
pub async fn find_repeated(
    change: &mut Change<'_>,
    joined: Option<i32>,
    series: &[u8],
    fingerprint: &[u8],
) -> Result<Option<(i32, String)>> {
    let found = sqlx::query!(
        "SELECT batches.id, key FROM unnest(CASE WHEN $2::integer IS NULL
                 THEN array(SELECT max(batch_id) FROM uploads WHERE project_id = $1 AND series = $3)
                 ELSE array(SELECT id FROM batches WHERE project_id = $1 AND run_id = $2) END) AS candidate
         JOIN uploads ON (uploads.project_id, batch_id) = ($1, candidate)
         JOIN batches ON (batches.project_id, batches.id) = ($1, candidate),
         LATERAL (SELECT key, archived FROM items WHERE project_id = $1 AND id = run_id LIMIT 1) run
         WHERE fingerprint = $4 AND withdrawn_since IS NULL AND NOT archived LIMIT 1",
        change.project_id(),
        joined,
        series,
        fingerprint
    );
    Ok(found.fetch_optional(change.db()).await?.map(|found| (found.id, found.key)))
}

#[derive(Serialize, ToSchema)]
pub struct Upload {
    pub id: i32,
    pub format: String,
    pub filename: Option<String>,
    pub job: Option<String>,
    pub attempt: i32,
    pub results: i32,
    pub executed_at: DateTime<Utc>,
    /// The report's own time, as it was written there.
    pub reported_at: Option<String>,
    pub author: String,
    pub warnings: Vec<String>,
    pub withdrawn: bool,
}

pub async fn of_run(access: &Access, run: i32) -> Result<Vec<Upload>> {
    let uploads = sqlx::query_as!(
        Upload,
        r#"SELECT batches.id, format, filename, nullif(job, '') AS job, attempt, size AS results, executed_at, reported_at, warnings,
                  withdrawn_since IS NOT NULL AS "withdrawn!",
                  (SELECT name FROM changes JOIN users ON users.id = user_id WHERE project_id = $1 AND number = change) AS "author!"
           FROM batches JOIN uploads ON (uploads.project_id, batch_id) = ($1, batches.id)
           WHERE batches.project_id = $1 AND run_id = $2 ORDER BY batches.id"#,
        access.project_id(),
        run
    );
    Ok(uploads.fetch_all(access.pool()).await?)
}
