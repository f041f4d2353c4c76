//! What differs between the matrices of two baselines or builds.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::changes::Instant;
use crate::error::{Error, Result};
use crate::graph::Seen;
use crate::matrix::Matrix;
use crate::projects::Access;
use crate::verdicts::{ScopeQuery, Verdict};
use crate::web::{Listing, Paging};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Sides {
    pub from_baseline: Option<String>,
    /// An instant, in place of a baseline.
    #[param(value_type = Option<String>, format = DateTime)]
    pub from_at: Option<Instant>,
    pub from_build: Option<String>,
    /// With none, now.
    pub to_baseline: Option<String>,
    #[param(value_type = Option<String>, format = DateTime)]
    pub to_at: Option<Instant>,
    /// With none, each test's newest results.
    pub to_build: Option<String>,
    /// Narrows both sides.
    pub plan: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Difference {
    /// Its verdict has become worse.
    Broken,
    /// It has passed, and had not.
    Fixed,
    /// Its verdict is better, but not yet a pass.
    Improved,
    /// It has had a substantive revision.
    Changed,
    Added,
    Removed,
}

#[derive(Serialize, ToSchema)]
pub struct Compared {
    pub key: String,
    pub title: String,
    pub before: Option<Verdict>,
    pub after: Option<Verdict>,
    pub differences: Vec<Difference>,
}

pub async fn compare(access: &Access, sides: &Sides, paging: &Paging) -> Result<Listing<Compared>> {
    if sides.from_baseline.is_none() && sides.from_at.is_none() && sides.from_build.is_none() {
        return Err(Error::field("from_baseline", "Give a baseline or a build to compare with."));
    }
    let side = |baseline: &Option<String>, at, build: &Option<String>| ScopeQuery {
        plan: sides.plan.clone(),
        baseline: baseline.clone(),
        at,
        build: build.clone(),
        ..ScopeQuery::default()
    };
    let from =
        Matrix::load(access, &side(&sides.from_baseline, sides.from_at, &sides.from_build), None).await?;
    let to = Matrix::load(access, &side(&sides.to_baseline, sides.to_at, &sides.to_build), None).await?;
    for (field, name, matrix) in
        [("from_build", &sides.from_build, &from), ("to_build", &sides.to_build, &to)]
    {
        if let (Some(name), None) = (name, &matrix.evaluation.scope.build) {
            return Err(Error::field(
                field,
                format!("There is no build {} on that side.", crate::text::quoted(name)),
            ));
        }
    }
    paging.slice(between(&from, &to), |row| format!("{} {}", row.key, row.title))
}

/// The requirements that differ, broken ones first.
pub fn between(from: &Matrix, to: &Matrix) -> Vec<Compared> {
    let mut before: HashMap<i32, _> =
        requirements(from).map(|(seen, verdict)| (seen.id, (seen, verdict))).collect();
    let mut rows: Vec<Compared> =
        requirements(to).map(|new| row(&new.0, before.remove(&new.0.id), Some(new))).collect();
    rows.extend(
        requirements(from)
            .filter(|old| before.contains_key(&old.0.id))
            .map(|old| row(&old.0, Some(old), None)),
    );
    rows.retain(|row| !row.differences.is_empty());
    rows.sort_by_key(|row| row.differences[0]);
    rows
}

fn requirements(matrix: &Matrix) -> impl Iterator<Item = (Seen<'_>, Verdict)> {
    matrix
        .rows
        .iter()
        .filter(|row| !row.heading)
        .filter_map(|row| Some((matrix.graph().item(row.id)?, row.verdict?)))
}

fn row(named: &Seen, old: Option<(Seen, Verdict)>, new: Option<(Seen, Verdict)>) -> Compared {
    let differences = match (old, new) {
        (Some((old, before)), Some((new, after))) => {
            let better = if after == Verdict::Passed { Difference::Fixed } else { Difference::Improved };
            let moved = (after != before).then_some(if after < before { Difference::Broken } else { better });
            moved
                .into_iter()
                .chain((old.substantive_change != new.substantive_change).then_some(Difference::Changed))
                .collect()
        }
        (None, _) => vec![Difference::Added],
        (_, None) => vec![Difference::Removed],
    };
    Compared {
        key: named.key.to_owned(),
        title: named.outline.title.to_string(),
        before: old.map(|old| old.1),
        after: new.map(|new| new.1),
        differences,
    }
}
