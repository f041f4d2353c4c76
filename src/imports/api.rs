use axum::extract::Request;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::uploads::{self, Upload};
use super::{Parameters, Reply, SIZE_LIMIT};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::{Access, Role};
use crate::results::withdraw;
use crate::web::{Json, Listing, Paging, Path, Query, upload};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(import)).routes(routes!(withdraw_upload)).routes(routes!(list))
}

/// Import a JUnit XML report, sent as the raw body, or several as multipart
#[utoipa::path(
    post, path = "/imports", tag = "results", params(Parameters), request_body(content_type = "application/octet-stream"),
    responses((status = 201, body = Reply, description = "Stored"), (status = 200, body = Reply, description = "A repeat, which changed nothing"))
)]
async fn import(
    access: Access,
    Query(parameters): Query<Parameters>,
    request: Request,
) -> Result<(StatusCode, Json<Reply>)> {
    access.require(Role::Tester)?;
    let files = upload::Upload::receive(access.app(), request, parameters.filename.clone(), SIZE_LIMIT)
        .await?
        .only_files()?;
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
