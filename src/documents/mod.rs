//! An item as a document: each section holds what a person wrote, and what the records say.

pub mod api;
pub mod derived;
pub mod export;
pub mod model;
pub mod pages;
pub mod paper;
mod records;
mod summary;
pub mod version;
pub mod workbook;

pub use derived::fields::cells;
pub use derived::incident::IncidentPart;
pub use derived::log::LogPart;
pub use derived::plan::PlanPart;
pub use derived::transmittal::TransmittalPart;
pub use model::Document;
pub use records::Records;
pub use summary::Finding;

use crate::error::Result;
use crate::items::{Item, Kind};
use crate::{designs, inspections};
use derived::plan::Planned;
use derived::{fields, incident, log, transmittal};
use model::{Block, Completeness, Composed};
use summary::Report;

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
    /// The items of a kind that name this one in a field.
    Referrers(Kind, &'static str),
    Verifies,
    /// Its steps, with those that it calls, and its data set.
    Script,
    /// A design's model, and what it comes to.
    Model,
    Inspection(inspections::report::Part),
    Plan(PlanPart),
    Transmittal(TransmittalPart),
    Log(LogPart),
    Incident(IncidentPart),
    Report(Finding),
}

impl Derived {
    /// Whether an item's own page has it among its links, its evidence or its tabs.
    fn is_shown_elsewhere(self) -> bool {
        matches!(
            self,
            Self::Referrers(..)
                | Self::Verifies
                | Self::Model
                | Self::Plan(PlanPart::Deliverables)
                | Self::Transmittal(TransmittalPart::Acceptance)
                | Self::Log(LogPart::Entries)
        )
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Every section, empty or not.
    Whole,
    /// For an item's own page: no empty sections, and nothing that the page shows in another place.
    Overview,
}

pub async fn compose(records: &Records<'_>, item: &Item, extent: Extent) -> Result<Document> {
    let (spec, facts) = (item.kind.spec(), fields::facts(records, item).await?);
    // What several sections rest on is loaded once.
    let report = if item.kind == Kind::Summary { Some(Report::load(records, item).await?) } else { None };
    let plan = if item.kind == Kind::Plan { Some(Planned::load(records, item).await?) } else { None };
    let mut sections = Vec::new();
    for section in spec.sections {
        let field = section.field.and_then(|name| spec.shape.field(name));
        let text = field.map_or("", |field| item.content.text(field.name)).to_owned();
        let mut blocks = Vec::new();
        if field.is_none() && extent == Extent::Whole {
            blocks.push(Block::Facts { facts: facts.clone() });
            blocks.extend(fields::attachments(records, item).await?);
        }
        for part in
            section.derived.iter().filter(|part| extent == Extent::Whole || !part.is_shown_elsewhere())
        {
            let derived = match (*part, &plan, &report) {
                (Derived::Field(name), ..) => vec![fields::field(records, item, name).await?],
                (Derived::Referrers(kind, field), ..) => {
                    vec![fields::referrers(records, item, kind, field).await?]
                }
                (Derived::Verifies, ..) => vec![fields::verifies(records, "Verifies", item.id)],
                (Derived::Model, ..) => {
                    designs::for_a_document(records.access, item).await?.into_iter().map(Some).collect()
                }
                (Derived::Inspection(part), ..) => inspections::report::blocks(records, item, part).await?,
                (Derived::Script, ..) => fields::script(item)?,
                (Derived::Transmittal(part), ..) => transmittal::blocks(records, item, part).await?,
                (Derived::Log(part), ..) => log::blocks(records, item, part).await?,
                (Derived::Incident(part), ..) => incident::blocks(records, item, part).await?,
                (Derived::Plan(part), Some(plan), _) => plan.blocks(part).await?,
                (Derived::Report(finding), _, Some(report)) => report.blocks(finding).await?,
                (Derived::Plan(_) | Derived::Report(_), ..) => vec![],
            };
            blocks.extend(derived.into_iter().flatten());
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
        project: records.access.project().name.clone(),
        kind: spec.document.into(),
        state: crate::approvals::State::Draft,
        key: item.key.clone(),
        title: item.title().to_owned(),
        revision: item.revision,
        as_of: None,
        completeness: Completeness::of(&sections),
        front: report.map(|report| report.front()).unwrap_or_default(),
        sections,
        facts,
    })
}
