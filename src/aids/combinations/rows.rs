//! The rows of a model. An invalid value can mask the others in its row, so valid rows cover all the valid
//! combinations, and then each invalid value has rows of its own.

use std::collections::BTreeMap;

use super::model::Pict;
use crate::methods::covering::{Cell, Effort, Model, Refusal, Row, Rule, Solver};
use crate::text::{self, NAME_LIMIT};

/// Of all the rows together.
const MAX_CELLS: usize = 500_000;
/// What a result shows where the constraints leave it more than one value, or none.
const UNKNOWN: &str = "?";

pub struct Combination<'a> {
    /// Those of the inputs.
    pub values: Row,
    /// The parameter whose value is invalid.
    pub invalid: Option<usize>,
    /// Its values in one line, with no comma. No other row has the same, whatever the letter case.
    pub name: String,
    /// For inputs and results.
    pub cells: Vec<&'a str>,
    /// The results that are not settled.
    pub unknown: Vec<usize>,
}

pub fn combine<'a>(pict: &Pict<'a>, effort: &Effort) -> Result<Vec<Combination<'a>>, Refusal> {
    let inputs = &pict.parameters[..pict.inputs];
    let marked = |parameter: usize, is_invalid: bool| {
        let values = inputs[parameter].values.iter().enumerate();
        values.filter(move |(_, value)| value.is_invalid == is_invalid).map(|(value, _)| value)
    };
    let valid: Vec<Vec<usize>> =
        (0..pict.inputs).map(|parameter| marked(parameter, false).collect()).collect();
    let invalid =
        (0..pict.inputs).flat_map(|parameter| marked(parameter, true).map(move |value| (parameter, value)));
    let invalid: Vec<Cell> = invalid.collect();
    let strength = pict.settings.strength;
    let shares = if invalid.is_empty() || strength < 3 { 1 } else { 2 };
    let mut rows: Vec<(Row, Option<usize>)> =
        array(pict, &valid, strength, effort, shares)?.into_iter().map(|row| (row, None)).collect();
    for (done, &(parameter, value)) in invalid.iter().enumerate() {
        let mut values = valid.clone();
        values[parameter] = vec![value];
        let found = array(pict, &values, (strength - 1).max(1), effort, (invalid.len() - done) as u64)?;
        let needed = if strength == 1 { 1 } else { found.len() };
        rows.extend(found.into_iter().take(needed).map(|row| (row, Some(parameter))));
    }
    if rows.len() * pict.parameters.len() > MAX_CELLS {
        return Err(Refusal(format!(
            "The rows would have more than {MAX_CELLS} cells. Use fewer parameters or values."
        )));
    }
    describe(pict, rows, effort)
}

/// An array that uses only the listed values of each input.
fn array(
    pict: &Pict,
    values: &[Vec<usize>],
    strength: usize,
    effort: &Effort,
    shares: u64,
) -> Result<Vec<Row>, Refusal> {
    let lists = values.iter().zip(&pict.parameters);
    let weights =
        lists.map(|(list, parameter)| list.iter().map(|&value| parameter.values[value].weight).collect());
    let rules = pict.constraints.iter().map(|(_, rule)| rule.within(values)).collect();
    let rows = Model { strength, weights: weights.collect(), rules, seed: pict.settings.seed }
        .rows(effort, shares)?;
    Ok(rows.iter().map(|row| row.iter().zip(values).map(|(&place, list)| list[place]).collect()).collect())
}

fn describe<'a>(
    pict: &Pict<'a>,
    rows: Vec<(Row, Option<usize>)>,
    effort: &Effort,
) -> Result<Vec<Combination<'a>>, Refusal> {
    let sizes = pict.sizes();
    let mut solver = Solver::new(&sizes, &pict.outcomes, effort);
    let mut turns: Vec<Vec<usize>> = sizes.iter().map(|&size| vec![0; size]).collect();
    let (mut combinations, mut uses) = (vec![], BTreeMap::new());
    for (values, invalid) in rows {
        let given: Vec<Cell> = values.iter().copied().enumerate().collect();
        let (mut cells, mut unknown) = (vec![], vec![]);
        for (index, parameter) in pict.parameters.iter().enumerate() {
            let value = if index < pict.inputs {
                Some(values[index])
            } else {
                result(&mut solver, &given, index, sizes[index])?
            };
            unknown.extend(value.is_none().then_some(index));
            cells.push(value.map_or(UNKNOWN, |value| {
                turns[index][value] += 1;
                parameter.values[value].alias(turns[index][value] - 1)
            }));
        }
        let plain = cells[..pict.inputs].iter().map(|cell| shown(cell)).collect::<Vec<_>>().join(" / ");
        let mut name = text::bounded(&plain, NAME_LIMIT).into_owned();
        while let Some(count) = uses.get_mut(&text::fold(&name)) {
            *count += 1;
            name = text::bounded(&format!("{plain} ({count})"), NAME_LIMIT).into_owned();
        }
        uses.insert(text::fold(&name), 1usize);
        combinations.push(Combination { values, invalid, name, cells, unknown });
    }
    Ok(combinations)
}

/// The one value that a result can have.
fn result(
    solver: &mut Solver,
    given: &[Cell],
    parameter: usize,
    size: usize,
) -> Result<Option<usize>, Refusal> {
    let mut possible = vec![];
    for value in 0..size {
        if possible.len() < 2 && solver.allows(&[given, &[(parameter, value)]].concat())? {
            possible.push(value);
        }
    }
    Ok(possible.pop().filter(|_| possible.is_empty()))
}

pub fn shown(value: &str) -> &str {
    if value.is_empty() { "(empty)" } else { value }
}

/// The line of the first constraint that leaves no row at all, if one does.
pub fn contradiction(pict: &Pict, effort: &Effort) -> Option<usize> {
    let (lines, rules): (Vec<usize>, Vec<Rule>) = pict.constraints.iter().cloned().unzip();
    let counts: Vec<usize> = (1..=rules.len()).collect();
    let has_row =
        |&count: &usize| Solver::new(&pict.sizes(), &rules[..count], effort).allows(&[]).unwrap_or(true);
    lines.get(counts.partition_point(has_row)).copied().filter(|_| effort.check().is_ok())
}
