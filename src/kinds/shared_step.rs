use super::{Kind, Spec};
use crate::documents::{Derived, Section};
use crate::items::fields::{Widget::*, content, row};

row! { OwnStep {
    action: String = ("Do", Prose),
    expected: String = ("Expect", Prose),
    unit: String = ("Unit", Line),
    min: Option<f64> = ("At least", Number),
    max: Option<f64> = ("At most", Number),
}}

content! { SharedStep {
    /// When to call these steps.
    text: String = ("Description", Prose),
    /// Changing them makes a new revision of every case that calls them.
    steps: Vec<OwnStep> = ("Steps", Table(OwnStep::COLUMNS)),
}}

pub static SPEC: Spec = Spec {
    collection: "shared_steps",
    prefix: "SS",
    document: "Shared steps",
    purpose: "Shared steps, such as signing in, are written once, and called from the steps of any case.",
    newest_first: false,
    shape: SharedStep::SHAPE,
    sections: &[
        Section::identifier("Shared steps identifier"),
        Section::new("Description", "text", &[Derived::Script, Derived::Referrers(Kind::Case, "steps")]),
    ],
};
