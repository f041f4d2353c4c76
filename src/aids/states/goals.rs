//! What there is to cover in a state model. Each goal has its own case: the shortest route to it, and then it.

use indexmap::IndexSet;

use super::arrows::Machine;
use super::machine::distinct;
use super::undefined::Undefined;
use super::words::title;
use crate::aids::worked::Generated;
use crate::methods::usage::graph::Routes;

#[derive(Clone, Copy, PartialEq)]
pub enum Cover {
    States,
    Transitions,
    Pairs,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    State(usize),
    Transition(usize),
    Pair(usize, usize),
    /// A state and an event.
    Undefined(usize, usize),
}

pub struct Model<'a> {
    pub machine: Machine<'a>,
    pub routes: Routes,
    pub undefined: Undefined,
}

impl Model<'_> {
    pub fn reached_states(&self) -> impl Iterator<Item = usize> {
        (0..self.machine.states.len()).filter(|&state| self.routes.reach(state))
    }

    /// In the order of their lines.
    pub fn reached_transitions(&self) -> Vec<usize> {
        let mut arcs: Vec<_> =
            self.reached_states().flat_map(|state| self.machine.graph.leaving[state].clone()).collect();
        arcs.sort_by_key(|&arc| self.machine.transitions[arc].line.number);
        arcs
    }

    pub fn after(&self, arc: usize) -> &[usize] {
        &self.machine.graph.leaving[self.machine.transitions[arc].to]
    }

    pub fn goals(&self, cover: Cover) -> impl Iterator<Item = Goal> {
        let (arcs, ends) = (self.reached_transitions(), &self.machine.graph.arcs);
        let chosen: Box<dyn Iterator<Item = Goal>> = match cover {
            Cover::States => Box::new(self.reached_states().map(Goal::State)),
            Cover::Transitions => Box::new(arcs.into_iter().map(Goal::Transition)),
            Cover::Pairs => {
                // A transition from the start to a dead end can be in no pair, and still needs a test.
                let entered: IndexSet<usize> = arcs.iter().map(|&arc| ends[arc].1).collect();
                Box::new(arcs.into_iter().flat_map(move |arc| {
                    let alone = self.after(arc).is_empty() && !entered.contains(&ends[arc].0);
                    let pairs = self.after(arc).iter().map(move |&next| Goal::Pair(arc, next));
                    pairs.chain(alone.then_some(Goal::Transition(arc)))
                }))
            }
        };
        chosen.chain(self.undefined.tried().map(|(state, event)| Goal::Undefined(state, event)))
    }

    pub fn name(&self, goal: Goal) -> String {
        let Machine { states, transitions, .. } = &self.machine;
        match goal {
            Goal::State(state) => format!("Reach {}", states[state]),
            Goal::Transition(arc) => self.machine.name(arc),
            Goal::Pair(first, second) => {
                let (a, b) = (&transitions[first], &transitions[second]);
                format!(
                    "{} → {} → {}: {}, then {}",
                    states[a.from], states[a.to], states[b.to], a.action, b.action
                )
            }
            Goal::Undefined(state, event) => {
                format!("Not allowed in {}: {}", states[state], self.undefined.events[event])
            }
        }
    }

    /// The transitions that the goal's case takes. None for the start state, if other cases cover it.
    pub fn walk(&self, goal: Goal) -> Option<Vec<usize>> {
        let Machine { graph, start, .. } = &self.machine;
        let through = |arcs: &[usize]| [&self.routes.to(graph.arcs[arcs[0]].0), arcs].concat();
        match goal {
            Goal::State(state) if state == *start => {
                (self.reached_states().count() == 1).then(|| through(&graph.leaving[state][..1]))
            }
            Goal::State(state) | Goal::Undefined(state, _) => Some(self.routes.to(state)),
            Goal::Transition(arc) => Some(through(&[arc])),
            Goal::Pair(first, second) => Some(through(&[first, second])),
        }
    }

    pub fn case(&self, goal: Goal, walk: &[usize], goals: &IndexSet<Goal>) -> Generated {
        let Machine { states, transitions, start, .. } = &self.machine;
        let mut case = self.machine.case(walk);
        case.title = title(&self.name(goal));
        case.identity = match goal {
            Goal::State(state) => format!("state {}", states.keys()[state]),
            Goal::Transition(arc) => format!("transition {}", transitions[arc].identity),
            Goal::Pair(a, b) => format!("pair {} / {}", transitions[a].identity, transitions[b].identity),
            Goal::Undefined(state, event) => {
                let events = &self.undefined.events;
                case.steps.push(self.machine.step(
                    &events[event],
                    self.undefined.result((state, event)),
                    state,
                ));
                format!("undefined {}: {}", states.keys()[state], events.keys()[event])
            }
        };
        let taken = walk.iter().flat_map(|&arc| [Goal::Transition(arc), Goal::State(transitions[arc].to)]);
        let pairs = walk.array_windows().map(|&[first, second]| Goal::Pair(first, second));
        let met = [Goal::State(*start), goal].into_iter().chain(taken).chain(pairs);
        case.covers = vec![distinct(met.filter_map(|met| goals.get_index_of(&met)))];
        case
    }
}
