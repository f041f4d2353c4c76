use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Review, Submission};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(submit)).routes(routes!(of_item))
}

/// Put items up for approval, which freezes their figures; signing is only possible on a page
#[utoipa::path(post, path = "/reviews", tag = "approvals", responses((status = 201, body = Listing<Review>)))]
async fn submit(
    access: Access,
    Json(submission): Json<Submission>,
) -> Result<(StatusCode, Json<Listing<Review>>)> {
    let items = super::submit(&access, &submission).await?;
    Ok((StatusCode::CREATED, Json(Listing::whole(items))))
}

/// List its reviews, newest first, with their signatures
#[utoipa::path(get, path = "/{collection}/{key}/reviews", tag = "items", params(Paging), responses((status = 200, body = Listing<Review>)))]
async fn of_item(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Review>>> {
    let reviews = super::of_item(&access, items::get(&access, Some(kind), &key).await?.id).await?;
    paging.slice(reviews, |review| review.state.to_string()).map(Json)
}
