//! Gherkin's steps as Casebook's, and back.

use foldhash::HashSet;

use super::language::{Language, Line, Role};
use crate::formats::items::{Step, collect};

/// An outcome is what the action before it expects.
pub fn paired(steps: impl Iterator<Item = (Role, String)>) -> Vec<Step> {
    let (mut pairs, mut is_outcome) = (Vec::<Step>::new(), false);
    for (role, text) in steps {
        is_outcome = role == Role::Outcome || (is_outcome && role == Role::Further);
        match pairs.last_mut() {
            Some(last) if is_outcome => collect::add_part(&mut last.expected, "", &text),
            _ => pairs.push(Step { action: text, ..Step::default() }),
        }
    }
    pairs
}

/// Changes the brackets around each name of a column.
pub fn rebracketed(text: &str, columns: &HashSet<&str>, from: [char; 2], to: [char; 2]) -> String {
    let mut parts = text.split(from[0]);
    let mut changed = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        changed += &match part.split_once(from[1]).filter(|(name, _)| columns.contains(name)) {
            Some((name, rest)) => format!("{}{name}{}{rest}", to[0], to[1]),
            None => format!("{}{part}", from[0]),
        };
    }
    changed
}

pub fn cells(row: &str) -> Vec<String> {
    let (mut cells, mut cell, mut letters) = (vec![], String::new(), row.trim().chars().skip(1));
    while let Some(letter) = letters.next() {
        match letter {
            '|' => cells.push(std::mem::take(&mut cell).trim_matches([' ', '\t']).to_owned()),
            '\\' => match letters.next() {
                Some('n') => cell.push('\n'),
                Some(mark @ ('|' | '\\')) => cell.push(mark),
                other => cell.extend([letter].into_iter().chain(other)),
            },
            _ => cell.push(letter),
        }
    }
    cells
}

pub fn row(cells: &[String]) -> String {
    let escaped = cells.iter().map(|cell| cell.replace('\\', r"\\").replace('|', r"\|").replace('\n', r"\n"));
    escaped.fold("|".into(), |row, cell| row + " " + &cell + " |")
}

pub fn markdown_row(cells: &[String], is_first: bool) -> String {
    if is_first {
        format!("\n\n{}\n|{}", row(cells), " --- |".repeat(cells.len()))
    } else {
        format!("\n{}", row(cells))
    }
}

/// The word of a list that is not `*`.
pub fn keyword(keywords: &[String]) -> &str {
    keywords.iter().find(|keyword| *keyword != "* ").map_or("* ", |keyword| keyword)
}

/// Markdown as lines of Gherkin. Each line is a step, and one without a keyword gets `first` or else "And".
pub fn lines(markdown: &str, first: &str, language: &Language) -> Vec<String> {
    let (mut written, mut source) = (Vec::<String>::new(), markdown.lines());
    // How many rows the last step has, and whether it can still take a table or a doc string.
    let (mut rows, mut width, mut is_open) = (0, 0, false);
    while let Some(line) = source.next().map(str::trim) {
        match language.line(line) {
            _ if line.is_empty() => {}
            Line::Fence if is_open && line.starts_with('`') => {
                let media_type = line.trim_start_matches('`');
                let fence = &line[..line.len() - media_type.len()];
                let content = source.by_ref().take_while(|line| !line.trim_start().starts_with(fence));
                written.push(format!("  \"\"\"{media_type}"));
                written.extend(content.map(|line| format!("  {}", line.replace("\"\"\"", r#"\"\"\""#))));
                written.push("  \"\"\"".into());
                is_open = false;
            }
            Line::Row if is_open || rows > 0 => {
                let mut cells = cells(line);
                width = if is_open { cells.len() } else { width };
                cells.resize(width, String::new());
                if rows != 1 || !line.chars().all(|mark| "|-: ".contains(mark)) {
                    written.push(format!("  {}", row(&cells)));
                }
                (rows, is_open) = (rows + 1, false);
            }
            found => {
                let keyword = if written.is_empty() { first } else { keyword(&language.and) };
                written.push(if matches!(found, Line::Step(_)) {
                    line.into()
                } else {
                    format!("{keyword}{line}")
                });
                (rows, is_open) = (0, true);
            }
        }
    }
    written
}
