//! GitHub's REST API, on github.com and in GitHub Enterprise.

use chrono::{DateTime, Utc};
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Dialect, Issue, IssueState, Page, Tracker, next_link, read};
use crate::error::{Error, Result};
use crate::outbound::Answer;
use crate::text;
use crate::web::pages::query;

/// A search never gives more, and its paging then ends as if that were all.
const SEARCH_LIMIT: usize = 1_000;

pub struct Github;

#[derive(Deserialize)]
struct Given {
    id: u64,
    number: u64,
    title: String,
    body: Option<String>,
    state: String,
    state_reason: Option<String>,
    /// Each is a name, or an object with one.
    #[serde(default)]
    labels: Vec<Value>,
    created_at: Option<DateTime<Utc>>,
    updated_at: DateTime<Utc>,
}

#[derive(Deserialize)]
struct Found {
    total_count: usize,
    incomplete_results: bool,
    items: Vec<Value>,
}

/// This API counts a pull request as an issue.
fn is_pull_request(json: &Value) -> bool {
    json["pull_request"].is_object()
}

impl Dialect for Github {
    fn root(&self, tracker: &Tracker) -> String {
        match tracker.url.strip_prefix("https://") {
            Some(host) if host == "github.com" || host.ends_with(".ghe.com") => format!("https://api.{host}"),
            _ => format!("{}/api/v3", tracker.url),
        }
    }

    fn headers(&self, _: &Tracker, token: &str) -> Vec<(&'static str, String)> {
        vec![
            ("authorization", format!("Bearer {token}")),
            ("accept", "application/vnd.github+json".into()),
            ("x-github-api-version", "2022-11-28".into()),
        ]
    }

    /// A token can see a repository and yet not its issues, and a search would then just find none.
    fn probes(&self, tracker: &Tracker) -> Vec<String> {
        vec![format!("/repos/{}/issues?per_page=1", tracker.project)]
    }

    fn browse(&self, tracker: &Tracker) -> String {
        format!("{}/{}/issues/", tracker.url, tracker.project)
    }

    fn issue_path(&self, tracker: &Tracker, key: &str) -> String {
        format!("/repos/{}/issues/{key}", tracker.project)
    }

    fn issue(&self, json: Value) -> Result<Issue> {
        if is_pull_request(&json) {
            return Err(Error::NotFound("That is a pull request, not an issue.".into()));
        }
        let given: Given = read(json)?;
        let labels = given.labels.iter().filter_map(|label| label.as_str().or(label["name"].as_str()));
        Ok(Issue {
            id: given.id.to_string(),
            key: given.number.to_string(),
            state: match (given.state.as_str(), given.state_reason.as_deref()) {
                ("closed", Some("not_planned" | "duplicate")) => IssueState::Declined,
                ("closed", _) => IssueState::Closed,
                _ => IssueState::Open,
            },
            labels: labels.map(str::to_owned).collect(),
            title: given.title,
            text: given.body.unwrap_or_default(),
            created_at: given.created_at,
            updated_at: given.updated_at,
        })
    }

    fn search_path(&self, tracker: &Tracker, words: &str) -> Result<String> {
        let widens =
            |word: &&str| ["repo:", "org:", "user:", "owner:"].iter().any(|scope| word.starts_with(scope));
        let folded = text::fold(words);
        if let Some(word) = folded.split([' ', '(']).find(widens) {
            let detail =
                format!("Leave out {}: the query is always within {}.", text::quoted(word), tracker.project);
            return Err(Error::field("query", detail));
        }
        let words = format!("repo:{} is:issue {words}", tracker.project);
        let pairs = [("q", words.trim()), ("sort", "created"), ("order", "asc"), ("per_page", "100")];
        Ok(format!("/search/issues?{}", query(pairs)))
    }

    fn page(&self, _: &Url, answer: &Answer, json: Value) -> Result<Page> {
        let found: Found = read(json)?;
        if found.total_count > SEARCH_LIMIT {
            return Err(Error::Invalid(
                "The query finds more than the 1,000 issues that GitHub's search gives. Narrow it.".into(),
            ));
        }
        if found.incomplete_results {
            return Err(Error::Invalid(
                "GitHub's search ran out of time, and its answer is incomplete.".into(),
            ));
        }
        let issues = found.items.into_iter().filter(|json| !is_pull_request(json));
        Ok(Page {
            issues: issues.map(|json| self.issue(json)).collect::<Result<_>>()?,
            next: next_link(answer),
            total: Some(found.total_count),
        })
    }

    fn creation(&self, tracker: &Tracker, title: &str, text: &str, link: &str) -> (String, Value) {
        let body = json!({"title": title, "body": format!("From {link}\n\n{text}"), "labels": [tracker.issue_type()]});
        (format!("/repos/{}/issues", tracker.project), body)
    }

    fn example_query(&self) -> &'static str {
        "is:open label:bug"
    }
}
