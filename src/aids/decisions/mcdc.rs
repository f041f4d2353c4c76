//! A short suite that shows each condition changing the outcome alone, and each action happening.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::script::excess;
use super::suite::Logic;
use crate::aids::worked::Worked;
use crate::methods::decisions::independence::{self, Pair};
use crate::text::{counted, quoted};

impl Logic {
    pub(super) fn cover_conditions(&self, worked: &mut Worked) {
        let pairs = independence::pairs(&self.space, &self.grid);
        // The goals of each chosen combination.
        let mut chosen = IndexMap::<usize, BTreeSet<usize>>::new();
        let mut shown = IndexSet::new();
        for &Pair { condition, sides } in &pairs {
            for side in sides {
                let (goal, _) = shown.insert_full((condition, self.space.value(side, condition)));
                chosen.entry(side).or_default().insert(goal);
            }
        }
        let mut actions: IndexSet<usize> =
            chosen.keys().flat_map(|&each| self.actions_at(each)).copied().collect();
        for each in (0..self.space.count).unique_by(|&each| self.grid[each]) {
            if self.actions_at(each).iter().any(|action| !actions.contains(action)) {
                actions.extend(self.actions_at(each));
                chosen.entry(each).or_default();
            }
        }
        worked.obstacle = excess(chosen.len(), "Split the model.");
        if worked.obstacle.is_some() {
            return;
        }
        worked.goals.extend(shown.iter().map(|&(condition, value)| {
            let condition = &self.conditions[condition];
            format!("Decides the outcome: {}: {}", condition.name, condition.values[value])
        }));
        worked.goals.extend(actions.iter().map(|&action| format!("Happens: {}", self.actions[action])));
        for (&each, goals) in &chosen {
            let happen = self.actions_at(each).iter().filter_map(|action| actions.get_index_of(action));
            let covers = goals.iter().copied().chain(happen.map(|action| shown.len() + action)).collect();
            worked.cases.push(self.case(&self.exactly(each), each, covers));
        }
        self.explain(&pairs, &chosen.into_keys().zip(1..).collect(), worked);
        self.warn_of_unshown(&shown, worked);
    }

    fn explain(&self, pairs: &[Pair], numbers: &BTreeMap<usize, usize>, worked: &mut Worked) {
        worked.say(format!(
            "MC/DC takes {}, and shows {} of {} changing the outcome alone.",
            counted(numbers.len(), "case"),
            pairs.iter().unique_by(|pair| pair.condition).count(),
            counted(self.conditions.len(), "condition"),
        ));
        let cases = numbers.iter().sorted_by_key(|(_, number)| **number);
        let rows =
            cases.map(|(&each, number)| (number.to_string(), self.exactly(each), self.outcome(each, "; ")));
        self.tabulate(worked, "Cases", ["Case", "Outcome"], rows);
        let rows = pairs.iter().map(|&Pair { condition, sides }| {
            let named = &self.conditions[condition];
            let cells = sides.into_iter().flat_map(|side| {
                let value = named.values[self.space.value(side, condition)].clone();
                [numbers[&side].to_string(), value, self.outcome(side, "; ")]
            });
            [named.name.clone()].into_iter().chain(cells).collect_vec()
        });
        let columns = ["Condition", "Case", "Value", "Outcome", "Other case", "Its value", "Its outcome"];
        worked.tabulate("Pairs that differ in one condition", columns, rows);
    }

    fn warn_of_unshown(&self, shown: &IndexSet<(usize, usize)>, worked: &mut Worked) {
        for (index, condition) in self.conditions.iter().enumerate() {
            let values = condition.values.iter().enumerate();
            let missing = values.filter(|(value, _)| !shown.contains(&(index, *value))).collect_vec();
            let what = match missing.len() {
                0 => continue,
                all if all == condition.values.len() => quoted(&condition.name),
                _ => format!(
                    "{} being {}",
                    quoted(&condition.name),
                    missing.iter().map(|it| it.1).join(" or ")
                ),
            };
            worked.warn(format!(
                "{what} cannot be shown to change the outcome alone: it makes no difference, or it cannot change \
                 unless another condition does."
            ));
        }
    }
}
