//! Code coverage. Figures are counted from a report's lines, never taken from its own totals, so that
//! the reports of several shards can be merged.

mod cobertura;
mod jacoco;
mod lcov;

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::head::{self, Head, Shape};
use super::input::Input;
use super::tidy;
use crate::error::{Error, Result};
use crate::text;

/// Of lines and branches in one report, counting each time that one is listed.
const RECORD_LIMIT: usize = 20_000_000;
/// What a file or a method counts as, for the room that its name takes.
const NAME_WEIGHT: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    Cobertura,
    Jacoco,
    Lcov,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    files: BTreeMap<String, File>,
}

/// Once settled, each list is in order and has no repeats.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct File {
    lines: Vec<Line>,
    branches: Vec<Branch>,
    units: Vec<Unit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Line {
    number: u32,
    covered: bool,
    branches_covered: u16,
    branches_total: u16,
}

/// Only LCOV tells the branches of a line apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Branch {
    line: u32,
    id: u32,
    covered: bool,
}

/// A method or a class whose complexity is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Unit {
    name: String,
    line: Option<u32>,
    complexity: f64,
    /// The lines that its own report missed. Another may cover them.
    missed: Vec<u32>,
    lines_total: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = CoverageTotals)]
pub struct Totals {
    pub lines_covered: usize,
    pub lines_total: usize,
    pub branches_covered: usize,
    pub branches_total: usize,
}

/// A method or a class with lines that no test ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Hotspot {
    pub file: String,
    pub name: String,
    pub line: Option<u32>,
    pub complexity: f64,
    pub lines_missed: usize,
    pub lines_total: usize,
}

/// Returns nothing for a file that is no coverage report.
pub fn read(input: impl BufRead) -> Result<Option<(Format, Coverage)>> {
    let mut input = Input::new(input);
    let Ok(format) = head::recognise(&mut input, recognise)? else { return Ok(None) };
    let mut listed = Listed::default();
    match format {
        Format::Cobertura => cobertura::read(input, &mut listed)?,
        Format::Jacoco => jacoco::read(input, &mut listed)?,
        Format::Lcov => lcov::read(input, &mut listed)?,
    }
    listed.coverage.files.values_mut().for_each(File::settle);
    Ok(Some((format, listed.coverage)))
}

fn recognise(head: &Head) -> Option<Format> {
    match &head.shape {
        Shape::Xml { root, child } => match (root.as_str(), child.as_str()) {
            // Clover and PHPUnit have the same root, with `project` in it.
            ("coverage", "sources" | "packages" | "") => Some(Format::Cobertura),
            ("report", "sessioninfo" | "group" | "package" | "counter") => Some(Format::Jacoco),
            ("report", "") if head.text.contains("JACOCO") => Some(Format::Jacoco),
            _ => None,
        },
        Shape::Text if lcov::starts(head.text) => Some(Format::Lcov),
        _ => None,
    }
}

/// A report that is being read.
#[derive(Default)]
struct Listed {
    coverage: Coverage,
    records: usize,
}

impl Listed {
    fn count(&mut self, records: usize) -> Result<()> {
        self.records += records;
        if self.records > RECORD_LIMIT {
            return Err(Error::TooLarge(format!(
                "The report lists more than {RECORD_LIMIT} lines and branches. Send it in parts."
            )));
        }
        Ok(())
    }

    fn add(&mut self, path: &str, file: File) -> Result<()> {
        self.count(NAME_WEIGHT)?;
        self.coverage.files.entry(tidy::source_path(path)).or_default().append(file);
        Ok(())
    }
}

fn line_number(digits: &[u8]) -> Result<u32> {
    let add = |number: u32, digit: &u8| number.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?);
    let number = digits.trim_ascii().iter().try_fold(0, add).filter(|_| !digits.is_empty());
    number.ok_or_else(|| {
        Error::Invalid(format!("{} is not a line number.", text::quoted(&tidy::name(&tidy::lossy(digits)))))
    })
}

/// Whether a count is above zero. It can pass any integer's range, or be written as `1e+06`.
fn is_hit(count: &[u8]) -> bool {
    let mut digits = count.trim_ascii().iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.'));
    digits.any(|digit| *digit > b'0')
}

impl File {
    fn append(&mut self, mut other: Self) {
        self.lines.append(&mut other.lines);
        self.branches.append(&mut other.branches);
        self.units.append(&mut other.units);
    }

    fn settle(&mut self) {
        self.lines.sort_by_key(|line| line.number);
        self.lines.dedup_by(|repeat, line| {
            let is_same = repeat.number == line.number;
            if is_same {
                line.covered |= repeat.covered;
                line.branches_covered = line.branches_covered.max(repeat.branches_covered);
                line.branches_total = line.branches_total.max(repeat.branches_total);
            }
            is_same
        });
        self.branches.sort_by_key(|branch| (branch.line, branch.id, !branch.covered));
        self.branches.dedup_by_key(|branch| (branch.line, branch.id));
        self.units.sort_by(|a, b| {
            (a.line, &a.name, a.missed.len(), &a.missed).cmp(&(b.line, &b.name, b.missed.len(), &b.missed))
        });
        self.units.dedup_by(|a, b| (a.line, &a.name) == (b.line, &b.name));
    }

    fn line(&self, number: u32) -> Option<Line> {
        self.lines.binary_search_by_key(&number, |line| line.number).ok().map(|index| self.lines[index])
    }
}

impl Coverage {
    /// A line or a branch is covered if either report covers it. Where a report only counts a line's
    /// branches, the better count stands.
    pub fn merge(&mut self, other: Self) {
        for (path, other) in other.files {
            let file = self.files.entry(path).or_default();
            file.append(other);
            file.settle();
        }
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for file in self.files.values() {
            for line in &file.lines {
                totals.lines_total += 1;
                totals.lines_covered += usize::from(line.covered);
                totals.branches_total += usize::from(line.branches_total);
                totals.branches_covered += usize::from(line.branches_covered);
            }
            for branches in file.branches.chunk_by(|a, b| a.line == b.line) {
                // A report in another format may have counted the same branches.
                let counted = file.line(branches[0].line).unwrap_or_default();
                let covered = branches.iter().filter(|branch| branch.covered).count();
                totals.branches_total += branches.len().saturating_sub(counted.branches_total.into());
                totals.branches_covered += covered.saturating_sub(counted.branches_covered.into());
            }
        }
        totals
    }

    /// The most complex first, then those with the most lines missed.
    pub fn hotspots(&self, limit: usize) -> Vec<Hotspot> {
        let mut found = vec![];
        for (path, file) in &self.files {
            for unit in &file.units {
                let is_missed = |number: &&u32| file.line(**number).is_some_and(|line| !line.covered);
                found.push((path, unit, unit.missed.iter().filter(is_missed).count()));
            }
        }
        found.retain(|(.., missed)| *missed > 0);
        found.sort_by(|a, b| b.1.complexity.total_cmp(&a.1.complexity).then(b.2.cmp(&a.2)));
        let hotspot = |(path, unit, lines_missed): (&String, &Unit, usize)| Hotspot {
            file: path.clone(),
            name: unit.name.clone(),
            line: unit.line,
            complexity: unit.complexity,
            lines_missed,
            lines_total: unit.lines_total,
        };
        found.into_iter().take(limit).map(hotspot).collect()
    }
}

#[cfg(test)]
mod tests;
