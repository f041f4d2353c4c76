//! Reads JSON reports as streams, and says where and why if it cannot.

mod shortened;
mod values;

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};
use serde_json::error::Category;

use self::shortened::Shortened;
pub use self::values::{Capped, Data, Loose, Number, Text};
use super::{input, tidy};
use crate::error::{Error, Result};
use crate::text;

const VALUE_LIMIT: usize = 512 << 20;
const OBJECT_WEIGHT: usize = 400;

/// A step on the way to the values that are wanted.
#[derive(Clone, Copy)]
pub enum Step {
    Key(&'static str),
    AnyKey,
    Items,
}

/// Hands over each value at `path`, with the key that `Step::AnyKey` matched. Documents that were
/// written one after another are all read.
pub fn each<T: DeserializeOwned>(
    input: impl Read,
    path: &[Step],
    mut take: impl FnMut(&str, T) -> Result<()>,
) -> Result<()> {
    let (weight, refusal) = (Cell::new(0), Cell::new(None));
    let input = BufReader::new(Weighed {
        input: Shortened::new(input::decoded(input)),
        weight: &weight,
        refusal: &refusal,
    });
    let mut from = serde_json::Deserializer::from_reader(input);

    let mut take = |key: &str, value| {
        weight.set(0);
        take(key, value).map_err(|error| refusal.set(Some(error)))
    };
    loop {
        let walk = Walk { path, key: "", take: &mut take, value: PhantomData };
        walk.deserialize(&mut from).map_err(|cause| {
            input::at_line(cause.line().max(1), refusal.take().unwrap_or_else(|| damaged(cause)))
        })?;
        match from.end() {
            Ok(()) => return Ok(()),
            Err(cause) if cause.is_io() => return Err(damaged(cause)),
            Err(_) => {}
        }
    }
}

/// Hands over each line of a stream of JSON lines. Returns the number of the last.
pub fn lines(input: impl Read, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<usize> {
    input::lines(Shortened::new(input::decoded(input)), 4 * input::PIECE_LIMIT, |line| {
        weighed(0, line).and_then(|_| take(line))
    })
}

/// Adds about what these bytes take once they are parsed: an object can be far larger than its text.
fn weighed(weight: usize, bytes: &[u8]) -> Result<usize> {
    match weight + bytes.len() + OBJECT_WEIGHT * memchr::memchr_iter(b'{', bytes).count() {
        weight @ ..=VALUE_LIMIT => Ok(weight),
        _ => Err(Error::TooLarge(format!(
            "One test or feature needs over {} MiB of memory.",
            VALUE_LIMIT >> 20
        ))),
    }
}

/// Stops the parser when the value that it is building grows too large.
struct Weighed<'a, R> {
    input: R,
    weight: &'a Cell<usize>,
    refusal: &'a Cell<Option<Error>>,
}

impl<R: Read> Read for Weighed<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let read = self.input.read(into)?;
        self.weight.set(weighed(self.weight.get(), &into[..read]).map_err(|error| {
            self.refusal.set(Some(error));
            io::Error::other("refused")
        })?);
        Ok(read)
    }
}

pub fn damaged(cause: serde_json::Error) -> Error {
    let words = cause.to_string();
    let words =
        text::cut_middle(words.rsplit_once(" at line ").map_or(&*words, |(words, _)| words), 200, "…");
    match cause.classify() {
        Category::Eof => input::cut_off(),
        Category::Io => input::unreadable(cause.into()),
        Category::Syntax => Error::Invalid(format!("The file is not well-formed JSON: {words}.")),
        Category::Data => Error::Invalid(format!("The report does not follow its format: {words}.")),
    }
}

struct Walk<'a, T, Take> {
    path: &'a [Step],
    key: &'a str,
    take: &'a mut Take,
    value: PhantomData<T>,
}

impl<T, Take> Walk<'_, T, Take> {
    fn inner<'a>(&'a mut self, key: Option<&'a str>) -> Walk<'a, T, Take> {
        Walk { path: &self.path[1..], key: key.unwrap_or(self.key), take: self.take, value: PhantomData }
    }
}

impl<'de, T: DeserializeOwned, Take: FnMut(&str, T) -> Result<(), ()>> DeserializeSeed<'de>
    for Walk<'_, T, Take>
{
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        match self.path.first() {
            None => (self.take)(self.key, T::deserialize(from)?).map_err(|()| de::Error::custom("refused")),
            Some(Step::Items) => from.deserialize_seq(self),
            Some(_) => from.deserialize_map(self),
        }
    }
}

impl<'de, T: DeserializeOwned, Take: FnMut(&str, T) -> Result<(), ()>> de::Visitor<'de>
    for Walk<'_, T, Take>
{
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if matches!(self.path[0], Step::Items) { "a list" } else { "an object" })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.inner(None))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let mut missing = if let Step::Key(wanted) = self.path[0] { Some(wanted) } else { None };
        while let Some(key) = entries.next_key::<String>()? {
            match self.path[0] {
                Step::Key(wanted) if wanted != key => drop(entries.next_value::<IgnoredAny>()?),
                Step::Key(_) => {
                    missing = None;
                    entries.next_value_seed(self.inner(None))?;
                }
                _ => entries.next_value_seed(self.inner(Some(&tidy::name(&key))))?,
            }
        }
        missing.map_or(Ok(()), |key| Err(de::Error::missing_field(key)))
    }
}
