//! Any spreadsheet as cells of text.

use super::{delimited, workbook};
use crate::error::{Error, Result};

const CELL_LIMIT: usize = 20_000_000;
pub const BYTE_LIMIT: u64 = 1 << 30;
const ROW_LIMIT: usize = 2_000_000;
const COLUMN_LIMIT: usize = 16_384;

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The sheet's name, which is empty for CSV.
    pub name: String,
    /// The rows that have a value, under the number that a spreadsheet program shows. A row ends at its last
    /// value, and a cell of white space is empty.
    pub rows: Vec<(usize, Vec<String>)>,
}

/// Where a row is, for messages.
pub fn place(sheet: &str, line: usize) -> String {
    if sheet.is_empty() { format!("Line {line}") } else { format!("{sheet}, line {line}") }
}

/// The name of the file's format, and its sheets.
pub fn grids(bytes: &[u8]) -> Result<(&'static str, Vec<Grid>)> {
    grids_noting(bytes, &mut workbook::Unread::new())
}

pub fn grids_noting(bytes: &[u8], unread: &mut workbook::Unread) -> Result<(&'static str, Vec<Grid>)> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => workbook::zipped(bytes, unread),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => Ok(("xls", workbook::xls(bytes, unread)?)),
        _ => Ok(("csv", vec![delimited::read(bytes)?])),
    }
}

/// Fills the grids of one file, within the limits.
#[derive(Default)]
pub struct Filler {
    rows: Vec<(usize, Vec<String>)>,
    lines: usize,
    cells: usize,
    bytes: u64,
}

impl Filler {
    pub fn put(&mut self, line: usize, column: usize, text: &str) -> Result<()> {
        if text.trim_start().is_empty() {
            return Ok(());
        }
        if column >= COLUMN_LIMIT {
            return Err(Error::TooLarge(format!("Line {line} has more than {COLUMN_LIMIT} columns.")));
        }
        if self.rows.last().is_none_or(|(last, _)| *last != line) {
            self.lines += 1;
            if self.lines > ROW_LIMIT {
                return Err(Error::TooLarge(
                    "This spreadsheet has more than 2 million rows. Split it.".into(),
                ));
            }
            self.rows.push((line, Vec::new()));
        }
        let last = self.rows.len() - 1;
        let cells = &mut self.rows[last].1;
        self.cells += (column + 1).saturating_sub(cells.len());
        self.bytes += text.len() as u64;
        check_cells(self.cells)?;
        check_bytes(self.bytes)?;
        if cells.len() <= column {
            cells.resize(column + 1, String::new());
        }
        cells[column] = text.to_owned();
        Ok(())
    }

    pub fn finish(&mut self, name: String) -> Grid {
        Grid { name, rows: std::mem::take(&mut self.rows) }
    }
}

pub fn check_cells(cells: usize) -> Result<()> {
    if cells > CELL_LIMIT {
        return Err(Error::TooLarge(format!(
            "This spreadsheet spans more than {} million cells. Split it, or delete any stray cell far from the table.",
            CELL_LIMIT / 1_000_000
        )));
    }
    Ok(())
}

pub fn check_bytes(bytes: u64) -> Result<()> {
    if bytes > BYTE_LIMIT {
        return Err(Error::TooLarge("This spreadsheet unpacks to more than 1 GiB. Split it.".into()));
    }
    Ok(())
}
