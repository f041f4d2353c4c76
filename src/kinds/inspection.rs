use chrono::NaiveDate;

use super::{Kind, Spec};
use crate::documents::{Derived, Section};
use crate::inspections::report::Part;
use crate::items::fields::{Widget::*, content};

content! { Inspection {
    /// What the review is to find out.
    text: String = ("Purpose", Prose),
    /// Less formal: its author leads it, and it needs no moderator.
    walkthrough: bool = ("Walkthrough", Flag),
    /// Its hours and its incidents count for this plan.
    plan: Option<String> = ("Plan", Item(Kind::Plan)),
    /// When the reviewers are to have prepared.
    meeting_on: Option<NaiveDate> = ("Meeting on", Date),
    /// How much is reviewed, for its rates.
    size: Option<f64> = ("Size", Number),
    /// Of the size. With none, pages.
    unit: String = ("Unit", Line),
    /// What the team has learned.
    remarks: String = ("Remarks", Prose),
}}

pub static SPEC: Spec = Spec {
    collection: "inspections",
    prefix: "REV",
    document: "Review report",
    purpose: "In a walkthrough or an inspection, several people read one revision of something and look for defects.",
    newest_first: true,
    shape: Inspection::SHAPE,
    sections: &[
        Section::identifier("Review report identifier"),
        Section::new("What was reviewed, and by whom", "text", &[Derived::Inspection(Part::Setting)]),
        Section::new("Findings and decision", "remarks", &[Derived::Inspection(Part::Outcome)]),
    ],
};
