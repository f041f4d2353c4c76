use askama::Template;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::Reception;
use crate::app::App;
use crate::documents::Records;
use crate::error::{Error, Result};
use crate::items::form_pages::FormPage;
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::web::{Frame, Here, Path, filters, redirect};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/transmittals/{key}/acceptance", post(accept))
        .route("/transmittals/{key}/retest", get(retest))
}

#[derive(Template)]
#[template(path = "transmittals/panel.html")]
struct Panel<'a> {
    frame: Frame,
    item: &'a Item,
    reception: Reception,
}

/// What stands at the top of a transmittal's page, as markup.
pub async fn panel(records: &Records<'_>, item: &Item) -> Result<String> {
    let reception = super::reception(records, item).await?;
    Ok(Panel { frame: items::pages::frame(records.access, item), item, reception }.render()?)
}

async fn accept(access: Access, Path(Key { key }): Path<Key>) -> Result<Redirect> {
    super::accept(&access, &key).await.map(|_| redirect(&access.path(&Kind::Transmittal.path(&key))))
}

async fn retest(access: Access, here: Here, Path(Key { key }): Path<Key>) -> Result<FormPage> {
    let item = items::get(&access, Some(Kind::Transmittal), &key).await?;
    let retest = super::reception(&Records::at(&access, None).await?, &item)
        .await?
        .retests
        .into_iter()
        .find(|run| run.text("environment") == here.get("environment"));
    let retest = retest
        .ok_or_else(|| Error::NotFound(format!("No incident that {} should fix has a case.", item.key)))?;
    FormPage::prefilled(&access, Kind::Run, retest).await
}
