//! A document as a file.

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use foldhash::HashSet;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::paper::{self, docx, pdf, pictures};
use super::version::{Version, Wanted};
use super::{Document, Extent, Records, workbook};
use crate::baselines;
use crate::changes::Instant;
use crate::error::{Error, Result};
use crate::items::{self, Item, Kind};
use crate::projects::Access;
use crate::web::{Json, assets, download, filters};

const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
pub const STANDALONE_POLICY: &str = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'";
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
    /// As it stood at this instant.
    #[param(value_type = Option<String>, format = DateTime)]
    at: Option<Instant>,
    /// The name of a baseline, in place of `at`.
    baseline: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    Html,
    Pdf,
    Docx,
    /// Each of its tables, in full.
    Xlsx,
}

/// A document that was asked for.
pub struct Reading<'a> {
    records: Records<'a>,
    /// As it is now.
    pub item: Item,
    pub version: Version,
}

impl<'a> Reading<'a> {
    pub async fn of(access: &'a Access, kind: Kind, key: &str, rendering: &Rendering) -> Result<Self> {
        if rendering.whole
            && (kind != Kind::Plan || !matches!(rendering.format, Some(Format::Pdf | Format::Docx)))
        {
            return Err(Error::field("whole", "Only a plan, as pdf or docx, can be exported whole."));
        }
        let at = baselines::instant(access, rendering.baseline.as_deref(), rendering.at).await?;
        let wanted = match rendering.review {
            Some(_) if at.is_some() || rendering.live => {
                return Err(Error::field(
                    "review",
                    "A review is frozen, so it takes no `at`, `baseline` or `live`.",
                ));
            }
            Some(id) => Wanted::Review(id),
            None if rendering.live => Wanted::Live,
            None => Wanted::Standing,
        };
        let (item, records) = (items::get(access, Some(kind), key).await?, Records::at(access, at).await?);
        let version = Version::read(&records, &records.item(&item).await?, wanted).await?;
        Ok(Self { records, item, version })
    }

    pub async fn file(self, rendering: &Rendering) -> Result<Response> {
        let (access, key) = (self.records.access, self.item.key.clone());
        let named = |ending: &str, content_type| download(&format!("{key}.{ending}"), content_type, false);
        Ok(match rendering.format.unwrap_or(Format::Json) {
            Format::Json => Json(self.version.document).into_response(),
            Format::Html => {
                let policy = [(header::CONTENT_SECURITY_POLICY, STANDALONE_POLICY)];
                (
                    named("html", "text/html; charset=utf-8"),
                    policy,
                    standalone(access, self.version.document).await?,
                )
                    .into_response()
            }
            Format::Pdf => {
                (named("pdf", "application/pdf"), pdf::render(&self.paper(rendering.whole).await?).await?)
                    .into_response()
            }
            Format::Docx => {
                let paper = self.paper(rendering.whole).await?;
                (named("docx", DOCX), access.app().compute(move || docx::render(&paper)).await?)
                    .into_response()
            }
            Format::Xlsx => {
                let document = self.in_full().await?;
                (
                    named("xlsx", workbook::CONTENT_TYPE),
                    access.app().compute(move || workbook::of_document(&document)).await?,
                )
                    .into_response()
            }
        })
    }

    async fn paper(&self, whole: bool) -> Result<paper::Paper> {
        let others = if whole { belonging_to(&self.records, &self.item).await? } else { vec![] };
        pictures::load(
            self.records.access,
            paper::paper(self.records.access, &self.version.document, &others),
        )
        .await
    }

    /// A frozen document's tables are cut short, but the past never moves, so they can be worked out again.
    async fn in_full(self) -> Result<Document> {
        let records = match &self.version.review {
            Some(review) => Records::frozen_by(self.records.access, review).await?.in_full(),
            None => self.records.in_full(),
        };
        let mut document = super::compose(&records, &records.item(&self.item).await?, Extent::Whole).await?;
        (document.state, document.as_of) = (self.version.document.state, self.version.document.as_of);
        document.add_to_approvals(self.version.review.iter().flat_map(|review| review.blocks()));
        Ok(document)
    }
}

/// One HTML file that needs no other.
pub async fn standalone(access: &Access, document: Document) -> Result<String> {
    let page = Standalone {
        document,
        base: format!("{}{}", access.app().url, access.path("")),
        style: assets::style_sheet(),
    };
    pictures::embed(access, page.render()?).await
}

#[derive(Template)]
#[template(path = "documents/standalone.html")]
struct Standalone {
    document: Document,
    base: String,
    style: String,
}

/// A plan's documents, in the standard's order.
async fn belonging_to(records: &Records<'_>, plan: &Item) -> Result<Vec<Document>> {
    let below = records.documents_of(plan.id).await?;
    let cases = below
        .iter()
        .flat_map(|item| item.content.texts("cases"))
        .filter_map(|key| records.graph.find(Kind::Case, key));
    let ids: HashSet<i32> = below.iter().map(|item| item.id).chain(cases.map(|case| case.id)).collect();
    if ids.len() > DOCUMENT_LIMIT {
        return Err(Error::TooLarge(format!(
            "{} has over {DOCUMENT_LIMIT} documents, which is too many for one file.",
            plan.key
        )));
    }
    let mut documents = Vec::new();
    for item in &records.active(&Vec::from_iter(ids)).await? {
        documents.push(Version::read(records, item, Wanted::Standing).await?.document);
    }
    Ok(documents)
}
