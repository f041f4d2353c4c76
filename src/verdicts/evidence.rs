//! Fetches the results that the rule needs for a scope. It may fetch more than decide, but never fewer.

use foldhash::HashSet;
use sqlx::PgConnection;

use super::Scope;
use super::rule::{self, Fact};
use crate::builds::Named;
use crate::error::Result;
use crate::projects::Access;
use crate::results::{Batch, Place, Stamp, blocks, lanes};

pub struct Evidence {
    /// Oldest first.
    pub stamps: Vec<Stamp>,
    /// By case, test and environment, and then oldest first.
    pub facts: Vec<Fact>,
    /// The execution time of the newest result in scope, of any case.
    pub newest: i64,
}

pub async fn gather(db: &mut PgConnection, scope: &Scope, only: Option<&HashSet<i32>>) -> Result<Evidence> {
    let (project, change) = (scope.project, scope.graph.moment.change);
    let (mut batches, narrowed_lanes) = match (&scope.build, scope.build_place()) {
        (None, _) => (lanes::read(db, project, &scope.lanes, change).await?, &scope.lanes),
        (Some(_), None) => (vec![], &scope.lanes),
        (Some(_), Some(build)) => (on_build(db, scope, build, only).await?, &scope.carried_lanes),
    };
    let evidence = arrange(scope, &mut batches, only);
    // Lanes keep a test's results only on its latest build. A cell that picks another, or that joins
    // the results of merged tests, needs all that those builds have.
    let (mut builds, mut tests) = (HashSet::default(), Vec::new());
    for cell in evidence.facts.chunk_by(Fact::same_cell).filter(|_| !narrowed_lanes.is_empty()) {
        let picked = rule::picked_builds(&evidence.stamps, cell);
        if picked[0] != picked[1] || cell.iter().any(|fact| fact.stored_test != fact.test) {
            builds.extend(picked.map(|build| build.batch));
            tests.extend(cell.iter().map(|fact| fact.stored_test));
        }
    }
    if builds.is_empty() {
        return Ok(evidence);
    }
    let more = lanes::batches_on(db, project, narrowed_lanes, &Vec::from_iter(builds)).await?;
    batches.extend(blocks::standing(db, project, &more, Some(&blocks::ranges_of(tests)), change).await?);
    Ok(arrange(scope, &mut batches, only))
}

async fn on_build(
    db: &mut PgConnection,
    scope: &Scope,
    build: Place,
    only: Option<&HashSet<i32>>,
) -> Result<Vec<Batch>> {
    let (project, change) = (scope.project, scope.graph.moment.change);
    // With nothing carried over nothing is silent, so other cases' results do not matter.
    let only = only.filter(|_| scope.carried_lanes.is_empty());
    let ranges = only.map(|only| blocks::ranges_of(scope.graph.stored_tests(|case| only.contains(&case))));
    let ids = lanes::batches_on(db, project, &scope.lanes, &[build.batch]).await?;
    let mut batches = blocks::standing(db, project, &ids, ranges.as_deref(), change).await?;
    if scope.carried_lanes.is_empty() || batches.is_empty() && !has_results(db, scope, build).await? {
        return Ok(batches);
    }
    for lane in &scope.carried_lanes {
        let state = lanes::read(db, project, &[*lane], change).await?;
        let later = state.iter().filter(|batch| batch.stamp.build > build);
        let run_since: HashSet<i32> =
            later.flat_map(|batch| &batch.results).map(|result| result.test).collect();
        batches.extend(lanes::keeping(state, |test| !run_since.contains(&test)));
        if !run_since.is_empty() {
            batches.extend(
                lanes::search(db, project, *lane, &run_since, 0..=change, |batch| batch.stamp.build < build)
                    .await?,
            );
        }
    }
    Ok(batches)
}

/// Whether any result stands on a build, in or out of scope.
async fn has_results(db: &mut PgConnection, scope: &Scope, build: Place) -> Result<bool> {
    let all = sqlx::query_scalar!(
        "SELECT id FROM batches WHERE project_id = $1 AND place_batch = $2",
        scope.project,
        build.batch
    );
    let all = all.fetch_all(&mut *db).await?;
    Ok(!blocks::standing(db, scope.project, &all, None, scope.graph.moment.change).await?.is_empty())
}

fn arrange(scope: &Scope, batches: &mut [Batch], only: Option<&HashSet<i32>>) -> Evidence {
    let graph = &scope.graph;
    batches.sort_by_key(|batch| batch.stamp.executed);
    let counts = |batch: &&Batch| {
        batch.results.iter().any(|result| graph.active(graph.test(result.test).1.case).is_some())
    };
    let newest = batches.iter().rev().find(counts).map_or(0, |batch| batch.stamp.executed.time);
    let mut facts = Vec::with_capacity(if only.is_some() {
        0
    } else {
        batches.iter().map(|batch| batch.results.len()).sum()
    });
    for (stamp, batch) in (0..).zip(batches.iter()) {
        let all = batch.results.iter().map(|result| {
            let (test, found) = graph.test(result.test);
            Fact {
                case: found.case,
                test,
                stored_test: result.test,
                environment: batch.stamp.environment,
                stamp,
                outcome: result.outcome,
            }
        });
        facts.extend(all.filter(|fact| only.is_none_or(|only| only.contains(&fact.case))));
    }
    facts.sort_by_key(|fact| (fact.case, fact.test, fact.environment));
    Evidence { stamps: batches.iter().map(|batch| batch.stamp.clone()).collect(), facts, newest }
}

/// The last `count` builds that have results in the scope's lanes, up to its own build, oldest first.
pub async fn recent_builds(access: &Access, scope: &Scope, count: i64) -> Result<Vec<Named>> {
    let last = scope.build_place();
    let builds = sqlx::query!(
        r#"SELECT id, name, place_time AS "time!", place_batch AS "batch!" FROM builds
           WHERE project_id = $1 AND place_time IS NOT NULL AND ($3::timestamptz IS NULL OR (place_time, place_batch) <= ($3, $4))
             AND (SELECT true FROM batches WHERE project_id = $1 AND place_batch = builds.place_batch AND change <= $5
                  AND (SELECT array_agg(lane_id) FROM lane_batches WHERE project_id = $1 AND batch_id = batches.id) && $2 LIMIT 1)
           ORDER BY place_time DESC, place_batch DESC LIMIT $6"#,
        scope.project,
        &scope.lanes,
        last.map(Place::date_time),
        last.map(|place| place.batch),
        scope.graph.moment.change,
        if scope.lanes.is_empty() { 0 } else { count }
    );
    let builds = builds.fetch_all(access.pool()).await?.into_iter().rev();
    Ok(builds
        .map(|build| Named { id: build.id, name: build.name, place: Some((build.time, build.batch).into()) })
        .collect())
}
