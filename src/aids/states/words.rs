//! Names, sentences and settings, as state models, usage models and profiles write them.

use indexmap::IndexMap;

use crate::aids::source::Line;
use crate::error::Result;
use crate::text::{NAME_LIMIT, cut_middle, fold, quoted};

pub const SENTENCE_LIMIT: usize = 1_000;

/// The text with single spaces. It must not be empty.
pub fn phrase(line: Line, what: &str, text: &str, limit: usize) -> Result<String> {
    let text = spaced(text);
    match text.chars().count() {
        0 => Err(line.fault(format!("Fill in {what}."))),
        length if length > limit => {
            Err(line.fault(format!("Shorten {what} from {length} characters to {limit}.")))
        }
        _ => Ok(text),
    }
}

/// The form in which names are compared.
pub fn key(name: &str) -> String {
    fold(&spaced(name))
}

fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn title(text: &str) -> String {
    cut_middle(text, NAME_LIMIT, " … ").into()
}

/// The first few names, for a remark.
pub fn listed<'a>(mut names: impl Iterator<Item = &'a String>) -> String {
    let first = names.by_ref().take(10).map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// Lines of the form `name: value`, each name at most once.
#[derive(Default)]
pub struct Settings<'a>(IndexMap<String, (Line<'a>, &'a str)>);

impl<'a> Settings<'a> {
    pub fn add(&mut self, line: Line<'a>) -> Result<()> {
        let (name, value) = line.text.split_once(':').unwrap_or((line.text, ""));
        match self.0.insert(key(name), (line, value.trim())) {
            Some((earlier, _)) => {
                Err(line.fault(format!("Line {} sets this already. Keep one.", earlier.number)))
            }
            None => Ok(()),
        }
    }

    pub fn take(&mut self, name: &str) -> Option<(Line<'a>, &'a str)> {
        self.0.shift_remove(name)
    }

    pub fn sentence(&mut self, name: &str) -> Result<Option<String>> {
        let what = format!("what follows “{name}:”");
        self.take(name).map(|(line, text)| phrase(line, &what, text, SENTENCE_LIMIT)).transpose()
    }

    pub fn number(&mut self, name: &str, most: usize) -> Result<Option<usize>> {
        let read = |(line, text): (Line, &str)| {
            let number = text.parse().ok().filter(|&number| number <= most);
            number
                .ok_or_else(|| line.fault(format!("After “{name}:”, write a whole number from 0 to {most}.")))
        };
        self.take(name).map(read).transpose()
    }

    /// Refuses the first line that nothing has taken.
    pub fn finish(&self, advice: &str) -> Result<()> {
        self.0.first().map_or(Ok(()), |(_, (line, _))| {
            Err(line.fault(format!("This line is not understood. {advice}")))
        })
    }
}
