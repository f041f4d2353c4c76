//! Tells of a table's gaps, contradictions and redundancy.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use super::columns::is_like_a_range;
use super::suite::Logic;
use crate::aids::worked::{CASE_LIMIT, Worked};
use crate::methods::decisions::findings::{Finding, Rule};
use crate::methods::decisions::reduction::reduce;
use crate::methods::decisions::space::Pattern;
use crate::text::{counted, quoted};

pub struct Review<'a> {
    pub logic: &'a Logic,
    pub rules: &'a [Rule],
    pub places: &'a [String],
    pub findings: &'a [Finding],
}

impl Review<'_> {
    pub fn report(&self, worked: &mut Worked) {
        let count = |kind: fn(&Finding) -> bool| self.findings.iter().filter(|finding| kind(finding)).count();
        let combinations = count(|finding| *finding != Finding::Forbidden);
        let uncovered = count(|finding| *finding == Finding::Uncovered);
        let contradictory = count(|finding| matches!(finding, Finding::Contradictory(..)));
        let redundant = count(|finding| matches!(finding, Finding::Redundant(..)));
        worked.figures = json!({
            "rules": self.rules.len(), "combinations": combinations,
            "uncovered": uncovered, "contradictory": contradictory, "redundant": redundant,
        });
        let [combinations, gaps, clashes, repeats] =
            [combinations, uncovered, contradictory, redundant].map(|count| counted(count, "combination"));
        let ranged =
            self.logic.conditions.iter().filter(|it| it.values.iter().any(|value| is_like_a_range(value)));
        let ranged = ranged.map(|condition| quoted(&condition.name)).join(", ");
        let verdict = if uncovered + contradictory == 0 && ranged.is_empty() {
            " The table is complete and consistent."
        } else {
            ""
        };
        worked.say(format!("{} for {combinations}.{verdict}", counted(self.rules.len(), "rule")));
        if !ranged.is_empty() {
            worked.warn(format!(
                "The values of {ranged} look like ranges, but here they are only names, so overlaps and holes \
                 between them are not checked. Use classes and boundaries for ranges."
            ));
        }
        if contradictory > 0 {
            worked.warn(format!("Rules contradict each other in {clashes}."));
            worked.obstacle = self.overlaps(worked, true).map(|rules| {
                format!(
                    "The rules in {rules} match the same inputs, with different actions. Change one of them."
                )
            });
        }
        if uncovered > 0 {
            worked.warn(format!("No rule covers {gaps}. Add a rule for each gap, or mark it “impossible”."));
            self.gaps(worked);
        }
        if redundant > 0 {
            worked.say(format!("Rules repeat each other in {repeats}."));
            self.overlaps(worked, false);
        }
    }

    fn gaps(&self, worked: &mut Worked) {
        let permitted =
            self.findings.iter().map(|&finding| Some(finding).filter(|&it| it != Finding::Forbidden));
        let grid = permitted.map(|finding| Some(u32::from(finding? == Finding::Uncovered))).collect_vec();
        let gaps = reduce(&self.logic.space, &grid).filter(|&(_, first)| grid[first] == Some(1));
        let rows =
            gaps.zip(1..=CASE_LIMIT).map(|((when, _), number)| (number.to_string(), when, "No rule".into()));
        self.logic.tabulate(worked, "Gaps", ["Gap", "Outcome"], rows);
    }

    /// Shows an example for each two rules that disagree, or that agree, and names the first two.
    fn overlaps(&self, worked: &mut Worked, disagree: bool) -> Option<String> {
        let mut examples = BTreeMap::new();
        for (combination, finding) in self.findings.iter().enumerate() {
            if let (&Finding::Contradictory(a, b), true) | (&Finding::Redundant(a, b), false) =
                (finding, disagree)
            {
                examples.entry([a, b]).or_insert(combination);
            }
        }
        let names = |rules: &[usize; 2]| rules.iter().map(|&rule| &self.places[rule]).join(" and ");
        let rows = examples.iter().take(CASE_LIMIT).map(|(rules, &example)| {
            let outcomes = rules.iter().map(|&rule| &self.logic.outcomes[self.rules[rule].outcome]).dedup();
            let mut texts =
                outcomes.map(|actions| actions.iter().map(|&it| &self.logic.actions[it]).join("; "));
            (names(rules), self.logic.exactly(example), texts.join(" ≠ "))
        });
        self.logic.tabulate(
            worked,
            if disagree { "Contradictions" } else { "Overlaps" },
            ["Rules", "Outcome"],
            rows,
        );
        examples.keys().next().map(names)
    }

    /// Each rule that can apply, with a combination to try it: if possible, one that no other rule matches.
    pub fn examples(&self, worked: &mut Worked) -> Vec<(Pattern, usize)> {
        let (mut examples, mut dead, mut spare) = (vec![], vec![], vec![]);
        for (index, (rule, place)) in self.rules.iter().zip(self.places).enumerate() {
            let members = self.logic.space.members(&rule.when).into_iter();
            let permitted = members.filter(|&each| self.findings[each] != Finding::Forbidden);
            let Some(example) = permitted.find_or_first(|&each| self.findings[each] == Finding::Fine(index))
            else {
                dead.push(place);
                continue;
            };
            if self.logic.outcomes[rule.outcome].is_empty() {
                let cause =
                    || format!("The rule in {place} has no action. Write what should happen, under “then”.");
                worked.obstacle.get_or_insert_with(cause);
            }
            spare.extend(matches!(self.findings[example], Finding::Redundant(..)).then_some(place));
            examples.push((rule.when.clone(), example));
        }
        for (places, fault) in
            [(dead, "match only impossible combinations"), (spare, "add nothing to the others")]
        {
            if !places.is_empty() {
                worked.warn(format!("Rules that {fault}: {}.", places.iter().join(", ")));
            }
        }
        if examples.is_empty() {
            worked.obstacle =
                Some("No rule can apply. Add one that is not ruled out as “impossible”.".into());
        }
        examples
    }
}
