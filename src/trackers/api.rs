use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::links::{self, IssueChoice, LinkedIssue};
use super::settings::{self, TrackerSettings};
use super::{Tracker, follow};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::web::{Id, Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list, add))
        .routes(routes!(update, remove))
        .routes(routes!(sync))
        .routes(routes!(of_incident, link, unlink_incident))
        .routes(routes!(refresh_incident))
        .routes(routes!(of_requirement, unlink_requirement))
}

/// List the issue trackers
#[utoipa::path(get, path = "/trackers", tag = "integrations", params(Paging), responses((status = 200, body = Listing<Tracker>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Tracker>>> {
    paging.slice(super::list(&access).await?, Tracker::name).map(Json)
}

/// Add a tracker, if it answers to the token (managers)
#[utoipa::path(post, path = "/trackers", tag = "integrations", responses((status = 201, body = Tracker)))]
async fn add(access: Access, Json(new): Json<TrackerSettings>) -> Result<(StatusCode, Json<Tracker>)> {
    Ok((StatusCode::CREATED, Json(settings::save(&access, None, new).await?)))
}

/// Change a tracker (managers)
#[utoipa::path(put, path = "/trackers/{id}", tag = "integrations", responses((status = 200, body = Tracker)))]
async fn update(
    access: Access,
    Path(Id { id }): Path<Id>,
    Json(new): Json<TrackerSettings>,
) -> Result<Json<Tracker>> {
    settings::save(&access, Some(id), new).await.map(Json)
}

/// Remove a tracker, and the links to its issues (managers)
#[utoipa::path(delete, path = "/trackers/{id}", tag = "integrations", responses((status = 204)))]
async fn remove(access: Access, Path(Id { id }): Path<Id>) -> Result<StatusCode> {
    settings::remove(&access, id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Read the 100 linked issues that have waited longest
#[utoipa::path(post, path = "/trackers/{id}/sync", tag = "integrations", responses((status = 200, body = Tracker)))]
async fn sync(access: Access, Path(Id { id }): Path<Id>) -> Result<Json<Tracker>> {
    follow::refresh(&access, id, None).await.map(Json)
}

async fn issue_of(access: &Access, kind: Kind, key: &str) -> Result<Json<Option<LinkedIssue>>> {
    links::of_item(access, &items::get(access, Some(kind), key).await?).await.map(Json)
}

/// An incident's issue, or null
#[utoipa::path(get, path = "/incidents/{key}/issue", tag = "integrations", responses((status = 200, body = Option<LinkedIssue>)))]
async fn of_incident(access: Access, Path(Key { key }): Path<Key>) -> Result<Json<Option<LinkedIssue>>> {
    issue_of(&access, Kind::Incident, &key).await
}

/// Link an incident to an issue, or create one from it
#[utoipa::path(post, path = "/incidents/{key}/issue", tag = "integrations", responses((status = 201, body = LinkedIssue)))]
async fn link(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(choice): Json<IssueChoice>,
) -> Result<(StatusCode, Json<LinkedIssue>)> {
    Ok((StatusCode::CREATED, Json(links::link(&access, &key, choice).await?)))
}

/// Unlink an incident from its issue
#[utoipa::path(delete, path = "/incidents/{key}/issue", tag = "integrations", responses((status = 204)))]
async fn unlink_incident(access: Access, Path(Key { key }): Path<Key>) -> Result<StatusCode> {
    links::unlink(&access, Kind::Incident, &key).await.map(|()| StatusCode::NO_CONTENT)
}

/// Read an incident's issue now
#[utoipa::path(post, path = "/incidents/{key}/issue/sync", tag = "integrations", responses((status = 200, body = LinkedIssue)))]
async fn refresh_incident(access: Access, Path(Key { key }): Path<Key>) -> Result<Json<LinkedIssue>> {
    links::refresh(&access, &key).await.map(Json)
}

/// The issue that a requirement mirrors, or null
#[utoipa::path(get, path = "/requirements/{key}/issue", tag = "integrations", responses((status = 200, body = Option<LinkedIssue>)))]
async fn of_requirement(access: Access, Path(Key { key }): Path<Key>) -> Result<Json<Option<LinkedIssue>>> {
    issue_of(&access, Kind::Requirement, &key).await
}

/// Unlink a requirement from an issue that no mirror finds any more
#[utoipa::path(delete, path = "/requirements/{key}/issue", tag = "integrations", responses((status = 204)))]
async fn unlink_requirement(access: Access, Path(Key { key }): Path<Key>) -> Result<StatusCode> {
    links::unlink(&access, Kind::Requirement, &key).await.map(|()| StatusCode::NO_CONTENT)
}
