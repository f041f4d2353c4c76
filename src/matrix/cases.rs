//! The matrix by case, with each cell: it shows the cases that verify nothing, and the silent tests.

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Matrix, VerdictFilter, searchable};
use crate::error::Result;
use crate::graph::Seen;
use crate::items::{Kind, keys};
use crate::projects::Access;
use crate::verdicts::explain::Explainer;
use crate::verdicts::rule::{Cell, Fact, Judged, LeftOut};
use crate::verdicts::{Evaluation, Reason, Tally, Verdict, tree};
use crate::waivers::Subject;
use crate::web::{Listing, Paging};

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CaseFilter {
    #[param(inline)]
    pub only: Option<Only>,
    /// Only the cases linked to the requirement with this key.
    pub requirement: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Only {
    /// Cases that verify nothing.
    Unlinked,
    /// Cases with a silent cell that is not waived.
    Silent,
    /// Cases that rest on a result from an earlier build.
    CarriedOver,
    /// Cases with a skip that makes them not run, or that is left out because they ran in another environment.
    Skipped,
    /// Cases that count as not run for want of a result.
    Waiting,
    /// On the build that was asked for: cases that failed or were blocked, and then had a better result.
    Replaced,
}

impl Only {
    /// The result that makes a case pass this filter, for the filters that are about one.
    pub fn result(self, evaluation: &Evaluation, judged: &Judged) -> Option<Fact> {
        let cell = match self {
            Self::CarriedOver => {
                judged.remaining().find(|cell| evaluation.is_carried_over(cell.deciding.stamp))
            }
            Self::Skipped => judged
                .deciding()
                .filter(|cell| cell.verdict == Verdict::NotRun)
                .or_else(|| judged.cells.iter().find(|cell| cell.left_out == Some(LeftOut::RunsElsewhere))),
            Self::Replaced if evaluation.scope.build.is_some() => {
                return judged
                    .cells
                    .iter()
                    .filter_map(|cell| cell.replaced)
                    .find(|fact| !evaluation.is_carried_over(fact.stamp));
            }
            _ => None,
        };
        cell.map(|cell| cell.deciding)
    }
}

#[derive(Serialize, ToSchema)]
pub struct CaseRow {
    pub key: String,
    pub title: String,
    pub verdict: Verdict,
    #[schema(value_type = String)]
    pub reason: Reason,
    /// The keys of the requirements that it is linked to.
    pub verifies: Vec<String>,
    pub cells: Vec<CellRow>,
    #[serde(skip)]
    pub id: i32,
}

#[derive(Serialize, ToSchema)]
pub struct CellRow {
    pub variant: Option<String>,
    pub environment: Option<String>,
    pub by_hand: bool,
    pub verdict: Verdict,
    #[schema(value_type = String)]
    pub reason: Reason,
    /// The run with the result that decided it.
    pub run: String,
    pub build: Option<String>,
    pub executed_at: DateTime<Utc>,
    pub silent: bool,
    pub carried_over: bool,
    /// Why it does not count for the case's verdict.
    pub left_out: Option<LeftOut>,
}

impl CellRow {
    pub fn needs_attention(&self) -> bool {
        self.silent && self.left_out != Some(LeftOut::Waived)
    }
}

impl CaseRow {
    /// What a form sends to waive just one of its cells.
    pub fn subject(&self, cell: &CellRow) -> String {
        let (environment, variant) = (
            Some(cell.environment.clone().unwrap_or_default()),
            Some(cell.variant.clone().unwrap_or_default()),
        );
        Subject { case: self.key.clone(), environment, variant }.encoded()
    }

    /// Whether one of its cells gives the reason for its verdict, rather than a missing one.
    pub fn is_decided_by_a_cell(&self) -> bool {
        self.cells.iter().any(|cell| cell.left_out.is_none() && cell.verdict == self.verdict)
    }
}

/// The cases of a matrix: those that its requirements are linked to, and all others with results in
/// scope. Without a plan, that is every case.
pub struct Cases<'a> {
    evaluation: &'a Evaluation,
    all: Vec<(Seen<'a>, &'a Judged)>,
    verifies: HashMap<i32, Vec<&'a str>>,
}

impl<'a> Cases<'a> {
    pub fn of(matrix: &'a Matrix) -> Self {
        Self::among(&matrix.evaluation, &tree::linked_cases(&matrix.rows))
    }

    pub fn among(evaluation: &'a Evaluation, linked: &HashSet<i32>) -> Self {
        let graph = &evaluation.scope.graph;
        let in_scope = evaluation.cases().filter(|(id, judged)| {
            evaluation.scope.plan.is_none() || linked.contains(id) || !judged.cells.is_empty()
        });
        Self {
            evaluation,
            all: in_scope.filter_map(|(id, judged)| Some((graph.item(id)?, judged))).collect(),
            verifies: graph.requirements_by_case(),
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = i32> {
        self.all.iter().map(|(case, _)| case.id)
    }

    pub fn all(&self) -> &[(Seen<'a>, &'a Judged)] {
        &self.all
    }

    pub fn tally(&self) -> Tally {
        self.all.iter().map(|(_, judged)| judged.verdict).collect()
    }

    pub fn count(&self, only: Only) -> usize {
        self.all.iter().filter(|(case, judged)| self.passes(only, case, judged)).count()
    }

    fn passes(&self, only: Only, case: &Seen, judged: &Judged) -> bool {
        match only {
            Only::Unlinked => !self.verifies.contains_key(&case.id),
            Only::Silent => {
                judged.cells.iter().any(|cell| cell.silent && cell.left_out != Some(LeftOut::Waived))
            }
            Only::CarriedOver | Only::Skipped | Only::Replaced => {
                only.result(self.evaluation, judged).is_some()
            }
            Only::Waiting => judged.verdict == Verdict::NotRun && judged.deciding().is_none(),
        }
    }

    /// Worst first.
    pub async fn page(
        &self,
        access: &Access,
        verdict: &VerdictFilter,
        filter: &CaseFilter,
        paging: &Paging,
    ) -> Result<Listing<CaseRow>> {
        let graph = &self.evaluation.scope.graph;
        let requirement = filter.requirement.as_deref().map(|key| graph.find(Kind::Requirement, key));
        let selected = self.all.iter().filter(|(case, judged)| {
            verdict.verdict.is_none_or(|only| only == judged.verdict)
                && filter.only.is_none_or(|only| self.passes(only, case, judged))
                && requirement.is_none_or(|found| {
                    found.is_some_and(|requirement| graph.link(requirement.id, case.id).is_some())
                })
                && paging.matches(|| format!("{} verdict:{}", searchable(case), judged.verdict))
        });
        let mut selected: Vec<_> = selected.collect();
        selected.sort_by_cached_key(|(case, judged)| (judged.verdict, keys::sort_key(case.key)));
        let page = paging.pinned(selected, graph.moment.change)?;
        let explainer =
            Explainer::new(access, self.evaluation, &page.items.iter().map(|(case, _)| case.id).collect())
                .await?;
        Ok(page.map(|(case, judged)| CaseRow {
            id: case.id,
            key: case.key.to_owned(),
            title: case.outline.title.to_string(),
            verdict: judged.verdict,
            reason: explainer.case(case.id),
            verifies: self
                .verifies
                .get(&case.id)
                .into_iter()
                .flatten()
                .map(|key| (*key).to_owned())
                .collect(),
            cells: judged.cells.iter().map(|cell| cell_row(&explainer, case, cell)).collect(),
        }))
    }
}

fn cell_row(explainer: &Explainer, case: &Seen, cell: &Cell) -> CellRow {
    let (graph, stamp, run) = (&explainer.evaluation.scope.graph, explainer.stamp(cell), explainer.run(cell));
    CellRow {
        variant: Some(graph.test(cell.deciding.test).1.variant.to_string())
            .filter(|variant| !variant.is_empty()),
        environment: graph.environment_name(cell.environment()).map(str::to_owned),
        by_hand: stamp.by_hand,
        verdict: cell.verdict,
        reason: explainer.cell(case, cell),
        run: run.key.clone(),
        build: run.build.clone(),
        executed_at: stamp.executed.date_time(),
        silent: cell.silent,
        carried_over: explainer.evaluation.is_carried_over(cell.deciding.stamp),
        left_out: cell.left_out,
    }
}
