use axum::Router;
use axum::extract::{Request, State};
use axum::response::Redirect;
use axum::routing::{get, post};

use super::import::{SIZE_LIMIT, uploaded};
use crate::accounts::Admin;
use crate::app::App;
use crate::error::Result;
use crate::web::redirect;
use crate::web::upload::Upload;

pub fn routes() -> Router<App> {
    Router::new().route("/p/{project}/archive", get(super::export::download)).route("/archives", post(import))
}

async fn import(State(app): State<App>, admin: Admin, request: Request) -> Result<Redirect> {
    let Upload { files, fields } = Upload::receive(&app, request, None, SIZE_LIMIT).await?;
    let key = fields.into_iter().find(|(name, _)| name == "key").map(|(_, key)| key);
    Ok(redirect(&uploaded(app, admin, files, key).await?.path("/settings")))
}
