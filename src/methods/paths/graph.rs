//! Walks through a graph in which every node lies between the entry and the exit. A walk is a list of edges.

use std::collections::VecDeque;
use std::iter::{once, successors};

use serde_json::Number;

/// A node that lies on no walk from the entry to the exit.
#[derive(Clone, Copy, Debug)]
pub enum Stray {
    Unreached(usize),
    Trapped(usize),
}

#[derive(Debug)]
pub struct FlowGraph {
    pub edges: Vec<(usize, usize)>,
    /// The edges out of each node, and into it.
    pub leaving: Vec<Vec<usize>>,
    pub entering: Vec<Vec<usize>>,
    pub entry: usize,
    exit: usize,
    /// Each node's usual edge towards the exit: its first, as far as that leads there.
    onward: Vec<Option<usize>>,
    /// The edge by which each node is reached with the fewest departures from the usual ones.
    arrival: Vec<Option<usize>>,
}

impl FlowGraph {
    pub fn new(nodes: usize, edges: Vec<(usize, usize)>, entry: usize, exit: usize) -> Result<Self, Stray> {
        let (mut leaving, mut entering) = (vec![vec![]; nodes], vec![vec![]; nodes]);
        for (edge, &(from, to)) in edges.iter().enumerate() {
            leaving[from].push(edge);
            entering[to].push(edge);
        }
        let onward = tree(exit, &entering, |edge| Some((edges[edge].0, leaving[edges[edge].0][0] == edge)));
        let arrival =
            tree(entry, &leaving, |edge| Some((edges[edge].1, onward[edges[edge].0] == Some(edge))));
        if let Some(node) = (0..nodes).find(|&node| node != entry && arrival[node].is_none()) {
            return Err(Stray::Unreached(node));
        }
        if let Some(node) = (0..nodes).rfind(|&node| node != exit && onward[node].is_none()) {
            return Err(Stray::Trapped(node));
        }
        Ok(Self { edges, leaving, entering, entry, exit, onward, arrival })
    }

    pub fn complexity(&self) -> usize {
        self.edges.len() + 2 - self.leaving.len()
    }

    /// `None` if there is a loop.
    pub fn path_count(&self) -> Option<Number> {
        let mut waiting: Vec<_> = self.entering.iter().map(Vec::len).collect();
        let mut counts = vec![0.0; waiting.len()];
        counts[self.entry] = 1.0;
        let mut ready = Vec::from_iter((waiting[self.entry] == 0).then_some(self.entry));
        while let Some(node) = ready.pop() {
            for to in self.leaving[node].iter().map(|&edge| self.edges[edge].1) {
                counts[to] += counts[node];
                waiting[to] -= 1;
                ready.extend((waiting[to] == 0).then_some(to));
            }
        }
        match counts[self.exit] {
            _ if waiting.iter().any(|&edges| edges > 0) => None,
            count if count <= (1u64 << 53) as f64 => Some((count as u64).into()),
            count => Number::from_f64(count),
        }
    }

    /// The baseline, then a walk for each edge that is not a usual one, with that edge. They are independent,
    /// since any other such edge in a walk is reached with fewer departures than its own.
    pub fn basis(&self) -> impl Iterator<Item = (Option<usize>, Vec<usize>)> {
        let flips =
            self.edges.iter().enumerate().filter(|&(edge, &(from, _))| self.onward[from] != Some(edge));
        let walks =
            flips.map(|(edge, &(from, to))| (Some(edge), [self.way_to(from), vec![edge], self.way_on(to)]));
        once((None, self.way_on(self.entry))).chain(walks.map(|(edge, parts)| (edge, parts.concat())))
    }

    /// From the entry.
    pub fn way_to(&self, node: usize) -> Vec<usize> {
        self.traced(&self.arrival, self.arrival[node])
    }

    /// To the exit.
    pub fn way_on(&self, node: usize) -> Vec<usize> {
        successors(self.onward[node], |&edge| self.onward[self.edges[edge].1]).collect()
    }

    /// Finds walks of at least one edge from `start` to any node, that pass only `open` nodes in between.
    pub fn ways_from<F: Fn(usize) -> bool>(
        &self,
        start: usize,
        open: F,
    ) -> impl Fn(usize) -> Option<Vec<usize>> {
        let passable = move |node| node == start || open(node);
        let arrival = tree(start, &self.leaving, |edge| {
            let (from, to) = self.edges[edge];
            passable(from).then_some((to, self.onward[from] == Some(edge)))
        });
        move |end| {
            let reached = |node: usize| node == start || arrival[node].is_some() && passable(node);
            let back = || self.entering[end].iter().copied().find(|&edge| reached(self.edges[edge].0));
            let last = if end == start { back() } else { arrival[end] };
            last.is_some().then(|| self.traced(&arrival, last))
        }
    }

    /// The nodes of a walk from the entry.
    pub fn visits(&self, walk: &[usize]) -> impl Iterator<Item = usize> {
        once(self.entry).chain(walk.iter().map(|&edge| self.edges[edge].1))
    }

    fn traced(&self, arrival: &[Option<usize>], last: Option<usize>) -> Vec<usize> {
        let mut walk: Vec<_> = successors(last, |&edge| arrival[self.edges[edge].0]).collect();
        walk.reverse();
        walk
    }
}

/// The edge that joins each node to `root` by the fewest edges that are not free. `follow` gives an edge's far
/// end, and whether it is free.
fn tree(
    root: usize,
    edges: &[Vec<usize>],
    follow: impl Fn(usize) -> Option<(usize, bool)>,
) -> Vec<Option<usize>> {
    let (mut joins, mut seen) = (vec![None; edges.len()], vec![false; edges.len()]);
    let mut queue = VecDeque::from([(root, None)]);
    while let Some((node, join)) = queue.pop_front() {
        if std::mem::replace(&mut seen[node], true) {
            continue;
        }
        joins[node] = join;
        for &edge in &edges[node] {
            match follow(edge) {
                Some((next, true)) => queue.push_front((next, Some(edge))),
                Some((next, false)) => queue.push_back((next, Some(edge))),
                None => {}
            }
        }
    }
    joins
}
