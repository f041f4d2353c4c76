//! XLSX, XLS and ODS.

use std::fmt::Display;
use std::io::{self, BufReader, Cursor, Read};

use calamine::{Data, ExcelDateTime, Ods, Reader, Xls, Xlsx, XlsxError};
use quick_xml::events::{BytesStart, Event};

use zip::ZipArchive;

use super::grid::{BYTE_LIMIT, Filler, Grid, check_bytes, check_cells};
use crate::error::{Error, Result};

type Source<'a> = Cursor<&'a [u8]>;

/// What a file holds beside the values of its cells.
pub type Unread = std::collections::BTreeSet<&'static str>;
const PICTURES: &str = "pictures";
const COMMENTS: &str = "comments on cells";
const LINKS: &str = "addresses behind links";

pub fn zipped(bytes: &[u8], unread: &mut Unread) -> Result<(&'static str, Vec<Grid>)> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    check_bytes(archive.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX))?;
    // The sizes that a zip declares may be wrong.
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(damaged)?;
        let name = file.name().to_lowercase();
        unread.extend(
            [("xl/media/", PICTURES), ("pictures/", PICTURES), ("xl/comments", COMMENTS)]
                .into_iter()
                .filter(|(start, _)| file.is_file() && name.starts_with(start))
                .map(|(_, what)| what),
        );
        unpacked += io::copy(&mut file.take(BYTE_LIMIT + 1 - unpacked), &mut io::sink()).map_err(damaged)?;
        check_bytes(unpacked)?;
    }
    if let Ok(content) = archive.by_name("content.xml") {
        check_cells(ods_area(content, unread)?)?;
        return Ok(("ods", guarded(|| whole::<Ods<_>>(bytes))?));
    }
    if !archive.file_names().any(|name| name.to_lowercase().ends_with("workbook.xml")) {
        return Err(Error::Invalid("This zip file is not an XLSX or ODS spreadsheet.".into()));
    }
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(damaged)?;
        let is_of_a_sheet = file.name().starts_with("xl/worksheets/_rels/");
        unread.extend(
            (is_of_a_sheet
                && io::read_to_string(file.take(1 << 20)).is_ok_and(|text| text.contains("/hyperlink")))
            .then_some(LINKS),
        );
    }
    Ok(("xlsx", guarded(|| xlsx(bytes))?))
}

pub fn xls(bytes: &[u8], unread: &mut Unread) -> Result<Vec<Grid>> {
    check_cells(xls_area(bytes, unread).map_err(damaged)?)?;
    guarded(|| whole::<Xls<_>>(bytes))
}

fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!("This spreadsheet is damaged, or protected by a password: {cause}."))
}

/// calamine panics on some damaged files.
fn guarded(read: impl FnOnce() -> Result<Vec<Grid>> + std::panic::UnwindSafe) -> Result<Vec<Grid>> {
    std::panic::catch_unwind(read).unwrap_or_else(|_| Err(damaged("its parts do not fit together")))
}

/// Cell by cell, so that the space between them costs nothing.
fn xlsx(bytes: &[u8]) -> Result<Vec<Grid>> {
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut filler, mut grids) = (Filler::default(), vec![]);
    for name in book.sheet_names() {
        let mut cells = match book.worksheet_cells_reader(&name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(damaged)?,
        };
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            put(&mut filler, row as usize, column as usize, &cell.get_value().clone().into())?;
        }
        grids.push(filler.finish(name));
    }
    Ok(grids)
}

fn whole<'a, Book: Reader<Source<'a>, Error: Display>>(bytes: &'a [u8]) -> Result<Vec<Grid>> {
    let mut book = Book::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut filler, mut grids) = (Filler::default(), vec![]);
    for name in book.sheet_names() {
        let range = book.worksheet_range(&name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            put(&mut filler, top as usize + row, left as usize + column, value)?;
        }
        grids.push(filler.finish(name));
    }
    Ok(grids)
}

fn put(filler: &mut Filler, row: usize, column: usize, value: &Data) -> Result<()> {
    let mut put = |text: &str| filler.put(row + 1, column, text);
    match value {
        Data::String(text) => put(text),
        // Spreadsheet programs show 15 digits, which hides the error in 0.1 + 0.2.
        Data::Float(number) => put(&format!("{number:.14e}").parse().unwrap_or(*number).to_string()),
        Data::DateTime(moment) => put(&date(moment)),
        Data::DateTimeIso(moment) => put(&moment.trim_end_matches("T00:00:00").replace('T', " ")),
        Data::DurationIso(time) => put(&time.replace(['H', 'M'], ":").replace(['P', 'T', 'S'], "")),
        other => put(&other.to_string()),
    }
}

fn date(moment: &ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64() * 86_400.0).round() as i64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

/// The cells that the sheets of an XLS declare or reach to, all of which calamine would allocate.
fn xls_area(bytes: &[u8], unread: &mut Unread) -> io::Result<usize> {
    const END_OF_SHEET: usize = 0x0A;
    const DIMENSIONS: usize = 0x200;
    const NOTE: usize = 0x1C;
    const HYPERLINK: usize = 0x1B8;
    const DRAWING_GROUP: usize = 0xEB;
    // The drawing record that holds a picture.
    const BLIP: [u8; 2] = [0x07, 0xF0];
    // The records that start with a cell's row and column.
    const CELLS: [usize; 8] = [0x06, 0xBD, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E];
    let (mut file, mut stream) = (cfb::CompoundFile::open(Cursor::new(bytes))?, vec![]);
    let name = if file.is_stream("Workbook") { "Workbook" } else { "Book" };
    file.open_stream(name)?.take(bytes.len() as u64).read_to_end(&mut stream)?;
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, byte| number << 8 | usize::from(*byte));
    let (mut rest, mut area, mut height, mut width) = (&stream[..], 0usize, 0usize, 0);
    while let Some((head, after)) = rest.split_first_chunk::<4>() {
        let (record, next) = after.split_at(number(&head[2..]).min(after.len()));
        let kind = number(&head[..2]);
        unread.extend(match kind {
            NOTE => Some(COMMENTS),
            HYPERLINK => Some(LINKS),
            DRAWING_GROUP if record.windows(2).any(|pair| pair == BLIP) => Some(PICTURES),
            _ => None,
        });
        let (rows, columns) = match (kind, record.len()) {
            (DIMENSIONS, 14..) => (
                (number(&record[4..8]) as u32).wrapping_sub(number(&record[..4]) as u32) as usize,
                number(&record[10..12]),
            ),
            (_, 4..) if CELLS.contains(&kind) => (number(&record[..2]) + 1, number(&record[2..4]) + 1),
            _ => (0, 0),
        };
        (rest, height, width) = (next, height.max(rows), width.max(columns));
        if kind == END_OF_SHEET {
            (area, height, width) = (area.saturating_add(height * width), 0, 0);
        }
    }
    Ok(area.saturating_add(height * width))
}

/// The cells in the rectangles around each sheet's values, all of which calamine would allocate.
fn ods_area(content: impl Read, unread: &mut Unread) -> Result<usize> {
    let repeats = |tag: &BytesStart, name: &str| {
        let count =
            tag.try_get_attribute(name).ok().flatten().and_then(|count| count.value.parse::<u32>().ok());
        count.unwrap_or(1) as usize
    };
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(content)), vec![]);
    let (mut area, mut row, mut column, mut height, mut width) = (0usize, 0, 0, 0usize, 0);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(area.saturating_add(height.saturating_mul(width))),
            Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                "table:table" => {
                    area = area.saturating_add(height.saturating_mul(width));
                    (row, height, width) = (0, 0, 0);
                }
                "office:annotation" => unread.extend([COMMENTS]),
                "text:a" => unread.extend([LINKS]),
                "table:table-row" => (row, column) = (row + repeats(&tag, "table:number-rows-repeated"), 0),
                "table:table-cell" | "table:covered-table-cell" => {
                    column += repeats(&tag, "table:number-columns-repeated");
                    if ["office:", "table:formula"].iter().any(|value| tag.attributes_raw().contains(value)) {
                        (height, width) = (row, width.max(column));
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }
}
