//! What a list can show, filter and sort by.

use crate::items::fields::{Field, Widget};
use crate::items::{Glossary, Kind};
use crate::text;

#[derive(Clone)]
pub struct Column {
    /// What filters and addresses call it.
    pub name: String,
    pub label: String,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Key,
    Title,
    Saved,
    Automated,
    /// By each test's newest results.
    Verdict,
    /// The requirements that a case verifies.
    Requirement,
    Field(&'static Field),
    Custom(crate::custom_fields::CustomField),
}

/// A name as a filter spells it.
pub fn slug(name: &str) -> String {
    text::fold(name).replace([' ', '-'], "_")
}

fn built_in(kind: Kind) -> Vec<Column> {
    let column = |name: &str, source| Column { name: name.into(), label: text::label(name), source };
    let fields = kind
        .spec()
        .shape
        .fields
        .iter()
        .filter(|field| field.widget.is_brief() && !["title", "custom"].contains(&field.name));
    let fields = fields.map(|field| {
        let name = match field.name {
            "tags" => "tag",
            "test_type" => "type",
            name => name,
        };
        Column { label: field.label.into(), ..column(name, Source::Field(field)) }
    });
    let derived = match kind {
        Kind::Case => vec![
            column("automated", Source::Automated),
            column("requirement", Source::Requirement),
            column("verdict", Source::Verdict),
        ],
        Kind::Requirement => vec![column("verdict", Source::Verdict)],
        _ => vec![],
    };
    [column("key", Source::Key), column("title", Source::Title)]
        .into_iter()
        .chain(fields)
        .chain(derived)
        .chain([column("saved", Source::Saved)])
        .collect()
}

pub fn is_built_in(kind: Kind, name: &str) -> bool {
    let name = slug(name);
    crate::transfers::export::has_column(kind, &name)
        || kind.spec().shape.field(&name).is_some()
        || built_in(kind).iter().any(|column| column.name == name || slug(&column.label) == name)
}

pub fn all(kind: Kind, glossary: &Glossary) -> Vec<Column> {
    let custom = glossary.fields(kind).map(|field| Column {
        name: slug(&field.name),
        label: field.name.clone(),
        source: Source::Custom(field.clone()),
    });
    let mut columns = built_in(kind);
    let last = columns.len() - 1;
    columns.splice(last..last, custom);
    columns
}

impl Column {
    /// For a column of content: its name there, and what it holds.
    pub fn stored(&self) -> Option<(&str, Widget)> {
        match &self.source {
            Source::Field(field) => Some((field.name, field.widget)),
            Source::Custom(field) => Some((&field.name, field.widget())),
            _ => None,
        }
    }

    /// If it holds one of a few values: those, in their order.
    pub fn choices(&self) -> Vec<String> {
        let named = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        match &self.source {
            Source::Field(Field { widget: Widget::Choice(choices), .. }) => named(choices),
            Source::Field(Field { widget: Widget::Flag, .. }) | Source::Automated => named(&["yes", "no"]),
            Source::Verdict => named(&["failed", "blocked", "uncovered", "not_run", "stale", "passed"]),
            Source::Custom(field) => field.choices.clone(),
            _ => vec![],
        }
    }

    pub fn can_filter(&self) -> bool {
        !matches!(self.source, Source::Key | Source::Title | Source::Saved)
    }

    pub fn can_sort(&self) -> bool {
        !matches!(self.source, Source::Requirement)
    }
}
