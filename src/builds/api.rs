use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Build, Naming};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list)).routes(routes!(add_name))
}

/// List the builds, the most recently named first
#[utoipa::path(get, path = "/builds", tag = "builds and environments", params(Paging), responses((status = 200, body = Listing<Build>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Build>>> {
    super::list(&access, &paging).await.map(Json)
}

/// Give a build another name, such as `rc1` for a commit hash
#[utoipa::path(put, path = "/builds/{build}/names/{name}", tag = "builds and environments", responses((status = 204)))]
async fn add_name(
    access: Access,
    Path((_project, build, name)): Path<(String, String, String)>,
) -> Result<StatusCode> {
    super::add_name(&access, &Naming { build, name }).await.map(|()| StatusCode::NO_CONTENT)
}
