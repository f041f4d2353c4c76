use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Folder, Move};
use crate::app::App;
use crate::error::Result;
use crate::items::Kind;
use crate::lists::catalog;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, create, rename, remove))
}

#[derive(Deserialize, ToSchema, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct FolderPath {
    /// Such as `Checkout/Refunds`.
    pub path: String,
}

/// List the folders of cases, in the order of their tree
#[utoipa::path(get, path = "/folders", tag = "cases", params(Paging), responses((status = 200, body = Listing<Folder>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Folder>>> {
    paging
        .slice(super::list(&access, &*catalog::of(&access, Kind::Case).await?).await?, |folder| {
            folder.path.clone()
        })
        .map(Json)
}

/// Make an empty folder; one that a case names needs no making
#[utoipa::path(post, path = "/folders", tag = "cases", responses((status = 204)))]
async fn create(access: Access, Json(folder): Json<FolderPath>) -> Result<StatusCode> {
    super::create(&access, &folder.path).await.map(|_| StatusCode::NO_CONTENT)
}

/// Move or rename a folder, with all that is in it
#[utoipa::path(patch, path = "/folders", tag = "cases", responses((status = 204)))]
async fn rename(access: Access, Json(moving): Json<Move>) -> Result<StatusCode> {
    super::rename(&access, &moving).await.map(|_| StatusCode::NO_CONTENT)
}

/// Remove a folder that holds no case
#[utoipa::path(delete, path = "/folders", tag = "cases", params(FolderPath), responses((status = 204)))]
async fn remove(access: Access, Query(folder): Query<FolderPath>) -> Result<StatusCode> {
    super::remove(&access, &folder.path).await.map(|()| StatusCode::NO_CONTENT)
}
