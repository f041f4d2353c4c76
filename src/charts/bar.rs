//! A bar of coloured parts, drawn as SVG.

use askama::Template;

use crate::text;

#[derive(Template)]
#[template(path = "charts/bar.html")]
pub struct Bar {
    parts: Vec<Part>,
    description: String,
}

impl askama::filters::HtmlSafe for Bar {}

struct Part {
    class: String,
    /// Both in percent.
    start: f64,
    width: f64,
}

impl Bar {
    /// Each part has the name of a verdict or an outcome, and a count.
    pub fn new(counts: impl IntoIterator<Item = (impl Into<String>, usize)>) -> Self {
        let counts: Vec<(String, usize)> = counts
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(name, count)| (name.into(), count))
            .collect();
        let description = counts
            .iter()
            .map(|(name, count)| format!("{} {count}", text::label(name)))
            .collect::<Vec<_>>()
            .join(", ");
        // One failure among thousands must still be seen.
        let least = counts.iter().map(|(_, count)| *count as f64).sum::<f64>() / 80.0;
        let total: f64 = counts.iter().map(|(_, count)| least.max(*count as f64)).sum();
        let parts = counts.into_iter().scan(0.0, |end, (class, count)| {
            let (start, width) = (*end, 100.0 * least.max(count as f64) / total);
            *end += width;
            Some(Part { class, start, width })
        });
        Self {
            parts: parts.collect(),
            description: if description.is_empty() { "Nothing yet".into() } else { description },
        }
    }
}
