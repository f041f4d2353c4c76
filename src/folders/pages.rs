use axum::Router;
use axum::response::Redirect;
use axum::routing::post;
use serde::Deserialize;

use super::Move;
use crate::app::App;
use crate::error::Result;
use crate::lists::Listed;
use crate::lists::terms::{self, Term};
use crate::projects::Access;
use crate::web::{Form, Here, redirect};

/// A larger tree shows only the top, and the way to the open folder.
const SHOWN_WHOLE: usize = 60;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/folders", post(create))
        .route("/folders/move", post(rename))
        .route("/folders/remove", post(remove))
}

pub struct Tree {
    /// The folder that the filter names, if any.
    pub open: String,
    /// All cases, then the folders, then the cases in none.
    pub rows: Vec<Row>,
    pub paths: Vec<String>,
}

pub struct Row {
    pub name: String,
    /// None for the cases in no folder, and empty for all.
    pub path: Option<String>,
    pub depth: usize,
    pub cases: usize,
    pub address: String,
    pub is_open: bool,
    pub hides_more: bool,
}

pub async fn tree(listed: &Listed<'_>, here: &Here) -> Result<Tree> {
    let (folders, mut terms) =
        (super::list(listed.access, &listed.catalog).await?, listed.terms(here.get("q")));
    let named = terms
        .extract_if(.., |term| !term.negated && term.field.as_deref() == Some("folder"))
        .last()
        .map(|term| term.value)
        .unwrap_or_default();
    let row = |name: &str, value: &str, cases| Row {
        name: name.into(),
        path: (value != "none").then(|| value.into()),
        depth: value.matches('/').count(),
        address: here.with(
            "q",
            terms::write(terms.iter().chain((!value.is_empty()).then_some(&Term::on("folder", value)))),
        ),
        is_open: crate::text::same(value, &named),
        hides_more: false,
        cases,
    };
    let is_shown = |path: &str| {
        folders.len() <= SHOWN_WHOLE
            || path.rsplit_once('/').is_none_or(|(parent, _)| super::below(&named, parent).is_some())
    };
    let all = listed.catalog.current().count();
    let mut rows = vec![row("All cases", "", all)];
    for folder in &folders {
        match is_shown(&folder.path) {
            true => {
                rows.push(row(folder.path.rsplit('/').next().unwrap_or_default(), &folder.path, folder.cases))
            }
            false => rows.last_mut().into_iter().for_each(|last| last.hides_more = true),
        }
    }
    let loose = all
        - folders
            .iter()
            .filter(|folder| !folder.path.contains('/'))
            .map(|folder| folder.cases)
            .sum::<usize>();
    rows.extend((loose > 0 && !folders.is_empty()).then(|| row("In no folder", "none", loose)));
    Ok(Tree {
        open: if named == "none" { String::new() } else { named },
        rows,
        paths: folders.into_iter().map(|folder| folder.path).collect(),
    })
}

#[derive(Deserialize)]
struct Named {
    #[serde(default)]
    parent: String,
    path: String,
}

async fn create(access: Access, Form(Named { parent, path }): Form<Named>) -> Result<Redirect> {
    Ok(redirect(&access.path(&super::page(&super::create(&access, &format!("{parent}/{path}")).await?))))
}

async fn rename(access: Access, Form(moving): Form<Move>) -> Result<Redirect> {
    Ok(redirect(&access.path(&super::page(&super::rename(&access, &moving).await?))))
}

async fn remove(access: Access, Form(Named { path, .. }): Form<Named>) -> Result<Redirect> {
    super::remove(&access, &path).await.map(|()| redirect(&access.path("/cases")))
}
