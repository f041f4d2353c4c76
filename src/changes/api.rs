use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::trail::{self, AuditEntry, ChainCheck, TrailFilter};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list)).routes(routes!(check))
}

/// List the audit trail, newest first
#[utoipa::path(get, path = "/changes", tag = "audit trail", params(TrailFilter, Paging), responses((status = 200, body = Listing<AuditEntry>)))]
async fn list(
    access: Access,
    Query(filter): Query<TrailFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<AuditEntry>>> {
    trail::list(&access, &filter, &paging).await.map(Json)
}

/// Check the chain of hashes
#[utoipa::path(get, path = "/changes/check", tag = "audit trail", responses((status = 200, body = ChainCheck)))]
async fn check(access: Access) -> Result<Json<ChainCheck>> {
    trail::check(&access).await.map(Json)
}
