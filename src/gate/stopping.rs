//! The criteria that rest on defects and hours, and the five classic ones side by side.

use super::{Criterion, Figures, Finding, Measure, State};
use crate::cycles::{Cycle, rates};
use crate::error::Result;
use crate::methods::growth::GrowthAdvice;
use crate::text::{counted, figure};
use crate::verdicts::ScopeQuery;

/// With fewer planted faults, finding them all can be luck.
pub const FEWEST_SEEDS: usize = 5;
const USUAL_SEEDS_FOUND: f64 = 90.0;

pub(super) fn defects_found(criterion: &Criterion, cycle: &Cycle) -> Finding {
    let found = cycle.caught().count();
    let (expected, source) = match (criterion.limit, &cycle.forecast) {
        (Some(typed), _) => (typed, String::new()),
        (None, Some(forecast)) => {
            (forecast.defects.round().max(1.0), format!(", going by {}", forecast.plans.join(", ")))
        }
        (None, None) => {
            let actual = format!("{found} found, but there is no earlier release to predict from");
            return Finding::new("The predicted number of defects has been found", None, actual);
        }
    };
    let name = format!("The {} predicted have been found", counted(expected as usize, "defect"));
    Finding::new(name, Some(found as f64 >= expected), format!("{found} of {expected}{source}"))
}

pub(super) fn detection_rate(criterion: &Criterion, cycle: &Cycle) -> Finding {
    let periods = cycle.periods(criterion.severity, criterion.period_days());
    let shown = rates::last_two(&periods).into_iter().map(|period| match period.rate {
        Some(rate) => format!("{} ({} in {} h)", figure(rate), period.defects, figure(period.hours)),
        None => format!("{} with no hours", period.defects),
    });
    let actual = Some(shown.collect::<Vec<_>>().join(", then ")).filter(|actual| !actual.is_empty());
    let actual = actual.unwrap_or("no hours of testing".into());
    let Some(limit) = criterion.limit else {
        return Finding::new("A low detection rate", None, actual + ", with no threshold to hold it against");
    };
    let name = format!(
        "Under {limit} new defects{} an hour, in two periods of {}",
        criterion.severities(),
        counted(criterion.period_days() as usize, "day")
    );
    match rates::is_below(&periods, limit) {
        None => Finding::new(
            name,
            None,
            format!("{actual}, but it takes two periods with {} hours each", figure(1.0 / limit)),
        ),
        met => Finding::new(name, met, actual).doubted(cycle.doubt()),
    }
}

pub(super) fn fault_seeding(criterion: &Criterion, cycle: &Cycle) -> Result<Finding> {
    let criterion = Criterion { limit: criterion.limit.or(Some(USUAL_SEEDS_FOUND)), ..criterion.clone() };
    let found = cycle.seeds.iter().filter(|seed| seed.incident.is_some()).count();
    let mut finding = criterion.share(found, cycle.seeds.len(), "planted faults have been found");
    match cycle.seeding()? {
        None => finding.actual = "none is planted".into(),
        Some((_, answer)) if cycle.seeds.len() >= FEWEST_SEEDS => {
            finding.actual.extend(answer.remaining.map(|left| match left {
                0.0 => format!(
                    ", for a confidence of {:.0}% that no real one is left",
                    (100.0 * answer.confidence).floor()
                ),
                left => format!(", which leaves about {} real", figure(left)),
            }));
        }
        Some(_) => finding = finding.doubted(Some(format!("it takes {FEWEST_SEEDS} planted faults to tell"))),
    }
    Ok(finding)
}

pub(super) fn failure_intensity(criterion: &Criterion, cycle: &Cycle) -> Result<Finding> {
    let name =
        format!("Reliability has grown, to at most {} failures an hour", criterion.limit.unwrap_or_default());
    let growth = cycle.growth(criterion.limit)?;
    let Some(answer) = growth.answer else { return Ok(Finding::new(name, None, "no hours of testing")) };
    let intensity = answer.best_fit().and_then(|fit| fit.intensity).filter(|_| answer.shows_growth());
    let (met, otherwise) = match answer.advice {
        GrowthAdvice::Stop | GrowthAdvice::Continue => {
            (Some(answer.advice == GrowthAdvice::Stop), "no growth is shown")
        }
        _ => (None, "too little data"),
    };
    let actual = intensity.map_or(otherwise.into(), |now| format!("about {} an hour", figure(now.estimate)));
    Ok(Finding::new(name, met, actual).doubted(growth.doubt))
}

impl Figures {
    /// The first of the plan's criteria of a kind, or else that kind with no limit.
    pub fn goal(&self, kind: Measure) -> Criterion {
        self.criteria
            .iter()
            .find(|criterion| criterion.kind == Some(kind))
            .cloned()
            .unwrap_or(Criterion::of(kind))
    }

    /// Each takes its limits from the plan's exit criteria, where it is one of them.
    pub fn stop_criteria(&self, scope: &ScopeQuery) -> Result<Vec<Finding>> {
        let judge = |wanted: &dyn Fn(Measure) -> bool, usual: Measure| -> Result<Finding> {
            let mut goals = Vec::new();
            for goal in &self.criteria {
                goals.extend(
                    goal.kind
                        .filter(|kind| wanted(*kind))
                        .map(|kind| goal.judge(kind, self, scope))
                        .transpose()?,
                );
            }
            goals.into_iter().reduce(both).map_or_else(|| Criterion::of(usual).judge(usual, self, scope), Ok)
        };
        let own = |usual| judge(&|kind| kind == usual, usual);
        Ok(vec![
            judge(&|_| false, Measure::CasesPassed)?,
            judge(&Measure::is_coverage, Measure::RequirementsTested)?,
            own(Measure::DefectsFound)?,
            own(Measure::DetectionRate)?,
            own(Measure::FaultSeeding)?,
        ])
    }
}

/// Two goals as one, which leads to the worse.
fn both(first: Finding, second: Finding) -> Finding {
    let (name, actual) = (
        format!("{}; {}", first.name, crate::text::fold(&second.name)),
        format!("{}; {}", first.actual, second.actual),
    );
    let is_first_worse = first.state == State::Unmet || second.met;
    Finding { name, actual, ..if is_first_worse { first } else { second } }
}
