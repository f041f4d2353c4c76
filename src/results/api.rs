use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::ResultId;
use super::listing::{self, Full, Inclusion, Row};
use super::merge::Merge;
use super::withdraw;
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(history))
        .routes(routes!(merge))
        .routes(routes!(show, withdraw_result))
}

/// List a case's results, newest first; `q` searches the variants
#[utoipa::path(get, path = "/cases/{key}/results", tag = "results", params(Inclusion, Paging), responses((status = 200, body = Listing<Row>)))]
async fn history(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(inclusion): Query<Inclusion>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Row>>> {
    let case = items::get(&access, Some(Kind::Case), &key).await?;
    listing::history(&access, case.id, inclusion, &paging).await.map(Json)
}

/// Give a renamed test's results and links to its new case, and archive the old one
#[utoipa::path(post, path = "/cases/{key}/merge", tag = "cases", responses((status = 204)))]
async fn merge(access: Access, Path(Key { key }): Path<Key>, Json(merge): Json<Merge>) -> Result<StatusCode> {
    super::merge::merge(&access, &key, &merge).await.map(|()| StatusCode::NO_CONTENT)
}

/// Read a result, with its trace, output and other tries
#[utoipa::path(get, path = "/results/{id}", tag = "results", responses((status = 200, body = Full)))]
async fn show(access: Access, Path((_project, id)): Path<(String, ResultId)>) -> Result<Json<Full>> {
    listing::get(&access, id).await.map(Json)
}

/// Withdraw a result
#[utoipa::path(delete, path = "/results/{id}", tag = "results", params(Why), responses((status = 204)))]
async fn withdraw_result(
    access: Access,
    Path((_project, id)): Path<(String, ResultId)>,
    Query(why): Query<Why>,
) -> Result<StatusCode> {
    withdraw::result(&access, id, why).await.map(|()| StatusCode::NO_CONTENT)
}
