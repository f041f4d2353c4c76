//! Documents laid out for paper: a flat list of elements, which PDF and DOCX each draw as it is.

pub mod docx;
mod layout;
mod markdown;
pub mod pdf;

use serde::Serialize;

pub use layout::{block, paper};

#[derive(Serialize)]
pub struct Paper {
    pub project: String,
    pub kind: String,
    pub title: String,
    /// Its key, revision and state, for the title page and the running header.
    pub identity: String,
    /// Whether its pages lie on their side.
    pub wide: bool,
    /// What the title page shows below the title.
    pub front: Vec<Element>,
    pub body: Vec<Element>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Element {
    /// Levels 1 and 2 are in the contents.
    Heading {
        level: usize,
        text: String,
    },
    /// In a list, `depth` counts from 1, and an entry's first paragraph has a `marker`.
    Paragraph {
        line: Line,
        depth: usize,
        marker: String,
    },
    Code {
        text: String,
    },
    Bar {
        parts: Vec<BarPart>,
    },
    /// `widths` are in proportion.
    Table {
        widths: Vec<usize>,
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
    pub text: String,
    pub bold: bool,
    pub italic: bool,
    pub code: bool,
    /// Six hex digits.
    pub colour: Option<&'static str>,
    pub link: Option<String>,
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
