//! Boundary values: the ends of a range, and a step to each side of them, in decimal arithmetic.

use std::collections::BTreeSet;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Number;
use utoipa::ToSchema;

use super::check;
use crate::error::{Error, Result};

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BoundariesInput {
    /// The least valid value.
    #[schema(value_type = f64)]
    pub min: Number,
    /// The greatest valid value.
    #[schema(value_type = f64)]
    pub max: Number,
    /// The smallest difference between two values.
    #[schema(value_type = f64)]
    pub step: Number,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BoundariesAnswer {
    #[schema(value_type = Vec<f64>)]
    pub valid: Vec<Number>,
    #[schema(value_type = Vec<f64>)]
    pub invalid: Vec<Number>,
}

pub fn find(input: &BoundariesInput) -> Result<BoundariesAnswer> {
    let read = |field, number| {
        decimal(number)
            .ok_or_else(|| Error::field(field, "Must have at most 28 digits when written in full."))
    };
    let (min, max, step) = (read("min", &input.min)?, read("max", &input.max)?, read("step", &input.step)?);
    check::that(min <= max, "max", "Cannot be less than min.")?;
    check::that(step > Decimal::ZERO, "step", "Must be more than 0.")?;
    let inexact = || Error::field("step", "Gives values with more digits than a JSON number holds exactly.");
    let mut answer = BoundariesAnswer { valid: vec![], invalid: vec![] };
    for value in around([min, max], step).ok_or_else(inexact)? {
        let number =
            value.normalize().to_string().parse().ok().filter(|number| decimal(number) == Some(value));
        let side = if (min..=max).contains(&value) { &mut answer.valid } else { &mut answer.invalid };
        side.push(number.ok_or_else(inexact)?);
    }
    Ok(answer)
}

/// Each end and its two neighbours, unless one of them would be rounded.
pub fn around(ends: impl IntoIterator<Item = Decimal>, step: Decimal) -> Option<BTreeSet<Decimal>> {
    let moved = |end: Decimal, by| end.checked_add(by).filter(|value| value.checked_sub(end) == Some(by));
    ends.into_iter().flat_map(|end| [moved(end, -step), Some(end), moved(end, step)]).collect()
}

fn decimal(number: &Number) -> Option<Decimal> {
    // A float prints without an exponent, and with the fewest digits that identify it.
    let digits = if number.is_f64() { number.as_f64()?.to_string() } else { number.to_string() };
    Decimal::from_str_exact(&digits).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::methods::testing::assert_refused;

    fn values(min: impl Serialize, max: impl Serialize, step: f64) -> Result<Value> {
        let input = serde_json::from_value(json!({"min": min, "max": max, "step": step})).unwrap();
        find(&input).map(|answer| json!([answer.valid, answer.invalid]))
    }

    #[test]
    fn decimals_and_large_integers_are_exact() {
        assert_eq!(values(0.2, 0.7, 0.1).unwrap(), json!([[0.2, 0.3, 0.6, 0.7], [0.1, 0.8]]));
        assert_eq!(values(1, i64::MAX, 1.0).unwrap()[1], json!([0, 1u64 << 63]));
    }

    #[test]
    fn a_step_may_pass_the_other_end() {
        assert_eq!(values(5, 6, 2.0).unwrap(), json!([[5, 6], [3, 4, 7, 8]]));
    }

    #[test]
    fn what_cannot_be_answered_exactly_is_refused() {
        assert_refused(values(2, 1, 1.0), "max: ");
        assert_refused(values(1, 2, 0.0), "step: Must be more");
        assert_refused(values(-1e300, 2, 1.0), "min: ");
        assert_refused(values(0, 1e20, 1e-20), "step: Gives");
        assert_refused(values(0, 1e15, 1e-5), "step: Gives");
    }
}
