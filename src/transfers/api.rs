use axum::extract::Request;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::undo::{self, Transfer, Undone};
use super::{Options, SIZE_LIMIT, Transferred};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::items::Kind;
use crate::projects::{Access, Role};
use crate::web::upload::Upload;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(import_cases))
        .routes(routes!(import_requirements))
        .routes(routes!(list))
        .routes(routes!(take_back))
}

async fn import(
    access: Access,
    kind: Kind,
    options: Options,
    request: Request,
) -> Result<(StatusCode, Json<Transferred>)> {
    access.require(Role::Tester)?;
    let upload = Upload::receive(access.app(), request, options.filename.clone(), SIZE_LIMIT).await?;
    let (filename, content) = upload.only_file()?;
    let done = super::import(&access, kind, content, &Options { filename, ..options }).await?;
    Ok((if done.id.is_some() { StatusCode::CREATED } else { StatusCode::OK }, Json(done)))
}

/// Import cases from a spreadsheet, TestRail's or TestLink's XML, or Gherkin
#[utoipa::path(post, path = "/cases/import", tag = "cases", params(Options), request_body(content_type = "application/octet-stream"), responses((status = 201, body = Transferred)))]
async fn import_cases(
    access: Access,
    Query(options): Query<Options>,
    request: Request,
) -> Result<(StatusCode, Json<Transferred>)> {
    import(access, Kind::Case, options, request).await
}

/// Import requirements from ReqIF, a spreadsheet, TestLink's XML, or Markdown
#[utoipa::path(post, path = "/requirements/import", tag = "requirements", params(Options), request_body(content_type = "application/octet-stream"), responses((status = 201, body = Transferred)))]
async fn import_requirements(
    access: Access,
    Query(options): Query<Options>,
    request: Request,
) -> Result<(StatusCode, Json<Transferred>)> {
    import(access, Kind::Requirement, options, request).await
}

/// List the imports of cases and requirements, newest first
#[utoipa::path(get, path = "/transfers", tag = "projects", params(Paging), responses((status = 200, body = Listing<Transfer>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Transfer>>> {
    paging.slice(undo::list(&access).await?, |transfer| transfer.summary.clone()).map(Json)
}

/// Undo an import of cases or requirements
#[utoipa::path(delete, path = "/transfers/{id}", tag = "projects", params(Why), responses((status = 200, body = Undone)))]
async fn take_back(
    access: Access,
    Path((_project, id)): Path<(String, i64)>,
    Query(why): Query<Why>,
) -> Result<Json<Undone>> {
    undo::undo(&access, id, why).await.map(Json)
}
