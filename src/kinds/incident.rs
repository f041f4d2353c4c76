use chrono::NaiveDate;

use super::{Kind, Priority, Spec};
use crate::documents::{Derived, IncidentPart, Section};
use crate::items::fields::{Widget::*, choice, content};

choice! { Severity { Critical, Major, Minor, Cosmetic } }
choice! { Status { New, Open, Fixed, Verified, Closed, Rejected, Duplicate, Deferred } }

choice! { Phase { Requirements, Design, Coding, UnitTesting, IntegrationTesting, SystemTesting, AcceptanceTesting, Operation } }
choice! { Cause { Knowledge, Communication, Oversight, Transcription, Process, Tooling, ThirdParty } }
// Each starts with its origin.
choice! { DefectClass {
    RequirementFunctionalDescription, RequirementFeature, RequirementFeatureInteraction, RequirementInterfaceDescription,
    DesignAlgorithm, DesignControlAndLogic, DesignData, DesignModuleInterface, DesignFunctionalDescription, DesignExternalInterface,
    CodeAlgorithm, CodeControlAndLogic, CodeTypographical, CodeInitialisation, CodeDataFlow, CodeData, CodeModuleInterface,
    CodeDocumentation, CodeExternalInterface,
    TestHarness, TestCaseOrProcedure
}}

impl Status {
    /// Whether an incident with the status of this name is reopened when it is seen again.
    pub fn is_thought_fixed(name: &str) -> bool {
        ["fixed", "verified", "closed"].contains(&name)
    }

    /// Whether one with the status of this name waits for a fix or a decision.
    pub fn is_waiting(name: &str) -> bool {
        ["", "new", "open", "deferred"].contains(&name)
    }

    pub fn is_fixed(self) -> bool {
        Self::is_thought_fixed(&self.to_string())
    }

    /// A fix counts once it has been retested, and a deferred incident is still there.
    pub fn is_open(self) -> bool {
        matches!(self, Self::New | Self::Open | Self::Fixed | Self::Deferred)
    }
}

content! { Incident {
    /// A short account of what happened.
    text: String = ("Summary", Prose),
    /// Inputs, expected and actual results, and attempts to repeat it.
    description: String = ("Incident description", Prose),
    /// With none, it counts as new.
    status: Option<Status> = ("Status", Status::WIDGET),
    /// Critical: a crash, lost data or danger. Major: no reasonable way round.
    severity: Option<Severity> = ("Severity", Severity::WIDGET),
    /// How soon it should be fixed.
    priority: Option<Priority> = ("Priority", Priority::WIDGET),
    /// Who is to deal with it.
    assignee: Option<String> = ("Assignee", Person),
    /// The case that showed it.
    case: Option<String> = ("Case", Item(Kind::Case)),
    /// The variant of that case, if only one showed it.
    variant: String = ("Variant", Address),
    /// The run in which it happened.
    run: Option<String> = ("Run", Item(Kind::Run)),
    /// With none, it counts for every plan that was under way when it was found.
    plan: Option<String> = ("Plan", Item(Kind::Plan)),
    /// The build on which it was found.
    build: Option<String> = ("Build", Build),
    /// Where it was found.
    environment: Option<String> = ("Environment", Environment),
    /// The build that fixes it. A pass of its case there, or later, verifies it.
    fixed_in: Option<String> = ("Fixed in", Build),
    /// The run with the retest that passed.
    verified_in: Option<String> = ("Verified in", Item(Kind::Run)),
    /// Naming another marks this one as a duplicate.
    duplicate_of: Option<String> = ("Duplicate of", Item(Kind::Incident)),
    /// Where the fault lies, and of what sort it is.
    defect_class: Option<DefectClass> = ("Defect class", DefectClass::WIDGET),
    /// The part of the product that has the fault.
    component: String = ("Component", Line),
    /// What led someone to make the fault.
    cause: Option<Cause> = ("Cause", Cause::WIDGET),
    /// The phase in which the fault was made.
    introduced_in: Option<Phase> = ("Introduced in", Phase::WIDGET),
    /// The phase in which it was found.
    found_in: Option<Phase> = ("Found in", Phase::WIDGET),
    /// It was found by reading, so it says nothing of how fast testing finds failures.
    by_review: bool = ("Found by review", Flag),
    /// With none, the day on which it was raised.
    found_on: Option<NaiveDate> = ("Found on", Date),
    /// With none, its revisions say when it was fixed and closed.
    resolved_on: Option<NaiveDate> = ("Resolved on", Date),
    /// The independent test teams that each found it.
    teams: Vec<String> = ("Teams", Tags),
    /// If it was an outage: how long until the product worked again.
    downtime: Option<f64> = ("Downtime in minutes", Number),
    /// Its effect on plans, designs, procedures and cases.
    impact: String = ("Impact", Prose),
}}

pub static SPEC: Spec = Spec {
    collection: "incidents",
    prefix: "INC",
    document: "Test incident report",
    purpose: "An incident is anything seen in testing that needs looking into. Raise one from a failed result, or here.",
    newest_first: true,
    shape: Incident::SHAPE,
    sections: &[
        Section::identifier("Test incident report identifier"),
        Section::new("Summary", "text", &[Derived::Incident(IncidentPart::References)]),
        Section::new("Incident description", "description", &[Derived::Incident(IncidentPart::Observations)]),
        Section::new("Impact", "impact", &[Derived::Incident(IncidentPart::Impact)]),
    ],
};
