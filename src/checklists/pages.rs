use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use super::Checklist;
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Form, Frame, redirect};

pub fn routes() -> Router<App> {
    Router::new().route("/checklists", get(list).post(set))
}

#[derive(Template, WebTemplate)]
#[template(path = "checklists/list.html")]
struct ChecklistsPage {
    frame: Frame,
    checklists: Vec<Checklist>,
}

async fn list(access: Access) -> Result<ChecklistsPage> {
    let checklists = super::list(&mut *access.connection().await?, access.project_id()).await?;
    Ok(ChecklistsPage { frame: Frame::new(&access, "Checklists", "/reviews"), checklists })
}

async fn set(access: Access, Form(typed): Form<Checklist>) -> Result<Redirect> {
    let questions = typed.questions.iter().flat_map(|text| text.lines()).map(String::from).collect();
    super::set(&access, Checklist { questions, ..typed }).await.map(|_| redirect(&access.path("/checklists")))
}
