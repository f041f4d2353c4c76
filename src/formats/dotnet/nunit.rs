//! NUnit's XML, in versions 2 and 3.

use std::io::BufRead;

use crate::error::Result;
use crate::formats::draft::{self, Draft};
use crate::formats::xml::{self, Element, Path, Visitor};
use crate::formats::{Take, tidy};
use crate::results::Outcome;

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    xml::walk(input, &mut Reader { take, open: vec![], failures: 0, file: String::new() })
}

struct Reader<'a> {
    take: Take<'a>,
    open: Vec<Node>,
    failures: usize,
    /// The path of the attachment that is open.
    file: String,
}

/// A test, or a suite, which is written in the same way.
struct Node {
    draft: Draft,
    failures_before: usize,
    failed_in_hook: bool,
}

impl Reader<'_> {
    fn start_node(&mut self, element: &Element) -> Result<()> {
        let [name, full_name, class, result, label, site, executed, success, duration, time] = element
            .attributes([
                "name",
                "fullname",
                "classname",
                "result",
                "label",
                "site",
                "executed",
                "success",
                "duration",
                "time",
            ])?;
        let outcome = match (&*result, &*label) {
            ("", _) if executed.eq_ignore_ascii_case("false") => Outcome::Skipped,
            ("", _) if success.eq_ignore_ascii_case("true") => Outcome::Passed,
            ("", _) if success.eq_ignore_ascii_case("false") => Outcome::Failed,
            (_, "Error" | "Invalid" | "Cancelled") => Outcome::Error,
            (result, _) => tidy::stated(result),
        };
        let mut draft = Draft::new("", &name, outcome);
        if element.name() == "test-case" {
            // The full name has a fixture's arguments, which the class lacks.
            let fixture = full_name.strip_suffix(&*name).and_then(|fixture| fixture.strip_suffix('.'));
            super::place(&mut draft, fixture.unwrap_or(&class));
            draft.duration_ms = tidy::milliseconds(if duration.is_empty() { &time } else { &duration });
        } else {
            draft.group = tidy::portable(if full_name.is_empty() { &name } else { &full_name }).to_owned();
        }
        if let Some(outer) = self.open.last() {
            draft.names.inherit(&outer.draft.names);
        }
        let failed_in_hook = matches!(&*site, "SetUp" | "TearDown");
        self.open.push(Node { draft, failures_before: self.failures, failed_in_hook });
        Ok(())
    }

    fn end_suite(&mut self, suite: Node) -> Result<()> {
        let Node { draft, failures_before, failed_in_hook } = suite;
        // Where a test failed too, only the message tells of a hook.
        let names_hook = draft
            .detail
            .message
            .lines()
            .any(|line| line.starts_with("TearDown :") || line.starts_with("SetUp :"));
        if !draft.outcome.is_failure() || !(failed_in_hook || names_hook || self.failures == failures_before)
        {
            return Ok(());
        }
        self.failures += 1;
        draft::suite_error(self.take, &draft.group, &draft.detail.message, &draft.detail.trace)
    }
}

impl Visitor for Reader<'_> {
    fn start(&mut self, element: Element) -> Result<()> {
        match (element.path.last(), self.open.last_mut().map(|node| &mut node.draft)) {
            (["", "test-run"], _) => {
                draft::timestamp(self.take, &element.attribute("start-time")?)?;
                self.start_node(&element)?;
            }
            (["", _], _) => draft::timestamp(self.take, &element.attributes(["date", "time"])?.join(" "))?,
            ([_, "test-suite" | "test-case"], _) => self.start_node(&element)?,
            (["properties", "property"], Some(draft)) => {
                let [name, value] = element.attributes(["name", "value"])?;
                super::property(&mut draft.names, &name, &value);
            }
            (["categories", "category"], Some(draft)) => draft.names.tag(&element.attribute("name")?),
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, path: &Path, text: &str) {
        let Some(Node { draft, .. }) = self.open.last_mut() else { return };
        match path.last() {
            ["failure" | "reason", "message"] => tidy::collect(&mut draft.detail.message, text),
            ["failure", "stack-trace"] => tidy::collect(&mut draft.detail.trace, text),
            ["test-case", "output"] => draft.output(text),
            ["attachment", "filePath"] => tidy::collect(&mut self.file, text),
            _ => {}
        }
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        let [name] = path.last();
        if let ("filePath", Some(node)) = (name, self.open.last_mut()) {
            node.draft.attach_path("", &std::mem::take(&mut self.file));
        }
        match self.open.pop_if(|_| matches!(name, "test-case" | "test-suite") || path.depth() == 1) {
            Some(Node { draft, .. }) if name == "test-case" => {
                self.failures += usize::from(draft.outcome.is_failure());
                draft.send(self.take)
            }
            Some(suite) => self.end_suite(suite),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture};

    #[test]
    fn arguments_are_variants_and_a_failed_set_up_is_a_suite_error() {
        assert_reads(
            fixture("nunit3-fixtures-and-failed-set-up.xml"),
            &[
                "Shop.Cart|Add|\"EUR\"; 1.5,2 failed “Expected: 3” cases=TC-1 requirements=REQ-5 tags=smoke file=add.png:shots/add.png",
                "Shop.Stock|Counts error “OneTimeSetUp: no database”",
                "Shop.Stock failed outside any test: no database",
            ],
        );
    }

    #[test]
    fn version_2_has_whole_names_and_older_ways_to_state_outcomes() {
        assert_reads("<test-results><test-case name='Shop.Cart.Add(1.5)' executed='True' success='False'/>
              <test-case name='Shop.Cart.Off' executed='False'/><test-case name='Shop.Cart.Bad' result='NotRunnable'/></test-results>",
&["Shop.Cart|Add|1.5 failed", "Shop.Cart|Off skipped", "Shop.Cart|Bad error"]);
    }
}
