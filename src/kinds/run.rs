use super::{Kind, Spec};
use crate::documents::{Derived, LogPart, Section};
use crate::items::fields::{Widget::*, content};

content! { Run {
    /// What holds for every result in this run.
    text: String = ("Description", Prose),
    /// The cases to run by hand, in order.
    cases: Vec<String> = ("Cases", Items(Kind::Case)),
    /// The build under test.
    build: Option<String> = ("Build", Build),
    /// Where it is tested, such as a browser or a device.
    environment: Option<String> = ("Environment", Environment),
    /// A run that names no plan counts for every plan.
    plan: Option<String> = ("Plan", Item(Kind::Plan)),
    /// With none, the run counts as on a main branch.
    branch: Option<String> = ("Branch", Branch),
    /// For exploratory testing: what to explore, and what to look for.
    charter: String = ("Charter", Prose),
    /// For exploratory testing.
    time_box: Option<f64> = ("Time box in minutes", Number),
    /// For comparing independent test teams. Incidents that are raised from this run take it.
    team: String = ("Team", Line),
    /// Its tests were drawn at random from real use, so its results demonstrate reliability.
    random: bool = ("Random tests", Flag),
    /// Who was present, and anything unusual that happened.
    remarks: String = ("Activity and event entries", Prose),
}}

pub static SPEC: Spec = Spec {
    collection: "runs",
    prefix: "LOG",
    document: "Test log",
    purpose: "A run holds the results of testing one build, by hand or from CI.",
    newest_first: true,
    shape: Run::SHAPE,
    sections: &[
        Section::identifier("Test log identifier"),
        Section::new("Description", "text", &[Derived::Field("charter"), Derived::Log(LogPart::Setting)]),
        Section::new(
            "Activity and event entries",
            "remarks",
            &[Derived::Log(LogPart::Entries), Derived::Referrers(Kind::Incident, "run")],
        ),
    ],
};
