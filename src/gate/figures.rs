//! All that a scope's criteria are judged by.

use super::{Criterion, Finding, Gate};
use crate::approvals;
use crate::code::figures::Measured;
use crate::cycles::Cycle;
use crate::error::Result;
use crate::kinds::Priority;
use crate::matrix::Matrix;
use crate::matrix::cases::Cases;
use crate::mirrors::standing::{self, Doubt};
use crate::projects::Access;
use crate::results::suite_errors::SuiteError;
use crate::text::counted;
use crate::verdicts::{ScopeQuery, Tally, Verdict};

pub struct Figures {
    /// A scope with no plan, or whose plan has none, is held to the usual ones.
    pub criteria: Vec<Criterion>,
    pub doubts: Vec<Doubt>,
    pub requirements: Tally,
    pub by_priority: Vec<(Option<Priority>, Verdict)>,

    pub stale_links: usize,
    pub cases: Tally,
    pub has_results: bool,
    pub plan_archived: bool,
    /// Whether, and for how many, the newest revision is approved.
    pub plan_approved: bool,
    pub approved_requirements: usize,
    pub approved_cases: usize,
    pub suite_errors: Vec<SuiteError>,
    pub code: Measured,
    pub cycle: Cycle,
}

impl Figures {
    pub async fn load(access: &Access, matrix: &Matrix) -> Result<Self> {
        let (graph, plan, cases) = (matrix.graph(), matrix.plan(), Cases::of(matrix));
        let counted = || matrix.rows.iter().filter(|row| !row.heading);
        let approved = approvals::approved_revisions(access, graph.moment.change).await?;
        let is_approved =
            |id: &i32| graph.item(*id).is_some_and(|item| approved.contains(&(item.id, item.revision)));
        let chosen = plan.and_then(|plan| plan.plan).map(|plan| plan.exit_criteria.clone());
        Ok(Self {
            criteria: chosen.filter(|chosen| !chosen.is_empty()).unwrap_or_else(Criterion::usual),
            code: Measured::in_scope(access, &matrix.evaluation.scope).await?,
            doubts: standing::doubts(access, graph.moment).await?,
            plan_archived: plan.is_some_and(|plan| plan.archived),
            plan_approved: plan.is_some_and(|plan| is_approved(&plan.id)),
            approved_requirements: counted().filter(|row| is_approved(&row.id)).count(),
            approved_cases: cases.ids().filter(is_approved).count(),
            requirements: matrix.summary,
            by_priority: counted()
                .filter_map(|row| Some((graph.item(row.id)?.outline.priority, row.verdict?)))
                .collect(),

            stale_links: counted()
                .flat_map(|row| &row.links)
                .filter(|link| link.verdict == Verdict::Stale)
                .count(),
            cases: cases.tally(),
            has_results: matrix.evaluation.cases().any(|(_, case)| !case.cells.is_empty()),
            suite_errors: matrix.evaluation.suite_errors(access).await?,
            cycle: Cycle::load(access, graph, plan).await?,
        })
    }

    pub fn gate(&self, scope: &ScopeQuery) -> Result<Gate> {
        let chosen =
            self.criteria.iter().filter_map(|criterion| Some(criterion.judge(criterion.kind?, self, scope)));
        let mut criteria = chosen.collect::<Result<Vec<_>>>()?;
        let mut add = |name: &str, met, actual: &str, path| {
            criteria.push(Finding { path, ..Finding::new(name, met, actual) })
        };
        if self.plan_archived {
            add("The plan is in force", Some(false), "archived", "/plans".into());
        }
        if self.cycle.seeds_in_place > 0 {
            let actual = format!("{} not removed", counted(self.cycle.seeds_in_place, "planted fault"));
            add(
                "No planted fault is left in the product",
                Some(false),
                &actual,
                scope.path("/insights/stopping") + "#seeding",
            );
        }
        // An empty scope is never ready, whichever criteria were chosen.
        let is_empty = self.requirements.total() == 0 || !self.has_results;
        if is_empty && criteria.iter().all(|finding| finding.state != super::State::LackingData) {
            let actual = if self.has_results { "no requirements" } else { "no results" };
            criteria.push(Finding {
                path: scope.path("/matrix"),
                ..Finding::new("The scope has requirements and results", None, actual)
            });
        }
        Ok(Gate { ready: criteria.iter().all(|criterion| criterion.met), criteria })
    }
}
