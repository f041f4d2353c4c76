use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::routing::get;

use super::Gate;
use super::api::GateQuery;
use crate::app::App;
use crate::builds;
use crate::error::Result;
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::web::{Frame, Here, Path, Query, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/plans/{key}/gate", get(show))
}

#[derive(Template, WebTemplate)]
#[template(path = "gate/show.html")]
struct GatePage {
    frame: Frame,
    here: Here,
    item: Item,
    gate: Gate,
    builds: Vec<String>,
}

async fn show(
    access: Access,
    here: Here,
    Path(Key { key }): Path<Key>,
    Query(query): Query<GateQuery>,
) -> Result<GatePage> {
    let item = items::get(&access, Some(Kind::Plan), &key).await?;
    let (gate, builds) =
        (Gate::load(&access, &query.scope(key)).await?, builds::recent_names(&access).await?);
    Ok(GatePage { frame: items::pages::frame(&access, &item), here, item, gate, builds })
}
