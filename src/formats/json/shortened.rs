//! Takes the middle out of enormous strings before the parser, which would hold each one whole.

use std::io::{self, BufRead, Read};

use crate::formats::input::{Input, PIECE_LIMIT};
use crate::formats::tidy::CUT;

const PIECE: usize = 64 << 10;
const LONGEST_ESCAPE: usize = "\\u0000".len();

pub struct Shortened<R> {
    input: Input<R>,
    /// How many bytes have gone by since a piece in which a string or a line ended.
    run: usize,
    /// Bytes at the front of `input` that have been judged, and go through.
    passing: usize,
    /// The mark and the end of a string that was cut, which go first.
    ending: io::Cursor<Vec<u8>>,
}

impl<R: Read> Shortened<R> {
    pub fn new(input: R) -> Self {
        Self { input: Input::new(input), run: 0, passing: 0, ending: io::Cursor::default() }
    }

    fn judge(&mut self) -> io::Result<()> {
        let mut ending = vec![];
        loop {
            let piece = whole_escapes(self.input.peek(PIECE)?);
            let ends = |at: usize| piece[at] == b'\n' || !is_escaped(piece, at);
            let has_end = piece.is_empty() || memchr::memchr2_iter(b'"', b'\n', piece).any(ends);
            self.run = if has_end { 0 } else { self.run + piece.len() };
            if self.run <= PIECE_LIMIT {
                (self.passing, self.ending) = (piece.len(), io::Cursor::new(ending));
                return Ok(());
            }
            ending = [CUT.replace('\n', "\\n").as_bytes(), piece].concat();
            let length = piece.len();
            self.input.consume(length);
        }
    }
}

impl<R: Read> Read for Shortened<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.passing == 0 && self.ending.fill_buf()?.is_empty() {
            self.judge()?;
        }
        if !self.ending.fill_buf()?.is_empty() {
            return self.ending.read(into);
        }
        let length = into.len().min(self.passing);
        let read = self.input.read(&mut into[..length])?;
        self.passing -= read;
        Ok(read)
    }
}

/// A piece that does not stop within an escape.
fn whole_escapes(bytes: &[u8]) -> &[u8] {
    let Some(piece) = bytes.get(..PIECE) else { return bytes };
    let starts_escape = |at: &usize| piece[*at] == b'\\' && !is_escaped(piece, *at);
    &piece[..(PIECE - LONGEST_ESCAPE..PIECE).find(starts_escape).unwrap_or(PIECE)]
}

fn is_escaped(piece: &[u8], at: usize) -> bool {
    piece[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}
