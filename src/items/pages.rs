//! The pages that show an item.

use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};

use super::api::{Archival, Restoration};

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
use crate::runs;
use crate::web::{Form, Frame, Here, Json, Listing, Paging, Path, Query, filters, redirect};
use crate::wording::{self, Wording};
use crate::{cases, designs, inbox, incidents, inspections, matrix, text, trackers, transmittals};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/titles", get(titles))
        .route("/wording", post(async |_: Access, Form(typed)| wording::check(&typed)))
        .route("/archivals", post(archive))
        .route("/{collection}/new", get(form_pages::new_page).post(form_pages::create))
        .route("/{collection}/{key}", get(show))
        .route("/{collection}/{key}/edit", get(form_pages::edit_page).post(form_pages::update))
        .route("/{collection}/{key}/details", get(details))
        .route("/{collection}/{key}/revisions", get(list_revisions))
        .route("/{collection}/{key}/revisions/{number}/restore", post(restore_revision))
        .route("/{collection}/{key}/fields", post(form_pages::update_some))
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
        &if item.kind == Kind::Inspection {
            "/reviews".into()
        } else {
            format!("/{}", item.kind.collection())
        },
    )
}

/// The name, label and path of each of an item's pages.
pub fn tabs(item: &Item) -> Vec<(&'static str, &'static str, String)> {
    let page = |rest| item.path() + rest;
    let tabs = [
        (item.kind == Kind::Run).then(|| ("results", "Results", page(""))),
        (item.kind == Kind::Inspection).then(|| ("progress", "Review", page(""))),
        Some((
            "details",
            "Details",
            page(if matches!(item.kind, Kind::Run | Kind::Inspection) { "/details" } else { "" }),
        )),
        (item.kind == Kind::Design).then(|| ("model", "Model", page("/model"))),
        (item.kind == Kind::Design).then(|| ("generate", "Generated cases", page("/generate"))),
        (item.kind == Kind::Case).then(|| ("results", "Results", page("/results"))),
        (item.kind == Kind::Plan).then(|| ("gate", "Release gate", page("/gate"))),
        (item.kind == Kind::Run).then(|| ("lines", "Cases and testers", page("/lines"))),
        item.kind.is_document().then(|| ("document", item.kind.spec().document, page("/document"))),
        Some(("reviews", "Review and approval", page("/reviews"))),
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
    /// What can be done next with a transmittal or an incident, as markup.
    lead: String,
    charts: Vec<crate::charts::Chart>,
    watching: bool,
    /// How members are mentioned, as JSON.
    handles: String,
    state: State,
    links: Listing<Link>,
    comments: Vec<Comment>,
    attachments: Vec<Attachment>,
}

/// A run opens on its results, a review on its progress, and all else on its details.
async fn show(
    access: Access,
    kind: Kind,
    here: Here,
    path: Path<Key>,
    query: Query<runs::pages::RunQuery>,
    paging: Query<Paging>,
) -> Result<Response> {
    match kind {
        Kind::Run => runs::pages::page(access, here, &path.0.key, query.0, paging.0).await,
        Kind::Inspection => Ok(inspections::pages::page(access, &path.0.key).await?.into_response()),
        _ => Ok(details(access, kind, path).await?.into_response()),
    }
}

async fn details(access: Access, kind: Kind, Path(Key { key }): Path<Key>) -> Result<ItemPage> {
    let item = super::get(&access, Some(kind), &key).await?;
    let records = Records::at(&access, None).await?;
    Ok(ItemPage {
        frame: frame(&access, &item),
        lead: match kind {
            Kind::Transmittal => transmittals::pages::panel(&records, &item).await?,
            Kind::Incident => {
                incidents::pages::panel(&access, &item).await?
                    + &trackers::pages::panel(&access, &item).await?
            }
            Kind::Requirement => {
                wording::check(&Wording::of(&item.content))?.render()?
                    + &trackers::pages::panel(&access, &item).await?
            }
            Kind::Design => designs::pages::lead(&access, &item).await?,
            _ => String::new(),
        },
        charts: if kind == Kind::Case {
            cases::measurements::charts(&access, item.id).await?
        } else {
            vec![]
        },
        watching: inbox::is_watching(&access, item.id).await?,
        handles: inbox::mentions::handles(&records.glossary),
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

async fn restore_revision(
    access: Access,
    kind: Kind,
    Path((_, _, key, number)): Path<(String, String, String, i32)>,
    Form(form): Form<Restoration>,
) -> Result<Redirect> {
    let item = super::save::restore(&access, kind, &key, number, form.revision, form.reason.into()).await?;
    Ok(redirect(&access.path(&item.path())))
}
