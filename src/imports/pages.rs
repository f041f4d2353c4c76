use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::Request;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::refusals::{self, Refusal};
use super::settings::{self, ImportSettings};
use super::{Parameters, SIZE_LIMIT, uploads};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::items::Kind;
use crate::projects::{Access, Role};
use crate::results::withdraw;
use crate::web::upload::Upload;
use crate::web::{Form, Frame, Here, Listing, Paging, Path, Query, extract, filters, redirect};
use crate::{builds, environments};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/imports", get(page).post(import))
        .route("/import-settings", post(save_settings))
        .route("/imports/{id}/withdraw", post(withdraw_upload))
}

#[derive(Template, WebTemplate)]
#[template(path = "imports/new.html")]
struct ImportPage {
    frame: Frame,
    here: Here,
    command: String,
    curl_command: String,
    uploads: Listing<uploads::Upload>,
    refusals: Vec<Refusal>,
    settings: ImportSettings,
    builds: Vec<String>,
    environments: Vec<String>,
}

/// The line that a pipeline needs.
pub fn command(access: &Access) -> String {
    format!(
        "casebook import 'reports/**/*.xml' --project {} --url {}",
        access.project().key,
        access.app().url
    )
}

/// The same for a machine that has only curl.
pub fn curl_command(access: &Access) -> String {
    format!(
        "curl --fail-with-body -H \"Authorization: Bearer $CASEBOOK_TOKEN\" --data-binary @junit.xml \\\n  \"{}/api/v1/projects/{}/imports?build=$(git rev-parse HEAD)\"",
        access.app().url,
        access.project().key
    )
}

async fn page(access: Access, here: Here, Query(paging): Query<Paging>) -> Result<ImportPage> {
    let (builds, environments) = (builds::recent_names(&access).await?, environments::names(&access).await?);
    Ok(ImportPage {
        frame: Frame::new(&access, "Import results", "/imports"),
        here,
        command: command(&access),
        curl_command: curl_command(&access),
        uploads: uploads::list(&access, &paging.or_limit(25)).await?,
        refusals: refusals::list(&access).await?,
        settings: settings::get(access.pool(), access.project_id()).await?,
        builds,
        environments,
    })
}

async fn import(access: Access, request: Request) -> Result<Redirect> {
    access.require(Role::Tester)?;
    let upload =
        refusals::noting(&access, &[], Upload::receive(access.app(), request, None, SIZE_LIMIT)).await?;
    let filename = upload.files.first().and_then(|file| file.name.clone());
    let parameters = Parameters { filename, ..extract::from_pairs(upload.fields)? };
    let reply = super::import(&access, parameters, async { Ok(upload.files) }).await?;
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

async fn save_settings(access: Access, Form(new): Form<ImportSettings>) -> Result<Redirect> {
    settings::set(&access, new).await.map(|_| redirect(&access.path("/imports")))
}
