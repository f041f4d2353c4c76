use axum::Router;
use axum::response::Redirect;
use axum::routing::post;
use serde::Deserialize;

use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Form, redirect};

pub fn routes() -> Router<App> {
    Router::new().route("/environments", post(set_archived))
}

#[derive(Deserialize)]
struct Archival {
    name: String,
    archived: bool,
    reason: Option<String>,
}

async fn set_archived(access: Access, Form(form): Form<Archival>) -> Result<Redirect> {
    super::set_archived(&access, &form.name, form.archived, form.reason.into())
        .await
        .map(|()| redirect(&access.path("/settings")))
}
