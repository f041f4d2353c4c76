use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::Document;
use super::export::{self, Rendering};
use crate::app::App;
use crate::approvals::Review;
use crate::error::Result;
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::web::{Frame, Here, Path, Query, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/{collection}/{key}/document", get(show))
}

#[derive(Template, WebTemplate)]
#[template(path = "documents/show.html")]
struct DocumentPage {
    frame: Frame,
    here: Here,
    item: Item,
    document: Document,
    review: Option<Review>,
    has_moved: bool,
}

async fn show(
    access: Access,
    kind: Kind,
    here: Here,
    Path(Key { key }): Path<Key>,
    Query(rendering): Query<Rendering>,
) -> Result<Response> {
    let (item, version) = export::read(&access, kind, &key, &rendering).await?;
    if rendering.format.is_some() {
        return export::file(&access, &item, version.document, &rendering).await;
    }
    let (frame, has_moved) = (items::pages::frame(&access, &item), version.has_moved(&access, &item).await?);
    Ok(DocumentPage { frame, here, item, document: version.document, review: version.review, has_moved }
        .into_response())
}
