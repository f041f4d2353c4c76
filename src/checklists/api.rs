use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Checklist;
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, set))
}

/// List the checklists for reviews
#[utoipa::path(get, path = "/checklists", tag = "inspections", params(Paging), responses((status = 200, body = Listing<Checklist>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Checklist>>> {
    paging
        .slice(super::list(&mut *access.connection().await?, access.project_id()).await?, |checklist| {
            checklist.name.clone()
        })
        .map(Json)
}

/// Add or replace a checklist
#[utoipa::path(put, path = "/checklists", tag = "inspections", responses((status = 200, body = Checklist)))]
async fn set(access: Access, Json(checklist): Json<Checklist>) -> Result<Json<Checklist>> {
    super::set(&access, checklist).await.map(Json)
}
