//! The arrow language of state and usage models: `from -> to: event [note] / result`.

use indexmap::IndexMap;

use super::words::{SENTENCE_LIMIT, Settings, key, phrase};
use crate::aids::source::{self, Line};
use crate::error::Result;
use crate::methods::usage::chain::{MAX_ARCS, MAX_STATES};
use crate::methods::usage::graph::Graph;
use crate::text::{NAME_LIMIT, quoted};

pub const FORM: &str = "Write a transition as “from -> to: event / what should happen”.";
const ARROWS: [&str; 4] = ["-->", "->", "=>", "→"];

/// What the square brackets after an event hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Note {
    Condition,
    Probability,
}

pub struct Machine<'a> {
    /// Each name as it was first written, by its key.
    pub states: IndexMap<String, String>,
    /// In the order of their identities, so that moving a line changes no case.
    pub transitions: Vec<Transition<'a>>,
    pub graph: Graph,
    pub start: usize,
    /// What must hold before every case.
    pub given: Option<String>,
}

pub struct Transition<'a> {
    pub line: Line<'a>,
    pub from: usize,
    pub to: usize,
    pub event: String,
    pub note: Option<String>,
    /// The event, with its condition if it has one.
    pub action: String,
    pub result: Option<String>,
    pub identity: String,
}

/// The model, and the settings that are left for the technique to take.
pub fn read(model: &str, notes: Note) -> Result<(Machine<'_>, Settings<'_>)> {
    let (mut states, mut transitions, mut settings) = (IndexMap::new(), vec![], Settings::default());
    for line in source::lines(model) {
        let (head, tail) = line.text.split_once(':').unwrap_or((line.text, ""));
        let Some((from, to)) = split_arrow(head) else {
            settings.add(line)?;
            continue;
        };
        if split_arrow(to).is_some() || tail.is_empty() {
            return Err(line.fault(FORM));
        }
        let mut state = |name| -> Result<usize> {
            let name = phrase(line, "the state's name", name, NAME_LIMIT)?;
            let entry = states.entry(key(&name));
            let index = entry.index();
            entry.or_insert(name);
            Ok(index)
        };
        let ends = [(state(from)?, from), (state(to)?, to)];
        transitions.push(transition(line, ends, tail, notes)?);
        if states.len() > MAX_STATES || transitions.len() > MAX_ARCS {
            let limits = format!("The limits are {MAX_STATES} states and {MAX_ARCS} transitions.");
            return Err(line.fault(format!("{limits} Split the model.")));
        }
    }
    let Some(start) = transitions.first().map(|first| first.from) else {
        return Err(source::fault(format!("The model has no transitions. {FORM}")));
    };
    transitions.sort_by(|a, b| a.identity.cmp(&b.identity));
    if let Some([first, again]) = transitions.array_windows().find(|[a, b]| a.identity == b.identity) {
        return Err(again
            .line
            .fault(format!("Line {} has this transition already. Keep one.", first.line.number)));
    }
    let graph = Graph::new(states.len(), transitions.iter().map(|arc| (arc.from, arc.to)).collect());
    let mut machine = Machine { states, transitions, graph, start, given: settings.sentence("given")? };
    if let Some((line, name)) = settings.take("start") {
        machine.start = machine.find(line, name)?;
        if machine.graph.leaving[machine.start].is_empty() {
            return Err(line.fault("No transition leaves this state. Start in another."));
        }
    }
    Ok((machine, settings))
}

fn split_arrow(text: &str) -> Option<(&str, &str)> {
    ARROWS.iter().find_map(|arrow| text.split_once(arrow))
}

fn transition<'a>(
    line: Line<'a>,
    [from, to]: [(usize, &str); 2],
    tail: &str,
    notes: Note,
) -> Result<Transition<'a>> {
    // A slash between spaces comes first, so that an event can hold an address or “on/off”.
    let tail = format!("{} ", tail.replace('\t', " "));
    let only_slash = || tail.split_once('/').filter(|(_, result)| !result.contains(['/', ']']));
    let (cause, result) = tail.split_once(" / ").or_else(only_slash).unwrap_or((&tail, ""));
    let (event, note) = split_note(cause);
    let event = phrase(line, "the event", event, NAME_LIMIT)?;
    let note = note.map(|note| phrase(line, "the text in brackets", note, NAME_LIMIT)).transpose()?;
    let result = (!result.trim().is_empty())
        .then(|| phrase(line, "the result", result, SENTENCE_LIMIT))
        .transpose()?;
    let action = match &note {
        Some(condition) if notes == Note::Condition => format!("{event} [{condition}]"),
        _ => event.clone(),
    };
    let identity = format!("{}: {} -> {}", key(from.1), key(&action), key(to.1));
    Ok(Transition { line, from: from.0, to: to.0, event, note, action, result, identity })
}

/// The text, and what is in the square brackets at its end.
pub fn split_note(text: &str) -> (&str, Option<&str>) {
    let parts = text.trim_end().strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    parts.map_or((text, None), |(text, note)| (text, Some(note)))
}

impl Machine<'_> {
    pub fn find(&self, line: Line, name: &str) -> Result<usize> {
        let unknown =
            || line.fault(format!("No transition has the state {}. Check its spelling.", quoted(name)));
        self.states.get_index_of(&key(name)).ok_or_else(unknown)
    }
}
