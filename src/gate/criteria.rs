//! Exit criteria, and how each is judged from a scope's figures. It is pure.

use super::{Finding, State, doubts};
use crate::code::figures::{Measured, Share};
use crate::error::{Error, Result};
use crate::items::fields::{Widget::*, choice, row};
use crate::kinds::{Priority, Severity};
use crate::text::counted;
use crate::verdicts::{Tally, Verdict};

choice! { Measure { RequirementsPassed, CasesRun, PassRate, NoFailedCases, OpenIncidents, NoStaleEvidence, NoSuiteErrors, PlanApproved, RequirementsApproved, CasesApproved, LineCoverage, BranchCoverage, MutationScore } }

impl Measure {
    fn is_share(self) -> bool {
        matches!(
            self,
            Self::RequirementsPassed
                | Self::CasesRun
                | Self::PassRate
                | Self::RequirementsApproved
                | Self::CasesApproved
        ) || self.code_share().is_some()
    }

    pub fn code_share(self) -> Option<Share> {
        match self {
            Self::LineCoverage => Some(Share::Lines),
            Self::BranchCoverage => Some(Share::Branches),
            Self::MutationScore => Some(Share::Mutants),
            _ => None,
        }
    }
}

row! { Criterion {
    kind: Option<Measure> = ("Criterion", Measure::WIDGET),
    limit: Option<f64> = ("Least %, or most incidents", Number),
    priority: Option<Priority> = ("Priority and above", Priority::WIDGET),
    severity: Option<Severity> = ("Severity and above", Severity::WIDGET),
}}

pub struct Figures {
    pub doubts: Vec<crate::mirrors::standing::Doubt>,
    pub requirements: Tally,
    /// The requirements that have a priority.
    pub by_priority: Vec<(Priority, Verdict)>,
    pub stale_links: usize,
    pub cases: Tally,
    pub has_results: bool,
    pub plan_archived: bool,
    /// Whether, and for how many, the newest revision is approved.
    pub plan_approved: bool,
    pub approved_requirements: usize,
    pub approved_cases: usize,
    pub suite_errors: usize,
    pub code: Measured,
    pub open_incidents: Vec<Option<Severity>>,
}

impl Criterion {
    pub fn usual() -> Vec<Self> {
        let of = |kind| Self { kind: Some(kind), ..Self::default() };
        let no_critical = Self { severity: Some(Severity::Critical), ..of(Measure::OpenIncidents) };
        vec![
            of(Measure::RequirementsPassed),
            of(Measure::NoFailedCases),
            no_critical,
            of(Measure::NoSuiteErrors),
        ]
    }

    /// Refuses a value that its kind would ignore, since whoever gave it expects it to count.
    pub fn check(&self, index: usize) -> Result<()> {
        let refuse = |column: &str, detail: &str| {
            Err(Error::field(format!("exit_criteria[{index}].{column}"), detail))
        };
        let Some(kind) = self.kind else { return refuse("kind", "Choose a criterion.") };
        match (kind, self.limit) {
            _ if self.priority.is_some() && kind != Measure::RequirementsPassed => {
                refuse("priority", "Only requirements_passed takes a priority.")
            }
            _ if self.severity.is_some() && kind != Measure::OpenIncidents => {
                refuse("severity", "Only open_incidents takes a severity.")
            }
            (_, None) => Ok(()),
            (_, Some(0.0..=100.0)) if kind.is_share() => Ok(()),
            (Measure::OpenIncidents, Some(most)) if most >= 0.0 && most.fract() == 0.0 => Ok(()),
            (Measure::OpenIncidents, _) => refuse("limit", "Give a whole number of incidents."),
            _ if kind.is_share() => refuse("limit", "Give a percentage from 0 to 100."),
            _ => refuse("limit", "This criterion takes no limit."),
        }
    }

    fn share(&self, part: usize, whole: usize, what: &str) -> (String, Option<bool>, String) {
        let least = self.limit.unwrap_or(100.0);
        let name =
            if least == 100.0 { format!("All {what}") } else { format!("At least {least}% of {what}") };
        let percent = crate::text::percent(part, whole).map(|percent| format!(" ({percent}%)"));
        // The allowance only takes up the error of a limit such as 99.9, which no float holds exactly.
        let met = 100.0 * part as f64 >= least * whole as f64 - 1e-7;
        (name, (whole > 0).then_some(met), format!("{part} of {whole}{}", percent.unwrap_or_default()))
    }

    /// Its name, whether it is met if that can be told, its figure, and the page behind that.
    fn judge(&self, kind: Measure, figures: &Figures) -> ((String, Option<bool>, String), &'static str) {
        let cases = figures.cases;
        // Where nothing has been run, the absence of a problem says nothing.
        let none = |name: &str, count: usize, actual: String| {
            (name.to_owned(), (figures.has_results || count > 0).then_some(count == 0), actual)
        };
        let of_code = |share, what| {
            let ((part, whole), build) = (figures.code.share(share), &figures.code.build);
            let (name, met, actual) = self.share(part, whole, what);
            let actual = if whole == 0 { "no report says".into() } else { actual };
            (
                (name, met, if build.is_empty() { actual } else { format!("{actual}, on build {build}") }),
                "/code",
            )
        };
        match kind {
            Measure::LineCoverage => of_code(Share::Lines, "lines of code are covered"),
            Measure::BranchCoverage => of_code(Share::Branches, "branches in the code are covered"),
            Measure::MutationScore => of_code(Share::Mutants, "mutants are detected"),
            Measure::RequirementsPassed => {
                let among = |least| {
                    figures
                        .by_priority
                        .iter()
                        .filter(|(priority, _)| *priority <= least)
                        .map(|(_, verdict)| *verdict)
                        .collect()
                };
                let tally: Tally = self.priority.map_or(figures.requirements, among);
                let which = self
                    .priority
                    .map(|least| format!(" of {least} priority{}", and_above(least == Priority::Critical)));
                let (name, met, actual) = self.share(
                    tally.passed,
                    tally.total(),
                    &format!("requirements{} have passed", which.unwrap_or_default()),
                );
                let unranked =
                    self.priority.map_or(0, |_| figures.requirements.total() - figures.by_priority.len());
                ((name, met, actual + &not_counted(unranked, "priority")), "/matrix")
            }
            Measure::RequirementsApproved => (
                self.share(
                    figures.approved_requirements,
                    figures.requirements.total(),
                    "requirements are approved",
                ),
                "/requirements",
            ),
            Measure::CasesApproved => {
                (self.share(figures.approved_cases, cases.total(), "cases are approved"), "/matrix/cases")
            }
            Measure::CasesRun => {
                (self.share(cases.run(), cases.total(), "cases have been run"), "/matrix/cases")
            }
            Measure::PassRate => (
                self.share(cases.passed, cases.total() - cases.not_run, "cases with a result have passed"),
                "/matrix/cases",
            ),
            Measure::NoFailedCases => {
                let actual = format!("{} failed, {} blocked", cases.failed, cases.blocked);
                (
                    none("No case has failed or is blocked", cases.failed + cases.blocked, actual),
                    "/matrix/cases",
                )
            }
            Measure::NoStaleEvidence => {
                let actual = format!(
                    "{}, {}",
                    counted(cases.stale, "stale case"),
                    counted(figures.stale_links, "stale link")
                );
                (none("No evidence is stale", cases.stale + figures.stale_links, actual), "/matrix")
            }
            Measure::NoSuiteErrors => (
                none(
                    "No suite error stands",
                    figures.suite_errors,
                    counted(figures.suite_errors, "suite error"),
                ),
                "/matrix",
            ),
            Measure::PlanApproved => {
                let actual = if figures.plan_approved { "approved" } else { "not approved" };
                (
                    (
                        "The plan's newest revision is approved".into(),
                        Some(figures.plan_approved),
                        actual.into(),
                    ),
                    "/plans",
                )
            }
            Measure::OpenIncidents => {
                let counts = |severity: &&Option<Severity>| {
                    self.severity.is_none_or(|least| severity.is_some_and(|severity| severity <= least))
                };
                let (open, most) = (
                    figures.open_incidents.iter().filter(counts).count(),
                    self.limit.unwrap_or(0.0) as usize,
                );
                let many = if most == 0 {
                    "No open incident".into()
                } else {
                    format!("At most {}", counted(most, "open incident"))
                };
                let which = self
                    .severity
                    .map(|least| format!(" of {least} severity{}", and_above(least == Severity::Critical)));
                let ungraded = self.severity.map_or(0, |_| {
                    figures.open_incidents.iter().filter(|severity| severity.is_none()).count()
                });
                (
                    (
                        many + &which.unwrap_or_default(),
                        Some(open <= most),
                        format!("{open} open{}", not_counted(ungraded, "severity")),
                    ),
                    "/incidents",
                )
            }
        }
    }
}

/// A criterion that picks by priority or severity says how many it could not place.
fn not_counted(count: usize, lacking: &str) -> String {
    if count == 0 { String::new() } else { format!(", not counting {count} with no {lacking}") }
}

fn and_above(is_highest: bool) -> &'static str {
    if is_highest { "" } else { " or above" }
}

/// `scope` is the query that the findings' paths carry.
pub fn evaluate(criteria: &[Criterion], figures: &Figures, scope: &str) -> Vec<Finding> {
    let mut judged: Vec<_> = criteria
        .iter()
        .filter_map(|criterion| {
            criterion.kind.map(|kind| doubts::weigh(kind, criterion.judge(kind, figures), &figures.doubts))
        })
        .collect();
    // An empty scope is never ready, whichever criteria were chosen.
    let is_empty = figures.requirements.total() == 0 || !figures.has_results;
    if is_empty && judged.iter().all(|((_, met, _), _)| met.is_some()) {
        let actual = if figures.has_results { "no requirements" } else { "no results" };
        judged.push((("The scope has requirements and results".into(), None, actual.into()), "/matrix"));
    }
    if figures.plan_archived {
        judged.push((("The plan is in force".into(), Some(false), "archived".into()), "/plans"));
    }
    let finding = |((name, met, actual), page): ((String, Option<bool>, String), &str)| Finding {
        name,
        met: met == Some(true),
        state: met.map_or(State::LackingData, |met| if met { State::Met } else { State::Unmet }),
        actual,
        path: match page {
            "/code" => crate::code::pages::path(&figures.code.build),
            _ if page.starts_with("/matrix") => format!("{page}?{scope}"),
            _ => page.to_owned(),
        },
    };
    judged.into_iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Criterion;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_share_is_met_from_the_very_count_that_reaches_its_limit(per_mille in 1..=1_000usize, thousands in 1..100usize) {
            let criterion = Criterion { limit: Some(per_mille as f64 / 10.0), ..Criterion::default() };
            let met = |part| criterion.share(part, 1_000 * thousands, "").1;
            prop_assert_eq!((met(per_mille * thousands), met(per_mille * thousands - 1)), (Some(true), Some(false)));
        }
    }
}
