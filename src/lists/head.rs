//! The controls above a list: its filters, columns, views and bulk actions.

use super::columns::{Column, Source};
use super::terms::{self, Term};
use super::views::{self, View};
use super::{ListQuery, Listed};
use crate::error::Result;
use crate::items::fields::Widget;
use crate::items::form::Control;
use crate::items::{Content, Kind};
use crate::web::Here;
use crate::{builds, bulk, text};

pub struct Head {
    pub kind: Kind,
    pub archived: bool,
    pub total: usize,
    /// Each with whether it is shown.
    pub columns: Vec<(Column, bool)>,
    pub filters: Vec<Control>,
    pub active_filters: usize,
    pub views: Vec<View>,
    /// What a bulk edit can set.
    pub edits: Vec<Control>,
    pub builds: Vec<String>,
    /// Why the filter or the order was not understood.
    pub problem: Option<String>,
}

impl Head {
    pub async fn new(
        listed: &Listed<'_>,
        query: &ListQuery,
        typed: &str,
        shown: &[&Column],
        total: usize,
    ) -> Result<Self> {
        let (terms, glossary, none) = (listed.terms(typed), &listed.glossary, Content::default());
        let offered = || {
            listed
                .columns
                .iter()
                .filter(|column| !matches!(&column.source, Source::Custom(field) if field.archived))
        };
        let edits = offered().filter_map(|column| match &column.source {
            Source::Field(field) if bulk::can_set(listed.kind, field) => {
                Some(Control::new(field, &none, glossary))
            }
            Source::Custom(field) => Some(Control::custom(field, &none, glossary)),
            _ => None,
        });
        Ok(Self {
            kind: listed.kind,
            archived: query.archived,
            columns: listed.columns[2..]
                .iter()
                .map(|column| (column.clone(), shown.iter().any(|other| other.name == column.name)))
                .collect(),
            filters: offered()
                .filter(|column| column.can_filter() && column.name != "aliases")
                .map(|column| filter(listed, column, &terms))
                .collect(),
            active_filters: terms.iter().filter(|term| term.field.is_some()).count(),
            edits: edits.collect(),
            views: views::list(listed.access, listed.kind).await?,
            builds: if listed.kind == Kind::Incident {
                builds::recent_names(listed.access).await?
            } else {
                vec![]
            },
            problem: None,
            total,
        })
    }
}

fn filter(listed: &Listed, column: &Column, terms: &[Term]) -> Control {
    let value = terms
        .iter()
        .find(|term| !term.negated && term.field.as_ref() == Some(&column.name))
        .map(|term| term.value.clone())
        .unwrap_or_default();
    let widget = match (&column.source, column.stored()) {
        (Source::Requirement, _) => Widget::Item(Kind::Requirement),
        (_, Some((_, widget @ (Widget::Item(_) | Widget::Folder | Widget::Build)))) => widget,
        _ => Widget::Line,
    };
    let pair = |value: &str| (value.to_owned(), text::label(value));
    let mut choices: Vec<_> = match column.stored() {
        Some((_, Widget::Person)) => [pair("me")]
            .into_iter()
            .chain(listed.glossary.members().map(|person| (person.email.clone(), person.name.clone())))
            .collect(),
        _ => column
            .choices()
            .iter()
            .filter(|choice| *choice != "uncovered" || listed.kind == Kind::Requirement)
            .map(|choice| pair(choice))
            .collect(),
    };
    let is_menu = !choices.is_empty();
    choices.extend(
        column.stored().is_some_and(|(_, widget)| !matches!(widget, Widget::Flag)).then(|| pair("none")),
    );
    choices.extend(
        (!value.is_empty() && choices.iter().all(|(known, _)| *known != value)).then(|| pair(&value)),
    );
    Control {
        choices: is_menu.then_some(choices),
        ..Control::bare(&format!("by.{}", column.name), &column.label, widget, value, &listed.glossary)
    }
}

/// The list's own address, if this one comes from the form of filters or of columns.
pub fn tidy_address(listed: &Listed, here: &Here) -> Option<String> {
    let (mut q, mut columns) = (here.get("q").to_owned(), here.get("columns").to_owned());
    match here.get("form") {
        "filters" => {
            let mut terms = listed.terms(&q);
            for column in &listed.columns {
                // The form shows the first term for each column, so it replaces just that one.
                let shown =
                    terms.iter().position(|term| !term.negated && term.field.as_ref() == Some(&column.name));
                shown
                    .filter(|_| column.name != "aliases")
                    .into_iter()
                    .for_each(|place| drop(terms.remove(place)));
                terms.extend(
                    Some(here.get(&format!("by.{}", column.name)).trim())
                        .filter(|value| !value.is_empty())
                        .map(|value| Term::on(&column.name, value)),
                );
            }
            q = terms::write(&terms);
        }
        "columns" => columns = ["title"].into_iter().chain(here.all("column")).collect::<Vec<_>>().join(","),
        _ => return None,
    }
    let kept = ["sort", "archived", "view"].map(|name| (name, here.get(name)));
    Some(format!(
        "{}?{}",
        here.path(),
        crate::web::pages::query([("q", q.as_str()), ("columns", &columns)].into_iter().chain(kept))
    ))
}
