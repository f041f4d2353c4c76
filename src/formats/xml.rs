//! Walks an XML report, and says where and why if it cannot.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use quick_xml::Reader;
use quick_xml::encoding::DecodingReader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::error::{Error, Result};
use crate::text;

const DEPTH_LIMIT: usize = 200;
/// A tag, or the text between two, is held in memory whole.
const PIECE_LIMIT: u64 = 100 << 20;

/// An `Error::Invalid` from a visitor is given the line that it is about.
pub trait Visitor {
    fn start(&mut self, element: Element) -> Result<()>;
    fn text(&mut self, text: &str) -> Result<()>;
    fn end(&mut self) -> Result<()>;
}

pub struct Element<'a>(&'a BytesStart<'a>);

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// The values of these attributes, each empty if it is missing.
    pub fn attributes<const N: usize>(&self, names: [&str; N]) -> Result<[Cow<'_, str>; N]> {
        let mut values = [const { Cow::Borrowed("") }; N];
        for attribute in self.0.attributes().with_checks(false) {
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

    pub fn has(&self, attribute: &str) -> bool {
        matches!(self.0.try_get_attribute(attribute), Ok(Some(_)))
    }
}

pub fn walk(input: impl BufRead, visitor: &mut impl Visitor) -> Result<()> {
    let mut reader = Reader::from_reader(DecodingReader::new(input).take(0));
    let (mut buffer, mut line, mut open, mut has_root) = (Vec::new(), 1, 0, false);
    loop {
        line += buffer.iter().filter(|byte| **byte == b'\n').count();
        buffer.clear();
        reader.get_mut().set_limit(PIECE_LIMIT);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(Error::TooLarge(format!(
                "Line {line}: One piece of text is over the limit of {} MiB.",
                PIECE_LIMIT >> 20
            )));
        }
        let step = match event {
            Ok(Event::Start(_)) if open == DEPTH_LIMIT => {
                Err(Error::Invalid(format!("Elements are nested over {DEPTH_LIMIT} deep.")))
            }
            Ok(Event::Start(element)) => {
                (open, has_root) = (open + 1, true);
                visitor.start(Element(&element))
            }
            Ok(Event::Empty(element)) => {
                has_root = true;
                visitor.start(Element(&element)).and_then(|()| visitor.end())
            }
            Ok(Event::End(_)) => {
                open -= 1;
                visitor.end()
            }
            Ok(Event::Text(found)) if !has_root && !found.trim().is_empty() => {
                let start: String = text::one_line(&found).chars().take(40).collect();
                return Err(Error::Invalid(format!(
                    "This is not a JUnit XML report: it starts with “{}”.",
                    start.escape_debug()
                )));
            }
            Ok(Event::Text(found)) => visitor.text(&found),
            Ok(Event::CData(found)) => visitor.text(&found),
            Ok(Event::GeneralRef(name)) => {
                unescaped(&format!("&{};", &*name)).and_then(|found| visitor.text(&found))
            }
            Ok(Event::Decl(declaration)) if !has_root => {
                // A byte order mark has already set the encoding, and tools that add one rarely amend the declaration.
                let declared = declaration.encoder().filter(|declared| declared.is_ascii_compatible());
                if let Some(declared) =
                    declared.filter(|_| reader.get_ref().get_ref().encoding().is_ascii_compatible())
                {
                    reader.get_mut().get_mut().set_encoding(declared);
                }
                Ok(())
            }
            Ok(Event::Eof) if !has_root => {
                return Err(Error::Invalid("The file is empty: it holds no report.".into()));
            }
            Ok(Event::Eof) if open == 0 => return Ok(()),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) if has_root => {
                Err(Error::Invalid("The file is cut off before the end of the report.".into()))
            }
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(_) | quick_xml::Error::Encoding(_)) => Err(Error::Invalid(format!(
                "Here or soon after, the file is not {} text. Upload uncompressed XML, which must name any other encoding.",
                reader.get_ref().get_ref().encoding().name()
            ))),
            Err(cause) => Err(malformed(cause)),
        };
        step.map_err(|error| match error {
            Error::Invalid(cause) => Error::Invalid(format!("Line {line}: {cause}")),
            other => other,
        })?;
    }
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

fn malformed(cause: impl ToString) -> Error {
    Error::Invalid(format!(
        "The file is not well-formed XML: {}.",
        text::cut_middle(&cause.to_string(), 200, "…")
    ))
}
