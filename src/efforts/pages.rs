use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::Effort;
use crate::app::App;
use crate::changes::Why;
use crate::error::Result;
use crate::graph;
use crate::insights::pages::Head;
use crate::kinds::Activity;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::web::{Form, Frame, Here, Id, Listing, Paging, Path, Query, extract, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/efforts", get(list).post(add)).route("/efforts/{id}/withdraw", post(withdraw))
}

#[derive(Template, WebTemplate)]
#[template(path = "efforts/list.html")]
struct EffortsPage {
    frame: Frame,
    here: Here,
    head: Head,
    efforts: Listing<Effort>,
    tasks: Vec<String>,
    activities: &'static [&'static str],
    today: chrono::NaiveDate,
}

async fn list(
    access: Access,
    here: Here,
    Query(scope): Query<ScopeQuery>,
    paging: Query<Paging>,
) -> Result<EffortsPage> {
    let graph = graph::now(&access).await?;
    let head = Head::new(&graph, scope)?;
    let plan = head.plan.as_ref().and_then(|plan| graph.item(plan.id)?.plan);
    Ok(EffortsPage {
        frame: Frame::new(&access, "Hours", "/insights"),
        efforts: super::api::list(access, paging).await?.0,
        tasks: plan.iter().flat_map(|plan| &plan.tasks).map(|task| task.name()).collect(),
        activities: <Activity as strum::VariantNames>::VARIANTS,
        today: graph.moment.time.date_naive(),
        here,
        head,
    })
}

async fn add(access: Access, here: Here, Form(pairs): Form<Vec<(String, String)>>) -> Result<Redirect> {
    super::add(&access, extract::from_pairs(pairs)?).await.map(|_| here.back(&access.path("/efforts")))
}

async fn withdraw(
    access: Access,
    here: Here,
    Path(Id { id }): Path<Id>,
    Form(why): Form<Why>,
) -> Result<Redirect> {
    super::withdraw(&access, id, why).await.map(|()| here.back(&access.path("/efforts")))
}
