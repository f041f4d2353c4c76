//! Tells what a file is from its start.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;

use quick_xml::events::Event;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};
use serde_json::Value;

use super::input::{self, Input};
use crate::error::Result;
use crate::text;

/// The longer head is for a file whose first value, or whose preamble, fills the shorter.
const LENGTHS: [usize; 2] = [16 << 10, 4 << 20];
const OUTLINE_DEPTH: usize = 5;
const OUTLINE_KEYS: usize = 100;

pub struct Head<'a> {
    pub text: &'a str,
    /// Whether it is the whole file.
    pub is_whole: bool,
    pub shape: Shape,
}

pub enum Shape {
    /// The name of the root, and of the first element in it.
    Xml {
        root: String,
        child: String,
    },
    /// XML that ends before its first tag does, with as much of the name as there is.
    XmlStart(String),
    /// The first value as far as the head holds it, with one item of each array.
    Json(Value),
    Text,
    Binary,
}

/// What `recognise` makes of the file's start, or else a few words that say what that start is.
pub fn recognise<T>(
    input: &mut Input<impl Read>,
    recognise: impl Fn(&Head) -> Option<T>,
) -> Result<Result<T, String>> {
    let mut description = String::new();
    for length in LENGTHS {
        let bytes = input.peek(length).map_err(input::unreadable)?;
        let (is_whole, bytes) = (bytes.len() < length, &bytes[..bytes.len().min(length)]);
        // XML in UTF-16 needs no byte order mark.
        let encoding =
            quick_xml::encoding::detect_encoding(bytes).map_or(encoding_rs::UTF_8, |found| found.encoding());
        let text = encoding.decode(bytes).0;
        let head = Head { text: text.trim_start(), is_whole, shape: shape(text.trim_start()) };
        if let Some(found) = recognise(&head) {
            return Ok(Ok(found));
        }
        description = head.describe();
        if is_whole || matches!(head.shape, Shape::Xml { .. } | Shape::Binary) {
            break;
        }
    }
    Ok(Err(description))
}

impl Head<'_> {
    fn describe(&self) -> String {
        let start: String = self.text.chars().take(40).collect();
        match &self.shape {
            Shape::Xml { root, .. } => format!("it starts with <{}>", text::cut_middle(root, 60, "…")),
            Shape::Binary => {
                let letters: String = start.chars().take(4).filter(char::is_ascii_alphabetic).collect();
                let mark =
                    if letters.len() < 2 { String::new() } else { format!(", marked “{letters}”") };
                format!("it starts with binary data{mark}")
            }
            _ if start.is_empty() => "it is empty".into(),
            _ => {
                let words: Vec<&str> = start.split(|c: char| c.is_whitespace() || c.is_control()).collect();
                let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
                format!("it starts with “{}”", words.join(" "))
            }
        }
    }
}

fn shape(text: &str) -> Shape {
    // A stored archive holds its reports as they are, and must not be taken for one.
    let is_binary = text.starts_with("%PDF") || text.bytes().take(128).any(|byte| byte < 7);
    match text.as_bytes().first() {
        Some(b'<') => xml_shape(text),
        Some(b'{' | b'[') => {
            // Half a surrogate pair would end the outline early.
            let text: Cow<str> =
                if text.contains("\\u") { text.replace("\\u", "\\n").into() } else { text.into() };
            let mut outline = Value::Null;
            // The head may end anywhere, and the reader will say what else is wrong.
            let _ = Outline(&mut outline, 0).deserialize(&mut serde_json::Deserializer::from_str(&text));
            Shape::Json(outline)
        }
        _ if is_binary => Shape::Binary,
        _ => Shape::Text,
    }
}

fn xml_shape(text: &str) -> Shape {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut root = None;
    loop {
        let rest = text.get(reader.buffer_position() as usize..).unwrap_or_default();
        match (reader.read_event(), root.take()) {
            (Ok(Event::Start(element) | Event::Empty(element)), found) => {
                let name = element.local_name().into_inner().to_owned();
                match found {
                    Some(root) => return Shape::Xml { root, child: name },
                    None => root = Some(name),
                }
            }
            (Ok(Event::Eof) | Err(_), Some(root)) => return Shape::Xml { root, child: String::new() },
            (Ok(Event::Eof) | Err(_), None) => {
                let tag = rest.trim_start().trim_start_matches('<');
                let name =
                    tag.split(|c: char| c.is_whitespace() || "?!/".contains(c)).next().unwrap_or_default();
                return Shape::XmlStart(name.rsplit(':').next().unwrap_or_default().to_owned());
            }
            (Ok(Event::Text(found)), None) if !found.trim().is_empty() => return Shape::Text,
            (Ok(_), found) => root = found,
        }
    }
}

/// Builds a value in place, so that what was read is still there when the text runs out.
struct Outline<'a>(&'a mut Value, usize);

impl<'de> DeserializeSeed<'de> for Outline<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        if self.1 == OUTLINE_DEPTH {
            from.deserialize_ignored_any(IgnoredAny).map(drop)
        } else {
            from.deserialize_any(self)
        }
    }
}

macro_rules! scalars {
    ($($visit:ident($kind:ty)),*) => {$(
        fn $visit<E>(self, value: $kind) -> Result<(), E> {
            *self.0 = value.into();
            Ok(())
        }
    )*};
}

impl<'de> de::Visitor<'de> for Outline<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    scalars!(visit_str(&str), visit_bool(bool), visit_u64(u64), visit_i64(i64), visit_f64(f64));

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        *self.0 = Value::Array(vec![Value::Null]);
        if items.next_element_seed(Outline(&mut self.0[0], self.1 + 1))?.is_none() {
            *self.0 = Value::Array(vec![]);
            return Ok(());
        }
        de::Visitor::visit_seq(IgnoredAny, items).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        *self.0 = Value::Object(serde_json::Map::new());
        for _ in 0..OUTLINE_KEYS {
            let Some(key) = entries.next_key::<String>()? else { return Ok(()) };
            entries.next_value_seed(Outline(&mut self.0[key], self.1 + 1))?;
        }
        de::Visitor::visit_map(IgnoredAny, entries).map(drop)
    }
}
