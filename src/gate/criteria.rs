//! The exit criteria that a plan can have.

use crate::code::figures::Share;
use crate::error::{Error, Result};
use crate::items::fields::{Widget::*, choice, row};
use crate::kinds::{Priority, Severity};

choice! { Measure {
    RequirementsPassed, CasesRun, PassRate, NoFailedCases, OpenIncidents, NoStaleEvidence, NoSuiteErrors, PlanApproved,
    RequirementsApproved, CasesApproved, LineCoverage, BranchCoverage, MutationScore,
    CasesPassed, RequirementsTested, DefectsFound, DetectionRate, FaultSeeding, FailureIntensity
}}

impl Measure {
    fn is_share(self) -> bool {
        use Measure::*;
        matches!(
            self,
            RequirementsPassed
                | CasesRun
                | PassRate
                | RequirementsApproved
                | CasesApproved
                | CasesPassed
                | FaultSeeding
        ) || self.is_coverage()
    }

    pub fn is_coverage(self) -> bool {
        self == Self::RequirementsTested || self.code_share().is_some()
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
    limit: Option<f64> = ("Least %, count, or rate an hour", Number),
    priority: Option<Priority> = ("Priority and above", Priority::WIDGET),
    severity: Option<Severity> = ("Severity and above", Severity::WIDGET),
    days: Option<f64> = ("Days in a period", Number),
}}

impl Criterion {
    pub fn of(kind: Measure) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }

    pub fn usual() -> Vec<Self> {
        let no_critical = Self { severity: Some(Severity::Critical), ..Self::of(Measure::OpenIncidents) };
        vec![
            Self::of(Measure::RequirementsPassed),
            Self::of(Measure::NoFailedCases),
            no_critical,
            Self::of(Measure::NoSuiteErrors),
        ]
    }

    /// Refuses a value that its kind would ignore, since whoever gave it expects it to count.
    pub fn check(&self, index: usize) -> Result<()> {
        use Measure::*;
        let refuse = |column: &str, detail: &str| {
            Err(Error::field(format!("exit_criteria[{index}].{column}"), detail))
        };
        let Some(kind) = self.kind else { return refuse("kind", "Choose a criterion.") };
        let is_whole = |number: f64| number >= 0.0 && number.fract() == 0.0;
        match (kind, self.limit) {
            _ if self.priority.is_some() && kind != RequirementsPassed => {
                refuse("priority", "Only requirements_passed takes a priority.")
            }
            _ if self.severity.is_some() && !matches!(kind, OpenIncidents | DetectionRate) => {
                refuse("severity", "Only open_incidents and detection_rate take a severity.")
            }
            _ if self.days.is_some() && kind != DetectionRate => {
                refuse("days", "Only detection_rate takes days.")
            }
            _ if self.days.is_some_and(|days| !is_whole(days) || !(1.0..=365.0).contains(&days)) => {
                refuse("days", "Give a whole number from 1 to 365.")
            }
            (DetectionRate | FailureIntensity, Some(1e-9..=1e6)) => Ok(()),
            (DetectionRate | FailureIntensity, _) => {
                refuse("limit", "Give the defects in an hour of testing, above 0, such as 0.1.")
            }
            (_, None) => Ok(()),
            (_, Some(0.0..=100.0)) if kind.is_share() => Ok(()),
            (OpenIncidents | DefectsFound, Some(count)) if is_whole(count) => Ok(()),
            (OpenIncidents | DefectsFound, _) => refuse("limit", "Give a whole number of incidents."),
            _ if kind.is_share() => refuse("limit", "Give a percentage from 0 to 100."),
            _ => refuse("limit", "This criterion takes no limit."),
        }
    }

    pub fn period_days(&self) -> i64 {
        self.days.unwrap_or(7.0) as i64
    }

    /// Whether it is about a requirement of this priority.
    pub fn takes_priority(&self, priority: Option<Priority>) -> bool {
        self.priority.is_none() || priority.is_some() && priority <= self.priority
    }

    /// Whether it is about an incident of this severity.
    pub fn takes_severity(&self, severity: Option<Severity>) -> bool {
        self.severity.is_none() || severity.is_some() && severity <= self.severity
    }
}
