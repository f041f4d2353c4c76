//! Lanes and their snapshots, which keep the cost of a verdict from growing with history.
//!
//! A lane's state is its newest snapshot plus the batches since. A new snapshot is taken when those
//! batches cost more to read than the snapshot, and whenever results are taken back.

use std::ops::RangeInclusive;

use chrono::{DateTime, Utc};
use foldhash::HashSet;
use sqlx::PgConnection;

use super::{Batch, blocks, frontier};
use crate::changes::Change;
use crate::error::Result;
use crate::projects::Access;
use crate::runs::Placed;

/// Every batch for a plan is also in this lane, so that a scope without a plan need not read one lane for each.
pub const ALL_PLANS: i32 = -1;
/// Reading a batch costs about as much as reading this many results.
const BATCH_WEIGHT: i64 = 32;
/// How many runs are read at a time when a lane's history is gone through.
const RUNS_AT_A_TIME: usize = 25;

pub struct Lane {
    pub id: i32,
    /// Empty for none.
    pub branch: String,
    /// 0 for none.
    pub environment_id: i32,
    /// 0 for none.
    pub plan_id: i32,
    pub by_hand: bool,
}

pub async fn on_branches(db: &mut PgConnection, project: i32, branches: &[String]) -> Result<Vec<Lane>> {
    let lanes = sqlx::query_as!(
        Lane,
        "SELECT id, branch, environment_id, plan_id, by_hand FROM lanes WHERE project_id = $1 AND branch = ANY($2)",
        project,
        branches
    );
    Ok(lanes.fetch_all(db).await?)
}

/// The branches on which a build has runs.
pub async fn branches_of(db: &mut PgConnection, project: i32, build: i32) -> Result<Vec<String>> {
    let branches = sqlx::query_scalar!(
        r#"SELECT DISTINCT coalesce(branch, '') AS "branch!" FROM runs WHERE project_id = $1 AND build_id = $2"#,
        project,
        build
    );
    Ok(branches.fetch_all(db).await?)
}

/// The batches in these lanes that are on these builds, each given by its place's batch.
pub async fn batches_on(
    db: &mut PgConnection,
    project: i32,
    lanes: &[i32],
    builds: &[i32],
) -> Result<Vec<i32>> {
    let batches = sqlx::query_scalar!(
        "SELECT id FROM batches WHERE project_id = $1 AND place_batch = ANY($3)
           AND (SELECT array_agg(lane_id) FROM lane_batches WHERE project_id = $1 AND batch_id = id) && $2",
        project,
        lanes,
        builds
    );
    Ok(batches.fetch_all(db).await?)
}

/// The execution time of the first batch that one of these changes recorded in these lanes.
pub async fn first_result(
    access: &Access,
    lanes: &[i32],
    changes: RangeInclusive<i64>,
) -> Result<Option<DateTime<Utc>>> {
    let first = sqlx::query_scalar!(
        "SELECT min(executed_at) FROM unnest($2::integer[]) AS lane,
             LATERAL (SELECT batch_id FROM lane_batches WHERE project_id = $1 AND lane_id = lane AND change BETWEEN $3 AND $4 ORDER BY change LIMIT 1) first
         JOIN batches ON (project_id, id) = ($1, batch_id)",
        access.project_id(),
        lanes,
        changes.start(),
        changes.end()
    );
    Ok(first.fetch_one(access.pool()).await?)
}

/// The results in these lanes that could decide a verdict as of a change, and perhaps some that could not.
pub async fn read(db: &mut PgConnection, project: i32, lanes: &[i32], change: i64) -> Result<Vec<Batch>> {
    let snapshots = sqlx::query!(
        r#"SELECT lane AS "lane!", coalesce(change, 0) AS "change!", results AS "results?" FROM unnest($2::integer[]) AS lane LEFT JOIN LATERAL (
               SELECT change, results FROM snapshots WHERE project_id = $1 AND lane_id = lane AND change <= $3 ORDER BY change DESC LIMIT 1
           ) newest ON true"#,
        project,
        lanes,
        change
    )
    .fetch_all(&mut *db)
    .await?;
    let (lanes, since): (Vec<i32>, Vec<i64>) =
        snapshots.iter().map(|snapshot| (snapshot.lane, snapshot.change)).unzip();
    // An upload can make an overtaken run the newest again, and with it the higher attempts that the
    // snapshot dropped: so its whole run is read. A result by hand is always its run's highest attempt.
    let tail = sqlx::query_scalar!(
        r#"WITH tail AS (
               SELECT batch.* FROM unnest($2::integer[], $3::bigint[]) AS lane (id, since),
               LATERAL (SELECT batch_id FROM lane_batches WHERE project_id = $1 AND lane_id = lane.id AND change > since AND change <= $4 OFFSET 0) new,
               LATERAL (SELECT id, run_id, by_hand FROM batches WHERE project_id = $1 AND id = batch_id LIMIT 1) batch
           )
           SELECT id AS "id!" FROM tail WHERE by_hand
           UNION ALL
           SELECT id FROM (SELECT DISTINCT run_id AS run FROM tail WHERE NOT by_hand) runs,
                  LATERAL (SELECT id FROM batches WHERE project_id = $1 AND run_id = run AND NOT by_hand OFFSET 0) upload"#,
        project,
        &lanes,
        &since,
        change
    )
    .fetch_all(&mut *db)
    .await?;
    let mut batches = blocks::standing(db, project, &tail, None, change).await?;
    let tail: HashSet<i32> = tail.into_iter().collect();
    for stored in snapshots.iter().filter_map(|snapshot| snapshot.results.as_deref()) {
        batches.extend(
            postcard::from_bytes::<Vec<Batch>>(stored)?
                .into_iter()
                .filter(|batch| !tail.contains(&batch.stamp.batch())),
        );
    }
    Ok(batches)
}

/// What could decide a verdict for `tests`, among the results in one lane that pass `wanted`.
/// This goes through every run that has had results in `changes`.
pub async fn search(
    db: &mut PgConnection,
    project: i32,
    lane: i32,
    tests: &HashSet<i32>,
    changes: RangeInclusive<i64>,
    wanted: impl Fn(&Batch) -> bool,
) -> Result<Vec<Batch>> {
    let ranges = blocks::ranges_of(tests.iter().copied());
    let runs = sqlx::query_scalar!(
        r#"SELECT array(
               SELECT id FROM batches WHERE project_id = $1 AND run_id = run AND by_hand = manual
                 AND (SELECT true FROM blocks WHERE project_id = $1 AND batch_id = id AND range = ANY($3) LIMIT 1)
           ) AS "batches!" FROM (
               SELECT DISTINCT run_id AS run, by_hand AS manual FROM lane_batches,
                      LATERAL (SELECT run_id, by_hand FROM batches WHERE project_id = $1 AND id = batch_id LIMIT 1) batch
               WHERE project_id = $1 AND lane_id = $2 AND change BETWEEN $4 AND $5
           ) runs"#,
        project,
        lane,
        &ranges,
        changes.start(),
        changes.end()
    );
    let mut kept = Vec::new();
    for some_runs in runs.fetch_all(&mut *db).await?.chunks(RUNS_AT_A_TIME) {
        let batches =
            blocks::standing(db, project, &some_runs.concat(), Some(&ranges), *changes.end()).await?;
        kept.extend(keeping(batches, |test| tests.contains(&test)).filter(&wanted));
        kept = frontier::narrow(kept);
    }
    Ok(kept)
}

/// These batches with only their results for some tests.
pub fn keeping(batches: Vec<Batch>, test: impl Fn(i32) -> bool) -> impl Iterator<Item = Batch> {
    batches.into_iter().map(move |mut batch| {
        batch.results.retain(|result| test(result.test));
        batch
    })
}

/// Puts new batches, each with its size, into their lanes.
pub(super) async fn append(
    change: &mut Change<'_>,
    run: &Placed,
    by_hand: bool,
    batches: &[(i32, usize)],
) -> Result<()> {
    let ids: Vec<i32> = batches.iter().map(|(id, _)| *id).collect();
    let (project, number) = (change.project_id(), change.number());
    for plan in run.plan_id.map_or(vec![0], |plan| vec![plan, ALL_PLANS]) {
        let lane = sqlx::query!(
            r#"WITH lane AS (
                   INSERT INTO lanes AS lane (project_id, id, branch, environment_id, plan_id, by_hand, tail_weight)
                   SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4, $5, $6 FROM lanes WHERE project_id = $1
                   ON CONFLICT (project_id, branch, environment_id, plan_id, by_hand) DO UPDATE SET tail_weight = lane.tail_weight + $6
                   RETURNING id, tail_weight > snapshot_weight + 2 * $9::bigint AS due
               ), appended AS (INSERT INTO lane_batches SELECT $1, id, $7, unnest($8::integer[]) FROM lane)
               SELECT id, due AS "due!" FROM lane"#,
            project,
            run.branch.as_deref().unwrap_or_default(),
            run.environment_id.unwrap_or(0),
            plan,
            by_hand,
            batches.iter().map(|(_, size)| *size as i64 + BATCH_WEIGHT).sum::<i64>(), number, &ids,
            BATCH_WEIGHT
        )
        .fetch_one(change.db())
        .await?;
        if lane.due {
            let state = read(change.db(), project, &[lane.id], number).await?;
            take_snapshot(change, lane.id, state).await?;
        }
    }
    Ok(())
}

/// Works out again what stands for `tests` in the lanes of `batches`, after results there were taken back or restored.
pub(super) async fn reconsider(change: &mut Change<'_>, batches: &[i32], tests: &HashSet<i32>) -> Result<()> {
    let (project, number) = (change.project_id(), change.number());
    let lanes = sqlx::query!(
        r#"SELECT lane_id, min(change) AS "first!" FROM lane_batches WHERE project_id = $1 AND batch_id = ANY($2) GROUP BY lane_id"#,
        project,
        batches
    );
    for lane in lanes.fetch_all(change.db()).await? {
        // The other tests stand as they did. These start again from the last snapshot that still holds.
        let current = read(change.db(), project, &[lane.lane_id], number).await?;
        let mut state: Vec<Batch> = keeping(current, |test| !tests.contains(&test)).collect();
        let sound = sqlx::query!(
            "WITH marked AS (UPDATE snapshots SET overturned = true WHERE project_id = $1 AND lane_id = $2 AND change >= $3 AND NOT overturned)
             SELECT change, results FROM snapshots WHERE project_id = $1 AND lane_id = $2 AND change < $3 AND NOT overturned
             ORDER BY change DESC LIMIT 1",
            project,
            lane.lane_id,
            lane.first
        );
        let sound = sound.fetch_optional(change.db()).await?;
        if let Some(snapshot) = &sound {
            state.extend(keeping(postcard::from_bytes(&snapshot.results)?, |test| tests.contains(&test)));
        }
        let since = sound.map_or(0, |snapshot| snapshot.change + 1);
        state.extend(search(change.db(), project, lane.lane_id, tests, since..=number, |_| true).await?);
        take_snapshot(change, lane.lane_id, state).await?;
    }
    Ok(())
}

async fn take_snapshot(change: &mut Change<'_>, lane: i32, state: Vec<Batch>) -> Result<()> {
    let kept = frontier::narrow(state);
    let weight: usize = kept.iter().map(|batch| batch.results.len() + 1).sum();
    sqlx::query!(
        "WITH weighed AS (UPDATE lanes SET snapshot_weight = $5, tail_weight = 0 WHERE project_id = $1 AND id = $2)
         INSERT INTO snapshots VALUES ($1, $2, $3, $4)",
        change.project_id(),
        lane,
        change.number(),
        postcard::to_stdvec(&kept)?,
        weight as i64
    )
    .execute(change.db())
    .await?;
    Ok(())
}
