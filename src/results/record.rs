//! The one way in which results are stored, whether by hand or from an upload.

use chrono::{DateTime, Utc};
use foldhash::HashMap;

use super::details::Details;
use super::{Outcome, Place, blocks, lanes, suite_errors};
use crate::changes::Change;
use crate::error::Result;
use crate::graph::{View, test_identity};
use crate::incidents::fixes;
use crate::runs::{self, Placed};
use crate::{formats, waivers};

pub struct NewBatch<'a> {
    pub run: &'a Placed,
    pub job: &'a str,
    pub attempt: i32,
    pub by_hand: bool,
    pub executed_at: DateTime<Utc>,
    pub revisions_as_of: i64,
    pub results: Vec<NewResult>,
    pub details: Details,
    pub suite_errors: &'a [formats::SuiteError],
}

pub struct NewResult {
    pub test: i32,
    pub outcome: Outcome,
    pub duration_ms: Option<i32>,
    /// Its entry in the batch's details.
    pub detail: Option<i32>,
}

/// Stores batches of one run and of one sort, and all that follows from them. Their ids count up from the one returned.
pub async fn store(change: &mut Change<'_>, graph: &View, batches: Vec<NewBatch<'_>>) -> Result<i32> {
    let Some((run, by_hand)) = batches.first().map(|batch| (batch.run, batch.by_hand)) else { return Ok(0) };
    let mut stored = Vec::new();
    for batch in batches {
        stored.push(store_one(change, batch).await?);
    }
    // A snapshot holds all of its change, so it waits for the last batch.
    lanes::append(
        change,
        run,
        by_hand,
        &stored.iter().map(|(id, results)| (*id, results.len())).collect::<Vec<_>>(),
    )
    .await?;
    for (id, results) in &stored {
        if run.counts_as_main(graph) {
            waivers::end_at_results(change, graph, run.environment_id.unwrap_or(0), results).await?;
        }
        fixes::touch(change, graph, &[*id], results.iter().map(|result| result.test)).await?;
    }
    if !by_hand {
        runs::progress::count_uploads(change, run.id).await?;
    }
    Ok(stored[0].0)
}

async fn store_one(change: &mut Change<'_>, mut batch: NewBatch<'_>) -> Result<(i32, Vec<NewResult>)> {
    let (project, run) = (change.project_id(), batch.run);
    let id = sqlx::query_scalar!(
        r#"SELECT coalesce(max(id), 0) + 1 AS "id!" FROM batches WHERE project_id = $1"#,
        project
    )
    .fetch_one(change.db())
    .await?;
    let place = build_place(change, &batch, (batch.executed_at, id).into()).await?;
    sqlx::query!(
        "INSERT INTO batches VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
        project,
        id,
        change.number(),
        run.id,
        batch.job,
        batch.attempt,
        batch.by_hand,
        batch.executed_at,
        batch.revisions_as_of,
        place.date_time(),
        place.batch,
        batch.results.len() as i32,
        batch.results.iter().filter_map(|result| result.duration_ms).map(i64::from).sum::<i64>()
    )
    .execute(change.db())
    .await?;
    change.cover(serde_json::to_vec(&(
        id,
        run.id,
        batch.job,
        batch.attempt,
        batch.executed_at,
        batch.revisions_as_of,
    ))?);
    batch.results.sort_by_key(|result| result.test);
    blocks::write(change, id, batch.executed_at, &batch.results).await?;
    batch.details.store(change, id).await?;
    suite_errors::store(change, id, batch.suite_errors).await?;
    Ok((id, batch.results))
}

/// The place of a batch's build, which its first result fixes for good. A run with no build is a build of its own.
async fn build_place(change: &mut Change<'_>, batch: &NewBatch<'_>, own: Place) -> Result<Place> {
    let project = change.project_id();
    let Some(build) = batch.run.build_id else {
        let first = sqlx::query!(
            "SELECT place_time, place_batch FROM batches WHERE project_id = $1 AND run_id = $2 AND size > 0 ORDER BY id LIMIT 1",
            project,
            batch.run.id
        );
        return Ok(first
            .fetch_optional(change.db())
            .await?
            .map_or(own, |first| (first.place_time, first.place_batch).into()));
    };
    let placed = sqlx::query!(
        "WITH placed AS (UPDATE builds SET place_time = $3, place_batch = $4 WHERE project_id = $1 AND id = $2 AND place_batch IS NULL AND $5)
         SELECT place_time, place_batch FROM builds WHERE project_id = $1 AND id = $2",
        project,
        build,
        own.date_time(),
        own.batch,
        !batch.results.is_empty()
    )
    .fetch_one(change.db())
    .await?;
    Ok(placed.place_time.zip(placed.place_batch).map_or(own, Place::from))
}

/// The case and the variant of each of these tests, some of which this change may have made.
pub async fn tests_of(
    change: &mut Change<'_>,
    graph: &View,
    tests: impl Iterator<Item = i32>,
) -> Result<Vec<(i32, String)>> {
    let new = sqlx::query!(
        "SELECT case_id, variant FROM tests WHERE project_id = $1 AND id > $2 ORDER BY id",
        change.project_id(),
        graph.test_count()
    );
    let new = new.fetch_all(change.db()).await?;
    let named = tests.map(|test| match usize::try_from(test - graph.test_count() - 1) {
        Ok(index) => (new[index].case_id, new[index].variant.clone()),
        Err(_) => (graph.test(test).1.case, graph.test(test).1.variant.to_string()),
    });
    Ok(named.collect())
}

/// Finds tests, and numbers those that are new.
pub struct Tests<'a> {
    graph: &'a View,
    by_hand: bool,
    ids: HashMap<u128, i32>,
    cases: Vec<i32>,
    variants: Vec<String>,
}

impl<'a> Tests<'a> {
    pub fn new(graph: &'a View, by_hand: bool) -> Self {
        Self { graph, by_hand, ids: HashMap::default(), cases: vec![], variants: vec![] }
    }

    pub fn id(&mut self, case: i32, variant: &str) -> i32 {
        self.graph.test_id(case, self.by_hand, variant).unwrap_or_else(|| {
            *self.ids.entry(test_identity(case, self.by_hand, variant)).or_insert_with(|| {
                self.cases.push(case);
                self.variants.push(variant.to_owned());
                self.graph.test_count() + self.cases.len() as i32
            })
        })
    }

    pub async fn store(self, change: &mut Change<'_>) -> Result<()> {
        if self.cases.is_empty() {
            return Ok(());
        }
        change.alters_graph();
        change.cover(serde_json::to_vec(&(&self.cases, &self.variants))?);
        sqlx::query!(
            "INSERT INTO tests (project_id, by_hand, since, id, case_id, variant)
             SELECT $1, $2, $3, $4::integer + number, case_id, variant
             FROM unnest($5::integer[], $6::text[]) WITH ORDINALITY AS new (case_id, variant, number)",
            change.project_id(),
            self.by_hand,
            change.number(),
            self.graph.test_count(),
            &self.cases,
            &self.variants
        )
        .execute(change.db())
        .await?;
        Ok(())
    }
}
