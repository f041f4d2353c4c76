//! A model's text, line by line.

use std::fmt::Display;

use crate::error::Error;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
}

/// Those that are not blank, comments or Markdown's fences. Each keeps its indent, since a pasted row can start with an empty cell.
pub fn lines(model: &str) -> impl Iterator<Item = Line<'_>> {
    let all = model.lines().zip(1..).map(|(text, number)| Line { number, text: text.trim_end() });
    let is_aside = |text: &str| text.is_empty() || text.starts_with('#') || text.starts_with("```");
    all.filter(move |line| !is_aside(line.text.trim_start()))
}

/// A fault of the model as a whole.
pub fn fault(cause: impl Display) -> Error {
    Error::field("model", cause.to_string())
}

pub fn fault_at(line: usize, cause: impl Display) -> Error {
    fault(format!("Line {line}: {cause}"))
}

impl<'a> Line<'a> {
    pub fn fault(self, cause: impl Display) -> Error {
        fault_at(self.number, cause)
    }

    /// What follows `name:`, whatever the letter case, if the line starts so.
    pub fn setting(self, name: &str) -> Option<&'a str> {
        let (given, value) = self.text.split_once(':')?;
        given.trim().eq_ignore_ascii_case(name).then(|| value.trim())
    }
}
