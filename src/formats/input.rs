//! A stream that can be looked into before it is read, as text or as lines.

use std::io::{self, BufRead, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::tidy::CUT;
use crate::error::{Error, Result};

/// For one embedded attachment, in Base64, and for any one string of JSON.
pub const PIECE_LIMIT: usize = 16 << 20;
const FIRST_BUFFER: usize = 4 << 10;
const BUFFER: usize = 64 << 10;

pub struct Input<R> {
    inner: R,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl<R: Read> Input<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, buffer: vec![], start: 0, end: 0 }
    }

    pub fn inner(&mut self) -> &mut R {
        &mut self.inner
    }

    /// What comes next: at least `length` bytes, unless the stream ends first.
    #[inline]
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        if self.end - self.start < length {
            self.refill(length)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn refill(&mut self, length: usize) -> io::Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < length {
            // It starts small, because an upload can be many thousands of tiny files.
            if self.end == self.buffer.len() || self.buffer.len() < BUFFER {
                self.buffer.resize((self.buffer.len() * 2).max(FIRST_BUFFER), 0);
            }
            match self.inner.read(&mut self.buffer[self.end..]) {
                Ok(0) => break,
                Ok(read) => self.end += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl<R: Read> Read for Input<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let read = self.peek(1)?.read(into)?;
        self.consume(read);
        Ok(read)
    }
}

impl<R: Read> BufRead for Input<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    #[inline]
    fn consume(&mut self, length: usize) {
        self.start += length;
    }
}

/// UTF-8, unless a byte order mark says otherwise.
pub fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// Hands over each line without its ending, cut in the middle if it is over `limit` bytes. An
/// `Error::Invalid` from `take` is given the line's number. Returns the number of the last line.
pub fn lines(input: impl Read, limit: usize, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<usize> {
    let (mut input, mut held, mut number) = (Input::new(input), Vec::new(), 0);
    let mut take = |line: &[u8]| {
        number += 1;
        take(line.strip_suffix(b"\r").unwrap_or(line)).map_err(|error| at_line(number, error))
    };
    loop {
        let piece = input.peek(1).map_err(unreadable)?;
        if piece.is_empty() {
            break;
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', piece) {
            if held.is_empty() {
                take(&piece[start..end])?;
            } else {
                held.extend_from_slice(&piece[..end]);
                take(&held)?;
                held.clear();
            }
            start = end + 1;
        }
        held.extend_from_slice(&piece[start..]);
        if held.len() > limit {
            held.splice(limit / 4..held.len() - limit / 4, CUT.replace('\n', " ").into_bytes());
        }
        let length = piece.len();
        input.consume(length);
    }
    if !held.is_empty() {
        take(&held)?;
    }
    Ok(number)
}

pub fn at_line(line: usize, error: Error) -> Error {
    match error {
        Error::Invalid(cause) => Error::Invalid(format!("Line {line}: {cause}")),
        other => other,
    }
}

pub fn cut_off() -> Error {
    Error::Invalid("The file is cut off before the end of the report.".into())
}

/// The stream may be unpacked as it is read, so its failure is a fault of the upload.
pub fn unreadable(cause: io::Error) -> Error {
    Error::Invalid(format!("The file cannot be read to its end: {cause}."))
}
