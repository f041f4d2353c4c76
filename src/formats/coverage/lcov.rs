//! LCOV's tracefile.

use std::io::BufRead;

use xxhash_rust::xxh3::xxh3_64;

use super::{Branch, File, Line, Listed, is_hit, line_number};
use crate::error::{Error, Result};
use crate::formats::{input, tidy};

const LINE_LIMIT: usize = 1 << 20;

pub fn starts(text: &str) -> bool {
    let is_preamble = |line: &&str| line.is_empty() || line.starts_with('#') || line.starts_with("TN:");
    text.lines().map(str::trim).find(|line| !is_preamble(line)).is_some_and(|line| line.starts_with("SF:"))
}

pub fn read(input: impl BufRead, listed: &mut Listed) -> Result<()> {
    let mut open: Option<(String, File)> = None;
    let last = input::lines(input::decoded(input), LINE_LIMIT, |line| {
        match (line.trim_ascii(), &mut open) {
            ([b'D', b'A', b':', fields @ ..], Some((_, file))) => {
                listed.count(1)?;
                let mut fields = fields.split(|byte| *byte == b',');
                let (number, hits) =
                    (fields.next().unwrap_or_default(), fields.next().ok_or_else(incomplete)?);
                file.lines.push(Line {
                    number: line_number(number)?,
                    covered: is_hit(hits),
                    ..Line::default()
                });
            }
            ([b'B', b'R', b'D', b'A', b':', fields @ ..], Some((_, file))) => {
                listed.count(1)?;
                file.branches.push(branch(fields)?);
            }
            ([b'D', b'A', b':', ..] | [b'B', b'R', b'D', b'A', b':', ..], None) => {
                return Err(Error::Invalid("No SF line says which file this line is about.".into()));
            }
            (line @ ([b'S', b'F', b':', ..] | b"end_of_record"), _) => {
                let next =
                    line.strip_prefix(b"SF:").map(|path| (tidy::lossy(path).into_owned(), File::default()));
                if let Some((path, file)) = std::mem::replace(&mut open, next) {
                    listed.add(&path, file)?;
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    if open.is_some() { Err(input::at_line(last, input::cut_off())) } else { Ok(()) }
}

/// `line,block,branch,taken`, where the branch may be an expression with commas in it.
fn branch(fields: &[u8]) -> Result<Branch> {
    let is_comma = |byte: &u8| *byte == b',';
    match (fields.iter().position(is_comma), fields.iter().rposition(is_comma)) {
        (Some(first), Some(last)) if first < last => Ok(Branch {
            line: line_number(&fields[..first])?,
            id: xxh3_64(&fields[first..last]) as u32,
            covered: is_hit(&fields[last + 1..]),
        }),
        _ => Err(incomplete()),
    }
}

fn incomplete() -> Error {
    Error::Invalid("The record lacks its count.".into())
}
