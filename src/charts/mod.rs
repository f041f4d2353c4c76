//! Every chart. One is a table of numbers with a way to draw each column, so that a page, a PDF and a
//! CSV file all show the same. Reviews store it as JSON for good, like the rest of a document.

mod bar;
pub mod diagram;
mod scale;
mod svg;

use askama::Template;
use base64::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use bar::Bar;

use crate::text;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Chart {
    pub title: String,
    /// What its points are, such as builds.
    pub across: String,
    #[schema(inline)]
    pub layout: Layout,
    pub points: Vec<Point>,
    pub series: Vec<Series>,
    /// The index of the point that is the present, where later ones are forecast.
    pub now: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Points side by side, and values upwards from 0.
    Columns,
    /// The same, but the axis spans only the values.
    Readings,
    /// Each point at its `x`.
    Curves,
    /// Points one below the other, for long names.
    Rows,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = ChartPoint)]
pub struct Point {
    pub label: String,
    pub x: Option<f64>,
    /// The page with the rows behind it, within the project.
    pub path: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = ChartSeries)]
pub struct Series {
    pub name: String,
    #[schema(inline)]
    pub mark: Mark,
    /// The status whose colour it takes, or `accent` or `ink`.
    pub tone: String,
    /// One for each point.
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mark {
    /// Stacked on the bars before it.
    Block,
    Line,
    Dashes,
    Dot,
    Square,
    /// The edges of a band. Where the upper one has no value, the band is open.
    Low,
    High,
    /// Not drawn: it is in the table only.
    Note,
}

impl Point {
    pub fn new(label: impl ToString, path: impl Into<Option<String>>) -> Self {
        Self { label: label.to_string(), x: None, path: path.into() }
    }

    pub fn at(x: f64) -> Self {
        Self { x: Some(x), ..Self::new(text::figure(x), None) }
    }
}

impl Chart {
    pub fn new(title: &str, across: &str, layout: Layout, points: impl IntoIterator<Item = Point>) -> Self {
        let points = points.into_iter().collect();
        Self { title: title.into(), across: across.into(), layout, points, series: vec![], now: None }
    }

    /// Adds a series, unless it has no value at all.
    pub fn with(
        mut self,
        name: &str,
        mark: Mark,
        tone: &str,
        values: impl IntoIterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        let mut values: Vec<_> =
            values.into_iter().map(|value| value.into().filter(|value| value.is_finite())).collect();
        values.resize(self.points.len(), None);
        if values.iter().any(Option::is_some) {
            self.series.push(Series { name: name.into(), mark, tone: tone.into(), values });
        }
        self
    }

    pub fn columns(&self) -> Vec<String> {
        [&self.across].into_iter().chain(self.series.iter().map(|series| &series.name)).cloned().collect()
    }

    /// Each point, with its value in each series.
    pub fn rows(&self) -> impl Iterator<Item = (&Point, Vec<String>)> {
        self.points.iter().enumerate().map(|(index, point)| {
            let value = |series: &Series| series.at(index).map(|value| value.to_string()).unwrap_or_default();
            (point, self.series.iter().map(value).collect())
        })
    }

    /// The columns, and then the rows.
    pub fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let rows = self.rows().map(|(point, values)| [vec![point.label.clone()], values].concat());
        [self.columns()].into_iter().chain(rows)
    }

    /// An address that holds the lines as CSV, for a chart that is in no panel.
    pub fn as_csv_address(&self) -> String {
        let csv = crate::documents::workbook::csv(self.lines()).unwrap_or_default();
        format!("data:text/csv;base64,{}", BASE64_STANDARD.encode(csv))
    }

    /// The series that a reader has to tell apart.
    pub fn legend(&self) -> Vec<&Series> {
        let is_seen = |series: &&Series| {
            !matches!(series.mark, Mark::Note | Mark::Low | Mark::High)
                && series.values.iter().flatten().any(|value| *value != 0.0 || series.mark != Mark::Block)
        };
        Some(self.series.iter().filter(is_seen).collect::<Vec<_>>())
            .filter(|all| all.len() > 1)
            .unwrap_or_default()
    }

    /// An SVG file. With a `base`, its points are links.
    pub fn svg<'a>(&'a self, base: Option<&'a str>) -> svg::Drawing<'a> {
        svg::draw(self, base)
    }

    /// For a page: the picture, its legend and its table.
    pub fn shown<'a>(&'a self, base: &'a str) -> Shown<'a> {
        Shown { chart: self, base }
    }
}

impl Series {
    fn at(&self, index: usize) -> Option<f64> {
        *self.values.get(index)?
    }
}

#[derive(Template)]
#[template(path = "charts/shown.html")]
pub struct Shown<'a> {
    chart: &'a Chart,
    base: &'a str,
}

impl askama::filters::HtmlSafe for Shown<'_> {}

/// A status's colours for text and for a fill, as in the light theme of `static/base.css`.
pub fn colours(status: &str) -> (&'static str, &'static str) {
    match status {
        "passed" | "met" | "signed" => ("136c34", "2f9e55"),
        "failed" | "error" | "incident" | "unmet" | "rejected" => ("b0231a", "d9402f"),
        "blocked" => ("6332b0", "8b5ad6"),
        "stale" | "lacking_data" => ("7d5200", "e5ab25"),
        "uncovered" => ("485263", "e4e7ec"),
        "accent" => ("2a48c2", "2f4fd0"),
        "ink" => ("1b2230", "1b2230"),
        _ => ("485263", "b7bec9"),
    }
}
