//! One case whose data set is the valid rows, and one for the rows that are refused.

use super::model::Pict;
use super::parameters;
use super::rows::Combination;
use super::settings::{Step, in_braces};
use crate::aids::worked::{Generated, STEP_LIMIT};
use crate::text::{self, NAME_LIMIT, quoted};

const MAX_ROWS: usize = 1_000;
/// A data set has one more column, for the names of its rows.
const MAX_PARAMETERS: usize = 49;

/// The cases, or the obstacle to them.
pub fn generate(pict: &Pict, rows: &[Combination], covers: &[Vec<usize>]) -> Result<Vec<Generated>, String> {
    let steps = &pict.settings.steps[..];
    if steps.is_empty() {
        return Err(
            "Say what the tester does with each row: add a line “# do: …” that names parameters in braces, \
                    and a line “# expect: …” after it."
                .into(),
        );
    }
    if let Some(step) = steps.iter().find(|step| step.expected.is_empty()) {
        return Err(format!(
            "Line {}: Say what should happen, in a line “# expect: …” after this step.",
            step.line
        ));
    }
    if steps.len() > STEP_LIMIT || pict.parameters.len() > MAX_PARAMETERS {
        return Err(format!("A case can have {STEP_LIMIT} steps and {MAX_PARAMETERS} parameters at most."));
    }
    let all = rows.iter().zip(covers);
    let Some(last) = steps.iter().position(|step| !step.refused.is_empty()) else {
        // A result can say what an invalid value should bring about.
        let mut expected = steps.iter().flat_map(|step| &step.expected).flat_map(|text| in_braces(text));
        if rows.iter().any(|row| row.invalid.is_some()) && !expected.any(|name| is_result(pict, name)) {
            return Err(
                "Say what should happen to a value marked ~: add a line “# refused: …” after the step that \
                        meets it."
                    .into(),
            );
        }
        return cases(pict, steps, false, all.collect());
    };
    if let Some(step) = steps[last + 1..].iter().find(|step| !step.refused.is_empty()) {
        return Err(format!(
            "Line {}: Only one step can have “# refused:”, since a refused row ends there.",
            step.line
        ));
    }
    let (valid, invalid) = all.partition(|(row, _)| row.invalid.is_none());
    Ok([cases(pict, steps, false, valid)?, cases(pict, &steps[..=last], true, invalid)?].concat())
}

fn is_result(pict: &Pict, name: &str) -> bool {
    parameters::find(&pict.parameters, name).is_some_and(|parameter| parameter >= pict.inputs)
}

fn cases(
    pict: &Pict,
    steps: &[Step],
    is_refused: bool,
    rows: Vec<(&Combination, &Vec<usize>)>,
) -> Result<Vec<Generated>, String> {
    let written = |step: &Step| {
        let expected = if is_refused && !step.refused.is_empty() { &step.refused } else { &step.expected };
        (step.action.to_owned(), expected.join("\n"))
    };
    let (steps, given): (Vec<_>, _) = (steps.iter().map(written).collect(), pict.settings.given.join("\n"));
    let texts = steps.iter().flat_map(|(action, expected)| [action, expected]).chain([&given]);
    let named: Vec<usize> = texts
        .flat_map(|text| in_braces(text))
        .filter_map(|name| parameters::find(&pict.parameters, name))
        .collect();
    let is_named: Vec<bool> =
        (0..pict.parameters.len()).map(|parameter| named.contains(&parameter)).collect();
    for (row, _) in &rows {
        if let Some(&result) = row.unknown.iter().find(|&&result| is_named[result]) {
            let (result, row) = (quoted(pict.parameters[result].name), quoted(&row.name));
            return Err(format!(
                "Change the constraints so that they give {result} exactly one value for {row}."
            ));
        }
    }

    let names: Vec<&str> = pict.parameters.iter().map(|parameter| parameter.name).collect();
    let mut first = String::from("Combination");
    while parameters::find(&pict.parameters, &first).is_some() {
        first.push('_');
    }
    let subject = match pict.settings.title {
        "" => format!("Combinations of {}", names[..pict.inputs].join(", ")),
        title => title.to_owned(),
    };
    let (kind, ending) = if is_refused { ("refused", ": invalid values are refused") } else { ("rows", "") };
    let line = |first: &str, rest: &[&str]| [&[first], rest].concat().into_iter().map(String::from).collect();
    let case = |(rows, number): (&[(&Combination, &Vec<usize>)], usize)| {
        let part = if number > 1 { format!(", part {number}") } else { String::new() };
        let data = rows.iter().map(|(row, _)| line(&row.name, &row.cells));
        Generated {
            identity: format!("{kind} {number}"),
            title: text::cut_middle(&format!("{subject}{ending}{part}"), NAME_LIMIT, "…").into_owned(),
            text: given.clone(),
            steps: steps.clone(),
            data: std::iter::once(line(&first, &names)).chain(data).collect(),
            covers: rows.iter().map(|&(_, covers)| covers.clone()).collect(),
            random: false,
        }
    };
    Ok(rows.chunks(MAX_ROWS).zip(1..).map(case).collect())
}
