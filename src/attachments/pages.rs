use axum::Router;
use axum::extract::Request;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::api::{self, Removal};
use crate::app::App;
use crate::error::Result;
use crate::items::{Key, Kind};
use crate::projects::Access;
use crate::web::{Form, Here, Path};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/{collection}/{key}/attachments", post(add))
        .route("/{collection}/{key}/pictures", post(api::add))
        .route("/attachments", post(api::paste))
        .route("/attachments/{id}", get(api::open))
        .route("/attachments/{id}/remove", post(remove))
}

async fn add(
    access: Access,
    kind: Kind,
    here: Here,
    Path(Key { key }): Path<Key>,
    request: Request,
) -> Result<Redirect> {
    super::receive(&access, Some((kind, &key)), request, None)
        .await
        .map(|_| here.back(&access.path(&kind.path(&key))))
}

async fn remove(
    access: Access,
    here: Here,
    Path((_, id)): Path<(String, i32)>,
    Form(removal): Form<Removal>,
) -> Result<Redirect> {
    super::remove(&access, id, removal.purge == Some(true)).await.map(|()| here.back(&access.path("")))
}
