//! The pages that list and show items.

use std::collections::HashMap;

use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};

use super::api::Archival;
use super::fields::{Field, Widget};
use super::list::{ListFilter, SearchFilter};
use super::revisions::{self, Revision};
use super::{Item, Key, Kind, Reference, form_pages};
use crate::app::App;
use crate::approvals::{self, State};
use crate::attachments::{self, Attachment};
use crate::comments::{self, Comment};
use crate::documents::{self, Document, Records, version};
use crate::error::Result;
use crate::links::{self, Link};
use crate::projects::Access;
use crate::runs::{self, Progress};
use crate::web::{Form, Frame, Here, Json, Listing, Paging, Path, Query, filters, redirect};
use crate::{matrix, text, transmittals};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/search", get(search))
        .route("/suggestions", get(super::api::search))
        .route("/titles", get(titles))
        .route("/archivals", post(archive))
        .route("/{collection}", get(list))
        .route("/{collection}/new", get(form_pages::new_page).post(form_pages::create))
        .route("/{collection}/{key}", get(show))
        .route("/{collection}/{key}/edit", get(form_pages::edit_page).post(form_pages::update))
        .route("/{collection}/{key}/details", get(details))
        .route("/{collection}/{key}/revisions", get(list_revisions))
}

#[derive(Template, WebTemplate)]
#[template(path = "items/list.html")]
struct ListPage {
    frame: Frame,
    here: Here,
    kind: Kind,
    archived: bool,
    columns: Vec<&'static Field>,
    items: Listing<Item>,
    progress: HashMap<i32, Progress>,
}

async fn list(
    access: Access,
    kind: Kind,
    here: Here,
    Query(filter): Query<ListFilter>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    if kind == Kind::Requirement && !filter.archived && paging.q.is_none() {
        return Ok(matrix::tree_page::page(&access, here, paging).await?.into_response());
    }
    let items = super::list::list(&access, kind, &filter, &paging).await?;
    let in_use = |field: &&Field| items.items.iter().any(|item| item.content.0.0.contains_key(field.name));
    let fields = kind.spec().shape.fields.iter().filter(|field| field.widget.is_brief());
    let columns = fields
        .filter(|field| !matches!(field.widget, Widget::Title | Widget::Aliases))
        .filter(in_use)
        .collect();
    let runs: Vec<i32> =
        items.items.iter().filter(|item| item.kind == Kind::Run).map(|item| item.id).collect();
    let progress = runs::progress::stored(&access, &runs).await?;
    let title = if kind == Kind::Summary { "Summary reports".into() } else { text::label(kind.collection()) };
    let frame = Frame::new(&access, &title, &format!("/{}", kind.collection()));
    Ok(ListPage { frame, here, kind, archived: filter.archived, columns, items, progress }.into_response())
}

#[derive(Template, WebTemplate)]
#[template(path = "items/search.html")]
struct SearchPage {
    frame: Frame,
    here: Here,
    found: Listing<Reference>,
}

async fn search(
    access: Access,
    here: Here,
    Query(filter): Query<SearchFilter>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let words = paging.words();
    let by_key =
        super::store::resolve(access.project_id(), &mut *access.connection().await?, &[words]).await?;
    if let Some(item) = by_key.values().next().filter(|_| here.get("all").is_empty()) {
        return Ok(redirect(&access.path(&item.path())).into_response());
    }
    let found = super::list::search(&access, &filter, &paging).await?;
    Ok(SearchPage { frame: Frame::new(&access, "Search", "/search"), here, found }.into_response())
}

/// The items whose keys stand in a picker, so that it can show their titles.
async fn titles(access: Access, here: Here) -> Result<Json<Vec<Reference>>> {
    let keys: Vec<&str> = text::comma_list(here.get("keys")).collect();
    let mut found =
        super::store::resolve(access.project_id(), &mut *access.connection().await?, &keys).await?;
    Ok(Json(keys.iter().filter_map(|key| found.remove(&text::fold(key))).collect()))
}

async fn archive(access: Access, here: Here, Form(archival): Form<Archival>) -> Result<Redirect> {
    archival.apply(&access).await.map(|()| here.back(&access.path("")))
}

/// The frame of any of an item's pages.
pub fn frame(access: &Access, item: &Item) -> Frame {
    Frame::new(
        access,
        &format!("{} {}", item.key, text::cut_middle(item.title(), 100, "…")),
        &format!("/{}", item.kind.collection()),
    )
}

/// The name, label and path of each of an item's pages.
pub fn tabs(item: &Item) -> Vec<(&'static str, &'static str, String)> {
    let page = |rest| item.path() + rest;
    let tabs = [
        (item.kind == Kind::Run).then(|| ("results", "Results", page(""))),
        Some(("details", "Details", page(if item.kind == Kind::Run { "/details" } else { "" }))),
        (item.kind == Kind::Case).then(|| ("results", "Results", page("/results"))),
        (item.kind == Kind::Plan).then(|| ("gate", "Release gate", page("/gate"))),
        item.kind.is_document().then(|| ("document", item.kind.spec().document, page("/document"))),
        Some(("reviews", "Approval", page("/reviews"))),
        Some(("revisions", "Revisions", page("/revisions"))),
        Some(("changes", "Audit trail", format!("/changes?item={}", item.key))),
    ];
    tabs.into_iter().flatten().collect()
}

#[derive(Template, WebTemplate)]
#[template(path = "items/show.html")]
struct ItemPage {
    frame: Frame,
    item: Item,
    document: Document,
    /// What the verdict rule says of a requirement or a case, as markup.
    evidence: String,
    /// Whether a transmittal has been accepted, as markup.
    reception: String,
    state: State,
    links: Listing<Link>,
    comments: Vec<Comment>,
    attachments: Vec<Attachment>,
}

/// A run opens on its results, and all else on its details.
async fn show(
    access: Access,
    kind: Kind,
    here: Here,
    path: Path<Key>,
    query: Query<runs::pages::RunQuery>,
    paging: Query<Paging>,
) -> Result<Response> {
    match kind {
        Kind::Run => {
            Ok(runs::pages::page(access, here, &path.0.key, query.0, paging.0).await?.into_response())
        }
        _ => Ok(details(access, kind, path).await?.into_response()),
    }
}

async fn details(access: Access, kind: Kind, Path(Key { key }): Path<Key>) -> Result<ItemPage> {
    let item = super::get(&access, Some(kind), &key).await?;
    let records = Records::at(&access, None).await?;
    Ok(ItemPage {
        frame: frame(&access, &item),
        reception: if kind == Kind::Transmittal {
            transmittals::pages::panel(&records, &item).await?
        } else {
            String::new()
        },
        document: documents::compose(&records, &item, documents::Extent::Overview).await?,
        state: version::standing(&approvals::of_item(&access, item.id).await?, &item)
            .map_or(State::Draft, |review| review.state),
        evidence: matrix::panels::render(&access, &item).await?,
        links: links::list(&access, &item, links::Listed::BesideFields, &Paging::first(100)).await?,
        comments: comments::list(&access, &item).await?,
        attachments: attachments::list(&access, &item).await?,
        item,
    })
}

#[derive(Template, WebTemplate)]
#[template(path = "items/revisions.html")]
struct RevisionsPage {
    frame: Frame,
    here: Here,
    item: Item,
    revisions: Listing<Revision>,
}

async fn list_revisions(
    access: Access,
    kind: Kind,
    here: Here,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<RevisionsPage> {
    let item = super::get(&access, Some(kind), &key).await?;
    let revisions = revisions::list(&access, &item, &paging.or_limit(25)).await?;
    Ok(RevisionsPage { frame: frame(&access, &item), here, item, revisions })
}
