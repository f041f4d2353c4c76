//! Readers of test reports. They are pure, and stream one type out of a `BufRead`.

pub mod coverage;
mod head;
mod input;
mod json;
mod junit;
pub mod mutation;
mod tidy;
mod xml;

use std::io::BufRead;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::Result;
use crate::results::Outcome;
use crate::results::details::Detail;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    Junit,
}

#[derive(Debug, PartialEq)]
pub enum Entry<'a> {
    Test(&'a TestResult),
    SuiteError(SuiteError),
    /// When the report says that it was made. It often lacks a zone, so it is only ever shown.
    Timestamp(&'a str),
    /// Something doubtful in a report that is still accepted.
    Warning(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestResult {
    /// Its class, or else its suite.
    pub group: String,
    /// With any parameters.
    pub name: String,
    /// The browser project that it ran in.
    pub project: String,
    pub outcome: Outcome,
    pub duration_ms: Option<i32>,
    pub names: Names,
    pub detail: Detail,
    pub attachments: Vec<Attached>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attached {
    pub name: String,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// As the report wrote it. It is only ever looked for within the upload.
    Path(String),
    Bytes(Vec<u8>),
}

/// What a test says about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    pub cases: Vec<String>,
    pub requirements: Vec<String>,
    pub tags: Vec<String>,
    /// Words that may be the key of a case or of a requirement, or of nothing.
    pub keys: Vec<String>,
    /// Bare digits in `test_id`: a case to TestRail, but an issue's id to Xray.
    pub bare_ids: Vec<String>,
}

/// A failure outside any test.
#[derive(Clone, Debug, PartialEq)]
pub struct SuiteError {
    pub suite: String,
    pub message: String,
    pub trace: String,
}

/// What a file turned out to be.
#[derive(Debug, PartialEq)]
pub enum Found {
    Report(Format),
    /// It belongs beside a format's reports, but holds no results.
    Companion,
    /// With a sentence that says what it holds instead.
    NoReport(String),
}

/// Reads the files of one upload.
#[derive(Default)]
pub struct Reader {}

impl Reader {
    /// Hands each entry to `take`. A report that is refused may have yielded some.
    pub fn read(
        &mut self,
        input: impl BufRead,
        _format: Option<Format>,
        take: &mut dyn FnMut(Entry) -> Result<()>,
    ) -> Result<Found> {
        xml::walk(input, &mut junit::Reader::new(take)).map(|()| Found::Report(Format::Junit))
    }

    /// Yields what only all the files together decide.
    pub fn finish(self, _take: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
        Ok(())
    }
}

impl TestResult {
    /// Its name without parameters, and the parameters: `test_pay` and `EUR` for `test_pay[EUR]`.
    pub fn split_name(&self) -> (&str, &str) {
        let bracketed = self.name.strip_suffix(']').and_then(|name| name.split_once('['));
        let split = bracketed.or_else(|| self.name.split_once(" with data set "));
        split
            .filter(|(base, _)| !base.trim().is_empty())
            .map_or((&self.name, ""), |(base, parameters)| (base.trim_end(), parameters))
    }
}
