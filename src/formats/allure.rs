//! Allure's results: a file for each try of each test.

use std::io::{BufRead, Read};

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::draft::{ATTACHMENT_LIMIT, Draft, Held, STEP_LIMIT};
use super::input::{self, Input};
use super::json::{self, Capped, Loose, Number, Text};
use super::{Take, parameters, tidy};
use crate::error::Result;
use crate::results::Outcome;

const LABEL_LIMIT: usize = 500;
const CHILD_LIMIT: usize = 1_000_000;

/// A test's result, or a step in one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    uuid: Loose,
    name: Text,
    full_name: Text,
    history_id: Loose,
    status: Text,
    status_details: Option<Details>,
    start: Number,
    stop: Number,
    labels: Capped<Pair, LABEL_LIMIT>,
    links: Capped<Pair, LABEL_LIMIT>,
    parameters: Capped<Pair, LABEL_LIMIT>,
    attachments: Capped<Pair, ATTACHMENT_LIMIT>,
    steps: Capped<Item, STEP_LIMIT>,
}

/// The set-up and teardown steps that some tests share.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    children: Capped<Loose, CHILD_LIMIT>,
    befores: Capped<Item, STEP_LIMIT>,
    afters: Capped<Item, STEP_LIMIT>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    message: Text,
    trace: Text,
}

/// A label, a link, a parameter or an attachment.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Pair {
    name: Text,
    #[serde(alias = "source", alias = "url")]
    value: Loose,
    #[serde(alias = "mode")]
    r#type: Text,
    excluded: Option<bool>,
}

/// The attachments beside the results are often JSON too, with a `name` and a `status` of their own.
pub fn recognises(outline: &Value) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| outline.get(key).is_some());
    let has_status = outline["status"]
        .as_str()
        .is_some_and(|status| ["passed", "failed", "broken", "skipped", "unknown"].contains(&status));
    // A generated report has a file like a result for each test, with `uid` and `time`.
    !has(&["uid"])
        && (has(&["historyId", "testCaseId"]) && has(&["uuid"])
            || has(&["uuid"]) && has(&["fullName", "stage"]) && outline["labels"].is_array()
            || has_status
                && has(&["statusDetails", "steps", "fullName", "historyId", "stage", "start", "labels"]))
}

pub fn is_container(outline: &Value) -> bool {
    ["befores", "afters"].iter().any(|key| outline[key].is_array())
        || outline.get("uuid").is_some() && outline["children"].is_array()
}

/// `executor.json` or `categories.json`.
pub fn is_companion(outline: &Value) -> bool {
    let has = |value: &Value, keys: &[&str]| keys.iter().any(|key| value.get(key).is_some());
    has(outline, &["buildOrder", "buildName", "reportName"]) && has(outline, &["type"])
        || has(&outline[0], &["matchedStatuses", "messageRegex", "traceRegex"])
}

#[derive(Default)]
pub struct Results {
    /// The tries of each test, each with when it started and stopped, and its id.
    tests: Vec<Vec<([i64; 2], Draft, String)>>,
    /// For each container that has anything to tell: its tests' ids, and its steps as if they were one test.
    hooks: Vec<(Vec<String>, Draft)>,
    by_history: HashMap<String, usize>,
    held: Held,
}

impl Results {
    pub fn read(&mut self, input: impl BufRead) -> Result<()> {
        json::each(input, &[], |_, item: Item| {
            let times = [item.start, item.stop].map(|time| time.0.unwrap_or(0.0) as i64);
            let index = match tidy::name(&item.history_id) {
                id if id.is_empty() => self.tests.len(),
                id => *self.by_history.entry(id).or_insert(self.tests.len()),
            };
            let (id, mut test) = (tidy::name(&item.uuid), item.draft());
            self.held.keep(&mut test)?;
            match self.tests.get_mut(index) {
                Some(tries) => tries.push((times, test, id)),
                None => self.tests.push(vec![(times, test, id)]),
            }
            Ok(())
        })
    }

    /// Once one result has been read, the thousands beside it need no second look.
    pub fn expects(&self, file: &mut Input<impl Read>) -> Result<bool> {
        let start = file.peek(1).map_err(input::unreadable)?;
        let has = |key: &str| memchr::memmem::find(start, key.as_bytes()).is_some();
        Ok(!self.tests.is_empty()
            && start.starts_with(b"{")
            && has(r#""historyId":"#)
            && has(r#""uuid":"#)
            && !has(r#""uid":"#))
    }

    pub fn read_container(&mut self, input: impl BufRead) -> Result<()> {
        json::each(input, &[], |_, container: Container| {
            let mut hooks = Draft::new("", "", Outcome::Passed);
            for hook in container.befores.0.into_iter().chain(container.afters.0) {
                hook.add_steps(&mut hooks, 0);
                if let Some(outcome) = tidy::outcome(&hook.status).filter(|outcome| outcome.is_failure()) {
                    let Details { message, trace } = hook.status_details.unwrap_or_default();
                    hooks.problem(outcome, message.0, &trace);
                    hooks.name = hook.name.0;
                }
            }
            if hooks.outcome.is_failure() || !hooks.attachments.is_empty() {
                let children: Vec<String> = container.children.0.iter().map(|id| tidy::name(id)).collect();
                self.held.add(children.iter().map(|id| size_of::<String>() + id.len()).sum())?;
                self.held.keep(&mut hooks)?;
                self.hooks.push((children, hooks));
            }
            Ok(())
        })
    }

    /// A hook's attachments go to its tests. If it failed it is a suite error, unless one of them says so, or all were tried again.
    fn apply_hooks(&mut self, take: Take) -> Result<()> {
        let all = self.tests.iter().enumerate().filter(|_| !self.hooks.is_empty());
        let places: HashMap<String, (usize, usize)> = all
            .flat_map(|(test, tries)| {
                tries.iter().enumerate().map(move |(place, (.., id))| (id.clone(), (test, place)))
            })
            .collect();
        for (children, hooks) in std::mem::take(&mut self.hooks) {
            let (mut is_told, mut is_past) = (false, None);
            for (test, place) in children.iter().filter_map(|id| places.get(id).copied()) {
                is_past = Some(is_past.unwrap_or(true) && place + 1 < self.tests[test].len());
                let child = &mut self.tests[test][place].1;
                is_told |= child.outcome.is_failure();
                self.held.change(child, Draft::weight, |child| {
                    hooks.attachments.iter().for_each(|attached| child.attach(attached.clone()))
                })?;
            }
            if hooks.outcome.is_failure() && !is_told && is_past != Some(true) {
                let name = hooks.name.clone();
                hooks.send_as_suite_error(&name, take)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, take: Take) -> Result<()> {
        // Files come in no order. Of tries that cannot be told apart in time, the worst is taken as the last.
        for tries in &mut self.tests {
            tries.sort_by_key(|(times, test, _)| (*times, std::cmp::Reverse(test.outcome)));
        }
        self.tests.sort_by_key(|tries| tries[0].0);
        self.apply_hooks(take)?;
        for tries in self.tests {
            let last = tries.into_iter().map(|(_, test, _)| test).reduce(|earlier, mut test| {
                test.follow(earlier);
                test
            });
            last.map_or(Ok(()), |test| test.send(take))?;
        }
        Ok(())
    }
}

impl Item {
    fn label(&self, name: &str) -> &str {
        self.labels.0.iter().find(|label| *label.name == *name).map_or("", |label| &label.value)
    }

    /// The name is a title that may hold the values of parameters, so the code's own names come first.
    fn place(&self) -> (String, &str) {
        let (class, method) = (self.label("testClass"), self.label("testMethod"));
        let is_code = |name: &str| !name.is_empty() && !name.contains([' ', ':', '/']);
        let (group, name) = match self.full_name.split_once('#') {
            Some((file, name)) if !name.is_empty() && !file.contains(' ') => (tidy::portable(file), name),
            _ if is_code(class) && is_code(method) => (class, method),
            // Other full names end in a line number.
            _ if is_code(&self.full_name) && self.full_name.contains('.') => {
                parameters::qualified(&self.full_name)
            }
            _ => {
                let suites = ["parentSuite", "suite", "subSuite"].map(|name| self.label(name));
                // Playwright's outermost suite is its project, which is a parameter too.
                let is_project = |suite: &str| {
                    self.parameters.0.iter().any(|pair| *pair.name == *"Project" && *pair.value == *suite)
                };
                let group = suites
                    .into_iter()
                    .filter(|suite| !is_project(suite))
                    .fold(String::new(), |outer, suite| tidy::nested(&outer, suite));
                return (if group.is_empty() { self.label("feature").to_owned() } else { group }, &self.name);
            }
        };
        (group.to_owned(), name)
    }

    fn draft(mut self) -> Draft {
        let (group, name) = self.place();
        let mut test = Draft::new(&group, name, tidy::stated(&self.status));
        let is_shown =
            |pair: &&Pair| pair.excluded != Some(true) && !matches!(&*pair.r#type, "hidden" | "masked");
        let shown = self.parameters.0.iter().filter(is_shown);
        let listed: Vec<String> = shown.map(|pair| [&*pair.name, "=", &pair.value].concat()).collect();
        if !listed.is_empty() {
            test.name = test.split_name().0.to_owned();
            test.parameters = Some(tidy::name(&parameters::stable(&listed.join(", "))));
        }
        test.names.strip_suffixes(&mut self.name.0);
        test.names.title(&self.name);
        test.duration_ms = self.duration();
        for label in &self.labels.0 {
            match &*label.name {
                "epic" | "feature" | "story" => test.names.tag(&label.value),
                name => test.property(name, &label.value),
            }
        }
        for link in &self.links.0 {
            let name = if link.name.is_empty() { &*link.value } else { &link.name };
            if matches!(&*link.r#type, "tms" | "test_case" | "requirement") {
                let kind = if *link.r#type == *"requirement" { "requirement" } else { "tms" };
                test.names.property(kind, tidy::file_name(name));
            }
        }
        if let Some(details) = self.status_details.take() {
            (test.detail.message, test.detail.trace) = (details.message.0, details.trace.0);
        }
        self.add_steps(&mut test, 0);
        test
    }

    fn add_steps(&self, test: &mut Draft, depth: usize) {
        self.attachments
            .0
            .iter()
            .for_each(|file| test.attach_typed_path(&file.name, &file.r#type, &file.value));
        for step in &self.steps.0 {
            test.step(depth, &step.name, tidy::outcome(&step.status), step.duration());
            step.add_steps(test, depth + 1);
        }
    }

    fn duration(&self) -> Option<i32> {
        tidy::rounded(self.stop.0? - self.start.0?)
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::Found;
    use crate::formats::tests::{fixture, upload};

    #[test]
    fn the_latest_try_decides_in_whatever_order_files_come() {
        let files = ["retry-passed", "parameters", "steps", "retry-failed"]
            .map(|name| fixture(&format!("allure-pytest-{name}-result.json")));
        let container = r#"{"uuid": "1", "children": ["2"]}"#;
        let read = upload(files.into_iter().chain([container]).map(str::as_bytes), None).unwrap();
        assert_eq!(read.found[4], Found::Companion);
        assert_eq!(
            read.lines,
            [
                "test_cart|test_adds passed cases=TC-1,TC-2 requirements=REQ-5 step=0:open step=1:click \
                 file=note.txt:bd45451c-8f3e-499a-9403-5e03fb81cd9b-attachment.txt",
                "test_cart|test_pays|code='EUR' failed “AssertionError: assert 'EUR' == 'USD'\n  \n  - USD\n  + EUR”",
                "test_cart|test_flaky passed try=failed:AssertionError: assert 1 == 2\n +  where 1 = len([1])"
            ]
        );
    }

    #[test]
    fn a_failed_teardown_is_a_suite_error_unless_its_test_failed_and_its_files_are_kept() {
        let container = r#"{"uuid": "c", "children": ["1"], "afters": [{"name": "browser", "status": "broken",
            "statusDetails": {"message": "cannot quit"}, "attachments": [{"name": "last.png", "source": "9-attachment.png"}]}]}"#;
        let lines = |status: &str| {
            let result =
                format!(r#"{{"uuid": "1", "historyId": "h", "name": "pays", "status": "{status}"}}"#);
            upload([container.as_bytes(), result.as_bytes()], None).unwrap().lines
        };
        assert!(
            matches!(&lines("passed")[..], [error, test] if error.contains("cannot quit") && test.contains("last.png")),
            "{:?}",
            lines("passed")
        );
        assert_eq!(lines("failed").len(), 1);
    }

    #[test]
    fn line_numbers_and_hidden_parameters_never_name_a_test() {
        let result = r#"{"name": "pays", "status": "broken", "fullName": "pay.spec.ts:12:5",
            "labels": [{"name": "parentSuite", "value": "webkit"}, {"name": "suite", "value": "pay.spec.ts"}],
            "parameters": [{"name": "Project", "value": "webkit"}, {"name": "Retry", "value": 1, "excluded": true},
                           {"name": "password", "value": "secret", "mode": "masked"}]}"#;
        assert_eq!(
            upload([result.as_bytes()], None).unwrap().lines,
            ["pay.spec.ts|pays|Project=webkit error"]
        );
    }
}
