use super::{Kind, Spec};
use crate::documents::{Derived, Section};
use crate::gate::Criterion;
use crate::items::fields::{Widget::*, content, row};

row! { EnvironmentTag {
    environment: String = ("Environment", Environment),
    tag: String = ("Only for cases tagged", Line),
}}

content! { Plan {
    /// Purpose, background, scope, and related plans.
    text: String = ("Introduction", Prose),
    /// The plan that this one is part of. That plan also counts this one's runs.
    parent: Option<String> = ("Parent", Item(Kind::Plan)),
    /// Each comes with all below it. With none, the plan covers every requirement.
    requirements: Vec<String> = ("Requirements", Items(Kind::Requirement)),
    /// Every case must be run in each of these.
    environments: Vec<String> = ("Environments", Environments),
    /// Limits an environment to the cases with a tag.
    environment_tags: Vec<EnvironmentTag> = ("Environments for some cases only", Table(EnvironmentTag::COLUMNS)),
    /// If given, this is the plan's only main branch.
    branch: Option<String> = ("Branch", Branch),
    /// Results by hand on earlier builds then do not count for a later one.
    no_carry_over: bool = ("Do not carry results over", Flag),
    /// What the release gate checks; only a manager can change them. With none: all requirements passed, no case failed or blocked, no critical incident open, and no suite error.
    exit_criteria: Vec<Criterion> = ("Exit criteria", Table(Criterion::COLUMNS)),
    /// The software under test: versions, how it is delivered, and its documentation.
    test_items: String = ("Test items", Prose),
    /// Features and combinations to test, beyond what the requirements say.
    features_to_test: String = ("Features to be tested", Prose),
    /// What is left out, and why.
    features_not_to_test: String = ("Features not to be tested", Prose),
    /// Techniques, tools, coverage goals, and when testing may stop.
    approach: String = ("Approach", Prose),
    /// What makes an item acceptable, best as thresholds that can be checked.
    pass_fail_criteria: String = ("Item pass/fail criteria", Prose),
    /// When to pause, and what to repeat afterwards.
    suspension_criteria: String = ("Suspension criteria and resumption requirements", Prose),
    /// Documents, data and tools to hand over.
    deliverables: String = ("Test deliverables", Prose),
    /// The work, its order, and any special skills.
    tasks: String = ("Testing tasks", Prose),
    /// Hardware, software, facilities and supplies.
    environmental_needs: String = ("Environmental needs", Prose),
    /// Who manages, designs, runs, witnesses and fixes.
    responsibilities: String = ("Responsibilities", Prose),
    /// People by skill, and how gaps will be filled.
    staffing: String = ("Staffing and training needs", Prose),
    /// Milestones, hand-over dates and durations.
    schedule: String = ("Schedule", Prose),
    /// Risky assumptions, each with a fallback.
    risks: String = ("Risks and contingencies", Prose),
    /// Who must approve this plan.
    approvals: String = ("Approvals", Prose),
}}

pub static SPEC: Spec = Spec {
    collection: "plans",
    prefix: "TP",
    document: "Test plan",
    purpose: "A plan says which requirements a release must verify, and in which environments.",
    newest_first: false,
    shape: Plan::SHAPE,
    sections: &[
        Section::identifier("Test plan identifier"),
        Section::new("Introduction", "text", &[]),
        Section::new("Test items", "test_items", &[Derived::Referrers(Kind::Transmittal)]),
        Section::new(
            "Features to be tested",
            "features_to_test",
            &[Derived::PlanRequirements, Derived::Referrers(Kind::Design)],
        ),
        Section::new("Features not to be tested", "features_not_to_test", &[]),
        Section::new("Approach", "approach", &[]),
        Section::new("Item pass/fail criteria", "pass_fail_criteria", &[Derived::Gate]),
        Section::new("Suspension criteria and resumption requirements", "suspension_criteria", &[]),
        Section::new("Test deliverables", "deliverables", &[Derived::Referrers(Kind::Summary)]),
        Section::new("Testing tasks", "tasks", &[]),
        Section::new("Environmental needs", "environmental_needs", &[Derived::Field("environment_tags")]),
        Section::new("Responsibilities", "responsibilities", &[]),
        Section::new("Staffing and training needs", "staffing", &[]),
        Section::new("Schedule", "schedule", &[]),
        Section::new("Risks and contingencies", "risks", &[]),
        Section::new("Approvals", "approvals", &[]),
    ],
};
