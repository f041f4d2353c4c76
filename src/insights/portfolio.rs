//! One line for each of a person's projects.

use chrono::NaiveDate;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use utoipa::ToSchema;

use crate::accounts::User;
use crate::app::App;
use crate::error::Result;
use crate::gate::{Figures, State};
use crate::graph;
use crate::items::Reference;
use crate::kinds::Severity;
use crate::matrix::Matrix;
use crate::projects::{self, Access, Project};
use crate::verdicts::{ScopeQuery, Tally};
use crate::web::{Listing, Paging};

const LINES: usize = 25;

#[derive(Serialize, ToSchema)]
#[schema(as = ProjectLine)]
pub struct Line {
    pub project: Project,
    /// The one that it is working towards. With none, the line is of the whole project.
    pub plan: Option<Reference>,
    pub due: Option<NaiveDate>,
    pub ready: bool,
    /// Unmet if any exit criterion is.
    pub state: State,
    pub criteria_met: usize,
    pub criteria: usize,
    pub requirements: Tally,
    pub open_incidents: usize,
    pub critical_incidents: usize,
    #[serde(skip)]
    pub matrix_path: String,
}

impl Line {
    pub fn standing(&self) -> &'static str {
        match self.state {
            State::Met => "Ready",
            State::Unmet => "Not ready",
            State::LackingData => "Lacking data",
        }
    }
}

pub async fn lines(app: &App, user: &User, paging: Paging) -> Result<Listing<Line>> {
    let page = paging
        .or_limit(LINES)
        .slice(projects::list(app, user).await?, |project| format!("{} {}", project.key, project.name))?;
    let lines: Vec<_> = page.items.iter().map(|project| line(app, user, &project.key)).collect();
    Ok(page.with(stream::iter(lines).buffered(super::AT_ONCE).try_collect().await?))
}

async fn line(app: &App, user: &User, key: &str) -> Result<Line> {
    let access = Access::check(app, &app.pool, user, key).await?;
    let graph = graph::now(&access).await?;
    let plan = super::current_plan(&graph);
    let scope = ScopeQuery { plan: plan.map(|plan| plan.key.into()), ..ScopeQuery::default() };
    let figures =
        Figures::load(&access, &Matrix::load(&access, &scope, Some(graph.moment.change)).await?).await?;
    let (gate, open) = (figures.gate(&scope)?, figures.cycle.open());
    Ok(Line {
        project: access.project().clone(),
        plan: plan.map(|plan| plan.reference()),
        due: plan.and_then(|plan| plan.plan?.due()),
        ready: gate.ready,
        state: gate.state(),
        criteria_met: gate.met(),
        criteria: gate.criteria.len(),
        requirements: figures.requirements,
        critical_incidents: open
            .clone()
            .filter(|incident| incident.severity == Some(Severity::Critical))
            .count(),
        open_incidents: open.count(),
        matrix_path: scope.path("/matrix"),
    })
}
