//! Cucumber's older JSON: a list of features. Behave writes nearly the same.

use std::io::BufRead;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::{Ran, TAG_LIMIT, Tag};
use crate::error::Result;
use crate::formats::draft::{self, ATTACHMENT_LIMIT, Draft};
use crate::formats::json::{self, Capped, Data, Number, Text};
use crate::formats::{Take, tidy};
use crate::results::Outcome;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Feature {
    name: Text,
    uri: Text,
    tags: Capped<Tag, TAG_LIMIT>,
    elements: Option<Vec<Scenario>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scenario {
    id: Text,
    name: Text,
    keyword: Text,
    r#type: Text,
    start_timestamp: Text,
    /// Only Behave gives these two.
    location: Text,
    status: Text,
    tags: Capped<Tag, TAG_LIMIT>,
    before: Option<Vec<Step>>,
    steps: Option<Vec<Step>>,
    after: Option<Vec<Step>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    keyword: Text,
    name: Text,
    result: Option<StepResult>,
    output: Text,
    embeddings: Capped<Embedding, ATTACHMENT_LIMIT>,
    before: Option<Vec<Step>>,
    after: Option<Vec<Step>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StepResult {
    status: Text,
    duration: Number,
    error_message: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Embedding {
    name: Text,
    data: Data,
    mime_type: Text,
    media: Option<Media>,
}

#[derive(Deserialize)]
struct Media {
    r#type: Text,
}

pub fn recognises(outline: &Value) -> bool {
    let (feature, scenario) = (&outline[0], &outline[0]["elements"][0]);
    feature.get("keyword").is_some()
        && ["elements", "uri", "location"].iter().any(|key| feature.get(key).is_some())
        || ["steps", "keyword", "start_timestamp", "before"].iter().any(|key| scenario.get(key).is_some())
}

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    json::each(input, &[json::Step::Items], |_, feature: Feature| {
        let group =
            tidy::name(if feature.name.is_empty() { tidy::portable(&feature.uri) } else { &feature.name });
        let (mut background, mut rows) = (None, HashMap::default());
        for scenario in feature.elements.iter().flatten() {
            let is_behave = !scenario.location.is_empty();
            match &*scenario.r#type {
                // Behave repeats a background's steps in each scenario.
                "background" => background = Some(scenario).filter(|_| !is_behave),
                // Old versions write the outline itself, which is never run.
                "scenario_outline" => {}
                _ => {
                    draft::timestamp(take, &scenario.start_timestamp)?;
                    let mut test =
                        scenario.draft(&group, background.take(), if is_behave { 1e3 } else { 1e-6 });
                    scenario.name_row(&mut test, &mut rows);
                    super::add_tags(&mut test, &feature.tags.0, &scenario.tags.0);
                    test.send(take)?;
                }
            }
        }
        Ok(())
    })
}

impl Scenario {
    /// `unit` is the length in milliseconds of what durations count.
    fn draft(&self, group: &str, background: Option<&Self>, unit: f64) -> Draft {
        let mut test = Draft::new(group, &self.name, Outcome::Passed);
        let inherited = background
            .into_iter()
            .flat_map(|background| [&background.before, &background.steps, &background.after]);
        for step in
            [&self.before].into_iter().chain(inherited).chain([&self.steps, &self.after]).flatten().flatten()
        {
            step.add_to(&mut test, unit);
        }
        let has_no_steps = test.detail.reported_steps.is_empty().then_some(Outcome::Skipped);
        test.outcome = [tidy::outcome(&self.status), has_no_steps]
            .into_iter()
            .flatten()
            .fold(test.outcome, Outcome::min);
        test
    }

    /// The format lacks the values of an example, so its rows are numbered.
    fn name_row<'a>(&'a self, test: &mut Draft, rows: &mut HashMap<&'a str, usize>) {
        // An id such as `feature;outline;examples;2` counts the table's heading as its first row.
        let mut id = self.id.rsplit(';');
        let numbered =
            id.next().and_then(|row| row.parse::<usize>().ok()).zip(id.next()).filter(|_| id.count() >= 2);
        let row = match (test.name.rsplit_once(" -- @"), numbered) {
            (Some((name, row)), _) => {
                let (length, row) = (name.len(), row.trim().to_owned());
                test.name.truncate(length);
                row
            }
            (None, Some((row, examples))) => format!("{examples} #{}", row.saturating_sub(1)),
            _ if self.keyword.contains("Outline") || self.keyword.contains("Template") => {
                format!("#{}", rows.entry(&self.name).and_modify(|row| *row += 1).or_insert(1))
            }
            _ => String::new(),
        };
        test.parameters = Some(tidy::name(&row));
    }
}

impl Step {
    fn add_to(&self, test: &mut Draft, unit: f64) {
        self.before.iter().flatten().for_each(|hook| hook.add_to(test, unit));
        let (text, not_run) = ([self.keyword.trim(), &self.name].join(" "), StepResult::default());
        let StepResult { status, duration, error_message } = self.result.as_ref().unwrap_or(&not_run);
        let ran = Ran {
            text: (!self.name.is_empty()).then_some(text.trim()),
            status: if status.is_empty() { "skipped" } else { status },
            milliseconds: duration.0.map(|duration| duration * unit),
            message: Text::default(),
            trace: error_message,
        };
        super::add_step(test, ran);
        test.output_lines(&self.output);
        for Embedding { name, data, mime_type, media } in &self.embeddings.0 {
            super::attach(test, name, media.as_ref().map_or(mime_type, |media| &media.r#type), data, true);
        }
        self.after.iter().flatten().for_each(|hook| hook.add_to(test, unit));
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture, read};

    #[test]
    fn tags_name_cases_and_steps_decide_the_outcome() {
        let lines = read(fixture("cucumber-js-outline.json")).unwrap().lines;
        assert_eq!(
            [&lines[0], &lines[3]],
            [
                "Pay|By card passed cases=TC-1 requirements=REQ-5 tags=smoke step=0:Given a cart step=0:Then a receipt is shown file=attachment-1.png:3",
                "Pay|In XXX|#1 failed “Error: unknown currency” requirements=REQ-5 step=0:Given a cart step=0:Then XXX is accepted:failed"
            ]
        );
    }

    #[test]
    fn a_background_belongs_to_the_next_scenario_and_a_features_case_wins() {
        assert_reads(
            r#"[{"elements": [
                {"type": "background", "steps": [{"name": "a cart", "result": {"status": "undefined"}}]},
                {"id": "pay;by-card;euros;3", "name": "By card", "tags": [{"name": "@C2"}]},
                {"name": "No steps"}], "name": "Pay", "tags": [{"name": "@C1"}]}]"#,
            &[
                "Pay|By card|euros #2 skipped “The step is undefined: a cart” cases=C1 step=0:a cart:skipped",
                "Pay|No steps skipped cases=C1",
            ],
        );
    }
}
