//! How far a run has got.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::Change;
use crate::charts::Bar;
use crate::error::Result;
use crate::projects::Access;
use crate::results::blocks::{self, Loaded};
use crate::results::suite_errors::{self, Among};
use crate::results::{Outcome, Recorded, Stamp};

/// The counts of a run's current results. `failed` includes errors.
#[derive(Clone, Copy, Default, Serialize, ToSchema)]
pub struct Progress {
    pub passed: i32,
    pub failed: i32,
    pub blocked: i32,
    pub skipped: i32,
    /// Its lines that have no result by hand yet.
    pub not_run: i32,
    /// The estimate for those.
    pub seconds_left: i64,
    pub closed: bool,
    /// Those that no higher attempt has replaced.
    pub suite_errors: i32,
}

impl Progress {
    /// The counts that are not zero, by name.
    pub fn parts(self) -> impl Iterator<Item = (&'static str, usize)> {
        let all = [
            ("passed", self.passed),
            ("failed", self.failed),
            ("blocked", self.blocked),
            ("skipped", self.skipped),
            ("not_run", self.not_run),
        ];
        all.into_iter().filter(|(_, count)| *count > 0).map(|(name, count)| (name, count as usize))
    }

    pub fn done(&self) -> i32 {
        self.passed + self.failed + self.blocked + self.skipped
    }

    pub fn time_left(&self) -> String {
        crate::text::rough_duration(self.seconds_left)
    }

    pub fn bar(&self) -> Bar {
        Bar::new(self.parts())
    }
}

/// A run's results that stand, each with whether it is current: of its job's highest attempt for that test.
pub fn attempts(batches: &[Loaded]) -> impl Iterator<Item = (&Stamp, &Recorded, bool)> {
    let all = || {
        batches
            .iter()
            .flat_map(|loaded| loaded.batch.results.iter().map(|result| (&loaded.batch.stamp, result)))
    };
    let mut highest: foldhash::HashMap<(&str, i32), i32> = Default::default();
    // A first attempt replaces nothing, and most results are that.
    for (stamp, result) in all().filter(|(stamp, _)| stamp.attempt > 1) {
        highest
            .entry((&stamp.job, result.test))
            .and_modify(|attempt| *attempt = stamp.attempt.max(*attempt))
            .or_insert(stamp.attempt);
    }
    all().map(move |(stamp, result)| {
        (
            stamp,
            result,
            highest.get(&(stamp.job.as_str(), result.test)).is_none_or(|attempt| *attempt == stamp.attempt),
        )
    })
}

/// Counts the results of a run's uploads again. Those by hand are counted from its lines.
pub async fn count_uploads(change: &mut Change<'_>, run: i32) -> Result<()> {
    let (project, number, mut counts) = (change.project_id(), change.number(), [0; 5]);
    let batches = blocks::of_run(change.db(), project, run, Some(false), number).await?;
    attempts(&batches)
        .filter(|(.., current)| *current)
        .for_each(|(_, result, _)| counts[result.outcome as usize] += 1);
    let errors = suite_errors::standing(change.db(), project, Among::Run(run), number).await?.len() as i32;
    let count = |outcome: Outcome| counts[outcome as usize];
    sqlx::query!(
        "UPDATE runs SET passed = $3, failed = $4, blocked = $5, skipped = $6, suite_errors = $7 WHERE project_id = $1 AND id = $2",
        project, run, count(Outcome::Passed), count(Outcome::Failed) + count(Outcome::Error), count(Outcome::Blocked), count(Outcome::Skipped), errors
    )
    .execute(change.db())
    .await?;
    Ok(())
}

pub async fn stored(access: &Access, runs: &[i32]) -> Result<HashMap<i32, Progress>> {
    let rows = sqlx::query!(
        r#"SELECT id, closed, suite_errors, passed + lines[1] AS "passed!", failed + lines[2] AS "failed!", blocked + lines[3] AS "blocked!",
                  skipped + lines[4] AS "skipped!", lines[5] AS "not_run!", seconds AS "seconds!"
           FROM runs, LATERAL (
               SELECT ARRAY[count(*) FILTER (WHERE outcome = 4), count(*) FILTER (WHERE outcome < 2), count(*) FILTER (WHERE outcome = 2),
                            count(*) FILTER (WHERE outcome = 3), count(*) - count(outcome)]::integer[] AS lines,
                      coalesce(sum(estimate_s) FILTER (WHERE outcome IS NULL), 0) AS seconds
               FROM run_lines WHERE project_id = $1 AND run_id = runs.id
           ) by_hand WHERE project_id = $1 AND id = ANY($2)"#,
        access.project_id(),
        runs
    );
    let rows = rows.map(|row| {
        let (passed, failed, blocked, skipped, not_run) =
            (row.passed, row.failed, row.blocked, row.skipped, row.not_run);
        (
            row.id,
            Progress {
                passed,
                failed,
                blocked,
                skipped,
                not_run,
                seconds_left: row.seconds,
                closed: row.closed,
                suite_errors: row.suite_errors,
            },
        )
    });
    Ok(rows.fetch_all(access.pool()).await?.into_iter().collect())
}

pub async fn of_run(access: &Access, run: i32) -> Result<Progress> {
    Ok(stored(access, &[run]).await?.remove(&run).unwrap_or_default())
}
