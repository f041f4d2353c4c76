use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::revisions::{self, Revision};
use super::save::{self, Draft, Edit};
use super::schema::{AnyItem, AnyItemDraft, AnyItemEdit, whole};
use super::{Key, Kind, archive};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create))
        .routes(routes!(show, update, archive_one))
        .routes(routes!(restore))
        .routes(routes!(list_revisions))
        .routes(routes!(restore_revision))
        .routes(routes!(archive_many))
}

/// Create one; only the title is required
#[utoipa::path(post, path = "/{collection}", tag = "items", request_body = AnyItemDraft, responses((status = 201, body = AnyItem)))]
async fn create(access: Access, kind: Kind, Json(draft): Json<Draft>) -> Result<(StatusCode, Json<Value>)> {
    Ok((StatusCode::CREATED, Json(whole(&access, save::create(&access, kind, draft).await?).await?)))
}

/// Read one, by its key or an alias
#[utoipa::path(get, path = "/{collection}/{key}", tag = "items", responses((status = 200, body = AnyItem)))]
async fn show(access: Access, kind: Kind, Path(Key { key }): Path<Key>) -> Result<Json<Value>> {
    whole(&access, super::get(&access, Some(kind), &key).await?).await.map(Json)
}

/// Change some fields; 409 if `revision` is not the newest
#[utoipa::path(patch, path = "/{collection}/{key}", tag = "items", request_body = AnyItemEdit, responses((status = 200, body = AnyItem)))]
async fn update(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    whole(&access, save::update(&access, kind, &key, edit).await?).await.map(Json)
}

/// Archive one
#[utoipa::path(delete, path = "/{collection}/{key}", tag = "items", params(Why), responses((status = 204)))]
async fn archive_one(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(why): Query<Why>,
) -> Result<StatusCode> {
    archive::set(&access, Some(kind), &[&key], true, why).await.map(|()| StatusCode::NO_CONTENT)
}

/// Restore an archived one
#[utoipa::path(post, path = "/{collection}/{key}/restore", tag = "items", responses((status = 204)))]
async fn restore(access: Access, kind: Kind, Path(Key { key }): Path<Key>) -> Result<StatusCode> {
    archive::set(&access, Some(kind), &[&key], false, Why::default()).await.map(|()| StatusCode::NO_CONTENT)
}

/// List its revisions, newest first, each with what it changed
#[utoipa::path(get, path = "/{collection}/{key}/revisions", tag = "items", params(Paging), responses((status = 200, body = Listing<Revision>)))]
async fn list_revisions(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Revision>>> {
    revisions::list(&access, &super::get(&access, Some(kind), &key).await?, &paging).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Restoration {
    /// The newest revision that you have seen.
    pub revision: i32,
    pub reason: Option<String>,
}

/// Save an old revision's content as a new revision
#[utoipa::path(post, path = "/{collection}/{key}/revisions/{number}/restore", tag = "items", responses((status = 200, body = AnyItem)))]
async fn restore_revision(
    access: Access,
    kind: Kind,
    Path((_project, _collection, key, number)): Path<(String, String, String, i32)>,
    Json(Restoration { revision, reason }): Json<Restoration>,
) -> Result<Json<Value>> {
    whole(&access, save::restore(&access, kind, &key, number, revision, reason.into()).await?).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Archival {
    #[serde(default)]
    pub keys: Vec<String>,
    /// Restore them instead.
    #[serde(default)]
    pub restore: bool,
    /// Why, for the audit trail and for summary reports.
    pub reason: Option<String>,
}

impl Archival {
    pub async fn apply(&self, access: &Access) -> Result<()> {
        archive::set(
            access,
            None,
            &self.keys.iter().map(String::as_str).collect::<Vec<_>>(),
            !self.restore,
            self.reason.clone().into(),
        )
        .await
    }
}

/// Archive or restore many items of any kind, all or none
#[utoipa::path(post, path = "/archivals", tag = "projects", responses((status = 204)))]
async fn archive_many(access: Access, Json(archival): Json<Archival>) -> Result<StatusCode> {
    archival.apply(&access).await.map(|()| StatusCode::NO_CONTENT)
}
