//! Results as people read them: one by one, with their run, case and message.

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};

use super::details::{self, Detail};
use super::{Outcome, ResultId, blocks};
use crate::attachments::{Attachment, shelf};
use crate::error::{Error, Result};
use crate::graph::{self, View};
use crate::projects::Access;
use crate::text;
use crate::web::paging::pair;
use crate::web::{Listing, Paging};

#[derive(Serialize, ToSchema)]
pub struct Row {
    pub id: String,
    pub case: String,
    pub title: String,
    /// The revision of the case that was run.
    pub revision: i32,
    pub variant: Option<String>,
    pub outcome: Outcome,
    /// What the test runner said, or else the tester's comment.
    pub message: Option<String>,
    pub comment: Option<String>,
    pub by_hand: bool,
    pub job: Option<String>,
    pub attempt: i32,
    /// How many other tries its runner reported.
    pub other_tries: usize,
    pub duration_ms: Option<i32>,
    pub run: String,
    pub build: Option<String>,
    pub environment: Option<String>,
    pub branch: Option<String>,
    pub executed_at: DateTime<Utc>,
    pub recorded_at: DateTime<Utc>,
    pub author: String,
    pub withdrawn: bool,
    #[serde(skip)]
    pub run_id: i32,
    #[serde(skip)]
    pub case_id: i32,
    #[serde(skip)]
    pub stored_test: i32,
    #[serde(skip)]
    batch: i32,
    /// Its batch, and its entry in that batch's details.
    #[serde(skip)]
    detail: Option<(i32, i32)>,
}

impl Row {
    /// Those of its variant, build, environment, branch and job that it has, with their labels.
    pub fn places(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [
            ("Variant", &self.variant),
            ("Build", &self.build),
            ("Environment", &self.environment),
            ("Branch", &self.branch),
            ("Job", &self.job),
        ];
        all.into_iter().filter_map(|(label, value)| Some((label, value.as_deref()?)))
    }

    pub fn duration(&self) -> String {
        self.duration_ms.map(text::milliseconds).unwrap_or_default()
    }
}

/// A result with its trace, output and other tries.
#[derive(Serialize, ToSchema)]
pub struct Full {
    #[serde(flatten)]
    pub row: Row,
    pub details: Detail,
    pub attachments: Vec<Attachment>,
}

pub async fn get(access: &Access, id: ResultId) -> Result<Full> {
    let (graph, attachments) = (graph::now(access).await?, shelf::of_result(access, id).await?);
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let row = one(db, project, &graph, id).await?;
    let details =
        details::read(db, project, row.detail.as_slice(), |detail| detail).await?.into_values().next();
    Ok(Full { row, details: details.unwrap_or_default(), attachments })
}

pub async fn one(db: &mut PgConnection, project: i32, graph: &View, id: ResultId) -> Result<Row> {
    describe(db, project, graph, &[id])
        .await?
        .pop()
        .ok_or_else(|| Error::NotFound(format!("There is no result {id}.")))
}

/// The results that stand for these batches, stored tests and outcomes, by the first two.
pub async fn find(
    access: &Access,
    graph: &View,
    wanted: &[(i32, i32, Outcome)],
) -> Result<HashMap<(i32, i32), Row>> {
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let (batches, tests): (Vec<i32>, Vec<i32>) =
        wanted.iter().map(|(batch, test, _)| (*batch, *test)).unzip();
    let batches =
        blocks::standing(db, project, &batches, Some(&blocks::ranges_of(tests)), graph.moment.change).await?;
    let wanted: HashSet<_> =
        wanted.iter().map(|(batch, test, outcome)| (*batch, *test, *outcome as u8)).collect();
    let all = batches.iter().flat_map(|batch| batch.results.iter().map(|result| (&batch.stamp, result)));
    let found =
        all.filter(|(stamp, result)| wanted.contains(&(stamp.batch(), result.test, result.outcome as u8)));
    let ids: Vec<ResultId> = found.map(|(stamp, result)| ResultId::of(stamp, result)).collect();
    let rows = describe(db, project, graph, &ids).await?;
    Ok(rows.into_iter().map(|row| ((row.batch, row.stored_test), row)).collect())
}

/// The results with these ids, in that order, as of the graph's moment.
pub async fn describe(
    db: &mut PgConnection,
    project: i32,
    graph: &View,
    ids: &[ResultId],
) -> Result<Vec<Row>> {
    let column = |part: fn(&ResultId) -> i32| ids.iter().map(part).collect::<Vec<_>>();
    let found = sqlx::query!(
        r#"SELECT batch.id, block.range, wanted.slot AS "slot!", tests[slot] AS "test!", get_byte(outcomes, slot - 1) AS "outcome!",
                  nullif(durations[slot], -1) AS duration_ms, nullif(details[slot], -1) AS detail,
                  job, attempt, by_hand, batch.executed_at, revisions_as_of, run_id, environment_id, branch, change.time,
                  (SELECT key FROM items WHERE project_id = $1 AND id = run_id) AS "run!",
                  (SELECT name FROM builds WHERE project_id = $1 AND id = build_id) AS build,
                  (SELECT name FROM users WHERE id = user_id) AS "author!",
                  coalesce(least(withdrawn_since, (
                      SELECT since FROM withdrawals WHERE (project_id, batch_id, range, slot) = ($1, batch.id, block.range, wanted.slot)
                  )) <= $5, false) AS "withdrawn!"
           FROM unnest($2::integer[], $3::integer[], $4::integer[]) WITH ORDINALITY AS wanted (batch_id, range, slot, place),
                LATERAL (SELECT * FROM batches WHERE project_id = $1 AND id = wanted.batch_id AND change <= $5 LIMIT 1) batch,
                LATERAL (SELECT * FROM blocks WHERE (project_id, batch_id, range) = ($1, batch.id, wanted.range) LIMIT 1) block,
                LATERAL (SELECT * FROM runs WHERE project_id = $1 AND id = run_id LIMIT 1) run,
                LATERAL (SELECT time, user_id FROM changes WHERE project_id = $1 AND number = batch.change LIMIT 1) change
           WHERE slot BETWEEN 1 AND cardinality(tests) ORDER BY place"#,
        project,
        &column(|id| id.batch),
        &column(|id| id.range),
        &column(|id| id.slot),
        graph.moment.change
    )
    .fetch_all(&mut *db)
    .await?;
    let wanted: Vec<(i32, i32)> = found.iter().filter_map(|row| Some((row.id, row.detail?))).collect();
    let said =
        details::read(db, project, &wanted, |detail| (detail.headline(), detail.comment, detail.tries.len()))
            .await?;
    let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let rows = found.into_iter().filter_map(|row| {
        let stored_test = blocks::test_at(row.range, row.test);
        let test = graph.test(stored_test).1;
        let (case, detail) = (graph.item(test.case)?, row.detail.map(|entry| (row.id, entry)));
        let (message, comment, other_tries) = detail
            .and_then(|detail| said.get(&detail))
            .map_or(("", "", 0), |said| (&said.0, &said.1, said.2));
        Some(Row {
            id: ResultId { batch: row.id, range: row.range, slot: row.slot }.to_string(),
            case: case.key.to_owned(),
            title: case.outline.title.to_string(),
            revision: case.revision_at(row.revisions_as_of),
            variant: given(&test.variant),
            outcome: blocks::outcome_of(row.outcome as u8),
            message: given(message).or_else(|| given(comment)),
            comment: given(comment),
            by_hand: row.by_hand,
            job: given(&row.job),
            attempt: row.attempt,
            other_tries,
            duration_ms: row.duration_ms,
            run: row.run,
            build: row.build,
            environment: row.environment_id.and_then(|id| graph.environment_name(id)).map(str::to_owned),
            branch: row.branch,
            executed_at: row.executed_at,
            recorded_at: row.time,
            author: row.author,
            withdrawn: row.withdrawn,
            run_id: row.run_id,
            case_id: case.id,
            stored_test,
            batch: row.id,
            detail,
        })
    });
    Ok(rows.collect())
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Inclusion {
    /// Also list results that were withdrawn.
    #[serde(default)]
    #[param(required = false)]
    pub withdrawn: bool,
}

/// A case's results on every branch, newest first, without those in archived runs. `q` searches variants.
pub async fn history(
    access: &Access,
    case: i32,
    inclusion: Inclusion,
    paging: &Paging,
) -> Result<Listing<Row>> {
    let graph = graph::now(access).await?;
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let mut tests = graph.stored_tests(|of| of == case);
    tests.retain(|id| text::matches(paging.words(), &graph.test(*id).1.variant));
    let (ranges, offsets): (Vec<i32>, Vec<i16>) =
        tests.iter().map(|id| (blocks::range_of(*id), blocks::offset_of(*id))).unzip();
    let after = paging.after_pair::<i64, ResultId>()?;
    let (time, id) =
        after.map_or((None, ResultId { batch: 0, range: 0, slot: 0 }), |(time, id)| (Some(time), id));
    let found = sqlx::query!(
        r#"WITH result AS (
               SELECT executed_at, batch_id, test.range, slot FROM unnest($2::integer[], $3::smallint[]) AS test (range, "offset"),
               LATERAL (SELECT executed_at, batch_id, array_positions(tests, test."offset") AS slots FROM blocks
                        WHERE project_id = $1 AND range = test.range AND test."offset" = ANY(tests) OFFSET 0) block,
               LATERAL (SELECT change, run_id, withdrawn_since FROM batches WHERE project_id = $1 AND id = batch_id LIMIT 1) batch,
               unnest(slots) AS slot
               WHERE change <= $4 AND NOT (SELECT archived FROM items WHERE project_id = $1 AND id = run_id)
                 AND ($5 OR withdrawn_since IS NULL
                      AND (batch_id, test.range, slot) NOT IN (SELECT batch_id, range, slot FROM withdrawals WHERE project_id = $1))
           ), timed AS (SELECT (extract(epoch FROM executed_at) * 1000000)::bigint AS time, *, count(*) OVER () AS total FROM result)
           SELECT time AS "time!", batch_id AS "batch!", range AS "range!", slot AS "slot!", total AS "total!" FROM timed
           WHERE $6::bigint IS NULL OR (time, batch_id, range, slot) < ($6, $7, $8, $9)
           ORDER BY time DESC, batch_id DESC, range DESC, slot DESC LIMIT $10"#,
        project,
        &ranges,
        &offsets,
        graph.moment.change,
        inclusion.withdrawn,
        time,
        id.batch,
        id.range,
        id.slot,
        paging.fetch()
    )
    .fetch_all(&mut *db)
    .await?;
    let total = found.first().map_or(0, |row| row.total);
    let found = found
        .iter()
        .map(|row| (row.time, ResultId { batch: row.batch, range: row.range, slot: row.slot }))
        .collect();
    let page = paging.keyset(found, total, |(time, id)| pair(time, id));
    let ids: Vec<ResultId> = page.items.iter().map(|(_, id)| *id).collect();
    Ok(page.with(describe(db, project, &graph, &ids).await?))
}
