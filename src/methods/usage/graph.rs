//! Numbered states and arcs, with loops and parallel arcs, and the shortest routes through them.

use std::collections::VecDeque;

#[derive(Debug)]
pub struct Graph {
    /// From and to.
    pub arcs: Vec<(usize, usize)>,
    /// For each state, its arcs in their order.
    pub leaving: Vec<Vec<usize>>,
}

/// A shortest route from one state to each that it reaches. Between equals, the earlier arcs win.
pub struct Routes {
    origin: usize,
    /// For each state, the last arc of its route and the state before.
    arrivals: Vec<Option<(usize, usize)>>,
}

impl Graph {
    pub fn new(states: usize, arcs: Vec<(usize, usize)>) -> Self {
        let mut leaving = vec![vec![]; states];
        for (arc, &(from, _)) in arcs.iter().enumerate() {
            leaving[from].push(arc);
        }
        Self { arcs, leaving }
    }

    pub fn reversed(&self) -> Self {
        Self::new(self.leaving.len(), self.arcs.iter().map(|&(from, to)| (to, from)).collect())
    }

    pub fn routes(&self, origin: usize) -> Routes {
        let mut routes = Routes { origin, arrivals: vec![None; self.leaving.len()] };
        let mut waiting = VecDeque::from([origin]);
        while let Some(state) = waiting.pop_front() {
            for &arc in &self.leaving[state] {
                let to = self.arcs[arc].1;
                if !routes.reach(to) {
                    routes.arrivals[to] = Some((arc, state));
                    waiting.push_back(to);
                }
            }
        }
        routes
    }
}

impl Routes {
    pub fn reach(&self, state: usize) -> bool {
        state == self.origin || self.arrivals[state].is_some()
    }

    /// The arcs of the route.
    pub fn to(&self, state: usize) -> Vec<usize> {
        let back = std::iter::successors(self.arrivals[state], |&(_, before)| self.arrivals[before]);
        let mut arcs: Vec<usize> = back.map(|(arc, _)| arc).collect();
        arcs.reverse();
        arcs
    }
}
