use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Comment, NewComment};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, add))
}

/// List its comments, oldest first
#[utoipa::path(get, path = "/{collection}/{key}/comments", tag = "items", params(Paging), responses((status = 200, body = Listing<Comment>)))]
async fn list(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Comment>>> {
    let comments = super::list(&access, &items::get(&access, Some(kind), &key).await?).await?;
    paging.slice(comments, |comment| comment.text.clone()).map(Json)
}

/// Comment on it
#[utoipa::path(post, path = "/{collection}/{key}/comments", tag = "items", responses((status = 201, body = Comment)))]
async fn add(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Json(new): Json<NewComment>,
) -> Result<(StatusCode, Json<Comment>)> {
    Ok((StatusCode::CREATED, Json(super::add(&access, kind, &key, new).await?)))
}
