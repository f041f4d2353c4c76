//! The work that a report rests on.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, TimeDelta, Utc};

use super::Report;
use crate::documents::derived::Blocks;
use crate::documents::model::{Block, Cell, Fact};
use crate::error::Result;
use crate::text::{self, counted};

/// One person's results in one run, on one day, either by hand or uploaded.
struct Work {
    run: i32,
    person: String,
    by_hand: bool,
    results: i64,
    duration_ms: i64,
    first: DateTime<Utc>,
    last: DateTime<Utc>,
}

impl Report<'_> {
    pub(super) async fn activities(&self) -> Result<Blocks> {
        let evaluation = &self.matrix.evaluation;
        // A build's runs all count, even one that a later run has replaced.
        let on_build =
            evaluation.stamps.iter().filter(|stamp| Some(stamp.build) == evaluation.scope.build_place());
        let runs: BTreeSet<i32> = on_build.map(|stamp| stamp.run).chain(evaluation.deciding_runs()).collect();
        let runs: Vec<i32> = runs.into_iter().rev().collect();
        let work = sqlx::query_as!(
            Work,
            r#"SELECT run_id AS run, name AS person, by_hand, sum(size) AS "results!", sum(duration_ms)::bigint AS "duration_ms!",
                      min(executed_at) AS "first!", max(executed_at) AS "last!"
               FROM batches, LATERAL (SELECT user_id FROM changes WHERE project_id = $1 AND number = change LIMIT 1) change JOIN users ON users.id = user_id
               WHERE project_id = $1 AND run_id = ANY($2) AND change <= $3 AND (withdrawn_since IS NULL OR withdrawn_since > $3)
               GROUP BY run_id, users.id, by_hand, (executed_at AT TIME ZONE 'UTC')::date"#,
            self.records.access.project_id(),
            &runs,
            self.records.change()
        );
        let work = work.fetch_all(self.records.access.pool()).await?;
        let none = work.is_empty().then(|| Block::sentence("No result has been recorded."));
        Ok(vec![none, self.totals(&work, runs.len()), testers(&work), self.run_table(&runs, &work).await?])
    }

    fn totals(&self, work: &[Work], runs: usize) -> Option<Block> {
        let results = |by_hand| {
            work.iter().filter(|work| work.by_hand == by_hand).map(|work| work.results).sum::<i64>()
        };
        let span = work.iter().map(|work| work.first).min().zip(work.iter().map(|work| work.last).max());
        let [machine, staff] = [false, true].map(|by_hand| {
            TimeDelta::milliseconds(
                work.iter().filter(|work| work.by_hand == by_hand).map(|work| work.duration_ms).sum(),
            )
        });
        let tasks = self.matrix.plan().and_then(|plan| plan.plan).into_iter().flat_map(|plan| &plan.tasks);
        let hours: f64 = tasks.filter_map(|task| task.hours).sum();
        let recorded = format!(
            "{} by hand and {} automated, in {}",
            results(true),
            results(false),
            counted(runs, "run")
        );
        Block::facts([
            Fact::new("Results recorded", span.map(|_| Cell::plain(recorded))),
            Fact::new(
                "First and last",
                span.into_iter()
                    .flat_map(|(first, last)| [Cell::time(first), Cell::plain("to"), Cell::time(last)]),
            ),
            Fact::new("Elapsed time", span.map(|(first, last)| Cell::plain(text::duration(last - first)))),
            Fact::new("Machine time", (!machine.is_zero()).then(|| Cell::plain(text::duration(machine)))),
            Fact::new(
                "Timed testing by hand",
                (!staff.is_zero()).then(|| Cell::plain(text::duration(staff))),
            ),
            Fact::new(
                "Effort planned",
                (hours > 0.0).then(|| Cell::plain(format!("{} hours", (hours * 100.0).round() / 100.0))),
            ),
        ])
    }

    async fn run_table(&self, runs: &[i32], work: &[Work]) -> Result<Option<Block>> {
        let shown = self.records.items(&runs[..runs.len().min(self.records.limit)]).await?;
        let mut totals: BTreeMap<i32, (i64, DateTime<Utc>)> = BTreeMap::new();
        for work in work {
            let (results, first) = totals.entry(work.run).or_insert((0, work.first));
            (*results, *first) = (*results + work.results, work.first.min(*first));
        }
        let rows = shown.iter().map(|run| {
            let (field, total) = (|name| Cell::brief(run.content.text(name)), totals.get(&run.id));
            [
                Cell::item(run),
                field("title"),
                field("build"),
                field("environment"),
                Cell::day(total.map(|(_, first)| first.date_naive())),
                Cell::optional(total.map(|(results, _)| results)),
            ]
        });
        let table = Block::table(
            "Runs that this report rests on",
            &["Run", "Title", "Build", "Environment", "Begun", "Results"],
            rows,
        );
        Ok(table.map(|table| table.out_of(runs.len(), "/runs".into())))
    }
}

fn testers(work: &[Work]) -> Option<Block> {
    let mut people: BTreeMap<&str, (i64, BTreeSet<_>)> = BTreeMap::new();
    for work in work.iter().filter(|work| work.by_hand) {
        let (results, days) = people.entry(&work.person).or_default();
        *results += work.results;
        days.insert(work.first.date_naive());
    }
    let rows = people
        .into_iter()
        .map(|(name, (results, days))| [Cell::plain(name), Cell::plain(results), Cell::plain(days.len())]);
    Block::table("Testing by hand", &["Tester", "Results", "Days with a result"], rows)
}
