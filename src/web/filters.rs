//! Filters for templates.

use std::fmt::Display;

use askama::Values;
use askama::filters::Safe;
use chrono::{DateTime, SecondsFormat, Utc};
use pulldown_cmark::{Event, Options, Parser};

#[askama::filter_fn]
pub fn markdown(text: impl Display, _: &dyn Values) -> askama::Result<Safe<String>> {
    Ok(Safe(render_markdown(&text.to_string())))
}

/// A time in UTC, which `static/times.js` turns into the reader's zone.
#[askama::filter_fn]
pub fn time(time: &DateTime<Utc>, _: &dyn Values) -> askama::Result<Safe<String>> {
    let exact = time.to_rfc3339_opts(SecondsFormat::Micros, true);
    Ok(Safe(format!(r#"<time datetime="{exact}">{}</time>"#, time.format("%-d %b %Y, %H:%M UTC"))))
}

#[askama::filter_fn]
pub fn label(name: impl Display, _: &dyn Values) -> askama::Result<String> {
    Ok(crate::text::label(&name.to_string()))
}

#[askama::filter_fn]
pub fn counted(count: &usize, _: &dyn Values, noun: &str) -> askama::Result<String> {
    Ok(crate::text::counted(*count, noun))
}

/// A title, short enough for a row.
#[askama::filter_fn]
pub fn brief(title: impl Display, _: &dyn Values) -> askama::Result<String> {
    Ok(crate::text::cut_middle(&title.to_string(), 200, "…").into_owned())
}

/// Lets a long name such as a test's wrap between its words, rather than inside one.
#[askama::filter_fn]
pub fn breakable(text: impl Display, _: &dyn Values) -> askama::Result<Safe<String>> {
    const LONG: usize = 24;
    let escaped = askama::filters::escape(text, askama::filters::Html)?.to_string();
    let wrap = |word: &str| {
        if word.len() > LONG {
            word.split_inclusive(['_', '.', '/']).collect::<Vec<_>>().join("<wbr>")
        } else {
            word.to_owned()
        }
    };
    Ok(Safe(escaped.split_inclusive(' ').map(wrap).collect()))
}

/// Markup in the text is shown as typed, since test cases are full of it, and a line break is kept.
pub fn markdown_events(text: &str) -> impl Iterator<Item = Event<'_>> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).map(|event| match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        Event::SoftBreak => Event::HardBreak,
        other => other,
    })
}

fn render_markdown(text: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, markdown_events(text));
    ammonia::clean(&html)
}

#[cfg(test)]
mod tests {
    use super::render_markdown;

    #[test]
    fn markup_stays_text_and_links_cannot_run() {
        assert_eq!(
            render_markdown("Type <b>x</b> **now**"),
            "<p>Type &lt;b&gt;x&lt;/b&gt; <strong>now</strong></p>\n"
        );
        assert!(!render_markdown("[a](javascript:alert(1))").contains("javascript"));
    }
}
