use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::import::{SIZE_LIMIT, uploaded};
use crate::accounts::Admin;
use crate::app::App;
use crate::error::Result;
use crate::projects::{Access, Project};
use crate::web::upload::Upload;
use crate::web::{Json, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(export_project)).routes(routes!(import_project))
}

/// Export the whole project as an archive (managers)
#[utoipa::path(get, path = "/projects/{project}/archive", tag = "projects", responses((status = 200, content_type = "application/zip")))]
async fn export_project(access: Access) -> Result<Response> {
    super::export::download(access).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Naming {
    /// The project's key here. With none, it keeps the one that it had.
    key: Option<String>,
}

/// Import an archive as a new project (administrators)
#[utoipa::path(post, path = "/archives", tag = "projects", params(Naming), request_body(content_type = "application/zip"), responses((status = 201, body = Project)))]
async fn import_project(
    State(app): State<App>,
    admin: Admin,
    Query(Naming { key }): Query<Naming>,
    request: Request,
) -> Result<(StatusCode, Json<Project>)> {
    let files = Upload::receive(&app, request, None, SIZE_LIMIT).await?.only_files()?;
    Ok((StatusCode::CREATED, Json(uploaded(app, admin, files, key).await?.project().clone())))
}
