//! The Test Anything Protocol. The innermost subtests are the results, and those around them their group.

mod line;
mod yaml;

use std::io::BufRead;
use std::mem::take;

use foldhash::HashSet;

use self::line::{Line, Point};
use self::yaml::Diagnostics;
use super::draft::{self, Draft, Held};
use super::{Take, input, tidy};
use crate::error::{Error, Result};
use crate::results::Outcome;
use crate::text;

const LINE_LIMIT: usize = 1 << 20;
const DEPTH_LIMIT: usize = 50;
/// How far down the version may come, after the banners of whatever started the tests.
const BANNER_LINES: usize = 50;

/// Logs have lines that start with `ok` too, so a stream must start as TAP does.
pub fn recognises(text: &str) -> bool {
    let lines = || text.lines().map(|line| (line.trim(), line::parse(line.trim())));
    let is_banner = |(text, line): &(&str, Line)| {
        text.is_empty() || text.starts_with("> ") || matches!(line, Line::Comment(_) | Line::File(_))
    };
    match lines().find(|line| !is_banner(line)) {
        Some((
            _,
            Line::Plan(_) | Line::Subtest(_) | Line::BailOut(_) | Line::Point(Point { number: Some(_), .. }),
        )) => true,
        Some((_, Line::Point(_))) => lines().any(|(_, line)| matches!(line, Line::Plan(_))),
        _ => lines().take(BANNER_LINES).any(|(_, line)| matches!(line, Line::Version)),
    }
}

pub fn occurs_in(text: &str) -> bool {
    text.lines().any(|line| matches!(line::parse(line.trim()), Line::Plan(_) | Line::Point(_)))
}

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    let (top, inner, last, yaml, announced, tests, held) = Default::default();
    let mut reader = Reader {
        take,
        top,
        inner,
        last,
        yaml,
        announced,
        tests,
        held,
        has_version: false,
        has_bailed: false,
    };
    input::lines(input::decoded(input), LINE_LIMIT, |line| reader.line(&tidy::lossy(line)))?;
    reader.end_stream()
}

struct Reader<'a> {
    take: Take<'a>,
    top: Level,
    inner: Vec<Level>,
    /// The latest test's line, to which diagnostics may yet be added.
    last: Option<Pending>,
    /// The indentation of the open block of YAML.
    yaml: Option<usize>,
    /// The name that a comment gave to the next subtest.
    announced: String,
    /// Subtests, whose parent's name may come only after them.
    tests: Vec<Draft>,
    held: Held,
    has_version: bool,
    has_bailed: bool,
}

/// The stream, or a subtest in it.
#[derive(Default)]
struct Level {
    indent: usize,
    name: String,
    planned: Option<usize>,
    seen: usize,
    numbers: HashSet<u64>,
    repeated: Option<u64>,
    /// tape puts the name of each test in a comment above its assertions, from the very start of the stream.
    heading: Option<String>,
    has_failure: bool,
    first_test: usize,
    /// The parent's line, where it comes before its subtests.
    parent: Option<Pending>,
}

struct Pending {
    test: Draft,
    diagnostics: Diagnostics,
    opens: bool,
    subtests: Option<Box<Level>>,
}

impl Reader<'_> {
    fn level(&mut self) -> &mut Level {
        self.inner.last_mut().unwrap_or(&mut self.top)
    }

    fn is_at_start(&self) -> bool {
        self.top.seen == 0 && self.inner.is_empty() && self.announced.is_empty()
    }

    fn line(&mut self, whole: &str) -> Result<()> {
        let text = whole.trim();
        let indent = whole.len() - whole.trim_start().len();
        if let (Some(block), Some(last)) = (self.yaml, &mut self.last) {
            if text == "..." && indent <= block {
                self.yaml = None;
                return Ok(());
            } else if indent >= block || text.is_empty() {
                last.diagnostics.add(whole.get(block..).unwrap_or_default());
                return Ok(());
            }
            self.yaml = None;
        }
        match line::parse(text) {
            // `prove` sums up a file that passed with a bare `ok`.
            _ if text == "ok" && !self.top.name.is_empty() => {}
            Line::Point(point) => self.point(indent, point)?,
            Line::Plan(count) => {
                // Streams may be written one after another.
                if indent == self.top.indent && self.top.planned.is_some() {
                    self.end_stream()?;
                }
                self.enter(indent)?;
                self.leave(indent)?;
                self.level().planned = Some(count);
            }
            Line::Subtest(name) => {
                self.enter(indent)?;
                (self.announced, self.top.heading) = (name_of(name), None);
            }
            Line::Version if indent == 0 => {
                self.start_stream(None)?;
                self.has_version = true;
            }
            Line::File(file) => self.start_stream(Some(file))?,
            Line::BailOut(reason) if !self.has_bailed => {
                self.has_bailed = true;
                self.end_test()?;
                draft::suite_error(self.take, &self.top.name, format!("Bail out! {reason}").trim(), "")?;
            }
            Line::Other if text == "---" && indent > 0 && self.last.is_some() => self.yaml = Some(indent),
            Line::Other if text == "}" && self.inner.last().is_some_and(|level| level.parent.is_some()) => {
                self.leave(indent)?
            }
            Line::Comment(comment)
                if indent == 0
                    && self.has_version
                    && self.top.planned.is_none()
                    && (self.top.heading.is_some() || self.is_at_start()) =>
            {
                self.top.heading = Some(tidy::name(comment));
            }
            Line::Comment(comment) => self.last.iter_mut().for_each(|last| last.test.output_lines(comment)),
            _ => self.last.iter_mut().for_each(|last| last.test.output_lines(whole)),
        }
        Ok(())
    }

    /// Ends the latest test, and opens the subtests that a line at `indent` is in.
    fn enter(&mut self, indent: usize) -> Result<()> {
        let is_deeper = indent > self.level().indent;
        let mut parent = self.last.take_if(|last| last.opens && is_deeper);
        self.end_test()?;
        // One line can open several, four spaces apiece.
        while indent > self.level().indent {
            if self.inner.len() == DEPTH_LIMIT {
                return Err(Error::Invalid(format!("Subtests are nested over {DEPTH_LIMIT} deep.")));
            }
            let (indent, name) = (indent.min(self.level().indent + 4), take(&mut self.announced));
            self.inner.push(Level {
                indent,
                name,
                first_test: self.tests.len(),
                parent: parent.take(),
                ..Level::default()
            });
        }
        Ok(())
    }

    /// Ends the subtests deeper than `indent`, for which no parent's line is to come.
    fn leave(&mut self, indent: usize) -> Result<()> {
        self.end_test()?;
        while let Some(mut level) = self.inner.pop_if(|level| level.indent > indent) {
            let unnamed = || Pending::new(Draft::new("", &level.name, Outcome::Passed));
            let parent = level.parent.take().unwrap_or_else(unnamed);
            self.last = Some(Pending { subtests: Some(Box::new(level)), ..parent });
            self.end_test()?;
        }
        Ok(())
    }

    fn point(&mut self, indent: usize, mut point: Point) -> Result<()> {
        self.enter(indent)?;
        self.leave(indent + 4)?;
        let subtests =
            self.inner.pop_if(|level| level.indent > indent && level.parent.is_none()).map(Box::new);
        self.leave(indent)?;
        if indent == 0 && self.top.planned == Some(self.top.seen) && point.number == Some(1) {
            self.end_stream()?;
        }
        // Bats, which states no version, can end a description with how long the test took.
        let timed = point.description.strip_suffix("ms").and_then(|rest| rest.rsplit_once(" in "));
        if let Some((description, Ok(time))) =
            timed.filter(|_| !self.has_version).map(|(name, time)| (name, time.parse::<u32>()))
        {
            (point.description, point.duration_ms) = (description, time.try_into().ok());
        }
        self.announced.clear();
        let level = self.level();
        level.seen += 1;
        level.repeated = level.repeated.or(point.number.filter(|number| !level.numbers.insert(*number)));
        let name = match (name_of(point.description), &subtests) {
            (name, _) if !name.is_empty() => name,
            (_, Some(level)) if !level.name.is_empty() => level.name.clone(),
            _ => format!("test {}", self.level().seen),
        };
        let heading = self.level().heading.as_deref().filter(|heading| *heading != name);
        let mut test = Draft::new(heading.unwrap_or_default(), &name, point.outcome);
        (test.duration_ms, test.detail.message) = (point.duration_ms, point.reason.to_owned());
        self.last = Some(Pending { opens: point.opens, subtests, ..Pending::new(test) });
        Ok(())
    }

    fn end_test(&mut self) -> Result<()> {
        let Some(Pending { mut test, diagnostics, subtests, .. }) = self.last.take() else { return Ok(()) };
        let has_failed = test.outcome.is_failure();
        test.duration_ms = test.duration_ms.or(diagnostics.duration_ms);
        if has_failed {
            let said = if diagnostics.text.is_empty() { &test.detail.output } else { &diagnostics.message };
            (test.detail.message, test.detail.trace) = (said.clone(), diagnostics.text);
        }
        self.level().has_failure |= has_failed;
        let name = tidy::name(&test.name);
        match subtests.filter(|level| level.seen > 0 || level.first_test < self.tests.len()) {
            Some(level) => {
                for inner in &mut self.tests[level.first_test..] {
                    self.held.add(name.len())?;
                    inner.group = tidy::nested(&name, &inner.group);
                    // Failures are expected under a parent that is marked TODO.
                    if test.outcome == Outcome::Skipped {
                        inner.outcome = Outcome::Skipped;
                    }
                }
                self.level().has_failure |= level.has_failure && test.outcome != Outcome::Skipped;
                if has_failed && (diagnostics.failed_in_hook || !level.has_failure) {
                    test.send_as_suite_error(&name, self.take)?;
                } else if level.planned.is_some() {
                    self.check_plan(&name, &level)?;
                }
            }
            None if diagnostics.is_suite && has_failed => test.send_as_suite_error(&name, self.take)?,
            None if diagnostics.is_suite && test.outcome == Outcome::Passed => {}
            None => {
                if !self.inner.is_empty() {
                    self.held.keep(&mut test)?;
                }
                self.tests.push(test);
            }
        }
        if self.inner.is_empty() {
            self.held = Held::default();
            for mut test in self.tests.drain(..) {
                test.group = tidy::nested(&self.top.name, &test.group);
                test.send(self.take)?;
            }
        }
        Ok(())
    }

    fn start_stream(&mut self, file: Option<&str>) -> Result<()> {
        if self.top.seen > 0 || self.top.planned.is_some() || file.is_some() && !self.top.name.is_empty() {
            self.end_stream()?;
        }
        if let Some(file) = file {
            self.top.name = tidy::name(tidy::portable(file));
        }
        Ok(())
    }

    fn end_stream(&mut self) -> Result<()> {
        self.leave(0)?;
        let top = take(&mut self.top);
        self.check_plan(&top.name, &top)?;
        self.has_bailed = false;
        Ok(())
    }

    fn check_plan(&mut self, suite: &str, level: &Level) -> Result<()> {
        let message = match level.planned {
            _ if self.has_bailed => return Ok(()),
            Some(planned) if planned == level.seen => match level.repeated {
                Some(number) => format!("Test {number} is reported twice, so another has not run."),
                None => return Ok(()),
            },
            Some(planned) => {
                format!("The plan is for {}, but {} ran.", text::counted(planned, "test"), level.seen)
            }
            None => "The stream has no plan, so the tests may have stopped early.".into(),
        };
        draft::suite_error(self.take, suite, &message, "")
    }
}

impl Pending {
    fn new(test: Draft) -> Self {
        Self { test, diagnostics: Diagnostics::default(), opens: false, subtests: None }
    }
}

/// Node's runner names a file by its absolute path.
fn name_of(description: &str) -> String {
    let name = line::unescaped(description);
    if tidy::is_script(&name) { tidy::portable(&name).to_owned() } else { name }
}

#[cfg(test)]
mod tests;
