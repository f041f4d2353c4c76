//! A sheet's header, and the rows below it.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::grid::Grid;
use super::guess::{self, Tool};
use super::roles::Known;
use super::words;
use crate::formats::items::{Doubt, Wanted};
use crate::text::{fold, one_line, same};

/// How many rows with values are searched for the header.
pub const HEADER_ROWS: usize = 50;

pub struct Head {
    /// Empty where the column has neither a header nor values.
    pub name: String,
    pub word: String,
    pub role: &'static str,
    /// Empty if the column is empty throughout.
    pub sample: String,
    /// Which step it is part of, where each has columns of its own.
    pub step: Option<usize>,
}

pub struct Table {
    pub sheet: String,
    pub tool: Tool,
    pub heads: Vec<Head>,
    pub rows: Vec<(usize, Vec<String>)>,
    /// The rows above the header.
    pub banner: Vec<(usize, Vec<String>)>,
    /// The roles here that are Casebook's fields.
    pub fields: Vec<&'static str>,
    columns: HashMap<&'static str, Vec<usize>>,
}

impl Table {
    /// None if the sheet is empty.
    pub fn new(grid: Grid, format: &str, known: &Known) -> Option<Self> {
        let mut banner = grid.rows;
        let mut rows = banner.split_off(header_row(&banner, known)? + 1);
        let (_, mut header) = banner.pop()?;
        let own = is_own(&header);
        if !own {
            // A long table may repeat its header for each printed page.
            rows.retain(|(_, row)| row.len() < 2 || !same_cells(row, &header));
            rows.iter_mut().flat_map(|(_, row)| row).for_each(tidy);
        } else if format == "csv" {
            rows.iter_mut().flat_map(|(_, row)| row).chain(&mut header).for_each(unguard);
        }
        let mut heads = heads(&header, &rows);
        let tool = if own { Tool::Casebook } else { Tool::of(&heads) };
        guess::assign(&mut heads, &rows, tool, known);
        let mut columns = HashMap::<_, Vec<_>>::default();
        for (column, head) in heads.iter().enumerate() {
            if head.step.is_none() && (own || head.role != "other" || !head.sample.is_empty()) {
                columns.entry(head.role).or_default().push(column);
            }
        }
        let fields =
            known.fields.iter().map(|(name, _)| *name).filter(|name| columns.contains_key(name)).collect();
        Some(Self { sheet: grid.name, tool, heads, rows, banner, fields, columns })
    }

    pub fn is_own(&self) -> bool {
        self.tool == Tool::Casebook
    }

    pub fn columns(&self, role: &str) -> &[usize] {
        self.columns.get(role).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, role: &str) -> bool {
        self.columns.contains_key(role)
    }

    pub fn has_titles(&self) -> bool {
        self.has("title") || self.has("text")
    }

    /// Whether more than one word of its header says that it holds items.
    pub fn is_clear(&self, wanted: Wanted) -> bool {
        let named = self.heads.iter().filter(|head| !head.name.is_empty());
        let known = named.clone().filter(|head| head.role != "other").count();
        let has_steps = self.has("step_action") || self.has("outputs");
        self.has_titles()
            && (self.has("title") || has_steps || wanted == Wanted::Requirements)
            && (known > 1 || named.count() == 1)
    }

    /// A row's values in the columns of a role, with those columns' heads.
    pub fn values<'a>(
        &'a self,
        row: &'a [String],
        role: &str,
    ) -> impl Iterator<Item = (&'a Head, &'a str)> + use<'a> {
        let values = self
            .columns(role)
            .iter()
            .map_while(|&column| Some((&self.heads[column], row.get(column)?.as_str())));
        values.filter(|(_, value)| !value.is_empty())
    }

    pub fn joined<'a>(&'a self, row: &'a [String], role: &str, between: &str) -> Cow<'a, str> {
        let values = self.values(row, role).map(|(_, value)| Cow::from(value));
        values.reduce(|all, value| (all.into_owned() + between + &value).into()).unwrap_or_default()
    }

    pub fn place(&self, line: usize) -> String {
        super::place(&self.sheet, line)
    }

    pub fn doubt(&self, line: usize, text: String) -> Doubt {
        Doubt { place: self.place(line), text }
    }
}

pub fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

fn is_own(header: &[String]) -> bool {
    let has = |name| header.iter().any(|cell| same(cell.trim(), name));
    has("Key") && has("From project")
        || matches!(header, [key, title, ..] if same(key.trim(), "Key") && same(title.trim(), "Title"))
}

fn same_cells(a: &[String], b: &[String]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a.trim(), b.trim()))
}

/// The first of the early rows with the most known names, or else the first of the widest.
fn header_row(rows: &[(usize, Vec<String>)], known: &Known) -> Option<usize> {
    let early = || rows.iter().map(|(_, row)| row).take(HEADER_ROWS).enumerate();
    let filled = |row: &[String]| row.iter().filter(|cell| !cell.is_empty()).count();
    let widest = early().map(|(_, row)| filled(row)).max()?;
    let score = |row: &[String]| {
        let names: HashSet<_> =
            row.iter().filter(|cell| !cell.is_empty() && known.role(cell).is_some()).collect();
        if is_own(row) { usize::MAX } else { names.len() }
    };
    // Among equals, a label with its value gives way to a row that is about as wide as the table.
    let best = early()
        .max_by_key(|(index, row)| (score(row), is_own(row) || 2 * filled(row) > widest, Reverse(*index)))?;
    let first_wide = early().find(|(_, row)| 2 * filled(row) > widest)?;
    // One known word far down, in a table whose header is not understood, is only a value.
    let is_value = score(best.1) == 1
        && first_wide.0 < best.0
        && filled(first_wide.1) >= filled(best.1).max(3)
        && best.1.iter().all(|cell| known.chosen(cell).is_none());
    Some(if is_value { first_wide.0 } else { best.0 })
}

fn heads(header: &[String], rows: &[(usize, Vec<String>)]) -> Vec<Head> {
    let mut samples = vec![""; header.len()];
    for (_, row) in rows {
        for (sample, value) in samples.iter_mut().zip(row).filter(|(sample, _)| sample.is_empty()) {
            *sample = value;
        }
    }
    let mut seen = HashMap::default();
    let head = |(column, (header, sample)): (usize, (&String, &str))| {
        let mut name = one_line(header).into_owned();
        if name.is_empty() && !sample.is_empty() {
            name = format!("Column {}", column + 1);
        }
        let repeat = *seen.entry(fold(&name)).and_modify(|count| *count += 1).or_insert(1);
        if repeat > 1 && !name.is_empty() {
            name = format!("{name} ({repeat})");
        }
        Head { name, word: words::word(header), role: "other", sample: sample.into(), step: None }
    };
    header.iter().zip(samples).enumerate().map(head).collect()
}

fn tidy(cell: &mut String) {
    if cell.contains('\r') || cell.trim().len() < cell.len() {
        *cell = cell.trim().replace("\r\n", "\n").replace('\r', "\n");
    }
}

/// Takes off the apostrophe with which an export keeps a cell from becoming a formula.
pub fn unguard(cell: &mut String) {
    if cell.starts_with('\'') && crate::text::is_like_a_formula(cell) {
        cell.remove(0);
    }
}
