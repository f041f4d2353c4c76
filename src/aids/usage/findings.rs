//! A usage model's statistics, as remarks and tables.

use serde_json::json;

use super::chance::percent;
use crate::aids::states::arrows::Machine;
use crate::aids::states::words::listed;
use crate::aids::worked::Worked;
use crate::methods::usage::chain::Chain;
use crate::text::{counted, figure};

pub fn describe(machine: &Machine, chain: &Chain, uses: &[usize], tests: usize) -> Worked {
    let answer = chain.answer(uses.iter().sum());
    let label =
        |arc: usize| format!("{} ({})", machine.transitions[arc].event, percent(chain.probabilities[arc]));
    let mut worked =
        Worked { diagram: Some(machine.diagram(label)), figures: json!(answer), ..Worked::default() };

    let (mean, deviation) = (figure(answer.mean_length), figure(answer.variance.sqrt()));
    worked.say(format!(
        "The mean number of steps in one use is {mean}, with a standard deviation of {deviation}."
    ));
    let (tests, steps) = (counted(tests, "test"), counted(answer.min_cover_steps, "step"));
    worked.say(format!("The shortest suite that covers every arc has {tests} and {steps} in all."));
    let is_assumed =
        |arcs: &Vec<usize>| arcs.iter().filter(|&&arc| machine.transitions[arc].note.is_none()).count() > 1;
    let assumed = machine.states.values().zip(&machine.graph.leaving).filter(|(_, arcs)| is_assumed(arcs));
    let assumed = listed(assumed.map(|(name, _)| name));
    if !assumed.is_empty() {
        worked.say(format!("Arcs without a probability are taken to be equally likely from {assumed}."));
    }
    if let Some(place) = machine.ambiguities().first().and_then(|group| machine.ambiguity(group)) {
        worked.warn(format!("{place} Name the events so that a tester can bring about each outcome."));
    }

    let visits = &chain.visits.per_test;
    let states = machine.states.values().filter_map(|name| chain.states.get_full(name));
    let rows =
        states.map(|(state, name)| [name.clone(), percent(chain.occupancy(state)), figure(visits[state])]);
    worked.tabulate("States", ["State", "Share of all visits", "Visits in one use"], rows);
    let mut arcs: Vec<usize> = (0..uses.len()).collect();
    arcs.sort_by_key(|&arc| machine.transitions[arc].line.number);
    let rows = arcs.into_iter().map(|arc| {
        let p = chain.probabilities[arc];
        [machine.name(arc), percent(p), figure(visits[chain.graph.arcs[arc].0] * p), uses[arc].to_string()]
    });
    worked.tabulate("Arcs", ["Arc", "Probability", "Times in one use", "Times in the covering suite"], rows);
    worked
}
