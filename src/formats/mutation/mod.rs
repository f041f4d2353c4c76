//! Mutation testing. A mutant that did not build, or was not tried, is left out.

mod cargo_mutants;
mod pit;
mod stryker;

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_64;

use super::head::{self, Head, Shape};
use super::input::Input;
use super::json::Number;
use super::tidy;
use crate::error::{Error, Result};
use crate::text;

const MUTANT_LIMIT: usize = 1_000_000;
const DESCRIPTION_LIMIT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    Pit,
    Stryker,
    CargoMutants,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mutation {
    /// By a hash of what the mutant changes, and by which such mutant of its report it is. One that was
    /// detected has nothing to show.
    mutants: BTreeMap<(u64, u32), Option<Survivor>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = MutationTotals)]
pub struct Totals {
    pub mutants: usize,
    pub detected: usize,
}

/// A change to the code that no test noticed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Survivor {
    pub file: String,
    pub line: Option<u32>,
    pub description: String,
}

/// Returns nothing for a file that is no mutation report.
pub fn read(input: impl BufRead) -> Result<Option<(Format, Mutation)>> {
    let mut input = Input::new(input);
    let Ok(format) = head::recognise(&mut input, recognise)? else { return Ok(None) };
    let mut mutation = Mutation::default();
    match format {
        Format::Pit => pit::read(input, &mut mutation)?,
        Format::Stryker => stryker::read(input, &mut mutation)?,
        Format::CargoMutants => cargo_mutants::read(input, &mut mutation)?,
    }
    Ok(Some((format, mutation)))
}

fn recognise(head: &Head) -> Option<Format> {
    match &head.shape {
        Shape::Xml { root, .. } if root == "mutations" => Some(Format::Pit),
        Shape::Json(outline) if stryker::recognises(outline) => Some(Format::Stryker),
        Shape::Json(outline) if cargo_mutants::recognises(outline) => Some(Format::CargoMutants),
        _ => None,
    }
}

/// Whether a mutant with this status was detected, or nothing if it is left out. To leave out a status
/// that is not known would raise the score.
fn is_detected(status: &str) -> Result<Option<bool>> {
    match status.trim().to_ascii_lowercase().replace('_', "").as_str() {
        "killed" | "caughtmutant" | "timeout" | "timedout" | "memoryerror" => Ok(Some(true)),
        "survived" | "missedmutant" | "nocoverage" => Ok(Some(false)),
        "ignored" | "compileerror" | "runtimeerror" | "pending" | "unviable" | "nonviable" | "runerror"
        | "started" | "notstarted" | "equivalent" | "success" | "failure" => Ok(None),
        _ => Err(Error::Invalid(format!("{} is not a mutant's status.", text::quoted(&tidy::name(status))))),
    }
}

struct Mutant<'a> {
    file: &'a str,
    line: Option<u32>,
    /// What tells it from others on its line, in every shard. Ids do not: each shard counts its own.
    change: &'a str,
    detected: bool,
}

impl Mutation {
    fn add(&mut self, mutant: Mutant, describe: impl FnOnce() -> String) -> Result<()> {
        if self.mutants.len() == MUTANT_LIMIT {
            return Err(Error::TooLarge(format!(
                "The report has more than {MUTANT_LIMIT} mutants. Send it in parts."
            )));
        }
        let Mutant { file, line, change, detected } = mutant;
        let file = tidy::source_path(file);
        let hash = xxh3_64(&[file.as_bytes(), &line.unwrap_or(0).to_le_bytes(), change.as_bytes()].concat());
        let repeat = self.mutants.range(..=(hash, u32::MAX)).next_back().filter(|(key, _)| key.0 == hash);
        let key = (hash, repeat.map_or(0, |(key, _)| key.1 + 1));
        let survivor = (!detected).then(|| {
            let words = tidy::printable(&describe()).split_whitespace().collect::<Vec<_>>().join(" ");
            Survivor {
                file,
                line,
                description: text::cut_middle(&words, DESCRIPTION_LIMIT, "…").into_owned(),
            }
        });
        self.mutants.insert(key, survivor);
        Ok(())
    }

    /// A mutant in both counts once, and is detected if either detected it.
    pub fn merge(&mut self, other: Self) {
        for (key, survivor) in other.mutants {
            if survivor.is_none() || !self.mutants.contains_key(&key) {
                self.mutants.insert(key, survivor);
            }
        }
    }

    pub fn totals(&self) -> Totals {
        let detected = self.mutants.values().filter(|survivor| survivor.is_none()).count();
        Totals { mutants: self.mutants.len(), detected }
    }

    /// In order of file and line.
    pub fn survivors(&self, limit: usize) -> Vec<Survivor> {
        let mut survivors: Vec<&Survivor> = self.mutants.values().flatten().collect();
        survivors.sort_unstable();
        survivors.into_iter().take(limit).cloned().collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Span {
    start: Position,
    end: Position,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Position {
    line: Number,
    column: Number,
}

impl Span {
    fn line(&self) -> Option<u32> {
        self.start.line.0.map(|line| line as u32)
    }

    fn change(&self, kind: &str, replacement: &str) -> String {
        let [from, line, to] =
            [self.start.column, self.end.line, self.end.column].map(|number| number.0.unwrap_or(0.0) as u32);
        format!("{from} {line} {to} {kind} {replacement}")
    }
}

#[cfg(test)]
mod tests;
