//! The shortest suite of complete tests that uses every arc.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::chain::Chain;
use super::graph::Graph;

/// How often the suite takes each arc: a minimum-cost circulation, by successive shortest paths.
pub fn uses(chain: &Chain) -> Vec<usize> {
    let graph = closed(chain);
    let states = graph.leaving.len();
    let mut surplus = vec![0_isize; states];
    for &(from, to) in &graph.arcs {
        surplus[from] -= 1;
        surplus[to] += 1;
    }
    let mut flow = Flow {
        repeats: vec![0; graph.arcs.len()],
        potentials: vec![0; states],
        entering: graph.reversed().leaving,
        graph,
    };
    while let Some(source) = surplus.iter().position(|&left| left > 0) {
        let arrivals = flow.search(source);
        let short = (0..states).filter(|&state| surplus[state] < 0);
        let Some(sink) = short.min_by_key(|&state| flow.potentials[state]) else { break };
        let path = || std::iter::successors(arrivals[sink], |step| arrivals[step.from]);
        let undone = path().filter(|step| step.change < 0).map(|step| flow.repeats[step.arc]);
        let amount = undone.fold(surplus[source].min(-surplus[sink]), isize::min);
        path().for_each(|step| flow.repeats[step.arc] += step.change * amount);
        surplus[source] -= amount;
        surplus[sink] += amount;
    }
    flow.repeats[..chain.graph.arcs.len()].iter().map(|repeats| 1 + repeats.unsigned_abs()).collect()
}

/// The suite's tests, each as its arcs: an Euler tour by Hierholzer's method, cut at the returns.
pub fn suite(chain: &Chain, uses: &[usize]) -> Vec<Vec<usize>> {
    let (graph, back) = (closed(chain), uses.len());
    let endings = uses.iter().zip(&graph.arcs).filter(|(_, arc)| arc.1 == chain.end);
    let mut left = [uses, &[endings.map(|(count, _)| count).sum()]].concat();
    let mut choices: Vec<_> = graph.leaving.iter().map(|arcs| arcs.iter().copied().peekable()).collect();
    let (mut trail, mut tour) = (vec![back], vec![]);
    left[back] -= 1;
    while let Some(&last) = trail.last() {
        let choices = &mut choices[graph.arcs[last].1];
        while choices.next_if(|&arc| left[arc] == 0).is_some() {}
        if let Some(&arc) = choices.peek() {
            left[arc] -= 1;
            trail.push(arc);
        } else {
            tour.extend(trail.pop());
        }
    }
    tour.reverse();
    tour.split(|&arc| arc == back).skip(1).map(<[usize]>::to_vec).collect()
}

/// The chain's graph with one more arc, the last, which returns from the end to the start.
fn closed(chain: &Chain) -> Graph {
    Graph::new(chain.states.len(), [&chain.graph.arcs[..], &[(chain.end, chain.start)]].concat())
}

struct Flow {
    graph: Graph,
    entering: Vec<Vec<usize>>,
    /// For each arc, its uses after the first.
    repeats: Vec<isize>,
    /// For each state, its distance in the last search. Costs measured against these are never negative.
    potentials: Vec<isize>,
}

#[derive(Clone, Copy)]
struct Step {
    from: usize,
    arc: usize,
    /// 1 repeats the arc, and -1 takes a repeat back.
    change: isize,
}

impl Flow {
    /// The last step of the cheapest path to each state, by Dijkstra's method.
    fn search(&mut self, source: usize) -> Vec<Option<Step>> {
        let (arcs, states) = (&self.graph.arcs, self.potentials.len());
        let (mut distances, mut arrivals) = (vec![isize::MAX; states], vec![None; states]);
        distances[source] = 0;
        let mut waiting = BinaryHeap::from([Reverse((-self.potentials[source], source))]);
        while let Some(Reverse((rank, from))) = waiting.pop() {
            if rank > distances[from] - self.potentials[from] {
                continue;
            }
            let forward = self.graph.leaving[from].iter().map(|&arc| (arc, arcs[arc].1, 1));
            let repeated = self.entering[from].iter().filter(|&&arc| self.repeats[arc] > 0);
            for (arc, to, change) in forward.chain(repeated.map(|&arc| (arc, arcs[arc].0, -1))) {
                let is_return = arc + 1 == arcs.len();
                let distance = distances[from] + if is_return { 0 } else { change };
                if distance < distances[to] {
                    (distances[to], arrivals[to]) = (distance, Some(Step { from, arc, change }));
                    waiting.push(Reverse((distance - self.potentials[to], to)));
                }
            }
        }
        self.potentials = distances;
        arrivals
    }
}
