use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use super::Prevention;
use crate::app::App;
use crate::error::Result;
use crate::graph;
use crate::insights::pages::Head;
use crate::items::Glossary;
use crate::kinds::DefectClass;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::web::{Form, Frame, Here, Query, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/preventions", get(list).post(set))
}

#[derive(Template, WebTemplate)]
#[template(path = "preventions/list.html")]
struct PreventionsPage {
    frame: Frame,
    here: Here,
    head: Head,
    preventions: Vec<Prevention>,
    /// Those that have no entry yet.
    classes: Vec<&'static str>,
    glossary: Glossary,
}

async fn list(access: Access, here: Here, Query(scope): Query<ScopeQuery>) -> Result<PreventionsPage> {
    let (preventions, mut classes) =
        (super::list(&access, i64::MAX).await?, <DefectClass as strum::VariantNames>::VARIANTS.to_vec());
    classes.retain(|class| preventions.iter().all(|known| known.defect_class.to_string() != *class));
    Ok(PreventionsPage {
        frame: Frame::new(&access, "Prevention", "/insights"),
        head: Head::new(&graph::now(&access).await?, scope)?,
        glossary: Glossary::of(&access).await?,
        here,
        preventions,
        classes,
    })
}

async fn set(access: Access, here: Here, Form(prevention): Form<Prevention>) -> Result<Redirect> {
    super::set(&access, prevention).await.map(|_| here.back(&access.path("/preventions")))
}
