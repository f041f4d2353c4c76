use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Prevention;
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, set))
}

/// List the causes and preventive actions of defect classes
#[utoipa::path(get, path = "/preventions", tag = "insights", params(Paging), responses((status = 200, body = Listing<Prevention>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Prevention>>> {
    let searched = |one: &Prevention| format!("{} {} {}", one.defect_class, one.cause, one.action);
    paging.slice(super::list(&access, i64::MAX).await?, searched).map(Json)
}

/// Set a defect class's cause and preventive action
#[utoipa::path(put, path = "/preventions", tag = "insights", responses((status = 200, body = Prevention)))]
async fn set(access: Access, Json(prevention): Json<Prevention>) -> Result<Json<Prevention>> {
    super::set(&access, prevention).await.map(Json)
}
