//! A feature file as a list of blocks.

use super::language::{Kind, Language, Line, Role};
use super::steps;
use crate::error::{Error, Result};
use crate::formats::input::at_line;
use crate::formats::items::collect::{self, ENTRY_LIMIT};
use crate::text;

#[derive(Default)]
pub struct Feature<'a> {
    pub language: &'a str,
    pub blocks: Vec<Block<'a>>,
    pub has_comments: bool,
}

pub struct Block<'a> {
    pub kind: Kind,
    pub line: usize,
    pub name: &'a str,
    pub tags: Vec<&'a str>,
    description: Vec<&'a str>,
    /// Each in Markdown, with its doc string or table.
    pub steps: Vec<(Role, String)>,
    /// The table of examples, or that of the last step.
    pub rows: Vec<Vec<String>>,
}

impl Block<'_> {
    pub fn description(&self) -> String {
        let shared =
            self.description.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min();
        let lines = self.description.iter().map(|line| outdented(line, shared.unwrap_or(0)).trim_end());
        // The text is trimmed, so its first line can keep no indent.
        lines.collect::<Vec<_>>().join("\n").trim().to_owned()
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn outdented(line: &str, by: usize) -> &str {
    &line[indent(line).min(by)..]
}

/// The language that the file names, and its first line that is neither a comment nor tags.
fn opening(text: &str) -> (Option<(usize, &str)>, &str) {
    let mut named = None;
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if !line.is_empty() && !line.starts_with(['#', '@']) {
            return (named, line);
        }
        let setting = line.strip_prefix('#').and_then(|comment| comment.split_once(':'));
        named = named
            .or(setting.filter(|(name, _)| name.trim() == "language").map(|(_, code)| (number, code.trim())));
    }
    (named, "")
}

pub fn is_gherkin(text: &str) -> bool {
    let (named, first) = opening(text);
    // A sheet may open with a label and its value, as in `Feature:,Checkout`.
    let is_row = first.split_once(':').is_some_and(|(_, rest)| rest.starts_with([',', ';']));
    named.is_some() || (!is_row && Language::of_feature(first).is_some())
}

pub fn parse(text: &str) -> Result<Feature<'_>> {
    let (named, first) = opening(text);
    let (named_at, code) = named.unwrap_or_else(|| (0, Language::of_feature(first).unwrap_or("en")));
    let unknown = || refuse(named_at, format!("Gherkin has no language {}.", text::quoted(code)));
    let language = Language::named(code).ok_or_else(unknown)?;
    let (mut feature, mut tags) = (Feature { language: code, ..Feature::default() }, vec![]);
    let (mut lines, mut scenarios) = ((1..).zip(text.lines()), 0);
    while let Some((number, line)) = lines.next() {
        let last = feature.blocks.last().map(|block| block.kind);
        match (language.line(line), feature.blocks.last_mut().filter(|_| tags.is_empty())) {
            (found, Some(block))
                if found.describes(block.kind) && block.steps.is_empty() && block.rows.is_empty() =>
            {
                block.description.push(line)
            }
            _ if line.trim().is_empty() => {}
            (Line::Comment, _) => feature.has_comments |= number != named_at,
            (Line::Tags, _) => {
                let words = line.split(" #").next().unwrap_or_default().split(['@', ',']);
                tags.extend(words.map(str::trim).filter(|tag| !tag.is_empty()));
            }
            (Line::Title(kind, name), _) if follows(kind, last) => {
                scenarios += usize::from(kind == Kind::Scenario);
                if scenarios > ENTRY_LIMIT || feature.blocks.len() > 10 * ENTRY_LIMIT {
                    return Err(collect::too_many());
                }
                let tags = std::mem::take(&mut tags);
                let (description, steps, rows) = Default::default();
                feature.blocks.push(Block { kind, line: number, name, tags, description, steps, rows });
            }
            (Line::Step(role), Some(block)) if block.kind != Kind::Examples => {
                block.rows.clear();
                block.steps.push((role, line.trim().to_owned()));
            }
            (Line::Row, Some(block)) => add_row(block, line).map_err(|error| at_line(number, error))?,
            (Line::Fence, Some(Block { steps: held, .. })) if !held.is_empty() => {
                let unclosed = || refuse(number, "This doc string is never closed.".into());
                let code = doc_string(line, lines.by_ref().map(|(_, line)| line)).ok_or_else(unclosed)?;
                held.last_mut().into_iter().for_each(|(_, step)| step.push_str(&code));
            }
            _ => {
                let expected = match last {
                    None => format!("“{}:”", language.feature[0]),
                    Some(_) => "a step or the next scenario".into(),
                };
                return Err(refuse(
                    number,
                    format!("Expected {expected}, but found {}.", text::quoted(line.trim())),
                ));
            }
        }
    }
    if !tags.is_empty() {
        return Err(refuse(
            text.lines().count(),
            "The file ends in tags, with no scenario below them.".into(),
        ));
    }
    Ok(feature)
}

fn follows(kind: Kind, last: Option<Kind>) -> bool {
    match kind {
        Kind::Feature => last.is_none(),
        Kind::Background => matches!(last, Some(Kind::Feature | Kind::Rule)),
        Kind::Examples => matches!(last, Some(Kind::Scenario | Kind::Examples)),
        Kind::Rule | Kind::Scenario => last.is_some(),
    }
}

fn add_row(block: &mut Block, line: &str) -> Result<()> {
    let row = steps::cells(line);
    if let Some(first) = block.rows.first().filter(|first| first.len() != row.len()) {
        let cells = text::counted(row.len(), "cell");
        return Err(Error::Invalid(format!(
            "This row has {cells}, but the table's first has {}.",
            first.len()
        )));
    }
    if let Some((_, step)) = block.steps.last_mut() {
        step.push_str(&steps::markdown_row(&row, block.rows.is_empty()));
    }
    block.rows.push(row);
    Ok(())
}

/// As a block of code in Markdown.
fn doc_string<'a>(opening: &str, lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let (fence, media_type) = opening.trim().split_at(3);
    let escaped: String = fence.chars().flat_map(|mark| ['\\', mark]).collect();
    let mut content = String::new();
    for line in lines {
        if line.trim_start().starts_with(fence) {
            let fence = "`".repeat(content.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
            return Some(format!("\n\n{fence}{}\n{content}{fence}", media_type.replace('`', "").trim()));
        }
        content.extend([&outdented(line, indent(opening)).replace(&escaped, fence), "\n"]);
    }
    None
}

fn refuse(line: usize, cause: String) -> Error {
    at_line(line, Error::Invalid(cause))
}
