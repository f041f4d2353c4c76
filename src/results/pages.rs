use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::ResultId;
use super::details::Detail;
use super::listing::{self, Full, Inclusion, Row};
use super::merge::Merge;
use super::withdraw;
use crate::app::App;
use crate::attachments::Attachment;
use crate::changes::Why;
use crate::error::Result;
use crate::incidents::{self, Brief};
use crate::items::{self, Item, Key, Kind};
use crate::kinds::Step;
use crate::projects::Access;
use crate::web::{Form, Frame, Here, Listing, Paging, Path, Query, filters, redirect};
use crate::{cases, text};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/cases/{key}/results", get(history))
        .route("/cases/{key}/merge", post(merge))
        .route("/results/{id}", get(show))
        .route("/results/{id}/withdraw", post(withdraw_result))
}

#[derive(Template, WebTemplate)]
#[template(path = "results/history.html")]
struct HistoryPage {
    frame: Frame,
    here: Here,
    item: Item,
    results: Listing<Row>,
}

async fn history(
    access: Access,
    here: Here,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<HistoryPage> {
    let item = items::get(&access, Some(Kind::Case), &key).await?;
    let results =
        listing::history(&access, item.id, Inclusion { withdrawn: true }, &paging.or_limit(50)).await?;
    Ok(HistoryPage { frame: items::pages::frame(&access, &item), here, item, results })
}

async fn merge(
    access: Access,
    here: Here,
    Path(Key { key }): Path<Key>,
    Form(merge): Form<Merge>,
) -> Result<Redirect> {
    super::merge::merge(&access, &key, &merge).await?;
    let merged = access.path(&Kind::Case.path(merge.into.trim()));
    Ok(if here.has("back") { here.back(&merged) } else { redirect(&merged) })
}

#[derive(Template, WebTemplate)]
#[template(path = "results/show.html")]
struct ResultPage {
    frame: Frame,
    result: Row,
    details: Detail,
    attachments: Vec<Attachment>,
    steps: Vec<Step>,
    /// Those that are open on its case.
    incidents: Vec<std::sync::Arc<Brief>>,
}

async fn show(access: Access, Path((_, id)): Path<(String, ResultId)>) -> Result<ResultPage> {
    let Full { row, details, attachments } = listing::get(&access, id).await?;
    Ok(ResultPage {
        frame: Frame::new(&access, &format!("{} in {}", row.case, row.run), "/runs"),
        incidents: incidents::open(&access, i64::MAX, Some(&[row.case_id])).await?,
        steps: if details.steps.is_empty() {
            vec![]
        } else {
            cases::script(
                &items::revisions::content(&access, row.case_id, row.revision).await?.typed()?,
                row.variant.as_deref().unwrap_or_default(),
            )
        },
        result: row,
        details,
        attachments,
    })
}

async fn withdraw_result(
    access: Access,
    Path((_, id)): Path<(String, ResultId)>,
    Form(why): Form<Why>,
) -> Result<Redirect> {
    withdraw::result(&access, id, why).await.map(|()| redirect(&access.path(&format!("/results/{id}"))))
}
