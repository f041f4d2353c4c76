use axum::extract::Request;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::refusals::{self, Refusal};
use super::settings::{self, ImportSettings};
use super::uploads::{self, Upload};
use super::{Parameters, Reply, SIZE_LIMIT};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;
use crate::results::withdraw;
use crate::web::{Json, Listing, Paging, Path, Query, upload};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(import, list_all))
        .routes(routes!(list_refusals))
        .routes(routes!(show_settings, set_settings))
        .routes(routes!(withdraw_upload))
        .routes(routes!(list))
}

/// Import a test report, or several with their attachments: as the raw body, in gzip or a zip, or as multipart
#[utoipa::path(
    post, path = "/imports", tag = "results", params(Parameters), request_body(content_type = "application/octet-stream"),
    responses((status = 201, body = Reply, description = "Stored"), (status = 200, body = Reply, description = "A repeat, which changed nothing"))
)]
async fn import(
    access: Access,
    Query(parameters): Query<Parameters>,
    request: Request,
) -> Result<(StatusCode, Json<Reply>)> {
    let name = parameters.filename.clone();
    let files =
        async { upload::Upload::receive(access.app(), request, name, SIZE_LIMIT).await?.only_files() };
    let reply = super::import(&access, parameters, files).await?;
    Ok((if reply.repeat { StatusCode::OK } else { StatusCode::CREATED }, Json(reply)))
}

/// Withdraw all that an upload reported
#[utoipa::path(delete, path = "/imports/{id}", tag = "results", params(Why), responses((status = 204)))]
async fn withdraw_upload(
    access: Access,
    Path((_project, id)): Path<(String, i32)>,
    Query(why): Query<Why>,
) -> Result<StatusCode> {
    withdraw::upload(&access, id, why).await.map(|()| StatusCode::NO_CONTENT)
}

/// List a run's uploads
#[utoipa::path(get, path = "/runs/{key}/uploads", tag = "results", params(Paging), responses((status = 200, body = Listing<Upload>)))]
async fn list(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Upload>>> {
    let uploads = uploads::of_run(&access, items::get(&access, Some(Kind::Run), &key).await?.id).await?;
    paging
        .slice(uploads, |upload| {
            [&upload.filename, &upload.job].map(|name| name.as_deref().unwrap_or_default()).join(" ")
        })
        .map(Json)
}

/// List the project's uploads, newest first; `q` searches the names of files
#[utoipa::path(get, path = "/imports", tag = "results", params(Paging), responses((status = 200, body = Listing<Upload>)))]
async fn list_all(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Upload>>> {
    uploads::list(&access, &paging).await.map(Json)
}

/// List the last 200 uploads that were refused, with the reasons
#[utoipa::path(get, path = "/refusals", tag = "results", params(Paging), responses((status = 200, body = Listing<Refusal>)))]
async fn list_refusals(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Refusal>>> {
    paging
        .slice(refusals::list(&access).await?, |refusal| format!("{} {}", refusal.subject, refusal.reason))
        .map(Json)
}

/// Read which conventions imports follow
#[utoipa::path(get, path = "/import-settings", tag = "results", responses((status = 200, body = ImportSettings)))]
async fn show_settings(access: Access) -> Result<Json<ImportSettings>> {
    settings::get(access.pool(), access.project_id()).await.map(Json)
}

/// Set which conventions imports follow (managers)
#[utoipa::path(put, path = "/import-settings", tag = "results", responses((status = 200, body = ImportSettings)))]
async fn set_settings(access: Access, Json(new): Json<ImportSettings>) -> Result<Json<ImportSettings>> {
    settings::set(&access, new).await.map(Json)
}
