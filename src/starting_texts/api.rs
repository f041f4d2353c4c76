use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::items::{Content, Kind};
use crate::projects::Access;
use crate::web::Json;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show, set))
}

/// Read the text that the form for a new one starts with
#[utoipa::path(get, path = "/starting-texts/{collection}", tag = "items", responses((status = 200, body = Object)))]
async fn show(access: Access, kind: Kind) -> Result<Json<Content>> {
    super::get(&access, kind).await.map(Json)
}

/// Replace the starting text, given as an item's written fields (managers)
#[utoipa::path(put, path = "/starting-texts/{collection}", tag = "items", request_body = Object, responses((status = 200, body = Object)))]
async fn set(access: Access, kind: Kind, Json(content): Json<Content>) -> Result<Json<Content>> {
    super::set(&access, kind, content.0).await.map(Json)
}
