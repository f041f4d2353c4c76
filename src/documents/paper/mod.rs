//! Documents laid out for paper: a flat list of elements, which PDF and DOCX each draw as it is.

pub mod docx;
mod layout;
mod markdown;
pub mod pdf;
pub mod pictures;

use serde::Serialize;

pub use layout::{block, paper};

#[derive(Serialize)]
pub struct Paper {
    pub project: String,
    pub kind: String,
    #[serde(serialize_with = "pdf::in_pieces")]
    pub title: String,
    /// Its key, revision and state, for the title page.
    pub identity: String,
    /// Whether its pages lie on their side.
    pub wide: bool,
    /// What the title page shows below the title.
    pub front: Vec<Element>,
    pub parts: Vec<Part>,
    /// PNG files.
    #[serde(skip)]
    pub pictures: Vec<Vec<u8>>,
}

/// One document, which starts on a new page.
#[derive(Serialize)]
pub struct Part {
    /// With `kind`, its running header.
    pub identity: String,
    pub kind: String,
    pub body: Vec<Element>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Element {
    /// Levels 1 and 2 are in the contents.
    Heading {
        level: usize,
        #[serde(serialize_with = "pdf::in_pieces")]
        text: String,
    },
    /// In a list, `depth` counts from 1, and an entry's first paragraph has a `marker`.
    Paragraph {
        line: Line,
        depth: usize,
        marker: String,
    },
    Code {
        line: Line,
    },
    /// In a chart, a bar stands between its name and its figure.
    Bar {
        parts: Vec<BarPart>,
        labels: Option<[Line; 2]>,
    },
    /// A chart. Where it cannot be drawn, its data stands in its place.
    Drawing {
        svg: String,
        legend: Line,
        #[serde(skip)]
        data: Box<Element>,
    },
    /// `widths` are in proportion.
    Table {
        widths: Vec<usize>,
        /// Whether the header is short enough to stand on every page.
        repeat: bool,
        header: Vec<Line>,
        rows: Vec<Vec<Line>>,
    },
}

#[derive(Serialize)]
pub struct BarPart {
    pub colour: &'static str,
    pub width: usize,
}

#[derive(Default, Serialize)]
pub struct Line {
    pub spans: Vec<Span>,
    /// Whether it starts in a script that is written from the right.
    pub rtl: bool,
}

#[derive(Clone, Default, Serialize)]
pub struct Span {
    #[serde(serialize_with = "pdf::in_pieces")]
    pub text: String,
    pub bold: bool,
    pub italic: bool,
    pub code: bool,
    /// Six hex digits.
    pub colour: Option<&'static str>,
    pub link: Option<String>,
    /// It stands in place of the text.
    pub picture: Option<Picture>,
    /// The attachment that would be its picture.
    #[serde(skip)]
    pub attachment: Option<i32>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Picture {
    /// Among the paper's.
    pub index: usize,
    /// In pixels.
    pub width: u32,
    pub height: u32,
}

impl Paper {
    pub fn spans(&mut self) -> impl Iterator<Item = &mut Span> {
        let lines = self.parts.iter_mut().flat_map(|part| &mut part.body).flat_map(|element| match element {
            Element::Paragraph { line, .. } => vec![line],
            Element::Table { header, rows, .. } => {
                header.iter_mut().chain(rows.iter_mut().flatten()).collect()
            }
            _ => vec![],
        });
        lines.flat_map(|line| &mut line.spans)
    }
}

impl Element {
    pub fn paragraph(spans: Vec<Span>) -> Self {
        Self::Paragraph { line: Line::new(spans), depth: 0, marker: String::new() }
    }

    /// A table whose columns are as wide as their text calls for.
    pub fn table(header: Vec<Line>, mut rows: Vec<Vec<Line>>) -> Self {
        let columns = rows.iter().chain([&header]).map(Vec::len).max().unwrap_or(0);
        rows.iter_mut().for_each(|row| row.resize_with(columns, Line::default));
        let longest = |column| {
            rows.iter()
                .chain([&header])
                .filter_map(|row| row.get(column))
                .map(|line: &Line| line.text().chars().count())
                .max()
        };
        // Short text gets room not to wrap, and long text less than its share.
        let width = |length: usize| 6 + length.min(12) + length.saturating_sub(12).min(80) / 3;
        Self::Table {
            widths: (0..columns).map(|column| width(longest(column).unwrap_or(0))).collect(),
            repeat: header.iter().all(|line| {
                line.text().len() < 200 && line.spans.iter().all(|span| span.attachment.is_none())
            }),
            header,
            rows,
        }
    }
}

impl Line {
    pub fn new(spans: Vec<Span>) -> Self {
        let first_letter =
            spans.iter().flat_map(|span| span.text.chars()).find(|letter| letter.is_alphabetic());
        Self {
            rtl: matches!(
                first_letter,
                Some('\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{feff}')
            ),
            spans,
        }
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }
}

impl Span {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
