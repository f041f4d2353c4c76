use chrono::NaiveDate;

use super::{Kind, Spec};
use crate::documents::{Derived, PlanPart, Section};
use crate::error::{Error, Result};
use crate::gate::Criterion;
use crate::items::fields::{Widget::*, choice, content, row};

choice! { PlanLevel { Master, Unit, Integration, System, Acceptance } }
choice! { Rating { High, Medium, Low } }
choice! { Event { PlanApproved, ItemsAccepted, TestingBegan, SummaryApproved } }

choice! { Activity { Testing, Planning, Training, Reviewing, Rework, Support, Operation } }

row! { Exclusion {
    requirement: String = ("Requirement", Item(Kind::Requirement)),
    reason: String = ("Why", Prose),
}}

row! { Milestone {
    name: String = ("Milestone", Line),
    owner: String = ("Owner", Line),
    planned: Option<NaiveDate> = ("Planned", Date),
    actual: Option<NaiveDate> = ("Actual", Date),
    event: Option<Event> = ("Or reached when", Event::WIDGET),
    reason: String = ("Why it is late", Line),
}}

row! { Task {
    task: String = ("Task", Prose),
    owner: String = ("Owner", Line),
    hours: Option<f64> = ("Effort in hours", Number),
    start: Option<NaiveDate> = ("Start", Date),
    due: Option<NaiveDate> = ("Due", Date),
}}

impl Task {
    /// What hours are entered against.
    pub fn name(&self) -> String {
        crate::text::one_line(&self.task).into_owned()
    }
}

row! { Rate {
    activity: Option<Activity> = ("Activity, or none for all others", Activity::WIDGET),
    cost: Option<f64> = ("Cost of an hour", Number),
}}

row! { Risk {
    risk: String = ("Risk", Prose),
    likelihood: Option<Rating> = ("Likelihood", Rating::WIDGET),
    impact: Option<Rating> = ("Impact", Rating::WIDGET),
    contingency: String = ("Contingency", Prose),
}}

row! { Responsibility {
    who: String = ("Who", Line),
    what: String = ("Is responsible for", Prose),
}}

row! { EnvironmentTag {
    environment: String = ("Environment", Environment),
    tag: String = ("Only for cases tagged", Line),
}}

content! { Plan {
    /// Purpose, background, scope, and related plans.
    text: String = ("Introduction", Prose),
    /// A master plan stands above those of the other levels.
    level: Option<PlanLevel> = ("Level", PlanLevel::WIDGET),
    /// The plan that this one is part of. That plan also counts this one's runs.
    parent: Option<String> = ("Parent", Item(Kind::Plan)),
    /// Each comes with all below it. With none, the plan covers every requirement.
    requirements: Vec<String> = ("Requirements", Items(Kind::Requirement)),
    /// Each is left out with all below it, except what is named under Requirements.
    exclusions: Vec<Exclusion> = ("Excluded requirements", Table(Exclusion::COLUMNS)),
    /// Every case must be run in each of these.
    environments: Vec<String> = ("Environments", Environments),
    /// Limits an environment to the cases with a tag.
    environment_tags: Vec<EnvironmentTag> = ("Environments for some cases only", Table(EnvironmentTag::COLUMNS)),
    /// If given, this is the plan's only main branch.
    branch: Option<String> = ("Branch", Branch),
    /// Results by hand on earlier builds then do not count for a later one.
    no_carry_over: bool = ("Do not carry results over", Flag),
    /// With none, the day on which this plan was written. Defects and hours count from then.
    starts_on: Option<NaiveDate> = ("Starts on", Date),
    /// Defects that are found after it have escaped.
    released_on: Option<NaiveDate> = ("Released on", Date),
    /// For how long after the release escapes count against it. With none, 90.
    watch_days: Option<f64> = ("Days in the field", Number),
    /// For defect density, and for forecasts from earlier releases.
    kloc: Option<f64> = ("Thousands of lines of code", Number),
    /// Of the hourly rates.
    currency: String = ("Currency", Line),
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
    testing_tasks: String = ("Testing tasks", Prose),
    /// The summary report sets their effort beside the work that was recorded.
    tasks: Vec<Task> = ("Tasks", Table(Task::COLUMNS)),
    /// Hardware, software, facilities and supplies.
    environmental_needs: String = ("Environmental needs", Prose),
    /// Who manages, designs, runs, witnesses and fixes.
    organisation: String = ("Responsibilities", Prose),
    /// A person or a group in each row.
    responsibilities: Vec<Responsibility> = ("Who does what", Table(Responsibility::COLUMNS)),
    /// People by skill, and how gaps will be filled.
    staffing: String = ("Staffing and training needs", Prose),
    /// For the cost of quality.
    rates: Vec<Rate> = ("Hourly rates", Table(Rate::COLUMNS)),
    /// Milestones, hand-over dates and durations.
    schedule: String = ("Schedule", Prose),
    /// Type the actual day, or choose an event, and the records will say when it happened.
    milestones: Vec<Milestone> = ("Milestones", Table(Milestone::COLUMNS)),
    /// Risky assumptions, each with a fallback.
    assumptions: String = ("Risks and contingencies", Prose),
    /// What could go wrong, and what will then be done.
    risks: Vec<Risk> = ("Risks", Table(Risk::COLUMNS)),
    /// Who must approve this plan.
    approvals: String = ("Approvals", Prose),
}}

impl Plan {
    /// The day of its last milestone.
    pub fn due(&self) -> Option<NaiveDate> {
        self.milestones.iter().filter_map(|milestone| milestone.planned).max()
    }

    pub fn days_watched(&self) -> i64 {
        self.watch_days.unwrap_or(90.0) as i64
    }

    pub fn rate(&self, activity: Activity) -> Option<f64> {
        let of = |wanted| self.rates.iter().find(|rate| rate.activity == wanted)?.cost;
        of(Some(activity)).or(of(None))
    }

    /// Refuses what no field can see by itself.
    pub fn check(&self) -> Result<()> {
        if let Some(index) =
            self.exclusions.iter().position(|row| self.requirements.contains(&row.requirement))
        {
            let detail =
                format!("{} is also among the plan's requirements.", self.exclusions[index].requirement);
            return Err(Error::field(format!("exclusions[{index}].requirement"), detail));
        }
        let hours = self
            .tasks
            .iter()
            .enumerate()
            .map(|(row, task)| (format!("tasks[{row}].hours"), task.hours, 0.0, 1e6));
        let rates = self
            .rates
            .iter()
            .enumerate()
            .map(|(row, rate)| (format!("rates[{row}].cost"), rate.cost, 0.0, 1e9));
        let others =
            [("kloc".into(), self.kloc, 0.001, 1e6), ("watch_days".into(), self.watch_days, 1.0, 3_650.0)];
        for (field, number, least, most) in hours.chain(rates).chain(others) {
            if number.is_some_and(|number| !(least..=most).contains(&number)) {
                return Err(Error::field(field, format!("Give a number from {least} to {most}.")));
            }
        }
        let tasks = self
            .tasks
            .iter()
            .enumerate()
            .map(|(row, task)| (format!("tasks[{row}].due"), task.start, task.due));
        for (field, start, end) in tasks.chain([("released_on".into(), self.starts_on, self.released_on)]) {
            if end.is_some_and(|end| Some(end) < start) {
                return Err(Error::field(field, "This lies before the start."));
            }
        }
        self.exit_criteria.iter().enumerate().try_for_each(|(index, criterion)| criterion.check(index))
    }
}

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
        Section::new(
            "Test items",
            "test_items",
            &[Derived::Plan(PlanPart::Builds), Derived::Referrers(Kind::Transmittal, "plan")],
        ),
        Section::new(
            "Features to be tested",
            "features_to_test",
            &[Derived::Plan(PlanPart::Requirements), Derived::Referrers(Kind::Design, "plan")],
        ),
        Section::new("Features not to be tested", "features_not_to_test", &[Derived::Field("exclusions")]),
        Section::new("Approach", "approach", &[]),
        Section::new("Item pass/fail criteria", "pass_fail_criteria", &[Derived::Plan(PlanPart::Gate)]),
        Section::new("Suspension criteria and resumption requirements", "suspension_criteria", &[]),
        Section::new("Test deliverables", "deliverables", &[Derived::Plan(PlanPart::Deliverables)]),
        Section::new("Testing tasks", "testing_tasks", &[Derived::Field("tasks")]),
        Section::new("Environmental needs", "environmental_needs", &[Derived::Plan(PlanPart::Needs)]),
        Section::new("Responsibilities", "organisation", &[Derived::Field("responsibilities")]),
        Section::new("Staffing and training needs", "staffing", &[Derived::Field("rates")]),
        Section::new("Schedule", "schedule", &[Derived::Plan(PlanPart::Schedule)]),
        Section::new("Risks and contingencies", "assumptions", &[Derived::Field("risks")]),
        Section::new("Approvals", "approvals", &[]),
    ],
};
