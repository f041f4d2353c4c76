//! Other people's values, in Casebook's terms.

use std::sync::LazyLock;

use regex::Regex;

use super::guess::Tool;
use crate::formats::items::html;
use crate::text::{fold, one_line};

const MADE_TITLE: usize = 120;
const PRIORITIES: [(&str, &str); 4] = [
    (
        "critical",
        "critical|highest|blocker|urgent|very high|p0|kritisch|critique|crítica|критический|紧急|最高",
    ),
    ("high", "high|major|must|must have|must test|hoch|haute|élevée|alta|hoog|высокий|高"),
    ("medium", "medium|normal|should|should have|test if time|mittel|moyenne|media|média|средний|中"),
    (
        "low",
        "low|lowest|minor|trivial|could|could have|don't test|niedrig|basse|baja|baixa|bassa|laag|низкий|低",
    ),
];
const ELEMENTS: &str = "a b blockquote br code col colgroup del div em font h1 h2 h3 h4 h5 h6 hr i img li ol p pre s \
    span strike strong sub sup table tbody td tfoot th thead tr u ul";

pub fn field(name: &str, value: &str, tool: Tool) -> String {
    match name {
        _ if tool == Tool::Casebook => value.to_owned(),
        "title" => one_line(value).into(),
        "folder" => folder(value),
        "tags" => list(value).collect::<Vec<_>>().join(", "),
        "priority" => priority(value, tool).to_owned(),
        "estimate" => minutes(value).map_or_else(|| value.to_owned(), |minutes| minutes.to_string()),
        "heading" => if flag(value).unwrap_or(true) { "yes" } else { "" }.to_owned(),
        _ => prose(value),
    }
}

pub fn list(value: &str) -> impl Iterator<Item = &str> {
    value.split([',', ';', '\n', '，', '、']).map(str::trim).filter(|entry| !entry.is_empty())
}

/// Data tools write 12 as 12.0 in a column that has gaps.
pub fn whole(value: &str) -> &str {
    value.strip_suffix(".0").filter(|number| number.parse::<u64>().is_ok()).unwrap_or(value)
}

pub fn flag(value: &str) -> Option<bool> {
    match &*fold(value) {
        "yes" | "y" | "true" | "x" | "1" | "ja" | "oui" | "sí" | "是" => Some(true),
        "" | "no" | "n" | "false" | "0" | "-" | "nein" | "non" | "否" => Some(false),
        _ => None,
    }
}

pub fn is_outcome(value: &str) -> bool {
    let outcomes =
        "pass|passed|fail|failed|ok|nok|blocked|skipped|pending|untested|not run|not tested|n/a|na";
    let value = fold(value);
    outcomes.split('|').any(|outcome| outcome == value)
}

/// Markdown. A cell is HTML if it closes an element or breaks a line, and all its tags are HTML's.
pub fn prose(value: &str) -> String {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i)</[a-z][a-z0-9]*>|[^\s"'(]<br ?/?>|<img\s[^<>]*src="#).unwrap());
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"</?([A-Za-z][\w-]*)").unwrap());
    let is_element = |name: &str| ELEMENTS.split(' ').any(|element| element.eq_ignore_ascii_case(name));
    let is_html = value.contains('<')
        && (value.starts_with('<') || !value.contains('`'))
        && SIGN.is_match(value)
        && (value.contains("</p>") || TAG.captures_iter(value).all(|tag| is_element(&tag[1])));
    if is_html { html::markdown(value) } else { value.to_owned() }
}

/// The first line of a text, cut after a word.
pub fn title_from(text: &str) -> String {
    let mut lines = text.lines().map(|line| line.trim_start_matches(['#', ' ']).trim());
    let line = lines.find(|line| !line.is_empty()).unwrap_or(text.trim());
    match line.char_indices().nth(MADE_TITLE) {
        Some((end, _)) => {
            format!("{}…", line[..end].rsplit_once(' ').map_or(&line[..end], |(start, _)| start))
        }
        None => line.to_owned(),
    }
}

fn folder(value: &str) -> String {
    let parts = value.split(" > ").flat_map(|part| part.split(['/', '\\', '\n']));
    parts.map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}

fn priority(value: &str, tool: Tool) -> &str {
    // Tools number their priorities in opposite directions.
    let scale: &[&str] = match tool {
        Tool::TestRail => &["low", "medium", "high", "critical"],
        Tool::Azure | Tool::Jira => &["critical", "high", "medium", "low", "low"],
        Tool::Qase if value == "undefined" => return "",
        _ => &[],
    };
    if let Ok(number) = whole(value).parse::<usize>() {
        return scale.get(number.wrapping_sub(1)).unwrap_or(&value);
    }
    let word =
        fold(value.trim_start_matches(|letter: char| letter.is_ascii_digit() || " -.".contains(letter)));
    let word = word.trim_end_matches('.');
    PRIORITIES
        .iter()
        .find(|(_, words)| words.split('|').any(|known| known == word))
        .map_or(value, |(name, _)| name)
}

/// A span such as `1h 30m`.
fn minutes(value: &str) -> Option<f64> {
    let seconds = value.split_whitespace().map(|part| {
        let (number, unit) = part.split_at(part.find(char::is_alphabetic)?);
        let (_, seconds) = [("h", 3600.0), ("m", 60.0), ("min", 60.0), ("s", 1.0)]
            .into_iter()
            .find(|known| known.0 == unit)?;
        Some(number.parse::<f64>().ok()? * seconds)
    });
    seconds.sum::<Option<f64>>().filter(|_| !value.is_empty()).map(|seconds| (seconds / 0.6).round() / 100.0)
}
