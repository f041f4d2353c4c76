use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::methods::testing::{assert_near, assert_refused};

fn paths(exit: usize, edges: &[(usize, usize)]) -> Result<PathsAnswer> {
    let edges = edges.iter().map(|(from, to)| (from.to_string(), to.to_string())).collect();
    find(&PathsInput { entry: "0".into(), exit: exit.to_string(), edges })
}

/// By elimination modulo a prime, which can only understate it.
fn rank(mut rows: Vec<Vec<i64>>) -> usize {
    let mut rank = 0;
    while let Some(row) = rows.pop() {
        let Some(pivot) = row.iter().position(|&cell| cell != 0) else { continue };
        rank += 1;
        for other in &mut rows {
            let factor = other[pivot];
            other
                .iter_mut()
                .zip(&row)
                .for_each(|(cell, own)| *cell = (*cell * row[pivot] - own * factor) % 65_521);
        }
    }
    rank
}

/// `None` if a walk grows longer than any can without a loop.
fn count(edges: &[(usize, usize)], node: usize, exit: usize, room: usize) -> Option<u64> {
    let onward = edges
        .iter()
        .filter(|edge| edge.0 == node)
        .map(|edge| count(edges, edge.1, exit, room.checked_sub(1)?));
    Some(onward.sum::<Option<u64>>()? + u64::from(node == exit))
}

#[test]
fn the_baseline_takes_each_first_edge() {
    let answer = paths(2, &[(0, 1), (0, 2), (1, 2), (1, 2)]).unwrap();
    assert_eq!(answer.path_edges, [vec![0, 2], vec![1], vec![0, 3]]);
    assert_eq!((answer.paths[0].join(" "), answer.path_count), ("0 1 2".into(), Some(3.into())));
}

#[test]
fn a_vast_count_is_approximate_and_a_high_complexity_is_flagged() {
    let answer = paths(100, &Vec::from_iter((0..300).map(|edge| (edge / 3, edge / 3 + 1)))).unwrap();
    assert_near(answer.path_count.unwrap().as_f64().unwrap(), 3f64.powi(100), 1e-9);
    assert_eq!(answer.notes, ["The complexity is over 10."]);
}

#[test]
fn stray_nodes_are_refused() {
    assert_refused(paths(1, &[(0, 1), (2, 1)]), "edges: “2” cannot be reached");
    assert_refused(paths(1, &[(0, 1), (0, 2)]), "edges: “2” has no way");
    assert_refused(paths(0, &[(0, 0)]), "exit: Must differ");
    assert_refused(paths(1, &[]), "entry: ");
    assert_refused(paths(1, &[(0, 1); MAX_EDGES + 1]), "edges: Comes to");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_paths_are_a_basis(
        edges in prop::collection::vec((0..6usize, 0..6usize), 0..7)
            .prop_flat_map(|more| Just([more, (0..5).map(|node| (node, node + 1)).collect()].concat()).prop_shuffle())
    ) {
        let answer = paths(5, &edges).unwrap();
        for walk in &answer.path_edges {
            prop_assert_eq!(walk.iter().try_fold(0, |at, &edge| (edges[edge].0 == at).then_some(edges[edge].1)), Some(5));
        }
        let uses = |walk: &Vec<usize>| (0..edges.len()).map(|edge| walk.iter().filter(|&&own| own == edge).count() as i64).collect();
        prop_assert_eq!((answer.complexity, answer.paths.len()), (edges.len() - 4, edges.len() - 4));
        prop_assert_eq!(rank(answer.path_edges.iter().map(uses).collect()), answer.complexity);
        prop_assert_eq!(answer.path_count, count(&edges, 0, 5, 6).map(Number::from));
    }
}
