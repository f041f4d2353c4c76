//! An item as a document: each section holds what a person wrote, and what the records say.

pub mod api;
mod derived;
pub mod export;
pub mod model;
pub mod pages;
pub mod paper;
mod report;
pub mod version;

pub use derived::cells;
pub use model::Document;
pub use report::Finding;

use crate::error::Result;
use crate::items::{Item, Kind};
use crate::projects::Access;
use model::{Block, Composed};
use report::Report;

pub struct Section {
    title: &'static str,
    /// The field with its written text. Only the identifier has none.
    field: Option<&'static str>,
    derived: &'static [Derived],
}

impl Section {
    pub const fn new(title: &'static str, field: &'static str, derived: &'static [Derived]) -> Self {
        Self { title, field: Some(field), derived }
    }

    pub const fn identifier(title: &'static str) -> Self {
        Self { title, field: None, derived: &[] }
    }
}

/// Something that a section takes from the records.
#[derive(Clone, Copy)]
pub enum Derived {
    /// A field that holds a table, or the keys of other items.
    Field(&'static str),
    /// The items of a kind that name this one.
    Referrers(Kind),
    Verifies,
    PlanRequirements,
    RunEntries,
    SuiteErrors,
    /// A plan's exit criteria, by each test's newest results.
    Gate,
    Report(Finding),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Every section, empty or not.
    Whole,
    /// For an item's own page: no empty sections, and nothing that the page shows in another place.
    Overview,
}

pub async fn compose(access: &Access, item: &Item, extent: Extent) -> Result<Document> {
    let (spec, facts) = (item.kind.spec(), derived::facts(access, item).await?);
    let report = if item.kind == Kind::Summary { Some(Report::load(access, item).await?) } else { None };
    let mut sections = Vec::new();
    for section in spec.sections {
        let field = section.field.and_then(|name| spec.shape.field(name));
        let text = field.map_or("", |field| item.content.text(field.name)).to_owned();
        let mut blocks = Vec::from_iter(
            (field.is_none() && extent == Extent::Whole).then(|| Block::Facts { facts: facts.clone() }),
        );
        for part in section.derived {
            match (part, extent, &report) {
                (Derived::Verifies | Derived::RunEntries | Derived::Referrers(_), Extent::Overview, _) => {}
                (Derived::Report(finding), _, Some(report)) => {
                    blocks.extend(report.blocks(access, *finding).await?)
                }
                _ => blocks.extend(derived::block(access, item, *part).await?),
            }
        }
        let title = match (extent, field) {
            (Extent::Whole, _) => section.title,
            (Extent::Overview, Some(field)) if !text.is_empty() || report.is_some() && !blocks.is_empty() => {
                field.label
            }
            (Extent::Overview, _) if blocks.is_empty() => continue,
            (Extent::Overview, _) => "",
        };
        sections.push(Composed {
            title: title.into(),
            field: section.field.map(String::from),
            help: field.map_or("", |field| field.help).into(),
            text,
            blocks,
        });
    }
    Ok(Document {
        kind: spec.document.into(),
        state: crate::approvals::State::Draft,
        key: item.key.clone(),
        title: item.title().to_owned(),
        revision: item.revision,
        front: report.map(|report| report.front()).unwrap_or_default(),
        sections,
        facts,
    })
}
