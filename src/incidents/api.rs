use axum::http::StatusCode;
use serde_json::{Map, Value};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::raise::{self, Similar};
use crate::app::App;
use crate::error::Result;
use crate::items::{Content, Kind, save, schema};
use crate::projects::Access;
use crate::results::ResultId;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(raise_new)).routes(routes!(similar)).routes(routes!(seen_again))
}

/// Raise an incident that is filled in from a result; fields in the body replace those filled in
#[utoipa::path(post, path = "/results/{id}/incident", tag = "results", request_body = Object, responses((status = 201, body = ref("#/components/schemas/Incident"))))]
async fn raise_new(
    access: Access,
    Path((_project, id)): Path<(String, ResultId)>,
    Json(fields): Json<Map<String, Value>>,
) -> Result<(StatusCode, Json<Value>)> {
    let content = Content(raise::draft(&access, id).await?.patched(fields));
    Ok((
        StatusCode::CREATED,
        Json(schema::whole(&access, save::create(&access, Kind::Incident, content.into()).await?).await?),
    ))
}

/// List the known incidents that a result may show
#[utoipa::path(get, path = "/results/{id}/incidents", tag = "results", params(Paging), responses((status = 200, body = Listing<Similar>)))]
async fn similar(
    access: Access,
    Path((_project, id)): Path<(String, ResultId)>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Similar>>> {
    paging.slice(raise::similar(&access, id).await?, |similar| similar.title.clone()).map(Json)
}

/// Say that a result shows a known incident; one that was fixed is reopened
#[utoipa::path(post, path = "/results/{id}/incidents/{key}", tag = "results", responses((status = 200, body = ref("#/components/schemas/Incident"))))]
async fn seen_again(
    access: Access,
    Path((_project, id, key)): Path<(String, ResultId, String)>,
) -> Result<Json<Value>> {
    schema::whole(&access, raise::seen_again(&access, id, &key).await?).await.map(Json)
}
