//! Covering arrays: few rows that between them hold every allowed combination of values of any `strength` parameters.

mod algebra;
mod array;
mod cyclic;
mod effort;
mod rule;
mod search;
mod solver;
mod tally;
#[cfg(test)]
mod tests;
mod tuples;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[cfg(test)]
pub use self::algebra::every_row;
pub use self::array::Model;
pub use self::effort::{Effort, Refusal};
pub use self::rule::Rule;
pub use self::solver::Solver;
pub use self::tuples::subsets;
use super::check;
use crate::error::{Error, Result};
use crate::text;

pub const MAX_STRENGTH: usize = 6;
pub const MAX_PARAMETERS: usize = 500;
pub const MAX_VALUES: usize = 500;
/// Of the cells in all the `forbid` entries.
const MAX_FORBIDDEN: u64 = 20_000;
/// Of the names and values in an answer, in bytes.
const MAX_ANSWER: u64 = 20_000_000;

/// The index of a value for each parameter.
pub type Row = Vec<usize>;
/// The indices of a parameter and of one of its values.
pub type Cell = (usize, usize);

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CoveringInput {
    /// How many parameters each combination has: 2 for pairs.
    pub strength: usize,
    /// The values of each parameter.
    pub parameters: BTreeMap<String, Vec<String>>,
    /// No row has all the values of one of these.
    #[serde(default)]
    pub forbid: Vec<BTreeMap<String, String>>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CoveringAnswer {
    /// Empty if no row is legal.
    pub rows: Vec<BTreeMap<String, String>>,
}

pub fn cover(input: &CoveringInput) -> Result<CoveringAnswer> {
    let CoveringInput { strength, parameters, forbid } = input;
    check::that(!parameters.is_empty(), "parameters", "Give at least one parameter.")?;
    check::at_most("parameters", parameters.len() as u64, MAX_PARAMETERS as u64)?;
    let most = parameters.len().min(MAX_STRENGTH);
    check::that((1..=most).contains(strength), "strength", format_args!("Must be from 1 to {most}."))?;
    for (name, values) in parameters {
        let field = format!("parameters.{name}");
        check::that(!values.is_empty(), &field, "Give at least one value.")?;
        check::at_most(&field, values.len() as u64, MAX_VALUES as u64)?;
        check::that(BTreeSet::from_iter(values).len() == values.len(), &field, "Give each value only once.")?;
    }
    check::length("forbid", forbid.len())?;
    check::at_most("forbid", forbid.iter().map(|entry| entry.len() as u64).sum(), MAX_FORBIDDEN)?;
    let columns: Vec<(&String, &Vec<String>)> = parameters.iter().collect();
    let rules = forbid.iter().enumerate().map(|(index, entry)| {
        let terms = entry.iter().map(|(name, value)| {
            let fault = |cause: String| Error::field(format!("forbid[{index}].{name}"), cause);
            let found = columns.binary_search_by_key(&name, |column| column.0);
            let parameter = found.map_err(|_| fault("There is no such parameter.".into()))?;
            let values = columns[parameter].1;
            let place = values.iter().position(|other| other == value);
            let place =
                place.ok_or_else(|| fault(format!("{} is not one of its values.", text::quoted(value))))?;
            Ok(Rule::is(parameter, place, values.len()))
        });
        Ok(Rule::All(terms.collect::<Result<_>>()?).negated())
    });
    let weights = parameters.values().map(|values| vec![1; values.len()]).collect();
    let model = Model { strength: *strength, weights, rules: rules.collect::<Result<_>>()?, seed: 0 };
    let rows =
        model.rows(&Effort::default(), 1).map_err(|Refusal(cause)| Error::field("parameters", cause))?;

    let named = |row: Row| columns.iter().zip(row).map(|(&(name, values), value)| (name, &values[value]));
    let size: usize =
        rows.iter().cloned().flat_map(named).map(|(name, value)| name.len() + value.len()).sum();
    check::that(
        size as u64 <= MAX_ANSWER,
        "parameters",
        "The answer would be too long. Use shorter names and values.",
    )?;
    let owned = |row: Row| named(row).map(|(name, value)| (name.clone(), value.clone())).collect();
    Ok(CoveringAnswer { rows: rows.into_iter().map(owned).collect() })
}
