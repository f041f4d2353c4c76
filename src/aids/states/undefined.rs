//! The state-event pairs that no transition defines, and what the model says should happen in them.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::arrows::Machine;
use super::words::{Settings, key};
use crate::aids::source;
use crate::error::Result;
use crate::methods::usage::graph::Routes;

const MAX_EVENTS: usize = 500;

pub struct Undefined {
    /// Each name, by its key.
    pub events: IndexMap<String, String>,
    /// Each state and event. Only reachable states are here.
    pub pairs: Vec<(usize, usize)>,
    anywhere: Option<String>,
    by_state: Vec<Option<String>>,
    by_event: Vec<Option<String>>,
}

impl Undefined {
    pub fn read(machine: &Machine, routes: &Routes, settings: &mut Settings) -> Result<Self> {
        let (mut events, mut defined) = (IndexMap::new(), BTreeSet::new());
        for transition in &machine.transitions {
            let entry = events.entry(key(&transition.event));
            defined.insert((transition.from, entry.index()));
            entry.or_insert_with(|| transition.event.clone());
        }
        if events.len() > MAX_EVENTS {
            let count = events.len();
            return Err(source::fault(format!(
                "There are {count} events, and the limit is {MAX_EVENTS}. Split the model."
            )));
        }
        let reached = (0..machine.states.len()).filter(|&state| routes.reach(state));
        let pairs = reached.flat_map(|state| (0..events.len()).map(move |event| (state, event)));
        let pairs = pairs.filter(|pair| !defined.contains(pair)).collect();
        let mut rules = |word: &str, names: &IndexMap<String, String>| -> Result<Vec<_>> {
            names.keys().map(|name| settings.sentence(&format!("otherwise {word} {name}"))).collect()
        };
        let (by_state, by_event) = (rules("in", &machine.states)?, rules("on", &events)?);
        Ok(Self { events, pairs, anywhere: settings.sentence("otherwise")?, by_state, by_event })
    }

    pub fn result(&self, (state, event): (usize, usize)) -> Option<&str> {
        let rules = [&self.by_event[event], &self.by_state[state]].map(Option::as_deref);
        // A state that is skipped stays so, whatever is said of an event.
        let skip = rules.into_iter().flatten().find(|rule| is_skip(rule));
        skip.or(rules[0]).or(rules[1]).or(self.anywhere.as_deref())
    }

    /// The pairs that are not skipped.
    pub fn tried(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pairs.iter().copied().filter(|&pair| !self.result(pair).is_some_and(is_skip))
    }
}

fn is_skip(rule: &str) -> bool {
    rule.eq_ignore_ascii_case("skip")
}
