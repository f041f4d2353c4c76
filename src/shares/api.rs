use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{NewShare, Share};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Id, Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, create)).routes(routes!(revoke))
}

/// List the links to this summary that still work (managers)
#[utoipa::path(get, path = "/summaries/{key}/shares", tag = "approvals", params(Paging), responses((status = 200, body = Listing<Share>)))]
async fn list(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Share>>> {
    let item = items::get(&access, Some(Kind::Summary), &key).await?;
    paging.slice(super::list(&access, item.id).await?, |share| share.reader.clone()).map(Json)
}

/// Make a link to this approved summary for someone with no account (managers)
#[utoipa::path(post, path = "/summaries/{key}/shares", tag = "approvals", responses((status = 201, body = Share)))]
async fn create(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(new): Json<NewShare>,
) -> Result<(StatusCode, Json<Share>)> {
    Ok((StatusCode::CREATED, Json(super::create(&access, &key, new).await?)))
}

/// Revoke a link (managers)
#[utoipa::path(delete, path = "/shares/{id}", tag = "approvals", responses((status = 204)))]
async fn revoke(access: Access, Path(Id { id }): Path<Id>) -> Result<StatusCode> {
    super::revoke(&access, id).await.map(|()| StatusCode::NO_CONTENT)
}
