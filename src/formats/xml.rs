//! Walks an XML report, and says where and why if it cannot.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use quick_xml::Reader;
use quick_xml::encoding::{DecodingReader, EncodingError};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::input::{self, Input};
use super::tidy;
use crate::error::{Error, Result};
use crate::text;

const DEPTH_LIMIT: usize = 200;
/// A tag is held in memory whole, with its attributes.
const TAG_LIMIT: u64 = 100 << 20;

/// An `Error::Invalid` from a visitor is given the line that it is about.
pub trait Visitor {
    fn start(&mut self, element: Element) -> Result<()>;

    /// One run of text may come in many pieces.
    fn text(&mut self, _path: &Path, _text: &str) {}

    fn end(&mut self, path: &Path) -> Result<()>;
}

/// The names of the open elements, without their prefixes.
#[derive(Default)]
pub struct Path {
    names: String,
    starts: Vec<usize>,
}

impl Path {
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    /// The last `N` names, the innermost last. Those above the root are empty.
    pub fn last<const N: usize>(&self) -> [&str; N] {
        let (mut names, mut end) = ([""; N], self.names.len());
        for (name, start) in names.iter_mut().rev().zip(self.starts.iter().rev()) {
            (*name, end) = (&self.names[*start..end], *start);
        }
        names
    }

    fn push(&mut self, name: &str) {
        self.starts.push(self.names.len());
        self.names.push_str(name);
    }

    fn close(&mut self, visitor: &mut impl Visitor) -> Result<()> {
        visitor.end(self)?;
        self.names.truncate(self.starts.pop().unwrap_or(0));
        Ok(())
    }
}

pub struct Element<'a> {
    tag: &'a BytesStart<'a>,
    pub path: &'a Path,
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.path.last::<1>()[0]
    }

    /// The values of these attributes, each empty if it is missing.
    pub fn attributes<const N: usize>(&self, names: [&str; N]) -> Result<[Cow<'_, str>; N]> {
        let mut values = [const { Cow::Borrowed("") }; N];
        for attribute in self.tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(malformed)?;
            if let Some(index) = names.iter().position(|name| *name == attribute.key.0) {
                values[index] = if attribute.value.contains('&') {
                    unescaped(&attribute.value)?.into()
                } else {
                    attribute.value
                };
            }
        }
        Ok(values)
    }

    pub fn attribute(&self, name: &str) -> Result<Cow<'_, str>> {
        self.attributes([name]).map(|[value]| value)
    }

    pub fn has(&self, attribute: &str) -> bool {
        matches!(self.tag.try_get_attribute(attribute), Ok(Some(_)))
    }
}

/// An attachment in an element's text.
#[derive(Default)]
pub struct Embedded {
    pub name: String,
    pub media_type: String,
    pub data: String,
}

impl Embedded {
    pub fn new(name: &str, media_type: &str) -> Self {
        Self { name: name.into(), media_type: media_type.into(), data: String::new() }
    }

    /// What is too long ends in a mark, and so is no longer Base64.
    pub fn collect(&mut self, text: &str) {
        if self.data.len() + text.len() <= input::PIECE_LIMIT && !self.data.ends_with(tidy::CUT) {
            self.data.push_str(text);
        } else if !self.data.ends_with(tidy::CUT) {
            self.data.push_str(tidy::CUT);
        }
    }
}

pub fn walk(input: impl BufRead, visitor: &mut impl Visitor) -> Result<()> {
    let mut reader = Reader::from_reader(Input::new(DecodingReader::new(input)).take(0));
    let (mut buffer, mut path, mut line) = (Vec::new(), Path::default(), 1);
    let (mut is_first, mut has_root) = (true, false);
    loop {
        line += newlines(&buffer);
        buffer.clear();
        if path.depth() > 0 {
            let input = reader.get_mut().get_mut();
            let passed = pass_text(input, &mut line, |text| visitor.text(&path, text));
            let passed = passed.unwrap_or_else(|cause| Err(undecoded(&cause, input.inner())));
            passed.map_err(|error| input::at_line(line, error))?;
        }
        reader.get_mut().set_limit(TAG_LIMIT);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            let limit = TAG_LIMIT >> 20;
            return Err(Error::TooLarge(format!("Line {line}: One tag is over the limit of {limit} MiB.")));
        }
        let decoder = reader.get_mut().get_mut().inner();
        let step = match &event {
            Ok(Event::Start(_)) if path.depth() == DEPTH_LIMIT => {
                Err(Error::Invalid(format!("Elements are nested over {DEPTH_LIMIT} deep.")))
            }
            Ok(found @ (Event::Start(tag) | Event::Empty(tag))) => {
                has_root = true;
                path.push(tag.local_name().into_inner());
                let started = visitor.start(Element { tag, path: &path });
                if matches!(found, Event::Empty(_)) {
                    started.and_then(|()| path.close(visitor))
                } else {
                    started
                }
            }
            Ok(Event::End(_)) => path.close(visitor),
            Ok(Event::Text(found)) if !has_root && !found.trim().is_empty() => Err(Error::Invalid(format!(
                "This is not XML: it starts with {}.",
                text::quoted(&tidy::printable(found.trim()))
            ))),
            Ok(Event::Decl(declaration)) if is_first => {
                // A byte order mark has already set the encoding, and tools that add one rarely amend the declaration.
                let encoding = declaration.encoder().filter(|encoding| encoding.is_ascii_compatible());
                if let Some(encoding) = encoding.filter(|_| decoder.encoding().is_ascii_compatible()) {
                    decoder.set_encoding(encoding);
                }
                Ok(())
            }
            Ok(Event::Eof) if has_root && path.depth() == 0 => return Ok(()),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => Err(input::cut_off()),
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(cause)) => Err(undecoded(cause, decoder)),
            Err(cause) => Err(malformed(cause)),
        };
        is_first = false;
        step.map_err(|error| input::at_line(line, error))?;
    }
}

/// Hands over the text before the next tag in pieces, where the parser would hold it whole.
fn pass_text(
    input: &mut Input<impl Read>,
    line: &mut usize,
    mut take: impl FnMut(&str),
) -> io::Result<Result<()>> {
    const CDATA: &[u8] = b"<![CDATA[";
    const LOOK_AHEAD: usize = 64;
    let mut in_cdata = false;
    loop {
        let ahead = input.peek(LOOK_AHEAD)?;
        if !in_cdata && ahead.starts_with(CDATA) {
            in_cdata = true;
            input.consume(CDATA.len());
            continue;
        }
        let end = if in_cdata { memchr::memmem::find(ahead, b"]]>") } else { memchr::memchr(b'<', ahead) };
        let length = match end {
            Some(0) if !in_cdata => return Ok(Ok(())),
            Some(end) => end,
            None if ahead.len() < LOOK_AHEAD => {
                *line += newlines(ahead);
                return Ok(Err(input::cut_off()));
            }
            // A piece stops short of a reference, a character or a `]]>` that may be incomplete.
            None => {
                let last = ahead.len() - LOOK_AHEAD / 2..ahead.len() - 2;
                let reference = last.clone().rfind(|at| ahead[*at] == b'&');
                reference.or(last.clone().rfind(|at| ahead[*at] & 0xc0 != 0x80)).unwrap_or(last.end)
            }
        };
        let text = tidy::lossy(&ahead[..length]);
        if in_cdata || !text.contains('&') {
            take(&text);
        } else {
            match unescaped(&text) {
                Ok(text) => take(&text),
                Err(error) => return Ok(Err(error)),
            }
        }
        *line += newlines(text.as_bytes());
        let closes = in_cdata && end.is_some();
        input.consume(length + if closes { "]]>".len() } else { 0 });
        in_cdata &= !closes;
    }
}

fn newlines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

fn undecoded<R>(cause: &io::Error, decoder: &DecodingReader<R>) -> Error {
    if !cause.get_ref().is_some_and(|cause| cause.is::<EncodingError>()) {
        return input::unreadable(io::Error::other(cause.to_string()));
    }
    Error::Invalid(format!(
        "Here or soon after, the file is not {} text. XML must name any other encoding.",
        decoder.encoding().name()
    ))
}

/// Only XML's own entities are expanded. Test runners also write references that XML forbids, to NUL
/// and to halves of surrogate pairs, and those become a mark.
fn unescaped(raw: &str) -> Result<String> {
    let mut text = String::with_capacity(raw.len());
    for part in raw.split_inclusive(';') {
        match (unescape(part), part.split_once("&#")) {
            (Ok(plain), _) => text.push_str(&plain),
            (Err(quick_xml::escape::EscapeError::InvalidCharRef(_)), Some((before, _))) => {
                text.extend([before, "\u{fffd}"])
            }
            (Err(cause), _) => return Err(malformed(cause)),
        }
    }
    Ok(text)
}

fn malformed(cause: impl std::error::Error) -> Error {
    // The library's outer errors only name a kind.
    let cause = cause.source().map_or_else(|| cause.to_string(), ToString::to_string);
    Error::Invalid(format!(
        "The file is not well-formed XML: {}.",
        text::cut_middle(&tidy::printable(&cause), 200, "…")
    ))
}
