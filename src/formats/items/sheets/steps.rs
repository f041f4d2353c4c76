//! A case's steps: one in each row, all in one cell, or each in columns of its own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::guess::Tool;
use super::table::Table;
use super::values::prose;
use crate::formats::items::{Step, html};

const PARTS: [&str; 7] =
    ["step_action", "step_expected", "step_data", "step_unit", "step_min", "step_max", "step_shared"];
const ACTION: usize = 0;
const EXPECTED: usize = 1;
const DATA: usize = 2;

/// A step as written, in the order of `PARTS`.
type Cells = [String; 7];

pub fn is_part(role: &str) -> bool {
    PARTS.contains(&role)
}

/// The steps in the rows of one case.
pub fn read(table: &Table, rows: &[&[String]]) -> Vec<Step> {
    let mut steps: Vec<_> = rows.iter().map(|row| in_row(table, row)).filter(is_filled).collect();
    if let [only] = &steps[..]
        && !table.is_own()
        && let Some(several) = azure(only).or_else(|| listed(only, table.tool))
    {
        steps = several;
    }
    steps.extend(rows.iter().flat_map(|row| in_columns(table, row)));
    steps.into_iter().filter(is_filled).map(|cells| step(cells, table)).collect()
}

fn is_filled(cells: &Cells) -> bool {
    cells.iter().any(|cell| !cell.is_empty())
}

fn step(cells: Cells, table: &Table) -> Step {
    let [mut action, expected, data, unit, min, max, shared] =
        cells.map(|cell| if table.is_own() || !cell.contains('<') { cell } else { prose(&cell) });
    if !data.is_empty() {
        let (before, after) =
            (if action.is_empty() { "" } else { "\n\n" }, if data.contains('\n') { "\n\n" } else { " " });
        action = format!("{action}{before}Data:{after}{data}");
    }
    Step { action, expected, unit, min, max, shared }
}

fn in_row(table: &Table, row: &[String]) -> Cells {
    // Beside "Steps (Step)" and its fellows, TestRail's "Steps" says the same again.
    let is_separate = table.tool == Tool::TestRail
        && table.values(row, PARTS[ACTION]).any(|(head, _)| head.word == "stepsstep");
    PARTS.map(|part| {
        let values = table.values(row, part).filter(|(head, _)| !(is_separate && head.word == "steps"));
        values.map(|(_, value)| value).collect::<Vec<_>>().join("\n\n")
    })
}

fn in_columns(table: &Table, row: &[String]) -> impl Iterator<Item = Cells> {
    let mut steps = BTreeMap::<usize, Cells>::new();
    for (head, value) in table.heads.iter().zip(row).filter(|(_, value)| !value.is_empty()) {
        if let Some(number) = head.step
            && let Some(part) = PARTS.iter().position(|part| *part == head.role)
        {
            append(&mut steps.entry(number).or_default()[part], value);
        }
    }
    steps.into_values()
}

pub fn append(text: &mut String, more: &str) {
    if !text.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(more);
}

/// A numbered list of actions, paired by number with the lists beside it.
fn listed(cells: &Cells, tool: Tool) -> Option<Vec<Cells>> {
    let actions = numbered(&cells[ACTION], |last, number| number == last + 1)?;
    let mut steps = vec![Cells::default(); actions.len()];
    let count = steps.len();
    for (part, cell) in cells.iter().enumerate() {
        let items = match part {
            ACTION => Some(actions.clone()),
            EXPECTED | DATA => numbered(cell, |last, number| last < number)
                .filter(|items| items.iter().all(|(number, _)| *number <= count)),
            _ => None,
        };
        // What cannot be paired is needed at the start if it is data, and otherwise holds at the end.
        for (number, text) in items.unwrap_or_else(|| vec![(if part == DATA { 1 } else { count }, cell)]) {
            steps[number - 1][part] = if tool == Tool::Qase { unquoted(text) } else { text.to_owned() };
        }
    }
    Some(steps)
}

/// The items of a text that starts with a number. A line whose number does not follow is part of an item.
fn numbered(text: &str, follows: impl Fn(usize, usize) -> bool) -> Option<Vec<(usize, &str)>> {
    let (mut marks, mut start) = (Vec::<(usize, usize, usize)>::new(), 0);
    let (mut last, mut inner) = (0, 0);
    for line in text.split_inclusive('\n') {
        match number(line) {
            // An indented list within a step counts for itself.
            Some((number, _)) if last > 0 && line.starts_with([' ', '\t']) && number == inner + 1 => {
                inner = number
            }
            Some((number, rest)) if follows(last, number) => {
                marks.push((number, start, start + line.len() - rest.len()));
                (last, inner) = (number, 0);
            }
            _ if marks.is_empty() => return None,
            _ => {}
        }
        start += line.len();
    }
    let ends = marks.iter().skip(1).map(|(_, start, _)| *start).chain([text.len()]);
    let items = marks.iter().zip(ends).map(|((number, _, start), end)| (*number, text[*start..end].trim()));
    Some(items.collect()).filter(|_| !marks.is_empty())
}

/// The number in `2. Pay`, `2) Pay` or `Step 2: Pay`, but not in `2.5 V`, and what follows it.
fn number(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start();
    let line = line.strip_prefix("Step").or(line.strip_prefix("step")).map_or(line, str::trim_start);
    let (digits, rest) = line.split_at(line.find(|letter: char| !letter.is_ascii_digit())?);
    let rest = rest.strip_prefix(['.', ')', ':', '、', '）', '．'])?;
    Some((digits.parse().ok()?, rest)).filter(|_| !rest.starts_with(|letter: char| letter.is_ascii_digit()))
}

/// Qase quotes each item, and escapes its line breaks.
fn unquoted(text: &str) -> String {
    let Some(inner) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
        return text.to_owned();
    };
    serde_json::from_str(text).unwrap_or_else(|_| inner.replace("\\n", "\n")).trim().to_owned()
}

/// Azure DevOps keeps steps as XML, each with two strings of escaped HTML.
fn azure(cells: &Cells) -> Option<Vec<Cells>> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<step\s|<compref\s[^>]*?ref="(\d+)"|<parameterizedString[^>]*>([^<]*)"#).unwrap()
    });
    if !cells[ACTION].starts_with("<steps") || cells[EXPECTED..].iter().any(|cell| !cell.is_empty()) {
        return None;
    }
    let (mut steps, mut part) = (Vec::<Cells>::new(), ACTION);
    for piece in PIECE.captures_iter(&cells[ACTION]) {
        if let Some(text) = piece.get(2) {
            let text = quick_xml::escape::unescape(text.as_str()).ok()?;
            let text = if text.contains('<') { html::markdown(&text) } else { text.into() };
            append(&mut steps.last_mut()?[part], text.trim());
            part = EXPECTED;
        } else {
            let mut step = Cells::default();
            step[ACTION] = piece.get(1).map(|id| format!("Shared steps {}", id.as_str())).unwrap_or_default();
            steps.push(step);
            part = ACTION;
        }
    }
    Some(steps)
}
