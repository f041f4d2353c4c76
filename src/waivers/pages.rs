use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};
use chrono::NaiveDate;
use serde::Deserialize;

use super::{Granted, Subject, Terms};
use crate::app::App;
use crate::error::{Error, Result};
use crate::items::{Kind, archive};
use crate::projects::Access;
use crate::verdicts::{Scope, ScopeQuery};
use crate::web::{Form, Frame, Here, Listing, Paging, Path, Query, extract, filters};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/waivers", get(list).post(grant))
        .route("/waivers/{id}/end", post(end))
        .route("/waivers/archive-instead", post(archive_instead))
}

#[derive(Template, WebTemplate)]
#[template(path = "waivers/list.html")]
struct WaiversPage {
    frame: Frame,
    here: Here,
    scope: ScopeQuery,
    waivers: Listing<Granted>,
}

async fn list(
    access: Access,
    here: Here,
    Query(scope): Query<ScopeQuery>,
    Query(paging): Query<Paging>,
) -> Result<WaiversPage> {
    let graph = Scope::resolve(&access, &scope, None).await?.graph;
    let waivers =
        paging.slice(super::list(&access, &graph, |_| true).await?, |waiver| waiver.reason.clone())?;
    let mut frame = Frame::new(&access, "Waivers", "/matrix");
    frame.can_manage &= !scope.is_past();
    Ok(WaiversPage { frame, here, scope, waivers })
}

#[derive(Deserialize)]
struct Choice {
    /// The ticked rows, each a `Subject` as JSON.
    #[serde(default)]
    subjects: Vec<String>,
    #[serde(default)]
    reason: String,
    until: Option<NaiveDate>,
    #[serde(default)]
    until_next_result: bool,
}

impl Choice {
    fn subjects(&self) -> Result<Vec<Subject>> {
        let subjects: Result<Vec<_>, _> =
            self.subjects.iter().map(|subject| serde_json::from_str(subject)).collect();
        subjects
            .ok()
            .filter(|subjects| !subjects.is_empty())
            .ok_or_else(|| Error::Invalid("Tick at least one row.".into()))
    }
}

async fn grant(access: Access, here: Here, Form(pairs): Form<Vec<(String, String)>>) -> Result<Redirect> {
    let choice: Choice = extract::from_pairs(pairs)?;
    let subjects = choice.subjects()?;
    super::grant(
        &access,
        &subjects,
        Terms { reason: choice.reason, until: choice.until, until_next_result: choice.until_next_result },
    )
    .await?;
    Ok(here.back(&access.path("/waivers")))
}

/// The list of silent tests offers this for the same ticked rows.
async fn archive_instead(
    access: Access,
    here: Here,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    let (subjects, why) =
        (extract::from_pairs::<Choice>(pairs.clone())?.subjects()?, extract::from_pairs(pairs)?);
    archive::set(
        &access,
        Some(Kind::Case),
        &subjects.iter().map(|subject| subject.case.as_str()).collect::<Vec<_>>(),
        true,
        why,
    )
    .await?;
    Ok(here.back(&access.path("/matrix")))
}

async fn end(access: Access, here: Here, Path((_, id)): Path<(String, i32)>) -> Result<Redirect> {
    super::end(&access, id).await.map(|()| here.back(&access.path("/waivers")))
}
