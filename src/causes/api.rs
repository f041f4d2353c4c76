use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Cause, Groups};
use crate::app::App;
use crate::error::Result;
use crate::items::Key;
use crate::projects::Access;
use crate::runs;
use crate::runs::changed::{Changed, Comparison, Difference};
use crate::runs::sheet::Sheet;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list)).routes(routes!(differences))
}

async fn sheet(access: &Access, key: &str, paging: &Paging) -> Result<(i32, Sheet)> {
    let run = runs::find(&mut *access.connection().await?, access.project_id(), key).await?.id;
    Ok((run, Sheet::load(access, run, paging.pinned_change()?).await?))
}

/// List the causes of a run's imported failures, the largest first
#[utoipa::path(get, path = "/runs/{key}/causes", tag = "results", params(Paging), responses((status = 200, body = Listing<Cause>)))]
async fn list(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Cause>>> {
    let (_, sheet) = sheet(&access, &key, &paging).await?;
    Groups::of(&access, &sheet).await?.page(&access, &sheet, &paging).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Only {
    /// Only the tests that differ in this way.
    #[param(inline)]
    difference: Option<Difference>,
}

/// List what changed against the last run on a main branch: new failures first
#[utoipa::path(get, path = "/runs/{key}/differences", tag = "results", params(Only, Paging), responses((status = 200, body = Changed)))]
async fn differences(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(only): Query<Only>,
    Query(paging): Query<Paging>,
) -> Result<Json<Changed>> {
    let (run, sheet) = sheet(&access, &key, &paging).await?;
    Comparison::of(&access, run, &sheet)
        .await?
        .page(&access, &sheet, only.difference, &paging)
        .await
        .map(Json)
}
