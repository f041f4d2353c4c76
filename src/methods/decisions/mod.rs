//! Decision tables: which combinations no rule covers, and which ones several do.

pub mod examples;
pub mod findings;
pub mod independence;
pub mod reduction;
pub mod space;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::findings::{Finding, MAX_RULES, Rule};
use self::space::{Pattern, Space};
use super::check;
use crate::error::{Error, Result};
use crate::text::quoted;

const MAX_OFFENDERS: usize = 100;
const MAX_NAME: usize = 500;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DecisionsInput {
    /// The values of each condition.
    pub conditions: BTreeMap<String, Vec<String>>,
    pub rules: Vec<DecisionRule>,
    /// A combination that has all the values of an entry cannot occur.
    #[serde(default)]
    pub forbid: Vec<BTreeMap<String, String>>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DecisionRule {
    /// A condition that is left out may have any value.
    pub when: BTreeMap<String, String>,
    pub then: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct DecisionsAnswer {
    /// Those that are not forbidden.
    pub combinations: usize,
    pub uncovered: usize,
    pub contradictory: usize,
    pub redundant: usize,
    /// The first 100 of each kind.
    pub offenders: Vec<DecisionOffender>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DecisionOffender {
    /// `uncovered`, `contradictory` or `redundant`.
    pub kind: &'static str,
    pub combination: BTreeMap<String, String>,
    /// The rules that match it, counted from 0.
    pub rules: Vec<usize>,
}

pub fn examine(input: &DecisionsInput) -> Result<DecisionsAnswer> {
    let space = input.space()?;
    check::at_most("rules", input.rules.len() as u64, MAX_RULES as u64)?;
    check::at_most("forbid", input.forbid.len() as u64, MAX_RULES as u64)?;
    let (mut rules, mut outcomes) = (vec![], IndexSet::new());
    for (index, rule) in input.rules.iter().enumerate() {
        let (outcome, _) = outcomes.insert_full(BTreeSet::from_iter(&rule.then));
        rules.push(Rule { when: input.pattern(&format!("rules[{index}].when"), &rule.when)?, outcome });
    }
    let entries = input.forbid.iter().enumerate();
    let forbidden: Vec<_> =
        entries.map(|(at, entry)| input.pattern(&format!("forbid[{at}]"), entry)).try_collect()?;
    let findings =
        findings::examine(&space, &rules, &forbidden).map_err(|cause| Error::field("rules", cause))?;
    let combinations = findings.iter().filter(|&&finding| finding != Finding::Forbidden).count();
    let mut answer = DecisionsAnswer { combinations, ..Default::default() };
    for (combination, finding) in findings.into_iter().enumerate() {
        let (kind, count) = match finding {
            Finding::Forbidden | Finding::Fine(_) => continue,
            Finding::Uncovered => ("uncovered", &mut answer.uncovered),
            Finding::Contradictory(..) => ("contradictory", &mut answer.contradictory),
            Finding::Redundant(..) => ("redundant", &mut answer.redundant),
        };
        *count += 1;
        if *count <= MAX_OFFENDERS {
            let values = input.conditions.iter().zip(space.values(combination));
            answer.offenders.push(DecisionOffender {
                kind,
                combination: values.map(|((name, values), at)| (name.clone(), values[at].clone())).collect(),
                rules: rules.iter().positions(|rule| space.matches(&rule.when, combination)).collect(),
            });
        }
    }
    Ok(answer)
}

impl DecisionsInput {
    fn space(&self) -> Result<Space> {
        for (name, values) in &self.conditions {
            let short = values.iter().chain([name]).all(|text| text.chars().count() <= MAX_NAME);
            check::that(
                short,
                "conditions",
                format_args!("Keep names and values within {MAX_NAME} characters."),
            )?;
            let distinct = !values.is_empty() && values.iter().all_unique();
            check::that(distinct, format_args!("conditions.{name}"), "List one or more values, each once.")?;
        }
        Space::new(self.conditions.values().map(Vec::len).collect())
            .map_err(|why| Error::field("conditions", why))
    }

    fn pattern(&self, field: &str, given: &BTreeMap<String, String>) -> Result<Pattern> {
        if let Some(name) = given.keys().find(|name| !self.conditions.contains_key(*name)) {
            return Err(Error::field(field, format!("There is no condition {}.", quoted(name))));
        }
        let cell = |(name, values): (&String, &Vec<String>)| {
            let Some(value) = given.get(name) else { return Ok(vec![]) };
            let unknown =
                || Error::field(format!("{field}.{name}"), format!("There is no value {}.", quoted(value)));
            Ok(vec![values.iter().position(|known| known == value).ok_or_else(unknown)?])
        };
        self.conditions.iter().map(cell).collect()
    }
}
