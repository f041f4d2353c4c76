//! One input, as the lines under its heading describe it.

use rust_decimal::Decimal;

use super::scale::{Range, Scale};
use crate::aids::decisions::script::{after, entries, key, phrase};
use crate::aids::source::Line;
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Ordered(Scale),
    Set,
    Text,
}

/// What a line says, and the outcome after its arrow, which may be empty.
#[derive(Debug)]
pub struct Stated<T> {
    pub what: T,
    pub outcome: String,
    pub line: usize,
}

#[derive(Debug)]
pub struct Must {
    pub rule: String,
    pub valid: String,
    pub invalid: String,
}

#[derive(Debug, Default)]
pub struct Input {
    pub name: String,
    pub line: usize,
    pub ranges: Vec<Stated<Range>>,
    pub step: Option<Decimal>,
    pub members: Vec<Stated<String>>,
    pub musts: Vec<Stated<Must>>,
    /// Values that are each an invalid class.
    pub invalid: Vec<Stated<String>>,
    pub below: String,
    pub above: String,
    pub otherwise: String,
    /// Whether nothing outside its ranges or members can be entered.
    pub closed: bool,
}

impl Input {
    pub fn read(&mut self, kind: Kind, line: Line, text: &str) -> Result<()> {
        let (text, outcome) =
            ["->", "→", "=>"].iter().find_map(|arrow| text.split_once(arrow)).unwrap_or((text, ""));
        let (text, outcome, word) = (text.trim(), phrase(line, outcome)?, key(text));
        let listed = |list| -> Result<Vec<_>> {
            let stated = |what| Stated { what, outcome: outcome.clone(), line: line.number };
            entries(list).map(|entry| phrase(line, unquoted(entry)).map(stated)).collect()
        };
        let own = Line { text, ..line };
        match (kind, word.as_str()) {
            (_, "") => return Err(line.fault("Put a class before the arrow, on the same line.")),
            (_, "otherwise") => self.otherwise = outcome,
            (_, "nothing else") => self.closed = true,
            (Kind::Ordered(_), "below") => self.below = outcome,
            (Kind::Ordered(_), "above") => self.above = outcome,
            _ if let Some(list) = own.setting("invalid") => self.invalid.extend(listed(list)?),
            (Kind::Set, _) if text.contains(':') && line.text.starts_with(text) => {
                return Err(line.fault(UNKNOWN));
            }
            (Kind::Set, _) => self.members.extend(listed(text)?),
            (Kind::Text | Kind::Ordered(Scale::Length), _) if after("must", text).is_some() => {
                let form = "Write this as “must start with a letter: valid ab1, invalid 1ab”.";
                let what = must(&phrase(line, text)?).ok_or_else(|| line.fault(form))?;
                self.musts.push(Stated { what, outcome, line: line.number });
            }
            (Kind::Ordered(Scale::Integer | Scale::Decimal), _) if let Some(step) = after("step", text) => {
                let scale =
                    if kind == Kind::Ordered(Scale::Integer) { Scale::Integer } else { Scale::Decimal };
                let step = scale.value(step).ok().filter(|step| *step > Decimal::ZERO);
                self.step =
                    Some(step.ok_or_else(|| line.fault("Give a step above 0 that suits this input."))?);
            }
            (Kind::Ordered(_), _) if after("must", text).is_some() => {
                return Err(
                    line.fault("Only text and lengths take “must”. Here, list values after “invalid:”.")
                );
            }
            (Kind::Ordered(scale), _) if !text.contains(':') => {
                let what = scale.range(text).map_err(|cause| line.fault(cause))?;
                self.ranges.push(Stated { what, outcome, line: line.number });
            }
            _ => return Err(line.fault(UNKNOWN)),
        }
        Ok(())
    }

    pub fn size(&self) -> usize {
        self.ranges.len() + self.members.len() + self.musts.len() + self.invalid.len()
    }
}

pub const UNKNOWN: &str = "Start an input with its name and kind, as in “Age: integer”, and indent its classes below. \
                           The kinds are integer, decimal, date, length, set, and text, which takes “must” lines.";

fn must(text: &str) -> Option<Must> {
    let (rule, examples) = text.split_once(':')?;
    let examples = after("valid", examples)?;
    let (valid, invalid) = examples
        .match_indices(',')
        .find_map(|(at, _)| Some((&examples[..at], after("invalid", &examples[at + 1..])?)))?;
    Some(Must { rule: rule.trim().into(), valid: unquoted(valid).into(), invalid: unquoted(invalid).into() })
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”'])).unwrap_or(text)
}
