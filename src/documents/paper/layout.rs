//! From the document model to elements of paper.

use chrono::Utc;

use super::{BarPart, Element, Line, Paper, Span, markdown};
use crate::documents::Document;
use crate::documents::model::{Block, Cell, Style};
use crate::projects::Access;
use crate::text;
use crate::verdicts::Verdict;

impl Paper {
    /// A paper with nothing on it yet. `identity` is followed by the time.
    pub fn new(access: &Access, kind: &str, title: &str, identity: &str) -> Self {
        Self {
            project: access.project().name.clone(),
            kind: kind.to_owned(),
            title: text::cut_middle(title, 300, "…").into_owned(),
            identity: format!("{identity} · printed {}", Utc::now().format("%-d %b %Y, %H:%M UTC")),
            wide: false,
            front: vec![],
            body: vec![],
        }
    }
}

/// One document, and then those that belong with it.
pub fn paper(access: &Access, first: &Document, others: &[Document]) -> Paper {
    let mut paper = Paper::new(
        access,
        &first.kind,
        &first.title,
        &format!("{}, revision {} · {}", first.key, first.revision, first.standing()),
    );
    paper.front = first.front.iter().flat_map(|front| block(access, front)).collect();
    for document in [first].into_iter().chain(others) {
        let level = if others.is_empty() { 1 } else { 2 };
        if level == 2 {
            paper.body.push(Element::Heading {
                level: 1,
                text: format!(
                    "{} {} ({})",
                    document.key,
                    text::cut_middle(&document.title, 200, "…"),
                    document.standing()
                ),
            });
        }
        for (section, number) in document.sections.iter().zip(1..) {
            paper.body.push(Element::Heading { level, text: format!("{number}  {}", section.title) });
            if section.text.is_empty() && section.blocks.is_empty() {
                paper
                    .body
                    .push(Element::paragraph(vec![Span { italic: true, ..Span::plain("Not written.") }]));
            }
            paper.body.extend(markdown::elements(&section.text, &access.app().url));
            paper.body.extend(section.blocks.iter().flat_map(|derived| block(access, derived)));
        }
    }
    paper
}

pub fn block(access: &Access, block: &Block) -> Vec<Element> {
    let caption = |text: &str| Element::Heading { level: 3, text: text.to_owned() };
    let plain = |text: &str| Line::new(vec![Span::plain(text)]);
    let line = |cells: &[Cell]| {
        Line::new(cells.iter().map(|cell| spans(access, cell)).collect::<Vec<_>>().join(&Span::plain(" ")))
    };
    match block {
        Block::Headline { text, good } => vec![Element::paragraph(vec![Span {
            text: text.clone(),
            ..status(if *good { "met" } else { "unmet" })
        }])],
        Block::Sentence { text } => vec![Element::paragraph(vec![Span::plain(text)])],
        Block::Facts { facts } => vec![Element::table(
            vec![],
            facts.iter().map(|fact| vec![plain(&fact.label), line(&fact.values)]).collect(),
        )],
        Block::Counts { counts, .. } if counts.total() == 0 => vec![],
        Block::Counts { caption: text, counts, .. } => {
            let part = |(verdict, count): (Verdict, usize)| BarPart {
                colour: colours(&verdict.to_string()).1,
                width: count.max(counts.total() / 80),
            };
            let legend = counts.present().map(|(verdict, count)| Span {
                text: format!("{} {count}", verdict.label()),
                ..status(&verdict.to_string())
            });
            let legend = legend.map(|span| vec![span]).collect::<Vec<_>>().join(&Span::plain("  ·  "));
            vec![
                caption(text),
                Element::Bar { parts: counts.present().map(part).collect() },
                Element::paragraph(legend),
            ]
        }
        Block::Table { caption: text, columns, rows, more } => {
            let rows = rows.iter().map(|row| row.chunks(1).map(line).collect()).collect();
            let table = Element::table(columns.iter().map(|column| plain(column)).collect(), rows);
            let caption = (!text.is_empty()).then(|| caption(text));
            caption
                .into_iter()
                .chain([table])
                .chain(more.iter().map(|more| Element::paragraph(spans(access, more))))
                .collect()
        }
    }
}

fn spans(access: &Access, cell: &Cell) -> Vec<Span> {
    let site = &access.app().url;
    let span = match cell.style {
        Style::Markdown => return markdown::inline(&cell.text, site),
        Style::Status => status(&cell.text),
        Style::Time => Span::plain(cell.instant().format("%-d %b %Y, %H:%M UTC").to_string()),
        Style::Plain | Style::Key => Span::plain(&cell.text),
    };
    vec![Span { link: cell.path.as_ref().map(|path| format!("{site}{}", access.path(path))), ..span }]
}

fn status(name: &str) -> Span {
    Span { bold: true, colour: Some(colours(name).0), ..Span::plain(text::label(name)) }
}

/// A status's colours for text and for a fill, as in the light theme of `static/base.css`.
fn colours(status: &str) -> (&'static str, &'static str) {
    match status {
        "passed" | "met" | "signed" => ("136c34", "2f9e55"),
        "failed" | "error" | "unmet" | "rejected" => ("b0231a", "d9402f"),
        "blocked" => ("6332b0", "8b5ad6"),
        "stale" | "lacking_data" => ("7d5200", "e5ab25"),
        "uncovered" => ("485263", "e4e7ec"),
        _ => ("485263", "b7bec9"),
    }
}
