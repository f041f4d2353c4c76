use axum::http::StatusCode;
use axum::response::Response;
use serde_json::Value;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Document;
use super::export::{Reading, Rendering};
use super::summary::draft::{self, Drafting};
use crate::app::App;
use crate::error::Result;
use crate::items::{Key, Kind, schema};
use crate::projects::Access;
use crate::web::{Json, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show)).routes(routes!(draft_summary))
}

/// Read it in the sections of IEEE 829, as JSON or as a file
#[utoipa::path(
    get, path = "/{collection}/{key}/document", tag = "items", params(Rendering),
    responses((status = 200, content(
        (Document = "application/json"), (String = "text/html"), ("application/pdf"),
        ("application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
    )))
)]
async fn show(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(rendering): Query<Rendering>,
) -> Result<Response> {
    Reading::of(&access, kind, &key, &rendering).await?.file(&rendering).await
}

/// Draft the summary of this plan on a build
#[utoipa::path(post, path = "/plans/{key}/summaries", tag = "plans", responses((status = 201, description = "The new summary", body = Object)))]
async fn draft_summary(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(drafting): Json<Drafting>,
) -> Result<(StatusCode, Json<Value>)> {
    Ok((
        StatusCode::CREATED,
        Json(schema::whole(&access, draft::draft(&access, &key, drafting).await?).await?),
    ))
}
