//! Cases from conditions and their outcomes, whether a table or a cause-effect graph gave them.

use indexmap::IndexMap;
use itertools::Itertools;

use super::script::{Script, excess, key};
use crate::aids::source::Line;
use crate::aids::worked::{Generated, Worked};
use crate::error::Result;
use crate::methods::decisions::examples;
use crate::methods::decisions::space::{Pattern, Space};
use crate::text::counted;

#[derive(Debug, Default)]
pub struct Settings {
    pub script: Script,
    /// Whether to cover conditions by MC/DC rather than rules.
    pub mcdc: bool,
}

impl Settings {
    /// Whether the line was a setting.
    pub fn read(&mut self, line: Line) -> Result<bool> {
        match line.setting("cover").map(key).as_deref() {
            None => return self.script.read(line),
            Some("rules") => self.mcdc = false,
            Some("conditions" | "mc/dc" | "mcdc") => self.mcdc = true,
            Some(_) => return Err(line.fault("Write “cover: rules” or “cover: conditions”.")),
        }
        Ok(true)
    }
}

#[derive(Debug)]
pub struct Condition {
    pub name: String,
    /// What a step calls it.
    pub text: String,
    pub values: Vec<String>,
}

impl Condition {
    /// "No" is first, so that a case leaves out what it does not need.
    pub fn yes_or_no(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), values: vec!["no".into(), "yes".into()] }
    }

    fn cell(&self, values: &[usize]) -> String {
        if values.is_empty() {
            "-".into()
        } else {
            values.iter().map(|&value| &self.values[value]).join(" or ")
        }
    }
}

#[derive(Debug)]
pub struct Logic {
    pub settings: Settings,
    pub conditions: Vec<Condition>,
    pub space: Space,
    pub actions: Vec<String>,
    /// The actions of each outcome.
    pub outcomes: Vec<Vec<usize>>,
    /// The outcome of each combination that is permitted and has one.
    pub grid: Vec<Option<u32>>,
}

impl Logic {
    /// Takes each rule with a permitted combination that it matches, which is tried unless another shows more.
    pub fn generate(&self, rules: &[(Pattern, usize)], worked: &mut Worked) {
        worked.goal_noun = if self.settings.mcdc { "MC/DC goal" } else { "rule" };
        if worked.obstacle.is_some() {
            return;
        }
        if self.settings.mcdc { self.cover_conditions(worked) } else { self.cover_rules(rules, worked) }
    }

    fn cover_rules(&self, rules: &[(Pattern, usize)], worked: &mut Worked) {
        let rules: IndexMap<_, _> = rules.iter().map(|(when, example)| (when, *example)).collect();
        worked.obstacle = excess(rules.len(), "Add the line “cover: conditions”, or split the model.");
        if worked.obstacle.is_some() {
            return;
        }
        let rules = rules.into_iter().collect_vec();
        for (&(when, _), example) in rules.iter().zip(examples::choose(&self.space, &self.grid, &rules)) {
            let covers = rules.iter().positions(|(rule, _)| self.space.matches(rule, example)).collect();
            worked.goals.push(self.describe(when));
            worked.cases.push(self.case(when, example, covers));
        }
        worked.say(format!("{}, one for each rule.", counted(rules.len(), "case")));
    }

    pub(super) fn case(&self, when: &Pattern, example: usize, covers: Vec<usize>) -> Generated {
        let cells = self.conditions.iter().zip(when).filter(|(_, cell)| !cell.is_empty());
        let meaning = cells.map(|(condition, cell)| {
            let values = cell.iter().map(|&value| key(&condition.values[value]));
            format!("{}\t{}", key(&condition.name), values.sorted().join("\t"))
        });
        let identity = format!("when\n{}", meaning.sorted().join("\n"));
        let given = self.conditions.iter().zip(self.space.values(example));
        let inputs =
            given.map(|(condition, value)| format!("{}: {}", condition.text, condition.values[value]));
        let title = format!("{} → {}", self.describe(when), self.outcome(example, "; "));
        self.settings.script.case(
            identity,
            &title,
            &inputs.collect_vec(),
            &self.outcome(example, "\n"),
            covers,
        )
    }

    pub(super) fn actions_at(&self, combination: usize) -> &[usize] {
        self.grid[combination].map_or(&[], |outcome| &self.outcomes[outcome as usize])
    }

    pub fn outcome(&self, combination: usize, separator: &str) -> String {
        self.actions_at(combination).iter().map(|&action| &self.actions[action]).join(separator)
    }

    pub fn describe(&self, when: &Pattern) -> String {
        let cells = self.conditions.iter().zip(when).filter(|(_, cell)| !cell.is_empty());
        let text =
            cells.map(|(condition, cell)| format!("{}: {}", condition.name, condition.cell(cell))).join(", ");
        if text.is_empty() { "Any inputs".into() } else { text }
    }

    pub fn exactly(&self, combination: usize) -> Pattern {
        self.space.values(combination).map(|value| vec![value]).collect()
    }

    /// Adds a table whose rows each have a name, a cell for each condition, and a last cell.
    pub fn tabulate(
        &self,
        worked: &mut Worked,
        caption: &str,
        [first, last]: [&str; 2],
        rows: impl Iterator<Item = (String, Pattern, String)>,
    ) {
        let names = self.conditions.iter().map(|condition| condition.name.as_str());
        let rows = rows.map(|(name, when, end)| {
            let cells = self.conditions.iter().zip(&when).map(|(condition, cell)| condition.cell(cell));
            [name].into_iter().chain(cells).chain([end]).collect_vec()
        });
        worked.tabulate(caption, [first].into_iter().chain(names).chain([last]), rows);
    }
}
