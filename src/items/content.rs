//! An item's content in the form in which it is stored: tidy, and without its empty fields.

use std::collections::HashSet;

use chrono::{Datelike, NaiveDate};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::fields::{Field, Widget};
use super::{Kind, grid, keys};
use crate::error::{Error, Result};
use crate::text;

const ROW_LIMIT: usize = 1_000;
const WORD_LIMIT: usize = 200;
const REFERENCE_LIMIT: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Content(pub Map<String, Value>);

impl Content {
    pub fn of(typed: impl Serialize) -> Self {
        match serde_json::json!(typed) {
            Value::Object(fields) => Self(fields.into_iter().filter(|(_, value)| !is_empty(value)).collect()),
            _ => Self::default(),
        }
    }

    /// Checks and tidies content as a person or a program gave it.
    pub fn checked(kind: Kind, given: Map<String, Value>) -> Result<Self> {
        let shape = &kind.spec().shape;
        let content = Self(tidy_fields(shape.fields, given, "")?);
        (shape.complete)(Value::Object(content.0.clone()))?;
        if content.title().is_empty() { Err(Error::field("title", "Give it a title.")) } else { Ok(content) }
    }

    /// One field's value as it would be stored, or none if it is empty.
    pub fn tidied(widget: Widget, value: Value, place: &str) -> Result<Option<Value>> {
        Ok(Some(tidy(widget, value, place)?).filter(|value| !is_empty(value)))
    }

    pub fn typed<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(&self.0)?)
    }

    pub fn title(&self) -> &str {
        self.text("title")
    }

    pub fn text(&self, field: &str) -> &str {
        self.0.get(field).and_then(Value::as_str).unwrap_or_default()
    }

    /// The text in a field that holds one, or each in a field that holds a list.
    pub fn texts(&self, field: &str) -> Vec<&str> {
        match self.0.get(field) {
            Some(Value::Array(entries)) => entries.iter().filter_map(Value::as_str).collect(),
            other => other.and_then(Value::as_str).into_iter().collect(),
        }
    }

    /// The keys of the items that a field names.
    pub fn keys(&self, field: &Field) -> Vec<&str> {
        let Some(column) = field.widget.key_column() else { return self.texts(field.name) };
        let rows = self.0.get(field.name).and_then(Value::as_array).into_iter().flatten();
        rows.map(|row| row[column.name].as_str().unwrap_or_default())
            .filter(|key| !key.is_empty() || field.lists_items())
            .collect()
    }

    pub fn rows(&self, field: &str) -> Vec<Self> {
        let rows = self.0.get(field).and_then(Value::as_array).into_iter().flatten();
        rows.filter_map(|row| row.as_object().cloned().map(Self)).collect()
    }

    pub fn custom(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.get("custom").and_then(Value::as_object).into_iter().flatten()
    }

    /// Takes in an edit. `null` empties a field, and custom fields are changed one by one.
    pub fn patched(&self, edit: Map<String, Value>) -> Map<String, Value> {
        let mut fields = self.0.clone();
        for (name, value) in edit {
            match (fields.get_mut(&name), value) {
                (Some(Value::Object(old)), Value::Object(new)) => {
                    old.retain(|known, _| new.keys().all(|name| text::fold(name) != text::fold(known)));
                    old.extend(new);
                }
                (_, value) => drop(fields.insert(name, value)),
            }
        }
        fields
    }

    /// Sets a field, or empties it.
    pub fn set(&mut self, field: &str, value: impl Serialize) {
        match serde_json::json!(value) {
            value if is_empty(&value) => drop(self.0.remove(field)),
            value => drop(self.0.insert(field.to_owned(), value)),
        }
    }

    /// A field as plain text, for diffs and for search.
    pub fn plain(&self, field: &Field) -> String {
        let Some(value) = self.0.get(field.name) else { return String::new() };
        match field.widget {
            Widget::Flag => "Yes".into(),
            Widget::Choice(_) => text::label(self.text(field.name)),
            Widget::Table(columns) => {
                let cell = |row: &Self, column: &Field| match (row.plain(column), column.widget) {
                    (value, _) if value.is_empty() => None,
                    (value, Widget::Number | Widget::Date) => Some(format!("{}: {value}", column.label)),
                    (value, _) => Some(value),
                };
                let line = |row: &Self| {
                    columns.iter().filter_map(|column| cell(row, column)).collect::<Vec<_>>().join(" → ")
                };
                self.rows(field.name).iter().map(line).collect::<Vec<_>>().join("\n")
            }
            Widget::Grid => grid::write(value),
            Widget::Custom => self
                .custom()
                .map(|(name, value)| format!("{name}: {}", scalar(value)))
                .collect::<Vec<_>>()
                .join("\n"),
            widget if widget.is_list() => self.texts(field.name).join(", "),
            _ => scalar(value),
        }
    }

    /// The fields in which two contents differ.
    pub fn differences<'a>(
        &'a self,
        other: &'a Self,
        kind: Kind,
    ) -> impl Iterator<Item = &'static Field> + 'a {
        kind.spec().shape.fields.iter().filter(|field| self.0.get(field.name) != other.0.get(field.name))
    }

    /// What a search looks through, besides the key. It starts with the title.
    pub fn searchable(&self, kind: Kind) -> String {
        let fields = kind.spec().shape.fields.iter().filter(|field| self.0.contains_key(field.name));
        let words = fields.filter(|field| {
            !matches!(field.widget, Widget::Items(_) | Widget::Flag | Widget::Person | Widget::Choice(_))
        });
        text::fold(&words.map(|field| self.plain(field)).collect::<Vec<_>>().join("\n"))
    }
}

/// A number or a text, as it is typed.
pub fn scalar(value: &Value) -> String {
    value.as_f64().map_or_else(|| value.as_str().unwrap_or_default().to_owned(), |number| number.to_string())
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(entries) => entries.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

fn tidy_fields(fields: &[Field], given: Map<String, Value>, place: &str) -> Result<Map<String, Value>> {
    let mut tidied = Map::new();
    for (name, value) in given {
        let place = format!("{place}{name}");
        let Some(field) = fields.iter().find(|field| field.name == name) else {
            let known: Vec<_> = fields.iter().map(|field| field.name).collect();
            return Err(Error::field(place, format!("Unknown field. The fields are: {}.", known.join(", "))));
        };
        let value = tidy(field.widget, value, &place)?;
        if !is_empty(&value) {
            tidied.insert(name, value);
        }
    }
    Ok(tidied)
}

fn tidy(widget: Widget, value: Value, place: &str) -> Result<Value> {
    match (widget, value) {
        (_, Value::Null) => Ok(Value::Null),
        (Widget::Flag, Value::Bool(flag)) => Ok(flag.into()),
        (Widget::Number, Value::String(typed)) if typed.trim().is_empty() => Ok(Value::Null),
        (Widget::Number, given) => {
            let number = given
                .as_f64()
                .or_else(|| given.as_str()?.trim().parse().ok())
                .filter(|number: &f64| number.is_finite());
            number.map(Value::from).ok_or_else(|| Error::field(place, "Give a number."))
        }
        (Widget::Grid, given) => grid::read(given, place),
        // `Glossary` checks these.
        (Widget::Custom, Value::Object(values)) => {
            Ok(values.into_iter().filter(|(_, value)| !is_empty(value)).collect())
        }
        (Widget::Custom, _) => Err(Error::field(place, "Give an object, with a value for each name.")),
        (Widget::Flag, _) => Err(Error::field(place, "Give true or false.")),
        (Widget::Table(columns), Value::Array(rows)) => {
            let tidy_row = |(index, row)| match row {
                Value::Object(row) => {
                    tidy_fields(columns, row, &format!("{place}[{index}].")).map(Value::Object)
                }
                _ => Err(Error::field(format!("{place}[{index}]"), "Give an object.")),
            };
            let rows = limited(rows, ROW_LIMIT, place)?
                .into_iter()
                .enumerate()
                .map(tidy_row)
                .collect::<Result<Vec<_>>>()?;
            Ok(rows.into_iter().filter(|row| !is_empty(row)).collect())
        }
        (_, Value::Array(entries)) if widget.is_list() => {
            let limit = if widget.refers_to().is_some() { REFERENCE_LIMIT } else { WORD_LIMIT };
            let entries = limited(entries, limit, place)?;
            let entries =
                entries.iter().map(|entry| tidy_text(widget, entry, place)).collect::<Result<Vec<_>>>()?;
            let mut seen = HashSet::new();
            Ok(entries
                .into_iter()
                .filter(|entry| !entry.is_empty() && seen.insert(text::fold(entry)))
                .collect())
        }
        (Widget::Table(_), _) => Err(Error::field(place, "Give a list of objects.")),
        _ if widget.is_list() => Err(Error::field(place, "Give a list.")),
        (_, value) => Ok(tidy_text(widget, &value, place)?.into()),
    }
}

fn tidy_text(widget: Widget, value: &Value, place: &str) -> Result<String> {
    let given = value.as_str().ok_or_else(|| Error::field(place, "Give text, in quotes."))?;
    match widget {
        Widget::Title | Widget::Address => text::line(place, given, text::TITLE_LIMIT),
        Widget::Prose => text::prose(place, given),
        Widget::Code => text::code(place, given),
        Widget::Aliases => keys::checked(place, given),
        Widget::Branch => text::line(place, text::branch(given.trim()), text::NAME_LIMIT),
        Widget::Choice(choices) => match text::fold(given).replace([' ', '-'], "_") {
            chosen if chosen.is_empty() || choices.contains(&chosen.as_str()) => Ok(chosen),
            _ => Err(Error::field(
                place,
                format!("{} is not one of: {}.", text::quoted(given), choices.join(", ")),
            )),
        },
        Widget::Folder => crate::folders::tidy(place, given),
        Widget::Date => match given.trim() {
            "" => Ok(String::new()),
            day => match day.parse::<NaiveDate>() {
                Ok(day) if (1900..=9999).contains(&day.year()) => Ok(day.to_string()),
                _ => Err(Error::field(
                    place,
                    format!("{} is not a day, such as 2027-01-31.", text::quoted(day)),
                )),
            },
        },
        Widget::Tags if given.contains(',') => Err(Error::field(place, "A tag cannot hold a comma.")),
        _ => text::line(place, given, text::NAME_LIMIT),
    }
}

fn limited(entries: Vec<Value>, limit: usize, place: &str) -> Result<Vec<Value>> {
    match entries.len() {
        count if count > limit => {
            Err(Error::field(place, format!("This has {count} entries, and the limit is {limit}.")))
        }
        _ => Ok(entries),
    }
}
