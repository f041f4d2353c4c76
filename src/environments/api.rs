use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Environment;
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list)).routes(routes!(archive)).routes(routes!(restore))
}

/// List the environments
#[utoipa::path(get, path = "/environments", tag = "builds and environments", params(Paging), responses((status = 200, body = Listing<Environment>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Environment>>> {
    paging.slice(super::list(&access).await?, |environment| environment.name.clone()).map(Json)
}

/// Archive an environment, which leaves its results out of every verdict (managers)
#[utoipa::path(delete, path = "/environments/{name}", tag = "builds and environments", params(Why), responses((status = 204)))]
async fn archive(
    access: Access,
    Path((_project, name)): Path<(String, String)>,
    Query(why): Query<Why>,
) -> Result<StatusCode> {
    super::set_archived(&access, &name, true, why).await.map(|()| StatusCode::NO_CONTENT)
}

/// Restore an archived environment (managers)
#[utoipa::path(post, path = "/environments/{name}/restore", tag = "builds and environments", responses((status = 204)))]
async fn restore(access: Access, Path((_project, name)): Path<(String, String)>) -> Result<StatusCode> {
    super::set_archived(&access, &name, false, Why::default()).await.map(|()| StatusCode::NO_CONTENT)
}
