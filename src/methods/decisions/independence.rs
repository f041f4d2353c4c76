//! MC/DC: pairs of combinations that differ in one condition and in their outcome.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;

use super::space::Space;

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub condition: usize,
    pub sides: [usize; 2],
}

/// Pairs that hold every value that any pair can, and that share combinations so as to need few.
pub fn pairs(space: &Space, outcomes: &[Option<u32>]) -> Vec<Pair> {
    let mut open = showable(space, outcomes);
    let (mut pairs, mut used, mut next) = (vec![], IndexSet::new(), 0);
    while let Some(&fresh) = open.values().next() {
        let from = used.get_index(next).copied().unwrap_or(fresh);
        used.insert(from);
        next += 1;
        for condition in 0..space.sizes.len() {
            let differs = |&other: &usize| outcomes[other].is_some() && outcomes[other] != outcomes[from];
            for other in space.line(from, condition).filter(differs) {
                let sides = [from, other];
                let shown = sides.map(|side| open.remove(&(condition, space.value(side, condition))));
                if shown.iter().any(Option::is_some) {
                    pairs.push(Pair { condition, sides });
                    used.insert(other);
                }
            }
        }
    }
    pairs.sort_by_key(|pair| pair.condition);
    pairs
}

/// For each condition and value that is in some pair, a combination that has it and is in one.
fn showable(space: &Space, outcomes: &[Option<u32>]) -> BTreeMap<(usize, usize), usize> {
    let mut found = BTreeMap::new();
    for (condition, &size) in space.sizes.iter().enumerate().filter(|(_, size)| **size > 1) {
        let mut witnesses = vec![None; size];
        for start in (0..space.count).filter(|&each| space.value(each, condition) == 0) {
            let line = space.line(start, condition);
            if !line.clone().filter_map(|each| outcomes[each]).all_equal() {
                for (witness, each) in witnesses.iter_mut().zip(line) {
                    *witness = witness.or(outcomes[each].map(|_| each));
                }
                if witnesses.iter().all(Option::is_some) {
                    break;
                }
            }
        }
        found.extend(
            witnesses.iter().enumerate().filter_map(|(value, &each)| Some(((condition, value), each?))),
        );
    }
    found
}
