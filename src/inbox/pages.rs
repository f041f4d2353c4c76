use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::State;
use axum::response::Redirect;
use axum::routing::{get, post};
use serde::Deserialize;

use super::Notification;
use super::api::Watch;
use super::work::{self, Task};
use crate::accounts::User;
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Form, Frame, Here, Listing, Paging, Path, Query, filters, redirect};

/// Both pages span all projects. Opened from one, they keep its menu.
pub fn routes() -> Router<App> {
    Router::new().route("/work", get(my_work)).route("/inbox", get(inbox).post(mark_read))
}

pub fn project_routes() -> Router<App> {
    routes().route("/{collection}/{key}/watch", post(watch))
}

#[derive(Deserialize)]
struct Within {
    project: Option<String>,
}

async fn frame(app: &App, user: &User, within: Within, title: &str, section: &str) -> Result<Frame> {
    Ok(match within.project {
        Some(key) => Frame::new(&Access::check(app, &app.pool, user, &key).await?, title, section),
        None => Frame::of_user(user, title, section),
    })
}

#[derive(Template, WebTemplate)]
#[template(path = "inbox/work.html")]
struct WorkPage {
    frame: Frame,
    tasks: Vec<Task>,
}

async fn my_work(State(app): State<App>, user: User, Path(within): Path<Within>) -> Result<WorkPage> {
    Ok(WorkPage {
        frame: frame(&app, &user, within, "My work", "/work").await?,
        tasks: work::list(&app, &user).await?,
    })
}

#[derive(Template, WebTemplate)]
#[template(path = "inbox/list.html")]
struct InboxPage {
    frame: Frame,
    here: Here,
    notifications: Listing<Notification>,
}

async fn inbox(
    State(app): State<App>,
    user: User,
    here: Here,
    Path(within): Path<Within>,
    Query(paging): Query<Paging>,
) -> Result<InboxPage> {
    Ok(InboxPage {
        frame: frame(&app, &user, within, "Inbox", "/inbox").await?,
        notifications: super::list(&app, &user, &paging.or_limit(50)).await?,
        here,
    })
}

#[derive(Deserialize)]
struct Reading {
    #[serde(default)]
    first: i64,
    last: i64,
    /// The page to go on to.
    next: Option<String>,
}

async fn mark_read(
    State(app): State<App>,
    user: User,
    here: Here,
    Form(reading): Form<Reading>,
) -> Result<Redirect> {
    super::mark_read(&app, &user, reading.first, reading.last).await?;
    Ok(reading.next.map_or_else(|| here.back("/inbox"), |next| redirect(&next)))
}

async fn watch(
    access: Access,
    kind: Kind,
    here: Here,
    Path(Key { key }): Path<Key>,
    Form(watch): Form<Watch>,
) -> Result<Redirect> {
    let item = items::get(&access, Some(kind), &key).await?;
    super::watch(&access, item.id, watch.watching).await.map(|()| here.back(&access.path(&item.path())))
}
