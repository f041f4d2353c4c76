//! What the rules of a table make of each combination.

use super::space::{Pattern, Space};

pub const MAX_RULES: usize = 2_000;
const MAX_MATCHES: usize = 30_000_000;

#[derive(Clone, Debug)]
pub struct Rule {
    pub when: Pattern,
    /// Rules with the same set of actions have the same number.
    pub outcome: usize,
}

/// It holds the first rule that matches, and a later one that agrees or disagrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Forbidden,
    Uncovered,
    Fine(usize),
    Redundant(usize, usize),
    Contradictory(usize, usize),
}

/// One finding for each combination, or the limit that the rules pass.
pub fn examine(space: &Space, rules: &[Rule], forbidden: &[Pattern]) -> Result<Vec<Finding>, String> {
    if rules.len() + forbidden.len() > MAX_RULES {
        return Err(format!("Use at most {MAX_RULES} rules, counting those that forbid."));
    }
    let patterns = rules.iter().map(|rule| &rule.when).chain(forbidden);
    if patterns.map(|pattern| space.width(pattern)).sum::<usize>() > MAX_MATCHES {
        return Err(format!("The rules match over {MAX_MATCHES} times in all. Make them overlap less."));
    }
    let mut findings = vec![Finding::Uncovered; space.count];
    for combination in forbidden.iter().flat_map(|pattern| space.members(pattern)) {
        findings[combination] = Finding::Forbidden;
    }
    for (index, rule) in rules.iter().enumerate() {
        for combination in space.members(&rule.when) {
            findings[combination] = match findings[combination] {
                Finding::Uncovered => Finding::Fine(index),
                Finding::Fine(first) | Finding::Redundant(first, _)
                    if rules[first].outcome != rule.outcome =>
                {
                    Finding::Contradictory(first, index)
                }
                Finding::Fine(first) => Finding::Redundant(first, index),
                settled => settled,
            };
        }
    }
    Ok(findings)
}
