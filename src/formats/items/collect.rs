//! What the readers of documents share: filling an entry, and gathering entries within the limits.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashSet;
use pulldown_cmark::{Event, Options, Parser, TagEnd};

use super::{Doubt, Entry, Parsed};
use crate::error::{Error, Result};
use crate::formats::tidy;
use crate::text;

pub const ENTRY_LIMIT: usize = 200_000;
/// A file can say a thing once, as in a background or a default, that every entry then holds.
const TEXT_LIMIT: usize = 1 << 30;
const TITLE_LENGTH: usize = 100;

#[derive(Default)]
pub struct Collector {
    pub entries: Vec<Entry>,
    doubts: Vec<Doubt>,
    said: HashSet<(String, String)>,
    size: usize,
}

impl Collector {
    /// Gives it a title if it has none, and returns its index.
    pub fn add(&mut self, mut entry: Entry) -> Result<usize> {
        if self.entries.len() == ENTRY_LIMIT {
            return Err(too_many());
        }
        let mut title = text::one_line(entry.field("title")).trim().to_owned();
        if title.is_empty() {
            let choices = [&opening(entry.field("text")), &entry.id];
            title = choices
                .into_iter()
                .find(|choice| !choice.is_empty())
                .map_or("Untitled", |found| found)
                .into();
        }
        entry.put("title", title);
        let steps = entry.steps.iter().flatten().flat_map(|step| [&step.action, &step.expected]);
        let others = entry.others.iter().flat_map(|(name, value)| [name, value]);
        let texts =
            entry.fields.values().chain(steps).chain(others).chain(&entry.verifies).chain([&entry.place]);
        self.spend(texts.map(|text| text.len() + size_of::<String>()).sum())?;
        self.entries.push(entry);
        Ok(self.entries.len() - 1)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.size += bytes;
        if self.size > TEXT_LIMIT {
            return Err(Error::TooLarge("The file's items hold over 1 GiB of text. Split it.".into()));
        }
        Ok(())
    }

    /// Each relation has a type, a source and a target. An end that is not an entry has only its name.
    pub fn relate<'a>(
        &mut self,
        relations: impl Iterator<Item = (&'a str, [Result<usize, &'a str>; 2])>,
    ) -> Result<()> {
        let mut lists = BTreeMap::<usize, Vec<String>>::new();
        for (kind, ends) in relations {
            let kind = if kind.is_empty() { "Related to" } else { kind };
            match ends {
                [Ok(source), Ok(target)] => {
                    let Entry { id, fields, .. } = &self.entries[target];
                    let line = format!("{kind}: {}", if id.is_empty() { &fields["title"] } else { id });
                    self.spend(line.len())?;
                    lists.entry(source).or_default().push(line);
                    self.entries[source].related.push(target);
                }
                [Err(end), _] | [_, Err(end)] => {
                    let [kind, end] = [kind, end].map(text::quoted);
                    self.doubt(
                        "",
                        format!("The relation {kind} is left out: {end} is not among the file's items."),
                    );
                }
            }
        }
        for (source, lines) in lists {
            self.entries[source].keep("Relations", &lines.join("; "));
        }
        Ok(())
    }

    /// Each is said once.
    pub fn doubt(&mut self, place: &str, text: impl Into<String>) {
        let (place, text) = (text::cut_middle(place, text::NAME_LIMIT, "…").into_owned(), text.into());
        if self.said.insert((place.clone(), text.clone())) {
            self.doubts.push(Doubt { place, text });
        }
    }

    pub fn finish(self, format: &'static str) -> Parsed {
        Parsed { format, entries: self.entries, doubts: self.doubts }
    }
}

pub fn too_many() -> Error {
    Error::TooLarge("The file holds over 200,000 items. Split it.".into())
}

impl Entry {
    pub(super) fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }

    pub(super) fn put(&mut self, name: &'static str, value: impl AsRef<str>) {
        self.fields.insert(name, value.as_ref().trim().to_owned());
    }

    /// Keeps a value that has no field, unless it is empty.
    pub(super) fn keep(&mut self, name: &str, value: &str) {
        if !value.trim().is_empty() {
            self.others.push((name.to_owned(), value.trim().to_owned()));
        }
    }

    /// Adds a part to the text, under a label if one is given.
    pub(super) fn describe(&mut self, label: &str, part: &str) {
        let text = self.fields.entry("text").or_default();
        add_part(text, label, part);
    }
}

pub fn add_part(text: &mut String, label: &str, part: &str) {
    if part.trim().is_empty() {
        return;
    }
    if !text.is_empty() {
        text.push_str("\n\n");
    }
    if !label.is_empty() {
        text.extend(["**", label, "**\n\n"]);
    }
    text.push_str(part.trim());
}

/// With plain line ends, and nothing that cannot be stored.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        return tidy::printable(&text.replace("\r\n", "\n").replace('\r', "\n")).into_owned().into();
    }
    tidy::printable(text)
}

pub fn subfolder(folder: &str, name: &str) -> String {
    let name = text::one_line(name).replace(['/', '\\'], "∕");
    let parts = [folder, name.trim()].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("/")
}

/// One of Casebook's priorities, or else the word as it was written.
pub fn priority(word: &str) -> &str {
    let folded = word.to_lowercase();
    let named = folded.trim_start_matches(|c: char| !c.is_alphabetic());
    ["critical", "high", "medium", "low"].into_iter().find(|known| named == *known).unwrap_or(word)
}

pub fn markdown_events(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

/// The words of each block of Markdown, on one line each.
pub fn block_words(markdown: &str) -> Vec<String> {
    let mut words = String::new();
    for event in markdown_events(markdown) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => words.push_str(&text),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => words.push(' '),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableHead) => {
                words.push('\n')
            }
            _ => {}
        }
    }
    let lines = words.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect()
}

/// The first words of a text, to serve as its title.
fn opening(markdown: &str) -> String {
    let first = block_words(markdown).into_iter().next().unwrap_or_default();
    let Some((end, _)) = first.char_indices().nth(TITLE_LENGTH) else { return first };
    format!("{}…", first[..end].rsplit_once(' ').map_or(&first[..end], |(whole, _)| whole))
}
