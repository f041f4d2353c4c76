use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::Request;
use axum::response::Response;
use axum::routing::get;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::read::{self, SheetRecorded};
use crate::app::App;
use crate::documents::workbook;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::{Access, Role};
use crate::runs::lines::LineFilter;
use crate::transfers;
use crate::web::upload::Upload;
use crate::web::{Frame, Json, Path, Query, filters};

pub fn api() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(download_sheet, record_sheet))
}

pub fn pages() -> Router<App> {
    Router::new()
        .route("/runs/{key}/sheet", get(download_sheet))
        .route("/runs/{key}/offline", get(|access, key| show(access, key, None)).post(receive))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wish {
    /// CSV in place of XLSX.
    #[serde(default)]
    #[param(required = false)]
    csv: bool,
}

/// Download a run's lines as a sheet to fill in
#[utoipa::path(get, path = "/runs/{key}/sheet", tag = "runs", params(Wish, LineFilter), responses((status = 200, content_type = "application/octet-stream")))]
async fn download_sheet(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(wish): Query<Wish>,
    Query(filter): Query<LineFilter>,
) -> Result<Response> {
    let run = items::get(&access, Some(Kind::Run), &key).await?;
    let rows = super::write::rows(&access, &run, &filter).await?;
    workbook::respond(
        access.app(),
        &format!("{}-{}", access.project().key, run.key),
        "Run".into(),
        rows,
        wish.csv,
    )
    .await
}

/// Record the results in a run's sheet, all or none
#[utoipa::path(post, path = "/runs/{key}/sheet", tag = "results", request_body(content_type = "application/octet-stream"), responses((status = 200, body = SheetRecorded)))]
async fn record_sheet(
    access: Access,
    Path(Key { key }): Path<Key>,
    request: Request,
) -> Result<Json<SheetRecorded>> {
    access.require(Role::Tester)?;
    let (_, content) =
        Upload::receive(access.app(), request, None, transfers::SIZE_LIMIT).await?.only_file()?;
    read::record(&access, &key, content).await.map(Json)
}

#[derive(Template, WebTemplate)]
#[template(path = "runs/offline.html")]
struct OfflinePage {
    frame: Frame,
    run: String,
    done: Option<SheetRecorded>,
}

async fn show(
    access: Access,
    Path(Key { key }): Path<Key>,
    done: Option<SheetRecorded>,
) -> Result<OfflinePage> {
    let run = items::get(&access, Some(Kind::Run), &key).await?.key;
    Ok(OfflinePage { frame: Frame::new(&access, &format!("Run {run} offline"), "/runs"), run, done })
}

async fn receive(access: Access, Path(Key { key }): Path<Key>, request: Request) -> Result<OfflinePage> {
    let Json(done) = record_sheet(access.clone(), Path(Key { key: key.clone() }), request).await?;
    show(access, Path(Key { key }), Some(done)).await
}
