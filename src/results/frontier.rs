//! Which of a lane's results can still decide a verdict.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{Batch, Place};

/// Keeps each test's newest result and, on its latest build, the results of each job's newest run.
///
/// That is enough to pick a cell's builds, and to judge it on the latest. A cell that also picks an
/// older build has that build's results read again: see `verdicts::evidence`.
pub fn narrow(mut batches: Vec<Batch>) -> Vec<Batch> {
    let size = batches
        .iter()
        .flat_map(|batch| &batch.results)
        .map(|result| result.test as usize + 1)
        .max()
        .unwrap_or(0);
    let mut latest = vec![Place { time: i64::MIN, batch: 0 }; size];
    for batch in &batches {
        for result in &batch.results {
            latest[result.test as usize] = latest[result.test as usize].max(batch.stamp.build);
        }
    }
    batches.sort_by_key(|batch| Reverse(batch.stamp.executed));
    let mut seen = vec![false; size];
    let mut newest_runs: HashMap<String, HashMap<i32, i32>> = HashMap::default();
    for Batch { stamp, results } in &mut batches {
        let newest_run = newest_runs.entry(stamp.job.clone()).or_default();
        results.retain(|result| {
            let test = result.test as usize;
            let is_newest = !std::mem::replace(&mut seen[test], true);
            let decides = stamp.build == latest[test]
                && *newest_run.entry(result.test).or_insert(stamp.run) == stamp.run;
            is_newest || decides
        });
    }
    batches.retain(|batch| !batch.results.is_empty());
    batches
}
