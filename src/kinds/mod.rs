//! The kinds of item. Each says what it holds and how that reads as a document;
//! `items` does everything else from that.

mod case;
mod design;
mod incident;
mod inspection;
mod plan;
mod procedure;
mod requirement;
mod run;
mod shared_step;
mod summary;
mod transmittal;

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

pub use case::{Case, Step};
pub use design::Design;
pub use incident::{Cause, DefectClass, Incident, Phase, Severity, Status};
pub use inspection::Inspection;
pub use plan::{Activity, Event, Milestone, Plan, Task};
pub use run::Run;
pub use summary::Summary;
pub use transmittal::Transmittal;

use crate::documents::Section;
use crate::error::{Error, Result};
use crate::items::Content;
use crate::items::fields::Shape;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    sqlx::Type,
    strum::Display,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Requirement,
    Plan,
    Design,
    Case,
    Procedure,
    Transmittal,
    Run,
    Incident,
    Summary,
    #[serde(alias = "shared step")]
    #[strum(to_string = "shared step")]
    SharedStep,
    Inspection,
}

pub struct Spec {
    /// Its name in addresses.
    pub collection: &'static str,
    /// The start of generated keys.
    pub prefix: &'static str,
    /// Its name in the standard.
    pub document: &'static str,
    /// What an empty list says.
    pub purpose: &'static str,
    /// Records of events are listed by time, and all else by key.
    pub newest_first: bool,
    pub shape: Shape,
    pub sections: &'static [Section],
}

impl Kind {
    pub fn spec(self) -> &'static Spec {
        match self {
            Self::Requirement => &requirement::SPEC,
            Self::Plan => &plan::SPEC,
            Self::Design => &design::SPEC,
            Self::Case => &case::SPEC,
            Self::Procedure => &procedure::SPEC,
            Self::Transmittal => &transmittal::SPEC,
            Self::Run => &run::SPEC,
            Self::Incident => &incident::SPEC,
            Self::Summary => &summary::SPEC,
            Self::SharedStep => &shared_step::SPEC,
            Self::Inspection => &inspection::SPEC,
        }
    }

    pub fn collection(self) -> &'static str {
        self.spec().collection
    }

    pub fn of_collection(name: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|kind| kind.collection() == name)
    }

    /// Whether it reads as a document: one of the eight of IEEE 829, or a review report.
    pub fn is_document(self) -> bool {
        !matches!(self, Self::Requirement | Self::SharedStep)
    }

    /// An item's path within its project.
    pub fn path(self, key: &str) -> String {
        format!("/{}/{key}", self.collection())
    }
}

crate::items::fields::choice! { Priority { Critical, High, Medium, Low } }
crate::items::fields::choice! { Level { Unit, Integration, System, Acceptance } }

/// Refuses what no field can see by itself.
pub fn check(kind: Kind, content: &Content) -> Result<()> {
    for name in ["estimate", "time_box", "downtime"] {
        if content
            .0
            .get(name)
            .and_then(|minutes| minutes.as_f64())
            .is_some_and(|minutes| !(0.0..=100_000.0).contains(&minutes))
        {
            return Err(Error::field(name, "Give a number of minutes from 0 to 100,000."));
        }
    }
    match kind {
        Kind::Inspection
            if content.typed::<Inspection>()?.size.is_some_and(|size| !(1e-3..=1e9).contains(&size)) =>
        {
            Err(Error::field("size", "Give a number above 0."))
        }
        Kind::Plan => content.typed::<Plan>()?.check(),
        Kind::Case | Kind::SharedStep => content
            .rows("steps")
            .iter()
            .enumerate()
            .try_for_each(|(index, row)| row.typed::<Step>()?.check(index)),
        _ => Ok(()),
    }
}
