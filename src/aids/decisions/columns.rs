//! A condition's values, and those that each of its cells matches.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::cells::Cell;
use super::script::{entries, key};
use super::suite::Condition;
use crate::error::Result;
use crate::methods::decisions::space::MAX_VALUES;
use crate::text::quoted;

/// The condition has no values if none were declared and no cell names one.
pub fn read(
    heading: Cell,
    cells: &[Cell],
    declared: Option<Vec<String>>,
) -> Result<(Condition, Vec<Vec<usize>>)> {
    let values = declared.unwrap_or_else(|| {
        // Sorted, so that moving a rule changes no case.
        let used: BTreeMap<_, _> =
            cells.iter().rev().flat_map(named).map(|value| (key(value), value)).collect();
        used.into_values().map(String::from).collect()
    });
    if values.len() > MAX_VALUES {
        return Err(heading.fault(format!("Give this condition at most {MAX_VALUES} values.")));
    }
    let truths = values.iter().filter_map(|value| truth(value)).count();
    let is_yes_or_no = truths > 0 && truths == values.len();
    let mut condition = Condition::yes_or_no(heading.text, heading.text);
    if !is_yes_or_no {
        condition.values = values;
    }
    let known: BTreeMap<_, _> = condition.values.iter().map(|value| key(value)).zip(0..).collect();
    let matched = cells.iter().map(|cell| {
        let found = named(cell).map(|value| {
            let found = if is_yes_or_no { truth(value) } else { known.get(&key(value)).copied() };
            found.ok_or_else(|| {
                let (value, name) = (quoted(value), quoted(heading.text));
                cell.fault(format!(
                    "{value} is not a value of {name}. Correct it, or add it to the “values” line."
                ))
            })
        });
        found.process_results(|found| found.sorted().dedup().collect())
    });
    Ok((condition, matched.try_collect()?))
}

fn named<'a>(cell: &Cell<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    entries(if cell.is_blank() || cell.is_any_of(&["any"]) { "" } else { cell.text })
}

/// Such as "<18", "1-5", "65+" or "over 70".
pub fn is_like_a_range(value: &str) -> bool {
    let value = key(value);
    let number =
        |text: &str| text.trim().trim_matches(['$', '€', '£', '%']).replace(',', "").parse::<f64>().ok();
    let spans = |mark: &&str| {
        let ends = value
            .split_once(mark)
            .and_then(|(low, high)| number(low).zip(number(high.split_whitespace().next()?)));
        ends.is_some_and(|(low, high)| low < high)
    };
    let starts = [
        "under ",
        "over ",
        "below ",
        "above ",
        "up to ",
        "at least ",
        "at most ",
        "less than ",
        "more than ",
    ];
    let open = value.contains(['<', '>', '≤', '≥'])
        || starts.iter().any(|start| value.starts_with(start))
        || ["+", " or more", " or less"]
            .iter()
            .filter_map(|end| value.strip_suffix(end))
            .any(|rest| number(rest).is_some());
    open && value.contains(|mark: char| mark.is_ascii_digit()) || ["-", "–", "..", " to "].iter().any(spans)
}

pub fn truth(value: &str) -> Option<usize> {
    [["n", "no", "f", "false"], ["y", "yes", "t", "true"]]
        .iter()
        .position(|words| words.contains(&&*key(value)))
}
