use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Assessment, Maturity};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::Json;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show, edit))
}

/// The team's level in the Testing Maturity Model, with the records that bear on each goal
#[utoipa::path(get, path = "/maturity", tag = "insights", responses((status = 200, body = Maturity)))]
async fn show(access: Access) -> Result<Json<Maturity>> {
    super::get(&access).await.map(Json)
}

/// Judge goals, or write the test policy (managers)
#[utoipa::path(patch, path = "/maturity", tag = "insights", responses((status = 200, body = Maturity)))]
async fn edit(access: Access, Json(edit): Json<Assessment>) -> Result<Json<Maturity>> {
    super::edit(&access, edit).await?;
    show(access).await
}
