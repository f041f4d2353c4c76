//! The results that a scope has lost: withdrawn ones, and those in archived runs.

use std::collections::BTreeMap;

use super::listing::{self, Row};
use super::{Place, ResultId, blocks};
use crate::error::Result;
use crate::projects::Access;
use crate::verdicts::Scope;

pub enum Retracted {
    Result(Box<Row>),
    /// An upload that was withdrawn, or else a run that was archived.
    Many {
        run: i32,
        upload: bool,
        results: usize,
        bad: usize,
    },
}

/// What was taken back after the change `since`, each with the change that did it.
pub async fn list(access: &Access, scope: &Scope, since: i64) -> Result<Vec<(i64, Retracted)>> {
    let (project, change, db) =
        (access.project_id(), scope.graph.moment.change, &mut *access.connection().await?);
    let build = scope.build_place();
    let found = sqlx::query!(
        r#"SELECT batch_id AS "batch!", run_id, since AS "since!", range, slot, archived AS "archived!" FROM (
               SELECT batch_id, since, range, slot, false AS archived FROM withdrawals WHERE project_id = $1
               UNION ALL SELECT id, withdrawn_since, NULL, NULL, false FROM batches WHERE project_id = $1
               UNION ALL SELECT batches.id, since, NULL, NULL, true FROM archivals JOIN batches ON (batches.project_id, run_id) = ($1, archivals.id)
                         WHERE archivals.project_id = $1 AND subject = 'item' AND (until IS NULL OR until > $3)
           ) gone,
           LATERAL (SELECT * FROM batches WHERE project_id = $1 AND id = batch_id LIMIT 1) batch,
           LATERAL (SELECT array_agg(lane_id) AS lanes FROM lane_batches WHERE project_id = $1 AND batch_id = batch.id) placed
           WHERE since > $2 AND since <= $3
             AND (lanes && $4 AND (NOT $6 OR place_batch = $8) OR lanes && $5 AND (place_time, place_batch) < ($7, $8))"#,
        project,
        since,
        change,
        &scope.lanes,
        &scope.carried_lanes,
        scope.build.is_some(),
        build.map(Place::date_time),
        build.map(|place| place.batch)
    );
    let (mut single, mut whole) = (Vec::new(), BTreeMap::<_, Vec<i32>>::new());
    for row in found.fetch_all(&mut *db).await? {
        match row.range.zip(row.slot) {
            Some((range, slot)) => single.push((row.since, ResultId { batch: row.batch, range, slot })),
            None => whole.entry((row.since, row.run_id, !row.archived)).or_default().push(row.batch),
        }
    }
    let (changes, ids): (Vec<i64>, Vec<ResultId>) = single.into_iter().unzip();
    let rows = listing::describe(db, project, &scope.graph, &ids).await?;
    let mut all: Vec<_> =
        changes.into_iter().zip(rows.into_iter().map(|row| Retracted::Result(row.into()))).collect();
    for ((since, run, upload), batches) in whole {
        let before = blocks::load(db, project, &batches, None, since - 1).await?;
        let results = before.iter().flat_map(|loaded| &loaded.batch.results);
        let bad = results.clone().filter(|result| result.outcome.is_bad()).count();
        all.push((since, Retracted::Many { run, upload, results: results.count(), bad }));
    }
    Ok(all)
}
