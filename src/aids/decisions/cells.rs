//! The cells of a table that was typed with `|` or pasted with tabs, turned so that each rule is a row.

use std::fmt::Display;

use itertools::Itertools;

use super::columns::truth;
use super::layout;
use super::script::{MAX_PHRASE, after};
use crate::aids::source::{self, Line};
use crate::error::{Error, Result};
use crate::methods::decisions::findings::MAX_RULES;

const MAX_HEADINGS: usize = 150;

#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    pub line: usize,
    /// From 1.
    pub column: usize,
    pub text: &'a str,
}

impl Cell<'_> {
    pub fn fault(self, cause: impl Display) -> Error {
        source::fault(format!("Line {}, cell {}: {cause}", self.line, self.column))
    }

    pub fn is_blank(self) -> bool {
        self.text.chars().all(|mark| "-–—*".contains(mark))
    }

    pub fn is_tick(self) -> bool {
        self.is_any_of(&["x", "✓", "✔"])
    }

    pub fn forbids(self) -> bool {
        self.is_any_of(&["impossible", "forbidden"])
    }

    pub fn is_any_of(self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }
}

pub struct Cells<'a> {
    pub headings: Vec<Cell<'a>>,
    /// Each is as long as the headings.
    pub rules: Vec<Vec<Cell<'a>>>,
    /// The first heading that is an action's.
    pub then: usize,
    /// Whether each rule was written as a column.
    pub turned: bool,
}

pub fn read<'a>(lines: &[Line<'a>], comments: &[Line]) -> Result<Cells<'a>> {
    let Some(first) = lines.first() else {
        return Err(source::fault("Write a table, starting with headings such as “Member | then Discount”."));
    };
    let tabs = !first.text.contains('|')
        || first.text.contains('\t') && lines.iter().any(|it| !it.text.contains('|'));
    let mut rows: Vec<_> = lines.iter().map(|&line| split(line, tabs, first.text)).try_collect()?;
    // Markdown draws a line under the headings.
    rows.retain(|row| !row.iter().all(|cell| cell.text.chars().all(|mark| "-:".contains(mark))));
    let is_then = |cell: &Cell| after("then", cell.text).is_some();
    let across = rows.first().and_then(|row| row.iter().position(is_then));
    let down = || layout::take_sections(&mut rows).or_else(|| rows.iter().position(|row| is_then(&row[0])));
    let Some(then) = across.or_else(down) else {
        return Err(layout::no_actions(*first, &rows, comments));
    };
    let turned = across.is_none();
    let width = if turned && tabs { rows.iter().map(Vec::len).max().unwrap_or(0) } else { rows[0].len() };
    let (headings, rules) = if turned { (rows.len(), width - 1) } else { (width, rows.len() - 1) };
    if headings > MAX_HEADINGS || rules > MAX_RULES {
        return Err(first.fault(format!("Use at most {MAX_HEADINGS} headings and {MAX_RULES} rules.")));
    }
    for row in &mut rows {
        let (line, length) = (row[0].line, row.len());
        // Empty cells at the end of a pasted row cannot be seen, but a typed row that is short has lost one.
        if length > width || length < width && !tabs {
            let cause =
                format!("The first row has {width} cells, and this has {length}. Make them the same.");
            return Err(source::fault_at(line, cause));
        }
        row.extend((length + 1..=width).map(|column| Cell { line, column, text: "" }));
    }
    if turned {
        rows = (0..width).map(|column| rows.iter().map(|row| row[column]).collect()).collect();
    }
    let mut cells = Cells { headings: rows.remove(0), rules: rows, then, turned };
    cells.tick_answers();
    Ok(cells)
}

impl Cells<'_> {
    /// Under a named action that has no other results, yes is a tick and no is none.
    fn tick_answers(&mut self) {
        let is_answer =
            |cell: Cell| cell.is_blank() || cell.is_tick() || cell.forbids() || truth(cell.text).is_some();
        for (at, heading) in self.headings.iter().enumerate().skip(self.then) {
            let is_named = !after("then", heading.text).unwrap_or(heading.text).is_empty();
            if is_named && self.rules.iter().all(|rule| is_answer(rule[at])) {
                for cell in self.rules.iter_mut().map(|rule| &mut rule[at]) {
                    cell.text = truth(cell.text).map_or(cell.text, |answer| ["", "x"][answer]);
                }
            }
        }
    }
}

fn split<'a>(line: Line<'a>, tabs: bool, first: &str) -> Result<Vec<Cell<'a>>> {
    let mut text = line.text;
    if !tabs && first.trim_start().starts_with('|') {
        text = text.trim_start().strip_prefix('|').unwrap_or(text);
        text = text.strip_suffix('|').filter(|_| first.ends_with('|')).unwrap_or(text);
    }
    let cells = text.split(if tabs { '\t' } else { '|' }).zip(1..).map(|(text, column)| {
        let cell = Cell { line: line.number, column, text: text.trim() };
        if cell.text.chars().count() > MAX_PHRASE {
            Err(cell.fault(format!("Shorten this to {MAX_PHRASE} characters.")))
        } else if tabs && text.starts_with('"') && text.matches('"').count() % 2 == 1 {
            Err(cell.fault("Keep this cell on one line, and close its quotation marks."))
        } else {
            Ok(cell)
        }
    });
    cells.collect()
}
