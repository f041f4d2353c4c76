use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::State;
use axum::http::{HeaderName, header};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{get, post};

use super::{NewShare, Share};
use crate::app::App;
use crate::documents::export;
use crate::error::Result;
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::web::{Form, Frame, Here, Id, Path, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/shared/{secret}", get(read))
}

pub fn project_routes() -> Router<App> {
    Router::new().route("/summaries/{key}/shares", post(create)).route("/shares/{id}/revoke", post(revoke))
}

async fn read(State(app): State<App>, Path(secret): Path<String>) -> Result<impl IntoResponse> {
    let (access, document) = super::open(&app, &secret).await?;
    let headers = [
        (header::CONTENT_SECURITY_POLICY, export::STANDALONE_POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (HeaderName::from_static("x-robots-tag"), "noindex"),
    ];
    Ok((headers, Html(export::standalone(&access, document).await?)))
}

#[derive(Template, WebTemplate)]
#[template(path = "shares/made.html")]
struct MadePage {
    frame: Frame,
    item: Item,
    share: Share,
}

async fn create(access: Access, Path(Key { key }): Path<Key>, Form(new): Form<NewShare>) -> Result<MadePage> {
    let share = super::create(&access, &key, new).await?;
    let item = items::get(&access, Some(Kind::Summary), &key).await?;
    Ok(MadePage { frame: items::pages::frame(&access, &item), item, share })
}

async fn revoke(access: Access, here: Here, Path(Id { id }): Path<Id>) -> Result<Redirect> {
    super::revoke(&access, id).await.map(|()| here.back(&access.path("/summaries")))
}
