//! Turns an outcome for each combination into a few rules with don't-cares, by growing a decision tree.

use itertools::Itertools;

use super::space::{Pattern, Space};

/// Rules that between them match each combination with an outcome exactly once, each with the first that it
/// matches. They may also match combinations without an outcome.
pub fn reduce(space: &Space, outcomes: &[Option<u32>]) -> impl Iterator<Item = (Pattern, usize)> {
    // Every group stays in order of outcome.
    let all = (0..space.count).filter(|&each| outcomes[each].is_some()).sorted_by_key(|&each| outcomes[each]);
    let mut groups = vec![all.collect_vec()];
    std::iter::from_fn(move || {
        loop {
            let group = groups.pop()?;
            let (Some(&first), Some(&last)) = (group.first(), group.last()) else { continue };
            let varies = |condition| {
                let value = space.value(first, condition);
                space.sizes[condition] > 1
                    && group.iter().rev().any(|&each| space.value(each, condition) != value)
            };
            let conditions = 0..space.sizes.len();
            if outcomes[first] == outcomes[last] {
                let cell =
                    |condition| if varies(condition) { vec![] } else { vec![space.value(first, condition)] };
                return Some((conditions.map(cell).collect(), first));
            }
            let open = conditions.filter(|&condition| varies(condition)).collect_vec();
            let condition = best_split(space, outcomes, &group, &open)?;
            let mut parts = vec![vec![]; space.sizes[condition]];
            for &each in &group {
                parts[space.value(each, condition)].push(each);
            }
            groups.extend(parts);
        }
    })
}

/// Joins rules from different branches of the tree, where one more don't-care makes a rule take in others.
/// It needs all the rules that `reduce` gives.
pub fn join(rules: &mut Vec<(Pattern, usize)>, outcomes: &[Option<u32>]) {
    let apart = |a: &Pattern, b: &Pattern| {
        a.iter().zip(b).any(|(a, b)| a.first().zip(b.first()).is_some_and(|(a, b)| a != b))
    };
    let inside = |a: &Pattern, b: &Pattern| a.iter().zip(b).all(|(a, b)| b.is_empty() || a == b);
    let mut index = 0;
    while let Some((when, first)) = rules.get(index) {
        let mut wider = when.iter().positions(|cell| !cell.is_empty()).filter_map(|condition| {
            let mut wider = when.clone();
            wider[condition].clear();
            let met = rules.iter().positions(|(other, _)| !apart(other, &wider)).map(|at| {
                (outcomes[rules[at].1] == outcomes[*first] && inside(&rules[at].0, &wider)).then_some(at)
            });
            let met: Vec<usize> = met.collect::<Option<_>>()?;
            (met.len() > 1).then_some((wider, met))
        });
        let Some((wider, met)) = wider.next() else {
            index += 1;
            continue;
        };
        index = met[0];
        for &other in met[1..].iter().rev() {
            rules[index].1 = rules.remove(other).1.min(rules[index].1);
        }
        rules[index].0 = wider;
    }
}

/// The condition that leaves the purest parts, of those that change an outcome alone if any does.
fn best_split(space: &Space, outcomes: &[Option<u32>], group: &[usize], open: &[usize]) -> Option<usize> {
    let alike = group.chunk_by(|&a, &b| outcomes[a] == outcomes[b]).collect_vec();
    let scored = open.iter().map(|&condition| (purity(space, &alike, condition), condition));
    let ranked = scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, condition)| condition);
    ranked.into_iter().find_or_first(|&condition| {
        group.iter().any(|&each| {
            let mut line = space.line(each, condition).filter_map(|other| outcomes[other]);
            line.any(|outcome| Some(outcome) != outcomes[each])
        })
    })
}

/// Gini's measure, which is highest when each value of the condition has one outcome.
fn purity(space: &Space, alike: &[&[usize]], condition: usize) -> f64 {
    let mut parts = vec![(0u64, 0u64); space.sizes[condition]];
    let mut counts = vec![0; parts.len()];
    for &combinations in alike {
        for &each in combinations {
            counts[space.value(each, condition)] += 1;
        }
        for ((squares, size), count) in parts.iter_mut().zip(&mut counts) {
            (*squares, *size, *count) = (*squares + *count * *count, *size + *count, 0);
        }
    }
    parts.iter().map(|&(squares, size)| squares as f64 / size.max(1) as f64).sum()
}
