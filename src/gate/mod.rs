//! The release gate: whether a plan's exit criteria are met. Pages, reports, the API and the
//! command line all show this one evaluation.

pub mod api;

mod criteria;
mod doubts;
pub mod pages;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use criteria::Criterion;

use crate::approvals;
use crate::code::figures::Measured;
use crate::error::Result;
use crate::incidents;
use crate::matrix::Matrix;
use crate::matrix::cases::Cases;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use criteria::Figures;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Gate {
    /// Whether every criterion is met.
    pub ready: bool,
    pub criteria: Vec<Finding>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = GateCriterion)]
pub struct Finding {
    pub name: String,
    pub met: bool,
    pub state: State,
    /// The figure, in words.
    pub actual: String,
    /// The page with the rows behind the figure, within the project.
    pub path: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = CriterionState)]
pub enum State {
    Met,
    Unmet,
    LackingData,
}

impl Gate {
    pub async fn load(access: &Access, scope: &ScopeQuery) -> Result<Self> {
        Self::of(access, &Matrix::load(access, scope, None).await?, scope).await
    }

    /// A scope with no plan, or whose plan has no criteria, is held to the usual ones.
    pub async fn of(access: &Access, matrix: &Matrix, scope: &ScopeQuery) -> Result<Self> {
        let graph = matrix.graph();
        let requirement =
            |row: &crate::verdicts::tree::Row| Some((graph.item(row.id)?.outline.priority?, row.verdict?));
        let counted = || matrix.rows.iter().filter(|row| !row.heading);
        let plan = matrix.plan();
        let approved = approvals::approved_revisions(access, graph.moment.change).await?;
        let is_approved =
            |id: &i32| graph.item(*id).is_some_and(|item| approved.contains(&(item.id, item.revision)));
        let cases = Cases::of(matrix);
        let chosen = plan
            .and_then(|plan| plan.plan)
            .map(|plan| plan.exit_criteria.clone())
            .filter(|chosen| !chosen.is_empty());
        let judges_code = chosen
            .iter()
            .flatten()
            .any(|criterion| criterion.kind.is_some_and(|kind| kind.code_share().is_some()));
        let figures = Figures {
            code: if judges_code {
                Measured::in_scope(access, &matrix.evaluation.scope).await?
            } else {
                Measured::default()
            },
            doubts: crate::mirrors::standing::doubts(access, graph.moment).await?,
            plan_archived: plan.is_some_and(|plan| plan.archived),
            plan_approved: plan.is_some_and(|plan| is_approved(&plan.id)),
            approved_requirements: counted().filter(|row| is_approved(&row.id)).count(),
            approved_cases: cases.ids().filter(is_approved).count(),
            requirements: matrix.summary,
            by_priority: counted().filter_map(requirement).collect(),
            stale_links: counted()
                .flat_map(|row| &row.links)
                .filter(|link| link.verdict == crate::verdicts::Verdict::Stale)
                .count(),
            cases: cases.tally(),
            has_results: matrix.evaluation.cases().any(|(_, case)| !case.cells.is_empty()),
            suite_errors: matrix.evaluation.suite_errors(access).await?.len(),
            open_incidents: incidents::open(access, graph.moment.change, None)
                .await?
                .iter()
                .map(|incident| incident.severity)
                .collect(),
        };
        let criteria =
            criteria::evaluate(&chosen.unwrap_or_else(Criterion::usual), &figures, &scope.encoded());
        Ok(Self { ready: criteria.iter().all(|criterion| criterion.met), criteria })
    }

    pub fn verdict(&self) -> String {
        let met = self.criteria.iter().filter(|criterion| criterion.met).count();
        let verdict = if self.ready { "Ready to release" } else { "Not ready to release" };
        format!("{verdict}: {met} of {} exit criteria met.", self.criteria.len())
    }
}
