use super::{Kind, Spec};
use crate::documents::{Derived, Section};
use crate::items::fields::{Widget::*, content};

content! { Transmittal {
    /// The items handed over, with versions, owners and documentation.
    text: String = ("Transmitted items", Prose),
    /// The build that is handed over.
    build: Option<String> = ("Build", Build),
    /// The plan under which it is to be tested.
    plan: Option<String> = ("Plan", Item(Kind::Plan)),
    /// The incidents that this build should resolve.
    incidents: Vec<String> = ("Incidents", Items(Kind::Incident)),
    /// Where to get the items.
    location: String = ("Location", Prose),
    /// How they differ from their documentation, the plan, or the delivery before.
    status: String = ("Status", Prose),
    /// Who releases the items for testing.
    approvals: String = ("Approvals", Prose),
}}

pub static SPEC: Spec = Spec {
    collection: "transmittals",
    prefix: "TR",
    document: "Test item transmittal report",
    purpose: "A transmittal hands a build over for testing: what it holds, where it is, and what it should fix.",
    newest_first: true,
    shape: Transmittal::SHAPE,
    sections: &[
        Section::identifier("Transmittal report identifier"),
        Section::new("Transmitted items", "text", &[]),
        Section::new("Location", "location", &[]),
        Section::new("Status", "status", &[Derived::Field("incidents")]),
        Section::new("Approvals", "approvals", &[]),
    ],
};
