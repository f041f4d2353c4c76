//! JUnit XML, as the many tools that have no specification to follow write it.

mod jest;

use std::io::BufRead;

use super::draft::{self, Draft};
use super::xml::{self, Element, Embedded, Path, Visitor};
use super::{Take, tidy};
use crate::error::Result;
use crate::results::Outcome;

const INTERRUPTED: &str = "A test has no name, so the run seems to have been stopped before its end.";

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    xml::walk(
        input,
        &mut Reader {
            take,
            open: vec![],
            suites: vec![],
            tests: vec![],
            root_has_id: false,
            jest: None,
            crashed: None,
        },
    )
}

struct Reader<'a> {
    take: Take<'a>,
    open: Vec<Open>,
    suites: Vec<Suite>,
    tests: Vec<Draft>,
    /// Only Playwright gives `testsuites` an `id`.
    root_has_id: bool,
    /// In a report of jest-junit: its latest suite.
    jest: Option<jest::Suite>,
    /// The last file that Jest could not load.
    crashed: Option<String>,
}

struct Suite {
    /// With the names of the suites around it.
    name: String,
    hostname: String,
}

/// What an open element is.
enum Open {
    Suite,
    Test,
    /// Its text goes into the test's trace.
    Problem,
    Try {
        outcome: Outcome,
        message: String,
        trace: String,
    },
    /// Its text goes into the try around it.
    InTry,
    Output,
    Property {
        name: String,
        value: String,
    },
    Evidence(Embedded),
    SuiteError {
        message: String,
        trace: String,
    },
    Other,
}

impl Reader<'_> {
    fn start_suite(&mut self, element: &Element) -> Result<Open> {
        let [name, hostname, timestamp, count] =
            element.attributes(["name", "hostname", "timestamp", "tests"])?;
        if self.jest.is_some() || element.name() == "testsuites" && name == "jest tests" {
            self.end_jest_suite(jest::Suite::new(
                count.parse().ok().filter(|_| element.name() == "testsuite"),
            ))?;
        }
        draft::timestamp(self.take, &timestamp)?;
        // The name on `testsuites` is the report's, and often holds a date or a machine's name.
        let name = if element.name() == "testsuites" { "" } else { &name };
        let name = tidy::nested(self.suites.last().map_or("", |outer| &outer.name), name);
        self.root_has_id |= element.name() == "testsuites" && element.has("id");
        self.suites.push(Suite { name, hostname: tidy::name(&hostname) });
        Ok(Open::Suite)
    }

    fn end_jest_suite(&mut self, next: jest::Suite) -> Result<()> {
        self.jest.replace(next).map_or(Ok(()), |suite| suite.finish(self.take))
    }

    fn start_test(&mut self, element: &Element) -> Result<Open> {
        let [name, class, older_class, time, status, result, requirement] =
            element.attributes(["name", "classname", "class", "time", "status", "result", "requirement"])?;
        let (name, class) = (name.trim(), if class.is_empty() { &older_class } else { &class }.trim());
        let (suite, hostname) = self.suites.last().map_or(("", ""), |suite| (&suite.name, &suite.hostname));
        // Playwright runs each test once in each project, which it writes where others write the machine.
        let in_project = self.root_has_id && class == suite && tidy::is_script(suite);
        let project = if in_project { hostname } else { "" };
        let unprefixed =
            name.strip_prefix('[').and_then(|name| name.strip_prefix(project)?.strip_prefix("] "));
        // Some tools state the outcome in an attribute, where `run` and `completed` say nothing.
        let stated = [status, result].iter().filter_map(|word| tidy::outcome(word)).min();
        let mut test = Draft::new(
            if class.is_empty() { suite } else { class },
            unprefixed.filter(|_| in_project).unwrap_or(name),
            stated.unwrap_or(Outcome::Passed),
        );
        // pytest leaves such an entry for the test that was running when it was stopped.
        if name.is_empty() && class.is_empty() && !time.is_empty() {
            (test.outcome, test.detail.message) = (Outcome::Error, INTERRUPTED.into());
        }
        test.project = project.to_owned();
        test.duration_ms = tidy::milliseconds(&time);
        test.names.property("requirement", &requirement);
        self.tests.push(test);
        Ok(Open::Test)
    }

    fn end_test(&mut self) -> Result<()> {
        let Some(test) = self.tests.pop() else { return Ok(()) };
        match (test.outcome, &*test.detail.message, &*test.group, &mut self.jest) {
            (_, _, jest::CRASHED, _)
                if self.crashed.replace(test.name.clone()).as_ref() == Some(&test.name) =>
            {
                Ok(())
            }
            (_, INTERRUPTED, suite, _) => draft::suite_error(self.take, suite, INTERRUPTED, ""),
            // A module that could not be loaded is written as a test, which would never report again.
            (Outcome::Error, "collection failure", ..) | (_, _, jest::CRASHED, _) => {
                let module = test.name.clone();
                test.send_as_suite_error(&module, self.take)
            }
            (.., Some(suite)) => suite.add(test, self.take),
            _ => test.send(self.take),
        }
    }
}

impl Visitor for Reader<'_> {
    fn start(&mut self, element: Element) -> Result<()> {
        let opened = match (self.open.last(), element.name(), self.tests.last_mut()) {
            (_, "testsuites" | "testsuite", _) => self.start_suite(&element)?,
            (_, "testcase", _) => self.start_test(&element)?,
            (Some(Open::Suite), "error" | "failure", _) => {
                Open::SuiteError { message: element.attribute("message")?.into(), trace: String::new() }
            }
            (_, "property", Some(_)) => {
                let [name, value] = element.attributes(["name", "value"])?;
                Open::Property { name: name.into(), value: value.into() }
            }
            (Some(Open::Test), _, Some(test)) => start_in_test(test, &element)?,
            (Some(Open::Try { .. }), ..) => Open::InTry,
            (Some(Open::Property { name, .. }), "item", _) if name == "testrun_evidence" => {
                Open::Evidence(Embedded::new(&element.attribute("name")?, ""))
            }
            _ => Open::Other,
        };
        self.open.push(opened);
        Ok(())
    }

    fn text(&mut self, _: &Path, text: &str) {
        match (&mut self.open[..], self.tests.last_mut()) {
            ([.., Open::Problem], Some(test)) => tidy::collect(&mut test.detail.trace, text),
            ([.., Open::Output], Some(test)) => test.output(text),
            ([.., Open::Try { trace, .. } | Open::SuiteError { trace, .. }], _)
            | ([.., Open::Try { trace, .. }, Open::InTry], _) => tidy::collect(trace, text),
            ([.., Open::Property { value, .. }], _) => tidy::collect(value, text),
            ([.., Open::Evidence(embedded)], _) => embedded.collect(text),
            _ => {}
        }
    }

    fn end(&mut self, _: &Path) -> Result<()> {
        match (self.open.pop(), self.tests.last_mut()) {
            (Some(Open::Suite), _) => {
                self.suites.pop();
                if self.jest.is_some() {
                    self.end_jest_suite(jest::Suite::default())?
                }
            }
            (Some(Open::Test), _) => self.end_test()?,
            (Some(Open::Try { outcome, message, trace }), Some(test)) => {
                // Playwright names the attachments of a failed try in that try's output.
                test.marks_in(&trace);
                test.other_try(outcome, message, trace);
            }
            (Some(Open::Property { name, value }), Some(test)) => test.property(&name, &value),
            (Some(Open::Evidence(embedded)), Some(test)) => {
                test.attach_base64(&embedded.name, "", &embedded.data)
            }
            (Some(Open::SuiteError { message, trace }), _) => draft::suite_error(
                self.take,
                self.suites.last().map_or("", |suite| &suite.name),
                &message,
                &trace,
            )?,
            _ => {}
        }
        Ok(())
    }
}

fn start_in_test(test: &mut Draft, element: &Element) -> Result<Open> {
    let (outcome, is_try) = match element.name() {
        "failure" => (Outcome::Failed, false),
        "error" => (Outcome::Error, false),
        "skipped" => (Outcome::Skipped, false),
        "flakyFailure" | "rerunFailure" => (Outcome::Failed, true),
        "flakyError" | "rerunError" => (Outcome::Error, true),
        "system-out" | "system-err" => {
            test.start_output();
            return Ok(Open::Output);
        }
        _ => return Ok(Open::Other),
    };
    let message = element.attribute("message")?.into_owned();
    if is_try {
        return Ok(Open::Try { outcome, message, trace: String::new() });
    }
    test.problem(outcome, message, "");
    Ok(Open::Problem)
}

#[cfg(test)]
mod tests;
