use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::{Document, api};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::web::{Frame, Here, Path, filters};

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

async fn show(access: Access, kind: Kind, here: Here, Path(Key { key }): Path<Key>) -> Result<Response> {
    let (item, document) = api::whole(&access, kind, &key).await?;
    match here.get("format") {
        "html" => api::standalone(&access, document),
        _ => Ok(DocumentPage { frame: items::pages::frame(&access, &item), item, document }.into_response()),
    }
}
