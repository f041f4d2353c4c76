//! The Common Test Report Format.

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::Deserialize;
use serde_json::Value;

use super::draft::{ATTACHMENT_LIMIT, Draft, STEP_LIMIT, TRY_LIMIT};
use super::json::{self, Capped, Data, Loose, Number, Step, Text};
use super::{Take, parameters, tidy};
use crate::error::Result;
use crate::results::Outcome;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Test {
    name: Text,
    status: Text,
    duration: Number,
    /// A name, or a list of names from the outermost in.
    suite: Text,
    file_path: Text,
    message: Text,
    trace: Text,
    stdout: Text,
    stderr: Text,
    tags: Text,
    labels: Option<BTreeMap<String, Loose>>,
    parameters: Loose,
    browser: Text,
    device: Text,
    flaky: Option<bool>,
    retries: Number,
    retry_attempts: Capped<Attempt, TRY_LIMIT>,
    steps: Capped<Attempt, STEP_LIMIT>,
    attachments: Capped<Attachment, ATTACHMENT_LIMIT>,
    screenshot: Data,
}

/// A try or a step.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Attempt {
    name: Text,
    status: Text,
    message: Text,
    trace: Text,
    attachments: Capped<Attachment, ATTACHMENT_LIMIT>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment {
    name: Text,
    path: Text,
}

pub fn recognises(outline: &Value) -> bool {
    let results = &outline["results"];
    outline["reportFormat"] == "CTRF"
        || results["tool"].get("name").is_some()
        || results["summary"].get("tests").is_some() && results["summary"].get("passed").is_some()
        || ["name", "status"].iter().all(|key| results["tests"][0].get(key).is_some())
}

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    json::each(input, &[Step::Key("results"), Step::Key("tests"), Step::Items], |_, test: Test| {
        test.draft().send(take)
    })
}

impl Test {
    fn draft(self) -> Draft {
        let suites = self
            .suite
            .lines()
            .map(|suite| if tidy::is_script(suite) { tidy::portable(suite) } else { suite });
        let suites = suites.fold(String::new(), |outer, suite| tidy::nested(&outer, suite));
        // Suites in two files can share a name.
        let file =
            Some(tidy::portable(&self.file_path)).filter(|file| !suites.contains(tidy::file_name(file)));
        let group = tidy::nested(file.unwrap_or_default(), &suites);
        let mut test = Draft::new(&group, &self.name, tidy::stated(&self.status));
        if !self.parameters.is_empty() {
            test.name = test.split_name().0.to_owned();
            test.parameters = Some(tidy::name(&parameters::stable(&self.parameters)));
        }
        // A browser's version would make a new variant with each update.
        let browser = self.browser.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ' ');
        test.project = tidy::name(&[browser, &self.device].join(" "));
        test.duration_ms = self.duration.0.and_then(tidy::rounded);
        (test.detail.message, test.detail.trace) = (self.message.0, self.trace.0);
        test.output_lines(&self.stdout);
        test.output_lines(&self.stderr);
        self.tags.lines().for_each(|tag| test.names.tag(tag));
        self.labels.iter().flatten().for_each(|(name, value)| test.property(name, value));
        for step in self.steps.0 {
            test.step(0, &step.name, Some(tidy::stated(&step.status)), None);
        }
        let mut attachments = self.attachments.0;
        // Some producers list the last try too, and some only count the tries.
        let (listed, retries) = (self.retry_attempts.0.len(), self.retries.0.unwrap_or(0.0) as usize);
        for attempt in self.retry_attempts.0.into_iter().take(if retries > 0 { retries } else { listed }) {
            test.other_try(tidy::stated(&attempt.status), attempt.message.0, attempt.trace.0);
            attachments.extend(attempt.attachments.0);
        }
        let counted = retries.max(usize::from(self.flaky == Some(true)));
        for _ in listed..counted.min(TRY_LIMIT) {
            test.other_try(Outcome::Failed, String::new(), String::new());
        }
        attachments.iter().for_each(|attachment| test.attach_path(&attachment.name, &attachment.path));
        if !self.screenshot.is_empty() {
            let data = self.screenshot.rsplit(',').next().unwrap_or_default();
            test.attach_base64(
                "screenshot",
                if data.starts_with("/9j/") { "image/jpeg" } else { "image/png" },
                data,
            );
        }
        test
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture};

    #[test]
    fn browsers_and_parameters_are_variants_and_retries_are_tries() {
        assert_reads(
            fixture("ctrf-retries-keys-in-any-order.json"),
            &[
                "pay.spec.ts › Card|pays @REQ-5||webkit passed tags=smoke keys=REQ-5 try=failed:half a pair ��� step=0:open file=shot.png:shots/1.png",
                "rates.test.ts|converts|code=EUR skipped cases=TC-1",
            ],
        );
    }
}
