//! Equivalence classes and boundary values.

mod input;
mod language;
mod packing;
mod partition;
mod ranges;
mod scale;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use serde_json::json;

use self::packing::{Packing, class_goal};
use self::partition::Partition;
use super::decisions::script::excess;
use super::worked::Worked;
use crate::error::Result;
use crate::text::{counted, quoted};

pub const EXAMPLE: &str = include_str!("example.txt");
pub const HELP: &str = include_str!("help.md");

/// With more cases than this, the coverage table lists their numbers in one column.
const MAX_COLUMNS: usize = 40;

pub fn work(model: &str) -> Result<Worked> {
    let model = language::read(model)?;
    let inputs: Vec<_> =
        model.inputs.iter().map(|(kind, input)| Partition::new(&model, *kind, input)).try_collect()?;
    let classes = inputs.iter().flat_map(|input| &input.classes);
    let [valid, invalid] =
        [true, false].map(|valid| classes.clone().filter(|class| class.valid == valid).count());
    let values = inputs.iter().flat_map(|input| input.valid.iter().chain(&input.invalid));
    let boundaries = values.filter(|value| value.boundary).count();
    let packed = inputs.iter().map(|input| input.valid.len()).max().unwrap_or(0);
    let single: usize = inputs.iter().map(|input| input.invalid.len()).sum();

    let mut worked = Worked { goal_noun: "test condition", ..Default::default() };
    worked.figures = json!({
        "valid_classes": valid, "invalid_classes": invalid, "boundary_values": boundaries,
        "valid_cases": packed, "invalid_cases": single,
    });
    worked.say(format!(
        "Classes: {valid} valid and {invalid} invalid, with {}.",
        counted(boundaries, "boundary value")
    ));
    worked.say(format!(
        "The valid values fit in {}, and the invalid ones take {single}.",
        counted(packed, "case")
    ));
    warn_of_mixed_results(&inputs, &mut worked);
    worked.tabulate(
        "Classes",
        ["Input", "Class", "Valid", "Values", "Result"],
        inputs.iter().flat_map(class_rows),
    );
    let packing = Packing::new(&model, &inputs);
    match excess(packed + single, "Draw fewer random values, or split the model.")
        .map_or_else(|| packing.cases(), Err)
    {
        Ok(cases) => worked.cases = cases,
        Err(obstacle) => worked.obstacle = Some(obstacle),
    }
    if !worked.cases.is_empty() {
        tabulate_coverage(&inputs, &packing, &mut worked);
    }
    worked.goals = packing.goals.into_iter().collect();
    Ok(worked)
}

fn warn_of_mixed_results(inputs: &[Partition], worked: &mut Worked) {
    let deciding =
        inputs.iter().filter(|input| input.classes.iter().any(|it| it.valid && !it.outcome.is_empty()));
    let names = deciding.map(|input| quoted(&input.name)).collect_vec();
    if names.len() > 1 {
        worked.warn(format!(
            "Valid classes of several inputs have their own results: {}. A step expects them together, even if \
             they contradict each other. If the result depends on several inputs, use a decision table.",
            names.join(", ")
        ));
    }
}

fn class_rows(input: &Partition) -> impl Iterator<Item = [String; 5]> {
    let values = input.valid.iter().chain(&input.invalid);
    let mut held =
        values.flat_map(|value| value.classes.iter().map(move |&it| (it, &value.name))).into_group_map();
    input.classes.iter().enumerate().map(move |(index, class)| {
        let values = held.remove(&index).unwrap_or_default().iter().join(", ");
        let valid = if class.valid { "yes" } else { "no" };
        [input.name.clone(), class.name.clone(), valid.into(), values, class.outcome.clone()]
    })
}

fn tabulate_coverage(inputs: &[Partition], packing: &Packing, worked: &mut Worked) {
    let (count, mut covering) = (worked.cases.len(), vec![vec![]; packing.goals.len()]);
    for (case, number) in worked.cases.iter().zip(1..) {
        case.covers.iter().flatten().for_each(|&goal| covering[goal].push(number));
    }
    let wide = count <= MAX_COLUMNS;
    let classes =
        inputs.iter().flat_map(|input| (0..input.classes.len()).map(move |class| class_goal(input, class)));
    let rows = classes.filter_map(|goal| {
        let cases = &covering[packing.goals.get_index_of(&goal)?];
        let mark = |number| String::from(if cases.contains(&number) { "✓" } else { "" });
        let cells = if wide { (1..=count).map(mark).collect() } else { vec![cases.iter().join(", ")] };
        Some([vec![goal], cells].concat())
    });
    let numbers =
        if wide { (1..=count).map(|number| number.to_string()).collect() } else { vec!["Cases".into()] };
    worked.tabulate("Classes by case", ["Class".into()].into_iter().chain(numbers), rows);
    let titles = worked.cases.iter().zip(1..).map(|(case, number)| [number.to_string(), case.title.clone()]);
    let titles = titles.collect_vec();
    worked.tabulate("Cases", ["Case", "Title"], titles);
}
