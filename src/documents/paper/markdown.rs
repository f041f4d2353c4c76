//! Written text as elements of paper.

use std::mem::take;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Element, Line, Span, pictures};
use crate::projects::Access;
use crate::web::filters::markdown_events;

/// PDF readers refuse longer ones.
const LINK_LIMIT: usize = 2_000;

#[derive(Default)]
struct Reader {
    elements: Vec<Element>,
    spans: Vec<Span>,
    /// How the next text is set.
    style: Span,
    /// The lists that are open, each with its next number if it has any.
    lists: Vec<Option<u64>>,
    marker: String,
    /// The pictures that are open, each with its first span and its attachment.
    pictures: Vec<(usize, Option<i32>)>,
    header: Vec<Line>,
    rows: Vec<Vec<Line>>,
    cells: Vec<Line>,
}

pub fn elements(text: &str, access: &Access) -> Vec<Element> {
    let mut reader = Reader::default();
    for event in markdown_events(text) {
        match event {
            Event::Start(tag) => reader.start(tag, access),
            Event::End(tag) => reader.end(tag),
            Event::Text(text) => reader.push(&text),
            Event::Code(text) => {
                reader.spans.push(Span { text: text.into_string(), code: true, ..reader.style.clone() })
            }
            Event::HardBreak => reader.push("\n"),
            _ => {}
        }
    }
    reader.end_paragraph();
    reader.elements
}

/// The same as one run of text, for a cell of a table.
pub fn inline(text: &str, access: &Access) -> Vec<Span> {
    let lines = elements(text, access).into_iter().map(|element| match element {
        Element::Paragraph { line, marker, .. } if marker.is_empty() => line.spans,
        Element::Paragraph { line, marker, .. } => [vec![Span::plain(marker + " ")], line.spans].concat(),
        Element::Heading { text, .. } => vec![Span::plain(text)],
        Element::Code { line } => line.spans,
        Element::Table { header, rows, .. } => {
            let lines = [header]
                .into_iter()
                .chain(rows)
                .map(|row| row.iter().map(Line::text).collect::<Vec<_>>().join(" | "));
            vec![Span::plain(lines.collect::<Vec<_>>().join("\n"))]
        }
        Element::Bar { .. } | Element::Drawing { .. } => vec![],
    });
    lines.collect::<Vec<_>>().join(&Span::plain("\n"))
}

impl Reader {
    fn push(&mut self, text: &str) {
        self.spans.push(Span { text: text.to_owned(), ..self.style.clone() });
    }

    fn take_line(&mut self) -> Line {
        Line::new(take(&mut self.spans))
    }

    fn end_paragraph(&mut self) {
        // A list entry that is empty, or that starts with a block, still shows its marker.
        if !self.spans.is_empty() || !self.marker.is_empty() {
            let line = self.take_line();
            self.elements.push(Element::Paragraph {
                line,
                depth: self.lists.len(),
                marker: take(&mut self.marker),
            });
        }
    }

    fn start(&mut self, tag: Tag, access: &Access) {
        match tag {
            Tag::Strong => self.style.bold = true,
            Tag::Emphasis => self.style.italic = true,
            // Paper has no line through text here, and the words must not read as if they held.
            Tag::Strikethrough => self.push("[struck out: "),
            Tag::Image { dest_url, .. } => {
                self.pictures.push((self.spans.len(), pictures::attachment(access, &dest_url)))
            }
            Tag::Link { dest_url, .. } if dest_url.len() > LINK_LIMIT => {}
            Tag::Link { dest_url, .. } if dest_url.starts_with('/') => {
                self.style.link = Some(format!("{}{dest_url}", access.app().url))
            }
            Tag::Link { dest_url, .. } => {
                self.style.link = ["https://", "http://", "mailto:"]
                    .iter()
                    .any(|scheme| dest_url.starts_with(scheme))
                    .then(|| dest_url.into_string());
            }
            Tag::List(first) => {
                self.end_paragraph();
                self.lists.push(first);
            }
            Tag::Item => {
                let number = self
                    .lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, *next + 1));
                self.marker = number.map_or("•".into(), |number| format!("{number}."));
            }
            Tag::TableCell | Tag::Paragraph if self.spans.is_empty() => {}
            _ => self.end_paragraph(),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.style.bold = false,
            TagEnd::Emphasis => self.style.italic = false,
            TagEnd::Strikethrough => self.push("]"),
            TagEnd::Image => {
                let (first, attachment) = self.pictures.pop().unwrap_or_default();
                let text = format!(
                    "[picture: {}]",
                    Line::new(self.spans.split_off(first.min(self.spans.len()))).text()
                );
                self.spans.push(Span { text, attachment, ..self.style.clone() });
            }
            TagEnd::Link => self.style.link = None,
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Heading(_) | TagEnd::CodeBlock => {
                let text = self.take_line().text().trim_end().to_owned();
                self.elements.push(if tag == TagEnd::CodeBlock {
                    Element::Code { line: Line::new(vec![Span { code: true, ..Span::plain(text) }]) }
                } else {
                    Element::Heading { level: 3, text }
                });
            }
            TagEnd::TableCell => {
                let line = self.take_line();
                self.cells.push(line);
            }
            TagEnd::TableHead => self.header = take(&mut self.cells),
            TagEnd::TableRow => self.rows.push(take(&mut self.cells)),
            TagEnd::Table => self.elements.push(Element::table(take(&mut self.header), take(&mut self.rows))),
            _ => self.end_paragraph(),
        }
    }
}
