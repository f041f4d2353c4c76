use super::{Kind, Spec};
use crate::documents::{Derived, Finding, Section};
use crate::items::fields::{Widget::*, content};

content! { Summary {
    /// The overall finding, in your own words.
    text: String = ("Summary", Prose),
    /// The plan reported on. With none, the report covers every requirement.
    plan: Option<String> = ("Plan", Item(Kind::Plan)),
    /// The build reported on. With none, the report takes each test's latest results.
    build: Option<String> = ("Build", Build),
    /// Where the items departed from their design, or testing from its plan, and why.
    variances: String = ("Variances", Prose),
    /// Why some features were tested less than planned.
    comprehensiveness: String = ("Comprehensiveness assessment", Prose),
    /// Remarks on the results and incidents.
    results: String = ("Summary of results", Prose),
    /// The verdict on each item, its limitations, and the risk that remains.
    evaluation: String = ("Evaluation", Prose),
    /// The main events, and the time spent.
    activities: String = ("Summary of activities", Prose),
    /// Who must approve this report.
    approvals: String = ("Approvals", Prose),
}}

pub static SPEC: Spec = Spec {
    collection: "summaries",
    prefix: "SUM",
    document: "Test summary report",
    purpose: "A summary report takes a plan and a build, and fills in their results, gaps and incidents by itself.",
    newest_first: true,
    shape: Summary::SHAPE,
    sections: &[
        Section::identifier("Test summary report identifier"),
        Section::new("Summary", "text", &[Derived::Report(Finding::Overall)]),
        Section::new("Variances", "variances", &[Derived::Report(Finding::Variances)]),
        Section::new("Comprehensiveness assessment", "comprehensiveness", &[Derived::Report(Finding::Gaps)]),
        Section::new("Summary of results", "results", &[Derived::Report(Finding::Results)]),
        Section::new("Evaluation", "evaluation", &[Derived::Report(Finding::Evaluation)]),
        Section::new("Summary of activities", "activities", &[Derived::Report(Finding::Activities)]),
        Section::new("Approvals", "approvals", &[]),
    ],
};
