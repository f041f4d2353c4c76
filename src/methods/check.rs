//! The limits on a calculator's input. Each refusal names the place.

use std::fmt::Display;

use crate::error::{Error, Result};

const MAX_ENTRIES: usize = 100_000;
// Within these, no product or ratio of the amounts overflows.
const SMALLEST: f64 = 1e-50;
const LARGEST: f64 = 1e50;

pub fn that(holds: bool, field: impl Display, rule: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::field(field.to_string(), rule.to_string())) }
}

pub fn length(field: &str, length: usize) -> Result<()> {
    that(length <= MAX_ENTRIES, field, format_args!("Has {length} entries, and the limit is {MAX_ENTRIES}."))
}

pub fn at_most(field: &str, count: u64, limit: u64) -> Result<()> {
    that(count <= limit, field, format_args!("Comes to {count}, and the limit is {limit}."))
}

pub fn probability(field: &str, value: f64) -> Result<()> {
    that(value > 0.0 && value < 1.0, field, "Must be more than 0 and less than 1.")
}

pub fn not_negative(field: impl Display, value: f64) -> Result<()> {
    that((0.0..=LARGEST).contains(&value), field, format_args!("Must be from 0 to {LARGEST:e}."))
}

pub fn positive(field: impl Display, value: f64) -> Result<()> {
    let rule = format_args!("Must be more than 0: from {SMALLEST:e} to {LARGEST:e}.");
    that((SMALLEST..=LARGEST).contains(&value), field, rule)
}
