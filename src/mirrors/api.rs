use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::sync::Counts;
use super::{Mirror, MirrorSettings};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Id, Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, add)).routes(routes!(update, remove)).routes(routes!(sync))
}

/// List the saved queries that mirror issues, and how their syncs stand
#[utoipa::path(get, path = "/mirrors", tag = "integrations", params(Paging), responses((status = 200, body = Listing<Mirror>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Mirror>>> {
    paging.slice(super::list(&access).await?, |mirror| mirror.settings.name.clone()).map(Json)
}

/// Mirror a query's issues as incidents or requirements (managers)
#[utoipa::path(post, path = "/mirrors", tag = "integrations", responses((status = 201, body = Mirror)))]
async fn add(access: Access, Json(new): Json<MirrorSettings>) -> Result<(StatusCode, Json<Mirror>)> {
    Ok((StatusCode::CREATED, Json(super::save(&access, None, new).await?)))
}

/// Change a mirror (managers)
#[utoipa::path(put, path = "/mirrors/{id}", tag = "integrations", responses((status = 200, body = Mirror)))]
async fn update(
    access: Access,
    Path(Id { id }): Path<Id>,
    Json(new): Json<MirrorSettings>,
) -> Result<Json<Mirror>> {
    super::save(&access, Some(id), new).await.map(Json)
}

/// Remove a mirror, and keep its items (managers)
#[utoipa::path(delete, path = "/mirrors/{id}", tag = "integrations", responses((status = 204)))]
async fn remove(access: Access, Path(Id { id }): Path<Id>) -> Result<StatusCode> {
    super::remove(&access, id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Sync a mirror, and wait for that. A failure is refused with its cause, and the gate then lacks data
#[utoipa::path(post, path = "/mirrors/{id}/sync", tag = "integrations", responses((status = 200, body = Counts)))]
async fn sync(access: Access, Path(Id { id }): Path<Id>) -> Result<Json<Counts>> {
    super::sync::sync(&access, id).await.map(Json)
}
