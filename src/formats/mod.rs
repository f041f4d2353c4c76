//! Readers of test reports. They are pure, and stream one type out of a `BufRead`.

mod allure;
pub mod coverage;
mod ctrf;
mod cucumber;
mod dotnet;
pub mod draft;
mod go;
mod head;
mod input;
pub mod items;
mod json;
mod junit;
pub mod mutation;
pub mod naming;
mod open_test;
mod parameters;
mod recognise;
mod robot;
mod tap;
mod testng;
#[cfg(test)]
mod tests;
mod tidy;
mod xml;

use std::io::BufRead;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::input::Input;
use self::recognise::Kind;
use crate::error::Result;
use crate::results::Outcome;
use crate::results::details::Detail;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    Junit,
    Nunit,
    Xunit,
    Trx,
    Testng,
    Robot,
    CucumberJson,
    CucumberMessages,
    Tap,
    Ctrf,
    GoTestJson,
    Allure,
    OpenTestReporting,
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
    /// With any parameters, unless `parameters` holds them.
    pub name: String,
    /// Where the format tells them from the name.
    pub parameters: Option<String>,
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

type Take<'a> = &'a mut dyn FnMut(Entry) -> Result<()>;

/// Reads the files of one upload.
#[derive(Default)]
pub struct Reader {
    allure: allure::Results,
}

impl Reader {
    /// Hands each entry to `take`. A report that is refused may have yielded some. Given a `format`,
    /// a file in any other is no report.
    pub fn read(
        &mut self,
        input: impl BufRead,
        format: Option<Format>,
        take: &mut dyn FnMut(Entry) -> Result<()>,
    ) -> Result<Found> {
        self.read_stream(&mut { input }, format, take)
    }

    fn read_stream(&mut self, input: &mut dyn BufRead, wanted: Option<Format>, take: Take) -> Result<Found> {
        let mut input = Input::new(input);
        if self.allure.expects(&mut input)? {
            return self.allure.read(input).map(|()| Found::Report(Format::Allure));
        }
        let format = match head::recognise(&mut input, |head| recognise::kind(head, wanted))? {
            Ok(Kind::Report(format)) => format,
            Ok(Kind::Container) => return self.allure.read_container(input).map(|()| Found::Companion),
            Ok(Kind::Companion) => return Ok(Found::Companion),
            Ok(Kind::CutOff) => return Err(input::at_line(1, input::cut_off())),
            Err(start) => {
                let what = wanted.map_or(String::new(), |wanted| format!(" in the format {wanted}"));
                return Ok(Found::NoReport(format!("This is not a test report{what}: {start}.")));
            }
        };
        match format {
            Format::Junit => junit::read(input, take),
            Format::Nunit => dotnet::nunit::read(input, take),
            Format::Xunit => dotnet::xunit::read(input, take),
            Format::Trx => dotnet::trx::read(input, take),
            Format::Testng => testng::read(input, take),
            Format::Robot => robot::read(input, take),
            Format::CucumberJson => cucumber::features::read(input, take),
            Format::CucumberMessages => cucumber::messages::read(input, take),
            Format::Tap => tap::read(input, take),
            Format::Ctrf => ctrf::read(input, take),
            Format::GoTestJson => go::read(input, take),
            Format::Allure => self.allure.read(input),
            Format::OpenTestReporting => open_test::read(input, take),
        }?;
        Ok(Found::Report(format))
    }

    /// Yields what only all the files together decide.
    pub fn finish(self, take: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
        self.allure.finish(take)
    }
}

impl TestResult {
    /// Its name without parameters, and the parameters: `test_pay` and `EUR` for `test_pay[EUR]`.
    pub fn split_name(&self) -> (&str, &str) {
        match &self.parameters {
            Some(parameters) => (&self.name, parameters),
            None => parameters::bracketed(&self.name),
        }
    }
}
