use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::Document;
use super::export::{self, Rendering};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::web::{Frame, Path, Query, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/{collection}/{key}/document", get(show))
}

#[derive(Template, WebTemplate)]
#[template(path = "documents/show.html")]
struct DocumentPage {
    frame: Frame,
    item: Item,
    document: Document,
}

async fn show(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(rendering): Query<Rendering>,
) -> Result<Response> {
    let (item, document) = export::read(&access, kind, &key).await?;
    match rendering.format {
        Some(_) => export::file(&access, &item, document, &rendering).await,
        None => {
            Ok(DocumentPage { frame: items::pages::frame(&access, &item), item, document }.into_response())
        }
    }
}
