use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::search::SearchFilter;
use super::views::{self, NewView, View};
use super::{ListQuery, Listed};
use crate::app::App;
use crate::error::Result;
use crate::items::schema::{self, AnyItemList};
use crate::items::{Kind, Reference};
use crate::projects::Access;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list))
        .routes(routes!(search))
        .routes(routes!(list_views, save_view))
        .routes(routes!(remove_view))
}

/// List, filter or export them; `q` takes words, and terms such as `priority:high`
#[utoipa::path(get, path = "/{collection}", tag = "items", params(ListQuery, Paging), responses((status = 200, body = AnyItemList)))]
async fn list(
    access: Access,
    kind: Kind,
    Query(query): Query<ListQuery>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let listed = Listed::of(&access, kind).await?;
    if let Some(file) = listed.file(&query, &paging).await? {
        return Ok(file);
    }
    listed.chosen_columns(&query)?;
    let page = listed.page(&query, &paging).await?;
    let items = listed
        .items(&page.items)
        .await?
        .into_iter()
        .map(|item| schema::present(item, &listed.glossary, true));
    Ok(Json(page.with(items.collect::<Result<_>>()?)).into_response())
}

/// Search every kind of item, by key, words or parts of words
#[utoipa::path(get, path = "/search", tag = "projects", params(SearchFilter, Paging), responses((status = 200, body = Listing<Reference>)))]
pub async fn search(
    access: Access,
    Query(filter): Query<SearchFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Reference>>> {
    super::search::search(&access, &filter, &paging).await.map(Json)
}

/// List the saved views of their list
#[utoipa::path(get, path = "/views/{collection}", tag = "items", params(Paging), responses((status = 200, body = Listing<View>)))]
async fn list_views(access: Access, kind: Kind, Query(paging): Query<Paging>) -> Result<Json<Listing<View>>> {
    paging.slice(views::list(&access, kind).await?, |view| view.name.clone()).map(Json)
}

/// Save a view for the whole project, or replace one of yours
#[utoipa::path(put, path = "/views/{collection}", tag = "items", responses((status = 200, body = View)))]
async fn save_view(access: Access, kind: Kind, Json(new): Json<NewView>) -> Result<Json<View>> {
    views::save(&access, kind, new).await.map(Json)
}

/// Remove a view (its author, or managers)
#[utoipa::path(delete, path = "/views/{collection}/{name}", tag = "items", responses((status = 204)))]
async fn remove_view(
    access: Access,
    kind: Kind,
    Path((_project, _collection, name)): Path<(String, String, String)>,
) -> Result<StatusCode> {
    views::remove(&access, kind, &name).await.map(|()| StatusCode::NO_CONTENT)
}
