//! Fault seeding: the share of planted faults that testing found stands for the share of real ones.

use serde::{Deserialize, Serialize};
use statrs::function::factorial::ln_binomial;
use utoipa::ToSchema;

use super::check;
use crate::error::{Error, Result};

const MAX_FAULTS: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SeedingInput {
    pub seeded: u64,
    pub seeded_found: u64,
    pub real_found: u64,
    /// The most real faults that the product is claimed to have had, found or not.
    pub claim: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SeedingAnswer {
    /// Real faults, found or not.
    pub total: Option<f64>,
    pub remaining: Option<f64>,
    /// The confidence in the claim, from 0 to 1.
    pub confidence: f64,
    /// The reason for each null, and for a confidence of 0.
    pub notes: Vec<String>,
}

pub fn estimate(input: &SeedingInput) -> Result<SeedingAnswer> {
    let SeedingInput { seeded, seeded_found, real_found, claim } = *input;
    for (field, count) in [("seeded", seeded), ("real_found", real_found), ("claim", claim)] {
        check::at_most(field, count, MAX_FAULTS)?;
    }
    if seeded_found > seeded {
        return Err(Error::field("seeded_found", format!("Cannot be more than the {seeded} seeded.")));
    }
    let mut notes = vec![];
    if seeded_found == 0 {
        notes.push("No planted fault has been found, so the real ones cannot be estimated.".into());
    }
    if real_found > claim {
        notes.push("More real faults have been found than the claim allows.".into());
    }
    let confidence = if seeded_found == 0 || real_found > claim {
        0.0
    } else {
        (ln_binomial(seeded, seeded_found - 1) - ln_binomial(seeded + claim + 1, claim + seeded_found)).exp()
    };
    let total = (seeded_found > 0).then(|| (real_found * seeded) as f64 / seeded_found as f64);
    Ok(SeedingAnswer { total, remaining: total.map(|total| total - real_found as f64), confidence, notes })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::methods::testing::{assert_near, assert_refused};

    fn seed(seeded: u64, seeded_found: u64, real_found: u64, claim: u64) -> Result<SeedingAnswer> {
        estimate(&SeedingInput { seeded, seeded_found, real_found, claim })
    }

    #[test]
    fn the_share_of_planted_faults_found_gives_the_total() {
        let answer = seed(25, 20, 4, 5).unwrap();
        assert_eq!((answer.total, answer.remaining), (Some(5.0), Some(1.0)));
        assert_near(answer.confidence, 0.2405, 1e-3);
        assert_near(seed(19, 19, 0, 0).unwrap().confidence, 0.95, 1e-12);
    }

    #[test]
    fn a_refuted_or_untested_claim_has_no_confidence() {
        let (refuted, untested) = (seed(9, 9, 3, 2).unwrap(), seed(9, 0, 1, 2).unwrap());
        assert_eq!((refuted.confidence, untested.confidence, untested.total), (0.0, 0.0, None));
        assert_eq!((refuted.notes.len(), untested.notes.len()), (1, 1));
    }

    #[test]
    fn impossible_counts_are_refused() {
        assert_refused(seed(3, 4, 0, 0), "seeded_found: Cannot be more than the 3");
        assert_refused(seed(3, 3, 0, u64::MAX), "claim: ");
    }

    proptest! {
        #[test]
        fn confidence_is_a_probability(found in 0..500_000u64, missed in 0..500_000u64, claim in 0..=MAX_FAULTS) {
            prop_assert!((0.0..=1.0).contains(&seed(found + missed, found, 0, claim).unwrap().confidence));
        }
    }
}
