use super::{Kind, Priority, Spec};
use crate::documents::Section;
use crate::items::fields::{Widget::*, content};

content! { Requirement {
    /// What the product must do, in words that a test can check.
    text: String = ("Text", Prose),
    /// The requirement or heading that this one is part of.
    parent: Option<String> = ("Parent", Item(Kind::Requirement)),
    /// A heading only groups other requirements, and is not counted.
    heading: bool = ("Heading", Flag),
    /// How much it matters.
    priority: Option<Priority> = ("Priority", Priority::WIDGET),
}}

pub static SPEC: Spec = Spec {
    collection: "requirements",
    prefix: "REQ",
    document: "Requirement",
    purpose: "A requirement says what the product must do. Cases verify it, and the matrix shows whether they do.",
    newest_first: false,
    shape: Requirement::SHAPE,
    sections: &[Section::identifier("Requirement identifier"), Section::new("Text", "text", &[])],
};
