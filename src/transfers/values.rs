//! Turns the text that a file gives into the values of fields. What fits no field is kept in another, or in the text.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::Doubts;
use crate::custom_fields::{self, CustomField, FieldType};
use crate::error::{Error, Result};
use crate::formats::items::Entry;
use crate::items::fields::Widget;
use crate::items::{Content, Glossary, Kind};
use crate::lists::columns;
use crate::text;

const CUSTOM: &str = "custom.";

/// Values as they are stored, or null, by a field's name or by `custom.` and a custom field's.
pub type Values = BTreeMap<String, Value>;

pub fn get<'a>(content: &'a Content, slot: &str) -> &'a Value {
    let found = match slot.strip_prefix(CUSTOM) {
        Some(name) => content.0.get("custom").and_then(|custom| custom.get(name)),
        None => content.0.get(slot),
    };
    found.unwrap_or(&Value::Null)
}

pub fn set(content: &mut Content, slot: &str, value: Value) {
    let (slot, value) = match slot.strip_prefix(CUSTOM) {
        Some(name) => {
            let mut custom = Content(
                content
                    .0
                    .remove("custom")
                    .and_then(|all| serde_json::from_value(all).ok())
                    .unwrap_or_default(),
            );
            set(&mut custom, name, value);
            ("custom", if custom.0.is_empty() { Value::Null } else { Value::Object(custom.0) })
        }
        None => (slot, value),
    };
    if value.is_null() {
        content.0.remove(slot)
    } else {
        content.0.insert(slot.into(), value)
    };
}

pub struct Fitter<'a> {
    kind: Kind,
    glossary: &'a Glossary,
    /// The custom fields, by their slugs.
    fields: HashMap<String, CustomField>,
    /// The slug for each of the file's names.
    slugs: HashMap<String, String>,
    pub new_fields: Vec<CustomField>,
}

impl<'a> Fitter<'a> {
    pub fn new(kind: Kind, glossary: &'a Glossary) -> Self {
        let fields = glossary.fields(kind).map(|field| (columns::slug(&field.name), field.clone())).collect();
        Self { kind, glossary, fields, slugs: HashMap::default(), new_fields: vec![] }
    }

    /// `is_own` says that the entry is from this project's export, where a wrong value is a slip to leave out.
    pub fn values(
        &mut self,
        entry: &Entry,
        is_own: bool,
        current: &Content,
        doubts: &mut Doubts,
    ) -> Result<Values> {
        let (shape, mut values, mut others) = (&self.kind.spec().shape, Values::new(), vec![]);
        let placed = |error| match error {
            Error::InvalidField { field, detail } => {
                Error::Invalid(format!("{}, {field}: {detail}", entry.place))
            }
            other => other,
        };
        for (name, given) in entry.fields.iter().filter(|(name, _)| **name != "aliases" || is_own) {
            let Some(field) = shape.field(name) else {
                others.push((text::label(name), given.as_str()));
                continue;
            };
            match self.fit(field.widget, given, name) {
                Ok(value) => drop(values.insert((*name).into(), value)),
                Err(error) if matches!(field.widget, Widget::Title | Widget::Prose) => {
                    return Err(placed(error));
                }
                Err(error) if is_own => {
                    doubts.add(&entry.place, format!("{error} The field was left as it is."))
                }
                Err(error) => {
                    doubts.add(
                        &entry.place,
                        format!("{error} The value is kept as “Original {}”.", text::fold(field.label)),
                    );
                    others.push((field.label.to_owned(), given));
                }
            }
        }
        if let Some((steps, field)) = entry.steps.as_ref().zip(shape.field("steps")) {
            values.insert(
                "steps".into(),
                Content::tidied(field.widget, json!(steps), "steps").map_err(placed)?.unwrap_or_default(),
            );
        }
        let mut sections = String::new();
        for (name, given) in others
            .iter()
            .map(|(name, given)| (name, *given))
            .chain(entry.others.iter().map(|(name, given)| (name, given.as_str())))
        {
            match self.custom(name, given.trim(), is_own, &values) {
                Ok(fitted) => values.extend(fitted),
                Err(why) if is_own => {
                    doubts.add(&entry.place, format!("{}: {why} It was left out.", text::quoted(name)))
                }
                Err(why) => {
                    doubts
                        .add(&entry.place, format!("{}: {why} It is kept in the text.", text::quoted(name)));
                    sections += &format!("\n\n**{}**\n\n{}", text::one_line(name), given.trim());
                }
            }
        }
        if !sections.is_empty() {
            // A file with no text of its own leaves the item's, up to the first of these sections.
            let heading = sections.trim_start().lines().next().unwrap_or_default();
            let kept =
                current.text("text").split(&format!("{heading}\n\n")).next().unwrap_or_default().trim_end();
            let own = values.get("text").map_or(kept, |text| text.as_str().unwrap_or_default());
            values.insert(
                "text".into(),
                text::prose("text", &(own.to_owned() + &sections)).map_err(placed)?.into(),
            );
        }
        Ok(values)
    }

    fn fit(&self, widget: Widget, given: &str, name: &str) -> Result<Value> {
        let value = match widget {
            Widget::Flag => match text::fold(given).as_str() {
                "yes" | "true" | "1" | "x" => true.into(),
                "" | "no" | "false" | "0" => false.into(),
                _ => {
                    return Err(Error::field(
                        name,
                        format!("{} is neither yes nor no.", text::quoted(given)),
                    ));
                }
            },
            Widget::Person if !given.trim().is_empty() => {
                let mut named =
                    self.glossary.members().filter(|person| text::same(&person.name, given.trim()));
                let person = self
                    .glossary
                    .find(given)
                    .filter(|_| given.contains('@'))
                    .or(named.next().filter(|_| named.next().is_none()));
                return Ok(person
                    .ok_or_else(|| {
                        Error::field(name, format!("{} is no member of this project.", text::quoted(given)))
                    })?
                    .stored()
                    .into());
            }
            _ if widget.is_list() => text::comma_list(given).collect(),
            _ => given.into(),
        };
        Ok(Content::tidied(widget, value, name)?.unwrap_or_default())
    }

    /// The slot and the value, unless there is neither a value nor a field. A refusal says why.
    fn custom(
        &mut self,
        name: &str,
        given: &str,
        is_own: bool,
        values: &Values,
    ) -> Result<Option<(String, Value)>, String> {
        if given.contains('\n') && !is_own {
            return Err("It has several lines, which a custom field cannot hold.".into());
        }
        let kind = self.kind;
        let slug = self
            .slugs
            .entry(name.into())
            .or_insert_with(|| columns::slug(&custom_fields::nearest_name(kind, name)))
            .clone();
        if !self.fields.contains_key(&slug) {
            if given.is_empty() {
                return Ok(None);
            } else if self.fields.len() >= custom_fields::FIELD_LIMIT {
                return Err(format!("A kind has at most {} custom fields.", custom_fields::FIELD_LIMIT));
            }
            let field = CustomField {
                kind,
                name: custom_fields::nearest_name(kind, name),
                field_type: FieldType::Text,
                choices: vec![],
                archived: false,
            };
            self.new_fields.push(field.clone());
            self.fields.insert(slug.clone(), field);
        }
        let (field, slot) = (&self.fields[&slug], format!("{CUSTOM}{}", self.fields[&slug].name));
        let value = match field.field_type {
            FieldType::User => self.fit(Widget::Person, given, ""),
            _ => field.tidied(given.into(), "").map(Option::unwrap_or_default),
        };
        match (value, values.get(&slot).filter(|earlier| !earlier.is_null())) {
            (Ok(value), None) => Ok(Some((slot, value))),
            (Ok(value), Some(earlier)) if value.is_null() || value == *earlier => Ok(None),
            (Ok(_), Some(_)) => Err("Another value has this name.".into()),
            (Err(error), _) => Err(error.to_string().trim_start_matches(": ").into()),
        }
    }
}
