//! Each node of each specification's hierarchy is one requirement.

use foldhash::HashMap;

use super::values::{Index, Value, reference};
use super::{MARKDOWN, TOOL, xhtml};
use crate::error::{Error, Result};
use crate::formats::items::Entry;
use crate::formats::items::collect::{self, Collector};
use crate::formats::items::files::Files;
use crate::formats::items::tree::Node;
use crate::text;

// The standard's names come first, then those that people make up.
const IDS: &[&str] = &["ReqIF.ForeignID", "ID", "UID", "Identifier", "Requirement ID", "ReqID", "IE PUID"];
const TITLES: &[&str] = &["ReqIF.Name", "Title", "Name", "Summary"];
const CHAPTERS: &[&str] = &["ReqIF.ChapterName", "Object Heading", "Heading"];
const TEXTS: &[&str] =
    &["ReqIF.Text", "Object Text", "Text", "Description", "Statement", "ReqIF.Description"];
const HEADING_TYPES: [&str; 5] = ["heading", "headline", "folder", "section", "chapter"];

struct Reader<'a, 'b, 'c> {
    index: Index<'a>,
    is_own: bool,
    files: Files<'b, 'c>,
    found: &'a mut Collector,
    /// The first entry of each object.
    entries: HashMap<&'a str, usize>,
}

pub fn read(root: &Node, files: Files, found: &mut Collector) -> Result<()> {
    let content = root.within(&["CORE-CONTENT"]).first();
    let content = content.ok_or_else(|| Error::Invalid("This ReqIF file has no CORE-CONTENT.".into()))?;
    let is_own = root.within(&["THE-HEADER"]).iter().any(|header| header.text_of("SOURCE-TOOL-ID") == TOOL);
    let (objects, specifications) = (content.within(&["SPEC-OBJECTS"]), content.within(&["SPECIFICATIONS"]));
    let first = found.entries.len();
    let mut reader = Reader { index: Index::default(), is_own, files, found, entries: HashMap::default() };
    reader.index.add(content);
    for specification in specifications {
        let name = reader.index.name(specification.attribute("IDENTIFIER"));
        reader.leave_out("specification", specification)?;
        reader.read_children(specification, name, None)?;
    }
    for object in objects {
        let identifier = object.attribute("IDENTIFIER");
        if specifications.is_empty() {
            reader.read_object(object, "", None)?;
        } else if !reader.entries.contains_key(identifier) {
            let name = text::quoted(reader.index.name(identifier));
            reader.found.doubt("", format!("The object {name} is in no specification, and is left out."));
        }
    }
    if reader.entries.len() > 1 && !is_own {
        forget_shared_id(reader.found, first);
    }
    let relations = content.within(&["SPEC-RELATIONS"]);
    relations.iter().try_for_each(|relation| reader.leave_out("relation", relation))?;
    let Reader { index, entries, found, .. } = reader;
    found.relate(relations.iter().map(|relation| {
        let ends = ["SOURCE", "TARGET"].map(|end| reference(relation, end));
        (index.name(reference(relation, "TYPE")), ends.map(|end| entries.get(end).copied().ok_or(end)))
    }))
}

fn forget_shared_id(found: &mut Collector, first: usize) {
    let entries = &mut found.entries[first..];
    let mut ids = entries.iter().map(|entry| &entry.id).filter(|id| !id.is_empty());
    let Some(shared) = ids.next().cloned() else { return };
    if ids.clone().next().is_some() && ids.all(|id| *id == shared) {
        entries.iter_mut().for_each(|entry| entry.id.clear());
        found.doubt("", format!("Every object has the id {}, so it is left out.", text::quoted(&shared)));
    }
}

impl<'a> Reader<'a, '_, '_> {
    fn values(&mut self, node: &'a Node) -> Result<Vec<Value<'a>>> {
        let values = self.index.values(node);
        self.found.spend(values.iter().map(|value| value.text.len() + size_of::<Value>()).sum())?;
        Ok(values)
    }

    fn leave_out(&mut self, noun: &str, node: &'a Node) -> Result<()> {
        for value in self.values(node)?.iter().filter(|value| !value.is_blank()) {
            self.found
                .doubt("", format!("The attribute {} of a {noun} is left out.", text::quoted(value.name)));
        }
        Ok(())
    }

    fn read_children(&mut self, outer: &'a Node, specification: &str, parent: Option<usize>) -> Result<()> {
        for node in outer.within(&["CHILDREN"]) {
            let identifier = reference(node, "OBJECT");
            let index = match self.index.get(identifier) {
                Some(object) => Some(self.read_object(object, specification, parent)?),
                None => {
                    let name = text::quoted(identifier);
                    self.found.doubt(
                        specification,
                        format!("The object {name} is listed, but is not in the file."),
                    );
                    parent
                }
            };
            self.read_children(node, specification, index)?;
        }
        Ok(())
    }

    fn read_object(&mut self, object: &'a Node, specification: &str, parent: Option<usize>) -> Result<usize> {
        let identifier = object.attribute("IDENTIFIER");
        let place = format!("{specification}, object {}", self.found.entries.len() + 1);
        let place = place.trim_start_matches(", ").to_owned();
        let mut entry = Entry { place, inner_id: identifier.into(), parent, ..Entry::default() };
        let mut values = self.values(object)?;
        // In Casebook's own files, any name but the first is a custom field's.
        let choices = if self.is_own { 1 } else { usize::MAX };
        let mut take = |names: &[&str]| take(&mut values, &names[..names.len().min(choices)]);
        let [id, title, chapter, priority, tags, source] =
            [IDS, TITLES, CHAPTERS, &["Priority", "SpecIF:Priority"], &["Tags"], &[MARKDOWN]]
                .map(|names| take(names).map(Value::words));
        let text = match take(TEXTS) {
            Some(value) => match source.filter(|source| xhtml::shows(source, &value.text)) {
                Some(source) => source,
                None => self.markdown(value, &mut entry)?,
            },
            None => String::new(),
        };
        let (title, chapter) = (title.unwrap_or_default(), chapter.unwrap_or_default());
        let kind = self.index.get(reference(object, "TYPE")).map_or("", |kind| kind.attribute("LONG-NAME"));
        // DOORS lets one object be both a heading and a requirement.
        let is_heading = (!chapter.is_empty() && text.is_empty())
            || kind
                .to_lowercase()
                .split(|c: char| !c.is_alphabetic())
                .any(|word| HEADING_TYPES.contains(&word));
        if !chapter.is_empty() && title != chapter {
            entry.keep("Name", &title);
        }
        let long_name = if text.is_empty() { object.attribute("LONG-NAME") } else { "" };
        entry
            .put("title", [&*chapter, &title].into_iter().find(|name| !name.is_empty()).unwrap_or(long_name));
        entry.put("text", text);
        entry.put("heading", if is_heading { "yes" } else { "" });
        entry.fields.extend(priority.map(|word| ("priority", collect::priority(&word).to_owned())));
        entry.fields.extend(tags.map(|tags| ("tags", tags)));
        entry.id = id.unwrap_or_default();
        entry.is_key = self.is_own && !entry.id.is_empty();
        for value in values {
            let name = label(value.name);
            if !self.is_own {
                let text = self.markdown(value, &mut entry)?;
                entry.keep(&name, &text);
            } else if value.name != "Verdict" && value.is_given {
                entry.others.push((value.name.to_owned(), value.text));
            }
        }
        if !self.is_own {
            entry.keep("Object type", kind);
            entry.keep("Specification", specification);
        }
        let index = self.found.add(entry)?;
        self.entries.entry(identifier).or_insert(index);
        Ok(index)
    }

    fn markdown(&mut self, value: Value, entry: &mut Entry) -> Result<String> {
        if value.is_html { self.files.markdown(&value.text, entry, self.found) } else { Ok(value.text) }
    }
}

/// Removes the first value of these names that says something, or else the first that is empty.
fn take<'a>(values: &mut Vec<Value<'a>>, names: &[&str]) -> Option<Value<'a>> {
    let mut places =
        names.iter().filter_map(|name| values.iter().position(|value| value.name.eq_ignore_ascii_case(name)));
    let place = places.clone().find(|place| !values[*place].is_blank()).or_else(|| places.next())?;
    Some(values.remove(place))
}

/// "Created by" for `ReqIF.ForeignCreatedBy`.
fn label(name: &str) -> String {
    let Some(name) = name.strip_prefix("ReqIF.") else { return name.to_owned() };
    let mut words = String::new();
    for letter in name.trim_start_matches("Foreign").chars() {
        if letter.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.extend([' ', letter.to_ascii_lowercase()]);
        } else {
            words.push(letter);
        }
    }
    words
}
