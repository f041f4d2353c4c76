//! Combinations of parameters: a covering array from a PICT model.

mod cases;
mod constraints;
mod goals;
mod key;
mod model;
mod parameters;
mod rows;
mod settings;
mod terms;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeSet;

use serde_json::json;

use self::model::Pict;
use self::rows::{Combination, shown};
use super::source;
use super::worked::Worked;
use crate::error::Result;
use crate::methods::covering::{Effort, Refusal};
use crate::text::{counted, quoted};

pub const EXAMPLE: &str = include_str!("example.txt");
pub const HELP: &str = r#"The model is a PICT file.

- `Size: 1, 10, 100` is a parameter and its values. `Copies: <Size>, 500` uses those of another.
- `~0` is invalid, `card (3)` is favoured, and `Debian | Ubuntu` are names that take turns.
- `IF [Size] > 10 THEN [Paper] = "A3" ELSE [Paper] <> "A3";` is a constraint, and so is `[Size] <= [Copies];`.
- Conditions use `=`, `<>`, `<`, `<=`, `>`, `>=`, `IN {1, 10}`, `LIKE "A*"`, `NOT`, `AND`, `OR` and brackets.
- `$Price: low, high` is a result, which constraints work out for each row.
- `# strength: 3` covers triples instead of pairs. `# seed: 1` gives other rows.
- `# title:` names the case, and `# given:` says what must hold first.
- `# do: Print {Size} pages` and `# expect: The price is {$Price}` make a step.
- `# refused:` after a step says what happens there to a row with an invalid value.
- Any other line that starts with `#` is a comment.
"#;

const MAX_REMARKS: usize = 20;

pub fn work(model: &str) -> Result<Worked> {
    let (mut worked, effort) = (Worked::default(), Effort::default());
    let pict = Pict::read(model, &mut worked)?;
    let rows = rows::combine(&pict, &effort).map_err(|Refusal(cause)| source::fault(cause))?;
    let strength = pict.settings.strength;
    worked.goal_noun = ["value", "pair", "triple"].get(strength - 1).unwrap_or(&"combination");
    let goals = goals::list(&pict, &rows);
    let count = goals.as_ref().map(|goals| goals.names.len());
    let invalid = rows.iter().filter(|row| row.invalid.is_some()).count();
    worked.figures =
        json!({"strength": strength, "rows": rows.len(), "invalid_rows": invalid, "tuples": count});
    if rows.is_empty() {
        worked.obstacle = Some(match rows::contradiction(&pict, &effort) {
            Some(line) => {
                format!("Line {line}: With this constraint, no row is possible. Change it or an earlier one.")
            }
            None => "The constraints allow no row with fewer than two invalid values. Loosen them.".into(),
        });
        worked.remarks.truncate(MAX_REMARKS);
        return Ok(worked);
    }

    let notes = std::mem::take(&mut worked.remarks);
    let noun = worked.goal_noun;
    let covered = count
        .map_or_else(|| format!("every allowed {noun}"), |count| counted(count, &format!("allowed {noun}")));
    worked.say(format!("It takes {} to cover {covered}.", counted(rows.len(), "row")));
    if invalid > 0 {
        worked
            .say(format!("There is an invalid value in {}, and never two in one.", counted(invalid, "row")));
    }
    worked.remarks.extend(notes);
    warn_of_unused(&pict, &rows, &mut worked);
    worked.remarks.truncate(MAX_REMARKS);
    let columns = pict.parameters.iter().map(|parameter| parameter.name);
    worked.tabulate("Rows", columns, rows.iter().map(table_row));
    worked.environments = rows.iter().map(|row| row.name.clone()).collect();
    let Some(goals) = goals else {
        let advice = "Lower the strength, or use fewer parameters or values.";
        worked.obstacle = Some(format!("There are too many combinations to trace to cases. {advice}"));
        return Ok(worked);
    };
    match cases::generate(&pict, &rows, &goals.covers) {
        Ok(cases) => worked.cases = cases,
        Err(obstacle) => worked.obstacle = Some(obstacle),
    }
    worked.goals = goals.names;
    Ok(worked)
}

fn table_row(row: &Combination) -> Vec<String> {
    let mark = |parameter| if row.invalid == Some(parameter) { "~" } else { "" };
    row.cells.iter().enumerate().map(|(parameter, cell)| [mark(parameter), cell].concat()).collect()
}

fn warn_of_unused(pict: &Pict, rows: &[Combination], worked: &mut Worked) {
    for (index, parameter) in pict.parameters[..pict.inputs].iter().enumerate() {
        let name = quoted(parameter.name);
        if !pict.settings.steps.is_empty() && !pict.settings.named.contains(&index) {
            worked.warn(format!("No step names {name}. Put it in braces where the tester needs it."));
        }
        let used: BTreeSet<usize> = rows.iter().map(|row| row.values[index]).collect();
        for (_, value) in parameter.values.iter().enumerate().filter(|(value, _)| !used.contains(value)) {
            worked.warn(format!("The constraints never let {name} be {}.", quoted(shown(value.name))));
        }
    }
}
