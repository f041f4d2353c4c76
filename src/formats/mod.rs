//! Readers of test reports. They are pure, and stream one type out of a `BufRead`.

mod junit;
mod tidy;
mod xml;

use std::io::BufRead;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::Result;
use crate::results::Outcome;
use crate::results::details::Detail;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    Junit,
}

#[derive(Debug, PartialEq)]
pub enum Entry<'a> {
    Test(&'a TestResult),
    SuiteError(SuiteError),
    /// When the report says that it was made. It often lacks a zone, so it is only ever shown.
    Timestamp(&'a str),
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
}

/// What a test says about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    pub cases: Vec<String>,
    pub requirements: Vec<String>,
    pub tags: Vec<String>,
}

/// A failure outside any test.
#[derive(Clone, Debug, PartialEq)]
pub struct SuiteError {
    pub suite: String,
    pub message: String,
    pub trace: String,
}

/// Reads a whole report, handing each entry to `take`. A report that is refused may have yielded some.
pub fn read(input: impl BufRead, take: impl FnMut(Entry) -> Result<()>) -> Result<Format> {
    xml::walk(input, &mut junit::Reader::new(take)).map(|()| Format::Junit)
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
