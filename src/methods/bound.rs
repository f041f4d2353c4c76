//! The reliability that a series of random tests demonstrates: the one-sided Clopper-Pearson bound.

use serde::{Deserialize, Serialize};
use statrs::function::beta::beta_reg;
use utoipa::ToSchema;

use super::{check, solve};
use crate::error::{Error, Result};

// The beta function loses accuracy past these.
const MAX_RUNS: u64 = 1_000_000_000;
const MAX_FAILURES: u64 = 100_000;

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BoundInput {
    pub runs: u64,
    pub failures: u64,
    pub confidence: f64,
    /// The reliability to demonstrate: the chance that one run succeeds.
    pub target: f64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BoundAnswer {
    pub reliability_lower: Option<f64>,
    /// The runs in all that demonstrate the target, if no more of them fail.
    pub runs_needed: Option<u64>,
    /// The reason for each null.
    pub notes: Vec<String>,
}

pub fn estimate(input: &BoundInput) -> Result<BoundAnswer> {
    let BoundInput { runs, failures, confidence, target } = *input;
    check::at_most("runs", runs, MAX_RUNS)?;
    check::at_most("failures", failures, MAX_FAILURES)?;
    if failures > runs {
        return Err(Error::field("failures", format!("Cannot be more than the {runs} runs.")));
    }
    check::probability("confidence", confidence)?;
    check::probability("target", target)?;
    let risk = 1.0 - confidence;
    let reliability_lower = match runs {
        0 => None,
        _ if runs == failures => Some(0.0),
        _ => solve::root(0.0, 1.0, 1e-15, |reliability| chance(runs, failures, reliability) - risk),
    };
    let runs_needed = runs_needed(failures, risk, target);
    let mut notes = vec![];
    if runs == 0 {
        notes.push("Nothing has been run, so no reliability is demonstrated.".into());
    }
    if runs_needed.is_none() {
        notes.push(format!("The target needs more than {MAX_RUNS} runs."));
    }
    Ok(BoundAnswer { reliability_lower, runs_needed, notes })
}

/// The chance of no more than `failures` in `runs`.
fn chance(runs: u64, failures: u64, reliability: f64) -> f64 {
    beta_reg((runs - failures) as f64, (failures + 1) as f64, reliability.clamp(0.0, 1.0))
}

fn runs_needed(failures: u64, risk: f64, target: f64) -> Option<u64> {
    // Rounding must not cost a run where the bound equals the target.
    const ROUNDING: f64 = 1e-13;
    if failures == 0 {
        return Some((risk.ln() / target.ln() * (1.0 - ROUNDING)).ceil().max(1.0) as u64);
    }
    solve::first(failures + 1, MAX_RUNS, |runs| chance(runs, failures, target) <= risk * (1.0 + ROUNDING))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::methods::testing::{assert_near, assert_refused};

    fn bound(runs: u64, failures: u64, confidence: f64, target: f64) -> Result<BoundAnswer> {
        estimate(&BoundInput { runs, failures, confidence, target })
    }

    #[test]
    fn the_runs_needed_are_the_fewest_that_reach_the_target() {
        for (failures, needed) in [(0, 299), (2, 628)] {
            let [short, enough] = [needed - 1, needed].map(|runs| bound(runs, failures, 0.95, 0.99).unwrap());
            assert_eq!(short.runs_needed, Some(needed));
            assert!(short.reliability_lower < Some(0.99) && enough.reliability_lower >= Some(0.99));
        }
        assert_near(bound(2, 0, 0.75, 0.5).unwrap().reliability_lower.unwrap(), 0.5, 1e-12);
        assert_eq!(bound(2, 0, 0.75, 0.5).unwrap().runs_needed, Some(2));
    }

    #[test]
    fn no_success_demonstrates_nothing() {
        assert_eq!(bound(3, 3, 0.9, 0.9).unwrap().reliability_lower, Some(0.0));
        assert_eq!(bound(0, 0, 0.9, 0.9).unwrap().reliability_lower, None);
    }

    #[test]
    fn impossible_input_is_refused() {
        assert_refused(bound(1, 2, 0.9, 0.9), "failures: ");
        assert_refused(bound(u64::MAX, 0, 0.9, 0.9), "runs: ");
        assert_refused(bound(1, 0, 1.0, 0.9), "confidence: ");
        assert_refused(bound(1, 0, 0.9, 0.0), "target: ");
    }

    fn probability() -> impl Strategy<Value = f64> {
        prop_oneof![0.001..0.999, Just(1e-300), Just(1.0 - f64::EPSILON)]
    }

    proptest! {
        #[test]
        fn the_bound_is_a_probability(
            passes in prop_oneof![1..10u64, 1..MAX_RUNS - MAX_FAILURES],
            failures in prop_oneof![0..3u64, 0..MAX_FAILURES],
            confidence in probability(),
            target in probability(),
        ) {
            let answer = bound(passes + failures, failures, confidence, target).unwrap();
            prop_assert!((0.0..=1.0).contains(&answer.reliability_lower.unwrap()));
            prop_assert_eq!(answer.runs_needed.is_some(), answer.notes.is_empty());
        }
    }
}
