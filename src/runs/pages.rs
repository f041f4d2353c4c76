use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::assign::{self, Assignment};
use super::by_hand::{self, BulkRecording, Recording};
use super::changed::Difference;
use super::digest::Digest;
use super::lines::{LineFilter, Lines, Shown};
use super::log::{self, LogEntry};
use super::runner::{self, Card, List};
use super::sheet::{Order, ResultFilter, Sheet};
use super::{Progress, progress, start_pages};
use crate::app::App;
use crate::cases::StepResult;
use crate::error::{Error, Result};
use crate::imports::uploads::{self, Upload};
use crate::items::form::Sent;
use crate::items::{self, Glossary, Item, Key, Kind};
use crate::projects::{Access, Role};
use crate::results::listing::Row;
use crate::results::suite_errors::{self, SuiteError};
use crate::web::pages::query;
use crate::web::{Form, Frame, Here, Listing, Paging, Path, Query, extract, filters, redirect};
use crate::{graph, inbox, text};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/runs/start", get(start_pages::show).post(start_pages::create))
        .route("/runs/preview", post(start_pages::preview))
        .route("/runs/choose", post(start_pages::choose))
        .route("/runs/{key}/card", get(card))
        .route("/runs/{key}/results", post(record))
        .route("/runs/{key}/undo", post(undo))
        .route("/runs/{key}/closed", post(set_closed))
        .route("/runs/{key}/lines", get(lines).post(act_on_lines))
        .route("/runs/{key}/cases/{case}", post(take_newest_revision))
        .merge(super::offline::routes::pages())
}

#[derive(Deserialize)]
pub struct RunQuery {
    /// The line to open.
    case: Option<String>,
    outcome: Option<String>,
    assignee: Option<String>,
    cause: Option<String>,
    difference: Option<Difference>,
    /// Also show replaced and withdrawn results.
    #[serde(default)]
    all: bool,
    /// Sent by a page that keeps itself up to date: the run's last change that it shows.
    seen: Option<i64>,
    /// The cursor of the log.
    before: Option<String>,
}

#[derive(Template, WebTemplate)]
#[template(path = "runs/show.html")]
pub struct RunPage {
    frame: Frame,
    here: Here,
    item: Item,
    last_change: i64,
    progress: Progress,
    suite_errors: Vec<SuiteError>,
    uploads: Vec<Upload>,
    /// None if the run has no lines.
    list: Option<List>,
    card: Option<Card>,
    /// For a run with uploads, unless its results are being filtered.
    digest: Option<Digest>,
    /// Only a run with uploads has this table, unless it is asked for.
    results: Option<Listing<Row>>,
    log: Listing<LogEntry>,
    /// When an exploration began and was closed.
    clock: (Option<DateTime<Utc>>, Option<DateTime<Utc>>),
    glossary: Glossary,
}

impl RunPage {
    fn explores(&self) -> bool {
        !self.item.content.text("charter").is_empty()
    }

    /// The form for a new incident or case, filled in from a note.
    fn making(&self, kind: Kind, note: &LogEntry) -> String {
        let (title, own) =
            (text::cut_middle(note.text.lines().next().unwrap_or_default(), 120, "…"), |field| {
                self.item.content.text(field)
            });
        let place =
            [("run", self.item.key.as_str()), ("build", own("build")), ("environment", own("environment"))];
        let text = text::cut_middle(&note.text, 4_000, "…");
        let fields = [("title", &*title), ("text", &*text)]
            .into_iter()
            .chain(place.into_iter().filter(|_| kind == Kind::Incident));
        format!("{}{}?{}", self.frame.base, kind.path("new"), query(fields))
    }
}

pub async fn page(
    access: Access,
    here: Here,
    key: &str,
    query: RunQuery,
    paging: Paging,
) -> Result<Response> {
    let run = super::find(&mut *access.connection().await?, access.project_id(), key).await?;
    let last_change = log::last_change(&access, run.id).await?;
    if query.seen == Some(last_change) {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let (item, progress) =
        (items::get(&access, Some(Kind::Run), key).await?, progress::of_run(&access, run.id).await?);
    let (filter, uploads) = (
        LineFilter { assignee: query.assignee, outcome: query.outcome.clone() },
        uploads::of_run(&access, run.id).await?,
    );
    let lines = Lines::of(&access, run.id, &filter).await?;
    let has_lines =
        !lines.all.is_empty() || progress.not_run > 0 || uploads.is_empty() && progress.done() > 0;
    let list = has_lines.then(|| runner::list(&lines, query.case.as_deref()));
    let card = match list.as_ref().and_then(|list| list.open.as_deref()).filter(|_| query.seen.is_none()) {
        Some(name) => Some(Card::of(&access, &lines.graph, run, progress.closed, name).await?),
        None => None,
    };
    let (mut results, mut digest) = (None, None);
    if !uploads.is_empty() || query.all {
        let outcome = query.outcome.and_then(|name| serde_json::from_value(name.into()).ok());
        let filter = ResultFilter {
            outcome,
            case: query.case.filter(|_| !has_lines),
            cause: query.cause,
            current: !query.all,
            withdrawn: query.all,
        };
        let sheet = Sheet::load(&access, item.id, paging.pinned_change()?).await?;
        let only = query.difference.map(|difference| (difference, &paging));
        let is_filtered = ["outcome", "cause", "q", "cursor"].iter().any(|name| !here.get(name).is_empty());
        if !uploads.is_empty() && query.seen.is_none() && (only.is_some() || !is_filtered) {
            digest = Some(Digest::of(&access, item.id, &sheet, only, here.has("causes")).await?);
        }
        if only.is_none() {
            results = Some(sheet.results(&access, &filter, Order::WorstFirst, &paging).await?);
        }
    }
    let page = RunPage {
        frame: items::pages::frame(&access, &item),
        suite_errors: suite_errors::of_run(&access, item.id).await?,
        log: log::entries(
            &access,
            &lines.graph,
            item.id,
            true,
            &Paging { cursor: query.before, ..Paging::first(30) },
        )
        .await?,
        clock: if item.content.text("charter").is_empty() {
            (None, None)
        } else {
            log::clock(&mut *access.connection().await?, access.project_id(), item.id).await?
        },
        glossary: lines.glossary,
        here,
        item,
        last_change,
        progress,
        uploads,
        list,
        card,
        digest,
        results,
    };
    Ok(page.into_response())
}

async fn card(access: Access, here: Here, Path(Key { key }): Path<Key>) -> Result<Card> {
    let run = super::find(&mut *access.connection().await?, access.project_id(), &key).await?;
    Card::of(&access, &graph::now(&access).await?, run, here.get("closed") == "true", here.get("case")).await
}

/// The runner's script sends a token, and learns where the result is. With no script, this leads on through the run.
async fn record(
    access: Access,
    Path(Key { key }): Path<Key>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    let sent = Sent(pairs);
    let step = |((outcome, actual), value)| {
        extract::from_pairs::<StepResult>([("outcome", outcome), ("actual", actual), ("value", value)])
    };
    let steps = sent
        .all("steps.outcome")
        .zip(sent.all("steps.actual"))
        .zip(sent.all("steps.value"))
        .map(step)
        .collect::<Result<_>>()?;
    let recording = extract::from_pairs(
        sent.0.iter().filter(|(name, _)| !name.starts_with("steps.")).map(|(name, value)| (name, value)),
    )?;
    let (result, _) = by_hand::record(&access, &key, Recording { steps, ..recording }).await?;
    Ok(redirect(&access.path(&if sent.one("token").is_empty() {
        Kind::Run.path(&key)
    } else {
        format!("/results/{}", result.id)
    })))
}

async fn undo(
    access: Access,
    Path(Key { key }): Path<Key>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<StatusCode> {
    by_hand::undo(&access, &key, Sent(pairs).one("token")).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
struct Closing {
    closed: bool,
}

async fn set_closed(
    access: Access,
    Path(Key { key }): Path<Key>,
    Form(form): Form<Closing>,
) -> Result<Redirect> {
    super::set_closed(&access, &key, form.closed)
        .await
        .map(|()| redirect(&access.path(&Kind::Run.path(&key))))
}

async fn take_newest_revision(
    access: Access,
    Path((_, run, case)): Path<(String, String, String)>,
) -> Result<Redirect> {
    by_hand::take_newest_revision(&access, &run, &case).await?;
    Ok(redirect(&format!("{}?{}", access.path(&Kind::Run.path(&run)), query([("case", case)]))))
}

#[derive(Template, WebTemplate)]
#[template(path = "runs/lines.html")]
struct LinesPage {
    frame: Frame,
    here: Here,
    item: Item,
    rows: Listing<Shown>,
    /// Each tester's name, with the number of their waiting lines and the time that those take.
    shares: Vec<(String, usize, String)>,
    glossary: Glossary,
}

async fn lines(
    access: Access,
    here: Here,
    Path(Key { key }): Path<Key>,
    Query(filter): Query<LineFilter>,
    Query(paging): Query<Paging>,
) -> Result<LinesPage> {
    let item = items::get(&access, Some(Kind::Run), &key).await?;
    let lines = Lines::of(&access, item.id, &filter).await?;
    let shares = lines.glossary.people.iter().map(|person| {
        let own =
            lines.all.iter().filter(|line| line.assignee == Some(person.id) && line.outcome().is_none());
        (
            person.name.clone(),
            own.clone().count(),
            text::rough_duration(own.map(|line| i64::from(line.estimate_s)).sum()),
        )
    });
    let (shares, rows) =
        (shares.filter(|(_, count, _)| *count > 0).collect(), lines.page(&paging.or_limit(200))?);
    Ok(LinesPage {
        frame: items::pages::frame(&access, &item),
        here,
        item,
        rows,
        shares,
        glossary: lines.glossary,
    })
}

async fn act_on_lines(
    access: Access,
    here: Here,
    Path(Key { key }): Path<Key>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    let sent = Sent(pairs);
    let lines = sent.one("all").is_empty().then(|| sent.all("keys").map(str::to_owned).collect());
    match sent.one("action") {
        "assign" => assign::assign(&access, &key, &Assignment { lines, to: sent.list("to") }).await?,
        outcome => {
            let outcome = serde_json::from_value(outcome.into())
                .map_err(|_| Error::field("action", "Choose an outcome."))?;
            by_hand::record_many(
                &access,
                &key,
                BulkRecording { lines, outcome, comment: Some(sent.one("comment").into()) },
            )
            .await?;
        }
    }
    Ok(here.back(&access.path(&Kind::Run.path(&key))))
}
