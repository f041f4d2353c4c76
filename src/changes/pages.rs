use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::routing::get;

use super::trail::{self, AuditEntry, ChainCheck, TrailFilter};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Frame, Here, Listing, Paging, Query, filters};

pub fn routes() -> Router<App> {
    Router::new().route("/changes", get(list))
}

#[derive(Template, WebTemplate)]
#[template(path = "changes/list.html")]
struct TrailPage {
    frame: Frame,
    here: Here,
    entries: Listing<AuditEntry>,
    check: Option<ChainCheck>,
}

async fn list(
    access: Access,
    here: Here,
    Query(filter): Query<TrailFilter>,
    Query(paging): Query<Paging>,
) -> Result<TrailPage> {
    let check = if here.get("check").is_empty() { None } else { Some(trail::check(&access).await?) };
    let entries = trail::list(&access, &filter, &paging).await?;
    Ok(TrailPage { frame: Frame::new(&access, "Audit trail", "/changes"), here, entries, check })
}
