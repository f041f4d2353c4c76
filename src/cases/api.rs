use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::measurements::{self, Measurement};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list))
}

/// List a case's newest 1,000 measured values, in the order of their builds
#[utoipa::path(get, path = "/cases/{key}/measurements", tag = "results", params(Paging), responses((status = 200, body = Listing<Measurement>)))]
async fn list(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Measurement>>> {
    let all = measurements::list(&access, items::get(&access, Some(Kind::Case), &key).await?.id).await?;
    paging.slice(all, |one| format!("{} {}", one.name, one.variant)).map(Json)
}
