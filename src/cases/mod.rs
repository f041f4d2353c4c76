//! What a tester follows: a case's steps, with those that it calls, filled in from a row of its data set.

pub mod api;
pub mod measurements;
pub mod shared;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::graph::Script;
use crate::kinds::{Case, Step};
use crate::results::Outcome;
use crate::text;

/// Puts the values of the row that a variant names in place of each `{column}`. Other braces stay.
pub fn fill(case: &Case, variant: &str, text: &str) -> String {
    let Some((header, row)) = case.data.first().zip(case.data.iter().skip(1).find(|row| row[0] == variant))
    else {
        return text.to_owned();
    };
    let mut parts = text.split('{');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |filled, part| {
        let value = part.split_once('}').and_then(|(name, rest)| {
            Some((&row[header.iter().position(|column| text::same(column, name.trim()))?], rest))
        });
        value.map_or_else(|| format!("{filled}{{{part}"), |(value, rest)| format!("{filled}{value}{rest}"))
    })
}

/// A step that was called says in `shared` where it comes from.
pub fn script(case: &Case, variant: &str) -> Vec<Step> {
    let steps = case.steps.iter().flat_map(|step| match &step.shared {
        None => vec![step.clone()],
        Some(key) => {
            let called = case.called_steps.iter().filter(|called| called.shared == *key).cloned();
            called
                .map(|called| Step {
                    action: called.action,
                    expected: called.expected,
                    unit: called.unit,
                    min: called.min,
                    max: called.max,
                    shared: Some(called.shared),
                })
                .collect()
        }
    });
    steps
        .map(|step| Step {
            action: fill(case, variant, &step.action),
            expected: fill(case, variant, &step.expected),
            ..step
        })
        .collect()
}

pub fn outline(case: Case) -> Script {
    let steps = script(&case, "");
    Script {
        rows: case.data.iter().skip(1).map(|row| row[0].clone()).collect(),
        steps: steps.len(),
        measures: steps.iter().any(Step::is_measurement),
        minutes: case.estimate,
        prerequisites: case.prerequisites.into_iter().map(|row| row.case).collect(),
    }
}

/// A measurement's limits in words, or nothing for another step.
pub fn limits(step: &Step) -> String {
    let range = match (step.min, step.max) {
        (Some(min), Some(max)) => format!("From {min} to {max}"),
        (Some(min), None) => format!("At least {min}"),
        (None, Some(max)) => format!("At most {max}"),
        (None, None) if step.unit.is_empty() => String::new(),
        (None, None) => "Measured in".into(),
    };
    format!("{range} {}", step.unit).trim().to_owned()
}

/// What happened at one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StepResult {
    /// With none, it was not run, or not marked. A measured value decides it.
    pub outcome: Option<Outcome>,
    pub actual: String,
    /// For a measurement.
    pub value: Option<f64>,
}

/// Judges the measurements, and gives the whole result's outcome: never better than a step that failed or was
/// blocked, and no pass if every step was skipped.
pub fn judge(script: &[Step], results: &mut Vec<StepResult>, given: Option<Outcome>) -> Result<Outcome> {
    if results.len() > script.len() {
        return Err(Error::field(
            "steps",
            format!(
                "The case has {} in this run, not {}.",
                text::counted(script.len(), "step"),
                results.len()
            ),
        ));
    }
    results.resize(script.len(), StepResult::default());
    for (index, (step, result)) in script.iter().zip(results.iter_mut()).enumerate() {
        result.actual = text::prose(&format!("steps[{index}].actual"), &result.actual)?;
        let Some(value) = result.value else { continue };
        if !step.is_measurement() || !value.is_finite() {
            return Err(Error::field(
                format!("steps[{index}].value"),
                format!("Step {} takes no such value.", index + 1),
            ));
        }
        let is_within = step.min.is_none_or(|min| value >= min) && step.max.is_none_or(|max| value <= max);
        // Something else may have gone wrong at a step whose value is right.
        result.outcome = Some(if is_within {
            result.outcome.filter(|own| own.is_bad()).unwrap_or(Outcome::Passed)
        } else {
            Outcome::Failed
        });
    }
    let bad = results.iter().filter_map(|result| result.outcome).filter(|outcome| outcome.is_bad()).min();
    let all = |outcome| {
        (!results.is_empty() && results.iter().all(|result| result.outcome == Some(outcome)))
            .then_some(outcome)
    };
    let outcome = bad
        .into_iter()
        .chain(all(Outcome::Skipped))
        .chain(given)
        .min()
        .or(all(Outcome::Passed))
        .ok_or_else(|| Error::field("outcome", "Give the outcome, or one for every step."))?;
    let unmeasured = script
        .iter()
        .zip(&*results)
        .position(|(step, result)| step.is_measurement() && result.value.is_none());
    if let Some(index) = unmeasured.filter(|_| outcome == Outcome::Passed) {
        return Err(Error::field(
            format!("steps[{index}].value"),
            format!("Step {} is a measurement, so a pass needs its value.", index + 1),
        ));
    }
    if results.iter().all(|result| *result == StepResult::default()) {
        results.clear();
    }
    Ok(outcome)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_value_is_not_filled_in_again_and_other_braces_stay() {
        let data = [["name", "Amount"], ["a", "{name}"]].map(|row| row.map(String::from).to_vec()).to_vec();
        assert_eq!(
            fill(&Case { data, ..Case::default() }, "a", r#"{{amount}} {"x": {name}} {other}"#),
            r#"{{name}} {"x": a} {other}"#
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_measurement_passes_just_within_its_limits_whatever_is_claimed(min in -3..3i32, width in 0..3i32, value in -5..7i32, claimed: bool) {
            let step = Step { min: Some(min.into()), max: Some((min + width).into()), ..Step::default() };
            let claim = claimed.then_some(Outcome::Passed);
            let outcome = judge(&[step], &mut vec![StepResult { outcome: claim, value: Some(value.into()), ..StepResult::default() }], claim).unwrap();
            prop_assert_eq!(outcome == Outcome::Passed, (min..=min + width).contains(&value));
        }
    }
}
