use super::{Kind, Priority, Spec};
use crate::documents::{Derived, Section};
use crate::items::fields::{Widget::*, content, row};

row! { Step {
    action: String = ("Do", Prose),
    expected: String = ("Expect", Prose),
}}

row! { Prerequisite {
    case: String = ("Case", Item(Kind::Case)),
    reason: String = ("Why", Prose),
}}

content! { Case {
    /// What this case exercises, and what must hold before it starts.
    text: String = ("Description", Prose),
    /// What the tester does, and what should happen.
    steps: Vec<Step> = ("Steps", Table(Step::COLUMNS)),
    /// How much it matters.
    priority: Option<Priority> = ("Priority", Priority::WIDGET),
    /// Values, files and messages, and their timing.
    inputs: String = ("Input specifications", Prose),
    /// Expected values and behaviour, with tolerances.
    outputs: String = ("Output specifications", Prose),
    /// Hardware, software, and anything else that it needs.
    environmental_needs: String = ("Environmental needs", Prose),
    /// Unusual set-up, operator action or clean-up.
    special_requirements: String = ("Special procedural requirements", Prose),
    /// How it depends on other cases.
    dependencies: String = ("Intercase dependencies", Prose),
    /// No case can come to depend on itself.
    prerequisites: Vec<Prerequisite> = ("Cases that must run earlier", Table(Prerequisite::COLUMNS)),
}}

pub static SPEC: Spec = Spec {
    collection: "cases",
    prefix: "TC",
    document: "Test case specification",
    purpose: "A case is one thing to check. Write cases here; each test that CI reports becomes one too.",
    newest_first: false,
    shape: Case::SHAPE,
    sections: &[
        Section::identifier("Test case specification identifier"),
        Section::new("Test items", "text", &[Derived::Verifies]),
        Section::new("Input specifications", "inputs", &[Derived::Field("steps")]),
        Section::new("Output specifications", "outputs", &[]),
        Section::new("Environmental needs", "environmental_needs", &[]),
        Section::new("Special procedural requirements", "special_requirements", &[]),
        Section::new("Intercase dependencies", "dependencies", &[Derived::Field("prerequisites")]),
    ],
};
