//! The wording of a case that gives some inputs and looks at one outcome.

use itertools::Itertools;

use crate::aids::source::Line;
use crate::aids::worked::{CASE_LIMIT, Generated};
use crate::error::Result;
use crate::text::{NAME_LIMIT, bounded, fold, quoted};

/// Every case can repeat a name, a value or an outcome, so each is kept short.
pub const MAX_PHRASE: usize = 500;

/// The settings `given:` and `do:`.
#[derive(Debug, Default)]
pub struct Script {
    given: String,
    action: String,
}

impl Script {
    /// Whether the line was one of its settings.
    pub fn read(&mut self, line: Line) -> Result<bool> {
        Ok(set(line, "given", &mut self.given)? || set(line, "do", &mut self.action)?)
    }

    pub fn case(
        &self,
        identity: String,
        title: &str,
        inputs: &[String],
        expected: &str,
        covers: Vec<usize>,
    ) -> Generated {
        let lead = match self.action.trim_end_matches(['.', ':']) {
            "" => "Use these inputs:".into(),
            action => format!("{action}, with:"),
        };
        Generated {
            identity,
            title: bounded(&spaced(title), NAME_LIMIT).into(),
            text: self.given.clone(),
            steps: vec![(format!("{lead}\n{}", inputs.join("\n")), expected.into())],
            covers: vec![covers],
            ..Default::default()
        }
    }
}

/// Whether the line was this setting, which may be given once.
pub fn set(line: Line, name: &str, setting: &mut String) -> Result<bool> {
    let Some(text) = line.setting(name) else { return Ok(false) };
    if !setting.is_empty() {
        return Err(line.fault(format!("There is already a line “{name}:”. Keep one of them.")));
    }
    *setting = phrase(line, text)?;
    Ok(true)
}

pub fn phrase(line: Line, text: &str) -> Result<String> {
    if text.trim().chars().count() > MAX_PHRASE {
        return Err(line.fault(format!("Shorten {} to {MAX_PHRASE} characters.", quoted(text))));
    }
    Ok(text.trim().into())
}

pub fn spaced(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// The form in which names are compared.
pub fn key(text: &str) -> String {
    fold(&spaced(text))
}

/// What follows a first word, whatever its letter case.
pub fn after<'a>(word: &str, text: &'a str) -> Option<&'a str> {
    let (head, rest) = text.trim().split_at_checked(word.len())?;
    let whole = rest.is_empty() || rest.starts_with(|next: char| next.is_whitespace() || next == ':');
    (whole && head.eq_ignore_ascii_case(word)).then(|| rest.trim().trim_start_matches(':').trim())
}

/// The entries between commas. A comma between digits is part of a number, such as 1,000.
pub fn entries(text: &str) -> impl Iterator<Item = &str> {
    let digit = |next: char| next.is_ascii_digit();
    let commas = text.match_indices(',').map(|(at, _)| at);
    let ends = commas.filter(move |&at| !(text[..at].ends_with(digit) && text[at + 1..].starts_with(digit)));
    let parts =
        ends.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]));
    parts.map(str::trim).filter(|entry| !entry.is_empty())
}

/// The obstacle, if there would be too many cases.
pub fn excess(cases: usize, remedy: &str) -> Option<String> {
    (cases > CASE_LIMIT).then(|| format!("This needs more than {CASE_LIMIT} cases. {remedy}"))
}
