//! Divides an ordered input into its valid ranges and what lies around them, and takes values from each.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use xxhash_rust::xxh3::xxh3_64;

use super::input::Input;
use super::language::Model;
use super::partition::{Partition, Value};
use super::scale::{Range, Scale};
use crate::aids::decisions::script::key;
use crate::aids::source::fault_at;
use crate::error::Result;
use crate::methods::boundaries;
use crate::text::quoted;

/// How many steps into an open range its values may lie.
const REACH: i64 = 100;
/// The longest text that a step spells out.
const MAX_SAMPLE: usize = 300;

/// The first classes are the input's ranges, in the same order.
pub fn divide(model: &Model, scale: Scale, input: &Input, partition: &mut Partition) -> Result<()> {
    let ends = input.ranges.iter().flat_map(|range| range.what.ends()).collect_vec();
    let (step, places) = step(scale, input, &ends)?;
    for stated in input.invalid.iter().filter(|_| scale != Scale::Length) {
        if scale.value(&stated.what).is_ok_and(|value| {
            (value - ends[0]) % step == Decimal::ZERO
                && input.ranges.iter().any(|range| range.what.holds(value))
        }) {
            return Err(fault_at(
                stated.line,
                format!("{} is in a valid range. Remove it.", quoted(&stated.what)),
            ));
        }
    }
    let edges = boundaries::around(ends, step).ok_or_else(|| fault_at(input.line, "Use fewer digits."))?;
    let valid = input.ranges.iter().map(|range| (range.what, true, &range.outcome, range.line));
    let invalid = gaps(input, step)?.into_iter().map(|(range, outcome)| (range, false, outcome, input.line));
    for (range, valid, outcome, line) in valid.chain(invalid.filter(|_| !input.closed)) {
        let Some((first, steps)) = span(scale, range, step) else { continue };
        let name = scale.name(range, places);
        let at = |steps: u64| first + step * Decimal::from(steps);
        let mut values: BTreeSet<Decimal> = if model.classes_only {
            [at(steps / 2)].into()
        } else {
            edges.iter().copied().filter(|&edge| range.holds(edge) && scale.domain().holds(edge)).collect()
        };
        // Each class has its own stream, so that a change elsewhere leaves its values alone.
        let seed = xxh3_64(format!("{}\n{}\n{name}", model.seed, key(&input.name)).as_bytes());
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        let wanted =
            (values.len() + model.random).min(steps.saturating_add(1).try_into().unwrap_or(usize::MAX));
        while values.len() < wanted {
            values.insert(at(generator.random_range(0..=steps)));
        }
        let class = partition.class(name, valid, outcome, line);
        for value in values {
            let name = scale.show(value, places);
            let text = if scale == Scale::Length { sample(input, value, &name) } else { name.clone() };
            let boundary = !model.classes_only && edges.contains(&value);
            partition.push(Value { name, text, classes: vec![class], boundary });
        }
    }
    Ok(())
}

/// The step, and the decimal places to show.
fn step(scale: Scale, input: &Input, ends: &[Decimal]) -> Result<(Decimal, u32)> {
    let Some(first) = ends.first() else {
        return Err(fault_at(input.line, "List a valid range below this input."));
    };
    let places = ends.iter().chain(&input.step).map(Decimal::scale).max().unwrap_or(0);
    if scale == Scale::Decimal && places == 0 && input.step.is_none() {
        return Err(fault_at(
            input.line,
            "Write the ends with their decimal places, or add a line “step: 0.01”.",
        ));
    }
    let step = input.step.unwrap_or(Decimal::new(1, places));
    match input.ranges.iter().find(|range| range.what.ends().any(|end| !((end - first) % step).is_zero())) {
        Some(range) => {
            Err(fault_at(range.line, format!("Put the ends a whole number of steps of {step} apart.")))
        }
        None => Ok((step, places)),
    }
}

/// What lies below, between and above the valid ranges, with its outcome.
fn gaps(input: &Input, step: Decimal) -> Result<Vec<(Range, &String)>> {
    let sorted = input.ranges.iter().sorted_by_key(|range| range.what.min).collect_vec();
    let [below, above] =
        [&input.below, &input.above].map(|own| if own.is_empty() { &input.otherwise } else { own });
    let lowest = sorted.first().and_then(|range| range.what.min);
    let mut gaps = Vec::from_iter(lowest.map(|min| (Range { min: None, max: Some(min - step) }, below)));
    for (lower, upper) in sorted.iter().tuple_windows() {
        let Some((max, min)) = lower.what.max.zip(upper.what.min).filter(|(max, min)| max < min) else {
            return Err(fault_at(
                upper.line,
                format!("This overlaps the range on line {}. Move an end.", lower.line),
            ));
        };
        gaps.push((Range { min: Some(max + step), max: Some(min - step) }, &input.otherwise));
    }
    let highest = sorted.last().and_then(|range| range.what.max);
    gaps.extend(highest.map(|max| (Range { min: Some(max + step), max: None }, above)));
    Ok(gaps)
}

/// The first value to choose from and the steps to the last, unless the range holds none that exists.
fn span(scale: Scale, range: Range, step: Decimal) -> Option<(Decimal, u64)> {
    let (reach, domain) = (step * Decimal::from(REACH), scale.domain());
    let (first, last) =
        (range.min.or(range.max.map(|max| max - reach))?, range.max.or(range.min.map(|min| min + reach))?);
    let (first, last) =
        (domain.min.map_or(first, |min| min.max(first)), domain.max.map_or(last, |max| max.min(last)));
    (first <= last).then(|| (first, ((last - first) / step).to_u64().unwrap_or(u64::MAX)))
}

/// Text of a length. Only a person can tell whether text keeps a rule, so with rules it is described.
fn sample(input: &Input, length: Decimal, name: &str) -> String {
    match (length.to_usize().unwrap_or(usize::MAX), input.musts.first()) {
        (0, _) => "left empty".into(),
        (_, Some(must)) => format!("text of {name}, in the form of “{}”", must.what.valid),
        (length @ ..=MAX_SAMPLE, None) => format!("“{}” ({name})", ('a'..='z').cycle().take(length).join("")),
        _ => format!("any text of {name}"),
    }
}
