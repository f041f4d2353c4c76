use axum::Router;
use axum::response::Redirect;
use axum::routing::post;

use super::CustomField;
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::text;
use crate::web::{Form, redirect};

pub fn routes() -> Router<App> {
    Router::new().route("/custom-fields", post(set))
}

async fn set(access: Access, Form(mut field): Form<CustomField>) -> Result<Redirect> {
    field.choices = text::comma_list(&field.choices.join(",")).map(str::to_owned).collect();
    super::set(&access, field).await.map(|_| redirect(&access.path("/settings")))
}
