use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::compare::{Compared, Sides};
use super::{Baseline, NewBaseline};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, create)).routes(routes!(compare))
}

/// List the baselines, the latest first
#[utoipa::path(get, path = "/baselines", tag = "matrix", params(Paging), responses((status = 200, body = Listing<Baseline>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Baseline>>> {
    paging.slice(super::list(&access).await?, |baseline| baseline.name.clone()).map(Json)
}

/// Name an instant (managers)
#[utoipa::path(post, path = "/baselines", tag = "matrix", responses((status = 201, body = Baseline)))]
async fn create(access: Access, Json(new): Json<NewBaseline>) -> Result<(StatusCode, Json<Baseline>)> {
    Ok((StatusCode::CREATED, Json(super::create(&access, new).await?)))
}

/// The requirements that differ between two baselines or builds
#[utoipa::path(get, path = "/comparison", tag = "matrix", params(Sides, Paging), responses((status = 200, body = Listing<Compared>)))]
async fn compare(
    access: Access,
    Query(sides): Query<Sides>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Compared>>> {
    super::compare::compare(&access, &sides, &paging).await.map(Json)
}
