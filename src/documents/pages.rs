use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};

use super::export::{Reading, Rendering};
use super::summary::draft::{self, Drafting};
use super::{Document, Records};
use crate::app::App;
use crate::approvals::Review;
use crate::baselines::{self, Baseline};
use crate::error::Result;
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::web::{Form, Frame, Here, Path, Query, filters, redirect};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/{collection}/{key}/document", get(show))
        .route("/plans/{key}/summaries", post(draft_summary))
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
    baselines: Vec<Baseline>,
}

async fn show(
    access: Access,
    kind: Kind,
    here: Here,
    Path(Key { key }): Path<Key>,
    Query(rendering): Query<Rendering>,
) -> Result<Response> {
    let reading = Reading::of(&access, kind, &key, &rendering).await?;
    if rendering.format.is_some() {
        return reading.file(&rendering).await;
    }
    let Reading { item, version, .. } = reading;
    let (mut baselines, created) =
        (baselines::list(&access).await?, items::revisions::created(&access, item.id).await?);
    baselines.retain(|baseline| baseline.at >= created);
    let page = DocumentPage {
        frame: items::pages::frame(&access, &item),
        has_moved: version.has_moved(&Records::at(&access, None).await?, &item).await?,
        baselines,
        document: version.document,
        review: version.review,
        here,
        item,
    };
    Ok(page.into_response())
}

async fn draft_summary(
    access: Access,
    Path(Key { key }): Path<Key>,
    Form(drafting): Form<Drafting>,
) -> Result<Redirect> {
    Ok(redirect(&access.path(&(draft::draft(&access, &key, drafting).await?.path() + "/document"))))
}
