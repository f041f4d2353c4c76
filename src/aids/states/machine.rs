//! What state and usage models both make of their transitions: a picture, and cases from walks.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::arrows::{Machine, Transition};
use super::words::key;
use crate::aids::worked::{CASE_LIMIT, Diagram, Generated};
use crate::text::quoted;

/// The most steps in all of a model's cases together.
pub const TOTAL_STEP_LIMIT: usize = 50_000;

/// Why there cannot be so many cases and steps, if there cannot.
pub fn excess(cases: usize, steps: usize) -> Option<String> {
    let counts = [(cases, CASE_LIMIT, "cases"), (steps, TOTAL_STEP_LIMIT, "steps in all")];
    let (count, limit, noun) = counts.into_iter().find(|(count, limit, _)| count > limit)?;
    Some(format!("This comes to {count} {noun}, and the limit is {limit}."))
}

pub fn distinct(goals: impl Iterator<Item = usize>) -> Vec<usize> {
    goals.collect::<BTreeSet<_>>().into_iter().collect()
}

impl Machine<'_> {
    pub fn name(&self, arc: usize) -> String {
        let Transition { from, to, action, .. } = &self.transitions[arc];
        format!("{} → {}: {action}", self.states[*from], self.states[*to])
    }

    pub fn dead_ends(&self) -> impl Iterator<Item = usize> {
        (0..self.states.len()).filter(|&state| self.graph.leaving[state].is_empty())
    }

    pub fn diagram(&self, label: impl Fn(usize) -> String) -> Diagram {
        let edges = self.graph.arcs.iter().enumerate().map(|(arc, &(from, to))| (from, to, label(arc)));
        let ends = std::iter::once(self.start).chain(self.dead_ends()).collect();
        Diagram { nodes: self.states.values().cloned().collect(), edges: edges.collect(), ends }
    }

    /// The groups of transitions that have a state and an event in common.
    pub fn alternatives(&self) -> impl Iterator<Item = Vec<&Transition<'_>>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for transition in &self.transitions {
            groups.entry((transition.from, key(&transition.event))).or_default().push(transition);
        }
        groups.into_values()
    }

    /// The alternatives that no conditions tell apart.
    pub fn ambiguities(&self) -> Vec<Vec<&Transition<'_>>> {
        let alike = |[a, b]: &[&Transition; 2]| {
            a.action == a.event || b.action == b.event || key(&a.action) == key(&b.action)
        };
        self.alternatives().filter(|group| group.array_windows().any(alike)).collect()
    }

    /// A step that should leave the system in `state`.
    pub fn step(&self, action: &str, result: Option<&str>, state: usize) -> (String, String) {
        let state = format!("The state is “{}”.", self.states[state]);
        (action.into(), result.map_or_else(|| state.clone(), |result| format!("{result}\n{state}")))
    }

    /// A case with the precondition and the steps of a walk from the start.
    pub fn case(&self, walk: &[usize]) -> Generated {
        let start = format!("Start in the state “{}”.", self.states[self.start]);
        let text = self.given.iter().cloned().chain([start]).collect::<Vec<_>>().join("\n");
        let arcs = walk.iter().map(|&arc| &self.transitions[arc]);
        let steps = arcs.map(|arc| self.step(&arc.action, arc.result.as_deref(), arc.to)).collect();
        Generated { text, steps, ..Generated::default() }
    }

    /// The place of an ambiguity, as the start of a sentence.
    pub fn ambiguity(&self, group: &[&Transition]) -> Option<String> {
        let [first, second, ..] = group else { return None };
        let (a, b) = (first.line.number, second.line.number);
        let (event, state) = (quoted(&first.event), quoted(&self.states[first.from]));
        Some(format!("Lines {} and {} both say what {event} does in {state}.", a.min(b), a.max(b)))
    }
}
