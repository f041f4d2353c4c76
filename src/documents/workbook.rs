//! Tables as XLSX and CSV. Every cell is written as text, so none is a formula.

use std::borrow::Cow;

use axum::response::{IntoResponse, Response};
use foldhash::HashSet;
use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::Document;
use super::model::{Block, Cell, Style};
use crate::app::App;
use crate::error::Result;
use crate::text;
use crate::web::download;

pub const CONTENT_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
/// Excel counts up to 32,767 in a cell, and some characters twice.
const CELL_LIMIT: usize = 16_383;
const NAME_LIMIT: usize = 31;

pub const CSV_TYPE: &str = "text/csv; charset=utf-8";
/// Without it, Excel reads UTF-8 as a legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A sheet's name and its lines, of which the first is the header.
pub type Sheet<'a> = (&'a str, Box<dyn Iterator<Item = Vec<String>> + 'a>);

pub fn of_sheets<'a>(sheets: impl IntoIterator<Item = Sheet<'a>>) -> Result<Vec<u8>> {
    Ok(write(sheets).map_err(anyhow::Error::from)?)
}

/// One table as a download. `file` is its name, without an ending.
pub async fn respond(
    app: &App,
    file: &str,
    sheet: String,
    lines: Vec<Vec<String>>,
    is_csv: bool,
) -> Result<Response> {
    let (ending, content_type) = if is_csv { ("csv", CSV_TYPE) } else { ("xlsx", CONTENT_TYPE) };
    let write = move || {
        if is_csv {
            csv(lines.into_iter())
        } else {
            of_sheets([(sheet.as_str(), Box::new(lines.into_iter()) as _)])
        }
    };
    Ok((download(&format!("{file}.{ending}"), content_type, false), app.compute(write).await?)
        .into_response())
}

/// A sheet that says what it is, and one for each table.
pub fn of_document(document: &Document) -> Result<Vec<u8>> {
    let blocks = || document.sections.iter().flat_map(|section| &section.blocks);
    let about = blocks().flat_map(|block| match block {
        Block::Sentence { text } => vec![vec![String::new(), text.clone()]],
        Block::Facts { facts } => facts
            .iter()
            .map(|fact| vec![fact.label.clone(), fact.values.iter().map(shown).collect::<Vec<_>>().join(" ")])
            .collect(),
        _ => vec![],
    });
    let head =
        [vec![document.kind.clone(), document.title.clone()], vec!["Version".into(), document.identity()]];
    let tables = blocks().filter_map(|block| -> Option<Sheet> {
        block.sheet().map(|(caption, lines)| (caption, Box::new(lines.into_iter()) as _))
    });
    of_sheets([("About", Box::new(head.into_iter().chain(about)) as _)].into_iter().chain(tables))
}

pub fn shown(cell: &Cell) -> String {
    match cell.style {
        Style::Status => text::label(&cell.text),
        Style::Time => cell.instant().format("%Y-%m-%d %H:%M:%S UTC").to_string(),
        _ => cell.text.clone(),
    }
}

fn write<'a>(sheets: impl IntoIterator<Item = Sheet<'a>>) -> Result<Vec<u8>, XlsxError> {
    let (mut workbook, mut names) = (Workbook::new(), HashSet::default());
    for (caption, lines) in sheets {
        let sheet = workbook.add_worksheet();
        // One with a name that is taken keeps its number.
        let name = sheet_name(caption);
        if names.insert(text::fold(&name)) {
            sheet.set_name(name)?;
        }
        let (mut widths, mut last) = (Vec::new(), 0);
        for (row, line) in (0..).zip(lines) {
            widths.resize(widths.len().max(line.len()), 0);
            for (column, value) in line.iter().enumerate() {
                widths[column] = value.len().max(widths[column]);
                sheet.write_string(row, column as u16, as_cell(value))?;
            }
            last = row;
        }
        sheet.set_row_format(0, &Format::new().set_bold())?.set_freeze_panes(1, 0)?;
        sheet.autofilter(0, 0, last, widths.len().saturating_sub(1) as u16)?;
        for (column, width) in (0..).zip(widths) {
            sheet.set_column_width(column, (width + 3).min(60) as u16)?;
        }
    }
    workbook.save_to_buffer()
}

pub fn as_cell(value: &str) -> Cow<'_, str> {
    text::cut_middle(value, CELL_LIMIT, "…")
}

/// As many of a caption's words as fit.
fn sheet_name(caption: &str) -> String {
    let words = caption
        .split(':')
        .next()
        .unwrap_or_default()
        .split(' ')
        .filter(|word| !["that", "the", "are", "were"].contains(word));
    let names = words.scan(String::new(), |name, word| {
        *name = format!("{name} {word}").trim().to_owned();
        Some(name.clone())
    });
    names.take_while(|name| name.len() <= NAME_LIMIT).last().unwrap_or_default()
}

pub fn csv(lines: impl Iterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::from(BYTE_ORDER_MARK));
    for line in lines {
        writer.write_record(line.iter().map(|cell| as_text(cell).into_owned()))?;
    }
    Ok(writer.into_inner().map_err(|error| error.into_error())?)
}

/// An apostrophe keeps a cell from becoming a formula. An import takes one off again.
fn as_text(cell: &str) -> Cow<'_, str> {
    if text::is_like_a_formula(cell) { format!("'{cell}").into() } else { cell.into() }
}
