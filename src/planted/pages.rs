use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::{PlantedFault, Planting};
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::graph;
use crate::insights::pages::Head;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::web::{Form, Frame, Here, Id, Listing, Paging, Path, Query};

const PATH: &str = "/planted-faults";

pub fn routes() -> Router<App> {
    Router::new()
        .route(PATH, get(list).post(register))
        .route("/planted-faults/{id}", post(replace))
        .route("/planted-faults/{id}/withdraw", post(withdraw))
}

#[derive(Template, WebTemplate)]
#[template(path = "planted/list.html")]
struct FaultsPage {
    frame: Frame,
    here: Here,
    head: Head,
    faults: Listing<PlantedFault>,
}

async fn list(
    access: Access,
    here: Here,
    Query(scope): Query<ScopeQuery>,
    paging: Query<Paging>,
) -> Result<FaultsPage> {
    Ok(FaultsPage {
        frame: Frame::new(&access, "Planted faults", "/insights"),
        head: Head::new(&graph::now(&access).await?, scope)?,
        faults: super::api::list(access, paging).await?.0,
        here,
    })
}

async fn register(access: Access, here: Here, Form(planting): Form<Planting>) -> Result<Redirect> {
    super::save(&access, None, planting).await.map(|_| here.back(&access.path(PATH)))
}

async fn replace(
    access: Access,
    here: Here,
    Path(Id { id }): Path<Id>,
    Form(planting): Form<Planting>,
) -> Result<Redirect> {
    super::save(&access, Some(id), planting).await.map(|_| here.back(&access.path(PATH)))
}

async fn withdraw(
    access: Access,
    here: Here,
    Path(Id { id }): Path<Id>,
    Form(why): Form<Why>,
) -> Result<Redirect> {
    super::withdraw(&access, id, why).await.map(|()| here.back(&access.path(PATH)))
}
