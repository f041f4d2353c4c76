//! The manager's views. Each is a list of panels, which a page, a PDF, a CSV file and the API all show.

pub mod api;
mod cost;
mod export;
mod learning;
mod overview;
pub mod pages;
mod panel;
pub mod portfolio;
mod rows;
mod stopping;
mod visits;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

pub use overview::PastTallies;
pub use stopping::growth;

use crate::changes::Instant;
use crate::documents::Records;
use crate::error::{Error, Result};
use crate::gate::Figures;
use crate::graph::{Seen, View};
use crate::items::Kind;
use crate::kinds::Plan;
use crate::matrix::Matrix;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::{baselines, text};
use panel::Panel;

/// The most rows in a table: among other panels, and when its panel is shown alone. A CSV file has all.
const FEW_ROWS: usize = 8;
const MANY_ROWS: usize = 1_000;
const AT_ONCE: usize = 3;

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Overview,
    Stopping,
    Defects,
    Cost,
    /// The incidents behind a figure.
    Incidents,
}

impl Subject {
    fn path(self) -> &'static str {
        ["/overview", "/insights/stopping", "/insights/defects", "/insights/cost", "/insights/incidents"]
            [self as usize]
    }

    fn title(self) -> &'static str {
        ["Status report", "When to stop", "Defects", "Effort and cost", "Incidents behind a figure"]
            [self as usize]
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Question {
    /// A plan's key. With none, the whole project.
    pub plan: Option<String>,
    /// With none, each test counts by its newest results. Defects and hours are never narrowed to a build.
    pub build: Option<String>,
    #[param(value_type = Option<String>, format = DateTime)]
    pub at: Option<Instant>,
    /// The name of a baseline, in place of `at`.
    pub baseline: Option<String>,
    /// What changes are counted from: an instant, or `visit` for your last one. With none, the build before.
    pub since: Option<String>,
    /// Failures in an hour of testing, to try in place of the plan's objective.
    pub objective: Option<f64>,
    /// For incidents: the terms that a figure's `path` gives.
    pub which: Option<String>,
    /// Only the panel with this name, with longer tables.
    pub panel: Option<String>,
    /// `csv` takes a panel, and gives one of its tables or charts in full.
    #[param(inline)]
    pub format: Option<export::Format>,
    /// For `csv`: which of those, counting from 1.
    pub table: Option<usize>,
}

/// One subject's scope, and all that its panels share.
struct Inquiry<'a> {
    subject: Subject,
    question: Question,
    records: Records<'a>,
    scope: ScopeQuery,
    matrix: Matrix,
    figures: Figures,
}

impl<'a> Inquiry<'a> {
    async fn load(access: &'a Access, subject: Subject, question: Question) -> Result<Self> {
        let at = baselines::instant(access, question.baseline.as_deref(), question.at).await?;
        let mut records = Records::at(access, at).await?;
        if question.format == Some(export::Format::Csv) {
            records = records.in_full();
        } else {
            let is_alone = question.panel.is_some() || subject == Subject::Incidents;
            records.limit = if is_alone { MANY_ROWS } else { FEW_ROWS };
        }
        let scope = records.scope(question.plan.clone(), question.build.clone());
        let matrix = records.matrix(&scope).await?;
        Ok(Self { figures: Figures::load(access, &matrix).await?, subject, question, records, scope, matrix })
    }

    async fn panels(&self) -> Result<Vec<Panel>> {
        let mut panels = match self.subject {
            Subject::Overview => overview::panels(self).await?,
            Subject::Stopping => stopping::panels(self).await?,
            Subject::Defects => learning::panels(self).await?,
            Subject::Cost => cost::panels(self),
            Subject::Incidents => vec![rows::panel(self)?],
        };
        let Some(wanted) = &self.question.panel else { return Ok(panels) };
        let names: Vec<&str> = panels.iter().map(|panel| panel.name).collect();
        match names.iter().position(|name| name == wanted) {
            Some(place) => Ok(vec![panels.swap_remove(place).full_width()]),
            None => Err(Error::field(
                "panel",
                format!("{} is not one of: {}.", text::quoted(wanted), names.join(", ")),
            )),
        }
    }

    fn plan(&self) -> Option<&Plan> {
        self.matrix.plan()?.plan
    }

    fn today(&self) -> chrono::NaiveDate {
        self.records.graph.moment.time.date_naive()
    }

    /// The path of one of this subject's panels by itself.
    fn alone(&self, panel: &str) -> String {
        let since = self.question.since.as_deref().unwrap_or_default();
        self.scope
            .filtered(self.subject.path(), &crate::web::pages::query([("since", since), ("panel", panel)]))
    }

    /// The matrices of other scopes, judged side by side. Only `with_all_cases` are those judged that verify nothing.
    async fn matrices(&self, scopes: Vec<ScopeQuery>, with_all_cases: bool) -> Result<Vec<Matrix>> {
        let until = Some(self.records.change());
        let tasks = stream::iter(scopes).map(|scope| {
            let access = self.records.access.clone();
            tokio::spawn(async move {
                if with_all_cases {
                    Matrix::load(&access, &scope, until).await
                } else {
                    Matrix::of_requirements(&access, &scope, None, until).await
                }
            })
        });
        tasks.buffered(AT_ONCE).map(|task| task?).try_collect().await
    }
}

/// The plan that a project is working towards: of those under way, the next that is due, or else the newest.
fn current_plan(graph: &View) -> Option<Seen<'_>> {
    let today = graph.moment.time.date_naive();
    let under_way = graph.all(Kind::Plan).filter(|seen| {
        let is_open =
            |plan: &Plan| plan.starts_on <= Some(today) && plan.released_on.is_none_or(|day| day > today);
        !seen.archived
            && graph.parent(seen).is_none_or(|parent| parent.archived)
            && seen.plan.is_some_and(is_open)
    });
    under_way.min_by_key(|seen| {
        let due = seen.plan.and_then(Plan::due).filter(|due| *due >= today);
        (due.is_none(), due, std::cmp::Reverse(seen.id))
    })
}
