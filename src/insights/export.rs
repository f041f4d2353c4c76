//! Panels as files.

use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Inquiry, Panel};
use crate::documents::model::Block;
use crate::documents::paper::{self, Element, Paper, Part, Span, pdf};
use crate::documents::workbook;
use crate::error::{Error, Result};
use crate::web::download;

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    Csv,
    Pdf,
}

/// The file, if one was asked for.
pub async fn file(inquiry: &Inquiry<'_>, panels: &[Panel]) -> Result<Option<Response>> {
    let (access, question) = (inquiry.records.access, &inquiry.question);
    let name = |what: &str| format!("{}-{}", access.project().key, what.to_lowercase().replace(' ', "-"));
    Ok(Some(match (question.format, panels) {
        (None | Some(Format::Json), _) => return Ok(None),
        (Some(Format::Pdf), _) => {
            let headers = download(&(name(inquiry.subject.title()) + ".pdf"), "application/pdf", false);
            (headers, pdf::render(&on_paper(inquiry, panels)).await?).into_response()
        }
        (Some(Format::Csv), [panel]) => {
            let place = question.table.unwrap_or(1).checked_sub(1);
            let sheet = place.and_then(|place| panel.blocks.iter().filter_map(Block::sheet).nth(place));
            let missing = || {
                Error::field(
                    "table",
                    format!("This panel has {} now.", crate::text::counted(panel.captions().len(), "table")),
                )
            };
            workbook::respond(
                access.app(),
                &name(panel.name),
                String::new(),
                sheet.ok_or_else(missing)?.1,
                true,
            )
            .await?
        }
        (Some(Format::Csv), _) => {
            return Err(Error::field("panel", "Name the panel that the CSV file is of."));
        }
    }))
}

fn on_paper(inquiry: &Inquiry, panels: &[Panel]) -> Paper {
    let (access, kind) = (inquiry.records.access, inquiry.subject.title());
    let title = inquiry.matrix.plan().map_or(&*access.project().name, |plan| &plan.outline.title);
    let build = inquiry
        .scope
        .build
        .as_ref()
        .map_or("Each test's newest results".into(), |build| format!("Build {build}"));
    let as_of = inquiry.records.graph.moment.time.format("%-d %b %Y, %H:%M UTC");
    let mut paper = Paper::new(access, kind, title, &format!("{build}, as of {as_of}"));
    let elements = |panel: &Panel| {
        let state = panel
            .state
            .filter(|_| panel.name != "readiness")
            .map(|state| format!(": {}", state.to_string().replace('_', " ")));
        let mut elements =
            vec![Element::Heading { level: 1, text: panel.title.clone() + &state.unwrap_or_default() }];
        elements.push(Element::paragraph(vec![Span::plain(&panel.sentence)]));
        for block in &panel.blocks {
            let is_own_title = |element: &Element| matches!(element, Element::Heading { text, .. } if text.is_empty() || *text == panel.title);
            elements.extend(paper::block(access, block).into_iter().filter(|element| !is_own_title(element)));
        }
        elements.push(Element::paragraph(vec![Span {
            italic: true,
            colour: Some("5a6475"),
            ..Span::plain(panel.assumptions)
        }]));
        elements
    };
    // The first panel is the answer, so it stands on the title page.
    paper.front = panels.iter().take(1).flat_map(elements).collect();
    let body: Vec<Element> = panels.iter().skip(1).flat_map(elements).collect();
    paper.parts.extend((!body.is_empty()).then(|| Part {
        identity: paper.identity.clone(),
        kind: kind.into(),
        body,
    }));
    paper
}
