//! Values across builds, drawn as SVG, 600 wide and 150 high.

use askama::Template;

use crate::text;

const LABELS: usize = 6;

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    title: String,
    points: Vec<Placed>,
    /// Each with its height.
    limits: Vec<(String, f64)>,
}

impl askama::filters::HtmlSafe for Chart {}

pub struct Point {
    pub value: f64,
    /// What stands below it.
    pub label: String,
    pub description: String,
    pub path: String,
    pub is_within: bool,
}

struct Placed {
    x: f64,
    y: f64,
    /// Only a few have room for one.
    label: Option<String>,
    of: Point,
}

impl Chart {
    pub fn new(title: String, points: Vec<Point>, limits: &[(&str, f64)]) -> Self {
        let values = points.iter().map(|point| point.value).chain(limits.iter().map(|(_, limit)| *limit));
        let (low, high) =
            values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let y = |value: f64| {
            if high > low {
                115.0 - 95.0 * (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)
            } else {
                65.0
            }
        };
        let count = points.len();
        let placed = points.into_iter().enumerate().map(|(index, of)| Placed {
            x: 90.0 + 500.0 * (index as f64 + 0.5) / count as f64,
            y: y(of.value),
            label: (count - 1 - index)
                .is_multiple_of(count.div_ceil(LABELS))
                .then(|| text::cut_middle(&of.label, 12, "…").into()),
            of,
        });
        Self {
            title,
            points: placed.collect(),
            limits: limits.iter().map(|(name, limit)| (format!("{name} {limit}"), y(*limit))).collect(),
        }
    }
}
