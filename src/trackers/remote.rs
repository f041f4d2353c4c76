//! Talking to a tracker: its token, its paging, its rate limits and its errors.
//!
//! A refusal is `Invalid`, a rate limit `Throttled`, and what is gone or hidden `NotFound`. `Conflict` says that it is
//! unknown whether the tracker acted.

use std::collections::HashSet;
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::{StatusCode, Url};
use serde_json::Value;

use super::Tracker;
use super::services::{Dialect, Issue, IssueState};
use crate::app::App;
use crate::error::{Error, Result};
use crate::outbound::{Answer, wait_until};
use crate::text;

const ANSWER_LIMIT: usize = 32 << 20;
const MOST_ISSUES: usize = 5_000;
const MOST_PAGES: usize = 500;
const MOST_READINGS: usize = 3;
const MOST_TEXT: usize = 128 << 20;
/// What GitHub asks for when it names no time.
const USUAL_WAIT: Duration = Duration::from_secs(60);
/// The least that any of the services takes.
const NEW_TITLE_LIMIT: usize = 250;
const NEW_TEXT_LIMIT: usize = 30_000;

pub struct Remote<'a> {
    app: &'a App,
    pub tracker: &'a Tracker,
    dialect: &'static dyn Dialect,
}

impl<'a> Remote<'a> {
    pub fn new(app: &'a App, tracker: &'a Tracker) -> Self {
        Self { app, tracker, dialect: tracker.service.dialect() }
    }

    /// Proves that the project can be read. Without that, finding no issue would mean nothing.
    pub async fn check(&self) -> Result<()> {
        for path in self.dialect.probes(self.tracker) {
            self.read_in_project(self.url(&path)?).await?;
        }
        Ok(())
    }

    /// Reads what is always there for a token that can see the project.
    async fn read_in_project(&self, url: Url) -> Result<(Answer, Value)> {
        self.call(url, None).await.map_err(|error| match error {
            Error::NotFound(said) => Error::Invalid(format!(
                "{said} Check the address, and that the token can see {}.",
                self.tracker.project
            )),
            other => other,
        })
    }

    pub async fn get(&self, key: &str) -> Result<Issue> {
        let (_, json) = self.call(self.url(&self.dialect.issue_path(self.tracker, key))?, None).await?;
        self.tidied(self.dialect.issue(json)?)
    }

    /// All the issues that a query finds, or an error.
    pub async fn search(&self, query: &str) -> Result<Vec<Issue>> {
        for _ in 0..MOST_READINGS {
            if let Some(issues) = self.read_pages(query).await? {
                return Ok(issues);
            }
        }
        Err(Error::Invalid(
            "The tracker's pages do not add up to its total, so an issue may be missing.".into(),
        ))
    }

    /// `None` if the pages do not add up. An issue that leaves the query meanwhile moves another onto a page that has
    /// already been read.
    async fn read_pages(&self, query: &str) -> Result<Option<Vec<Issue>>> {
        let mut url = self.url(&self.dialect.search_path(self.tracker, query)?)?;
        let (mut issues, mut seen, mut size) = (Vec::new(), HashSet::new(), 0);
        let mut totals = HashSet::new();
        for _ in 0..MOST_PAGES {
            let (answer, json) = self.read_in_project(url.clone()).await?;
            let page = self.dialect.page(&url, &answer, json)?;
            totals.extend(page.total);
            // Pages overlap when issues join the query while it is being read.
            for issue in page.issues.into_iter().filter(|issue| seen.insert(issue.id.clone())) {
                size += issue.text.len();
                issues.push(self.tidied(issue)?);
            }
            if issues.len() > MOST_ISSUES || size > MOST_TEXT {
                let limits = format!("{MOST_ISSUES} issues or {} MiB", MOST_TEXT >> 20);
                return Err(Error::Invalid(format!("The query finds more than {limits}. Narrow it.")));
            }
            let Some(next) = page.next else {
                return Ok(totals.iter().all(|total| *total == issues.len()).then_some(issues));
            };
            url = match url.join(&next) {
                Ok(next) if next == url => break,
                Ok(next) if next.origin() == url.origin() => next,
                _ => {
                    return Err(Error::Invalid(
                        "The tracker's next page is on another host, where the token is not sent.".into(),
                    ));
                }
            };
        }
        Err(Error::Invalid("The tracker's pages do not end.".into()))
    }

    pub async fn create(&self, title: &str, text: &str, link: &str) -> Result<Issue> {
        let (title, text) =
            (text::cut_middle(title, NEW_TITLE_LIMIT, "…"), text::cut_middle(text, NEW_TEXT_LIMIT, "\n…\n"));
        let (path, body) = self.dialect.creation(self.tracker, &title, &text, link);
        let (_, json) = self.call(self.url(&path)?, Some(body)).await?;
        let issue = self.dialect.created(json).and_then(|(id, key)| {
            let (title, text, updated_at) = (title.into(), text.into(), DateTime::UNIX_EPOCH);
            self.tidied(Issue {
                id,
                key,
                title,
                text,
                state: IssueState::Open,
                labels: vec![],
                created_at: None,
                updated_at,
            })
        });
        issue.map_err(|error| Error::Conflict(error.to_string()))
    }

    /// Fits an issue into what an item can hold, so that one odd issue cannot fail every sync.
    fn tidied(&self, issue: Issue) -> Result<Issue> {
        if !self.tracker.is_key(&issue.key) {
            return Err(Error::Invalid(format!(
                "The tracker gave {} as an issue's key.",
                text::quoted(&issue.key)
            )));
        }
        let (title, prose) = (issue.title.replace('\0', ""), issue.text.replace('\0', ""));
        let title = text::cut_middle(&text::one_line(&title), text::TITLE_LIMIT, "…").into_owned();
        Ok(Issue {
            title: if title.is_empty() { self.tracker.cite(&issue.key) } else { title },
            text: text::prose("text", &text::cut_middle(&prose, text::PROSE_LIMIT, "\n…\n"))?,
            ..issue
        })
    }

    fn url(&self, path: &str) -> Result<Url> {
        let url = Url::parse(&(self.dialect.root(self.tracker) + path));
        url.map_err(|error| Error::field("url", format!("This cannot be a tracker's address: {error}.")))
    }

    async fn call(&self, url: Url, body: Option<Value>) -> Result<(Answer, Value)> {
        let (name, writes) = (self.tracker.service.name(), body.is_some());
        let limited = || {
            Error::Throttled(format!(
                "The rate limit of {name} has been reached. Syncs go on once it has passed."
            ))
        };
        if self.tracker.resume_at.is_some_and(|time| time > Utc::now()) {
            return Err(limited());
        }
        let failure = |may_have_acted: bool, cause: String| match writes && may_have_acted {
            true => Error::Conflict(cause),
            false => Error::Invalid(cause),
        };
        let headers = self.dialect.headers(self.tracker, &self.tracker.token);
        let answer =
            self.app.outbound.send(url, &headers, body.map(|body| body.to_string()), ANSWER_LIMIT).await;
        let answer = answer.map_err(|silence| failure(silence.was_sent, silence.cause))?;
        let json = serde_json::from_slice::<Value>(&answer.body).ok().filter(|_| !answer.is_cut);
        if answer.status.is_success() {
            let cause = format!(
                "The answer is not JSON of at most {} MiB. Is this the address of {name}?",
                ANSWER_LIMIT >> 20
            );
            return json.map(|json| (answer, json)).ok_or_else(|| failure(true, cause));
        }
        // A server may repeat the credentials that it refuses.
        let credentials = headers[0].1.rsplit(' ').next().unwrap_or_default();
        let said =
            complaints(&json.unwrap_or_default()).replace(credentials, "…").replace(&self.tracker.token, "…");
        if let Some(wait) = rate_limit(&answer, &said) {
            sqlx::query!(
                "UPDATE trackers SET resume_at = $2 WHERE id = $1",
                self.tracker.id,
                Utc::now() + wait
            )
            .execute(&self.app.pool)
            .await?;
            return Err(limited());
        }
        let cause = answer.refusal(name, &said);
        Err(match answer.status.as_u16() {
            // GitHub answers 301 for an issue that has been transferred, and 410 for one that has been deleted.
            301 | 403 | 404 | 410 if !writes => Error::NotFound(cause),
            _ => failure(answer.status.is_server_error(), cause),
        })
    }
}

/// How long to wait, if a refusal is a rate limit. GitHub also answers one with 403.
fn rate_limit(answer: &Answer, said: &str) -> Option<Duration> {
    let is_spent = answer.header("x-ratelimit-remaining") == Some("0");
    let is_limited = match answer.status {
        StatusCode::TOO_MANY_REQUESTS => true,
        StatusCode::FORBIDDEN => is_spent || answer.retry_after().is_some() || said.contains("rate limit"),
        _ => false,
    };
    // GitHub and GitLab give seconds since 1970. GitHub's counts only once nothing remains.
    let reset = answer.header("x-ratelimit-reset").filter(|_| is_spent).or(answer.header("ratelimit-reset"));
    let reset = reset.and_then(|seconds| DateTime::from_timestamp(seconds.parse().ok()?, 0));
    let reset = reset.or_else(|| iso_time(answer.header("x-ratelimit-reset")?));
    is_limited.then(|| answer.retry_after().or(reset.map(wait_until)).unwrap_or(USUAL_WAIT))
}

/// Jira gives its reset in ISO 8601, with or without seconds.
fn iso_time(given: &str) -> Option<DateTime<Utc>> {
    given.parse().ok().or_else(|| Some(DateTime::parse_from_str(given, "%Y-%m-%dT%H:%M%#z").ok()?.to_utc()))
}

/// The words of an error, from wherever the services put them.
fn complaints(json: &Value) -> String {
    fn words(value: &Value) -> Vec<String> {
        match value {
            Value::String(text) => vec![text.clone()],
            Value::Array(entries) => entries.iter().flat_map(words).collect(),
            Value::Object(fields) if fields.contains_key("message") => words(&fields["message"]),
            Value::Object(fields) => {
                fields.iter().map(|(field, value)| format!("{field}: {}", words(value).join(", "))).collect()
            }
            _ => vec![],
        }
    }
    let places = ["message", "error", "error_description", "errorMessages", "errors"];
    places.iter().flat_map(|place| words(&json[place])).collect::<Vec<_>>().join("; ")
}
