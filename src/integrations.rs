//! The page that shows a project's trackers, mirrors and webhooks.

use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use crate::app::App;
use crate::error::Result;
use crate::mirrors::{self, Mirror};
use crate::projects::Access;
use crate::trackers::{self, Tracker};
use crate::web::{Frame, filters, redirect};
use crate::webhooks::{self, Webhook};

pub const PATH: &str = "/integrations";

pub fn routes() -> Router<App> {
    Router::new().route(PATH, get(show))
}

/// The frame of this page and of those under it.
pub fn frame(access: &Access, title: &str) -> Frame {
    Frame::new(access, title, PATH)
}

pub fn back(access: &Access) -> Redirect {
    redirect(&access.path(PATH))
}

#[derive(Template, WebTemplate)]
#[template(path = "integrations.html")]
struct IntegrationsPage {
    frame: Frame,
    trackers: Vec<Tracker>,
    mirrors: Vec<Mirror>,
    webhooks: Vec<Webhook>,
}

impl IntegrationsPage {
    fn mirrors_of(&self, tracker: &Tracker) -> Vec<&Mirror> {
        self.mirrors.iter().filter(|mirror| mirror.settings.tracker == tracker.id).collect()
    }
}

async fn show(access: Access) -> Result<IntegrationsPage> {
    let frame = frame(&access, "Integrations");
    Ok(IntegrationsPage {
        trackers: trackers::list(&access).await?,
        mirrors: mirrors::list(&access).await?,
        webhooks: if frame.can_manage { webhooks::list(&access).await? } else { vec![] },
        frame,
    })
}
