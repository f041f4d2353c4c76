use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Bundle;
use crate::app::App;
use crate::error::Result;
use crate::items::Key;
use crate::projects::Access;
use crate::web::{Path, Query, download};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(bundle))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Choice {
    /// The id of an approved review. With none, that of the newest revision.
    review: Option<i32>,
}

/// The evidence bundle of an approved summary; 409 if it is not approved
#[utoipa::path(get, path = "/summaries/{key}/bundle", tag = "approvals", params(Choice), responses((status = 200, content_type = "application/zip")))]
pub async fn bundle(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(choice): Query<Choice>,
) -> Result<Response> {
    let bundle = Bundle::of(&access, &key, choice.review).await?;
    let zip = access.app().compute(move || bundle.zip()).await?;
    Ok((download(&format!("{key}-evidence.zip"), "application/zip", false), zip).into_response())
}
