//! What each service's API calls things. It is pure: `remote` does the talking.

mod github;
mod gitlab;
mod jira;

use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use regex::Regex;
use reqwest::Url;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Tracker;
use crate::error::{Error, Result};
use crate::outbound::Answer;
use crate::web::extract::decode;

#[derive(
    Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = TrackerService)]
pub enum Service {
    Github,
    Gitlab,
    JiraCloud,
    JiraDataCenter,
}

impl Service {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Github => "GitHub",
            Self::Gitlab => "GitLab",
            Self::JiraCloud => "Jira Cloud",
            Self::JiraDataCenter => "Jira Data Center",
        }
    }

    pub fn is_jira(self) -> bool {
        matches!(self, Self::JiraCloud | Self::JiraDataCenter)
    }

    pub fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Github => &github::Github,
            Self::Gitlab => &gitlab::Gitlab,
            Self::JiraCloud => &jira::Jira::Cloud,
            Self::JiraDataCenter => &jira::Jira::DataCenter,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema, sqlx::Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum IssueState {
    Open,
    Closed,
    /// Closed as something that will not be done.
    Declined,
}

pub struct Issue {
    /// The tracker's own id, which outlives a change of key.
    pub id: String,
    /// Its number, or in Jira its key.
    pub key: String,
    pub title: String,
    /// Markdown.
    pub text: String,
    pub state: IssueState,
    /// With its priority or severity, where the service has those.
    pub labels: Vec<String>,
    pub created_at: Option<DateTime<Utc>>,
    pub updated_at: DateTime<Utc>,
}

pub struct Page {
    pub issues: Vec<Issue>,
    pub next: Option<String>,
    /// How many issues all pages have, where the service says so.
    pub total: Option<usize>,
}

/// Its paths start at `root`.
pub trait Dialect: Sync {
    fn root(&self, tracker: &Tracker) -> String;
    fn headers(&self, tracker: &Tracker, token: &str) -> Vec<(&'static str, String)>;
    /// Paths that answer only if the token is good and can see the project.
    fn probes(&self, tracker: &Tracker) -> Vec<String>;
    /// The address of an issue's page, up to its key.
    fn browse(&self, tracker: &Tracker) -> String;
    fn issue_path(&self, tracker: &Tracker, key: &str) -> String;
    fn issue(&self, json: Value) -> Result<Issue>;
    /// The path of the first page of a query's issues, or what is wrong with the query.
    fn search_path(&self, tracker: &Tracker, query: &str) -> Result<String>;
    fn page(&self, url: &Url, answer: &Answer, json: Value) -> Result<Page>;
    /// The path and the body that create an issue, from Markdown and a link back.
    fn creation(&self, tracker: &Tracker, title: &str, text: &str, link: &str) -> (String, Value);
    /// The id and the key in the answer to that.
    fn created(&self, json: Value) -> Result<(String, String)> {
        self.issue(json).map(|issue| (issue.id, issue.key))
    }
    fn example_query(&self) -> &'static str;
}

fn read<T: DeserializeOwned>(json: Value) -> Result<T> {
    decode(json).map_err(|error| {
        let error = error.to_string();
        let error = crate::text::cut_middle(&error, 200, "…");
        Error::Invalid(format!("The tracker's answer is not what its API describes: {error}."))
    })
}

/// The `next` of a `Link` header.
fn next_link(answer: &Answer) -> Option<String> {
    static NEXT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"<([^>]*)>[^<]*;\s*rel="?next\b"#).expect("a pattern"));
    let mut links = answer.headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
    links.find_map(|links| Some(NEXT.captures(links)?[1].to_owned()))
}
