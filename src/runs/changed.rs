//! What an imported run changed, against the last run on a main branch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::progress;
use super::sheet::Sheet;
use crate::error::Result;
use crate::graph::View;
use crate::projects::Access;
use crate::results::blocks::{self, Loaded};
use crate::results::listing::{self, Row};
use crate::results::{Outcome, ResultId, lanes};
use crate::web::{Listing, Paging};

/// How far back an earlier run of the same tests is looked for.
const UPLOADS_SEARCHED: i64 = 500;
const RUNS_TRIED: i64 = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Difference {
    NewFailure,
    Fixed,
    StillFailing,
    NewTest,
    Missing,
    NowSkipped,
}

impl Difference {
    fn between(before: Option<Outcome>, now: Option<Outcome>) -> Option<Self> {
        match (before, now?) {
            (Some(before), now) if before.is_bad() && now.is_bad() => Some(Self::StillFailing),
            (_, now) if now.is_bad() => Some(Self::NewFailure),
            (None, _) => Some(Self::NewTest),
            (Some(before), Outcome::Passed) if before.is_bad() => Some(Self::Fixed),
            (Some(before), Outcome::Skipped) if before != Outcome::Skipped => Some(Self::NowSkipped),
            _ => None,
        }
    }

    /// Its heading, and the status whose colour it takes.
    pub fn look(self) -> (&'static str, &'static str) {
        match self {
            Self::NewFailure => ("New failures", "failed"),
            Self::Fixed => ("Fixed", "passed"),
            Self::StillFailing => ("Still failing", "failed"),
            Self::NewTest => ("New tests", "not_run"),
            Self::Missing => ("Missing", "lacking_data"),
            Self::NowSkipped => ("Now skipped", "skipped"),
        }
    }
}

#[derive(Clone, Serialize, ToSchema)]
#[schema(as = EarlierRun)]
pub struct Earlier {
    pub key: String,
    pub build: Option<String>,
    pub branch: Option<String>,
    #[serde(skip)]
    id: i32,
}

#[derive(Serialize, ToSchema)]
pub struct Changed {
    /// The run that it is compared with. With none, there are no differences.
    pub against: Option<Earlier>,
    /// How many tests differ in each way.
    #[schema(value_type = BTreeMap<String, usize>)]
    pub summary: BTreeMap<Difference, usize>,
    #[serde(flatten)]
    #[schema(inline)]
    pub rows: Listing<Differing>,
}

#[derive(Serialize, ToSchema)]
pub struct Differing {
    #[schema(inline)]
    pub difference: Difference,
    /// For a missing test, its result in the earlier run.
    #[serde(flatten)]
    pub result: Row,
}

#[derive(Default)]
pub struct Comparison {
    pub against: Option<Earlier>,
    pub tests: BTreeMap<Difference, Vec<ResultId>>,
}

impl Comparison {
    pub async fn of(access: &Access, run: i32, sheet: &Sheet) -> Result<Self> {
        let (graph, now) = (&sheet.graph, worst(&sheet.graph, &sheet.batches));
        if now.iter().all(Option::is_none) {
            return Ok(Self::default());
        }
        for earlier in candidates(access, graph, run).await? {
            let batches = blocks::of_run(
                &mut *access.connection().await?,
                access.project_id(),
                earlier.id,
                Some(false),
                graph.moment.change,
            )
            .await?;
            let before = worst(graph, &batches);
            // A project's other pipelines have runs too.
            if !before.iter().zip(&now).any(|(before, now)| before.is_some() && now.is_some()) {
                continue;
            }
            let mut tests: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (test, (before, now)) in (0..).zip(before.into_iter().zip(now)) {
                let difference = match (before, now) {
                    (Some(_), None) => graph.active(graph.test(test).1.case).map(|_| Difference::Missing),
                    _ => Difference::between(before.map(|result| result.0), now.map(|result| result.0)),
                };
                if let Some((difference, (_, id))) = difference.zip(now.or(before)) {
                    tests.entry(difference).or_default().push(id);
                }
            }
            return Ok(Self { against: Some(earlier), tests });
        }
        Ok(Self::default())
    }

    pub async fn page(
        &self,
        access: &Access,
        sheet: &Sheet,
        only: Option<Difference>,
        paging: &Paging,
    ) -> Result<Changed> {
        let wanted = self.tests.iter().filter(|(difference, _)| only.is_none_or(|only| only == **difference));
        let page = paging.pinned(
            wanted.flat_map(|(difference, ids)| ids.iter().map(|id| (*difference, *id))).collect(),
            sheet.graph.moment.change,
        )?;
        let ids: Vec<ResultId> = page.items.iter().map(|(_, id)| *id).collect();
        let results =
            listing::describe(&mut *access.connection().await?, access.project_id(), &sheet.graph, &ids)
                .await?;
        let rows = page
            .items
            .iter()
            .zip(results)
            .map(|((difference, _), result)| Differing { difference: *difference, result });
        Ok(Changed {
            against: self.against.clone(),
            summary: self.tests.iter().map(|(difference, ids)| (*difference, ids.len())).collect(),
            rows: page.with(rows.collect()),
        })
    }
}

/// The worst of each test's current imported results, by test.
fn worst(graph: &View, batches: &[Loaded]) -> Vec<Option<(Outcome, ResultId)>> {
    let mut worst: Vec<Option<(Outcome, ResultId)>> = vec![None; graph.test_count() as usize + 1];
    for (stamp, result, _) in
        progress::attempts(batches).filter(|(stamp, _, current)| *current && !stamp.by_hand)
    {
        let known = &mut worst[graph.test(result.test).0 as usize];
        if known.is_none_or(|(outcome, _)| result.outcome < outcome) {
            *known = Some((result.outcome, ResultId::of(stamp, result)));
        }
    }
    worst
}

/// The runs before this one, in its environment and on a main branch or its own planned one, the latest first.
async fn candidates(access: &Access, graph: &View, run: i32) -> Result<Vec<Earlier>> {
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let Some(place) = super::places(db, project, &[run]).await?.pop() else { return Ok(vec![]) };
    let own = place.branch.clone().filter(|_| place.counts_as_main(graph));
    let branches: Vec<String> =
        graph.settings().main_branches.iter().cloned().chain([String::new()]).chain(own).collect();
    let mut lanes = lanes::on_branches(db, project, &branches).await?;
    lanes.retain(|lane| {
        !lane.by_hand && lane.plan_id <= 0 && lane.environment_id == place.environment_id.unwrap_or(0)
    });
    let earlier = sqlx::query_as!(
        Earlier,
        r#"WITH own AS (SELECT * FROM batches WHERE project_id = $1 AND run_id = $2 AND NOT by_hand AND size > 0 ORDER BY id LIMIT 1)
           SELECT run.id, key, branch, (SELECT name FROM builds WHERE project_id = $1 AND id = build_id) AS build FROM (
               SELECT batch.run_id, max(batch.place_time) AS place_time, max(batch.executed_at) AS executed_at FROM own, unnest($3::integer[]) AS lane,
                   LATERAL (SELECT batch_id FROM lane_batches WHERE project_id = $1 AND lane_id = lane AND change < own.change ORDER BY change DESC LIMIT $4) recent,
                   LATERAL (SELECT * FROM batches WHERE project_id = $1 AND id = batch_id LIMIT 1) batch
               WHERE batch.run_id <> $2 AND batch.withdrawn_since IS NULL AND batch.executed_at <= own.executed_at
                 AND (batch.place_time, batch.place_batch) <= (own.place_time, own.place_batch)
               GROUP BY batch.run_id
           ) found,
           LATERAL (SELECT * FROM runs WHERE project_id = $1 AND id = run_id LIMIT 1) run,
           LATERAL (SELECT key, archived FROM items WHERE project_id = $1 AND id = run_id LIMIT 1) item
           WHERE NOT archived ORDER BY place_time DESC, executed_at DESC, run.id DESC LIMIT $5"#,
        project,
        run,
        &lanes.iter().map(|lane| lane.id).collect::<Vec<_>>(),
        UPLOADS_SEARCHED,
        RUNS_TRIED
    );
    Ok(earlier.fetch_all(db).await?)
}
