//! A usage model that has been checked and solved.

use indexmap::IndexSet;

use super::graph::Graph;
use super::visits::{self, Visits};
use super::{UsageAnswer, UsageArc, UsageInput};
use crate::text::quoted;

pub const MAX_STATES: usize = 500;
pub const MAX_ARCS: usize = 5_000;
/// How far from 1 the probabilities of a choice may add up to.
const TOLERANCE: f64 = 1e-6;
// Past this, rounding swamps the variance.
const MAX_MEAN_LENGTH: f64 = 1e18;

#[derive(Debug)]
pub struct Chain {
    pub states: IndexSet<String>,
    pub start: usize,
    pub end: usize,
    pub graph: Graph,
    /// For each arc, scaled so that those leaving a state add up to 1.
    pub probabilities: Vec<f64>,
    pub visits: Visits,
}

#[derive(Debug)]
pub enum Flaw {
    /// The field, and the cause.
    Field(&'static str, String),
    /// The arc's index, its field, and the cause.
    Arc(usize, &'static str, String),
}

impl Chain {
    pub fn new(input: &UsageInput) -> Result<Self, Flaw> {
        let mut states = IndexSet::new();
        let mut number = |name: &String| states.insert_full(name.clone()).0;
        let arcs: Vec<_> = input.arcs.iter().map(|arc| (number(&arc.from), number(&arc.to))).collect();
        for (count, limit, noun) in [(arcs.len(), MAX_ARCS, "arcs"), (states.len(), MAX_STATES, "states")] {
            if count > limit {
                return Err(Flaw::Field(
                    "arcs",
                    format!("There are {count} {noun}, and the limit is {limit}."),
                ));
            }
        }
        let find = |field, name: &String| {
            states
                .get_index_of(name)
                .ok_or_else(|| Flaw::Field(field, format!("No arc has the state {}.", quoted(name))))
        };
        let (start, end) = (find("start", &input.start)?, find("end", &input.end)?);
        let graph = Graph::new(states.len(), arcs);
        check_walks(input, &graph, start, end)?;
        let probabilities = probabilities(&input.arcs, &graph)?;
        let visits = visits::solve(&graph, &probabilities, start, end);
        if !(visits.mean_length <= MAX_MEAN_LENGTH && visits.variance.is_finite()) {
            let cause = "A test would almost never end. Raise the probabilities that lead to the end.";
            return Err(Flaw::Field("arcs", cause.into()));
        }
        Ok(Self { states, start, end, graph, probabilities, visits })
    }

    pub fn occupancy(&self, state: usize) -> f64 {
        self.visits.per_test[state] / (self.visits.mean_length + 1.0)
    }

    pub fn answer(&self, min_cover_steps: usize) -> UsageAnswer {
        let Visits { mean_length, variance, .. } = self.visits;
        let occupancy =
            self.states.iter().enumerate().map(|(state, name)| (name.clone(), self.occupancy(state)));
        UsageAnswer { mean_length, variance, occupancy: occupancy.collect(), min_cover_steps }
    }
}

/// Every state must lie on a walk from the start to the end.
fn check_walks(input: &UsageInput, graph: &Graph, start: usize, end: usize) -> Result<(), Flaw> {
    let (first, last) = (quoted(&input.start), quoted(&input.end));
    if let Some(&arc) = graph.leaving[end].first() {
        let cause = format!("No arc may leave the end, {last}. Let tests end in a state of their own.");
        return Err(Flaw::Arc(arc, "from", cause));
    }
    let (forward, backward) = (graph.routes(start), graph.reversed().routes(end));
    if let Some(arc) = graph.arcs.iter().position(|&(from, _)| !forward.reach(from)) {
        let name = quoted(&input.arcs[arc].from);
        return Err(Flaw::Arc(
            arc,
            "from",
            format!("{name} cannot be reached from {first}. Add an arc to it."),
        ));
    }
    if let Some(arc) = graph.arcs.iter().position(|&(_, to)| !backward.reach(to)) {
        let name = quoted(&input.arcs[arc].to);
        return Err(Flaw::Arc(
            arc,
            "to",
            format!("No walk leads from {name} to {last}. Add an arc that does."),
        ));
    }
    Ok(())
}

fn probabilities(arcs: &[UsageArc], graph: &Graph) -> Result<Vec<f64>, Flaw> {
    if let Some(arc) = arcs.iter().position(|arc| arc.p <= 0.0 || arc.p.is_nan()) {
        let cause = format!("The probability of {} must be more than 0.", quoted(&arcs[arc].label));
        return Err(Flaw::Arc(arc, "p", cause));
    }
    let sums: Vec<f64> = graph.leaving.iter().map(|out| out.iter().map(|&arc| arcs[arc].p).sum()).collect();
    let scaled = graph.arcs.iter().zip(arcs).enumerate().map(|(index, (&(from, _), arc))| {
        let sum = sums[from];
        if is_whole(sum) {
            return Ok(arc.p / sum);
        }
        Err(Flaw::Arc(index, "p", format!("The arcs leaving {} add up to {sum}, not 1.", quoted(&arc.from))))
    });
    scaled.collect()
}

/// Whether probabilities with this sum make a whole.
/// Three of 0.333333 do, though their sum rounds to just outside.
pub fn is_whole(sum: f64) -> bool {
    (sum - 1.0).abs() <= TOLERANCE + 1e-12
}
