//! What people can do in a review. Events store these as JSON for good, so none may be renamed.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::progress::{Decision, Duty, Perspective};
use crate::error::{Error, Result};
use crate::kinds::Severity;
use crate::text;

const MOST_MINUTES: f64 = 100_000.0;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
#[schema(as = ReviewAction)]
pub enum Action {
    /// Items, or else the address of an attachment, or an outside one with its version.
    Include {
        #[serde(default)]
        keys: Vec<String>,
        address: Option<String>,
        version: Option<String>,
    },
    /// By its name.
    Exclude { subject: String },
    /// A member, by email. With no role, they are taken off.
    Appoint {
        person: String,
        #[schema(inline)]
        role: Option<Duty>,
        #[schema(inline)]
        perspective: Option<Perspective>,
    },
    /// Says that the entry check is met, and fixes the revisions.
    Begin { checklist: Option<String> },
    /// A finding, at one of the review's `anchors`.
    Note {
        anchor: String,
        /// More exactly, such as a page or a line.
        #[serde(default)]
        place: String,
        #[schema(inline)]
        severity: Severity,
        text: String,
    },
    /// Takes back one of your own findings.
    Retract { finding: usize },
    /// Ends your preparation.
    Prepared { minutes: f64 },
    /// Shows everyone's findings.
    Meet,
    /// Says that a finding repeats another.
    Merge { finding: usize, into: usize },
    /// Says whether a finding is a defect of its own, which also undoes a merge.
    Judge { finding: usize, is_defect: bool },
    /// Ends the meeting.
    Adjourn { minutes: f64 },
    /// Says how a defect was put right.
    Resolve { finding: usize, text: String },
    /// Makes a defect an incident.
    Raise { finding: usize },
    /// Ends the rework.
    Reworked { minutes: f64 },
    Decide {
        #[schema(inline)]
        decision: Decision,
        /// Of the follow-up.
        #[serde(default)]
        minutes: f64,
        #[serde(default)]
        text: String,
    },
    /// Records an accepted review as a pass of a case that is not verified by test.
    Record {
        case: String,
        build: Option<String>,
        /// With none, each that the review's plan names, since a plan asks that of every case.
        environment: Option<String>,
    },
}

impl Action {
    /// What the audit trail says, up to the review's key.
    pub fn told(&self) -> &'static str {
        match self {
            Self::Include { .. } | Self::Exclude { .. } => "Changed what is reviewed in",
            Self::Appoint { .. } => "Changed who takes part in",
            Self::Begin { .. } => "Passed the entry check of",
            Self::Note { .. } | Self::Retract { .. } => "Worked on the findings of",
            Self::Prepared { .. } => "Finished preparing for",
            Self::Meet => "Opened the meeting of",
            Self::Merge { .. } | Self::Judge { .. } => "Judged a finding of",
            Self::Adjourn { .. } => "Ended the meeting of",
            Self::Resolve { .. } => "Put right a defect of",
            Self::Raise { .. } => "Raised an incident from",
            Self::Reworked { .. } => "Finished the rework of",
            Self::Decide { .. } => "Decided",
            Self::Record { .. } => "Recorded a result from",
        }
    }

    pub fn tidied(mut self) -> Result<Self> {
        if let Self::Prepared { minutes }
        | Self::Adjourn { minutes }
        | Self::Reworked { minutes }
        | Self::Decide { minutes, .. } = self
            && !(0.0..=MOST_MINUTES).contains(&minutes)
        {
            return Err(Error::field("minutes", "Give a number from 0 to 100,000."));
        }
        match &mut self {
            Self::Note { text, place, .. } => {
                (*text, *place) = (
                    text::required("text", text, text::TITLE_LIMIT)?,
                    text::line("place", place, text::NAME_LIMIT)?,
                );
            }
            Self::Resolve { text, .. } => *text = text::required("text", text, text::TITLE_LIMIT)?,
            Self::Decide { text, .. } => *text = text::line("text", text, text::TITLE_LIMIT)?,
            _ => {}
        }
        Ok(self)
    }
}
