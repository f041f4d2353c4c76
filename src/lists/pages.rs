use std::collections::HashMap;

use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use serde::Deserialize;

use super::catalog::Entry;
use super::columns::{Column, Source};
use super::head::{self, Head};
use super::search::SearchFilter;
use super::table::Row;
use super::views::{self, NewView};
use super::{ListQuery, Listed};
use crate::app::App;
use crate::error::{Error, Result};
use crate::folders::{self, pages::Tree};
use crate::items::fields::Widget;
use crate::items::glossary::Spelling;
use crate::items::{Kind, Reference, store};
use crate::projects::Access;
use crate::runs::{self, Progress};
use crate::web::{Form, Frame, Here, Listing, Paging, Query, filters, redirect};
use crate::{incidents, matrix, text};

/// Before anyone chooses, a list shows those of these that its rows have values in.
const USUAL_COLUMNS: &str = "folder priority owner tag verdict status severity assignee level build environment branch plan parent design fixed_in saved";

pub fn routes() -> Router<App> {
    Router::new()
        .route("/search", get(search))
        .route("/suggestions", get(super::api::search))
        .route("/views/{collection}", post(save_view))
        .route("/views/{collection}/remove", post(remove_view))
        .route("/{collection}", get(list))
}

#[derive(Template, WebTemplate)]
#[template(path = "lists/list.html")]
struct ListPage {
    frame: Frame,
    here: Here,
    head: Head,
    /// For cases.
    tree: Option<Tree>,
    columns: Vec<Column>,
    rows: Listing<Row>,
    progress: HashMap<i32, Progress>,
}

impl ListPage {
    /// How a column orders the list now, and the address that orders by it or turns that round.
    fn sorting(&self, column: &Column) -> (&'static str, String) {
        let (name, reversed) = (&column.name, format!("-{}", column.name));
        match self.here.get("sort") {
            sort if sort == name => ("ascending", self.here.with("sort", reversed)),
            sort if sort == reversed => ("descending", self.here.with("sort", "")),
            _ => ("none", self.here.with("sort", name)),
        }
    }
}

async fn list(
    access: Access,
    kind: Kind,
    here: Here,
    Query(query): Query<ListQuery>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let listed = Listed::of(&access, kind).await?;
    if let Some(address) = head::tidy_address(&listed, &here) {
        return Ok(redirect(&address).into_response());
    }
    if let Some(file) = listed.file(&query, &paging).await? {
        return Ok(file);
    }
    let title = if kind == Kind::Summary { "Summary reports".into() } else { text::label(kind.collection()) };
    let frame = Frame::new(&access, &title, &format!("/{}", kind.collection()));
    if kind == Kind::Requirement
        && !query.archived
        && paging.q.is_none()
        && query.sort.is_none()
        && query.columns.is_none()
    {
        let head = Head::new(&listed, &query, "", &[], listed.catalog.current().count()).await?;
        return Ok(matrix::tree_page::page(&access, frame, here, head, paging).await?.into_response());
    }
    let chosen =
        async { Ok::<_, Error>((listed.page(&query, &paging).await?, listed.chosen_columns(&query)?)) };
    let ((page, chosen), problem) = match chosen.await {
        Ok(chosen) => (chosen, None),
        Err(Error::InvalidField { detail, .. }) => {
            ((Listing { items: vec![], total: 0, next: None }, None), Some(detail))
        }
        Err(error) => return Err(error),
    };
    let columns = chosen.unwrap_or_else(|| usual_columns(&listed, &page.items));
    let head = Head { problem, ..Head::new(&listed, &query, paging.words(), &columns, page.total).await? };
    if kind == Kind::Incident && here.get("view") == "board" && head.problem.is_none() {
        return Ok(incidents::board::page(&listed, frame, here, head).await?.into_response());
    }
    let runs: Vec<i32> = page.items.iter().filter(|_| kind == Kind::Run).map(|entry| entry.id).collect();
    let page = ListPage {
        progress: runs::progress::stored(&access, &runs).await?,
        tree: if kind == Kind::Case { Some(folders::pages::tree(&listed, &here).await?) } else { None },
        rows: page.with(listed.rows(&page.items, &columns, Spelling::Name).await?),
        columns: columns.into_iter().cloned().collect(),
        frame,
        here,
        head,
    };
    Ok(page.into_response())
}

fn usual_columns<'a>(listed: &'a Listed, rows: &[&Entry]) -> Vec<&'a Column> {
    let is_used = |column: &Column| {
        column.stored().is_none_or(|(name, _)| rows.iter().any(|row| row.value(name).is_some()))
    };
    let is_usual = |column: &Column| {
        USUAL_COLUMNS.split(' ').any(|name| name == column.name)
            && !(listed.kind == Kind::Case && ["level", "saved"].contains(&column.name.as_str()))
    };
    listed
        .columns
        .iter()
        .filter(|column| {
            matches!(column.source, Source::Key | Source::Title) || is_usual(column) && is_used(column)
        })
        .collect()
}

async fn save_view(access: Access, kind: Kind, Form(new): Form<NewView>) -> Result<Redirect> {
    let view = views::save(&access, kind, new).await?;
    Ok(redirect(&format!("{}/{}?{}", access.path(""), kind.collection(), view.query)))
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

async fn remove_view(
    access: Access,
    kind: Kind,
    here: Here,
    Form(Named { name }): Form<Named>,
) -> Result<Redirect> {
    views::remove(&access, kind, &name).await.map(|()| here.back(&access.path("")))
}

#[derive(Template, WebTemplate)]
#[template(path = "lists/search.html")]
struct SearchPage {
    frame: Frame,
    here: Here,
    found: Listing<Reference>,
}

async fn search(
    access: Access,
    here: Here,
    Query(filter): Query<SearchFilter>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let by_key =
        store::resolve(access.project_id(), &mut *access.connection().await?, &[paging.words()]).await?;
    if let Some(item) = by_key.values().next().filter(|_| here.get("all").is_empty()) {
        return Ok(redirect(&access.path(&item.path())).into_response());
    }
    let found = super::search::search(&access, &filter, &paging).await?;
    Ok(SearchPage { frame: Frame::new(&access, "Search", "/search"), here, found }.into_response())
}
