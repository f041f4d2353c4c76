use axum::http::StatusCode;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::by_hand::{self, Recording};
use super::sheet::{Order, ResultFilter, Sheet};
use super::{Progress, incidents, progress};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Content, Key, Kind, save, schema};
use crate::projects::Access;
use crate::results::ResultId;
use crate::results::listing::Row;
use crate::results::suite_errors::{self, SuiteError};
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(results, record))
        .routes(routes!(take_newest_revision))
        .routes(routes!(raise_incident))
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
    let summary = progress::stored(&access, &[run]).await?.remove(&run).unwrap_or_default();
    let suite_errors = suite_errors::of_run(&access, run).await?;
    Ok(Json(RunResults { page, summary, suite_errors }))
}

/// Record a result by hand
#[utoipa::path(post, path = "/runs/{key}/results", tag = "results", responses((status = 201, body = Row)))]
async fn record(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(recording): Json<Recording>,
) -> Result<(StatusCode, Json<Row>)> {
    Ok((StatusCode::CREATED, Json(by_hand::record(&access, &key, recording).await?)))
}

/// Take a case's newest revision into a run that it joined earlier
#[utoipa::path(put, path = "/runs/{key}/cases/{case}", tag = "runs", responses((status = 204)))]
async fn take_newest_revision(
    access: Access,
    Path((_project, run, case)): Path<(String, String, String)>,
) -> Result<StatusCode> {
    by_hand::take_newest_revision(&access, &run, &case).await.map(|()| StatusCode::NO_CONTENT)
}

/// Raise an incident that is filled in from a result; fields in the body replace those filled in
#[utoipa::path(
    post, path = "/results/{id}/incident", tag = "results",
    request_body = Object, responses((status = 201, body = ref("#/components/schemas/Incident")))
)]
async fn raise_incident(
    access: Access,
    Path((_project, id)): Path<(String, ResultId)>,
    Json(fields): Json<Map<String, Value>>,
) -> Result<(StatusCode, Json<Value>)> {
    let content = Content(incidents::draft(&access, id).await?.0.into_iter().chain(fields).collect());
    Ok((
        StatusCode::CREATED,
        Json(schema::present(save::create(&access, Kind::Incident, content.into()).await?, false)?),
    ))
}
