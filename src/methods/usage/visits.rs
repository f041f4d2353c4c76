//! The expected visits to each state, and the length of a test.
//!
//! States are eliminated one by one, as Grassmann, Taksar and Heyman do. That solves I − Q without
//! subtracting, so it needs no pivots and stays accurate where a loop is almost certain.

use super::graph::Graph;

#[derive(Debug)]
pub struct Visits {
    /// For each state, the mean number of visits in one test.
    pub per_test: Vec<f64>,
    pub mean_length: f64,
    pub variance: f64,
}

pub fn solve(graph: &Graph, probabilities: &[f64], start: usize, end: usize) -> Visits {
    // One more state, which is never eliminated, comes before the start and after the end.
    let outside = graph.leaving.len();
    let mut moves = vec![vec![0.0; outside + 1]; outside + 1];
    (moves[outside][start], moves[end][outside]) = (1.0, 1.0);
    let mut steps = vec![0.0; outside + 1];
    for (&(from, to), p) in graph.arcs.iter().zip(probabilities) {
        moves[from][to] += p;
        steps[from] = 1.0;
    }

    let mut onward = vec![0.0; outside];
    for state in 0..outside {
        let (done, rest) = moves.split_at_mut(state + 1);
        let exits = &done[state][state + 1..];
        onward[state] = exits.iter().sum();
        for (row, other) in rest.iter_mut().zip(state + 1..).filter(|(row, _)| row[state] > 0.0) {
            let through = row[state] / onward[state];
            row[state + 1..].iter_mut().zip(exits).for_each(|(p, exit)| *p += through * exit);
            steps[other] += through * steps[state];
        }
    }

    let (mut remaining, mut per_test) = (vec![0.0; outside + 1], vec![1.0; outside + 1]);
    for state in (0..outside).rev() {
        let later = || state + 1..=outside;
        let after: f64 = later().map(|to| moves[state][to] * remaining[to]).sum();
        let arrivals: f64 = later().map(|from| per_test[from] * moves[from][state]).sum();
        (remaining[state], per_test[state]) =
            ((steps[state] + after) / onward[state], arrivals / onward[state]);
    }
    per_test.truncate(outside);

    // Each step changes the expected length, and those changes are uncorrelated, so their variances add up.
    // This equals ((2M − I)τ)[start] − τ[start]², and cannot come out negative.
    let changes = graph.arcs.iter().zip(probabilities).map(|(&(from, to), p)| {
        let change = 1.0 + remaining[to] - remaining[from];
        per_test[from] * p * change * change
    });
    Visits { variance: changes.sum(), mean_length: remaining[start], per_test }
}
