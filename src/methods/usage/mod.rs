//! Markov usage models: how long a test is, where it spends its steps, and the least testing that uses every arc.

pub mod chain;
pub mod cover;
pub mod graph;
mod visits;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::chain::{Chain, Flaw};
use crate::error::{Error, Result};

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UsageInput {
    pub start: String,
    pub end: String,
    pub arcs: Vec<UsageArc>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UsageArc {
    pub from: String,
    pub to: String,
    /// What the user does. Refusals name the arc by it.
    #[serde(default)]
    pub label: String,
    /// The probability of taking it, once in `from`.
    pub p: f64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UsageAnswer {
    /// The mean number of arcs in a test.
    pub mean_length: f64,
    pub variance: f64,
    /// Each state's share of all visits.
    pub occupancy: BTreeMap<String, f64>,
    /// The least total length of complete tests that together use every arc.
    pub min_cover_steps: usize,
}

pub fn analyse(input: &UsageInput) -> Result<UsageAnswer> {
    let chain = Chain::new(input).map_err(|flaw| match flaw {
        Flaw::Field(field, cause) => Error::field(field, cause),
        Flaw::Arc(arc, part, cause) => Error::field(format!("arcs[{arc}].{part}"), cause),
    })?;
    Ok(chain.answer(cover::uses(&chain).iter().sum()))
}
