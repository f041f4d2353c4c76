//! From the document model to elements of paper.

use chrono::Utc;

use super::{BarPart, Element, Line, Paper, Part, Span, markdown};
use crate::approvals::State;
use crate::charts::{Mark, colours, diagram};
use crate::documents::Document;
use crate::documents::model::{Block, Cell, Style};
use crate::projects::Access;
use crate::text;
use crate::verdicts::{Tally, Verdict};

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
            parts: vec![],
            pictures: vec![],
        }
    }
}

/// One document, and then those that belong with it.
pub fn paper(access: &Access, first: &Document, others: &[Document]) -> Paper {
    let drafts =
        others.iter().filter(|other| !matches!(other.state, State::Approved | State::Superseded)).count();
    let company = match others.len() {
        0 => String::new(),
        count => format!(" · with {}, of which {drafts} in draft", text::counted(count, "more document")),
    };
    let mut paper = Paper::new(access, &first.kind, &first.title, &(first.identity() + &company));
    let blocks =
        |blocks: &[Block]| blocks.iter().flat_map(|derived| block(access, derived)).collect::<Vec<_>>();
    (paper.project, paper.front) = (first.project.clone(), blocks(&first.front));
    for document in [first].into_iter().chain(others) {
        let (level, mut body) = (if others.is_empty() { 1 } else { 2 }, Vec::new());
        if level == 2 {
            let title = text::cut_middle(&document.title, 200, "…");
            body.push(Element::Heading {
                level: 1,
                text: format!("{} {title} ({})", document.key, document.standing()),
            });
            body.extend(blocks(&document.front));
        }
        for (section, number) in document.sections.iter().zip(1..) {
            body.push(Element::Heading { level, text: format!("{number}  {}", section.title) });
            if section.is_empty() {
                body.push(Element::paragraph(vec![Span { italic: true, ..Span::plain("Not written.") }]));
            }
            body.extend(markdown::elements(&section.text, access));
            body.extend(blocks(&section.blocks));
        }
        paper.parts.push(Part { identity: document.identity(), kind: document.kind.clone(), body });
    }
    paper
}

fn bar(counts: &Tally, labels: Option<[Line; 2]>) -> Element {
    let part = |(verdict, count): (Verdict, usize)| BarPart {
        colour: colours(&verdict.to_string()).1,
        width: count.max(counts.total() / 80),
    };
    Element::Bar { parts: counts.present().map(part).collect(), labels }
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
        Block::Prose { text } => markdown::elements(text, access),
        Block::Chart { caption: text, groups } => {
            let figure = |counts: &Tally| plain(&format!("{} of {} passed", counts.passed, counts.total()));
            let bars = groups.iter().map(|group| {
                bar(&group.counts, Some([Line::new(spans(access, &group.name)), figure(&group.counts)]))
            });
            [caption(text)].into_iter().chain(bars).collect()
        }
        Block::Plot { chart } => {
            let legend = chart.legend().into_iter().flat_map(|series| {
                let sign = match series.mark {
                    Mark::Line => "—",
                    Mark::Dashes => "- -",
                    Mark::Dot => "●",
                    _ => "■",
                };
                let sign = Span { bold: true, colour: Some(colours(&series.tone).1), ..Span::plain(sign) };
                [sign, Span::plain(format!(" {}    ", series.name))]
            });
            let only = chart
                .series
                .first()
                .filter(|_| chart.legend().is_empty())
                .map(|series| format!("{}. ", series.name));
            let mut lines = block.sheet().into_iter().flat_map(|(_, lines)| lines);
            let mut next = || lines.next().map(|line| line.iter().map(|cell| plain(cell)).collect());
            let data = Element::table(next().unwrap_or_default(), std::iter::from_fn(next).collect());
            let legend = Line::new(
                legend
                    .chain([Span::plain(format!(
                        "{}By {}",
                        only.unwrap_or_default(),
                        text::fold(&chart.across)
                    ))])
                    .collect(),
            );
            vec![
                caption(&chart.title),
                Element::Drawing { svg: chart.svg(None).to_string(), legend, data: data.into() },
            ]
        }
        Block::Diagram { diagram } => {
            let name = |node: &usize| plain(diagram.nodes.get(*node).map_or("", String::as_str));
            let rows = diagram.edges.iter().map(|(from, to, label)| vec![name(from), name(to), plain(label)]);
            let data = Element::table(["From", "To", "On"].map(plain).into(), rows.collect()).into();
            Vec::from_iter(diagram::svg(diagram).map(|svg| Element::Drawing {
                svg,
                legend: Line::default(),
                data,
            }))
        }
        Block::Facts { facts } => vec![Element::table(
            vec![],
            facts.iter().map(|fact| vec![plain(&fact.label), line(&fact.values)]).collect(),
        )],
        Block::Counts { counts, .. } if counts.total() == 0 => vec![],
        Block::Counts { caption: text, counts, .. } => {
            let legend = counts.present().map(|(verdict, count)| Span {
                text: format!("{} {count}", verdict.label()),
                ..status(&verdict.to_string())
            });
            let legend = legend.map(|span| vec![span]).collect::<Vec<_>>().join(&Span::plain("  ·  "));
            vec![caption(text), bar(counts, None), Element::paragraph(legend)]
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
        Style::Markdown => return markdown::inline(&cell.text, access),
        Style::Status => status(&cell.text),
        Style::Time => Span::plain(cell.instant().format("%-d %b %Y, %H:%M UTC").to_string()),
        Style::Plain | Style::Key => Span::plain(&cell.text),
    };
    vec![Span { link: cell.path.as_ref().map(|path| format!("{site}{}", access.path(path))), ..span }]
}

fn status(name: &str) -> Span {
    Span { bold: true, colour: Some(colours(name).0), ..Span::plain(text::label(name)) }
}
