//! HTML as Markdown.

use std::sync::LazyLock;

use htmd::element_handler::Handlers;
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};
use htmd::{Element, HtmlToMarkdown};
use regex::{Captures, Regex};

/// Tags below this depth are dropped and their text is kept. Parsing slows with the square of the depth.
const DEPTH_LIMIT: usize = 40;
/// Every row is made as wide as the widest, so further cells join the last.
const COLUMN_LIMIT: usize = 100;
const VOID: [&str; 7] = ["br", "hr", "img", "col", "meta", "link", "input"];

static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<(/?)([A-Za-z][^\s/<>]*)([^<>]*)>|<[A-Za-z]").expect("a valid pattern"));
static SPAN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)colspan=\D?([0-9]+)").expect("a valid pattern"));

static CONVERTER: LazyLock<HtmlToMarkdown> = LazyLock::new(|| {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(4 * DEPTH_LIMIT),
        ..Options::default()
    };
    let struck = |handlers: &dyn Handlers, element: &Element| {
        let content = handlers.walk_children_content(element.node, element.context);
        let words = content.trim();
        Some(
            if words.is_empty() { content } else { content.replacen(words, &format!("~~{words}~~"), 1) }
                .into(),
        )
    };
    let builder = HtmlToMarkdown::builder().options(options).skip_tags(vec!["script", "style"]);
    builder.add_handler(vec!["del", "s", "strike"], struck).build()
});

pub fn markdown(html: &str) -> String {
    if html.is_empty() {
        return String::new();
    }
    let mut shaper = Shaper::default();
    let shaped =
        TAG.replace_all(html, |tag: &Captures| shaper.tag(tag)).replace("&nbsp;", " ").replace('\u{a0}', " ");
    CONVERTER.convert(shaped.as_str()).map_or(shaped, |markdown| markdown.trim().to_owned())
}

/// Bounds the nesting, and gives each table the shape of Markdown's: one row of headings, and no wide cells.
#[derive(Default)]
struct Shaper {
    open: Vec<String>,
    rows: usize,
    columns: usize,
    /// How many more columns the last cell spans.
    spanned: usize,
}

impl Shaper {
    fn tag(&mut self, tag: &Captures) -> String {
        let Some(name) = tag.get(2).map(|name| name.as_str()) else { return tag[0].replace('<', "&lt;") };
        let (whole, slash, attributes) = (&tag[0], &tag[1], &tag[3]);
        let (name, is_end) = (name.to_ascii_lowercase(), !slash.is_empty());
        let tables = self.open.iter().filter(|open| *open == "table").count();
        match (&*name, is_end) {
            ("thead" | "tbody" | "tfoot", _) | ("td" | "th", true) => return String::new(),
            // A table within a table becomes lines of its cell.
            ("tr", _) if tables != 1 => return if is_end { "" } else { "<br>" }.into(),
            ("td" | "th", _) if tables != 1 || self.columns >= COLUMN_LIMIT => return " ".into(),
            ("td" | "th", _) => {
                let cells = if self.rows <= 1 { "<th>" } else { "<td>" }.repeat(1 + self.spanned);
                let span = SPAN.captures(attributes).and_then(|span| span[1].parse().ok()).unwrap_or(1usize);
                self.spanned = span.clamp(1, COLUMN_LIMIT) - 1;
                self.columns += 1 + self.spanned;
                let table = self.open.iter().position(|open| open == "table").unwrap_or(0);
                return self.close(table + 1) + &cells;
            }
            ("tr", false) => (self.rows, self.columns, self.spanned) = (self.rows + 1, 0, 0),
            ("tr", true) => {}
            (name, _) if VOID.contains(&name) => {}
            (name, true) => {
                let depth = self.open.iter().rposition(|open| open == name);
                let closed = self.close(depth.unwrap_or(self.open.len()));
                return if name == "table" && tables > 1 { " ".into() } else { closed };
            }
            // These end where the next of their kind starts.
            ("p" | "li", false) if self.open.last() == Some(&name) => {}
            (_, false) if self.open.len() == DEPTH_LIMIT || attributes.ends_with('/') => return " ".into(),
            ("table", false) => {
                self.open.push(name);
                if tables > 0 {
                    return " ".into();
                }
                self.rows = 0;
            }
            (_, false) => self.open.push(name),
        }
        whole.into()
    }

    /// The end tags of all that is open from this depth on.
    fn close(&mut self, depth: usize) -> String {
        self.open.drain(depth..).rev().map(|name| format!("</{name}>")).collect()
    }
}
