//! How each criterion is judged from a scope's figures. It is pure.

use super::{Criterion, Figures, Finding, Measure, stopping};
use crate::error::Result;
use crate::kinds::{Priority, Severity};
use crate::text::{self, counted};
use crate::verdicts::{ScopeQuery, Tally};

impl Criterion {
    pub(super) fn share(&self, part: usize, whole: usize, what: &str) -> Finding {
        let least = self.limit.unwrap_or(100.0);
        let name =
            if least == 100.0 { format!("All {what}") } else { format!("At least {least}% of {what}") };
        let percent = text::percent(part, whole).map(|percent| format!(" ({percent}%)"));
        // The allowance only takes up the error of a limit such as 99.9, which no float holds exactly.
        let met = 100.0 * part as f64 >= least * whole as f64 - 1e-7;
        Finding::new(
            name,
            (whole > 0).then_some(met),
            format!("{part} of {whole}{}", percent.unwrap_or_default()),
        )
    }

    pub(super) fn severities(&self) -> String {
        let words = |least| format!(" of {least} severity{}", and_above(least == Severity::Critical));
        self.severity.map(words).unwrap_or_default()
    }

    pub(super) fn judge(&self, kind: Measure, figures: &Figures, scope: &ScopeQuery) -> Result<Finding> {
        let (cases, requirements, cycle) = (figures.cases, figures.requirements, &figures.cycle);
        let (matrix, by_case, stop) =
            (scope.path("/matrix"), scope.path("/matrix/cases"), scope.path("/insights/stopping"));
        // Where nothing has been run, the absence of a problem says nothing.
        let none = |name: &str, count: usize, actual: String| {
            Finding::new(name, (figures.has_results || count > 0).then_some(count == 0), actual)
        };
        let of_code = |what| {
            let (part, whole) = kind.code_share().map_or((0, 0), |share| figures.code.share(share));
            let (mut finding, build) = (self.share(part, whole, what), &figures.code.build);
            if whole == 0 {
                finding.actual = "no report says".into();
            }
            if !build.is_empty() {
                finding.actual += &format!(", on build {build}");
            }
            (finding, crate::code::pages::path(build))
        };
        let (finding, path) = match kind {
            Measure::LineCoverage => of_code("lines of code are covered"),
            Measure::BranchCoverage => of_code("branches in the code are covered"),
            Measure::MutationScore => of_code("mutants are detected"),
            Measure::RequirementsPassed => (self.requirements_passed(figures), matrix),
            Measure::RequirementsTested => (
                self.share(
                    requirements.passed + requirements.failed,
                    requirements.total(),
                    "requirements have been tested",
                ),
                matrix,
            ),
            Measure::RequirementsApproved => (
                self.share(figures.approved_requirements, requirements.total(), "requirements are approved"),
                "/requirements".into(),
            ),
            Measure::CasesApproved => {
                (self.share(figures.approved_cases, cases.total(), "cases are approved"), by_case)
            }
            Measure::CasesRun => (self.share(cases.run(), cases.total(), "cases have been run"), by_case),
            Measure::CasesPassed => {
                (self.share(cases.passed, cases.total(), "planned cases have passed"), by_case)
            }
            Measure::PassRate => (
                self.share(cases.passed, cases.total() - cases.not_run, "cases with a result have passed"),
                by_case,
            ),
            Measure::NoFailedCases => {
                let actual = format!("{} failed, {} blocked", cases.failed, cases.blocked);
                (none("No case has failed or is blocked", cases.failed + cases.blocked, actual), by_case)
            }
            Measure::NoStaleEvidence => {
                let actual = format!(
                    "{}, {}",
                    counted(cases.stale, "stale case"),
                    counted(figures.stale_links, "stale link")
                );
                (none("No evidence is stale", cases.stale + figures.stale_links, actual), matrix)
            }
            Measure::NoSuiteErrors => {
                let errors = figures.suite_errors.len();
                (none("No suite error stands", errors, counted(errors, "suite error")), matrix)
            }
            Measure::PlanApproved => {
                let actual = if figures.plan_approved { "approved" } else { "not approved" };
                (
                    Finding::new(
                        "The plan's newest revision is approved",
                        Some(figures.plan_approved),
                        actual,
                    ),
                    "/plans".into(),
                )
            }
            Measure::OpenIncidents => (self.open_incidents(figures), "/incidents".into()),
            Measure::DefectsFound => (
                stopping::defects_found(self, cycle),
                scope.filtered("/insights/incidents", "which=among:caught"),
            ),
            Measure::DetectionRate => (stopping::detection_rate(self, cycle), stop + "#detection"),
            Measure::FaultSeeding => (stopping::fault_seeding(self, cycle)?, stop + "#seeding"),
            Measure::FailureIntensity => (stopping::failure_intensity(self, cycle)?, stop + "#growth"),
        };
        Ok(super::doubts::weigh(kind, Finding { path, criterion: self.clone(), ..finding }, &figures.doubts))
    }

    fn requirements_passed(&self, figures: &Figures) -> Finding {
        let among = figures.by_priority.iter().filter(|(priority, _)| self.takes_priority(*priority));
        let tally: Tally = among.map(|(_, verdict)| *verdict).collect();
        let which = self
            .priority
            .map(|least| format!(" of {least} priority{}", and_above(least == Priority::Critical)));
        let mut finding = self.share(
            tally.passed,
            tally.total(),
            &format!("requirements{} have passed", which.unwrap_or_default()),
        );
        let unranked =
            figures.by_priority.iter().filter(|(priority, _)| priority.is_none() && self.priority.is_some());
        finding.actual += &not_counted(unranked.count(), "priority");
        finding
    }

    fn open_incidents(&self, figures: &Figures) -> Finding {
        let severities = || figures.cycle.open().map(|incident| incident.severity);
        let (open, most) = (
            severities().filter(|severity| self.takes_severity(*severity)).count(),
            self.limit.unwrap_or(0.0) as usize,
        );
        let many = if most == 0 {
            "No open incident".into()
        } else {
            format!("At most {}", counted(most, "open incident"))
        };
        let ungraded = severities().filter(|severity| severity.is_none() && self.severity.is_some()).count();
        Finding::new(
            many + &self.severities(),
            Some(open <= most),
            format!("{open} open{}", not_counted(ungraded, "severity")),
        )
    }
}

/// A criterion that picks by priority or severity says how many it could not place.
fn not_counted(count: usize, lacking: &str) -> String {
    if count == 0 { String::new() } else { format!(", not counting {count} with no {lacking}") }
}

fn and_above(is_highest: bool) -> &'static str {
    if is_highest { "" } else { " or above" }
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
            let met = |part| criterion.share(part, 1_000 * thousands, "").met;
            prop_assert_eq!((met(per_mille * thousands), met(per_mille * thousands - 1)), (true, false));
        }
    }
}
