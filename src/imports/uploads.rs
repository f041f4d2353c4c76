//! The record of each upload.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::Change;
use crate::error::Result;
use crate::projects::Access;
use crate::text;
use crate::web::{Listing, Paging};

pub struct About<'a> {
    pub format: String,
    pub filename: Option<String>,
    pub reported_at: Option<String>,
    pub warnings: &'a [String],
    pub job_url: Option<String>,
    pub execution: Option<String>,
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
        "INSERT INTO uploads VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        change.project_id(),
        batch,
        series,
        fingerprint,
        about.format,
        about.filename,
        about.reported_at,
        about.warnings,
        about.job_url,
        about.execution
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

/// The attempt that an execution of a job is in a run: the one that it was given before, or else the next.
pub async fn attempt_of(change: &mut Change<'_>, run: i32, job: &str, execution: &str) -> Result<i32> {
    let attempt = sqlx::query_scalar!(
        "SELECT coalesce(max(attempt) FILTER (WHERE execution = $4), max(least(attempt, 2147483646)) + 1)
         FROM batches JOIN uploads ON (uploads.project_id, batch_id) = ($1, id) WHERE batches.project_id = $1 AND run_id = $2 AND job = $3",
        change.project_id(),
        run,
        job,
        execution
    );
    Ok(attempt.fetch_one(change.db()).await?.unwrap_or(1))
}

#[derive(Serialize, ToSchema)]
pub struct Upload {
    pub id: i32,
    pub run: String,
    pub build: Option<String>,
    pub environment: Option<String>,
    pub branch: Option<String>,
    pub format: String,
    pub filename: Option<String>,
    pub job: Option<String>,
    pub job_url: Option<String>,
    pub attempt: i32,
    pub results: i32,
    pub executed_at: DateTime<Utc>,
    /// The report's own time, as it was written there.
    pub reported_at: Option<String>,
    pub author: String,
    pub warnings: Vec<String>,
    pub withdrawn: bool,
}

impl Upload {
    /// Those of its build, environment and branch that it has.
    pub fn places(&self) -> impl Iterator<Item = &String> {
        [&self.build, &self.environment, &self.branch].into_iter().flatten()
    }
}

pub async fn of_run(access: &Access, run: i32) -> Result<Vec<Upload>> {
    let ids = sqlx::query_scalar!(
        "SELECT id FROM batches WHERE project_id = $1 AND run_id = $2 AND NOT by_hand ORDER BY id",
        access.project_id(),
        run
    );
    describe(access, &ids.fetch_all(access.pool()).await?).await
}

/// Newest first. `q` searches the names of files.
pub async fn list(access: &Access, paging: &Paging) -> Result<Listing<Upload>> {
    let found = sqlx::query!(
        r#"WITH upload AS NOT MATERIALIZED (SELECT batch_id FROM uploads WHERE project_id = $1 AND (cardinality($2::text[]) = 0 OR lower(filename) LIKE ALL($2)))
           SELECT (SELECT count(*) FROM upload) AS "total!", array(SELECT batch_id FROM upload WHERE batch_id < $3 ORDER BY batch_id DESC LIMIT $4) AS "ids!""#,
        access.project_id(),
        &text::like_patterns(paging.words()),
        paging.after()?.unwrap_or(i32::MAX),
        paging.fetch()
    )
    .fetch_one(access.pool())
    .await?;
    Ok(paging.keyset(describe(access, &found.ids).await?, found.total, |upload| upload.id.to_string()))
}

async fn describe(access: &Access, ids: &[i32]) -> Result<Vec<Upload>> {
    let uploads = sqlx::query_as!(
        Upload,
        r#"SELECT batch.id, format, filename, nullif(job, '') AS job, job_url, attempt, size AS results, executed_at, reported_at, warnings, branch,
                  withdrawn_since IS NOT NULL AS "withdrawn!",
                  (SELECT key FROM items WHERE project_id = $1 AND id = run_id) AS "run!",
                  (SELECT name FROM builds WHERE project_id = $1 AND id = build_id) AS build,
                  (SELECT name FROM environments WHERE project_id = $1 AND id = environment_id) AS environment,
                  (SELECT name FROM changes JOIN users ON users.id = user_id WHERE project_id = $1 AND number = change) AS "author!"
           FROM unnest($2::integer[]) WITH ORDINALITY AS wanted (id, place),
                LATERAL (SELECT * FROM batches WHERE project_id = $1 AND id = wanted.id LIMIT 1) batch,
                LATERAL (SELECT * FROM uploads WHERE project_id = $1 AND batch_id = batch.id LIMIT 1) upload,
                LATERAL (SELECT * FROM runs WHERE project_id = $1 AND id = run_id LIMIT 1) run
           ORDER BY place"#,
        access.project_id(),
        ids
    );
    Ok(uploads.fetch_all(access.pool()).await?)
}
