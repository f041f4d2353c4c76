//! Between an item's content and the fields of its form.

use serde_json::{Map, Value};

use super::fields::{Field, Widget};
use super::glossary::person_id;
use super::{Content, Glossary, Kind, scalar};
use crate::custom_fields::CustomField;
use crate::error::{Error, Result};
use crate::text;

/// What a form or a query sent. A table's cells are named `field.column`, once for each row.
pub struct Sent(pub Vec<(String, String)>);

impl Sent {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |pair| pair.0 == name).map(|pair| pair.1.as_str())
    }

    pub fn one<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).next().unwrap_or_default()
    }

    pub fn revision(&self) -> Result<i32> {
        self.one("revision").parse().map_err(|_| Error::field("revision", "Give a number."))
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        self.all(name).flat_map(text::comma_list).map(str::to_owned).collect()
    }

    /// Every field of the kind, as typed. One that was not sent is empty.
    pub fn content(&self, kind: Kind) -> Content {
        Content(
            kind.spec()
                .shape
                .fields
                .iter()
                .filter(|field| field.is_typed())
                .map(|field| (field.name.to_owned(), self.value(field)))
                .collect(),
        )
    }

    /// Only the fields of the kind that were sent.
    pub fn some(&self, kind: Kind) -> Map<String, Value> {
        let mut fields = self.content(kind).0;
        fields.retain(|field, _| self.0.iter().any(|(name, _)| name.split('.').next() == Some(field)));
        fields
    }

    fn value(&self, field: &Field) -> Value {
        match field.widget {
            Widget::Flag => (!self.one(field.name).is_empty()).into(),
            Widget::Custom => self
                .0
                .iter()
                .filter_map(|(name, value)| Some((name.strip_prefix("custom.")?, value.as_str())))
                .collect(),
            Widget::Table(columns) => {
                let mut rows: Vec<Value> = Vec::new();
                for column in columns {
                    for (index, cell) in self.all(&format!("{}.{}", field.name, column.name)).enumerate() {
                        rows.resize(rows.len().max(index + 1), Value::Null);
                        rows[index][column.name] = cell.into();
                    }
                }
                rows.into()
            }
            widget if widget.is_list() => self.list(field.name).into(),
            _ => self.one(field.name).into(),
        }
    }
}

/// One control of a form.
pub struct Control {
    pub name: String,
    pub label: String,
    pub help: &'static str,
    pub widget: Widget,
    pub value: String,
    /// If it is a menu: the value and the label of each entry.
    pub choices: Option<Vec<(String, String)>>,
    /// For a table: its rows, and then an empty one.
    pub rows: Vec<Vec<Control>>,
}

impl Control {
    pub fn new(field: &Field, content: &Content, glossary: &Glossary) -> Self {
        let value = match field.widget {
            Widget::Flag if content.0.get(field.name) == Some(&Value::Bool(true)) => "true".into(),
            Widget::Flag | Widget::Table(_) => String::new(),
            Widget::Choice(_) => content.text(field.name).to_owned(),
            _ => content.plain(field),
        };
        let mut control =
            Self { help: field.help, ..Self::bare(field.name, field.label, field.widget, value, glossary) };
        if let Widget::Table(columns) = field.widget {
            let filled = content
                .rows(field.name)
                .into_iter()
                .filter(|row| columns.iter().any(|column| !row.plain(column).is_empty()));
            let cell = |column: &Field, row: &Content| Self {
                name: format!("{}.{}", field.name, column.name),
                ..Self::new(column, row, glossary)
            };
            control.rows = filled
                .chain([Content::default()])
                .map(|row| columns.iter().map(|column| cell(column, &row)).collect())
                .collect();
        }
        control
    }

    pub fn custom(field: &CustomField, content: &Content, glossary: &Glossary) -> Self {
        let value = content
            .custom()
            .find(|(name, _)| **name == field.name)
            .map(|(_, value)| scalar(value))
            .unwrap_or_default();
        let control =
            Self::bare(&format!("custom.{}", field.name), &field.name, field.widget(), value, glossary);
        // A value that is no longer offered stays until someone changes it.
        let kept =
            (!control.value.is_empty() && !field.choices.contains(&control.value)).then_some(&control.value);
        let choices =
            field.choices.iter().chain(kept).map(|choice| (choice.clone(), choice.clone())).collect();
        if field.choices.is_empty() { control } else { Self { choices: Some(choices), ..control } }
    }

    pub fn bare(name: &str, label: &str, widget: Widget, value: String, glossary: &Glossary) -> Self {
        let choices = match widget {
            Widget::Choice(choices) => {
                Some(choices.iter().map(|choice| (choice.to_string(), text::label(choice))).collect())
            }
            Widget::Person => {
                let offered = glossary
                    .people
                    .iter()
                    .filter(|person| person.role.is_some())
                    .map(|person| (person.stored(), person.name.clone()));
                let mut offered: Vec<_> = offered.collect();
                let gone = person_id(&value).filter(|_| offered.iter().all(|(stored, _)| *stored != value));
                offered.extend(gone.map(|id| (value.clone(), glossary.name(id).to_owned())));
                Some(offered)
            }
            _ => None,
        };
        Self { name: name.into(), label: label.into(), help: "", widget, value, choices, rows: vec![] }
    }

    pub fn is_filled(&self) -> bool {
        !self.value.is_empty() || self.rows.len() > 1
    }

    /// Whether it is a table of steps, whose columns after the second are seldom wanted.
    pub fn has_extras(&self) -> bool {
        self.name == "steps" && self.rows[0].len() > 2
    }

    pub fn uses_extras(&self) -> bool {
        self.rows.iter().any(|row| row.iter().skip(2).any(Self::is_filled))
    }
}
