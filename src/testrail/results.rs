//! Results and their attachments. Each call with results is one upload.

use axum::extract::Request;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Caller;
use super::cases::Case;
use super::ids::{self, Numbered};
use super::runs::Run;
use crate::attachments::shelf;
use crate::error::{Error, Result};
use crate::formats::draft::Draft;
use crate::imports::report::Report;
use crate::imports::{self, Parameters};
use crate::items::Kind;
use crate::projects::Access;
use crate::results::Outcome;

use crate::graph;

/// A result's number is its call's, times this, plus its place there.
const MOST_RESULTS: i64 = 100_000;

#[derive(Serialize, Deserialize)]
pub struct Sent {
    results: Vec<SentResult>,
}

#[derive(Serialize, Deserialize)]
struct SentResult {
    case_id: i64,
    status_id: i64,
    comment: Option<String>,
    elapsed: Option<String>,
    custom_step_results: Option<Vec<SentStep>>,
}

#[derive(Serialize, Deserialize)]
struct SentStep {
    content: String,
    status_id: Option<i64>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    upload: i32,
    results: Vec<String>,
}

impl Numbered for Stored {
    const KIND: &'static str = "result";
}

pub async fn add(access: &Access, run: &Run, sent: Sent) -> Result<Value> {
    if sent.results.len() as i64 > MOST_RESULTS {
        return Err(Error::TooLarge(format!("Send at most {MOST_RESULTS} results at a time.")));
    }
    let numbers: Vec<i64> = sent.results.iter().map(|result| result.case_id).collect();
    let added: HashMap<i64, Case> = ids::list(access, Some(&numbers)).await?.into_iter().collect();
    let (graph, mut report) = (graph::now(access).await?, Report::new(&access.app().spool_dir));
    report.hashes.push(Sha256::digest(serde_json::to_vec(&sent)?).into());
    report.filename = Some("TestRail API".into());
    for (index, result) in sent.results.iter().enumerate() {
        let refuse = |field, detail| Error::field(format!("results[{index}].{field}"), detail);
        let outcome = outcome(result.status_id)
            .ok_or_else(|| refuse("status_id", "Give one of TestRail's own statuses, from 1 to 5.".into()))?;
        let (case, old_id) = (added.get(&result.case_id), format!("C{}", result.case_id));
        let mut test = result.as_test(case.map_or(("", ""), Case::group_and_name), outcome);
        if let Some(case) = case {
            test.property("requirements", case.refs.as_deref().unwrap_or_default());
        } else if graph.find(Kind::Case, &old_id).is_some() {
            test.names.cases.push(old_id);
        } else {
            return Err(refuse(
                "case_id",
                format!("No case has the key or alias {old_id}. Import your cases from TestRail first."),
            ));
        }
        test.send(&mut |entry| report.take(entry, None))?;
    }
    let parameters =
        Parameters { into_run: Some(run.key.clone()), attempt: Some(run.attempt), ..Parameters::default() };
    let reply = imports::store(access, &parameters, report).await?;
    let earlier = if reply.repeat {
        ids::newest::<Stored>(access, json!({"upload": reply.upload})).await?
    } else {
        None
    };
    let call = match earlier {
        Some(call) => call,
        None => {
            ids::add(
                access,
                &Stored {
                    upload: reply.upload,
                    results: reply.ids.iter().map(ToString::to_string).collect(),
                },
            )
            .await?
        }
    };
    Ok(sent
        .results
        .iter()
        .zip(0..)
        .map(|(result, place)| json!({"id": call * MOST_RESULTS + place, "status_id": result.status_id}))
        .collect())
}

/// Clients send a skipped test as 4, "retest".
fn outcome(status: i64) -> Option<Outcome> {
    match status {
        1 => Some(Outcome::Passed),
        2 => Some(Outcome::Blocked),
        3 | 4 => Some(Outcome::Skipped),
        5 => Some(Outcome::Failed),
        _ => None,
    }
}

impl SentResult {
    fn as_test(&self, (group, name): (&str, &str), verdict: Outcome) -> Draft {
        let mut test = Draft::new(group, name, verdict);
        test.duration_ms = self.elapsed.as_deref().and_then(milliseconds);
        // After any comments, trcli writes those of a failure's type, message and text that it has.
        let (rest, trace) = split_at_label(self.comment.as_deref().unwrap_or_default(), "Text: ");
        let (rest, message) = split_at_label(rest, "Message: ");
        (test.detail.comment, test.detail.message, test.detail.trace) =
            (split_at_label(rest, "Type: ").0.into(), message.into(), trace.into());
        for step in self.custom_step_results.iter().flatten() {
            test.step(0, &step.content, step.status_id.and_then(outcome), None);
        }
        test
    }
}

/// What stands before and after a label at the start of a line.
fn split_at_label<'a>(text: &'a str, label: &str) -> (&'a str, &'a str) {
    let found = text.match_indices(label).find(|(at, _)| *at == 0 || text[..*at].ends_with('\n'));
    found.map_or((text, ""), |(at, _)| (&text[..at], &text[at + label.len()..]))
}

/// A span such as `1m 30s`.
fn milliseconds(span: &str) -> Option<i32> {
    let parts = span.split_whitespace().map(|part| {
        let (number, seconds) = [('s', 1.0), ('m', 60.0), ('h', 3_600.0)]
            .iter()
            .find_map(|(unit, seconds)| Some((part.strip_suffix(*unit)?, seconds)))?;
        Some(number.parse::<f64>().ok()? * seconds * 1_000.0)
    });
    parts.sum::<Option<f64>>().filter(|length| *length > 0.0).map(|length| length.round() as i32)
}

pub async fn attach(caller: &Caller, id: i64, request: Request) -> Result<Value> {
    let (access, stored) = ids::get::<Stored>(caller, id / MOST_RESULTS).await?;
    let result = stored.results.get((id % MOST_RESULTS) as usize).and_then(|result| result.parse().ok());
    let result = result.ok_or_else(|| Error::NotFound(format!("There is no result {id}.")))?;
    Ok(json!({"attachment_id": shelf::receive(&access, result, request).await?}))
}
