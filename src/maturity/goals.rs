//! The goals of the Testing Maturity Model's levels 2 to 5. Level 1 has none.

use super::evidence::Record::{self, *};

pub const LEVELS: [&str; 5] = [
    "Initial",
    "Phase definition",
    "Integration",
    "Management and measurement",
    "Optimisation, defect prevention and quality control",
];

pub struct Goal {
    pub name: &'static str,
    pub level: usize,
    pub title: &'static str,
    /// What meeting it looks like.
    pub meaning: &'static str,
    /// The records that bear on it.
    pub records: &'static [Record],
}

const fn goal(
    name: &'static str,
    level: usize,
    title: &'static str,
    meaning: &'static str,
    records: &'static [Record],
) -> Goal {
    Goal { name, level, title, meaning, records }
}

pub const GOALS: [Goal; 13] = [
    goal(
        "goals",
        2,
        "Testing and debugging goals",
        "A written policy says what testing is for, and keeps it apart from debugging.",
        &[Policy, Incidents],
    ),
    goal(
        "planning",
        2,
        "Test planning",
        "Each release has a plan with a scope, a schedule and criteria for ending.",
        &[Plans, PlansWithCriteria],
    ),
    goal(
        "techniques",
        2,
        "Basic techniques",
        "Cases come from known techniques, at more than one level of testing.",
        &[ModelledDesigns, CasesWithLevel],
    ),
    goal(
        "organisation",
        3,
        "Test organisation",
        "Testing is a job, with people who answer for it.",
        &[Testers, OwnedCases],
    ),
    goal(
        "training",
        3,
        "Technical training",
        "Testers are taught the techniques and tools that they use.",
        &[TrainingHours],
    ),
    goal(
        "life_cycle",
        3,
        "Testing throughout the life cycle",
        "Testing starts with the requirements, and runs on every build.",
        &[LinkedRequirements, AutomatedCases],
    ),
    goal(
        "monitoring",
        3,
        "Control and monitoring",
        "Progress is held against the plan, and someone acts when they part.",
        &[Summaries, TestingHours],
    ),
    goal(
        "reviews",
        4,
        "Reviews",
        "Requirements, designs, code and plans are reviewed as a matter of course.",
        &[DecidedReviews],
    ),
    goal(
        "measurement",
        4,
        "Test measurement",
        "Effort, coverage and defects are measured, and the figures are used.",
        &[TestingHours, ClassifiedDefects],
    ),
    goal(
        "quality_evaluation",
        4,
        "Software quality evaluation",
        "Quality goals are stated as numbers, and a release is judged by them.",
        &[PlansWithCriteria, ApprovedSummaries],
    ),
    goal(
        "prevention",
        5,
        "Defect prevention",
        "Causes of defects are looked for, and actions against them are seen through.",
        &[ClassifiedDefects, Preventions],
    ),
    goal(
        "quality_control",
        5,
        "Quality control",
        "Reliability is measured by statistical testing that follows real use.",
        &[RandomRuns, PlantedFaults],
    ),
    goal(
        "optimisation",
        5,
        "Test process optimisation",
        "The way of testing is itself measured and improved, from release to release.",
        &[ReleasedPlans, Preventions],
    ),
];
