//! A document as a file.

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Document;
use super::paper::{self, docx, pdf};
use super::version::Version;
use crate::error::{Error, Result};
use crate::items::{self, Item, Kind, store};
use crate::links::{self, Listed};
use crate::projects::Access;
use crate::web::{Json, Paging, assets, download, filters};

const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
const DOCUMENT_LIMIT: usize = 1_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Rendering {
    /// It is `json` by default.
    #[param(inline)]
    pub format: Option<Format>,
    /// For a plan as `pdf` or `docx`: also its designs, their cases and procedures, its transmittals and its summaries.
    #[serde(default)]
    #[param(required = false)]
    whole: bool,
    /// The id of a review, for the version that it froze. By default, the newest revision is frozen if it is in review or approved.
    review: Option<i32>,
    /// The newest revision with the figures as they are now, even if it is in review or approved.
    #[serde(default)]
    #[param(required = false)]
    live: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    Html,
    Pdf,
    Docx,
}

pub async fn read(access: &Access, kind: Kind, key: &str, rendering: &Rendering) -> Result<(Item, Version)> {
    if !kind.is_document() {
        return Err(Error::NotFound(format!("A {kind} is not one of the eight documents.")));
    }
    let item = items::get(access, Some(kind), key).await?;
    let version = Version::read(access, &item, rendering.review, rendering.live).await?;
    Ok((item, version))
}

pub async fn file(
    access: &Access,
    item: &Item,
    document: Document,
    rendering: &Rendering,
) -> Result<Response> {
    let format = rendering.format.unwrap_or(Format::Json);
    if rendering.whole && (item.kind != Kind::Plan || !matches!(format, Format::Pdf | Format::Docx)) {
        return Err(Error::field("whole", "Only a plan, as pdf or docx, can be exported whole."));
    }
    let others = if rendering.whole { belonging_to(access, item).await? } else { vec![] };
    let named = |ending: &str, content_type| download(&format!("{}.{ending}", item.key), content_type, false);
    Ok(match format {
        Format::Json => Json(document).into_response(),
        Format::Html => {
            let policy =
                [(header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'")];
            (named("html", "text/html; charset=utf-8"), policy, standalone(access, document)?).into_response()
        }
        Format::Pdf => {
            (named("pdf", "application/pdf"), pdf::render(&paper::paper(access, &document, &others)).await?)
                .into_response()
        }
        Format::Docx => {
            let paper = paper::paper(access, &document, &others);
            (named("docx", DOCX), access.app().compute(move || docx::render(&paper)).await?).into_response()
        }
    })
}

/// One HTML file that needs no other.
pub fn standalone(access: &Access, document: Document) -> Result<String> {
    Ok(Standalone {
        document,
        base: format!("{}{}", access.app().url, access.path("")),
        style: assets::style_sheet(),
    }
    .render()?)
}

#[derive(Template)]
#[template(path = "documents/standalone.html")]
struct Standalone {
    document: Document,
    base: String,
    style: String,
}

/// A plan's documents, in the standard's order.
async fn belonging_to(access: &Access, plan: &Item) -> Result<Vec<Document>> {
    let relations = [
        (Kind::Design, "plan"),
        (Kind::Design, "cases"),
        (Kind::Procedure, "design"),
        (Kind::Transmittal, "plan"),
        (Kind::Summary, "plan"),
    ];
    let relations = relations.map(|(kind, field)| links::field_relation(kind, field));
    let mut found = linked(access, plan, &relations).await?;
    for index in 0..found.len() {
        if found[index].kind == Kind::Design {
            let more = linked(access, &found[index], &relations).await?;
            found.extend(more);
        }
    }
    found.retain(|item| item.id != plan.id);
    found.sort_by_cached_key(|item| (item.kind as u8, items::keys::sort_key(&item.key)));
    found.dedup_by_key(|item| item.id);
    if found.len() > DOCUMENT_LIMIT {
        return Err(Error::TooLarge(format!(
            "{} has over {DOCUMENT_LIMIT} documents, which is too many for one file.",
            plan.key
        )));
    }
    let mut documents = Vec::new();
    for item in &found {
        documents.push(Version::read(access, item, None, false).await?.document);
    }
    Ok(documents)
}

async fn linked(access: &Access, item: &Item, relations: &[String]) -> Result<Vec<Item>> {
    let links = links::list(access, item, Listed::All, &Paging::everything()).await?.items;
    let ids: Vec<i32> =
        links.iter().filter(|link| relations.contains(&link.relation)).map(|link| link.item.id).collect();
    store::load(access.project_id(), &mut *access.connection().await?, &ids).await
}
