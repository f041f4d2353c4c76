use super::{Kind, Spec};
use crate::documents::{Derived, Section};
use crate::items::fields::{Widget::*, choice, content, row};

choice! { StepKind { Log, SetUp, Start, Proceed, Measure, ShutDown, Restart, Stop, WrapUp, Contingencies } }

row! { ProcedureStep {
    kind: Option<StepKind> = ("Kind", StepKind::WIDGET),
    text: String = ("Step", Prose),
}}

content! { Procedure {
    /// What running it should show.
    text: String = ("Purpose", Prose),
    /// From setting up to putting the environment back, and what to do if something goes wrong.
    steps: Vec<ProcedureStep> = ("Steps", Table(ProcedureStep::COLUMNS)),
    /// The design that it serves.
    design: Option<String> = ("Design", Item(Kind::Design)),
    /// The cases that it runs, in order.
    cases: Vec<String> = ("Cases", Items(Kind::Case)),
    /// Earlier procedures, skills and environment.
    special_requirements: String = ("Special requirements", Prose),
    /// Remarks that hold for all its steps.
    step_remarks: String = ("Procedure steps", Prose),
}}

pub static SPEC: Spec = Spec {
    collection: "procedures",
    prefix: "PROC",
    document: "Test procedure specification",
    purpose: "A procedure says how to run a set of cases, from setting up to wrapping up.",
    newest_first: false,
    shape: Procedure::SHAPE,
    sections: &[
        Section::identifier("Test procedure specification identifier"),
        Section::new("Purpose", "text", &[Derived::Field("cases")]),
        Section::new("Special requirements", "special_requirements", &[]),
        Section::new("Procedure steps", "step_remarks", &[Derived::Field("steps")]),
    ],
};
