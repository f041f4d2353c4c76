//! Reads a decision table.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::cells::{self, Cell, Cells};
use super::script::{after, entries, key, phrase};
use super::suite::{Condition, Settings};
use super::{columns, layout};
use crate::aids::source::{self, Line};
use crate::aids::worked::Worked;
use crate::error::Result;
use crate::methods::decisions::findings::Rule;
use crate::methods::decisions::space::Pattern;
use crate::text::quoted;

type Declared<'a> = BTreeMap<String, (Line<'a>, Vec<String>)>;

#[derive(Debug, Default)]
pub struct Table {
    pub settings: Settings,
    pub conditions: Vec<Condition>,
    /// The conditions that no rule gives a value.
    pub unused: Vec<String>,
    pub rules: Vec<Rule>,
    /// Where each rule is, such as "line 4".
    pub places: Vec<String>,
    pub forbidden: Vec<Pattern>,
    /// Each as it was first written, by its key.
    pub actions: IndexMap<String, String>,
    pub outcomes: IndexSet<BTreeSet<usize>>,
}

pub fn read(model: &str, worked: &mut Worked) -> Result<Table> {
    let (mut table, mut declared) = (Table::default(), Declared::new());
    let (mut rows, comments) = layout::hashed(model);
    for line in source::lines(model) {
        if let Some((name, values)) = after("values", line.text).and_then(|rest| rest.split_once(':')) {
            let values = entries(values).unique_by(|value| key(value)).map(|value| phrase(line, value));
            if declared.insert(key(name), (line, values.try_collect()?)).is_some() {
                return Err(line.fault("This condition already has a “values” line. Keep one of them."));
            }
        } else if !table.settings.read(line)? {
            rows.push(line);
        }
    }
    rows.sort_by_key(|line| line.number);
    let cells = cells::read(layout::untitled(&rows, worked)?, &comments)?;
    if cells.turned && !comments.is_empty() {
        let lines = comments.iter().map(|line| format!("line {}", line.number)).take(10).join(", ");
        worked.warn(format!("Rows that start with “#” are comments, and are left out: {lines}."));
    }
    let patterns = table.read_conditions(&cells, declared)?;
    for (row, when) in cells.rules.iter().zip(patterns) {
        table.read_rule(&cells, row, when)?;
    }
    Ok(table)
}

impl Table {
    fn read_conditions(&mut self, cells: &Cells, mut declared: Declared) -> Result<Vec<Pattern>> {
        let (mut patterns, mut names) = (vec![vec![]; cells.rules.len()], BTreeSet::new());
        for (index, &heading) in cells.headings[..cells.then].iter().enumerate() {
            if index == 0 && heading.is_any_of(&["", "#", "rule", "rules", "conditions"]) {
                continue;
            }
            if heading.text.is_empty() || !names.insert(key(heading.text)) {
                return Err(heading.fault("Give this condition a name of its own."));
            }
            let column = cells.rules.iter().map(|row| row[index]).collect_vec();
            let values = declared.remove(&key(heading.text)).map(|(_, values)| values);
            let (condition, matched) = columns::read(heading, &column, values)?;
            if condition.values.is_empty() {
                self.unused.push(condition.name);
            } else {
                self.conditions.push(condition);
                patterns.iter_mut().zip(matched).for_each(|(pattern, cell)| pattern.push(cell));
            }
        }
        if let Some((name, (line, _))) = declared.first_key_value() {
            return Err(
                line.fault(format!("No condition has the heading {}. Spell them alike.", quoted(name)))
            );
        }
        if self.conditions.is_empty() {
            return Err(
                cells.headings[0].fault("Put a condition before “then”, and give it a value in a rule.")
            );
        }
        Ok(patterns)
    }

    fn read_rule(&mut self, cells: &Cells, row: &[Cell], when: Pattern) -> Result<()> {
        let row_actions = &row[cells.then..];
        if row_actions.iter().any(|cell| cell.forbids()) {
            self.forbidden.push(when);
            return Ok(());
        }
        let mut actions = BTreeSet::new();
        for (heading, cell) in
            cells.headings[cells.then..].iter().zip(row_actions).filter(|it| !it.1.is_blank())
        {
            let name = after("then", heading.text).unwrap_or(heading.text);
            let action = match (name, cell.is_tick()) {
                ("", true) => return Err(cell.fault("Write what happens here, or in the heading.")),
                ("", false) => cell.text.into(),
                (name, true) => name.into(),
                (name, false) => format!("{name}: {}", cell.text),
            };
            let entry = self.actions.entry(key(&action));
            actions.insert(entry.index());
            entry.or_insert(action);
        }
        self.rules.push(Rule { when, outcome: self.outcomes.insert_full(actions).0 });
        let Cell { line, column, .. } = row[0];
        self.places.push(if cells.turned { format!("column {column}") } else { format!("line {line}") });
        Ok(())
    }
}
