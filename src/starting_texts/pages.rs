use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use crate::app::App;
use crate::error::Result;
use crate::items::fields::Widget;
use crate::items::form::{Control, Sent};
use crate::items::{self, Glossary, Kind};
use crate::projects::Access;
use crate::web::{Form, Frame, Here, redirect};

pub fn routes() -> Router<App> {
    Router::new().route("/starting-texts/{collection}", get(show).post(save))
}

#[derive(Template, WebTemplate)]
#[template(path = "starting_texts/form.html")]
struct StartingPage {
    frame: Frame,
    kind: Kind,
    controls: Vec<Control>,
}

/// `from` names an item whose text is offered in place of the saved one.
async fn show(access: Access, kind: Kind, here: Here) -> Result<StartingPage> {
    let content = match here.get("from") {
        "" => super::get(&access, kind).await?,
        key => items::get(&access, Some(kind), key).await?.content.0,
    };
    let glossary = Glossary::of(&access).await?;
    let frame = Frame::new(&access, &format!("Starting text for {}", kind.collection()), "/settings");
    Ok(StartingPage {
        frame,
        kind,
        controls: super::fields(kind).map(|field| Control::new(field, &content, &glossary)).collect(),
    })
}

async fn save(access: Access, kind: Kind, Form(pairs): Form<Vec<(String, String)>>) -> Result<Redirect> {
    let mut sent = Sent(pairs).content(kind).0;
    sent.retain(|name, _| super::fields(kind).any(|field| field.name == name));
    super::set(&access, kind, sent).await.map(|_| redirect(&access.path(&format!("/{}", kind.collection()))))
}
