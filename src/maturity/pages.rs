use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use super::goals::LEVELS;
use super::{Assessment, Judgement, Maturity};
use crate::app::App;
use crate::error::Result;
use crate::graph;
use crate::insights::pages::Head;
use crate::items::form::Sent;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::web::{Form, Frame, Here, Query, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/maturity", get(show).post(edit))
}

#[derive(Template, WebTemplate)]
#[template(path = "maturity/show.html")]
struct MaturityPage {
    frame: Frame,
    head: Head,
    maturity: Maturity,
}

async fn show(access: Access, Query(scope): Query<ScopeQuery>) -> Result<MaturityPage> {
    let head = Head::new(&graph::now(&access).await?, scope)?;
    Ok(MaturityPage {
        frame: Frame::new(&access, "Maturity", "/insights"),
        head,
        maturity: super::get(&access).await?,
    })
}

async fn edit(access: Access, here: Here, Form(pairs): Form<Vec<(String, String)>>) -> Result<Redirect> {
    let sent = Sent(pairs);
    let goals = sent.0.iter().filter_map(|(field, note)| {
        let name = field.strip_prefix("note.")?;
        Some((name.into(), Judgement { met: sent.all("met").any(|met| met == name), note: note.clone() }))
    });
    let assessment =
        Assessment { policy: sent.all("policy").next().map(String::from), goals: goals.collect() };
    super::edit(&access, assessment).await.map(|()| here.back(&access.path("/maturity")))
}
