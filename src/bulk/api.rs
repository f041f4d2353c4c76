use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Bulk, Done};
use crate::app::App;
use crate::error::Result;
use crate::items::Kind;
use crate::projects::Access;
use crate::web::Json;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(apply))
}

/// Edit, move, tag, copy, link, archive or restore many, all or none
#[utoipa::path(post, path = "/bulk/{collection}", tag = "items", responses((status = 200, body = Done)))]
async fn apply(access: Access, kind: Kind, Json(bulk): Json<Bulk>) -> Result<Json<Done>> {
    super::apply(&access, kind, bulk).await.map(Json)
}
