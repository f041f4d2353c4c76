//! Between an item's content and the fields of its form.

use serde_json::Value;

use super::fields::{Field, Widget};
use super::{Content, Kind};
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

    pub fn list(&self, name: &str) -> Vec<String> {
        self.all(name).flat_map(text::comma_list).map(str::to_owned).collect()
    }

    /// Every field of the kind, as typed. One that was not sent is empty.
    pub fn content(&self, kind: Kind) -> Content {
        Content(
            kind.spec().shape.fields.iter().map(|field| (field.name.to_owned(), self.value(field))).collect(),
        )
    }

    fn value(&self, field: &Field) -> Value {
        match field.widget {
            Widget::Flag => (!self.one(field.name).is_empty()).into(),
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
    pub field: &'static Field,
    pub name: String,
    pub value: String,
    /// For a table: its rows, and then an empty one.
    pub rows: Vec<Vec<Control>>,
}

impl Control {
    pub fn new(field: &'static Field, content: &Content) -> Self {
        let value = match field.widget {
            Widget::Flag => {
                if content.0.get(field.name) == Some(&Value::Bool(true)) { "true" } else { "" }.to_owned()
            }
            Widget::Number => content.plain(field),
            _ => content.texts(field.name).join(", "),
        };
        let Widget::Table(columns) = field.widget else {
            return Self { field, name: field.name.to_owned(), value, rows: vec![] };
        };
        let filled = content
            .rows(field.name)
            .into_iter()
            .filter(|row| columns.iter().any(|column| !row.plain(column).is_empty()));
        let cell = |column: &'static Field, row: &Content| Self {
            name: format!("{}.{}", field.name, column.name),
            ..Self::new(column, row)
        };
        let rows = filled
            .chain([Content::default()])
            .map(|row| columns.iter().map(|column| cell(column, &row)).collect());
        Self { field, name: field.name.to_owned(), value, rows: rows.collect() }
    }

    pub fn is_filled(&self) -> bool {
        !self.value.is_empty() || self.rows.len() > 1
    }
}
