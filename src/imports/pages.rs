use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::Request;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::SIZE_LIMIT;
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::items::Kind;
use crate::projects::{Access, Role};
use crate::results::withdraw;
use crate::web::upload::Upload;
use crate::web::{Form, Frame, Here, Path, extract, redirect};
use crate::{builds, environments};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/imports", get(page).post(import))
        .route("/imports/{id}/withdraw", post(withdraw_upload))
}

#[derive(Template, WebTemplate)]
#[template(path = "imports/new.html")]
struct ImportPage {
    frame: Frame,
    command: String,
    builds: Vec<String>,
    environments: Vec<String>,
}

/// The line that a pipeline needs.
pub fn curl_command(access: &Access) -> String {
    format!(
        "curl --fail-with-body -H \"Authorization: Bearer $CASEBOOK_TOKEN\" --data-binary @junit.xml \\\n  \"{}/api/v1/projects/{}/imports?build=$(git rev-parse --short HEAD)\"",
        access.app().url,
        access.project().key
    )
}

async fn page(access: Access) -> Result<ImportPage> {
    let (builds, environments) = (builds::recent_names(&access).await?, environments::names(&access).await?);
    Ok(ImportPage {
        frame: Frame::new(&access, "Import results", "/imports"),
        command: curl_command(&access),
        builds,
        environments,
    })
}

async fn import(access: Access, request: Request) -> Result<Redirect> {
    access.require(Role::Tester)?;
    let upload = Upload::receive(access.app(), request, None, SIZE_LIMIT).await?;
    let reply = super::import(&access, extract::from_pairs(upload.fields)?, upload.files).await?;
    Ok(redirect(&(access.path(&Kind::Run.path(&reply.run)) + if reply.repeat { "?repeat=true" } else { "" })))
}

async fn withdraw_upload(
    access: Access,
    here: Here,
    Path((_, id)): Path<(String, i32)>,
    Form(why): Form<Why>,
) -> Result<Redirect> {
    withdraw::upload(&access, id, why).await.map(|()| here.back(&access.path("/runs")))
}
