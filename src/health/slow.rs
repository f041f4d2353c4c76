//! The slowest tests, and those that are getting slower. Only passes on a main branch count, since a
//! failure is often a time-out, and each environment is taken alone.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{NamedTest, Window};
use crate::error::Result;
use crate::projects::Access;
use crate::results::blocks::Durations;
use crate::results::{Outcome, ResultId};
use crate::runs;
use crate::web::{Listing, Paging};

/// A median of three is not moved by one slow machine.
const RECENT: usize = 3;
const SLOWER_BY_PERCENT: i64 = 50;
const SLOWER_BY_MS: i32 = 100;

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Trend {
    /// Only the tests that are getting slower, by how much.
    #[serde(default)]
    #[param(required = false)]
    pub slower: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Slow {
    #[serde(flatten)]
    pub test: NamedTest,
    pub environment: Option<String>,
    /// The median of its last three passes.
    pub duration_ms: i32,
    /// The median of the older half of the passes before those, if there are three or more of them.
    pub earlier_ms: Option<i32>,
    pub slower: bool,
}

pub async fn list(access: &Access, window: &Window, trend: Trend, paging: &Paging) -> Result<Listing<Slow>> {
    let graph = &window.graph;
    let mut timed: Vec<_> =
        passes(access, window).await?.into_iter().map(|(cell, lengths)| (cell, medians(lengths))).collect();
    timed.retain(|((test, _), (now, earlier))| {
        graph.active(graph.test(*test).1.case).is_some()
            && (!trend.slower || is_slower(*now, *earlier))
            && paging.matches(|| NamedTest::of(graph, *test).map(|test| test.searched()).unwrap_or_default())
    });
    timed.sort_unstable_by_key(|(cell, (now, earlier))| {
        (Reverse(now - earlier.filter(|_| trend.slower).unwrap_or(0)), *cell)
    });
    let page = Paging { q: None, ..paging.clone() }.slice(timed, |_| String::new())?;
    let rows = page.items.iter().filter_map(|&((test, environment), (duration_ms, earlier_ms))| {
        let environment = graph.environment_name(environment).map(str::to_owned);
        Some(Slow {
            test: NamedTest::of(graph, test)?,
            environment,
            duration_ms,
            earlier_ms,
            slower: is_slower(duration_ms, earlier_ms),
        })
    });
    Ok(page.with(rows.collect()))
}

/// How long each test took in each environment, oldest first.
async fn passes(access: &Access, window: &Window) -> Result<HashMap<(i32, i32), Vec<i32>>> {
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let runs: Vec<i32> = window.batches.iter().map(|batch| batch.stamp.run).collect();
    let places = runs::places(db, project, &runs).await?.into_iter();
    let on_main: HashSet<i32> =
        places.filter(|run| run.counts_as_main(&window.graph)).map(|run| run.id).collect();
    let durations = Durations::load(db, project, &window.ids()).await?;
    let mut passes: HashMap<_, Vec<i32>> = HashMap::default();
    for batch in window.batches.iter().filter(|batch| on_main.contains(&batch.stamp.run)) {
        for result in batch.results.iter().filter(|result| result.outcome == Outcome::Passed) {
            if let Some(length) = durations.of(ResultId::of(&batch.stamp, result)) {
                passes
                    .entry((window.graph.test(result.test).0, batch.stamp.environment))
                    .or_default()
                    .push(length);
            }
        }
    }
    Ok(passes)
}

/// Of the last lengths, and of the earlier ones. Comparing with the older half shows a slow creep too.
fn medians(mut lengths: Vec<i32>) -> (i32, Option<i32>) {
    let median = |some: &mut [i32]| *some.select_nth_unstable((some.len() - 1) / 2).1;
    let before = lengths.len().saturating_sub(RECENT);
    let (earlier, recent) = lengths.split_at_mut(before);
    (median(recent), (before >= RECENT).then(|| median(&mut earlier[..RECENT.max(before / 2)])))
}

fn is_slower(now: i32, earlier: Option<i32>) -> bool {
    earlier.is_some_and(|earlier| {
        now - earlier >= SLOWER_BY_MS
            && 100 * i64::from(now - earlier) >= SLOWER_BY_PERCENT * i64::from(earlier)
    })
}
