use std::collections::BTreeMap;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::portfolio::{self, Line};
use super::{Inquiry, Panel, Question, Subject, export};
use crate::accounts::User;
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(across_projects))
}

pub fn project_routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(overview)).routes(routes!(insights))
}

#[derive(Serialize, ToSchema)]
struct Insights {
    /// By name.
    #[schema(value_type = BTreeMap<String, Panel>)]
    panels: BTreeMap<&'static str, Panel>,
}

/// One line for each of your projects: whether its current plan is ready
#[utoipa::path(get, path = "/overview", tag = "insights", params(Paging), responses((status = 200, body = Listing<Line>)))]
async fn across_projects(
    State(app): State<App>,
    user: User,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Line>>> {
    portfolio::lines(&app, &user, paging).await.map(Json)
}

/// Whether the release is ready, what stands in the way, and when it will be
#[utoipa::path(
    get, path = "/overview", tag = "insights", params(Question),
    responses((status = 200, content((Insights = "application/json"), (String = "text/csv"), ("application/pdf"))))
)]
async fn overview(access: Access, Query(question): Query<Question>) -> Result<Response> {
    answer(&access, Subject::Overview, question).await
}

/// The figures of `stopping`, `defects` or `cost`, or the `incidents` behind one
#[utoipa::path(
    get, path = "/insights/{subject}", tag = "insights", params(Question),
    responses((status = 200, content((Insights = "application/json"), (String = "text/csv"), ("application/pdf"))))
)]
async fn insights(
    access: Access,
    Path((_project, subject)): Path<(String, Subject)>,
    Query(question): Query<Question>,
) -> Result<Response> {
    answer(&access, subject, question).await
}

async fn answer(access: &Access, subject: Subject, question: Question) -> Result<Response> {
    let inquiry = Inquiry::load(access, subject, question).await?;
    let panels = inquiry.panels().await?;
    let file = export::file(&inquiry, &panels).await?;
    Ok(file.unwrap_or_else(|| {
        Json(Insights { panels: panels.into_iter().map(|panel| (panel.name, panel)).collect() })
            .into_response()
    }))
}
