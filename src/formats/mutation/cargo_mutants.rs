//! The `outcomes.json` of cargo-mutants.

use std::io::BufRead;

use serde::Deserialize;
use serde_json::Value;

use super::{Mutant, Mutation, Span};
use crate::error::Result;
use crate::formats::json::{self, Step, Text};

#[derive(Deserialize)]
struct Tried {
    scenario: Scenario,
    summary: Text,
}

#[derive(Deserialize)]
enum Scenario {
    Baseline,
    Mutant(Listed),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    name: Text,
    file: Text,
    function: Option<Function>,
    span: Span,
    replacement: Text,
    genre: Text,
}

#[derive(Deserialize)]
struct Function {
    function_name: Text,
}

pub fn recognises(outline: &Value) -> bool {
    let scenario = &outline["outcomes"][0]["scenario"];
    scenario == "Baseline"
        || scenario.get("Mutant").is_some()
        || outline["outcomes"].is_array() && outline.get("total_mutants").is_some()
}

pub fn read(input: impl BufRead, mutation: &mut Mutation) -> Result<()> {
    json::each(input, &[Step::Key("outcomes"), Step::Items], |_, Tried { scenario, summary }| {
        let Scenario::Mutant(listed) = scenario else { return Ok(()) };
        let Some(detected) = super::is_detected(&summary)? else { return Ok(()) };
        let change = listed.span.change(&listed.genre, &listed.replacement);
        let mutant = Mutant { file: &listed.file, line: listed.span.line(), change: &change, detected };
        mutation.add(mutant, || listed.describe())
    })
}

impl Listed {
    /// Its name is `file:line:column: description`, but older versions give none.
    fn describe(&self) -> String {
        let place = self
            .function
            .as_ref()
            .map_or(String::new(), |function| format!(" in {}", &*function.function_name));
        match (self.name.split_once(": "), &*self.replacement) {
            (Some((_, description)), _) => description.to_owned(),
            (None, "") => format!("delete {}{place}", &*self.genre),
            (None, replacement) => format!("replace with {replacement}{place}"),
        }
    }
}
