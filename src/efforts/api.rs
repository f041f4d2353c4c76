use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Effort, NewEffort};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::graph;
use crate::projects::Access;
use crate::web::{Id, Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, add)).routes(routes!(withdraw))
}

/// List the hours that managers have entered, the latest first
#[utoipa::path(get, path = "/efforts", tag = "insights", params(Paging), responses((status = 200, body = Listing<Effort>)))]
pub(super) async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Effort>>> {
    let searched = |effort: &Effort| {
        let plan = effort.plan.as_deref().unwrap_or_default();
        format!("{} {} {plan} {} {}", effort.day, effort.activity, effort.task, effort.note)
    };
    paging.slice(super::entered(&access, &graph::now(&access).await?).await?, searched).map(Json)
}

/// Enter hours of work, or of operation (managers)
#[utoipa::path(post, path = "/efforts", tag = "insights", responses((status = 201, body = Effort)))]
async fn add(access: Access, Json(new): Json<NewEffort>) -> Result<(StatusCode, Json<Effort>)> {
    Ok((StatusCode::CREATED, Json(super::add(&access, new).await?)))
}

/// Withdraw an entry of hours (managers)
#[utoipa::path(delete, path = "/efforts/{id}", tag = "insights", params(Why), responses((status = 204)))]
async fn withdraw(access: Access, Path(Id { id }): Path<Id>, Query(why): Query<Why>) -> Result<StatusCode> {
    super::withdraw(&access, id, why).await.map(|()| StatusCode::NO_CONTENT)
}
