//! State models: cases for every state, transition or pair of transitions, and for undefined events.

pub mod arrows;
mod findings;
mod goals;
pub mod machine;
mod undefined;
pub mod words;

#[cfg(test)]
mod tests;

use indexmap::IndexSet;

use self::arrows::{FORM, Note};
use self::goals::{Cover, Goal, Model};
use self::machine::excess;
use self::undefined::Undefined;
use self::words::{Settings, key};
use super::worked::{CASE_LIMIT, Worked};
use crate::error::Result;
use crate::text::quoted;

pub const EXAMPLE: &str = include_str!("example.txt");
pub const HELP: &str = "\
- `closed -> open: Push / The door swings open` is a transition: two states, the event, and what should happen.
- `Push [the bolt is drawn]` gives an event a condition. Add another transition for when it does not hold.
- `cover: states`, `transitions` (the default) or `pairs` chooses what the cases cover.
- `start: closed` names the first state, which is otherwise that of the first transition.
- `given: …` says what must hold before every case.
- `otherwise: …` says what should happen when an event has no transition. `otherwise in STATE: …` and \
`otherwise on EVENT: …` say it for one state or event. Write `skip` for no cases.
- A line that starts with `#` is a comment.";

pub fn work(model: &str) -> Result<Worked> {
    let (machine, mut settings) = arrows::read(model, Note::Condition)?;
    let routes = machine.graph.routes(machine.start);
    let (cover, noun) = cover(&mut settings)?;
    let undefined = Undefined::read(&machine, &routes, &mut settings)?;
    let names =
        "start, cover, given, otherwise, “otherwise in” a known state and “otherwise on” a known event";
    settings.finish(&format!("{FORM} The settings are {names}."))?;
    let model = Model { machine, routes, undefined };

    let mut worked = findings::describe(&model);
    worked.goal_noun = if model.undefined.tried().next().is_some() { "coverage item" } else { noun };
    let count = model.goals(cover).count();
    let goals: IndexSet<Goal> = model.goals(cover).take(if count > CASE_LIMIT { 0 } else { count }).collect();
    worked.goals = goals.iter().map(|&goal| model.name(goal)).collect();
    let walks: Vec<_> = goals.iter().filter_map(|&goal| Some((goal, model.walk(goal)?))).collect();
    let steps =
        walks.iter().map(|(goal, walk)| walk.len() + usize::from(matches!(goal, Goal::Undefined(..)))).sum();
    let advice = "Cover less, skip undefined events with “otherwise: skip”, or split the model.";
    worked.obstacle = obstacle(&model).or_else(|| Some(format!("{} {advice}", excess(count, steps)?)));
    if worked.obstacle.is_none() {
        worked.cases = walks.iter().map(|(goal, walk)| model.case(*goal, walk, &goals)).collect();
    }
    Ok(worked)
}

fn cover(settings: &mut Settings) -> Result<(Cover, &'static str)> {
    let Some((line, choice)) = settings.take("cover") else { return Ok((Cover::Transitions, "transition")) };
    match key(choice).trim_start_matches("all ").trim_end_matches('s') {
        "state" => Ok((Cover::States, "state")),
        "transition" | "0-switch" => Ok((Cover::Transitions, "transition")),
        "pair" | "transition pair" | "1-switch" => Ok((Cover::Pairs, "transition pair")),
        _ => Err(line.fault("After “cover:”, write states, transitions or pairs.")),
    }
}

fn obstacle(Model { machine, routes, undefined }: &Model) -> Option<String> {
    if let Some(group) = machine.ambiguities().iter().find(|group| routes.reach(group[0].from)) {
        let advice = "Remove one, or give each its own condition in square brackets after the event.";
        return Some(format!("{} {advice}", machine.ambiguity(group)?));
    }
    let &(state, event) = undefined.pairs.iter().find(|&&pair| undefined.result(pair).is_none())?;
    let (event, state) = (quoted(&undefined.events[event]), quoted(&machine.states[state]));
    Some(format!(
        "The model does not say what {event} does in {state}. Add a line such as “otherwise: Nothing changes” \
         for the events that have no transition, or “otherwise: skip” to leave them untested."
    ))
}
