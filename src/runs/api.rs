use axum::http::StatusCode;
use serde::Serialize;

use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::assign::{self, Assignment};
use super::by_hand::{self, BulkRecording, Recording};
use super::lines::{LineFilter, Lines, Shown};
use super::log::{self, LogEntry};
use super::sheet::{Order, ResultFilter, Sheet};
use super::start::{self, Start, Started};
use super::{Progress, progress};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Key, Kind};
use crate::projects::Access;

use crate::results::listing::Row;
use crate::results::suite_errors::{self, SuiteError};
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(results, record))
        .routes(routes!(take_newest_revision))
        .routes(routes!(start_runs))
        .routes(routes!(lines))
        .routes(routes!(assign_lines))
        .routes(routes!(record_many))
        .routes(routes!(entries))
        .routes(routes!(close, reopen))
        .merge(super::offline::routes::api())
}

#[derive(Serialize, ToSchema)]
struct RunResults {
    #[serde(flatten)]
    #[schema(inline)]
    page: Listing<Row>,
    /// The whole run's counts.
    summary: Progress,
    suite_errors: Vec<SuiteError>,
}

/// List a run's results, in the order in which they were recorded
#[utoipa::path(get, path = "/runs/{key}/results", tag = "results", params(ResultFilter, Paging), responses((status = 200, body = RunResults)))]
async fn results(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(filter): Query<ResultFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<RunResults>> {
    let run = items::get(&access, Some(Kind::Run), &key).await?.id;
    let sheet = Sheet::load(&access, run, paging.pinned_change()?).await?;
    let page = sheet.results(&access, &filter, Order::Recorded, &paging).await?;
    let summary = progress::of_run(&access, run).await?;
    let suite_errors = suite_errors::of_run(&access, run).await?;
    Ok(Json(RunResults { page, summary, suite_errors }))
}

/// Record a result by hand; 200 if its token has been sent before
#[utoipa::path(post, path = "/runs/{key}/results", tag = "results", responses((status = 201, body = Row)))]
async fn record(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(recording): Json<Recording>,
) -> Result<(StatusCode, Json<Row>)> {
    let (row, is_new) = by_hand::record(&access, &key, recording).await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(row)))
}

/// Take a case's newest revision into a run that it joined earlier
#[utoipa::path(put, path = "/runs/{key}/cases/{case}", tag = "runs", responses((status = 204)))]
async fn take_newest_revision(
    access: Access,
    Path((_project, run, case)): Path<(String, String, String)>,
) -> Result<StatusCode> {
    by_hand::take_newest_revision(&access, &run, &case).await.map(|()| StatusCode::NO_CONTENT)
}

/// Start a run for each environment, from a plan, a procedure, a filter, a requirement, failures, or what needs retesting
#[utoipa::path(post, path = "/runs/start", tag = "runs", responses((status = 201, body = Listing<Started>)))]
async fn start_runs(
    access: Access,
    Json(start): Json<Start>,
) -> Result<(StatusCode, Json<Listing<Started>>)> {
    let items = start::start(&access, &start).await?;
    Ok((
        if start.dry_run { StatusCode::OK } else { StatusCode::CREATED },
        Json(Listing { total: items.len(), items, next: None }),
    ))
}

/// List a run's lines: each case or variant, with its tester and how it stands
#[utoipa::path(get, path = "/runs/{key}/lines", tag = "runs", params(LineFilter, Paging), responses((status = 200, body = Listing<Shown>)))]
async fn lines(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(filter): Query<LineFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Shown>>> {
    Lines::of(&access, items::get(&access, Some(Kind::Run), &key).await?.id, &filter)
        .await?
        .page(&paging)
        .map(Json)
}

/// Assign lines to a tester, or divide them among several
#[utoipa::path(post, path = "/runs/{key}/assignments", tag = "runs", responses((status = 204)))]
async fn assign_lines(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(assignment): Json<Assignment>,
) -> Result<StatusCode> {
    assign::assign(&access, &key, &assignment).await.map(|()| StatusCode::NO_CONTENT)
}

/// Give many lines one outcome, all or none; the answer is the run's progress
#[utoipa::path(post, path = "/runs/{key}/bulk-results", tag = "results", responses((status = 201, body = Progress)))]
async fn record_many(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(bulk): Json<BulkRecording>,
) -> Result<(StatusCode, Json<Progress>)> {
    by_hand::record_many(&access, &key, bulk).await?;
    Ok((
        StatusCode::CREATED,
        Json(progress::of_run(&access, items::get(&access, Some(Kind::Run), &key).await?.id).await?),
    ))
}

/// Read a run's log, newest first; its remarks and anomalies are written as comments
#[utoipa::path(get, path = "/runs/{key}/log", tag = "runs", params(Paging), responses((status = 200, body = Listing<LogEntry>)))]
async fn entries(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<LogEntry>>> {
    let run = items::get(&access, Some(Kind::Run), &key).await?.id;
    log::entries(&access, &crate::graph::now(&access).await?, run, true, &paging).await.map(Json)
}

/// Close a run, so that it takes no more results
#[utoipa::path(put, path = "/runs/{key}/closed", tag = "runs", responses((status = 204)))]
async fn close(access: Access, Path(Key { key }): Path<Key>) -> Result<StatusCode> {
    super::set_closed(&access, &key, true).await.map(|()| StatusCode::NO_CONTENT)
}

/// Reopen a run
#[utoipa::path(delete, path = "/runs/{key}/closed", tag = "runs", responses((status = 204)))]
async fn reopen(access: Access, Path(Key { key }): Path<Key>) -> Result<StatusCode> {
    super::set_closed(&access, &key, false).await.map(|()| StatusCode::NO_CONTENT)
}
