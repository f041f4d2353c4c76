//! What one line of TAP is.

use crate::formats::tidy;
use crate::results::Outcome;

pub enum Line<'a> {
    Version,
    Plan(usize),
    Point(Point<'a>),
    BailOut(&'a str),
    Subtest(&'a str),
    Comment(&'a str),
    /// `prove -v` names each file before its stream.
    File(&'a str),
    Other,
}

pub struct Point<'a> {
    pub outcome: Outcome,
    pub number: Option<u64>,
    pub description: &'a str,
    pub reason: &'a str,
    pub duration_ms: Option<i32>,
    /// Its subtests follow it, in braces.
    pub opens: bool,
}

/// For a line without its indentation.
pub fn parse(line: &str) -> Line<'_> {
    let word =
        |word: &str| line.strip_prefix(word).filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
    if let Some(rest) = word("ok") {
        Line::Point(point(Outcome::Passed, rest))
    } else if let Some(rest) = word("not ok") {
        Line::Point(point(Outcome::Failed, rest))
    } else if let Some(comment) = line.strip_prefix('#') {
        match comment.trim_start().strip_prefix("Subtest") {
            Some(name) if name.is_empty() || name.starts_with(':') => {
                Line::Subtest(name.trim_start_matches(':').trim())
            }
            _ => Line::Comment(comment.strip_prefix(' ').unwrap_or(comment)),
        }
    } else if let Some(count) =
        line.strip_prefix("1..").and_then(|rest| rest.split('#').next()?.trim().parse().ok())
    {
        Line::Plan(count)
    } else if line.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("Bail out!")) {
        Line::BailOut(line[9..].trim())
    } else if line.starts_with("TAP version ") {
        Line::Version
    } else {
        let file = line.strip_suffix("..").and_then(|line| line.trim_end_matches('.').strip_suffix(' '));
        file.filter(|file| file.ends_with(".t") && !file.contains(' ')).map_or(Line::Other, Line::File)
    }
}

fn point(outcome: Outcome, rest: &str) -> Point<'_> {
    let (rest, opens) = rest.strip_suffix(" {").map_or((rest, false), |rest| (rest, true));
    let (number, after) = rest.trim_start().split_once(' ').unwrap_or((rest.trim_start(), ""));
    let number = number.parse().ok();
    let rest = if number.is_some() { after } else { rest }.trim_start();
    let description = if rest == "-" { "" } else { rest.strip_prefix("- ").unwrap_or(rest) };
    let mut point = Point { outcome, number, description, reason: "", duration_ms: None, opens };
    for (at, _) in description.match_indices('#') {
        let (before, directive) = (&description[..at], description[at + 1..].trim_start());
        let starts = |word: &str| directive.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(word));
        if !before.is_empty() && !before.ends_with([' ', '\t']) {
            continue;
        } else if starts("skip") || starts("todo") {
            point.outcome = Outcome::Skipped;
            point.reason = directive.split_once(' ').map_or("", |(_, reason)| reason);
        } else if let Some(time) = directive.strip_prefix("time=") {
            let milliseconds = time.strip_suffix("ms").and_then(|time| tidy::rounded(time.parse().ok()?));
            point.duration_ms = milliseconds.or_else(|| tidy::milliseconds(time));
        } else if !directive.starts_with("timeout after ") {
            continue;
        }
        point.description = before.trim_end();
        break;
    }
    point
}

pub fn unescaped(description: &str) -> String {
    description.split("\\\\").map(|part| part.replace("\\#", "#")).collect::<Vec<_>>().join("\\")
}
