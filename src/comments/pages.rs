use axum::Router;
use axum::response::Redirect;
use axum::routing::post;

use super::NewComment;
use crate::app::App;
use crate::error::Result;
use crate::items::{Key, Kind};
use crate::projects::Access;
use crate::web::{Form, Here, Path};

pub fn routes() -> Router<App> {
    Router::new().route("/{collection}/{key}/comments", post(add))
}

async fn add(
    access: Access,
    kind: Kind,
    here: Here,
    Path(Key { key }): Path<Key>,
    Form(new): Form<NewComment>,
) -> Result<Redirect> {
    super::add(&access, kind, &key, new).await.map(|_| here.back(&access.path(&kind.path(&key))))
}
