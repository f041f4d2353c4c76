//! What a state model holds, and what is amiss in it.

use serde_json::json;

use super::goals::Model;
use super::words::listed;
use crate::aids::worked::Worked;
use crate::text::{counted, quoted};

const MAX_NAMED: usize = 10;

pub fn describe(model: &Model) -> Worked {
    let Model { machine, routes, undefined } = model;
    let (states, arcs) = (model.reached_states().count(), model.reached_transitions());
    let pairs: usize = arcs.iter().map(|&arc| model.after(arc).len()).sum();
    let ambiguities = machine.ambiguities();
    let unreachable: Vec<&String> = machine
        .states
        .values()
        .enumerate()
        .filter(|(state, _)| !routes.reach(*state))
        .map(|(_, name)| name)
        .collect();
    let mut worked = Worked {
        diagram: Some(machine.diagram(|arc| machine.transitions[arc].action.clone())),
        figures: json!({
            "states": states, "transitions": arcs.len(), "pairs": pairs, "undefined": undefined.pairs.len(),
            "unreachable": unreachable, "ambiguous": ambiguities.len(),
        }),
        ..Worked::default()
    };

    worked.say(format!(
        "From {}, tests can reach {}, {}, {} and {}.",
        quoted(&machine.states[machine.start]),
        counted(states, "state"),
        counted(arcs.len(), "transition"),
        counted(pairs, "transition pair"),
        counted(undefined.pairs.len(), "undefined state-event pair"),
    ));
    if !unreachable.is_empty() {
        let names = listed(unreachable.into_iter());
        worked.warn(format!(
            "No route from the start reaches {names}. Add a transition, or check the spelling."
        ));
    }
    if !ambiguities.is_empty() {
        worked.warn(format!(
            "The outcome is ambiguous for {}.",
            counted(ambiguities.len(), "state-event pair")
        ));
    }
    warn_of_lone_conditions(model, &mut worked);
    if machine.dead_ends().next().is_some() {
        worked.say(format!(
            "No transition leaves {}.",
            listed(machine.dead_ends().map(|state| &machine.states[state]))
        ));
    }
    if machine.transitions.iter().any(|arc| arc.note.is_some()) {
        worked.say("Conditions are not evaluated. Check that a tester can meet those on each case's route.");
    }

    let clashes = ambiguities.iter().flatten().map(|arc| {
        [
            arc.line.number.to_string(),
            machine.states[arc.from].clone(),
            arc.action.clone(),
            machine.states[arc.to].clone(),
        ]
    });
    worked.tabulate("Ambiguous transitions", ["Line", "State", "Event", "Next state"], clashes);
    let rows = arcs.iter().map(|&arc| &machine.transitions[arc]).map(|arc| {
        let result = arc.result.clone().unwrap_or_default();
        [machine.states[arc.from].clone(), arc.action.clone(), machine.states[arc.to].clone(), result]
    });
    worked.tabulate("Transitions", ["State", "Event", "Next state", "What should happen"], rows);
    let rows = undefined.pairs.iter().map(|&(state, event)| {
        let result = undefined.result((state, event)).unwrap_or("Not said");
        [machine.states[state].clone(), undefined.events[event].clone(), result.into()]
    });
    worked.tabulate("Undefined state-event pairs", ["State", "Event", "What should happen"], rows);
    worked
}

fn warn_of_lone_conditions(Model { machine, routes, .. }: &Model, worked: &mut Worked) {
    let lone = machine.alternatives().filter(|group| group.len() == 1).flatten();
    let mut lone =
        lone.filter(|arc| routes.reach(arc.from)).filter_map(|arc| Some((arc, arc.note.as_ref()?)));
    for (arc, condition) in lone.by_ref().take(MAX_NAMED) {
        worked.warn(format!(
            "Line {}: No case tries {} in {} when {} does not hold. Add a transition with the opposite condition.",
            arc.line.number,
            quoted(&arc.event),
            quoted(&machine.states[arc.from]),
            quoted(condition),
        ));
    }
    if let more @ 1.. = lone.count() {
        worked.warn(format!("The same goes for {}.", counted(more, "more transition")));
    }
}
