//! The events of `go test -json`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;

use serde::Deserialize;

use super::draft::{self, Draft, Held};
use super::{Take, input, json, tidy};
use crate::error::Result;
use crate::results::Outcome;

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event<'a> {
    #[serde(borrow)]
    action: Cow<'a, str>,
    #[serde(borrow, default)]
    time: Cow<'a, str>,
    #[serde(borrow, default, alias = "ImportPath")]
    package: Cow<'a, str>,
    #[serde(borrow, default)]
    test: Cow<'a, str>,
    #[serde(borrow, default)]
    output: Cow<'a, str>,
    #[serde(borrow, default)]
    failed_build: Cow<'a, str>,
    #[serde(borrow, default)]
    key: Cow<'a, str>,
    #[serde(borrow, default)]
    value: Cow<'a, str>,
    elapsed: Option<f64>,
}

pub fn recognises(text: &str) -> bool {
    const ACTIONS: [&str; 9] =
        ["start", "run", "output", "pass", "fail", "skip", "build-output", "build-fail", "bench"];
    let mut events = text.lines().filter(|line| line.starts_with('{') && line.contains("\"Action\""));
    events
        .any(|line| serde_json::from_str::<Event>(line).is_ok_and(|event| ACTIONS.contains(&&*event.action)))
}

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    let (packages, builds, unbuilt, held) = Default::default();
    let mut reader = Reader { take, packages, builds, unbuilt, held, gave_up: false };
    let last = json::lines(input, |line| reader.line(&tidy::lossy(line)))?;
    if !reader.packages.is_empty() && !reader.gave_up {
        return Err(input::at_line(last, input::cut_off()));
    }
    while let Some(package) = reader.packages.keys().next().cloned() {
        reader.end_package(&Event { package: package.into(), ..Event::default() })?;
    }
    Ok(())
}

struct Reader<'a> {
    take: Take<'a>,
    /// Those that have yet to end.
    packages: BTreeMap<String, Package>,
    /// The compiler's output for each package.
    builds: BTreeMap<String, String>,
    unbuilt: BTreeSet<String>,
    held: Held,
    /// Whether the latest event is a failed build, after which `go` may stop with packages still open.
    gave_up: bool,
}

#[derive(Default)]
struct Package {
    running: BTreeMap<String, Draft>,
    output: String,
    has_failure: bool,
}

impl Reader<'_> {
    fn line(&mut self, line: &str) -> Result<()> {
        if !line.starts_with('{') {
            // Before version 1.24, a package that did not build is told of in plain text.
            let failed = line.strip_prefix("FAIL").filter(|rest| rest.ends_with(" failed]"));
            return failed
                .and_then(|rest| rest.split_whitespace().next())
                .map_or(Ok(()), |package| self.build_failed(package));
        }
        match serde_json::from_str(line) {
            Ok(event) => self.event(&event),
            Err(cause)
                if ["{\"Time\":", "{\"Action\":", "{\"ImportPath\":"]
                    .iter()
                    .any(|start| line.starts_with(start) || start.starts_with(line)) =>
            {
                Err(json::damaged(cause))
            }
            Err(_) => Ok(()),
        }
    }

    fn event(&mut self, event: &Event) -> Result<()> {
        self.gave_up = event.action == "build-fail";
        match (&*event.action, &*event.test) {
            ("build-output", _) => {
                self.held.add(event.package.len())?;
                let output = self.builds.entry(event.package.to_string()).or_default();
                return self.held.change(
                    output,
                    |output| output.len(),
                    |output| tidy::collect(output, &event.output),
                );
            }
            ("build-fail", _) => return self.build_failed(&event.package),
            ("pass" | "fail" | "skip", "") => return self.end_package(event),
            _ => {}
        }
        let package = match self.packages.get_mut(&*event.package) {
            Some(package) => package,
            None => {
                draft::timestamp(self.take, &event.time)?;
                self.held.add(size_of::<Package>() + event.package.len())?;
                self.packages.entry(event.package.to_string()).or_default()
            }
        };
        match (&*event.action, package.running.get_mut(&*event.test)) {
            ("run", None) => {
                let test = start(event);
                self.held.add(test.weight())?;
                package.running.insert(event.test.to_string(), test);
            }
            ("output", _) if is_framing(&event.output) => {}
            ("output", Some(test)) => {
                self.held.change(test, Draft::weight, |test| test.output(&event.output))?
            }
            ("output", None) => self
                .held
                .change(&mut package.output, String::len, |output| tidy::collect(output, &event.output))?,
            ("attr", Some(test)) => {
                self.held.change(test, Draft::weight, |test| test.property(&event.key, &event.value))?
            }
            (action @ ("pass" | "fail" | "skip" | "bench"), _) => {
                let running =
                    package.running.remove(&*event.test).inspect(|test| self.held.release(test.weight()));
                let mut test = running.unwrap_or_else(|| start(event));
                test.outcome = tidy::outcome(action).unwrap_or(Outcome::Passed);
                test.duration_ms = event.elapsed.and_then(|seconds| tidy::rounded(seconds * 1_000.0));
                package.has_failure |= test.outcome.is_failure();
                if test.outcome != Outcome::Passed {
                    let (message, trace) = cause(&test.detail.output);
                    (test.detail.message, test.detail.trace) = (message.to_owned(), trace.to_owned());
                }
                test.send(self.take)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn build_failed(&mut self, import_path: &str) -> Result<()> {
        let package = import_path.split(' ').next().unwrap_or_default();
        let output = self.builds.remove(import_path).unwrap_or_default();
        self.held.add(package.len())?;
        if !self.unbuilt.insert(package.to_owned()) {
            return Ok(());
        }
        let message =
            output.lines().find(|line| !line.starts_with('#')).unwrap_or("The package did not build.");
        draft::suite_error(self.take, package, message, &output)
    }

    fn end_package(&mut self, event: &Event) -> Result<()> {
        let Package { running, mut output, has_failure } =
            self.packages.remove(&*event.package).unwrap_or_default();
        self.held.release(output.len() + running.values().map(Draft::weight).sum::<usize>());
        if !event.failed_build.is_empty() {
            return self.build_failed(&event.failed_build);
        }
        let mut unfinished = None;
        // A benchmark that passes has no event to say so.
        for (name, mut test) in running.into_iter().filter(|(name, _)| !name.starts_with("Benchmark")) {
            tidy::collect(&mut output, &test.detail.output);
            let crash = cause(&test.detail.output).1.to_owned();
            let message = crash.lines().next().unwrap_or("The test started and never finished.").to_owned();
            (test.detail.message, test.detail.trace) = (message, crash);
            test.send(self.take)?;
            unfinished.get_or_insert(name);
        }
        let message = match (unfinished, cause(&output)) {
            (Some(name), _) => format!("The package ended before {name} finished."),
            _ if event.action != "fail" || has_failure || self.unbuilt.contains(&*event.package) => {
                return Ok(());
            }
            (None, (message, _)) => message.to_owned(),
        };
        draft::suite_error(self.take, &event.package, &message, &output)
    }
}

/// Subtests are the rows of their test, but those that are named like tests are the methods of a suite.
fn start(event: &Event) -> Draft {
    let mut slashes = event.test.match_indices('/').map(|(at, _)| at);
    let at = slashes.find(|at| !event.test[at + 1..].starts_with("Test")).unwrap_or(event.test.len());
    let mut test = Draft::new(&event.package, &event.test[..at], Outcome::Error);
    let row = event.test.get(at + 1..).unwrap_or_default();
    test.names.title(row);
    test.parameters = Some(tidy::name(row));
    test
}

fn is_framing(output: &str) -> bool {
    let marks = [
        "=== RUN ",
        "=== PAUSE ",
        "=== CONT ",
        "=== NAME ",
        "=== ATTR ",
        "--- PASS: ",
        "--- FAIL: ",
        "--- SKIP: ",
    ];
    marks.iter().any(|mark| output.trim_start().starts_with(mark))
}

/// The message and the trace in a test's output. Go writes errors and logs alike, so short of a panic
/// or one of testify's reports, the last entry is taken.
fn cause(output: &str) -> (&str, &str) {
    let (mut entry, mut at) = (None, 0);
    for line in output.split_inclusive('\n') {
        if line.starts_with("panic: ") || line.starts_with("fatal error: ") {
            return (line.trim_end(), &output[at..]);
        }
        let logged = line
            .trim_start()
            .split_once(": ")
            .filter(|(place, _)| place.contains(".go:") && !place.contains(' '));
        if let Some((_, said)) = logged.filter(|(_, said)| !said.starts_with("[[")) {
            entry = Some(at + line.len() - said.len());
        }
        at += line.len();
    }
    let testify =
        output.split_once("\tError:  ").map(|(_, error)| error.split("\tTest:  ").next().unwrap_or(error));
    (testify.unwrap_or(&output[entry.unwrap_or(0)..]).trim(), "")
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture, read};

    #[test]
    fn subtests_are_variants_and_what_never_ran_to_its_end_is_a_suite_error() {
        assert_reads(
            fixture("go-build-failure-and-exit.jsonl"),
            &[
                "example.com/shop/broken failed outside any test: broken/b_test.go:3:28: undefined: missing",
                "example.com/shop/cart|TestAdds passed cases=TC-1 requirements=REQ-5",
                "example.com/shop/cart|TestPays|in_EUR passed",
                "example.com/shop/cart|TestPays|in_XXX failed “got 2, want 3”",
                "example.com/shop/cart|TestPays failed",
                "example.com/shop/cart|TestConverts skipped “no rates”",
                "example.com/shop/hang|TestExits error “The test started and never finished.”",
                "example.com/shop/hang failed outside any test: The package ended before TestExits finished.",
            ],
        );
    }

    #[test]
    fn a_package_with_no_end_is_cut_off() {
        let report = "go: downloading\n{\"Action\":\"pass\",\"Package\":\"a\",\"Test\":\"TestA\"}\n";
        assert!(read(r#"{"Time":"2026-05-01T10:00:00Z","Action":"start","Pack"#).is_err());
        assert_eq!(read(report).unwrap_err(), "Line 2: The file is cut off before the end of the report.");
    }
}
