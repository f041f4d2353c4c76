use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Attachment;
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, add)).routes(routes!(open, remove)).routes(routes!(paste))
}

/// List its attachments
#[utoipa::path(get, path = "/{collection}/{key}/attachments", tag = "items", params(Paging), responses((status = 200, body = Listing<Attachment>)))]
async fn list(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Attachment>>> {
    let attachments = super::list(&access, &items::get(&access, Some(kind), &key).await?).await?;
    paging.slice(attachments, |attachment| attachment.name.clone()).map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Naming {
    /// The name of a file that is sent as the raw body.
    filename: Option<String>,
}

/// Attach a file, sent as the raw body, or several as multipart
#[utoipa::path(
    post, path = "/{collection}/{key}/attachments", tag = "items", params(Naming),
    request_body(content_type = "application/octet-stream"), responses((status = 201, body = Listing<Attachment>))
)]
pub async fn add(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(naming): Query<Naming>,
    request: Request,
) -> Result<(StatusCode, Json<Listing<Attachment>>)> {
    let items = super::receive(&access, Some((kind, &key)), request, naming.filename).await?;
    Ok((StatusCode::CREATED, Json(Listing { total: items.len(), items, next: None })))
}

/// Store a picture for an item that is yet to be saved, which gets it by showing it as `![](/p/PROJECT/attachments/ID)`
#[utoipa::path(
    post, path = "/attachments", tag = "attachments", params(Naming),
    request_body(content_type = "application/octet-stream"), responses((status = 201, body = Listing<Attachment>))
)]
pub async fn paste(
    access: Access,
    Query(naming): Query<Naming>,
    request: Request,
) -> Result<(StatusCode, Json<Listing<Attachment>>)> {
    let items = super::receive(&access, None, request, naming.filename).await?;
    Ok((StatusCode::CREATED, Json(Listing { total: items.len(), items, next: None })))
}

/// Download an attachment
#[utoipa::path(get, path = "/attachments/{id}", tag = "attachments", responses((status = 200, content_type = "application/octet-stream")))]
pub async fn open(access: Access, Path((_project, id)): Path<(String, i32)>) -> Result<Response> {
    super::open(&access, id).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Removal {
    /// Also delete the file for good (administrators).
    pub purge: Option<bool>,
}

/// Take an attachment off its item
#[utoipa::path(delete, path = "/attachments/{id}", tag = "attachments", params(Removal), responses((status = 204)))]
async fn remove(
    access: Access,
    Path((_project, id)): Path<(String, i32)>,
    Query(removal): Query<Removal>,
) -> Result<StatusCode> {
    super::remove(&access, id, removal.purge == Some(true)).await.map(|()| StatusCode::NO_CONTENT)
}
