//! A value as constraints compare it.

use std::cmp::Ordering;

use super::parameters::Parameter;
use crate::text;

/// As a number if both sides are numbers, or else as text whatever the letter case.
pub struct Key {
    pub text: String,
    pub number: Option<f64>,
}

impl Key {
    pub fn new(text: &str) -> Self {
        Self {
            text: text::fold(text),
            number: text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        }
    }

    /// Values are numbers only if all of a parameter's are.
    pub fn all(parameter: &Parameter) -> Vec<Self> {
        let mut keys: Vec<Self> = parameter.values.iter().map(|value| Self::new(value.name)).collect();
        if keys.iter().any(|key| key.number.is_none()) {
            keys.iter_mut().for_each(|key| key.number = None);
        }
        keys
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let numbers = self.number.zip(other.number);
        numbers.and_then(|(a, b)| a.partial_cmp(&b)).unwrap_or_else(|| self.text.cmp(&other.text))
    }
}
