use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{PlantedFault, Planting};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Id, Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, register)).routes(routes!(replace, withdraw))
}

/// List the planted faults (managers)
#[utoipa::path(get, path = "/planted-faults", tag = "insights", params(Paging), responses((status = 200, body = Listing<PlantedFault>)))]
pub(super) async fn list(
    access: Access,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<PlantedFault>>> {
    paging.slice(super::list(&access).await?, |fault| fault.description.clone()).map(Json)
}

/// Register a planted fault (managers)
#[utoipa::path(post, path = "/planted-faults", tag = "insights", responses((status = 201, body = PlantedFault)))]
async fn register(
    access: Access,
    Json(planting): Json<Planting>,
) -> Result<(StatusCode, Json<PlantedFault>)> {
    Ok((StatusCode::CREATED, Json(super::save(&access, None, planting).await?)))
}

/// Match a planted fault to an incident, or say that it has been removed (managers)
#[utoipa::path(put, path = "/planted-faults/{id}", tag = "insights", responses((status = 200, body = PlantedFault)))]
async fn replace(
    access: Access,
    Path(Id { id }): Path<Id>,
    Json(planting): Json<Planting>,
) -> Result<Json<PlantedFault>> {
    super::save(&access, Some(id), planting).await.map(Json)
}

/// Withdraw a fault that was never planted (managers)
#[utoipa::path(delete, path = "/planted-faults/{id}", tag = "insights", params(Why), responses((status = 204)))]
async fn withdraw(access: Access, Path(Id { id }): Path<Id>, Query(why): Query<Why>) -> Result<StatusCode> {
    super::withdraw(&access, id, why).await.map(|()| StatusCode::NO_CONTENT)
}
