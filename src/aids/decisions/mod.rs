//! Decision tables: checked, and turned into a case for each rule or a short MC/DC suite.

mod cells;
mod columns;
mod layout;
mod mcdc;
mod review;
pub(super) mod script;
pub(super) mod suite;
mod table;
#[cfg(test)]
mod tests;

use self::review::Review;
use self::suite::Logic;
use super::source;
use super::worked::Worked;
use crate::error::Result;
use crate::methods::decisions::findings::{self, Finding};
use crate::methods::decisions::space::Space;
use crate::text::quoted;

pub const EXAMPLE: &str = include_str!("example.txt");
pub const HELP: &str = include_str!("help.md");

pub fn work(model: &str) -> Result<Worked> {
    let mut notes = Worked::default();
    let table = table::read(model, &mut notes)?;
    let sizes = table.conditions.iter().map(|condition| condition.values.len());
    let space = Space::new(sizes.collect()).map_err(source::fault)?;
    let findings = findings::examine(&space, &table.rules, &table.forbidden).map_err(source::fault)?;
    let grid = findings.iter().map(|finding| match *finding {
        Finding::Fine(rule) | Finding::Redundant(rule, _) => Some(table.rules[rule].outcome as u32),
        _ => None,
    });
    let actions: Vec<String> = table.actions.into_values().collect();
    let outcomes = table.outcomes.into_iter().map(|outcome| {
        let mut outcome = Vec::from_iter(outcome);
        // In an order that does not depend on which rule comes first.
        outcome.sort_by_key(|&action| &actions[action]);
        outcome
    });
    let (outcomes, grid) = (outcomes.collect(), grid.collect());
    let logic =
        Logic { settings: table.settings, conditions: table.conditions, space, actions, outcomes, grid };

    let mut worked = Worked::default();
    let review = Review { logic: &logic, rules: &table.rules, places: &table.places, findings: &findings };
    review.report(&mut worked);
    worked.remarks.extend(notes.remarks);
    for name in table.unused {
        worked.warn(format!("No rule gives {} a value, so it is left out.", quoted(&name)));
    }
    for lone in logic.conditions.iter().filter(|condition| condition.values.len() == 1) {
        let name = &lone.name;
        worked.warn(format!("{} has one value. List them all on a line “values {name}:”.", quoted(name)));
    }
    let examples = review.examples(&mut worked);
    logic.generate(&examples, &mut worked);
    Ok(worked)
}
