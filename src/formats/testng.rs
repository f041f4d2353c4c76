//! TestNG's `testng-results.xml`.

use std::io::BufRead;
use std::mem::take;

use foldhash::HashMap;

use super::draft::{self, Draft, Held};
use super::xml::{self, Element, Path, Visitor};
use super::{Names, Take, parameters, tidy};
use crate::error::Result;
use crate::results::Outcome;

/// What runners call a `test` that no one named.
const UNNAMED: [&str; 5] = ["Surefire test", "Gradle test", "Command line test", "Default test", "Ant test"];

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    let (name, groups, project, class, open, value, methods, held) = Default::default();
    xml::walk(input, &mut Reader { take, name, groups, project, class, open, value, methods, held })
}

struct Reader<'a> {
    take: Take<'a>,
    /// Of the open group or attribute.
    name: String,
    /// By class and method.
    groups: HashMap<String, Names>,
    project: String,
    class: String,
    open: Option<Method>,
    value: String,
    /// Those of the open class, since a try and its retry need not be neighbours.
    methods: Vec<Method>,
    held: Held,
}

struct Method {
    test: Draft,
    is_hook: bool,
    was_retried: bool,
    arguments: String,
}

impl Reader<'_> {
    fn start_method(&mut self, element: &Element) -> Result<()> {
        let [name, status, duration, is_config, retried, instance] = element.attributes([
            "name",
            "status",
            "duration-ms",
            "is-config",
            "retried",
            "test-instance-name",
        ])?;
        let was_retried = retried == "true";
        // A try that was repeated is written as skipped, though it failed.
        let outcome = if was_retried || status == "SUCCESS_PERCENTAGE_FAILURE" {
            Outcome::Failed
        } else {
            tidy::stated(&status)
        };
        let mut test = Draft::new(&self.class, &name, outcome);
        test.duration_ms = duration.parse().ok().and_then(tidy::rounded);
        test.project.clone_from(&self.project);
        if !self.groups.is_empty()
            && let Some(names) = self.groups.get(&[&self.class, ".", &name].concat())
        {
            test.names.inherit(names);
        }
        let arguments = if instance == name { String::new() } else { instance.into() };
        self.open = Some(Method { test, is_hook: is_config == "true", was_retried, arguments });
        Ok(())
    }

    fn end_method(&mut self) -> Result<()> {
        let Some(mut method) = self.open.take() else { return Ok(()) };
        if !method.is_hook {
            self.held.keep(&mut method.test)?;
            self.held.add(method.arguments.len())?;
            self.methods.push(method);
        } else if method.test.outcome.is_failure() {
            let hook = [&self.class, ".", &method.test.name].concat();
            method.test.send_as_suite_error(&hook, self.take)?;
        }
        Ok(())
    }

    fn end_class(&mut self) -> Result<()> {
        self.held = Held::default();
        let (tries, lasts): (Vec<_>, Vec<_>) =
            take(&mut self.methods).into_iter().partition(|method| method.was_retried);
        let key =
            |method: &Method| (method.test.name.clone(), tidy::name(&parameters::stable(&method.arguments)));
        let mut earlier: HashMap<_, Method> = HashMap::default();
        for mut method in tries {
            if let Some(before) = earlier.remove(&key(&method)) {
                method.test.follow(before.test);
            }
            earlier.insert(key(&method), method);
        }
        let mut rows: HashMap<_, usize> = HashMap::default();
        for mut method in lasts {
            let key = key(&method);
            if let Some(before) = earlier.remove(&key) {
                method.test.follow(before.test);
            }
            // Rows that differ only in the hashes of objects are told apart by their order.
            method.test.parameters = Some(if key.1.contains("@…") {
                let row = rows.entry(key.clone()).or_default();
                *row += 1;
                format!("{} #{row}", key.1)
            } else {
                key.1
            });
            method.test.send(self.take)?;
        }
        // A try whose retry is missing is the last that is known.
        let mut unanswered: Vec<_> = earlier.into_iter().collect();
        unanswered.sort_by(|a, b| a.0.cmp(&b.0));
        for ((_, parameters), mut method) in unanswered {
            method.test.parameters = Some(parameters);
            method.test.send(self.take)?;
        }
        Ok(())
    }
}

impl Visitor for Reader<'_> {
    fn start(&mut self, element: Element) -> Result<()> {
        match (element.path.last(), &mut self.open) {
            ([_, "suite"], _) => {
                self.groups.clear();
                draft::timestamp(self.take, &element.attribute("started-at")?)?;
            }
            (["groups", "group"], _) => self.name = tidy::name(&element.attribute("name")?),
            (["group", "method"], _) => {
                let method = element.attributes(["class", "name"])?.join(".");
                self.held.add(size_of::<Names>() + method.len() + self.name.len())?;
                self.groups.entry(method).or_default().tag(&self.name);
            }
            (["suite", "test"], _) => {
                // A suite runs the same classes in several `test`s to try them with several settings.
                let name = element.attribute("name")?;
                self.project =
                    if UNNAMED.contains(&&*name) { String::new() } else { tidy::name(tidy::portable(&name)) };
            }
            ([_, "class"], _) => self.class = tidy::name(&element.attribute("name")?),
            ([_, "test-method"], _) => self.start_method(&element)?,
            (["param", "value"], _) if element.has("is-null") => self.value = "null".into(),
            (["attributes", "attribute"], _) => self.name = tidy::name(&element.attribute("name")?),
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, path: &Path, text: &str) {
        let Some(Method { test, .. }) = &mut self.open else { return };
        match path.last() {
            ["exception", "message"] => tidy::collect(&mut test.detail.message, text),
            ["exception", "full-stacktrace" | "short-stacktrace"] => {
                tidy::collect(&mut test.detail.trace, text)
            }
            ["reporter-output", "line"] if !text.trim().is_empty() => test.output(text),
            ["param", "value"] | ["attributes", "attribute"] => tidy::collect(&mut self.value, text),
            _ => {}
        }
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        match (path.last(), &mut self.open) {
            (["param", "value"], Some(Method { arguments, .. })) => {
                let separator = if arguments.is_empty() { "" } else { ", " };
                tidy::collect(arguments, &[separator, take(&mut self.value).trim()].concat());
            }
            (["attributes", "attribute"], Some(method)) => {
                // Xray's listener writes `test`, and separates names with spaces.
                let name = if self.name == "test" { "test_key" } else { &self.name };
                method
                    .test
                    .names
                    .property(&name.to_ascii_lowercase(), &take(&mut self.value).replace(' ', ","));
            }
            (["reporter-output", "line"], Some(method)) => method.test.output("\n"),
            ([_, "test-method"], _) => self.end_method()?,
            ([_, "class"] | ["", _], _) => self.end_class()?,
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture, read};

    #[test]
    fn rows_are_variants_without_hashes_and_a_failed_hook_is_a_suite_error() {
        let lines = read(fixture("testng6-data-provider-and-failed-hook.xml")).unwrap().lines;
        assert_eq!(
            [&lines[0], &lines[4]],
            [
                "shop.Pay.close failed outside any test: no database",
                "shop.Pay|pays|EUR, java.lang.Object@… #1 passed tags=REQ-5 keys=REQ-5"
            ]
        );
    }

    #[test]
    fn a_marked_try_joins_its_retry_wherever_that_is() {
        assert_reads("<testng-results><suite><test name='webkit'><class name='Pay'><test-method name='flaky' status='PASS'/>
               <test-method name='flaky' status='SKIP' retried='true'><exception><message>slow</message></exception></test-method>
               <test-method name='lost' status='SKIP' retried='true'/></class></test></suite></testng-results>",
&["Pay|flaky||webkit passed try=failed:slow", "Pay|lost||webkit failed"]);
    }
}
