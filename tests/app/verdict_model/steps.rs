//! The things that can happen to a project, and a strategy that draws them at random.

use proptest::collection::vec;
use proptest::option::{of, weighted};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

use super::model::Place;

pub const REQUIREMENTS: [&str; 6] = ["R0", "R1", "R2", "R3", "R4", "R5"];
/// The last two are created by an import, and known by these aliases.
pub const CASES: [&str; 5] = ["C0", "C1", "C2", "A0", "A1"];
pub const ENVIRONMENTS: [&str; 2] = ["e0", "e1"];

#[derive(Clone, Debug)]
pub struct Reported {
    pub case: String,
    pub variant: &'static str,
    pub outcome: &'static str,
    pub requirement: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Import {
        place: Place,
        run: Option<String>,
        job: Option<String>,
        attempt: usize,
        days_ago: Option<i64>,
        tests: Vec<Reported>,
    },
    /// The last upload's parameters again, or an earlier one's, so that it joins that run.
    Rejoin {
        upload: Index,
        attempt: usize,
        days_ago: Option<i64>,
        tests: Vec<Reported>,
    },
    StartRun {
        place: Place,
        cases: Vec<&'static str>,
    },
    Record {
        run: Index,
        case: String,
        variant: &'static str,
        outcome: &'static str,
    },
    TakeRevision {
        run: Index,
        case: String,
    },
    Withdraw(Index),
    WithdrawUpload(Index),
    ArchiveRun(Index),
    /// Archives a requirement, case, plan or environment, or restores it.
    Archive(String),
    Revise {
        key: String,
        editorial: bool,
    },
    Tag(String),
    Move {
        key: String,
        parent: Option<String>,
        heading: bool,
    },
    Link {
        case: String,
        requirement: String,
    },
    Unlink(Index),
    Plan {
        key: String,
        requirements: Vec<&'static str>,
        environments: Vec<&'static str>,
        excluded: Option<String>,
        limited: Option<String>,
        branch: Option<String>,
        no_carry_over: bool,
    },
    Waive {
        case: String,
        environment: Option<String>,
        variant_of: Option<Index>,
        until_next_result: bool,
    },
    EndWaiver(Index),
    Settings {
        release_is_main: bool,
        silent_days: i64,
    },
    Merge,
}

fn one_of(names: &[&'static str]) -> impl Strategy<Value = String> + use<> {
    select(names.to_vec()).prop_map(str::to_owned)
}

/// A place, where each part is given with about this chance.
pub fn place(build: f64, environment: f64, branch: f64, plan: f64) -> impl Strategy<Value = Place> {
    let parts = (
        weighted(build, one_of(&["b0", "b1", "b2", "b3"])),
        weighted(environment, one_of(&ENVIRONMENTS)),
        weighted(branch, one_of(&["main", "main", "release", "side"])),
        weighted(plan, one_of(&["P0", "P1", "P2"])),
    );
    parts.prop_map(|(build, environment, branch, plan)| Place { build, environment, branch, plan })
}

pub fn step() -> impl Strategy<Value = Step> {
    let (case, requirement, variant) =
        (|| one_of(&CASES), || one_of(&REQUIREMENTS), || select(&["", "", "", "x"][..]));
    let outcome = |odd: &'static str| {
        select(vec!["passed", "passed", "passed", "passed", "passed", "failed", odd, "skipped"])
    };
    let reported = || {
        let parts = (case(), variant(), outcome("error"), weighted(0.1, requirement()));
        vec(
            parts.prop_map(|(case, variant, outcome, requirement)| Reported {
                case,
                variant,
                outcome,
                requirement,
            }),
            0..8,
        )
    };
    let (days_ago, index) = (|| weighted(0.4, select(&[1, 10, 20, 100][..])), any::<Index>);
    let upload = (
        place(0.9, 0.7, 0.3, 0.25),
        of(one_of(&["n0", "n1"])),
        weighted(0.3, one_of(&["j"])),
        1..3usize,
        days_ago(),
        reported(),
    );
    let plan =
        (one_of(&["P0", "P1"]), subsequence(&REQUIREMENTS[..], 0..3), subsequence(&ENVIRONMENTS[..], 0..=2));
    let plan = (
        plan,
        weighted(0.4, one_of(&REQUIREMENTS)),
        weighted(0.3, one_of(&ENVIRONMENTS)),
        weighted(0.3, one_of(&["release"])),
        prop::bool::weighted(0.2),
    );
    let archivable = [&REQUIREMENTS[..], &CASES, &ENVIRONMENTS, &["P1"]].concat();
    prop_oneof![
        20 => upload.prop_map(|(place, run, job, attempt, days_ago, tests)| Step::Import { place, run, job, attempt, days_ago, tests }),
        10 => (index(), 1..4usize, days_ago(), reported()).prop_map(|(upload, attempt, days_ago, tests)| Step::Rejoin { upload, attempt, days_ago, tests }),
        5 => (place(0.9, 0.6, 0.2, 0.3), subsequence(&CASES[..3], 0..=3)).prop_map(|(place, cases)| Step::StartRun { place, cases }),
        20 => (index(), one_of(&["C0", "C1", "C2", "A1"]), variant(), outcome("blocked")).prop_map(|(run, case, variant, outcome)| Step::Record { run, case, variant, outcome }),
        2 => (index(), case()).prop_map(|(run, case)| Step::TakeRevision { run, case }),
        6 => index().prop_map(Step::Withdraw),
        2 => index().prop_map(Step::WithdrawUpload),
        3 => index().prop_map(Step::ArchiveRun),
        2 => one_of(&archivable).prop_map(Step::Archive),
        4 => (prop_oneof![case(), requirement()], any::<bool>()).prop_map(|(key, editorial)| Step::Revise { key, editorial }),
        1 => case().prop_map(Step::Tag),
        2 => (requirement(), of(requirement()), prop::bool::weighted(0.2)).prop_map(|(key, parent, heading)| Step::Move { key, parent, heading }),
        4 => (case(), requirement()).prop_map(|(case, requirement)| Step::Link { case, requirement }),
        1 => index().prop_map(Step::Unlink),
        3 => plan.prop_map(|((key, requirements, environments), excluded, limited, branch, no_carry_over)| Step::Plan { key, requirements, environments, excluded, limited, branch, no_carry_over }),
        3 => (case(), of(one_of(&ENVIRONMENTS)), of(index()), any::<bool>())
            .prop_map(|(case, environment, variant_of, until_next_result)| Step::Waive { case, environment, variant_of, until_next_result }),
        1 => index().prop_map(Step::EndWaiver),
        1 => (any::<bool>(), select(&[5, 14, 50][..])).prop_map(|(release_is_main, silent_days)| Step::Settings { release_is_main, silent_days }),
        2 => Just(Step::Merge),
    ]
}
