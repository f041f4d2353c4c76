//! The JSON of Stryker's mutation-testing-report-schema, which Infection and Mull write too.

use std::io::BufRead;

use serde::Deserialize;
use serde_json::Value;

use super::{Mutant, Mutation, Span};
use crate::error::Result;
use crate::formats::json::{self, Step, Text};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    status: Text,
    #[serde(default)]
    mutator_name: Text,
    #[serde(default)]
    replacement: Text,
    #[serde(default)]
    location: Span,
}

pub fn recognises(outline: &Value) -> bool {
    let mut files = outline["files"].as_object().into_iter().flat_map(|files| files.values());
    files.any(|file| file["mutants"].is_array())
        || outline.get("schemaVersion").is_some() && outline["thresholds"].get("high").is_some()
}

pub fn read(input: impl BufRead, mutation: &mut Mutation) -> Result<()> {
    let path = [Step::Key("files"), Step::AnyKey, Step::Key("mutants"), Step::Items];
    json::each(input, &path, |file, Listed { status, mutator_name, replacement, location }| {
        let Some(detected) = super::is_detected(&status)? else { return Ok(()) };
        let change = location.change(&mutator_name, &replacement);
        let separator = if replacement.is_empty() { "" } else { ": " };
        let mutant = Mutant { file, line: location.line(), change: &change, detected };
        mutation.add(mutant, || [&*mutator_name, separator, &replacement].concat())
    })
}
