use axum::extract::Request;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::figures::{self, Figures, Measured};
use super::{Added, CodeReport, Sort};
use crate::app::App;
use crate::builds;
use crate::changes::Why;
use crate::error::{Error, Result};
use crate::formats::coverage::{Coverage, Hotspot, Totals as CoverageTotals};
use crate::formats::mutation::{Mutation, Survivor, Totals as MutationTotals};
use crate::imports::SIZE_LIMIT;
use crate::projects::Access;
use crate::web::upload::Upload;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(add_coverage, show_coverage))
        .routes(routes!(add_mutation, show_mutation))
        .routes(routes!(list))
        .routes(routes!(reports))
        .routes(routes!(withdraw))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Sent {
    /// The name of a file that is sent as the raw body.
    filename: Option<String>,
    /// It is always recognised from the content.
    #[serde(rename = "format")]
    _format: Option<String>,
}

async fn add<S: Sort>(
    access: Access,
    build: String,
    sent: Sent,
    request: Request,
) -> Result<(StatusCode, Json<Added<S::Totals>>)> {
    let files =
        async { Upload::receive(access.app(), request, sent.filename, SIZE_LIMIT).await?.only_files() };
    let added = super::add::<S>(&access, &build, files).await?;
    Ok((if added.repeat { StatusCode::OK } else { StatusCode::CREATED }, Json(added)))
}

async fn show<S: Sort>(access: Access, build: String) -> Result<Json<Figures<S::Totals, S::Gap>>> {
    let build = builds::get(&access, &build).await?;
    let figures =
        figures::at::<S>(&mut *access.connection().await?, access.project_id(), build.id, i64::MAX).await?;
    figures
        .map(Json)
        .ok_or_else(|| Error::NotFound(format!("The build {} has no {} report.", build.name, S::NAME)))
}

/// Add Cobertura, JaCoCo or LCOV reports to a build, and get its merged figures
#[utoipa::path(post, path = "/builds/{build}/coverage", tag = "code", params(Sent), request_body(content_type = "application/octet-stream"), responses((status = 201, body = Added<CoverageTotals>)))]
async fn add_coverage(
    access: Access,
    Path((_project, build)): Path<(String, String)>,
    Query(sent): Query<Sent>,
    request: Request,
) -> Result<(StatusCode, Json<Added<CoverageTotals>>)> {
    add::<Coverage>(access, build, sent, request).await
}

/// Add PIT, Stryker or cargo-mutants reports to a build, and get its merged figures
#[utoipa::path(post, path = "/builds/{build}/mutation", tag = "code", params(Sent), request_body(content_type = "application/octet-stream"), responses((status = 201, body = Added<MutationTotals>)))]
async fn add_mutation(
    access: Access,
    Path((_project, build)): Path<(String, String)>,
    Query(sent): Query<Sent>,
    request: Request,
) -> Result<(StatusCode, Json<Added<MutationTotals>>)> {
    add::<Mutation>(access, build, sent, request).await
}

/// Read a build's coverage, and its most complex uncovered code
#[utoipa::path(get, path = "/builds/{build}/coverage", tag = "code", responses((status = 200, body = Figures<CoverageTotals, Hotspot>)))]
async fn show_coverage(
    access: Access,
    Path((_project, build)): Path<(String, String)>,
) -> Result<Json<Figures<CoverageTotals, Hotspot>>> {
    show::<Coverage>(access, build).await
}

/// Read a build's mutation score, and the mutants that were not detected
#[utoipa::path(get, path = "/builds/{build}/mutation", tag = "code", responses((status = 200, body = Figures<MutationTotals, Survivor>)))]
async fn show_mutation(
    access: Access,
    Path((_project, build)): Path<(String, String)>,
) -> Result<Json<Figures<MutationTotals, Survivor>>> {
    show::<Mutation>(access, build).await
}

/// List coverage and mutation scores across builds, the most recently named first
#[utoipa::path(get, path = "/code", tag = "code", params(Paging), responses((status = 200, body = Listing<Measured>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Measured>>> {
    figures::list(&access, &paging).await.map(Json)
}

/// List a build's coverage and mutation reports
#[utoipa::path(get, path = "/builds/{build}/code-reports", tag = "code", params(Paging), responses((status = 200, body = Listing<CodeReport>)))]
async fn reports(
    access: Access,
    Path((_project, build)): Path<(String, String)>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<CodeReport>>> {
    let reports = super::reports(&access, builds::get(&access, &build).await?.id).await?;
    paging.slice(reports, |report| report.filename.clone().unwrap_or_default()).map(Json)
}

/// Withdraw a coverage or mutation report
#[utoipa::path(delete, path = "/code-reports/{id}", tag = "code", params(Why), responses((status = 204)))]
async fn withdraw(
    access: Access,
    Path((_project, id)): Path<(String, i32)>,
    Query(why): Query<Why>,
) -> Result<StatusCode> {
    super::withdraw(&access, id, why).await.map(|()| StatusCode::NO_CONTENT)
}
