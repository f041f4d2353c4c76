//! Failures outside any test, such as a package that did not compile.

use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::changes::Change;
use crate::error::Result;
use crate::formats;
use crate::projects::Access;

#[derive(Serialize, ToSchema)]
pub struct SuiteError {
    pub run: String,
    pub environment: Option<String>,
    pub job: Option<String>,
    pub attempt: i32,
    pub suite: String,
    pub message: String,
    pub trace: String,
}

pub async fn store(change: &mut Change<'_>, batch: i32, errors: &[formats::SuiteError]) -> Result<()> {
    if errors.is_empty() {
        return Ok(());
    }
    let column =
        |part: fn(&formats::SuiteError) -> &String| errors.iter().map(part).cloned().collect::<Vec<_>>();
    let columns =
        (column(|error| &error.suite), column(|error| &error.message), column(|error| &error.trace));
    change.cover(serde_json::to_vec(&columns)?);
    sqlx::query!(
        "INSERT INTO suite_errors (project_id, batch_id, suite, message, trace, number)
         SELECT $1, $2, * FROM unnest($3::text[], $4::text[], $5::text[]) WITH ORDINALITY",
        change.project_id(),
        batch,
        &columns.0,
        &columns.1,
        &columns.2
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Which uploads are looked at.
pub enum Among<'a> {
    /// One run, whether or not it is archived.
    Run(i32),
    /// These lanes, and this build if one is given.
    Lanes(&'a [i32], Option<i32>),
}

/// Those that stand in a run now.
pub async fn of_run(access: &Access, run: i32) -> Result<Vec<SuiteError>> {
    standing(&mut *access.connection().await?, access.project_id(), Among::Run(run), i64::MAX).await
}

/// An error stands until its job, in its environment, reports a higher attempt or a later run.
/// A retest of an earlier build does not count as one.
pub async fn standing(
    db: &mut PgConnection,
    project: i32,
    among: Among<'_>,
    change: i64,
) -> Result<Vec<SuiteError>> {
    let (run, lanes, build) = match among {
        Among::Run(run) => (Some(run), &[][..], None),
        Among::Lanes(lanes, build) => (None, lanes, build),
    };
    let errors = sqlx::query_as!(
        SuiteError,
        r#"WITH upload AS NOT MATERIALIZED (
               SELECT batches.id, run_id, job, attempt, executed_at, environment_id, build_id, place_time, place_batch
               FROM batches, LATERAL (SELECT * FROM runs WHERE project_id = $1 AND id = run_id LIMIT 1) run
               WHERE batches.project_id = $1 AND NOT by_hand AND change <= $2 AND (withdrawn_since IS NULL OR withdrawn_since > $2)
                 AND ($5::integer IS NULL OR build_id = $5)
                 AND ($3::integer IS NOT NULL AND run_id = $3 OR $3 IS NULL
                      AND (SELECT array_agg(lane_id) FROM lane_batches WHERE project_id = $1 AND batch_id = batches.id) && $4
                      AND (SELECT true FROM archivals WHERE (project_id, subject, id) = ($1, 'item', run_id)
                           AND since <= $2 AND (until IS NULL OR until > $2)) IS NULL)
           )
           SELECT (SELECT key FROM items WHERE project_id = $1 AND id = run_id) AS "run!",
                  (SELECT name FROM environments WHERE project_id = $1 AND id = environment_id) AS environment,
                  nullif(job, '') AS job, attempt, suite, message, trace
           FROM (SELECT batch_id FROM suite_errors WHERE project_id = $1 AND number = 1 AND $3 IS NULL
                 UNION ALL SELECT id FROM batches WHERE project_id = $1 AND run_id = $3 AND NOT by_hand) broken,
                LATERAL (SELECT * FROM upload WHERE id = broken.batch_id LIMIT 1) this,
                LATERAL (SELECT * FROM suite_errors WHERE project_id = $1 AND batch_id = this.id OFFSET 0) error
           WHERE (SELECT true FROM upload later WHERE later.job = this.job AND later.run_id = this.run_id AND later.attempt > this.attempt LIMIT 1) IS NULL
             AND (SELECT true FROM upload later
                  WHERE later.job = this.job AND later.run_id <> this.run_id AND later.environment_id IS NOT DISTINCT FROM this.environment_id
                    AND (later.build_id = this.build_id OR (later.place_time, later.place_batch) > (this.place_time, this.place_batch))
                    AND later.executed_at >= this.executed_at AND (later.executed_at, later.id) > (this.executed_at, this.id) LIMIT 1) IS NULL
           ORDER BY this.id DESC, number"#,
        project,
        change,
        run,
        lanes,
        build
    );
    Ok(errors.fetch_all(db).await?)
}
