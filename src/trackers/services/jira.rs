//! Jira's REST API. Version 2 is the one that Cloud and Data Center share, and its text is a string.

use std::sync::LazyLock;

use base64::prelude::*;
use chrono::{DateTime, FixedOffset};
use regex::Regex;
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Dialect, Issue, IssueState, Page, Tracker, read};
use crate::error::{Error, Result};
use crate::outbound::Answer;
use crate::text;
use crate::web::pages::query;

const FIELDS: &str = "summary,description,status,resolution,priority,labels,created,updated";
const DECLINING: [&str; 7] =
    ["won't do", "won't fix", "duplicate", "cannot reproduce", "declined", "rejected", "incomplete"];

pub enum Jira {
    Cloud,
    DataCenter,
}

#[derive(Deserialize)]
struct Identity {
    id: String,
    key: String,
}

#[derive(Deserialize)]
struct Given {
    id: String,
    key: String,
    fields: Fields,
}

#[derive(Deserialize)]
struct Fields {
    summary: String,
    description: Option<String>,
    status: Value,
    resolution: Option<Named>,
    priority: Option<Named>,
    labels: Option<Vec<String>>,
    created: Option<DateTime<FixedOffset>>,
    updated: DateTime<FixedOffset>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    issues: Vec<Value>,
    /// Cloud's paging. On the last page it is null or absent.
    next_page_token: Option<String>,
    /// Data Center's paging. A page can be shorter than was asked for.
    #[serde(default)]
    start_at: usize,
    total: Option<usize>,
}

/// Markdown that shows Jira's wiki markup as it was typed.
fn escaped(text: &str) -> String {
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)[\\`*_\[\]<>#|~&]|^[-+=]").expect("a pattern"));
    MARKUP.replace_all(text, r"\$0").into_owned()
}

impl Dialect for Jira {
    fn root(&self, tracker: &Tracker) -> String {
        format!("{}/rest/api/2", tracker.url)
    }

    fn headers(&self, tracker: &Tracker, token: &str) -> Vec<(&'static str, String)> {
        let credentials = match &tracker.email {
            Some(email) => format!("Basic {}", BASE64_STANDARD.encode(format!("{email}:{token}"))),
            None => format!("Bearer {token}"),
        };
        vec![("authorization", credentials), ("accept", "application/json".into())]
    }

    /// Jira can take a bad token for an anonymous visitor, whose search succeeds and finds nothing.
    fn probes(&self, tracker: &Tracker) -> Vec<String> {
        vec!["/myself".into(), format!("/project/{}", tracker.project)]
    }

    fn browse(&self, tracker: &Tracker) -> String {
        format!("{}/browse/", tracker.url)
    }

    fn issue_path(&self, _: &Tracker, key: &str) -> String {
        format!("/issue/{key}?fields={FIELDS}")
    }

    fn issue(&self, json: Value) -> Result<Issue> {
        let Given { id, key, fields } = read(json)?;
        let is_declined =
            fields.resolution.is_some_and(|given| DECLINING.contains(&&*text::fold(&given.name)));
        Ok(Issue {
            id,
            key,
            title: fields.summary,
            text: escaped(&fields.description.unwrap_or_default()),
            // Each site names its own statuses, but their categories are fixed.
            state: match fields.status["statusCategory"]["key"].as_str() {
                Some("done") if is_declined => IssueState::Declined,
                Some("done") => IssueState::Closed,
                _ => IssueState::Open,
            },
            labels: fields
                .labels
                .into_iter()
                .flatten()
                .chain(fields.priority.map(|given| given.name))
                .collect(),
            created_at: fields.created.map(|time| time.to_utc()),
            updated_at: fields.updated.to_utc(),
        })
    }

    fn search_path(&self, tracker: &Tracker, jql: &str) -> Result<String> {
        static ORDER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?i)\border\s+by\s(?:[^"']|"[^"]*")*$"#).expect("a pattern"));
        let narrowed = match ORDER.replace(jql, "").trim() {
            "" => String::new(),
            condition => format!(" AND ({condition})"),
        };
        let jql = format!(r#"project = "{}"{narrowed} ORDER BY created ASC, key ASC"#, tracker.project);
        let path = if matches!(self, Self::Cloud) { "/search/jql" } else { "/search" };
        Ok(format!("{path}?{}", query([("jql", jql.as_str()), ("fields", FIELDS), ("maxResults", "100")])))
    }

    fn page(&self, url: &Url, _: &Answer, json: Value) -> Result<Page> {
        let found: Found = read(json)?;
        let end = found.start_at.saturating_add(found.issues.len());
        let (name, next) = match (self, found.total) {
            (Self::Cloud, _) => ("nextPageToken", found.next_page_token),
            (Self::DataCenter, Some(total)) if end >= total => ("startAt", None),
            (Self::DataCenter, Some(_)) if !found.issues.is_empty() => ("startAt", Some(end.to_string())),
            (Self::DataCenter, None) => ("startAt", (!found.issues.is_empty()).then(|| end.to_string())),
            (Self::DataCenter, _) => {
                return Err(Error::Invalid("Jira's pages ended short of its total.".into()));
            }
        };
        let next = next.map(|value| {
            let mut next = url.clone();
            let kept = url.query_pairs().filter(|pair| pair.0 != name);
            next.query_pairs_mut().clear().extend_pairs(kept).append_pair(name, &value);
            next.into()
        });
        Ok(Page {
            issues: found.issues.into_iter().map(|json| self.issue(json)).collect::<Result<_>>()?,
            next,
            total: found.total,
        })
    }

    fn creation(&self, tracker: &Tracker, title: &str, text: &str, link: &str) -> (String, Value) {
        let mut description = format!("From {link}");
        if !text.is_empty() {
            description +=
                &format!("\n\n{{noformat}}\n{}\n{{noformat}}", text.replace("{noformat", "{ noformat"));
        }
        let fields = json!({
            "project": {"key": tracker.project}, "issuetype": {"name": tracker.issue_type()}, "summary": title, "description": description,
        });
        ("/issue".into(), json!({"fields": fields}))
    }

    fn created(&self, json: Value) -> Result<(String, String)> {
        read(json).map(|Identity { id, key }| (id, key))
    }

    fn example_query(&self) -> &'static str {
        "type = Bug AND statusCategory != Done"
    }
}
