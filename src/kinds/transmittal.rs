use super::{Kind, Spec};
use crate::documents::{Derived, Section, TransmittalPart};
use crate::items::fields::{Widget::*, content, row};

row! { Transmitted {
    name: String = ("Item", Line),
    version: String = ("Version", Line),
    location: String = ("Location", Address),
    checksum: String = ("Checksum", Line),
}}

content! { Transmittal {
    /// The items handed over, with versions, owners and documentation.
    text: String = ("Transmitted items", Prose),
    /// Each part of the build, where to get it, and how to know that it is the right one.
    items: Vec<Transmitted> = ("Items", Table(Transmitted::COLUMNS)),
    /// The build that is handed over.
    build: Option<String> = ("Build", Build),
    /// The plan under which it is to be tested.
    plan: Option<String> = ("Plan", Item(Kind::Plan)),
    /// The incidents that it should resolve, besides those that are marked as fixed in its build.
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
        Section::new("Transmitted items", "text", &[Derived::Transmittal(TransmittalPart::Items)]),
        Section::new("Location", "location", &[Derived::Transmittal(TransmittalPart::Locations)]),
        Section::new("Status", "status", &[Derived::Transmittal(TransmittalPart::Fixes)]),
        Section::new("Approvals", "approvals", &[Derived::Transmittal(TransmittalPart::Acceptance)]),
    ],
};
