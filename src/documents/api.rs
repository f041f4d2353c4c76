use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Document, Extent};
use crate::app::App;
use crate::error::{Error, Result};
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::web::{Json, Path, Query, assets, download, filters};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Rendering {
    /// It is `json` by default.
    #[param(inline)]
    format: Option<Format>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Json,
    Html,
}

/// Read it in the sections of IEEE 829
#[utoipa::path(
    get, path = "/{collection}/{key}/document", tag = "items", params(Rendering),
    responses((status = 200, content((Document = "application/json"), (String = "text/html"))))
)]
async fn show(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Query(rendering): Query<Rendering>,
) -> Result<Response> {
    let (_, document) = whole(&access, kind, &key).await?;
    match rendering.format {
        Some(Format::Html) => standalone(&access, document),
        Some(Format::Json) | None => Ok(Json(document).into_response()),
    }
}

pub async fn whole(access: &Access, kind: Kind, key: &str) -> Result<(Item, Document)> {
    if !kind.is_document() {
        return Err(Error::NotFound(format!("A {kind} is not one of the eight documents.")));
    }
    let item = items::get(access, Some(kind), key).await?;
    let document = super::compose(access, &item, Extent::Whole).await?;
    Ok((item, document))
}

#[derive(Template)]
#[template(path = "documents/standalone.html")]
struct Standalone {
    document: Document,
    base: String,
    style: String,
}

/// One HTML file that needs no other.
pub fn standalone(access: &Access, document: Document) -> Result<Response> {
    let file = download(&format!("{}.html", document.key), "text/html; charset=utf-8", false);
    let page = Standalone {
        document,
        base: format!("{}{}", access.app().url, access.path("")),
        style: assets::style_sheet(),
    };
    Ok((
        file,
        [(header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'")],
        page.render()?,
    )
        .into_response())
}
