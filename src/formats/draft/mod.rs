//! A test's result while its report is being read, with the limits on what one result keeps.

mod attachments;
mod held;

use std::mem::take;
use std::ops::{Deref, DerefMut};

pub use self::attachments::{ATTACHMENT_LIMIT, base64};
pub use self::held::Held;
use super::tidy::{self, OUTPUT_LIMIT};
use super::{Attached, Entry, Names, SuiteError, Take, TestResult};
use crate::error::Result;
use crate::results::Outcome;
use crate::results::details::{Detail, ReportedStep, Try};
use crate::text;

pub const TRY_LIMIT: usize = 100;
pub const STEP_LIMIT: usize = 1_000;
const STEP_TEXT_LIMIT: usize = 500;
const TRY_TRACE_LIMIT: usize = 16_384;
/// For a line of output that names an attachment or a property.
const MARK_LIMIT: usize = 4_096;

pub struct Draft {
    test: TestResult,
    /// The line of output that has yet to end.
    line: String,
}

impl Deref for Draft {
    type Target = TestResult;

    fn deref(&self) -> &TestResult {
        &self.test
    }
}

impl DerefMut for Draft {
    fn deref_mut(&mut self) -> &mut TestResult {
        &mut self.test
    }
}

impl Draft {
    pub fn new(group: &str, name: &str, outcome: Outcome) -> Self {
        let (mut name, mut names) = (tidy::printable(name.trim()).into_owned(), Names::default());
        names.strip_suffixes(&mut name);
        let (project, parameters, duration_ms, detail, attachments) = Default::default();
        let group = tidy::printable(group.trim()).into_owned();
        let test =
            TestResult { group, name, parameters, project, outcome, duration_ms, names, detail, attachments };
        Self { test, line: String::new() }
    }

    /// Marks are found as the output goes by, since its middle may not be kept.
    pub fn output(&mut self, text: &str) {
        tidy::collect(&mut self.test.detail.output, text);
        let (first, rest) = text.split_once('\n').map_or((text, None), |(first, rest)| (first, Some(rest)));
        self.continue_line(first);
        if let Some(rest) = rest {
            self.end_line();
            let (whole, last) = rest.rsplit_once('\n').unwrap_or(("", rest));
            self.marks_in(whole);
            self.continue_line(last);
        }
    }

    /// Output that stands on lines of its own.
    pub fn output_lines(&mut self, text: &str) {
        if !text.is_empty() {
            self.output(text.strip_suffix('\n').unwrap_or(text));
            self.output("\n");
        }
    }

    pub fn start_output(&mut self) {
        self.end_line();
        tidy::start_paragraph(&mut self.test.detail.output);
    }

    pub fn marks_in(&mut self, lines: &str) {
        if lines.contains("[[") {
            lines.lines().for_each(|line| self.mark(line));
        }
    }

    fn continue_line(&mut self, text: &str) {
        if self.line.len() <= MARK_LIMIT {
            self.line.push_str(&text[..text.ceil_char_boundary(MARK_LIMIT + 1)]);
        }
    }

    fn end_line(&mut self) {
        let mut line = take(&mut self.line);
        self.mark(&line);
        line.clear();
        self.line = line;
    }

    fn mark(&mut self, line: &str) {
        let Some(line) = line.trim().strip_suffix("]]").filter(|_| line.len() <= MARK_LIMIT) else { return };
        let Some((before, mark)) = line.split_once("[[") else { return };
        // Go puts `file.go:12: ` before what a test logs.
        let is_place = |place: &str| place.contains(".go:") && !place.contains(' ');
        if !before.is_empty() && !before.strip_suffix(": ").is_some_and(is_place) {
            return;
        }
        match mark.split_once('|') {
            // Jenkins reserves further fields.
            Some(("ATTACHMENT", fields)) => self.attach_path("", fields.split('|').next().unwrap_or(fields)),
            Some(("PROPERTY", property)) => {
                let (name, value) = property.split_once('=').unwrap_or_default();
                self.property(name, value);
            }
            _ => {}
        }
    }

    pub fn property(&mut self, name: &str, value: &str) {
        let (name, value) = (name.trim().to_ascii_lowercase(), value.trim());
        if name == "testrun_comment" || name.starts_with("testrail_result_comment") {
            tidy::start_paragraph(&mut self.test.detail.comment);
            tidy::collect(&mut self.test.detail.comment, value);
        } else if name.starts_with("testrail_attachment") {
            self.attach_path("", value);
        } else if name.starts_with("testrail_result_step") {
            let (status, text) = value.split_once(':').unwrap_or(("", value));
            self.step(0, text, tidy::outcome(status), None);
        } else {
            self.test.names.property(&name, value);
        }
    }

    /// Returns the step's place, unless the test has too many.
    pub fn step(
        &mut self,
        depth: usize,
        text: &str,
        outcome: Option<Outcome>,
        duration_ms: Option<i32>,
    ) -> Option<usize> {
        let steps = &mut self.test.detail.reported_steps;
        (steps.len() < STEP_LIMIT).then(|| {
            let text = text::cut_middle(&tidy::printable(text.trim()), STEP_TEXT_LIMIT, "…").into_owned();
            steps.push(ReportedStep {
                depth: depth.try_into().unwrap_or(u8::MAX),
                text,
                outcome,
                duration_ms,
            });
            steps.len() - 1
        })
    }

    pub fn extend_step(&mut self, place: usize, text: &str) {
        let step = &mut self.test.detail.reported_steps[place].text;
        let room = STEP_TEXT_LIMIT.saturating_sub(step.len());
        step.push_str(&tidy::printable(&text[..text.floor_char_boundary(room)]));
    }

    pub fn other_try(&mut self, outcome: Outcome, mut message: String, mut trace: String) {
        tidy::finish(&mut trace, TRY_TRACE_LIMIT);
        tidy::finish_problem(&mut message, &mut trace);
        self.test.detail.tries.truncate(TRY_LIMIT - 1);
        self.test.detail.tries.push(Try { outcome, message, trace });
    }

    /// Takes in the try before this one, with the tries before that.
    pub fn follow(&mut self, earlier: Self) {
        let TestResult { outcome, detail, attachments, .. } = earlier.test;
        self.test.detail.tries = detail.tries;
        self.other_try(outcome, detail.message, detail.trace);
        attachments.into_iter().for_each(|attached| self.attach(attached));
    }

    /// The first problem of the worst kind speaks for the test, and the others join its trace.
    pub fn problem(&mut self, outcome: Outcome, message: String, trace: &str) {
        let TestResult { detail, outcome: worst, .. } = &mut self.test;
        let speaks = outcome < *worst || detail.message.is_empty();
        let other = if speaks { std::mem::replace(&mut detail.message, message) } else { message };
        tidy::start_paragraph(&mut detail.trace);
        if !other.is_empty() && !trace.starts_with(&other) {
            tidy::collect(&mut detail.trace, &(other + "\n"));
        }
        tidy::collect(&mut detail.trace, trace);
        *worst = outcome.min(*worst);
    }

    /// Cuts its text down to what will be kept.
    fn settle(&mut self) {
        self.end_line();
        let Detail { message, trace, output, comment, .. } = &mut self.test.detail;
        tidy::finish_problem(message, trace);
        tidy::finish(output, OUTPUT_LIMIT);
        tidy::finish(comment, OUTPUT_LIMIT);
    }

    /// About how much memory it takes.
    pub fn weight(&self) -> usize {
        let Detail { message, trace, output, comment, tries, reported_steps, .. } = &self.detail;
        let texts =
            [&self.group, &self.name, message, trace, output, comment].into_iter().chain(&self.parameters);
        let listed = (self.names.all().chain(reported_steps.iter().map(|step| &step.text)))
            .chain(tries.iter().flat_map(|other| [&other.message, &other.trace]));
        size_of::<Self>()
            + texts.map(String::len).sum::<usize>()
            + listed.map(|text| text.len() + size_of::<ReportedStep>()).sum::<usize>()
            + self.attachments.iter().map(Attached::weight).sum::<usize>()
    }

    pub fn send(mut self, take: Take) -> Result<()> {
        self.settle();
        let TestResult { group, name, names, .. } = &mut self.test;
        names.title(group);
        names.title(name);
        take(Entry::Test(&self.test))
    }

    /// For what was read as a test, and turned out to be a failure outside any.
    pub fn send_as_suite_error(self, suite: &str, take: Take) -> Result<()> {
        suite_error(take, suite, &self.detail.message, &self.detail.trace)
    }
}

pub fn suite_error(take: Take, suite: &str, message: &str, trace: &str) -> Result<()> {
    let (mut message, mut trace) = (message.to_owned(), trace.to_owned());
    tidy::finish_problem(&mut message, &mut trace);
    if message.is_empty() {
        message.push_str("The suite failed, and the report does not say why.");
    }
    take(Entry::SuiteError(SuiteError { suite: tidy::name(suite), message, trace }))
}

pub fn timestamp(take: Take, time: &str) -> Result<()> {
    if time.trim().is_empty() { Ok(()) } else { take(Entry::Timestamp(&tidy::name(time))) }
}
