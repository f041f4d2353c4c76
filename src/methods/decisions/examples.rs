//! The combination that tries a rule best: one in which its don't-cares hide the fewest of its conditions.

use itertools::Itertools;

use super::space::{Pattern, Space};

/// About the most outcomes that are looked up for all the rules. Past it, only a sample of combinations is tried.
const MAX_LOOKUPS: usize = 50_000_000;

/// Takes each rule with a combination that it matches. Gives for each a combination with the same outcome, in
/// which the most of the rule's own conditions change that outcome alone. The given one wins a tie.
pub fn choose(space: &Space, outcomes: &[Option<u32>], rules: &[(&Pattern, usize)]) -> Vec<usize> {
    let own = |when: &Pattern| when.iter().positions(|cell| !cell.is_empty()).collect_vec();
    let lookups =
        |when: &Pattern| space.width(when) * own(when).iter().map(|&it| space.sizes[it]).sum::<usize>();
    // An odd stride lets the last yes-or-no conditions vary.
    let stride = rules.iter().map(|(when, _)| lookups(when)).sum::<usize>().div_ceil(MAX_LOOKUPS) | 1;
    let best = |&(when, given): &(&Pattern, usize)| {
        let (own, outcome) = (own(when), outcomes[given]);
        let differs = |other: usize| outcomes[other].is_some() && outcomes[other] != outcome;
        let hidden = |each: usize| own.iter().filter(|&&it| !space.line(each, it).any(differs)).count();
        if hidden(given) == 0 {
            return given;
        }
        let members = space.members(when);
        let sample = members.iter().step_by(stride).chain(members.last()).copied();
        let permitted = sample.filter(|&each| outcomes[each] == outcome);
        [given].into_iter().chain(permitted).min_by_key(|&each| hidden(each)).unwrap_or(given)
    };
    rules.iter().map(best).collect()
}
