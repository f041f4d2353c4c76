//! Markov usage models: their statistics, the shortest suite that covers every arc, and random tests.

mod cases;
pub mod chance;
mod findings;

#[cfg(test)]
mod tests;

use super::source;
use super::states::arrows::{self, FORM, Machine, Note, split_note};
use super::states::words::{Settings, listed};
use super::worked::{CASE_LIMIT, Worked};
use crate::error::Result;
use crate::methods::usage::chain::{Chain, Flaw};
use crate::methods::usage::{UsageArc, UsageInput, cover};
use crate::text::quoted;

pub const EXAMPLE: &str = include_str!("example.txt");
pub const HELP: &str = "\
- `list -> item: Open a book [60%] / Its page is shown` is an arc: two states, what the user does, \
how likely that is, and what should happen.
- Write a probability as `60%`, `0.6` or `3/5`. Arcs without one share equally what their state has left.
- `start: away` and `end: gone` name where every test starts and ends. No arc leaves the end.
- `given: …` says what must hold before every case.
- `random: 20` adds that many random tests, and `seed: 7` chooses the sample. \
Asking for more keeps the earlier ones.
- A line that starts with `#` is a comment.";

pub fn work(model: &str) -> Result<Worked> {
    let (machine, mut settings) = arrows::read(model, Note::Probability)?;
    let (random, seed) = (settings.number("random", CASE_LIMIT)?.unwrap_or(0), chance::seed(&mut settings)?);
    let chain = chain(&machine, settings)?;
    let uses = cover::uses(&chain);
    let suite = cover::suite(&chain, &uses);
    let mut worked = findings::describe(&machine, &chain, &uses, suite.len());
    worked.goal_noun = "arc";
    worked.goals = (0..uses.len()).map(|arc| machine.name(arc)).collect();
    match cases::generate(&machine, &chain, &suite, random, seed) {
        Ok(cases) => worked.cases = cases,
        Err(obstacle) => worked.obstacle = Some(obstacle),
    }
    if worked.cases.iter().any(|case| case.random) {
        worked.say("Only the random tests sample real use, so only they count towards reliability.");
    }
    Ok(worked)
}

/// Its arcs are numbered as the machine's transitions are, but its states are not.
fn chain(machine: &Machine, mut settings: Settings) -> Result<Chain> {
    let named_end = settings.take("end");
    settings.finish(&format!("{FORM} The settings are start, end, given, random and seed."))?;
    let end = match (named_end, &machine.dead_ends().collect::<Vec<_>>()[..]) {
        (Some((line, name)), _) => machine.find(line, name)?,
        (None, &[only]) => only,
        (None, []) => {
            return Err(source::fault("Tests never end. Add an arc to a state that no arc leaves."));
        }
        (None, several) => {
            let names = listed(several.iter().map(|&state| &machine.states[state]));
            return Err(source::fault(format!("No arc leaves {names}. Lead them all to one end.")));
        }
    };
    let name = |state: usize| machine.states[state].clone();
    let arcs = machine.transitions.iter().zip(probabilities(machine)?);
    let arcs =
        arcs.map(|(arc, p)| UsageArc { from: name(arc.from), to: name(arc.to), label: arc.event.clone(), p });
    let input = UsageInput { start: name(machine.start), end: name(end), arcs: arcs.collect() };
    Chain::new(&input).map_err(|flaw| match flaw {
        Flaw::Field(_, cause) => source::fault(cause),
        Flaw::Arc(arc, _, cause) => machine.transitions[arc].line.fault(cause),
    })
}

fn probabilities(machine: &Machine) -> Result<Vec<f64>> {
    let mut all = vec![0.0; machine.transitions.len()];
    for (leaving, state) in machine.graph.leaving.iter().zip(machine.states.values()) {
        let arcs = leaving.iter().map(|&arc| &machine.transitions[arc]);
        let Some(first) = arcs.clone().map(|arc| arc.line).min_by_key(|line| line.number) else { continue };
        let given = arcs.map(|arc| match &arc.note {
            Some(note) => chance::share(arc.line, note).map(Some),
            None if split_note(arc.line.text).1.and_then(chance::parse).is_some() => {
                Err(arc.line.fault("Move the probability to just after the event, before the slash."))
            }
            None => Ok(None),
        });
        let what = format!("The probabilities of the arcs leaving {}", quoted(state));
        for (&arc, p) in
            leaving.iter().zip(chance::complete(first, &what, &given.collect::<Result<Vec<_>>>()?)?)
        {
            all[arc] = p;
        }
    }
    Ok(all)
}
