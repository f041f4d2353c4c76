use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Notification;
use super::work::{self, Task};
use crate::accounts::User;
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(my_work)).routes(routes!(list)).routes(routes!(mark_read))
}

pub fn project_routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(is_watching, watch))
}

/// List the cases, incidents and approvals that wait for you, in all your projects
#[utoipa::path(get, path = "/me/work", tag = "accounts", params(Paging), responses((status = 200, body = Listing<Task>)))]
async fn my_work(
    State(app): State<App>,
    user: User,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Task>>> {
    paging
        .slice(work::list(&app, &user).await?, |task| format!("{} {} {}", task.project, task.key, task.title))
        .map(Json)
}

/// List your notifications, newest first
#[utoipa::path(get, path = "/me/inbox", tag = "accounts", params(Paging), responses((status = 200, body = Listing<Notification>)))]
async fn list(
    State(app): State<App>,
    user: User,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Notification>>> {
    super::list(&app, &user, &paging).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    /// The id of the last notification to mark.
    pub last: i64,
    /// The id of the first. With none, all before the last are marked.
    #[serde(default)]
    pub first: i64,
}

/// Mark notifications as read
#[utoipa::path(post, path = "/me/inbox/read", tag = "accounts", responses((status = 204)))]
async fn mark_read(State(app): State<App>, user: User, Json(reading): Json<Reading>) -> Result<StatusCode> {
    super::mark_read(&app, &user, reading.first, reading.last).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Watch {
    pub watching: bool,
}

/// Whether you are told of its edits and comments
#[utoipa::path(get, path = "/{collection}/{key}/watch", tag = "items", responses((status = 200, body = Watch)))]
async fn is_watching(access: Access, kind: Kind, Path(Key { key }): Path<Key>) -> Result<Json<Watch>> {
    Ok(Json(Watch {
        watching: super::is_watching(&access, items::get(&access, Some(kind), &key).await?.id).await?,
    }))
}

/// Watch it, or stop
#[utoipa::path(put, path = "/{collection}/{key}/watch", tag = "items", responses((status = 204)))]
async fn watch(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Json(watch): Json<Watch>,
) -> Result<StatusCode> {
    super::watch(&access, items::get(&access, Some(kind), &key).await?.id, watch.watching)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}
