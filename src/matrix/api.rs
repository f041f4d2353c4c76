use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::cases::{CaseFilter, CaseRow, Cases};
use super::export::Export;
use super::{Matrix, RequirementRow, VerdictFilter};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::results::suite_errors::SuiteError;
use crate::verdicts::{ScopeQuery, Tally};
use crate::web::{Json, Listing, Paging, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(by_requirement)).routes(routes!(by_case))
}

#[derive(Serialize, ToSchema)]
struct ByRequirement {
    #[serde(flatten)]
    #[schema(inline)]
    page: Listing<RequirementRow>,
    /// All the scope's requirements, without headings.
    summary: Tally,
    /// Those that stand in the scope.
    suite_errors: Vec<SuiteError>,
}

/// The requirements in tree order, each with its verdict, its cases, and the reason
#[utoipa::path(
    get, path = "/matrix", tag = "matrix", params(ScopeQuery, VerdictFilter, Export, Paging),
    responses((status = 200, content((ByRequirement = "application/json"), (String = "text/csv"), ("application/pdf"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"))))
)]
async fn by_requirement(
    access: Access,
    Query(scope): Query<ScopeQuery>,
    Query(filter): Query<VerdictFilter>,
    Query(export): Query<Export>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let matrix = Matrix::load(&access, &scope, paging.pinned_change()?).await?;
    if let Some(file) = export.file(&access, &scope, &matrix, &filter, &paging).await? {
        return Ok(file);
    }
    let (page, suite_errors) =
        (matrix.page(&access, &filter, &paging).await?, matrix.evaluation.suite_errors(&access).await?);
    Ok(Json(ByRequirement { page, summary: matrix.summary, suite_errors }).into_response())
}

#[derive(Serialize, ToSchema)]
struct ByCase {
    #[serde(flatten)]
    #[schema(inline)]
    page: Listing<CaseRow>,
    /// All the scope's cases.
    summary: Tally,
}

/// The cases, worst first, each with its cells
#[utoipa::path(get, path = "/matrix/cases", tag = "matrix", params(ScopeQuery, VerdictFilter, CaseFilter, Paging), responses((status = 200, body = ByCase)))]
async fn by_case(
    access: Access,
    Query(scope): Query<ScopeQuery>,
    Query(verdict): Query<VerdictFilter>,
    Query(filter): Query<CaseFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<ByCase>> {
    let matrix = Matrix::load(&access, &scope, paging.pinned_change()?).await?;
    let cases = Cases::of(&matrix);
    Ok(Json(ByCase { page: cases.page(&access, &verdict, &filter, &paging).await?, summary: cases.tally() }))
}
