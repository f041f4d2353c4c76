use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::CustomField;
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, set))
}

/// List the custom fields of every kind
#[utoipa::path(get, path = "/custom-fields", tag = "projects", params(Paging), responses((status = 200, body = Listing<CustomField>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<CustomField>>> {
    let fields = super::all(&mut *access.connection().await?, access.project_id()).await?;
    paging.slice(fields, |field| format!("{} {}", field.kind, field.name)).map(Json)
}

/// Add a custom field, change its choices, or archive it (managers)
#[utoipa::path(put, path = "/custom-fields", tag = "projects", responses((status = 200, body = CustomField)))]
async fn set(access: Access, Json(field): Json<CustomField>) -> Result<Json<CustomField>> {
    super::set(&access, field).await.map(Json)
}
