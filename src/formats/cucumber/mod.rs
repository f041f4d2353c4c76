//! Cucumber's two formats, in which a scenario's outcome is the worst of its steps and hooks.

pub mod features;
mod gherkin;
pub mod messages;

use serde::Deserialize;

use super::draft::{self, Draft};
use super::json::Text;
use super::{naming, tidy};
use crate::results::Outcome;

const TAG_LIMIT: usize = 200;
const LOG: &str = "text/x.cucumber.log+plain";

#[derive(Deserialize)]
#[serde(from = "WrittenTag")]
struct Tag(String);

/// Behave writes a tag bare.
#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenTag {
    Named { name: String },
    Bare(String),
}

impl From<WrittenTag> for Tag {
    fn from((WrittenTag::Named { name } | WrittenTag::Bare(name)): WrittenTag) -> Self {
        Self(tidy::name(name.trim_start_matches('@')))
    }
}

/// For TestRail, a feature's `@C123` overrules those of its scenarios.
fn add_tags(test: &mut Draft, of_feature: &[Tag], own: &[Tag]) {
    let is_case = |tag: &Tag| naming::is_testrail_id(&tag.0);
    let feature_has_case = of_feature.iter().any(is_case);
    let own = own.iter().filter(|tag| !(feature_has_case && is_case(tag)));
    of_feature.iter().chain(own).for_each(|tag| test.names.tag(&tag.0));
}

/// A step or a hook that has run.
struct Ran<'a> {
    /// A hook has none, and is shown only if it failed.
    text: Option<&'a str>,
    status: &'a str,
    milliseconds: Option<f64>,
    message: Text,
    trace: &'a str,
}

fn add_step(test: &mut Draft, Ran { text, status, milliseconds, message, trace }: Ran) {
    let (outcome, duration_ms) = (tidy::stated(status), milliseconds.and_then(tidy::rounded));
    if text.is_some() || outcome.is_failure() {
        test.step(0, text.unwrap_or("Hook"), Some(outcome), duration_ms);
    }
    if let Some(duration_ms) = duration_ms {
        test.duration_ms = Some(test.duration_ms.unwrap_or(0).saturating_add(duration_ms));
    }
    if outcome.is_failure() || outcome < test.outcome {
        let message = match trace.lines().find(|line| !line.trim().is_empty()) {
            _ if !message.is_empty() => message.0,
            Some(first) => first.to_owned(),
            None if outcome == Outcome::Skipped && status.eq_ignore_ascii_case("skipped") => String::new(),
            None => format!("The step is {}: {}", status.to_lowercase(), text.unwrap_or("a hook")),
        };
        test.problem(outcome, message, trace);
    }
}

/// What a step logs is written as an attachment of a type of its own.
fn attach(test: &mut Draft, name: &str, media_type: &str, body: &str, is_base64: bool) {
    match (media_type, is_base64) {
        (LOG, true) => {
            let decoded = draft::base64(body).and_then(|bytes| String::from_utf8(bytes).ok());
            test.output_lines(decoded.as_deref().unwrap_or(body));
        }
        (LOG, false) => test.output_lines(body),
        (_, true) => test.attach_base64(name, media_type, body),
        (_, false) => test.attach_bytes(name, media_type, body.into()),
    }
}
