//! Markdown as the part of XHTML that ReqIF's schema allows.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use pulldown_cmark::{Event, Tag};

use crate::formats::items::tree::Node;
use crate::formats::items::{collect, html};

const DEPTH_LIMIT: usize = 40;
const NOT_IN_ADDRESS: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'[').add(b']').add(b'\\');

/// For an element's text or an attribute. What XML cannot hold becomes a mark.
pub fn escaped(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => written += &format!("&#{};", u32::from(letter)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => written.push('\u{fffd}'),
            _ => written.push(letter),
        }
    }
    written
}

pub fn render(markdown: &str) -> String {
    let body = elements(markdown).unwrap_or_else(|| format!("<xhtml:pre>{}</xhtml:pre>", escaped(markdown)));
    format!("<THE-VALUE><xhtml:div>{body}</xhtml:div></THE-VALUE>")
}

/// What a reader makes of a text that was rendered.
pub fn read_back(markdown: &str) -> Option<String> {
    Node::parse(render(markdown).as_bytes()).ok().map(|value| html::markdown(&value.text))
}

/// Whether rich text still says what this Markdown does, or was changed in another tool.
pub fn shows(markdown: &str, html: &str) -> bool {
    !markdown.is_empty() && read_back(markdown).is_some_and(|read| read == html::markdown(html))
}

/// None if they nest too deep.
fn elements(markdown: &str) -> Option<String> {
    let (mut written, mut open) = (String::new(), Vec::<&str>::new());
    let mut cell = "td";
    for event in collect::markdown_events(markdown) {
        match event {
            Event::Start(_) if open.len() == DEPTH_LIMIT => return None,
            Event::Start(tag) => {
                if matches!(tag, Tag::TableHead | Tag::TableRow) {
                    cell = if tag == Tag::TableHead { "th" } else { "td" };
                }
                let (name, attributes) = element(&tag, cell, open.contains(&"a"));
                written += &format!("<xhtml:{name}{attributes}>");
                open.push(name);
            }
            Event::End(_) => {
                // The schema wants a block in every quotation.
                if written.ends_with("<xhtml:blockquote>") {
                    written += "<xhtml:p/>";
                }
                written += &format!("</xhtml:{}>", open.pop()?);
            }
            Event::Code(code) => written += &format!("<xhtml:code>{}</xhtml:code>", escaped(&code)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => written += &escaped(&text),
            Event::SoftBreak | Event::HardBreak => written += "<xhtml:br/>",
            Event::Rule => written += "<xhtml:hr/>",
            _ => {}
        }
    }
    Some(written)
}

/// A picture stays in Casebook, so it becomes a link.
fn element(tag: &Tag, cell: &'static str, is_in_link: bool) -> (&'static str, String) {
    let name = match tag {
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if !is_in_link => {
            return ("a", format!(" href=\"{}\"", escaped(&address(dest_url))));
        }
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { level, .. } => ["h1", "h2", "h3", "h4", "h5", "h6"][*level as usize - 1],
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell => cell,
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    };
    (name, String::new())
}

/// The schema refuses a percent sign that starts no escape.
fn address(written: &str) -> String {
    let encoded = utf8_percent_encode(written, NOT_IN_ADDRESS).to_string();
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if encoded.split('%').skip(1).all(is_escape) { encoded } else { encoded.replace('%', "%25") }
}
