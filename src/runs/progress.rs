//! How far a run has got.

use std::collections::HashMap;

use foldhash::HashSet;
use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::Change;
use crate::error::Result;
use crate::projects::Access;
use crate::results::blocks::{self, Loaded};
use crate::results::suite_errors::{self, Among};
use crate::results::{Outcome, Recorded, Stamp};
use crate::web::bar::Bar;

/// The counts of a run's current results. `failed` includes errors.
#[derive(Clone, Copy, Default, Serialize, ToSchema)]
pub struct Progress {
    pub passed: i32,
    pub failed: i32,
    pub blocked: i32,
    pub skipped: i32,
    /// Its cases that have no result by hand yet.
    pub not_run: i32,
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

/// Counts a run again, after its results or its cases changed.
pub async fn refresh(change: &mut Change<'_>, run: i32) -> Result<()> {
    let (project, number) = (change.project_id(), change.number());
    let batches = blocks::of_run(change.db(), project, run, number).await?;
    let (mut progress, mut by_hand) = (Progress::default(), HashSet::default());
    for (stamp, result, _) in attempts(&batches).filter(|(.., current)| *current) {
        by_hand.extend(stamp.by_hand.then_some(result.test));
        *match result.outcome {
            Outcome::Passed => &mut progress.passed,
            Outcome::Failed | Outcome::Error => &mut progress.failed,
            Outcome::Blocked => &mut progress.blocked,
            Outcome::Skipped => &mut progress.skipped,
        } += 1;
    }
    if batches.iter().any(|loaded| !loaded.batch.stamp.by_hand) {
        progress.suite_errors =
            suite_errors::standing(change.db(), project, Among::Run(run), number).await?.len() as i32;
    }
    sqlx::query!(
        "UPDATE runs SET passed = $3, failed = $4, blocked = $5, skipped = $6, suite_errors = $9, not_run = (
             SELECT count(*) FROM (
                 SELECT target FROM links WHERE project_id = $1 AND source = $2 AND relation = $7 AND until IS NULL
                 EXCEPT SELECT case_id FROM tests WHERE project_id = $1 AND id = ANY($8)
             ) waiting
         ) WHERE project_id = $1 AND id = $2",
        project,
        run,
        progress.passed,
        progress.failed,
        progress.blocked,
        progress.skipped,
        super::CASES,
        &Vec::from_iter(by_hand), progress.suite_errors
    )
    .execute(change.db())
    .await?;
    Ok(())
}

pub async fn stored(access: &Access, runs: &[i32]) -> Result<HashMap<i32, Progress>> {
    let rows = sqlx::query!(
        "SELECT id, passed, failed, blocked, skipped, not_run, suite_errors FROM runs WHERE project_id = $1 AND id = ANY($2)",
        access.project_id(),
        runs
    );
    let rows = rows.map(|row| {
        let (passed, failed, blocked, skipped) = (row.passed, row.failed, row.blocked, row.skipped);
        (
            row.id,
            Progress {
                passed,
                failed,
                blocked,
                skipped,
                not_run: row.not_run,
                suite_errors: row.suite_errors,
            },
        )
    });
    Ok(rows.fetch_all(access.pool()).await?.into_iter().collect())
}
