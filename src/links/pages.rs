use axum::Router;
use axum::response::Redirect;
use axum::routing::post;
use serde::Deserialize;

use crate::app::App;
use crate::error::Result;
use crate::items::{Key, Kind};
use crate::projects::Access;
use crate::web::{Form, Here, Path};

pub fn routes() -> Router<App> {
    Router::new().route("/verifications", post(verify)).route("/{collection}/{key}/links", post(relate))
}

#[derive(Deserialize)]
struct Verification {
    case: String,
    requirement: String,
    reason: Option<String>,
    #[serde(default)]
    end: bool,
}

async fn verify(access: Access, here: Here, Form(form): Form<Verification>) -> Result<Redirect> {
    match form.end {
        true => super::stop_verifying(&access, &form.case, &form.requirement, form.reason.into()).await?,
        false => super::verify(&access, &form.case, &form.requirement).await?,
    }
    Ok(here.back(&access.path("/matrix")))
}

#[derive(Deserialize)]
struct Relation {
    other: String,
    #[serde(default)]
    end: bool,
}

async fn relate(
    access: Access,
    kind: Kind,
    here: Here,
    Path(Key { key }): Path<Key>,
    Form(form): Form<Relation>,
) -> Result<Redirect> {
    match form.end {
        true => super::unrelate(&access, kind, &key, &form.other).await?,
        false => super::relate(&access, kind, &key, &form.other).await?,
    }
    Ok(here.back(&access.path(&kind.path(&key))))
}
