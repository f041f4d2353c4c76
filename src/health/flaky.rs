//! Tests with both outcomes on one build and environment, or with a pass on a retry.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use utoipa::ToSchema;

use super::{NamedTest, Window};
use crate::causes;
use crate::error::Result;
use crate::projects::Access;
use crate::results::{Outcome, Recorded, ResultId, Stamp};
use crate::waivers::Subject;
use crate::web::{Listing, Paging};

const HISTORY_SHOWN: usize = 20;

#[derive(Serialize, ToSchema)]
pub struct Flaky {
    #[serde(flatten)]
    pub test: NamedTest,
    /// On how many builds it was flaky, counting each environment apart.
    pub flaky_builds: usize,
    /// On how many it passed or failed at all.
    pub builds: usize,
    pub last_flaky_at: DateTime<Utc>,
    /// The last day of a waiver that covers it in every environment.
    pub quarantined_until: Option<NaiveDate>,
    /// Its last results, oldest first.
    pub history: Vec<Mark>,
}

#[derive(Serialize, ToSchema)]
pub struct Mark {
    pub result: String,
    pub outcome: Outcome,
    pub on_retry: bool,
}

impl Flaky {
    /// What a quarantine waives.
    pub fn subject(&self) -> String {
        Subject {
            case: self.test.case.clone(),
            environment: None,
            variant: Some(self.test.variant.clone().unwrap_or_default()),
        }
        .encoded()
    }
}

/// The most often flaky first.
pub async fn list(access: &Access, window: &Window, paging: &Paging) -> Result<Listing<Flaky>> {
    let retried: HashSet<(i32, i32)> = causes::retried(access, &window.ids()).await?.into_iter().collect();
    let on_retry = |stamp: &Stamp, result: &Recorded| {
        result.outcome == Outcome::Passed && retried.contains(&(stamp.batch(), result.test))
    };
    let graph = &window.graph;
    let flaky = histories(window, &retried).into_iter().filter_map(|(test, history)| {
        let mut builds: BTreeMap<_, ([bool; 2], i64)> = BTreeMap::new();
        for (stamp, result) in &history {
            let ([passed, failed], last) = builds.entry((stamp.build, stamp.environment)).or_default();
            *passed |= result.outcome == Outcome::Passed;
            *failed |= result.outcome.is_failure() || on_retry(stamp, result);
            *last = stamp.executed.time;
        }
        let times = builds.values().filter(|(seen, _)| *seen == [true; 2]).map(|(_, last)| *last);
        let (last, stored) = (times.clone().max()?, graph.test(test).1);
        let covering = graph.waivers().filter(|waiver| {
            waiver.target.case == stored.case && waiver.target.covers(-1, Some(&stored.variant))
        });
        let marks =
            history[history.len().saturating_sub(HISTORY_SHOWN)..].iter().map(|(stamp, result)| Mark {
                result: ResultId::of(stamp, result).to_string(),
                outcome: result.outcome,
                on_retry: on_retry(stamp, result),
            });
        Some(Flaky {
            test: NamedTest::of(graph, test)?,
            flaky_builds: times.count(),
            builds: builds.len(),
            last_flaky_at: DateTime::from_timestamp_micros(last)?,
            quarantined_until: covering.filter_map(|waiver| waiver.last_day).max(),
            history: marks.collect(),
        })
    });
    let mut flaky: Vec<Flaky> = flaky.collect();
    flaky.sort_by_cached_key(|one| {
        (Reverse(one.flaky_builds), one.builds, Reverse(one.last_flaky_at), one.test.searched())
    });
    paging.slice(flaky, |one| one.test.searched())
}

/// The passes and failures of each test that has failed at all, oldest first. Tests that only share a name
/// are not one flaky test, so an upload counts once, by the worst of them.
fn histories<'a>(
    window: &'a Window,
    retried: &HashSet<(i32, i32)>,
) -> HashMap<i32, Vec<(&'a Stamp, &'a Recorded)>> {
    let all =
        || window.batches.iter().flat_map(|batch| batch.results.iter().map(|result| (&batch.stamp, result)));
    let failed = all().filter(|(_, result)| result.outcome.is_failure()).map(|(_, result)| result.test);
    let mut histories: HashMap<i32, Vec<(&Stamp, &Recorded)>> = failed
        .chain(retried.iter().map(|(_, test)| *test))
        .map(|test| (window.graph.test(test).0, vec![]))
        .collect();
    for (stamp, result) in
        all().filter(|(_, result)| result.outcome.is_failure() || result.outcome == Outcome::Passed)
    {
        let Some(history) = histories.get_mut(&window.graph.test(result.test).0) else { continue };
        match history.last_mut().filter(|(last, _)| last.batch() == stamp.batch()) {
            Some((_, worst)) if result.outcome < worst.outcome => *worst = result,
            Some(_) => {}
            None => history.push((stamp, result)),
        }
    }
    histories
}
