//! What the methods make of a cycle.

use chrono::NaiveDate;
use foldhash::HashSet;

use super::Cycle;
use super::rates::{self, Grouped, Period};
use crate::error::Result;
use crate::incidents::Brief;
use crate::kinds::{Activity, Phase, Severity};
use crate::methods::growth::{self, GrowthAnswer, GrowthInput};
use crate::methods::seeding::{self, SeedingAnswer, SeedingInput};
use crate::text::{self, counted};

pub struct Growth {
    pub grouped: Grouped,
    /// None without any hours.
    pub answer: Option<GrowthAnswer>,
    /// Why the records are not good enough to stop on, whatever the models say.
    pub doubt: Option<String>,
}

impl Cycle {
    /// With no severity, a defect may be of any.
    fn days_found(&self, least: Option<Severity>) -> Vec<NaiveDate> {
        let counted = self.failures().filter(|defect| least.is_none() || defect.severity <= least);
        counted.map(|defect| defect.found()).collect()
    }

    /// Why a low count of defects in these hours may mean little.
    pub fn doubt(&self) -> Option<String> {
        let (waiting, last) = (self.unconfirmed().count(), self.testing().into_keys().next_back());
        let in_testing = |incident: &&Brief| incident.found_in != Some(Phase::Operation);
        let is_after = |day: NaiveDate| self.span.released.is_some_and(|released| day > released);
        let entered = self
            .entered
            .iter()
            .filter(|effort| effort.plan_id.is_none() && effort.activity == Activity::Testing)
            .map(|effort| effort.day);
        let shared: HashSet<NaiveDate> = entered
            .chain(self.timed.iter().filter(|timed| timed.plan_id.is_none()).map(|timed| timed.day))
            .collect();
        let others = self
            .project_incidents
            .iter()
            .map(|incident| &**incident)
            .filter(|incident| incident.is_defect() && !self.span.takes(incident));
        let others = others.filter(in_testing).filter(|incident| shared.contains(&incident.found())).count();
        if waiting > 0 {
            Some(format!("{} must first be confirmed or rejected", counted(waiting, "new incident")))
        } else if last.is_some_and(is_after)
            || self.escaped().filter(in_testing).any(|incident| is_after(incident.found()))
        {
            Some("testing has gone on after the plan's day of release".into())
        } else if others > 0 {
            Some(format!("hours that name no plan also found {} of other plans", counted(others, "defect")))
        } else {
            let until = self.span.released.unwrap_or(self.today);
            last.filter(|last| (until - *last).num_days() > self.days_fresh)
                .map(|last| format!("the last hours of testing are of {}", text::day(last)))
        }
    }

    pub fn periods(&self, least: Option<Severity>, days: i64) -> Vec<Period> {
        rates::periods(&self.testing(), &self.days_found(least), days)
    }

    pub fn growth(&self, objective: Option<f64>) -> Result<Growth> {
        let found = self.days_found(None);
        let grouped = rates::grouped(&self.testing(), &found);
        let input = GrowthInput {
            intervals: Some(grouped.ends.clone()),
            counts: Some(grouped.counts.iter().map(|count| *count as u32).collect()),
            objective,
            ..GrowthInput::default()
        };
        let stray = (5 * grouped.stray > found.len()).then(|| {
            format!(
                "{} of the {} were found while no hours were being recorded",
                grouped.stray,
                counted(found.len(), "failure")
            )
        });
        let answer = (!grouped.ends.is_empty()).then(|| growth::analyse(&input)).transpose()?;
        let check = answer
            .as_ref()
            .filter(|answer| answer.shows_growth())
            .and_then(|answer| answer.best_fit()?.holdout);
        let surprise = check.filter(|check| f64::from(check.actual) > check.high).map(|check| {
            format!(
                "the latest third of the testing found {}, where the best model allowed for {}",
                check.actual, check.high
            )
        });
        Ok(Growth { doubt: stray.or_else(|| self.doubt()).or(surprise), answer, grouped })
    }

    /// The claim is that there are no more real faults than the estimate, rounded up.
    pub fn seeding(&self) -> Result<Option<(SeedingInput, SeedingAnswer)>> {
        let (seeded, real_found) = (self.seeds.len() as u64, self.caught().count() as u64);
        let seeded_found = self.seeds.iter().filter(|seed| seed.incident.is_some()).count() as u64;
        let claim = (real_found * seeded).div_ceil(seeded_found.max(1));
        let input = SeedingInput { seeded, seeded_found, real_found, claim };
        (seeded > 0).then(|| seeding::estimate(&input).map(|answer| (input, answer))).transpose()
    }
}
