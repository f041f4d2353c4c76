//! Which cases a new run gets, and in which order.

use foldhash::{HashMap, HashSet};

use super::start::{Source, Start};
use crate::error::{Error, Result};
use crate::graph::{self, View};
use crate::items::{self, Kind};
use crate::kinds::Priority;
use crate::lists::catalog;
use crate::matrix::Matrix;
use crate::projects::Access;
use crate::runs::sheet::Sheet;
use crate::verdicts::{Scope, ScopeQuery, Verdict, tree};
use crate::{builds, bulk, text};

/// A case, and why it was chosen where that is not plain.
pub type Chosen = (i32, String);

pub async fn cases(access: &Access, start: &Start, environment: Option<&str>) -> Result<Vec<Chosen>> {
    let graph = graph::now(access).await?;
    let item = async |kind: Kind, key: &Option<String>| {
        let key =
            key.as_deref().ok_or_else(|| Error::field(kind.to_string(), format!("Choose a {kind}.")))?;
        items::get(access, Some(kind), key).await.map_err(|error| {
            if let Error::NotFound(detail) = error { Error::field(kind.to_string(), detail) } else { error }
        })
    };
    let query = ScopeQuery {
        plan: start.plan.clone(),
        environment: environment.map(str::to_owned),
        branch: start.branch.clone(),
        ..ScopeQuery::default()
    };
    let ids: Vec<i32> = match start.from {
        Source::Exploration => vec![],
        Source::Retest => return Ok(ordered(&graph, retest(access, start, &query).await?)),
        Source::Cases => bulk::choose(access, Kind::Case, &start.cases, None, false)
            .await?
            .iter()
            .map(|case| case.id)
            .collect(),
        Source::Filter => {
            bulk::choose(access, Kind::Case, &[], Some(start.q.as_deref().unwrap_or_default()), false)
                .await?
                .iter()
                .map(|case| case.id)
                .collect()
        }
        Source::Procedure => item(Kind::Procedure, &start.procedure)
            .await?
            .content
            .texts("cases")
            .iter()
            .filter_map(|key| Some(graph.find(Kind::Case, key)?.id))
            .collect(),
        Source::Failures => {
            let sheet = Sheet::load(access, item(Kind::Run, &start.run).await?.id, None).await?;
            let bad = super::progress::attempts(&sheet.batches)
                .filter(|(_, result, current)| *current && result.outcome.is_bad());
            bad.map(|(_, result, _)| sheet.graph.test(result.test).1.case).collect()
        }
        Source::Plan | Source::Requirement => {
            let is_plan = start.from == Source::Plan;
            let root = if is_plan {
                item(Kind::Plan, &start.plan).await.map(|_| None)?
            } else {
                Some(item(Kind::Requirement, &start.requirement).await?.id)
            };
            let scope =
                Scope::resolve(access, &if is_plan { query } else { ScopeQuery::default() }, None).await?;
            let linked = tree::rows(&scope, root)
                .into_iter()
                .flat_map(|row| row.links)
                .map(|link| link.verification.case);
            linked.filter(|case| belongs(&scope, start, *case)).collect()
        }
    };
    Ok(ordered(&graph, ids.into_iter().map(|id| (id, String::new())).collect()))
}

/// Cases that CI runs stay out unless they are asked for, and so do those that the plan does not want in the environment.
fn belongs(scope: &Scope, start: &Start, case: i32) -> bool {
    scope
        .graph
        .item(case)
        .is_some_and(|case| (start.automated || !case.is_automated()) && !scope.spares(&case.outline.tags))
}

/// Riskiest first: the highest priority of a case and its requirements, times how likely it is to fail.
async fn retest(access: &Access, start: &Start, query: &ScopeQuery) -> Result<Vec<Chosen>> {
    let matrix = Matrix::load(access, query, None).await?;
    let (graph, evaluation) = (matrix.graph(), &matrix.evaluation);
    let weight = |priority: Option<Priority>| priority.map_or(2, |priority| 4 - priority as u32);
    let (mut weights, mut reasons): (HashMap<i32, u32>, HashMap<i32, (u32, String)>) = Default::default();
    for (row, link) in matrix.rows.iter().flat_map(|row| row.links.iter().map(move |link| (row, link))) {
        let (case, own) =
            (link.verification.case, graph.item(row.id).and_then(|requirement| requirement.outline.priority));
        weights.entry(case).and_modify(|known| *known = weight(own).max(*known)).or_insert(weight(own));
        if link.verdict == Verdict::Stale {
            reasons.insert(case, (2, "Its requirement has changed".into()));
        }
    }
    for case in crate::matrix::cases::Cases::of(&matrix).ids() {
        let likely = match evaluation.case(case).map(|case| case.verdict) {
            Some(Verdict::Failed) => (4, "It failed"),
            Some(Verdict::Blocked) => (3, "It was blocked"),
            Some(Verdict::NotRun) => (3, "It has not been run"),
            Some(Verdict::Stale) => (2, "Its pass is stale"),
            _ => continue,
        };
        reasons.insert(case, (likely.0, likely.1.into()));
    }
    reasons.retain(|case, _| belongs(&evaluation.scope, start, *case));
    let names = builds::names(access, start.build.as_deref().unwrap_or_default(), i64::MAX).await?;
    for incident in catalog::of(access, Kind::Incident).await?.current() {
        let is_here = incident
            .value("environment")
            .zip(query.environment.as_deref())
            .is_none_or(|(own, wanted)| text::same(own, wanted));
        let is_fixed = incident.value("status") == Some("fixed")
            && incident.value("fixed_in").is_some_and(|build| names.iter().any(|name| name == build));
        let case = incident
            .value("case")
            .and_then(|key| graph.find(Kind::Case, key))
            .filter(|_| is_fixed && is_here);
        reasons.extend(case.map(|case| (case.id, (5, format!("{} is fixed in this build", incident.key)))));
    }
    let mut all: Vec<_> =
        reasons.into_iter().filter_map(|(id, reason)| Some((graph.item(id)?, reason))).collect();
    all.sort_by_cached_key(|(case, (likely, _))| {
        let own = case.outline.priority.map(|priority| weight(Some(priority)));
        (
            std::cmp::Reverse(likely * own.max(weights.get(&case.id).copied()).unwrap_or(2)),
            items::keys::sort_key(case.key),
        )
    });
    Ok(all.into_iter().map(|(case, (_, reason))| (case.id, reason)).collect())
}

/// Each case once, after the cases that must run before it, which join if they were not chosen.
fn ordered(graph: &View, chosen: Vec<Chosen>) -> Vec<Chosen> {
    let reasons: HashMap<i32, String> = chosen.iter().cloned().collect();
    let (mut seen, mut order) = (HashSet::default(), Vec::new());
    let mut pending: Vec<(Chosen, bool)> = chosen.into_iter().rev().map(|chosen| (chosen, false)).collect();
    while let Some(((id, reason), is_ready)) = pending.pop() {
        if is_ready {
            order.push((id, reasons.get(&id).cloned().unwrap_or(reason)));
        } else if let Some(case) = graph.active(id).filter(|_| seen.insert(id)) {
            pending.push(((id, reason), true));
            let earlier = case
                .outline
                .script()
                .prerequisites
                .iter()
                .rev()
                .filter_map(|key| graph.find(Kind::Case, key));
            pending.extend(
                earlier.map(|earlier| ((earlier.id, format!("It must run before {}", case.key)), false)),
            );
        }
    }
    order
}
