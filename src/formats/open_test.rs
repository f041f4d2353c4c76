//! Open Test Reporting, as events or as a hierarchy. Events come in any order, so only the end of the
//! file tells which nodes are tests.

use std::io::BufRead;
use std::mem::take;

use chrono::{DateTime, FixedOffset};
use foldhash::HashMap;

use super::draft::{self, Draft, Held};
use super::xml::{self, Element, Path, Visitor};
use super::{Take, tidy};
use crate::error::Result;
use crate::results::Outcome;

/// Parents are named by id, and so can form a ring.
const DEPTH_LIMIT: usize = 50;

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    let mut reader = Reader::default();
    xml::walk(input, &mut reader)?;
    draft::timestamp(take, &reader.timestamp)?;
    let nodes = &mut reader.nodes;
    for index in 0..nodes.len() {
        let (mut above, mut group) = (nodes[index].parent, String::new());
        let (mut names, has_failed) =
            (nodes[index].test.names.clone(), nodes[index].test.outcome.is_failure());
        let mut has_inherited = false;
        for _ in 0..DEPTH_LIMIT {
            let Some(place) = above else { break };
            let outer = &mut nodes[place];
            (outer.has_children, above) = (true, outer.parent);
            outer.has_failure |= has_failed;
            if !has_inherited {
                names.inherit(&outer.test.names);
                // An earlier node already has the names of those above it.
                has_inherited = place < index;
            }
            group = tidy::nested(&outer.title, &group);
        }
        let node = &mut nodes[index];
        reader.held.change(&mut node.test, Draft::weight, |test| {
            test.names = names;
            if test.group.is_empty() {
                test.group = group;
            }
        })?;
    }
    reader.nodes.into_iter().try_for_each(|node| node.send(take))
}

#[derive(Default)]
struct Reader {
    nodes: Vec<Node>,
    ids: HashMap<String, usize>,
    open: Vec<Open>,
    timestamp: String,
    key: String,
    text: String,
    held: Held,
}

struct Open {
    node: usize,
    weight_before: usize,
}

struct Node {
    test: Draft,
    title: String,
    parent: Option<usize>,
    started: Option<DateTime<FixedOffset>>,
    has_result: bool,
    has_method: bool,
    /// JUnit's own name for it, as in `add(int)[1]`. The title can hold the values of parameters.
    reporting_name: String,
    is_container: bool,
    has_children: bool,
    has_failure: bool,
}

impl Node {
    fn send(mut self, take: Take) -> Result<()> {
        if !self.has_result {
            self.test.detail.message = "It started and never finished.".into();
        }
        // A disabled class has no children, and is all that there is to show as skipped.
        if self.has_children || self.is_container && self.test.outcome != Outcome::Skipped {
            let is_explained = self.has_failure && self.test.detail.trace.is_empty();
            if !self.test.outcome.is_failure() || is_explained {
                return Ok(());
            }
            return self.test.send_as_suite_error(&self.title, take);
        }
        self.test.names.title(&self.title);
        self.test.name =
            if self.has_method && !self.reporting_name.is_empty() { self.reporting_name } else { self.title };
        self.test.send(take)
    }
}

impl Reader {
    fn add(&mut self) -> Result<usize> {
        self.held.add(size_of::<Node>())?;
        let (title, parent, started, reporting_name) = Default::default();
        let [has_result, has_method, is_container, has_children, has_failure] = [false; 5];
        let test = Draft::new("", "", Outcome::Error);
        self.nodes.push(Node {
            test,
            title,
            parent,
            started,
            has_result,
            has_method,
            reporting_name,
            is_container,
            has_children,
            has_failure,
        });
        Ok(self.nodes.len() - 1)
    }

    fn find(&mut self, id: &str) -> Result<usize> {
        if let Some(index) = self.ids.get(id) {
            return Ok(*index);
        }
        self.held.add(id.len())?;
        self.ids.insert(id.to_owned(), self.nodes.len());
        self.add()
    }

    fn start_node(&mut self, element: &Element) -> Result<()> {
        let [id, parent, name, time, start, duration] =
            element.attributes(["id", "parentId", "name", "time", "start", "duration"])?;
        let (index, parent) = match element.name() {
            "root" | "child" => (self.add()?, self.open.last().map(|open| open.node)),
            _ => (self.find(&id)?, if parent.is_empty() { None } else { Some(self.find(&parent)?) }),
        };
        if self.timestamp.is_empty() {
            self.timestamp = [&*time, &start].concat();
        }
        let (node, time) = (&mut self.nodes[index], DateTime::parse_from_rfc3339(&time).ok());
        match element.name() {
            "reported" => {}
            "finished" => {
                let length = time.zip(node.started).map(|(end, start)| (end - start).as_seconds_f64());
                node.test.duration_ms = length.and_then(|seconds| tidy::rounded(seconds * 1_000.0));
            }
            _ => {
                (node.title, node.parent, node.started) = (tidy::name(&name), parent, time);
                node.test.duration_ms = tidy::clock(&duration);
                self.held.add(node.title.len())?;
            }
        }
        self.open.push(Open { node: index, weight_before: node.test.weight() });
        Ok(())
    }
}

fn is_node(path: &Path) -> bool {
    matches!(
        path.last(),
        ["events", "started" | "reported" | "finished"] | ["execution", "root"] | ["root" | "child", "child"]
    )
}

impl Visitor for Reader {
    fn start(&mut self, element: Element) -> Result<()> {
        self.text.clear();
        if is_node(element.path) {
            return self.start_node(&element);
        }
        let Some(node) = self.open.last().map(|open| &mut self.nodes[open.node]) else { return Ok(()) };
        match element.path.last() {
            [_, "result"] => {
                // A test is aborted when an assumption of its own does not hold.
                let status = element.attribute("status")?;
                node.test.outcome =
                    if status == "ABORTED" { Outcome::Skipped } else { tidy::stated(&status) };
                node.has_result = true;
            }
            ["result", "throwable"]
                if node.test.outcome == Outcome::Failed
                    && element.attribute("assertionError")? == "false" =>
            {
                node.test.outcome = Outcome::Error;
            }
            ["sources", "methodSource"] => {
                (node.test.group, node.has_method) = (tidy::name(&element.attribute("className")?), true)
            }
            ["attachments", "file"] => node.test.attach_path("", &element.attribute("path")?),
            ["attachments", "output"] => node.test.start_output(),
            ["data", "entry"] => self.key = element.attribute("key")?.into(),
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, path: &Path, text: &str) {
        let Some(node) = self.open.last().map(|open| &mut self.nodes[open.node]) else { return };
        match path.last() {
            ["result", "reason"] => tidy::collect(&mut node.test.detail.message, text),
            ["result", "throwable"] => tidy::collect(&mut node.test.detail.trace, text),
            ["attachments", "output"] => node.test.output(text),
            ["metadata" | "tags" | "data", _] => tidy::collect(&mut self.text, text),
            _ => {}
        }
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        let Some(open) = self.open.last() else { return Ok(()) };
        let node = &mut self.nodes[open.node];
        match path.last() {
            ["tags", "tag"] => node.test.names.tag(&self.text),
            ["metadata", "legacyReportingName"] => node.reporting_name = tidy::name(&self.text),
            ["metadata", "type"] => node.is_container = self.text.trim() == "CONTAINER",
            ["data", "entry"] => node.test.property(&take(&mut self.key), &self.text),
            _ if is_node(path) => {
                self.held.release(open.weight_before);
                self.held.add(node.test.weight())?;
                self.open.pop();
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
    fn leaves_are_tests_and_a_container_that_fails_alone_is_a_suite_error() {
        let report = fixture("junit5-open-test-events.xml");
        assert_reads(
            report,
            &[
                "shop.CartTest|even(int)|2 failed “expected: <0>” cases=TC-1 tags=REQ-5 keys=REQ-5 file=shot.png:shot.png",
                "CartTest|hangs error “It started and never finished.” tags=REQ-5 keys=REQ-5",
                "StockTest failed outside any test: no database",
            ],
        );
        assert_eq!(read(report).unwrap().tests[0].duration_ms, Some(250));
    }

    #[test]
    fn a_hierarchy_reads_as_events_do() {
        let report = "<execution><root name='Cart'><result status='SUCCESSFUL'/>
            <child name='adds' duration='PT1M0.5S'><result status='ABORTED'/></child></root></execution>";
        assert_reads(report, &["Cart|adds skipped"]);
        assert_eq!(read(report).unwrap().tests[0].duration_ms, Some(60_500));
    }
}
