use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use chrono::NaiveDate;

use super::{Inquiry, Panel, Question, Subject, export, visits};
use crate::app::App;
use crate::error::Result;
use crate::graph::{self, View};
use crate::items::{Kind, Reference};
use crate::projects::Access;
use crate::results::suite_errors::SuiteError;
use crate::verdicts::ScopeQuery;
use crate::web::pages::query;
use crate::web::{Frame, Here, Path, Query, filters};
use crate::{builds, imports};

pub fn routes() -> Router<App> {
    let insights = async |access, here, Path((_, subject)): Path<(String, Subject)>, Query(question)| {
        show(access, here, subject, question).await
    };
    Router::new()
        .route(
            "/",
            get(async |access, here, Query(question)| home(access, here, Subject::Overview, question).await),
        )
        .route(
            "/insights",
            get(async |access, here, Query(question)| home(access, here, Subject::Stopping, question).await),
        )
        .route(
            "/overview",
            get(async |access, here, Query(question)| show(access, here, Subject::Overview, question).await),
        )
        .route("/insights/{subject}", get(insights))
}

/// What the tabs and the choice of a plan need.
pub struct Head {
    pub scope: ScopeQuery,
    pub plan: Option<Reference>,
    pub plans: Vec<Reference>,
}

impl Head {
    pub fn new(graph: &View, scope: ScopeQuery) -> Result<Self> {
        let plan = graph.named(Kind::Plan, "plan", scope.plan.as_deref())?.map(|plan| plan.reference());
        let plans = graph
            .all(Kind::Plan)
            .filter(|other| !other.archived || plan.as_ref().is_some_and(|plan| plan.id == other.id));
        Ok(Self { plans: plans.map(|plan| plan.reference()).collect(), plan, scope })
    }

    pub fn is_chosen(&self, plan: &Reference) -> bool {
        self.plan.as_ref().is_some_and(|chosen| chosen.id == plan.id)
    }
}

#[derive(Template, WebTemplate)]
#[template(path = "insights/show.html")]
struct InsightsPage {
    frame: Frame,
    here: Here,
    head: Head,
    subject: Subject,
    panels: Vec<Panel>,
    due: Option<NaiveDate>,
    builds: Vec<String>,
    suite_errors: Vec<SuiteError>,
    emptiness: Option<String>,
    /// For a project with no results yet: the line for its first import.
    first_import: Option<String>,
}

impl InsightsPage {
    /// This page's address, with these parameters.
    fn with(&self, given: &[(&str, &str)]) -> String {
        let kept = ["since", "objective", "which", "panel"].map(|name| (name, self.here.get(name)));
        let kept = kept.iter().filter(|(name, _)| given.iter().all(|(other, _)| other != name));
        self.frame.base.clone()
            + &self.head.scope.filtered(self.subject.path(), &query(kept.chain(given).copied()))
    }

    fn csv(&self, panel: &Panel, table: &usize) -> String {
        self.with(&[("panel", panel.name), ("format", "csv"), ("table", &table.to_string())])
    }
}

/// A project opens on the plan that it is working towards.
async fn home(access: Access, here: Here, subject: Subject, mut question: Question) -> Result<Response> {
    if question.plan.is_none() {
        question.plan = super::current_plan(&graph::now(&access).await?).map(|plan| plan.key.into());
    }
    show(access, here, subject, question).await
}

async fn show(access: Access, here: Here, subject: Subject, question: Question) -> Result<Response> {
    let is_overview = subject == Subject::Overview;
    if is_overview {
        visits::note(&access).await?;
    }
    let inquiry = Inquiry::load(&access, subject, question).await?;
    let panels = inquiry.panels().await?;
    if let Some(file) = export::file(&inquiry, &panels).await? {
        return Ok(file);
    }
    let (graph, due) = (&inquiry.records.graph, inquiry.plan().and_then(|plan| plan.due()));
    let page = InsightsPage {
        frame: if is_overview {
            Frame::new(&access, "Overview", "")
        } else {
            Frame::new(&access, subject.title(), "/insights")
        },
        first_import: (is_overview && graph.test_count() == 0).then(|| imports::pages::curl_command(&access)),
        builds: builds::recent_names(&access).await?,
        emptiness: inquiry.matrix.emptiness(&inquiry.scope),
        head: Head::new(graph, inquiry.scope)?,
        suite_errors: inquiry.figures.suite_errors,
        here,
        subject,
        panels,
        due,
    };
    Ok(page.into_response())
}
