use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};
use serde::Deserialize;

use super::by_hand::{self, Recording};
use super::runner::{self, Runner};
use super::sheet::{Order, ResultFilter, Sheet};
use super::{Progress, incidents, progress};
use crate::app::App;
use crate::error::Result;
use crate::imports::uploads::{self, Upload};
use crate::items::form_pages::FormPage;
use crate::items::{self, Item, Key, Kind};
use crate::projects::Access;
use crate::results::listing::Row;
use crate::results::suite_errors::{self, SuiteError};
use crate::results::{Outcome, ResultId};
use crate::web::pages::query;
use crate::web::{Form, Frame, Here, Listing, Paging, Path, filters, redirect};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/runs/start", post(start))
        .route("/runs/{key}/results", post(record))
        .route("/runs/{key}/cases/{case}", post(take_newest_revision))
        .route("/results/{id}/comment", post(add_comment))
        .route("/results/{id}/incident", get(raise_incident))
}

#[derive(Deserialize)]
pub struct RunQuery {
    case: Option<String>,
    outcome: Option<Outcome>,
    /// Also show replaced and withdrawn results.
    #[serde(default)]
    all: bool,
}

#[derive(Template, WebTemplate)]
#[template(path = "runs/show.html")]
pub struct RunPage {
    frame: Frame,
    here: Here,
    item: Item,
    progress: Progress,
    suite_errors: Vec<SuiteError>,
    uploads: Vec<Upload>,
    runner: Option<Runner>,
    results: Listing<Row>,
}

pub async fn page(access: Access, here: Here, key: &str, query: RunQuery, paging: Paging) -> Result<RunPage> {
    let item = items::get(&access, Some(Kind::Run), key).await?;
    let sheet = Sheet::load(&access, item.id, paging.pinned_change()?).await?;
    let runner = runner::open(&access, &item, &sheet, query.case.as_deref()).await?;
    let filter = ResultFilter {
        outcome: query.outcome,
        case: query.case.filter(|_| runner.is_none()),
        current: !query.all,
        withdrawn: query.all,
    };
    let suite_errors = suite_errors::of_run(&access, item.id).await?;
    Ok(RunPage {
        frame: items::pages::frame(&access, &item),
        progress: progress::stored(&access, &[item.id]).await?.remove(&item.id).unwrap_or_default(),
        uploads: uploads::of_run(&access, item.id).await?,
        results: sheet.results(&access, &filter, Order::WorstFirst, &paging).await?,
        here,
        item,
        suite_errors,
        runner,
    })
}

#[derive(Deserialize)]
struct Ticked {
    #[serde(default)]
    keys: Vec<String>,
}

/// The form for a new run, with the cases that were ticked in a list.
async fn start(access: Access, Form(ticked): Form<Ticked>) -> Redirect {
    redirect(&format!(
        "{}?{}",
        access.path(&Kind::Run.path("new")),
        query([("cases", ticked.keys.join(","))])
    ))
}

#[derive(Deserialize)]
struct RecordForm {
    case: String,
    outcome: Outcome,
    variant: Option<String>,
    comment: Option<String>,
    /// The case to go on to.
    next: String,
}

/// After a failure the runner stays on the case, where an incident can be raised.
async fn record(
    access: Access,
    Path(Key { key }): Path<Key>,
    Form(form): Form<RecordForm>,
) -> Result<Redirect> {
    let RecordForm { case, outcome, variant, comment, next } = form;
    let recorded = by_hand::record(&access, &key, Recording { case, outcome, variant, comment }).await?;
    let case = if outcome.is_failure() { recorded.case } else { next };
    Ok(to_runner(&access, &key, &case, &recorded.id))
}

fn to_runner(access: &Access, run: &str, case: &str, recorded: &str) -> Redirect {
    redirect(&format!(
        "{}?{}",
        access.path(&Kind::Run.path(run)),
        query([("case", case), ("recorded", recorded)])
    ))
}

#[derive(Deserialize)]
struct CommentForm {
    comment: String,
    /// Go on to raise an incident.
    #[serde(default)]
    incident: bool,
}

async fn add_comment(
    access: Access,
    Path((_, id)): Path<(String, ResultId)>,
    Form(form): Form<CommentForm>,
) -> Result<Redirect> {
    let result = by_hand::add_comment(&access, id, &form.comment).await?;
    Ok(match form.incident {
        true => redirect(&access.path(&format!("/results/{}/incident", result.id))),
        false => to_runner(&access, &result.run, &result.case, &result.id),
    })
}

async fn take_newest_revision(
    access: Access,
    Path((_, run, case)): Path<(String, String, String)>,
) -> Result<Redirect> {
    by_hand::take_newest_revision(&access, &run, &case).await.map(|()| to_runner(&access, &run, &case, ""))
}

async fn raise_incident(access: Access, Path((_, id)): Path<(String, ResultId)>) -> Result<FormPage> {
    FormPage::prefilled(&access, Kind::Incident, incidents::draft(&access, id).await?).await
}
