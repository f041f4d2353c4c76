use std::collections::{BTreeSet, VecDeque};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::methods::testing::{assert_near, assert_refused};

fn model(arcs: &[(usize, usize, f64)], end: usize) -> UsageInput {
    let arc = |&(from, to, p): &(usize, usize, f64)| UsageArc {
        from: from.to_string(),
        to: to.to_string(),
        label: "go".into(),
        p,
    };
    UsageInput { start: "0".into(), end: end.to_string(), arcs: arcs.iter().map(arc).collect() }
}

#[test]
fn a_loop_has_a_geometric_length_however_rarely_it_is_left() {
    for p in [0.2, 1e-14] {
        let answer = analyse(&model(&[(0, 0, 1.0 - p), (0, 1, p)], 1)).unwrap();
        assert_near(answer.mean_length, 1.0 / p, 1e-9);
        assert_near(answer.variance, (1.0 - p) / p / p, 1e-9);
        assert_near(answer.occupancy["1"], p / (1.0 + p), 1e-9);
        assert_eq!(answer.min_cover_steps, 2);
    }
}

#[test]
fn malformed_models_are_refused() {
    let refused = |arcs: &[_], start| assert_refused(analyse(&model(arcs, 1)), start);
    refused(&[], "start: No arc has");
    refused(&[(0, 2, 1.0)], "end: No arc has");
    refused(&[(0, 1, 0.9)], "arcs[0].p: The arcs leaving “0” add up to 0.9");
    refused(&[(0, 1, 1.0), (0, 1, 0.0)], "arcs[1].p: ");
    refused(&[(0, 1, 1.0), (1, 0, 1.0)], "arcs[1].from: No arc may leave");
    refused(&[(0, 1, 1.0), (2, 1, 1.0)], "arcs[1].from: “2” cannot be reached");
    refused(&[(0, 1, 0.5), (0, 2, 0.5)], "arcs[1].to: No walk");
    refused(&[(0, 0, 1.0), (0, 1, 1e-320)], "arcs: A test would almost never end");
    refused(&[(0, 1, 1.0); 5_001], "arcs: There are 5001 arcs");
    assert!(analyse(&model(&[(0, 1, 0.333333); 3], 1)).is_ok());
}

/// A line of states from the start to the end, with more arcs at random.
fn chains() -> impl Strategy<Value = Chain> {
    (1..6_usize, prop::collection::vec((0..60_usize, 0..60_usize), 0..7)).prop_map(|(end, more)| {
        let more = more.into_iter().map(|(from, to)| (from % end, to % (end + 1)));
        let arcs: Vec<_> = (0..end).map(|from| (from, from + 1)).chain(more).collect();
        let even = |from| 1.0 / arcs.iter().filter(|arc| arc.0 == from).count() as f64;
        Chain::new(&model(&arcs.iter().map(|&(from, to)| (from, to, even(from))).collect::<Vec<_>>(), end))
            .unwrap()
    })
}

/// A search through every state with every set of arcs used.
fn fewest_steps(chain: &Chain) -> usize {
    let (mut waiting, mut seen) = (VecDeque::from([(chain.start, 0_u32, 0)]), BTreeSet::new());
    loop {
        let (state, used, steps) = waiting.pop_front().unwrap();
        if state == chain.end && used.count_ones() as usize == chain.graph.arcs.len() {
            return steps;
        }
        for &arc in &chain.graph.leaving[if state == chain.end { chain.start } else { state }] {
            let (to, used) = (chain.graph.arcs[arc].1, used | 1 << arc);
            waiting.extend(seen.insert((to, used)).then_some((to, used, steps + 1)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_suite_covers_every_arc_and_none_is_shorter(chain in chains()) {
        let uses = cover::uses(&chain);
        let mut taken = vec![0; uses.len()];
        for test in cover::suite(&chain, &uses) {
            let mut state = chain.start;
            for arc in test {
                prop_assert_eq!(chain.graph.arcs[arc].0, state);
                state = chain.graph.arcs[arc].1;
                taken[arc] += 1;
            }
            prop_assert_eq!(state, chain.end);
        }
        prop_assert!(taken == uses && !taken.contains(&0));
        prop_assert_eq!(uses.iter().sum::<usize>(), fewest_steps(&chain));
    }

    #[test]
    fn the_statistics_are_those_of_following_every_walk(chain in chains()) {
        let states = chain.states.len();
        let (mut here, mut visits) = (vec![0.0; states], vec![0.0; states]);
        let (mut length, mut mean, mut square) = (0.0, 0.0, 0.0);
        here[chain.start] = 1.0;
        while here.iter().sum::<f64>() > 1e-12 {
            mean += length * here[chain.end];
            square += length * length * here[chain.end];
            visits.iter_mut().zip(&here).for_each(|(sum, p)| *sum += p);
            let mut next = vec![0.0; states];
            for (&(from, to), p) in chain.graph.arcs.iter().zip(&chain.probabilities) {
                next[to] += here[from] * p;
            }
            (here, length) = (next, length + 1.0);
        }
        assert_near(chain.visits.mean_length, mean, 1e-6);
        assert_near(chain.visits.variance + mean * mean, square, 1e-6);
        (0..states).for_each(|state| assert_near(chain.occupancy(state), visits[state] / (mean + 1.0), 1e-6));
    }
}
