//! CSV, with any separator and in any encoding.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::grid::{Filler, Grid};
use super::table::HEADER_ROWS;
use super::words;
use crate::error::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";
const SAMPLE: usize = 1 << 16;

pub fn read(bytes: &[u8]) -> Result<Grid> {
    let text = decoded(bytes);
    if text.contains('\0') {
        return Err(Error::Invalid(
            "This is not a spreadsheet: it holds the character NUL. Save it as XLSX or CSV in UTF-8.".into(),
        ));
    }
    if ["%PDF", "<?xml", "<!DOCTYPE", "<html"].iter().any(|start| text.starts_with(start)) {
        return Err(Error::Invalid(
            "This is not a spreadsheet. Save it as XLSX, ODS or CSV in UTF-8.".into(),
        ));
    }
    let (separator, body) = match text.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, b'\r', b'\n', body @ ..]
        | [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, b'\r' | b'\n', body @ ..] => {
            (*separator, body)
        }
        body => (separator(&text[..text.floor_char_boundary(SAMPLE)]), body),
    };
    let unclosed = unclosed_quote(body, separator);
    let (mut reader, mut record) = (reader(body, separator), csv::StringRecord::new());
    let (mut filler, mut line, mut start) = (Filler::default(), 0, 0);
    while reader
        .read_record(&mut record)
        .map_err(|error| Error::Invalid(format!("This CSV is damaged: {error}.")))?
    {
        line += 1 + blank_lines(body, start);
        start = reader.position().byte() as usize;
        if unclosed.is_some_and(|quote| quote < start) {
            return Err(Error::Invalid(format!("Line {line} opens a quote (\") that is never closed.")));
        }
        for (column, cell) in record.iter().enumerate() {
            filler.put(line, column, cell)?;
        }
    }
    Ok(filler.finish(String::new()))
}

fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = if str::from_utf8(bytes).is_ok() {
        UTF_8
    } else {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + 16 * SAMPLE);
        detector.feed(&bytes[..end], end == bytes.len());
        detector.guess(None, Utf8Detection::Allow)
    };
    // A byte order mark overrules the guess.
    encoding.decode(bytes).0
}

fn reader(body: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(body)
}

/// Known headers are better evidence than the shape of the rows, which titles and prose distort.
fn separator(sample: &str) -> u8 {
    let known_headers = |separator: u8| {
        let rows = reader(sample.as_bytes(), separator).into_records().flatten().take(HEADER_ROWS);
        rows.map(|row| row.iter().filter(|cell| words::is_known(&words::word(cell))).count()).max()
    };
    match SEPARATORS
        .iter()
        .rev()
        .map(|&separator| (known_headers(separator), separator))
        .max_by_key(|best| best.0)
    {
        Some((Some(1..), separator)) => separator,
        _ => csv_nose::Sniffer::new()
            .sniff_bytes(sample.as_bytes())
            .map(|found| found.dialect.delimiter)
            .ok()
            .filter(|separator| SEPARATORS.contains(separator))
            .unwrap_or(b','),
    }
}

/// The blank lines that the `csv` crate skips before a record. It stops between CR and LF.
fn blank_lines(body: &[u8], start: usize) -> usize {
    let is_break = |at: &usize| matches!(body.get(*at), Some(b'\r' | b'\n'));
    (start..).take_while(is_break).filter(|&at| !body[..=at].ends_with(b"\r\n")).count()
}

/// Where a quote opens a cell that swallows the lines after it, which the `csv` crate allows.
fn unclosed_quote(body: &[u8], separator: u8) -> Option<usize> {
    let is_edge = |byte: &u8| [separator, b'\r', b'\n'].contains(byte);
    let mut quotes = memchr::memchr_iter(b'"', body);
    while let Some(open) = quotes.next() {
        if !body[..open].last().is_none_or(is_edge) {
            continue;
        }
        let close = loop {
            match quotes.next() {
                None => return Some(open),
                Some(at) if body.get(at + 1) == Some(&b'"') => quotes.next(),
                Some(at) => break at,
            };
        };
        let next = body[close + 1..].iter().find(|byte| **byte != b' ');
        if !next.is_none_or(is_edge) && body[open..close].contains(&b'\n') {
            return Some(open);
        }
    }
    None
}
