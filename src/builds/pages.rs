use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use super::{Build, Naming};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Form, Frame, Here, Listing, Paging, Query, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/builds", get(list).post(add_name))
}

#[derive(Template, WebTemplate)]
#[template(path = "builds/list.html")]
struct BuildsPage {
    frame: Frame,
    here: Here,
    builds: Listing<Build>,
}

async fn list(access: Access, here: Here, Query(paging): Query<Paging>) -> Result<BuildsPage> {
    Ok(BuildsPage {
        frame: Frame::new(&access, "Builds", "/builds"),
        here,
        builds: super::list(&access, &paging).await?,
    })
}

async fn add_name(access: Access, here: Here, Form(naming): Form<Naming>) -> Result<Redirect> {
    super::add_name(&access, &naming).await.map(|()| here.back(&access.path("/builds")))
}
