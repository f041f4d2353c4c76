use axum::http::StatusCode;
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Granted, Subject, Terms};
use crate::app::App;
use crate::error::Result;
use crate::graph;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, grant)).routes(routes!(end))
}

/// List the waivers in force
#[utoipa::path(get, path = "/waivers", tag = "matrix", params(Paging), responses((status = 200, body = Listing<Granted>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Granted>>> {
    let waivers = super::list(&access, &graph::now(&access).await?, |_| true).await?;
    paging
        .slice(waivers, |waiver| format!("{} {} {}", waiver.subject.case, waiver.title, waiver.reason))
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewWaivers {
    /// Each becomes a waiver of its own.
    subjects: Vec<Subject>,
    reason: String,
    /// The last day, in UTC.
    until: Option<NaiveDate>,
    /// End each waiver at the next result on a main branch that it covers.
    #[serde(default)]
    until_next_result: bool,
}

#[derive(Serialize, ToSchema)]
struct WaiverIds {
    ids: Vec<i32>,
}

/// Waive cases, or some of their environments or variants (managers)
#[utoipa::path(post, path = "/waivers", tag = "matrix", responses((status = 201, body = WaiverIds)))]
async fn grant(access: Access, Json(new): Json<NewWaivers>) -> Result<(StatusCode, Json<WaiverIds>)> {
    let terms = Terms { reason: new.reason, until: new.until, until_next_result: new.until_next_result };
    Ok((StatusCode::CREATED, Json(WaiverIds { ids: super::grant(&access, &new.subjects, terms).await? })))
}

/// End a waiver (managers)
#[utoipa::path(delete, path = "/waivers/{id}", tag = "matrix", responses((status = 204)))]
async fn end(access: Access, Path((_project, id)): Path<(String, i32)>) -> Result<StatusCode> {
    super::end(&access, id).await.map(|()| StatusCode::NO_CONTENT)
}
