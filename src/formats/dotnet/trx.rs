//! Visual Studio's TRX. A result's class and properties come in a later part of the file.

use std::io::BufRead;
use std::mem::take;

use foldhash::HashMap;

use crate::error::Result;
use crate::formats::draft::{self, Draft, Held};
use crate::formats::xml::{self, Element, Path, Visitor};
use crate::formats::{Names, Take, tidy};
use crate::results::Outcome;

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    let mut reader = Reader::default();
    xml::walk(input, &mut reader)?;
    draft::timestamp(take, &reader.timestamp)?;
    let has_failure = reader.results.iter().any(|(_, test)| test.outcome.is_failure());
    for (id, mut test) in reader.results {
        let definition = reader.definitions.get(&id);
        super::place(&mut test, definition.map_or("", |definition| &definition.class));
        if let Some(definition) = definition {
            test.names.inherit(&definition.names);
        }
        test.send(take)?;
    }
    // A run's errors mostly repeat its failed tests. A crashed test host leaves the rest unreported.
    let errors = reader.run_errors.trim();
    let crash =
        errors.lines().find(|line| line.contains("run was aborted") || line.contains("process crashed"));
    let is_unexplained = !has_failure
        && (reader.outcome == Some(Outcome::Failed) || !errors.is_empty() && reader.outcome.is_none());
    if crash.is_some() || reader.outcome == Some(Outcome::Error) || is_unexplained {
        draft::suite_error(take, "Test run", crash.unwrap_or_default(), errors)?;
    }
    Ok(())
}

#[derive(Default)]
struct Reader {
    timestamp: String,
    /// The folder beside the report that holds attachments.
    folder: String,
    open: Vec<Open>,
    /// Each with the id of its definition.
    results: Vec<(String, Draft)>,
    definitions: HashMap<String, Definition>,
    definition: (String, Definition),
    key: String,
    value: String,
    outcome: Option<Outcome>,
    in_run_error: bool,
    run_errors: String,
    held: Held,
}

struct Open {
    id: String,
    folder: String,
    test: Draft,
    /// The worst outcome of its inner results, which are the rows of a test that is driven by data.
    rows: Option<Outcome>,
}

#[derive(Default)]
struct Definition {
    class: String,
    names: Names,
}

impl Reader {
    fn end_result(&mut self) -> Result<()> {
        let Some(Open { id, mut test, rows, .. }) = self.open.pop() else { return Ok(()) };
        if let Some(outer) = self.open.last_mut() {
            outer.rows = Some(outer.rows.map_or(test.outcome, |worst| worst.min(test.outcome)));
        }
        if rows.is_none_or(|rows| test.outcome.is_failure() && !rows.is_failure()) {
            self.held.keep(&mut test)?;
            self.results.push((id, test));
        }
        Ok(())
    }
}

impl Visitor for Reader {
    fn start(&mut self, element: Element) -> Result<()> {
        match element.path.last() {
            ["TestRun", "Times"] => self.timestamp = element.attribute("start")?.into(),
            [_, "Deployment"] => self.folder = tidy::name(&element.attribute("runDeploymentRoot")?),
            ["Results" | "InnerResults", _] => {
                let [id, name, outcome, duration, folder] = element.attributes([
                    "testId",
                    "testName",
                    "outcome",
                    "duration",
                    "relativeResultsDirectory",
                ])?;
                // The attribute is left out when it has its default value.
                let outcome = if outcome.is_empty() { Outcome::Error } else { tidy::stated(&outcome) };
                let mut test = Draft::new("", &name, outcome);
                test.duration_ms = tidy::clock(&duration);
                self.open.push(Open { id: tidy::name(&id), folder: tidy::name(&folder), test, rows: None });
            }
            ["Output", "StdOut" | "StdErr" | "DebugTrace"] | ["TextMessages", "Message"] => {
                self.open.last_mut().into_iter().for_each(|open| open.test.start_output());
            }
            ["ResultFiles", "ResultFile"] => {
                if let Some(Open { folder, test, .. }) = self.open.last_mut() {
                    let path = element.attribute("path")?;
                    let is_relative = tidy::portable(&path) == path && !self.folder.is_empty();
                    let path =
                        if is_relative { [&self.folder, "In", folder, &path].join("/") } else { path.into() };
                    test.attach_path("", &path.replace('\\', "/"));
                }
            }
            ["TestDefinitions", _] => {
                self.definition = (tidy::name(&element.attribute("id")?), Definition::default())
            }
            [_, "TestMethod"] => {
                // Older versions follow the class with its assembly and that one's version.
                let class = element.attribute("className")?;
                let short = class.split_once(", ").filter(|_| class.contains("Version="));
                self.definition.1.class = tidy::name(short.map_or(&class, |(class, _)| class));
            }
            [_, "TestCategoryItem"] => self.definition.1.names.tag(&element.attribute("TestCategory")?),
            ["TestRun", "ResultSummary"] => self.outcome = tidy::outcome(&element.attribute("outcome")?),
            [_, "RunInfo"] => {
                self.in_run_error = tidy::stated(&element.attribute("outcome")?).is_failure();
                if self.in_run_error {
                    tidy::collect(&mut self.run_errors, "\n");
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, path: &Path, text: &str) {
        match (path.last(), self.open.last_mut().map(|open| &mut open.test)) {
            (["ErrorInfo", "Message"], Some(test)) => tidy::collect(&mut test.detail.message, text),
            (["ErrorInfo", "StackTrace"], Some(test)) => tidy::collect(&mut test.detail.trace, text),
            (["Output", "StdOut" | "StdErr" | "DebugTrace"] | ["TextMessages", "Message"], Some(test)) => {
                test.output(text)
            }
            (["Property", "Key"], _) => tidy::collect(&mut self.key, text),
            (["Property", "Value"], _) => tidy::collect(&mut self.value, text),
            (["RunInfo", _], _) if self.in_run_error => tidy::collect(&mut self.run_errors, text),
            _ => {}
        }
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        match path.last() {
            ["Results" | "InnerResults", _] => self.end_result()?,
            [_, "Property"] => {
                super::property(&mut self.definition.1.names, &take(&mut self.key), &take(&mut self.value))
            }
            ["TestDefinitions", _] => {
                let (id, definition) = take(&mut self.definition);
                let texts = definition.names.all().chain([&id, &definition.class]);
                self.held.add(size_of::<Definition>() + texts.map(String::len).sum::<usize>())?;
                self.definitions.insert(id, definition);
            }
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture, read};

    #[test]
    fn data_rows_are_the_results_and_a_crash_is_a_suite_error() {
        let report = fixture("mstest-data-rows-and-crash.trx");
        assert_reads(
            report,
            &[
                "Shop.Cart|Add|1,2 passed cases=TC-1 tags=smoke",
                "Shop.Cart|Add|2,2 failed “Expected: 5” cases=TC-1 tags=smoke file=add.png:run/In/e2/agent/add.png",
                "Test run failed outside any test: The active test run was aborted.",
            ],
        );
        assert_eq!(read(report).unwrap().tests[0].duration_ms, Some(62_500));
    }
}
