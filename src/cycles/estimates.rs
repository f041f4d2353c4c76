//! What the methods make of a cycle.

use chrono::NaiveDate;

use super::Cycle;
use super::rates::{self, Grouped, Period};
use crate::error::Result;
use crate::kinds::Severity;
use crate::methods::growth::{self, GrowthAnswer, GrowthInput};
use crate::methods::seeding::{self, SeedingAnswer, SeedingInput};
use crate::text::counted;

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
        let counted = self.caught().filter(|defect| least.is_none() || defect.severity <= least);
        counted.map(|defect| defect.found()).collect()
    }

    /// A low count of defects means little while reports wait to be looked at.
    pub fn doubt(&self) -> Option<String> {
        let waiting = self.unconfirmed().count();
        (waiting > 0)
            .then(|| format!("{} must first be confirmed or rejected", counted(waiting, "new incident")))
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
        Ok(Growth {
            answer: (!grouped.ends.is_empty()).then(|| growth::analyse(&input)).transpose()?,
            doubt: stray.or_else(|| self.doubt()),
            grouped,
        })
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
