use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};
use strum::VariantArray;

use super::links::{self, IssueChoice, LinkedIssue};
use super::services::{IssueState, Service};
use super::{Tracker, follow, settings};
use crate::app::App;
use crate::error::Result;
use crate::integrations;
use crate::items::{self, Item, Key, Kind};
use crate::kinds::{Incident, Status};
use crate::projects::{Access, Role};
use crate::web::extract::from_pairs;
use crate::web::{Form, Frame, Id, Path, filters, redirect};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/trackers/new", get(new).post(add))
        .route("/trackers/{id}", get(edit).post(update))
        .route("/trackers/{id}/remove", post(remove))
        .route("/trackers/{id}/sync", post(sync))
        .route("/incidents/{key}/issue", post(link))
        .route("/incidents/{key}/issue/sync", post(refresh))
        .route("/{collection}/{key}/unlink-issue", post(unlink))
}

#[derive(Template, WebTemplate)]
#[template(path = "trackers/form.html")]
struct TrackerPage {
    frame: Frame,
    old: Option<Tracker>,
}

impl TrackerPage {
    fn takes_email(&self) -> bool {
        self.old.as_ref().is_none_or(|old| old.service == Service::JiraCloud)
    }
}

async fn new(access: Access) -> Result<TrackerPage> {
    access.require(Role::Manager)?;
    Ok(TrackerPage { frame: integrations::frame(&access, "New tracker"), old: None })
}

async fn edit(access: Access, Path(Id { id }): Path<Id>) -> Result<TrackerPage> {
    access.require(Role::Manager)?;
    let tracker = super::get(&access, id).await?;
    Ok(TrackerPage { frame: integrations::frame(&access, &tracker.name()), old: Some(tracker) })
}

async fn add(access: Access, Form(form): Form<Vec<(String, String)>>) -> Result<Redirect> {
    settings::save(&access, None, from_pairs(form)?).await.map(|_| integrations::back(&access))
}

async fn update(
    access: Access,
    Path(Id { id }): Path<Id>,
    Form(form): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    settings::save(&access, Some(id), from_pairs(form)?).await.map(|_| integrations::back(&access))
}

async fn remove(access: Access, Path(Id { id }): Path<Id>) -> Result<Redirect> {
    settings::remove(&access, id).await.map(|()| integrations::back(&access))
}

async fn sync(access: Access, Path(Id { id }): Path<Id>) -> Result<Redirect> {
    follow::refresh(&access, id, None).await.map(|_| integrations::back(&access))
}

async fn link(
    access: Access,
    Path(Key { key }): Path<Key>,
    Form(choice): Form<IssueChoice>,
) -> Result<Redirect> {
    links::link(&access, &key, choice).await.map(|_| redirect(&access.path(&Kind::Incident.path(&key))))
}

async fn refresh(access: Access, Path(Key { key }): Path<Key>) -> Result<Redirect> {
    links::refresh(&access, &key).await.map(|_| redirect(&access.path(&Kind::Incident.path(&key))))
}

async fn unlink(access: Access, kind: Kind, Path(Key { key }): Path<Key>) -> Result<Redirect> {
    links::unlink(&access, kind, &key).await.map(|()| redirect(&access.path(&kind.path(&key))))
}

#[derive(Template)]
#[template(path = "trackers/panel.html")]
struct Panel<'a> {
    frame: Frame,
    item: &'a Item,
    issue: Option<LinkedIssue>,
    trackers: Vec<Tracker>,
    /// Whether it is an incident that counts against the gate, and for which no fix has been named.
    is_unresolved: bool,
}

impl Panel<'_> {
    fn failure(&self, issue: &LinkedIssue) -> Option<&str> {
        self.trackers.iter().find(|tracker| tracker.id == issue.tracker)?.failure.as_deref()
    }
}

/// An incident's or a requirement's issue, as markup for its page.
pub async fn panel(access: &Access, item: &Item) -> Result<String> {
    let trackers = super::list(access).await?;
    if trackers.is_empty() {
        return Ok(String::new());
    }
    let is_unresolved = item.kind == Kind::Incident
        && item
            .content
            .typed::<Incident>()?
            .status
            .is_none_or(|status| status.is_open() && status != Status::Fixed);
    let (frame, issue) = (items::pages::frame(access, item), links::of_item(access, item).await?);
    Ok(Panel { frame, item, issue, trackers, is_unresolved }.render()?)
}
