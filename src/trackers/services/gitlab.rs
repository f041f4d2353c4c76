//! GitLab's REST API, version 4.

use chrono::{DateTime, Utc};
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Dialect, Issue, IssueState, Page, Tracker, next_link, read};
use crate::error::{Error, Result};
use crate::outbound::Answer;
use crate::text;
use crate::web::pages::query;

/// GitLab ignores a parameter that it does not know, so a typing error would mirror every issue.
const FILTERS: &str = "state labels milestone milestone_id issue_type search in assignee_id assignee_username author_id \
    author_username confidential created_after created_before updated_after updated_before due_date epic_id \
    health_status iids iteration_id iteration_title weight my_reaction_emoji scope not";

pub struct Gitlab;

#[derive(Deserialize)]
struct Given {
    id: u64,
    iid: u64,
    title: String,
    description: Option<String>,
    state: String,
    #[serde(default)]
    labels: Vec<String>,
    severity: Option<String>,
    /// An issue that is moved to another project is closed in this one.
    moved_to_id: Option<u64>,
    created_at: Option<DateTime<Utc>>,
    updated_at: DateTime<Utc>,
}

fn issues_path(tracker: &Tracker) -> String {
    format!("/projects/{}/issues", tracker.project.replace('/', "%2F"))
}

impl Dialect for Gitlab {
    fn root(&self, tracker: &Tracker) -> String {
        format!("{}/api/v4", tracker.url)
    }

    fn headers(&self, _: &Tracker, token: &str) -> Vec<(&'static str, String)> {
        vec![("private-token", token.to_owned())]
    }

    fn probes(&self, tracker: &Tracker) -> Vec<String> {
        vec![format!("{}?per_page=1", issues_path(tracker))]
    }

    fn browse(&self, tracker: &Tracker) -> String {
        format!("{}/{}/-/issues/", tracker.url, tracker.project)
    }

    fn issue_path(&self, tracker: &Tracker, key: &str) -> String {
        format!("{}/{key}", issues_path(tracker))
    }

    fn issue(&self, json: Value) -> Result<Issue> {
        let given: Given = read(json)?;
        let is_closed = given.state == "closed" && given.moved_to_id.is_none();
        Ok(Issue {
            id: given.id.to_string(),
            key: given.iid.to_string(),
            title: given.title,
            text: given.description.unwrap_or_default(),
            state: if is_closed { IssueState::Closed } else { IssueState::Open },
            labels: given.labels.into_iter().chain(given.severity).collect(),
            created_at: given.created_at,
            updated_at: given.updated_at,
        })
    }

    fn search_path(&self, tracker: &Tracker, filters: &str) -> Result<String> {
        let mut pairs: Vec<_> = form_urlencoded::parse(filters.trim_start_matches('?').as_bytes()).collect();
        let known: Vec<_> = FILTERS.split_whitespace().collect();
        if let Some((name, _)) = pairs.iter().find(|(name, value)| {
            value.is_empty() || !known.contains(&name.split('[').next().unwrap_or_default())
        }) {
            let detail = format!(
                "{} is not a filter with a value, as in {}. The filters are: {}.",
                text::quoted(name),
                self.example_query(),
                known.join(", ")
            );
            return Err(Error::field("query", detail));
        }
        let order = [("order_by", "created_at"), ("sort", "asc"), ("per_page", "100")];
        pairs.extend(order.map(|(name, value)| (name.into(), value.into())));
        Ok(format!("{}?{}", issues_path(tracker), query(pairs)))
    }

    fn page(&self, _: &Url, answer: &Answer, json: Value) -> Result<Page> {
        let issues = read::<Vec<Value>>(json)?.into_iter().map(|json| self.issue(json));
        Ok(Page {
            issues: issues.collect::<Result<_>>()?,
            next: next_link(answer),
            total: answer.header("x-total").and_then(|total| total.parse().ok()),
        })
    }

    fn creation(&self, tracker: &Tracker, title: &str, text: &str, link: &str) -> (String, Value) {
        // A line that starts with a slash would be run as a quick action, with the token's rights.
        let description = format!("From {link}\n\n{text}").replace('\r', "").replace("\n/", "\n /");
        (
            issues_path(tracker),
            json!({"title": title, "description": description, "labels": tracker.issue_type()}),
        )
    }

    fn example_query(&self) -> &'static str {
        "state=opened&labels=bug"
    }
}
