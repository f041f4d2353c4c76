use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reception;
use crate::app::App;
use crate::documents::Records;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Path};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show, accept))
}

/// Whether it has been accepted, and the run that would retest its fixes
#[utoipa::path(get, path = "/transmittals/{key}/acceptance", tag = "transmittals", responses((status = 200, body = Reception)))]
async fn show(access: Access, Path(Key { key }): Path<Key>) -> Result<Json<Reception>> {
    let item = items::get(&access, Some(Kind::Transmittal), &key).await?;
    super::reception(&Records::at(&access, None).await?, &item).await.map(Json)
}

/// Accept its newest revision for testing
#[utoipa::path(put, path = "/transmittals/{key}/acceptance", tag = "transmittals", responses((status = 200, body = Reception)))]
async fn accept(access: Access, Path(Key { key }): Path<Key>) -> Result<Json<Reception>> {
    super::accept(&access, &key).await.map(Json)
}
