//! The combinations to cover. The rows hold every one that is allowed, so they are read from the rows.

use std::collections::BTreeMap;

use super::model::Pict;
use super::rows::{Combination, shown};
use crate::methods::covering::{Row, subsets};

const MAX_GOALS: usize = 100_000;
/// Of the rows times the sets of parameters.
const MAX_COVERS: usize = 2_000_000;
/// Of all the names.
const MAX_BYTES: usize = 20_000_000;

pub struct Goals {
    pub names: Vec<String>,
    /// For each row.
    pub covers: Vec<Vec<usize>>,
}

/// None if there are too many to follow. A row with an invalid value covers only the combinations that have it.
pub fn list(pict: &Pict, rows: &[Combination]) -> Option<Goals> {
    let mut goals = Goals { names: vec![], covers: vec![vec![]; rows.len()] };
    let mut bytes = 0;
    for (done, set) in subsets(pict.inputs, pict.settings.strength).enumerate() {
        let mut holders: BTreeMap<Row, Vec<usize>> = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            if row.invalid.is_none_or(|parameter| set.contains(&parameter)) {
                holders
                    .entry(set.iter().map(|&parameter| row.values[parameter]).collect())
                    .or_default()
                    .push(index);
            }
        }
        if goals.names.len() + holders.len() > MAX_GOALS || (done + 1) * rows.len() > MAX_COVERS {
            return None;
        }
        for (values, holders) in holders {
            holders.into_iter().for_each(|row| goals.covers[row].push(goals.names.len()));
            let parameters = set.iter().map(|&parameter| &pict.parameters[parameter]);
            let cells =
                parameters.zip(values).map(|(of, value)| [of.name, shown(of.values[value].name)].join(" = "));
            let name = cells.collect::<Vec<_>>().join(", ");
            bytes += name.len();
            goals.names.push((bytes <= MAX_BYTES).then_some(name)?);
        }
    }
    Some(goals)
}
