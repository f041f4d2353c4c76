//! Requirements' verdicts across builds.

use serde_json::json;

use crate::builds::Named;
use crate::changes::Instant;
use crate::charts::{Chart, Layout, Mark, Point};
use crate::documents::model::Block;
use crate::error::Result;
use crate::insights::{Inquiry, Panel};
use crate::matrix::Matrix;
use crate::verdicts::{self, ScopeQuery, Tally};

const BUILDS: i64 = 12;

/// By project, plan, build and change. The past never moves, so none is ever out of date.
pub type PastTallies = moka::sync::Cache<(i32, Option<i32>, i32, i64), Tally>;

pub struct Builds {
    /// The latest, up to the scope's own, oldest first.
    pub all: Vec<Named>,
    /// The matrix of the last, unless that is the inquiry's own.
    last: Option<Matrix>,
    pub before: Option<Matrix>,
}

impl Builds {
    pub async fn load(inquiry: &Inquiry<'_>) -> Result<Self> {
        let scope = &inquiry.matrix.evaluation.scope;
        let count = if scope.build.is_some() && scope.build_place().is_none() { 0 } else { BUILDS };
        let all = verdicts::recent_builds(inquiry.records.access, scope, count).await?;
        let wanted = all
            .iter()
            .rev()
            .take(if inquiry.question.since.is_some() { 1 } else { 2 })
            .skip(scope.build.iter().len());
        let mut loaded =
            inquiry.matrices(wanted.map(|build| on(inquiry, build)).collect(), true).await?.into_iter();
        Ok(Self {
            last: if scope.build.is_some() { None } else { loaded.next() },
            before: loaded.next(),
            all,
        })
    }

    pub fn last<'a>(&'a self, inquiry: &'a Inquiry) -> &'a Matrix {
        self.last.as_ref().unwrap_or(&inquiry.matrix)
    }
}

fn on(inquiry: &Inquiry, build: &Named) -> ScopeQuery {
    ScopeQuery { build: Some(build.name.clone()), ..inquiry.scope.clone() }
}

/// Each build as it stood when results last came or went on it, or else when the plan was written.
async fn as_they_stood(inquiry: &Inquiry<'_>, builds: &[Named]) -> Result<Vec<(ScopeQuery, Tally)>> {
    let (access, plan) = (inquiry.records.access, inquiry.matrix.plan());
    let last_changes = sqlx::query!(
        r#"SELECT number, time FROM unnest($2::integer[]) WITH ORDINALITY AS build (first, place), LATERAL (
               SELECT greatest(max(touched), $4) AS last FROM batches, LATERAL (
                   SELECT change UNION ALL SELECT withdrawn_since
                   UNION ALL SELECT since FROM withdrawals WHERE project_id = $1 AND batch_id = batches.id
                   UNION ALL SELECT unnest(ARRAY[since, until]) FROM archivals WHERE (project_id, subject, id) = ($1, 'item', run_id)
               ) events (touched) WHERE project_id = $1 AND place_batch = first AND touched <= $3
           ) found, LATERAL (SELECT number, time FROM changes WHERE project_id = $1 AND number = last LIMIT 1) change ORDER BY place"#,
        access.project_id(),
        &Vec::from_iter(builds.iter().filter_map(|build| Some(build.place?.batch))),
        inquiry.records.change(),
        plan.map_or(1, |plan| plan.created())
    );
    let (cache, mut all) = (&access.app().past_tallies, Vec::new());
    for (build, last) in builds.iter().zip(last_changes.fetch_all(access.pool()).await?) {
        let key = (access.project_id(), plan.map(|plan| plan.id), build.id, last.number);
        all.push((ScopeQuery { at: Some(Instant(last.time)), ..on(inquiry, build) }, cache.get(&key), key));
    }
    let unknown = all.iter().filter(|(_, known, _)| known.is_none()).map(|(scope, ..)| scope.clone());
    let mut loaded =
        inquiry.matrices(unknown.collect(), false).await?.into_iter().map(|matrix| matrix.summary);
    let tallies = all.into_iter().filter_map(|(scope, known, key)| {
        Some((scope, known.or_else(|| loaded.next().inspect(|tally| cache.insert(key, *tally)))?))
    });
    Ok(tallies.collect())
}

pub async fn panel(inquiry: &Inquiry<'_>, builds: &Builds) -> Result<Panel> {
    let title = "Requirements verified, by build";
    let assumptions = "The last build is judged as things stand now, and each earlier one as they stood at its last result.";
    let panel = Panel::new("builds", title, assumptions, "/builds".into());
    let Some((last, earlier)) = builds.all.split_last().filter(|_| inquiry.matrix.summary.total() > 0) else {
        return Ok(panel.says("This takes requirements, and results that name their build."));
    };
    let (mut all, now) = (as_they_stood(inquiry, earlier).await?, builds.last(inquiry).summary);
    let from = all
        .first()
        .zip(earlier.first())
        .map(|((_, then), build)| format!(", against {} of {} on {}", then.passed, then.total(), build.name));
    all.push((on(inquiry, last), now));
    let points =
        builds.all.iter().zip(&all).map(|(build, (scope, _))| Point::new(&build.name, scope.path("/matrix")));
    let chart = now.parts().into_iter().enumerate().fold(
        Chart::new(title, "Build", Layout::Columns, points),
        |chart, (place, (verdict, _))| {
            chart.with(
                &verdict.label(),
                Mark::Block,
                &verdict.to_string(),
                all.iter().map(|(_, tally)| tally.parts()[place].1 as f64),
            )
        },
    );
    let figures = builds
        .all
        .iter()
        .zip(&all)
        .map(|(build, (_, tally))| json!({"build": build.name, "requirements": tally}));
    Ok(panel
        .says(format!(
            "{} of {} verified on {}{}.",
            now.passed,
            now.total(),
            last.name,
            from.unwrap_or_default()
        ))
        .with(json!({"builds": Vec::from_iter(figures)}))
        .shows(Block::plot(chart)))
}
