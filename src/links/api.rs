use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Link, Listed};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(verify, stop_verifying))
        .routes(routes!(list))
        .routes(routes!(relate, unrelate))
}

/// Link a case to a requirement, or confirm their suspect link
#[utoipa::path(put, path = "/cases/{key}/verifies/{requirement}", tag = "cases", responses((status = 204)))]
async fn verify(
    access: Access,
    Path((_project, case, requirement)): Path<(String, String, String)>,
) -> Result<StatusCode> {
    super::verify(&access, &case, &requirement).await.map(|()| StatusCode::NO_CONTENT)
}

/// End the link from a case to a requirement
#[utoipa::path(delete, path = "/cases/{key}/verifies/{requirement}", tag = "cases", params(Why), responses((status = 204)))]
async fn stop_verifying(
    access: Access,
    Path((_project, case, requirement)): Path<(String, String, String)>,
    Query(why): Query<Why>,
) -> Result<StatusCode> {
    super::stop_verifying(&access, &case, &requirement, why).await.map(|()| StatusCode::NO_CONTENT)
}

/// List its links, in both directions
#[utoipa::path(get, path = "/{collection}/{key}/links", tag = "items", params(Paging), responses((status = 200, body = Listing<Link>)))]
async fn list(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Link>>> {
    super::list(&access, &items::get(&access, Some(kind), &key).await?, Listed::All, &paging).await.map(Json)
}

/// Relate it to any other item
#[utoipa::path(put, path = "/{collection}/{key}/links/{other}", tag = "items", responses((status = 204)))]
async fn relate(
    access: Access,
    kind: Kind,
    Path((_project, _collection, key, other)): Path<(String, String, String, String)>,
) -> Result<StatusCode> {
    super::relate(&access, kind, &key, &other).await.map(|()| StatusCode::NO_CONTENT)
}

/// End its relation to another item
#[utoipa::path(delete, path = "/{collection}/{key}/links/{other}", tag = "items", responses((status = 204)))]
async fn unrelate(
    access: Access,
    kind: Kind,
    Path((_project, _collection, key, other)): Path<(String, String, String, String)>,
) -> Result<StatusCode> {
    super::unrelate(&access, kind, &key, &other).await.map(|()| StatusCode::NO_CONTENT)
}
