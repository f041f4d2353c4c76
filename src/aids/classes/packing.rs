//! Packs valid values into few cases, and gives each invalid value its own, so that no fault hides another.

use indexmap::IndexSet;
use itertools::Itertools;

use super::language::Model;
use super::partition::{Partition, Value};
use crate::aids::decisions::script::key;
use crate::aids::worked::Generated;
use crate::text::quoted;

pub struct Packing<'a> {
    model: &'a Model,
    inputs: &'a [Partition],
    pub goals: IndexSet<String>,
}

pub fn class_goal(input: &Partition, class: usize) -> String {
    let class = &input.classes[class];
    format!("{}: {} class {}", input.name, if class.valid { "valid" } else { "invalid" }, class.name)
}

fn boundary_goal(input: &Partition, value: &Value) -> Option<String> {
    value.boundary.then(|| format!("{}: boundary value {}", input.name, value.name))
}

impl<'a> Packing<'a> {
    pub fn new(model: &'a Model, inputs: &'a [Partition]) -> Self {
        let goals = inputs.iter().flat_map(|input| {
            let boundaries =
                input.valid.iter().chain(&input.invalid).filter_map(|value| boundary_goal(input, value));
            (0..input.classes.len()).map(|class| class_goal(input, class)).chain(boundaries)
        });
        Self { model, inputs, goals: goals.collect() }
    }

    /// The cases, or the obstacle to them.
    pub fn cases(&self) -> Result<Vec<Generated>, String> {
        let lead = self.inputs.iter().max_by_key(|input| (input.valid.len(), key(&input.name)));
        let valid =
            lead.into_iter().flat_map(|lead| (0..lead.valid.len()).map(move |row| self.valid(lead, row)));
        let invalid =
            self.inputs.iter().flat_map(|input| input.invalid.iter().map(move |it| self.invalid(input, it)));
        valid.chain(invalid).collect()
    }

    /// It is known by its value of the input that has the most, so it outlives changes to the others.
    fn valid(&self, lead: &Partition, row: usize) -> Result<Generated, String> {
        let values = self
            .inputs
            .iter()
            .map(|input| (input, input.valid.get(row).unwrap_or(usual(input))))
            .collect_vec();
        let outcomes = values
            .iter()
            .flat_map(|(input, value)| value.classes.iter().map(|&it| &input.classes[it].outcome));
        let expected = [&self.model.if_valid]
            .into_iter()
            .chain(outcomes)
            .filter(|it| !it.is_empty())
            .unique()
            .join("\n");
        if expected.is_empty() {
            let line = lead.classes[lead.valid[row].classes[0]].line;
            return Err(format!(
                "Say what valid input does: add a line “if valid:”, or “->” and a result on line {line}."
            ));
        }
        let tried = values.iter().filter(|(input, _)| row < input.valid.len());
        let title = format!(
            "Valid: {}",
            tried.map(|(input, value)| format!("{} {}", input.name, value.name)).join(", ")
        );
        let covers = values.iter().flat_map(|(input, value)| self.covers(input, value)).collect();
        let inputs = values.iter().map(|(input, value)| entry(input, value)).collect_vec();
        Ok(self.model.script.case(identity(lead, &lead.valid[row]), &title, &inputs, &expected, covers))
    }

    /// It does not count for the valid classes of its other inputs, which may never be looked at.
    fn invalid(&self, input: &Partition, value: &Value) -> Result<Generated, String> {
        let class = &input.classes[value.classes[0]];
        let Some(expected) = [&class.outcome, &self.model.if_invalid].into_iter().find(|it| !it.is_empty())
        else {
            return Err(format!(
                "Say what happens when {} is {}: add a line “if invalid:”, or “otherwise ->” and a result below line {}.",
                quoted(&input.name),
                value.name,
                class.line,
            ));
        };
        let reason = if class.name == value.name { String::new() } else { format!(" ({})", class.name) };
        let title = format!("Invalid: {} {}{reason}", input.name, value.name);
        let inputs =
            self.inputs.iter().map(|it| entry(it, if it.name == input.name { value } else { usual(it) }));
        let covers = self.covers(input, value);
        Ok(self.model.script.case(identity(input, value), &title, &inputs.collect_vec(), expected, covers))
    }

    fn covers(&self, input: &Partition, value: &Value) -> Vec<usize> {
        let goals =
            value.classes.iter().map(|&class| class_goal(input, class)).chain(boundary_goal(input, value));
        goals.filter_map(|goal| self.goals.get_index_of(&goal)).collect()
    }
}

/// The value that an input has while others are tried: the example of a rule if it has one, else its first.
fn usual(input: &Partition) -> &Value {
    input.valid.iter().find(|value| value.classes.len() > 1).unwrap_or(&input.valid[0])
}

fn entry(input: &Partition, value: &Value) -> String {
    format!("{}: {}", input.name, value.text)
}

fn identity(input: &Partition, value: &Value) -> String {
    let validity = if input.classes[value.classes[0]].valid { "valid" } else { "invalid" };
    format!("{validity}\n{}\n{}", key(&input.name), value.name)
}
