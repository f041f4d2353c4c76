//! Cucumber Messages: one JSON object to a line.

use std::collections::BTreeMap;
use std::io::BufRead;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::Ran;
use super::gherkin::{Document, Pickle, Scenarios};
use crate::error::{Error, Result};
use crate::formats::draft::{self, Draft, Held};
use crate::formats::json::{self, Data, Number, Text};
use crate::formats::{Take, input, tidy};
use crate::results::Outcome;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    gherkin_document: Option<Box<Document>>,
    pickle: Option<Box<Pickle>>,
    test_case: Option<TestCase>,
    test_case_started: Option<Box<Event>>,
    test_step_finished: Option<Box<Event>>,
    attachment: Option<Box<Event>>,
    test_case_finished: Option<Box<Event>>,
    test_run_hook_finished: Option<Box<Event>>,
    test_run_finished: Option<Box<Ending>>,
    parse_error: Option<Box<Ending>>,
}

/// A test case, or a step of one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TestCase {
    id: String,
    #[serde(alias = "pickleStepId")]
    pickle_id: Option<String>,
    test_steps: Vec<TestCase>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    id: String,
    test_case_id: String,
    test_case_started_id: String,
    test_step_id: String,
    #[serde(alias = "testStepResult")]
    result: Ending,
    will_be_retried: bool,
    body: Data,
    content_encoding: Text,
    media_type: Text,
    file_name: Text,
}

/// How a step, a hook or the whole run ended.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Ending {
    status: Text,
    success: Option<bool>,
    duration: Option<Duration>,
    message: Text,
    exception: Option<Exception>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Duration {
    seconds: Number,
    nanos: Number,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Exception {
    message: Text,
    stack_trace: Text,
}

impl Ending {
    /// Its message and its trace.
    fn cause(self) -> (Text, Text) {
        let Exception { message, stack_trace } = self.exception.unwrap_or_default();
        (message, if stack_trace.is_empty() { self.message } else { stack_trace })
    }
}

pub fn recognises(outline: &Value) -> bool {
    outline["meta"].get("protocolVersion").is_some()
        || outline["source"]["mediaType"].as_str().is_some_and(|kind| kind.starts_with("text/x.cucumber"))
        || ["gherkinDocument", "pickle", "testRunStarted"].iter().any(|key| outline[key].is_object())
}

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    let (scenarios, pickle_ids, running, retried, held) = Default::default();
    let mut reader =
        Reader { take, scenarios, pickle_ids, running, retried, held, has_ended: false, has_cause: false };
    let last = json::lines(input, |line| match tidy::lossy(line) {
        // A formatter that writes to the console has the output of steps among its lines.
        line if !line.trim_start().starts_with('{') => Ok(()),
        line => reader.envelope(serde_json::from_str(&line).map_err(json::damaged)?, line.len()),
    })?;
    if !reader.has_ended {
        return Err(input::at_line(last, input::cut_off()));
    }
    for (_, mut test) in reader.running.into_values() {
        test.problem(Outcome::Error, "The scenario started and never finished.".into(), "");
        test.send(reader.take)?;
    }
    reader.retried.into_values().try_for_each(|test| test.send(reader.take))
}

struct Reader<'a> {
    take: Take<'a>,
    scenarios: Scenarios,
    /// For each test case and each test step, the pickle or the pickle's step that it runs.
    pickle_ids: HashMap<String, String>,
    /// By the id of its start, each with the id of its test case.
    running: BTreeMap<String, (String, Draft)>,
    /// By test case, the try that is to be repeated.
    retried: BTreeMap<String, Draft>,
    held: Held,
    has_ended: bool,
    /// Whether anything so far would explain a run that did not succeed.
    has_cause: bool,
}

impl Reader<'_> {
    fn envelope(&mut self, envelope: Envelope, size: usize) -> Result<()> {
        if let Some(document) = envelope.gherkin_document {
            self.held.add(size)?;
            self.scenarios.add_document(*document);
        } else if let Some(pickle) = envelope.pickle {
            self.held.add(size)?;
            self.scenarios.add_pickle(*pickle);
        } else if let Some(mut case) = envelope.test_case {
            self.held.add(size)?;
            let all = std::mem::take(&mut case.test_steps).into_iter().chain([case]);
            self.pickle_ids.extend(all.filter_map(|part| Some((part.id, part.pickle_id?))));
        } else if let Some(event) = envelope.test_case_started {
            let test =
                self.pickle_ids.get(&event.test_case_id).and_then(|pickle| self.scenarios.draft(pickle));
            let test = test
                .ok_or_else(|| Error::Invalid("A test case starts that no earlier line describes.".into()))?;
            self.held.add(test.weight())?;
            self.running.insert(event.id, (event.test_case_id, test));
            self.has_ended = false;
        } else if let Some(event) = envelope.test_step_finished {
            self.end_step(*event)?;
        } else if let Some(event) = envelope.attachment {
            if let Some((_, test)) = self.running.get_mut(&event.test_case_started_id) {
                let is_base64 = *event.content_encoding == *"BASE64";
                let attach = |test: &mut Draft| {
                    super::attach(test, &event.file_name, &event.media_type, &event.body, is_base64)
                };
                self.held.change(test, Draft::weight, attach)?;
            }
        } else if let Some(event) = envelope.test_case_finished {
            self.end_case(&event)?;
        } else if let Some(hook) = envelope.test_run_hook_finished {
            if tidy::stated(&hook.result.status).is_failure() {
                self.fail("Hook", hook.result)?;
            }
        } else if let Some(error) = envelope.parse_error {
            // Nothing is run after it.
            self.has_ended = true;
            self.fail("Gherkin", *error)?;
        } else if let Some(run) = envelope.test_run_finished {
            self.has_ended = true;
            if run.success == Some(false) && (run.exception.is_some() || !self.has_cause) {
                self.fail("Test run", *run)?;
            }
        }
        Ok(())
    }

    fn end_step(&mut self, mut event: Event) -> Result<()> {
        let Some((_, test)) = self.running.get_mut(&event.test_case_started_id) else {
            return Err(Error::Invalid("A step ends in a test case that has not started.".into()));
        };
        let text = self.pickle_ids.get(&event.test_step_id).and_then(|step| self.scenarios.step(step));
        let (status, duration) = (std::mem::take(&mut event.result.status), event.result.duration.take());
        let milliseconds =
            duration.map(|time| time.seconds.0.unwrap_or(0.0) * 1e3 + time.nanos.0.unwrap_or(0.0) / 1e6);
        let (message, trace) = event.result.cause();
        let ran = Ran { text, status: &status, milliseconds, message, trace: &trace };
        self.held.change(test, Draft::weight, |test| super::add_step(test, ran))
    }

    fn end_case(&mut self, event: &Event) -> Result<()> {
        let Some((case, mut test)) = self.running.remove(&event.test_case_started_id) else { return Ok(()) };
        self.held.release(test.weight());
        if let Some(earlier) = self.retried.remove(&case) {
            self.held.release(earlier.weight());
            test.follow(earlier);
        }
        if test.detail.reported_steps.is_empty() {
            test.outcome = test.outcome.min(Outcome::Skipped);
        }
        if event.will_be_retried {
            self.held.keep(&mut test)?;
            self.retried.insert(case, test);
            return Ok(());
        }
        self.has_cause |= test.outcome != Outcome::Passed;
        test.send(self.take)
    }

    fn fail(&mut self, suite: &str, ending: Ending) -> Result<()> {
        self.has_cause = true;
        let (message, trace) = ending.cause();
        draft::suite_error(self.take, suite, &message, &trace)
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture};

    #[test]
    fn examples_are_variants_of_their_outline_and_retries_are_tries() {
        assert_reads(
            fixture("cucumber-js-retry.ndjson"),
            &[
                "Pay|By card passed cases=TC-1 requirements=REQ-5 tags=smoke step=0:Given a cart step=0:Then a receipt is shown file=attachment-1.png:3",
                "Pay|Flaky passed requirements=REQ-5 try=failed:timed out step=0:Given a cart step=0:Then it works the second time",
                "Pay|In <currency>|EUR passed requirements=REQ-5 step=0:Given a cart step=0:Then EUR is accepted",
                "Pay|In <currency>|XXX failed “unknown currency” requirements=REQ-5 try=failed:unknown currency \
                 step=0:Given a cart step=0:Then XXX is accepted:failed",
            ],
        );
    }
}
