use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};
use strum::VariantNames;

use super::MirrorSettings;
use crate::app::App;
use crate::error::{Error, Result};
use crate::integrations;
use crate::items::Kind;
use crate::kinds::Severity;
use crate::projects::{Access, Role};
use crate::trackers::{self, Tracker};
use crate::web::extract::from_pairs;
use crate::web::{Form, Frame, Id, Path, filters};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/trackers/{id}/mirror", get(new))
        .route("/mirrors", post(add))
        .route("/mirrors/{id}", get(edit).post(update))
        .route("/mirrors/{id}/remove", post(remove))
        .route("/mirrors/{id}/sync", post(sync))
}

#[derive(Template, WebTemplate)]
#[template(path = "mirrors/form.html")]
struct MirrorPage {
    frame: Frame,
    id: Option<i64>,
    tracker: Tracker,
    settings: MirrorSettings,
}

impl MirrorPage {
    fn is_default(&self, severity: &str) -> bool {
        self.settings.default_severity.is_some_and(|chosen| chosen.to_string() == severity)
    }
}

async fn new(access: Access, Path(Id { id }): Path<Id>) -> Result<MirrorPage> {
    access.require(Role::Manager)?;
    let tracker = trackers::get(&access, id).await?;
    let settings = MirrorSettings {
        name: "Open bugs".into(),
        tracker: id,
        kind: Kind::Incident,
        query: tracker.service.dialect().example_query().into(),
        critical_labels: vec![],
        default_severity: None,
    };
    Ok(MirrorPage { frame: integrations::frame(&access, "New mirror"), id: None, tracker, settings })
}

async fn edit(access: Access, Path(Id { id }): Path<Id>) -> Result<MirrorPage> {
    access.require(Role::Manager)?;
    let settings = super::get(&access, id).await?.settings;
    let tracker = trackers::get(&access, settings.tracker).await?;
    Ok(MirrorPage { frame: integrations::frame(&access, &settings.name), id: Some(id), tracker, settings })
}

async fn add(access: Access, Form(form): Form<Vec<(String, String)>>) -> Result<Redirect> {
    super::save(&access, None, from_pairs(form)?).await.map(|_| integrations::back(&access))
}

async fn update(
    access: Access,
    Path(Id { id }): Path<Id>,
    Form(form): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    super::save(&access, Some(id), from_pairs(form)?).await.map(|_| integrations::back(&access))
}

async fn remove(access: Access, Path(Id { id }): Path<Id>) -> Result<Redirect> {
    super::remove(&access, id).await.map(|()| integrations::back(&access))
}

async fn sync(access: Access, Path(Id { id }): Path<Id>) -> Result<Redirect> {
    match super::sync::sync(&access, id).await {
        // The page shows the tracker's refusal beside the mirror.
        Ok(_) | Err(Error::Invalid(_) | Error::Throttled(_)) => Ok(integrations::back(&access)),
        Err(other) => Err(other),
    }
}
