use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Gate;
use crate::app::App;
use crate::changes::Instant;
use crate::error::{Error, Result};
use crate::items::Key;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::web::{Here, Json, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct GateQuery {
    /// With none, each test counts by its newest results.
    build: Option<String>,
    #[param(value_type = Option<String>, format = DateTime)]
    at: Option<Instant>,
    /// The name of a baseline, in place of `at`.
    baseline: Option<String>,
}

impl GateQuery {
    pub fn scope(self, plan: String) -> ScopeQuery {
        ScopeQuery {
            plan: Some(plan),
            build: self.build,
            at: self.at,
            baseline: self.baseline,
            ..ScopeQuery::default()
        }
    }
}

/// Whether the plan's exit criteria are met
#[utoipa::path(get, path = "/plans/{key}/gate", tag = "plans", params(GateQuery), responses((status = 200, body = Gate)))]
async fn show(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(query): Query<GateQuery>,
    here: Here,
) -> Result<Json<Gate>> {
    // Elsewhere an empty value is none. Here an unset variable in a pipeline would have other builds' results judged.
    if query.build.is_none() && here.has("build") {
        return Err(Error::field("build", "This is empty. Name the build, or leave the parameter out."));
    }
    Gate::load(&access, &query.scope(key)).await.map(Json)
}
