//! Cases and requirements from CSV, XLSX, XLS and ODS, as people and other tools keep them.

mod delimited;
mod grid;
mod guess;
mod outline;
mod roles;
mod rows;
mod steps;
mod suites;
mod table;
#[cfg(test)]
mod tests;
mod values;
mod words;
mod workbook;

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::grid::{Grid, grids, place};
pub use self::roles::roles;
use self::table::Table;
pub use self::table::unguard;
use self::workbook::Unread;
use super::{Doubt, Parsed, Wanted};
use crate::error::{Error, Result};
use crate::text::{cut_middle, fold, one_line, quoted};

const LISTED_COLUMNS: usize = 100;

pub struct Options<'a> {
    pub wanted: Wanted,
    /// Casebook's own fields for this kind, as name and label. Each name is a role.
    pub fields: &'a [(&'static str, &'static str)],
    /// The user's choices, as header and role. They overrule the guess.
    pub chosen: &'a [(String, String)],
}

/// A column of a spreadsheet, and what it is taken for.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Column {
    pub name: String,
    pub role: String,
    /// Its first value, shortened.
    pub sample: String,
}

pub fn read(bytes: &[u8], options: &Options) -> Result<(Parsed, Vec<Column>)> {
    let mut unread = Unread::new();
    let (format, tables, left_out) = tables(bytes, options, &mut unread)?;
    if tables.is_empty() {
        return Err(no_title(&distinct(&left_out)));
    }
    let mut parsed = Parsed { format, ..Parsed::default() };
    parsed.doubts.extend(left_out.iter().map(|table| Doubt {
        place: table.sheet.clone(),
        text: "This sheet was left out: it has no header with a column for the title.".into(),
    }));
    parsed.doubts.extend(
        unread
            .iter()
            .map(|what| Doubt { place: String::new(), text: format!("The file's {what} were left out.") }),
    );
    let columns = distinct(tables.iter().chain(&left_out));
    let sheets_are_folders =
        options.wanted == Wanted::Cases && tables.iter().filter(|table| !table.rows.is_empty()).count() > 1;
    for table in tables {
        let first = parsed.entries.len();
        rows::read(&table, options.wanted, &mut parsed)?;
        if sheets_are_folders && !table.is_own() && !table.has("folder") {
            for entry in &mut parsed.entries[first..] {
                entry.fields.entry("folder").or_insert_with(|| table.sheet.trim().to_owned());
            }
        }
    }
    Ok((parsed, columns))
}

/// The best guess, even where `read` finds no title.
pub fn columns(bytes: &[u8], options: &Options) -> Result<Vec<Column>> {
    let (_, tables, left_out) = tables(bytes, options, &mut Unread::new())?;
    Ok(distinct(tables.iter().chain(&left_out)))
}

/// The format, the sheets that hold items, and the other sheets that are not empty.
fn tables(
    bytes: &[u8],
    options: &Options,
    unread: &mut Unread,
) -> Result<(&'static str, Vec<Table>, Vec<Table>)> {
    let known = roles::Known::new(options)?;
    let (format, grids) = grid::grids_noting(bytes, unread)?;
    let all: Vec<_> = grids.into_iter().filter_map(|grid| Table::new(grid, format, &known)).collect();
    // A cover page or a list of changes may well have a "Name" or a "Description".
    let any_is_clear = all.iter().any(|table| table.is_clear(options.wanted));
    let (tables, left_out) = all
        .into_iter()
        .partition(|table| if any_is_clear { table.is_clear(options.wanted) } else { table.has_titles() });
    Ok((format, tables, left_out))
}

fn distinct<'a>(tables: impl IntoIterator<Item = &'a Table>) -> Vec<Column> {
    let (mut columns, mut places) = (Vec::<Column>::new(), HashMap::new());
    for head in tables.into_iter().flat_map(|table| &table.heads).filter(|head| !head.name.is_empty()) {
        let place = *places.entry(fold(&head.name)).or_insert_with(|| {
            columns.push(Column { name: head.name.clone(), role: head.role.into(), sample: String::new() });
            columns.len() - 1
        });
        if columns[place].sample.is_empty() {
            columns[place].sample = cut_middle(&one_line(&head.sample), 100, "…").into();
        }
    }
    columns
}

fn no_title(columns: &[Column]) -> Error {
    if columns.is_empty() {
        return Error::Invalid("This spreadsheet is empty.".into());
    }
    let names: Vec<_> = columns.iter().take(LISTED_COLUMNS).map(|column| quoted(&column.name)).collect();
    Error::Invalid(format!(
        "No column can be the title. The columns found are {}{}. Choose one, or name it “Title”.",
        names.join(", "),
        if columns.len() > LISTED_COLUMNS { " and more" } else { "" }
    ))
}
