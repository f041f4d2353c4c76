//! The values that testers have measured, and their charts across builds.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::StepResult;
use crate::changes::Change;
use crate::charts::{Chart, Layout, Mark, Point};
use crate::error::Result;
use crate::kinds::Step;
use crate::projects::Access;
use crate::results::ResultId;
use crate::text;

const KEPT: i64 = 1_000;
const POINTS: usize = 30;
const CHARTS: usize = 12;

#[derive(Serialize, ToSchema)]
pub struct Measurement {
    /// The id of its result.
    pub result: String,
    /// What the step said to do.
    pub name: String,
    pub variant: String,
    pub environment: Option<String>,
    pub build: Option<String>,
    pub time: DateTime<Utc>,
    pub value: f64,
    pub unit: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

pub async fn store(
    change: &mut Change<'_>,
    case: i32,
    variant: &str,
    id: ResultId,
    steps: impl Iterator<Item = (&Step, &StepResult)>,
) -> Result<()> {
    let measured: Vec<_> =
        steps.zip(1..).filter_map(|((step, result), number)| Some((step, result.value?, number))).collect();
    for (step, value, number) in measured {
        let name = text::cut_middle(&text::one_line(&step.action), 200, "…").into_owned();
        sqlx::query!(
            "INSERT INTO measurements VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
            change.project_id(),
            case,
            id.batch,
            number,
            id.range,
            variant,
            name,
            step.unit,
            value,
            step.min,
            step.max
        )
        .execute(change.db())
        .await?;
    }
    Ok(())
}

/// A case's newest that stand, in the order of their builds.
pub async fn list(access: &Access, case: i32) -> Result<Vec<Measurement>> {
    let all = sqlx::query_as!(
        Measurement,
        r#"SELECT concat(batch_id, '.', range, '.1') AS "result!", name, variant, executed_at AS time, value, unit, min, max,
                  (SELECT name FROM environments WHERE project_id = $1 AND id = environment_id) AS environment,
                  (SELECT name FROM builds WHERE project_id = $1 AND id = build_id) AS build
           FROM (SELECT * FROM measurements WHERE project_id = $1 AND case_id = $2 ORDER BY batch_id DESC LIMIT $3) newest
           JOIN batches ON (batches.project_id, batches.id) = ($1, batch_id) JOIN runs ON (runs.project_id, runs.id) = ($1, run_id)
           WHERE NOT EXISTS (SELECT FROM withdrawals WHERE project_id = $1 AND batch_id = newest.batch_id)
             AND NOT (SELECT archived FROM items WHERE project_id = $1 AND id = run_id)
           ORDER BY place_time, place_batch, batch_id, step"#,
        access.project_id(),
        case,
        KEPT
    );
    Ok(all.fetch_all(access.pool()).await?)
}

/// One for each step's values, for one variant in one environment.
pub async fn charts(access: &Access, case: i32) -> Result<Vec<Chart>> {
    let mut series: BTreeMap<String, Vec<Measurement>> = BTreeMap::new();
    for one in list(access, case).await? {
        let parts = [&one.name, &one.variant, one.environment.as_deref().unwrap_or_default(), &one.unit];
        series
            .entry(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "))
            .or_default()
            .push(one);
    }
    Ok(series
        .into_iter()
        .take(CHARTS)
        .map(|(title, mut all)| chart(&title, &all.split_off(all.len().saturating_sub(POINTS))))
        .collect())
}

fn chart(title: &str, all: &[Measurement]) -> Chart {
    let points = all.iter().map(|one| {
        Point::new(
            one.build.clone().unwrap_or(one.time.format("%-d %b").to_string()),
            format!("/results/{}", one.result),
        )
    });
    let is_within = |one: &Measurement| {
        one.min.is_none_or(|min| one.value >= min) && one.max.is_none_or(|max| one.value <= max)
    };
    let values = |within| all.iter().map(move |one| (is_within(one) == within).then_some(one.value));
    Chart::new(title, "Build", Layout::Readings, points)
        .with("At least", Mark::Dashes, "stale", all.iter().map(|one| one.min))
        .with("At most", Mark::Dashes, "blocked", all.iter().map(|one| one.max))
        .with("Within its limits", Mark::Dot, "passed", values(true))
        .with("Outside its limits", Mark::Square, "failed", values(false))
}
