use axum::response::Response;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Document;
use super::export::{self, Rendering};
use crate::app::App;
use crate::error::Result;
use crate::items::{Key, Kind};
use crate::projects::Access;
use crate::web::{Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show))
}

/// Read it in the sections of IEEE 829, as JSON or as a file
#[utoipa::path(
    get, path = "/{collection}/{key}/document", tag = "items", params(Rendering),
    responses((status = 200, content(
        (Document = "application/json"), (String = "text/html"), ("application/pdf"),
        ("application/vnd.openxmlformats-officedocument.wordprocessingml.document")
    )))
)]
async fn show(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(rendering): Query<Rendering>,
) -> Result<Response> {
    let (item, version) = export::read(&access, kind, &key, &rendering).await?;
    export::file(&access, &item, version.document, &rendering).await
}
