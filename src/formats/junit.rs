//! JUnit XML, as the many tools that have no specification to follow write it.

use super::tidy::{self, MESSAGE_LIMIT, OUTPUT_LIMIT};
use super::xml::{Element, Path, Visitor};
use super::{Entry, Names, SuiteError, TestResult};
use crate::error::{Error, Result};
use crate::results::Outcome;
use crate::results::details::{Detail, Try};
use crate::text;

const TRY_LIMIT: usize = 100;
/// A suite's name is copied to each of its tests and errors.
const SUITE_NAME_LIMIT: usize = 500;

pub struct Reader<Take> {
    take: Take,
    open: Vec<Open>,
    suites: Vec<Suite>,
    tests: Vec<TestResult>,
    /// Only Playwright gives `testsuites` an `id`.
    root_has_id: bool,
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
    /// Its text, and that of the elements in it, goes into the test's last try.
    Try,
    Output,
    Property {
        name: String,
        value: String,
    },
    SuiteError(SuiteError),
    Other,
}

impl<Take: FnMut(Entry) -> Result<()>> Reader<Take> {
    pub fn new(take: Take) -> Self {
        Self { take, open: vec![], suites: vec![], tests: vec![], root_has_id: false }
    }

    fn start_suite(&mut self, element: &Element) -> Result<Open> {
        let [name, hostname, timestamp] = element.attributes(["name", "hostname", "timestamp"])?;
        if !timestamp.is_empty() {
            (self.take)(Entry::Timestamp(&tidy::printable(&timestamp)))?;
        }
        // The name on `testsuites` is the report's, and often holds a date or a machine's name.
        let name = if element.name() == "testsuites" { "" } else { name.trim() };
        let outer = self.suites.last().map_or("", |outer| &outer.name);
        let separator = if outer.is_empty() || name.is_empty() { "" } else { " › " };
        let [name, hostname] = [&[outer, separator, name].concat(), &*hostname]
            .map(|name| text::bounded(&tidy::printable(name), SUITE_NAME_LIMIT).into_owned());
        self.root_has_id |= element.name() == "testsuites" && element.has("id");
        self.suites.push(Suite { name, hostname });
        Ok(Open::Suite)
    }

    fn start_test(&mut self, element: &Element) -> Result<Open> {
        let [name, class, older_class, time, status, result, requirement] =
            element.attributes(["name", "classname", "class", "time", "status", "result", "requirement"])?;
        let class = if class.is_empty() { older_class } else { class };
        let (name, class) = (tidy::printable(name.trim()), tidy::printable(class.trim()));
        let (suite, hostname) = self.suites.last().map_or(("", ""), |suite| (&suite.name, &suite.hostname));
        // Playwright runs each test once in each project, which it writes where others write the machine.
        let in_project = self.root_has_id && class == suite && is_script(suite);
        let project = if in_project { hostname } else { "" };
        let unprefixed =
            name.strip_prefix('[').and_then(|name| name.strip_prefix(project)?.strip_prefix("] "));
        self.tests.push(TestResult {
            group: if class.is_empty() { suite } else { &class }.to_owned(),
            name: unprefixed.filter(|_| in_project).unwrap_or(&name).to_owned(),
            project: project.to_owned(),
            outcome: stated_outcome(&status).min(stated_outcome(&result)),
            duration_ms: tidy::milliseconds(&time),
            names: Names { requirements: listed(&requirement).collect(), ..Names::default() },
            detail: Detail::default(),
            attachments: vec![],
        });
        Ok(Open::Test)
    }

    fn end_test(&mut self) -> Result<()> {
        let Some(mut test) = self.tests.pop() else { return Ok(()) };
        let Detail { message, trace, output, comment, tries, .. } = &mut test.detail;
        for (message, trace) in
            tries.iter_mut().map(|other| (&mut other.message, &mut other.trace)).chain([(message, trace)])
        {
            finish_problem(message, trace);
        }
        tidy::finish(output, OUTPUT_LIMIT);
        tidy::finish(comment, OUTPUT_LIMIT);
        // pytest writes a module that it could not import as a test, which would never report again.
        if test.outcome == Outcome::Error && test.detail.message == "collection failure" {
            let Detail { message, trace, .. } = test.detail;
            return (self.take)(Entry::SuiteError(SuiteError { suite: test.name, message, trace }));
        }
        (self.take)(Entry::Test(&test))
    }
}

impl<Take: FnMut(Entry) -> Result<()>> Visitor for Reader<Take> {
    fn start(&mut self, element: Element) -> Result<()> {
        let opened = match (self.open.last(), element.name(), self.tests.last_mut()) {
            (_, "testsuites" | "testsuite", _) => self.start_suite(&element)?,
            (None, other, _) => {
                let root = text::cut_middle(other, 60, "…");
                return Err(Error::Invalid(format!(
                    "This is not a JUnit XML report: it starts with <{root}>, not <testsuites> or <testsuite>."
                )));
            }
            (_, "testcase", _) => self.start_test(&element)?,
            (Some(Open::Suite), "error" | "failure", _) => {
                let suite = self.suites.last().map(|suite| suite.name.clone()).unwrap_or_default();
                Open::SuiteError(SuiteError { suite, message: message_of(&element)?, trace: String::new() })
            }
            (Some(Open::Test), _, Some(test)) => start_in_test(test, &element)?,
            (Some(Open::Try), ..) => Open::Try,
            (_, "property", Some(_)) => property(&element)?,
            _ => Open::Other,
        };
        self.open.push(opened);
        Ok(())
    }

    fn text(&mut self, _: &Path, text: &str) -> Result<()> {
        let collected = match (self.open.last_mut(), self.tests.last_mut().map(|test| &mut test.detail)) {
            (Some(Open::Problem), Some(detail)) => Some(&mut detail.trace),
            (Some(Open::Output), Some(detail)) => Some(&mut detail.output),
            (Some(Open::Try), Some(detail)) => detail.tries.last_mut().map(|other| &mut other.trace),
            (Some(Open::Property { value, .. }), _) => Some(value),
            (Some(Open::SuiteError(error)), _) => Some(&mut error.trace),
            _ => None,
        };
        if let Some(collected) = collected {
            tidy::collect(collected, text);
        }
        Ok(())
    }

    fn end(&mut self, _: &Path) -> Result<()> {
        match (self.open.pop(), self.tests.last_mut()) {
            (Some(Open::Suite), _) => drop(self.suites.pop()),
            (Some(Open::Test), _) => self.end_test()?,
            (Some(Open::Property { name, value }), Some(test)) => {
                apply_property(test, &name, tidy::printable(&value).trim())
            }
            (Some(Open::SuiteError(mut error)), _) => {
                finish_problem(&mut error.message, &mut error.trace);
                (self.take)(Entry::SuiteError(error))?;
            }
            _ => {}
        }
        Ok(())
    }
}

/// What some tools say in an attribute rather than with a child. `run` and `completed` say nothing.
fn stated_outcome(word: &str) -> Outcome {
    match word.to_ascii_lowercase().replace(['_', '-', ' '], "").as_str() {
        "fail" | "failed" | "failure" => Outcome::Failed,
        "error" | "errored" | "broken" | "timeout" | "timedout" | "aborted" => Outcome::Error,
        "notrun" | "disabled" | "skip" | "skipped" | "suppressed" | "ignored" | "pending" | "untested"
        | "undefined" => Outcome::Skipped,
        _ => Outcome::Passed,
    }
}

fn start_in_test(test: &mut TestResult, element: &Element) -> Result<Open> {
    let detail = &mut test.detail;
    let (outcome, is_try) = match element.name() {
        "failure" => (Outcome::Failed, false),
        "error" => (Outcome::Error, false),
        "skipped" => (Outcome::Skipped, false),
        "flakyFailure" | "rerunFailure" => (Outcome::Failed, true),
        "flakyError" | "rerunError" => (Outcome::Error, true),
        "system-out" | "system-err" => {
            start_paragraph(&mut detail.output);
            return Ok(Open::Output);
        }
        "property" => return property(element),
        _ => return Ok(Open::Other),
    };
    let message = message_of(element)?;
    if is_try {
        detail.tries.truncate(TRY_LIMIT - 1);
        detail.tries.push(Try { outcome, message, trace: String::new() });
        return Ok(Open::Try);
    }
    // Of several problems, the first of the worst kind speaks for the test, and the others join its trace.
    let speaks = outcome < test.outcome || detail.message.is_empty();
    let other = if speaks { std::mem::replace(&mut detail.message, message) } else { message };
    start_paragraph(&mut detail.trace);
    if !other.is_empty() {
        tidy::collect(&mut detail.trace, &(other + "\n"));
    }
    test.outcome = test.outcome.min(outcome);
    Ok(Open::Problem)
}

fn start_paragraph(collected: &mut String) {
    if !collected.is_empty() {
        collected.push_str("\n\n");
    }
}

fn message_of(element: &Element) -> Result<String> {
    let [message] = element.attributes(["message"])?;
    Ok(message.into_owned())
}

/// A problem with no message takes the first line of its trace.
fn finish_problem(message: &mut String, trace: &mut String) {
    tidy::finish(trace, OUTPUT_LIMIT);
    if message.trim().is_empty() {
        trace.lines().next().unwrap_or_default().clone_into(message);
    }
    tidy::finish(message, MESSAGE_LIMIT);
}

fn property(element: &Element) -> Result<Open> {
    let [name, value] = element.attributes(["name", "value"])?;
    Ok(Open::Property { name: name.to_ascii_lowercase(), value: value.into_owned() })
}

/// The properties that Xray's and TestRail's users already write.
fn apply_property(test: &mut TestResult, name: &str, value: &str) {
    let is_testrail_id =
        |id: &String| id.strip_prefix('C').is_some_and(|number| number.parse::<u64>().is_ok());
    match name {
        "test_key" => test.names.cases.extend(listed(value)),
        // Bare digits are a case to TestRail but an issue's id to Xray.
        "test_id" => test.names.cases.extend(listed(value).filter(is_testrail_id)),
        "requirements" | "requirement" => test.names.requirements.extend(listed(value)),
        "tags" => test.names.tags.extend(listed(value)),
        _ if name.starts_with("testrail_case_field") => {
            test.names.requirements.extend(value.strip_prefix("refs:").into_iter().flat_map(listed))
        }
        _ if name == "testrun_comment" || name.starts_with("testrail_result_comment") => {
            start_paragraph(&mut test.detail.comment);
            tidy::collect(&mut test.detail.comment, value);
        }
        _ => {}
    }
}

fn listed(value: &str) -> impl Iterator<Item = String> {
    text::comma_list(value).map(|entry| tidy::printable(entry).into_owned())
}

fn is_script(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"].contains(&ending))
}

#[cfg(test)]
mod tests;
