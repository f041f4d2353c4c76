use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Window;
use super::flaky::{self, Flaky};
use super::missing::{self, Missing};
use super::slow::{self, Slow, Trend};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_flaky)).routes(routes!(list_slow)).routes(routes!(list_missing))
}

/// List the flaky tests, worst first; a waiver with `until` quarantines one
#[utoipa::path(get, path = "/health/flaky", tag = "results", params(Paging), responses((status = 200, body = Listing<Flaky>)))]
async fn list_flaky(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Flaky>>> {
    flaky::list(&access, &Window::load(&access).await?, &paging).await.map(Json)
}

/// List the slowest tests, or those that are getting slower
#[utoipa::path(get, path = "/health/slow", tag = "results", params(Trend, Paging), responses((status = 200, body = Listing<Slow>)))]
async fn list_slow(
    access: Access,
    Query(trend): Query<Trend>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Slow>>> {
    slow::list(&access, &Window::load(&access).await?, trend, &paging).await.map(Json)
}

/// List the tests that CI no longer reports, with what they may have been renamed to
#[utoipa::path(get, path = "/health/missing", tag = "results", params(Paging), responses((status = 200, body = Listing<Missing>)))]
async fn list_missing(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Missing>>> {
    missing::list(&access, &paging).await.map(Json)
}
