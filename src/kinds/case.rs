use super::{Kind, Level, Priority, Spec};
use crate::documents::{Derived, Section};
use crate::error::{Error, Result};
use crate::items::fields::{Widget::*, choice, content, row};

choice! { TestType { Functional, Regression, Smoke, Performance, Stress, Volume, Configuration, Compatibility, Security, Recovery, Reliability, Usability, Installability, ResourceUsage } }

choice! { Verification { Test, Inspection, Analysis, Demonstration } }

row! { Step {
    action: String = ("Do", Prose),
    expected: String = ("Expect", Prose),
    unit: String = ("Unit", Line),
    min: Option<f64> = ("At least", Number),
    max: Option<f64> = ("At most", Number),
    shared: Option<String> = ("Or call shared steps", Item(Kind::SharedStep)),
}}

row! { CalledStep {
    shared: String = ("From", Line),
    action: String = ("Do", Prose),
    expected: String = ("Expect", Prose),
    unit: String = ("Unit", Line),
    min: Option<f64> = ("At least", Number),
    max: Option<f64> = ("At most", Number),
}}

impl Step {
    pub fn is_measurement(&self) -> bool {
        !self.unit.is_empty() || self.min.is_some() || self.max.is_some()
    }

    pub fn check(&self, index: usize) -> Result<()> {
        let refuse =
            |column: &str, detail: &str| Err(Error::field(format!("steps[{index}].{column}"), detail));
        if self.min.zip(self.max).is_some_and(|(min, max)| min > max) {
            return refuse("max", "The upper limit lies below the lower one.");
        }
        if self.shared.is_some()
            && (self.is_measurement() || !(self.action.is_empty() && self.expected.is_empty()))
        {
            return refuse(
                "shared",
                "A row that calls shared steps holds nothing else. Give them a row of their own.",
            );
        }
        Ok(())
    }
}

row! { Prerequisite {
    case: String = ("Case", Item(Kind::Case)),
    reason: String = ("Why", Prose),
}}

content! { Case {
    /// What this case exercises, and what must hold before it starts.
    text: String = ("Description", Prose),
    /// What the tester does, and what should happen.
    steps: Vec<Step> = ("Steps", Table(Step::COLUMNS)),
    /// Casebook's copy of the shared steps that it calls, so that each revision says just what was run. It cannot be set.
    called_steps: Vec<CalledStep> = ("Called steps", Table(CalledStep::COLUMNS)),
    /// Type or paste rows, the first naming the columns. Each is run as a variant, named by its first cell, with its values in place of {column}.
    data: Vec<Vec<String>> = ("Data set", Grid),
    /// Such as Checkout/Refunds.
    folder: String = ("Folder", Folder),
    /// How much it matters.
    priority: Option<Priority> = ("Priority", Priority::WIDGET),
    /// Who keeps it up to date.
    owner: Option<String> = ("Owner", Person),
    /// What it tests for.
    test_type: Option<TestType> = ("Type", TestType::WIDGET),
    /// With none, test. An accepted review can be the result of any other.
    verification: Option<Verification> = ("Verification method", Verification::WIDGET),
    /// How much of the product it takes.
    level: Option<Level> = ("Level", Level::WIDGET),
    /// With none, its last timed result counts.
    estimate: Option<f64> = ("Minutes", Number),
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
        Section::new("Input specifications", "inputs", &[Derived::Script]),
        Section::new("Output specifications", "outputs", &[]),
        Section::new("Environmental needs", "environmental_needs", &[]),
        Section::new("Special procedural requirements", "special_requirements", &[]),
        Section::new("Intercase dependencies", "dependencies", &[Derived::Field("prerequisites")]),
    ],
};
