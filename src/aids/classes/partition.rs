//! An input's classes, and the values that are to be tried.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::input::{Input, Kind, Stated};
use super::language::Model;
use super::ranges;
use crate::aids::decisions::script::key;
use crate::aids::source::fault_at;
use crate::error::Result;
use crate::text::quoted;

const MAX_MUSTS: usize = 20;

#[derive(Debug)]
pub struct Class {
    pub name: String,
    pub valid: bool,
    /// It may be empty.
    pub outcome: String,
    pub line: usize,
}

#[derive(Debug)]
pub struct Value {
    /// What a title calls it.
    pub name: String,
    /// What a step calls it.
    pub text: String,
    /// One invalid class, or one or more valid ones.
    pub classes: Vec<usize>,
    pub boundary: bool,
}

#[derive(Debug, Default)]
pub struct Partition {
    pub name: String,
    pub classes: Vec<Class>,
    pub valid: Vec<Value>,
    pub invalid: Vec<Value>,
}

impl Partition {
    pub fn new(model: &Model, kind: Kind, input: &Input) -> Result<Self> {
        let mut partition = Self { name: input.name.clone(), ..Default::default() };
        if let Kind::Ordered(scale) = kind {
            ranges::divide(model, scale, input, &mut partition)?;
        }
        for Stated { what, outcome, line } in &input.members {
            let class = partition.class(shown(what), true, outcome, *line);
            partition.add(shown(what), vec![class]);
        }
        partition.add_musts(input)?;
        for Stated { what, outcome, line } in &input.invalid {
            let outcome = if outcome.is_empty() { &input.otherwise } else { outcome };
            let class = partition.class(shown(what), false, outcome, *line);
            partition.add(shown(what), vec![class]);
        }
        if kind == Kind::Set && input.invalid.is_empty() && !input.closed {
            let class = partition.class("anything else".into(), false, &input.otherwise, input.line);
            let members = input.members.iter().map(|member| shown(&member.what)).join(", ");
            partition.add(format!("anything but {members}"), vec![class]);
        }
        partition.check(kind, input).map(|()| partition)
    }

    fn add_musts(&mut self, input: &Input) -> Result<()> {
        if let Some(extra) = input.musts.get(MAX_MUSTS) {
            return Err(fault_at(extra.line, format!("Give an input at most {MAX_MUSTS} rules.")));
        }
        let kept = input
            .musts
            .iter()
            .map(|must| self.class(must.what.rule.clone(), true, "", must.line))
            .collect_vec();
        for Stated { what, outcome, line } in &input.musts {
            let mut classes = kept.clone();
            // Each example has a valid length, so that the invalid one breaks only its own rule.
            for example in [&what.invalid, &what.valid].into_iter().filter(|_| !input.ranges.is_empty()) {
                let length = example.chars().count().into();
                let Some(range) = input.ranges.iter().position(|range| range.what.holds(length)) else {
                    return Err(fault_at(*line, format!("Give {} a length that is valid.", quoted(example))));
                };
                classes = kept.iter().copied().chain([range]).collect();
            }
            if !self.valid.iter().any(|value| value.name == quoted_whole(&what.valid)) {
                self.add(quoted_whole(&what.valid), classes);
            }
            let outcome = if outcome.is_empty() { &input.otherwise } else { outcome };
            let class = self.class(format!("breaks “{}”", what.rule), false, outcome, *line);
            self.add(quoted_whole(&what.invalid), vec![class]);
        }
        Ok(())
    }

    fn check(&self, kind: Kind, input: &Input) -> Result<()> {
        if self.valid.is_empty() {
            let wanted = if kind == Kind::Set { "its members" } else { "a “must” rule" };
            return Err(fault_at(input.line, format!("List {wanted} below this input.")));
        }
        let (mut names, mut values) = (BTreeSet::new(), BTreeSet::new());
        // Letter case counts in a value, since "gb" may be there to test whether "GB" is needed.
        let bare = |value: &Value| value.name.trim_matches(['“', '”']).to_owned();
        let twice = self.valid.iter().chain(&self.invalid).find(|value| !values.insert(bare(value)));
        let twice = twice.map(|value| &self.classes[value.classes[0]]);
        match twice
            .or_else(|| self.classes.iter().find(|class| class.valid && !names.insert(key(&class.name))))
        {
            Some(class) => Err(fault_at(
                class.line,
                format!("{} repeats a class or value. Change it.", quoted(&class.name)),
            )),
            None => Ok(()),
        }
    }

    pub fn class(&mut self, name: String, valid: bool, outcome: &str, line: usize) -> usize {
        self.classes.push(Class { name, valid, outcome: outcome.into(), line });
        self.classes.len() - 1
    }

    fn add(&mut self, name: String, classes: Vec<usize>) {
        self.push(Value { text: name.clone(), name, classes, boundary: false });
    }

    pub fn push(&mut self, value: Value) {
        if self.classes[value.classes[0]].valid { self.valid.push(value) } else { self.invalid.push(value) }
    }
}

fn shown(value: &str) -> String {
    if value.is_empty() { "left empty".into() } else { value.into() }
}

fn quoted_whole(example: &str) -> String {
    if example.is_empty() { shown(example) } else { format!("“{example}”") }
}
