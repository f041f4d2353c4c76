//! Issue trackers: one repository or project in GitHub, GitLab or Jira, with the token that reaches it.

pub mod api;
pub mod filings;
pub mod follow;
pub mod issues;
pub mod links;
pub mod pages;
pub mod remote;
pub mod services;
mod settings;

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::accounts::User;
use crate::app::App;
use crate::error::{Error, Result};
use crate::outbound::wait_until;
use crate::projects::Access;
use services::Service;

#[derive(Clone, Serialize, ToSchema)]
pub struct Tracker {
    pub id: i64,
    pub service: Service,
    pub url: String,
    pub project: String,
    pub email: Option<String>,
    /// Read together with `url`, so that it never meets another address.
    #[serde(skip)]
    token: String,
    pub issue_type: Option<String>,
    pub closes_incidents: bool,
    /// Until when its rate limit forbids requests.
    pub resume_at: Option<DateTime<Utc>>,
    /// Why its linked issues could not be read the last time.
    pub failure: Option<String>,
}

impl Tracker {
    pub fn name(&self) -> String {
        format!("{} {}", self.service.name(), self.project)
    }

    /// Where its issues are, whichever tracker reads them.
    fn home(&self) -> String {
        format!("{} {}", self.url, self.project.to_lowercase())
    }

    fn issue_type(&self) -> &str {
        self.issue_type.as_deref().unwrap_or(if self.service.is_jira() { "Bug" } else { "bug" })
    }

    /// An issue as people name it.
    pub fn cite(&self, key: &str) -> String {
        if self.service.is_jira() { key.to_owned() } else { format!("{}#{key}", self.project) }
    }

    /// Whether this has the form of an issue's key, and so is safe in a path.
    fn is_key(&self, key: &str) -> bool {
        let is_number = |text: &str| {
            text.len() < 20 && !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
        };
        match key.rsplit_once('-') {
            Some((project, number)) => {
                self.service.is_jira() && is_jira_project(project) && is_number(number)
            }
            None => !self.service.is_jira() && is_number(key),
        }
    }

    /// The key in what a person gave: an issue's number or key, its name as `cite` has it, or its address.
    fn key_in(&self, given: &str) -> Option<String> {
        let given = given.trim().to_uppercase().replace("/-/WORK_ITEMS/", "/-/ISSUES/");
        let starts = [self.service.dialect().browse(self), self.cite(""), "#".into()];
        let rests = starts.iter().filter_map(|start| given.strip_prefix(&start.to_uppercase()));
        let mut keys = rests.filter_map(|rest| rest.split(['#', '?', '/']).next()).chain([given.as_str()]);
        keys.find(|key| self.is_key(key)).map(str::to_owned)
    }

    /// The queue of its jobs. The services ask that requests come one at a time.
    pub fn queue(&self) -> String {
        format!("tracker {}", self.id)
    }

    /// `wait`, or longer if its rate limit asks for that.
    pub fn wait(&self, wait: Duration) -> Duration {
        self.resume_at.map(wait_until).unwrap_or_default().max(wait)
    }
}

fn is_jira_project(key: &str) -> bool {
    key.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

pub async fn list(access: &Access) -> Result<Vec<Tracker>> {
    let trackers = sqlx::query_as!(
        Tracker,
        r#"SELECT id, service AS "service: Service", url, project, email, token, issue_type, closes_incidents, failure,
                  CASE WHEN resume_at > now() THEN resume_at END AS resume_at
           FROM trackers WHERE project_id = $1 ORDER BY id"#,
        access.project_id()
    );
    Ok(trackers.fetch_all(access.pool()).await?)
}

pub async fn get(access: &Access, id: i64) -> Result<Tracker> {
    list(access).await?.into_iter().find(|tracker| tracker.id == id).ok_or_else(|| no_such(id))
}

fn no_such(id: i64) -> Error {
    Error::NotFound(format!("There is no tracker {id}."))
}

/// The access of “Tracker sync”, in whose name the audit trail has what came from a tracker. So a sync depends
/// on nobody's membership. It is a user like an erased one: not listed, with no email, and unable to sign in.
pub async fn sync_access(app: &App, project: i32) -> Result<Access> {
    const NAME: &str = "Tracker sync";
    sqlx::query!(
        "INSERT INTO users (email, name, admin, erased) SELECT $1, $1, false, true
         WHERE NOT EXISTS (SELECT FROM users WHERE email = $1) ON CONFLICT DO NOTHING",
        NAME
    )
    .execute(&app.pool)
    .await?;
    let found = sqlx::query!(
        "SELECT users.id, key FROM users, projects WHERE email = $1 AND projects.id = $2",
        NAME,
        project
    );
    let found = found.fetch_optional(&app.pool).await?;
    let found = found.ok_or_else(|| Error::NotFound("This project has just been purged.".into()))?;
    let user = User { id: found.id, email: NAME.into(), name: NAME.into(), admin: true, unread: 0 };
    Access::check(app, &app.pool, &user, &found.key).await
}

/// Why a sync failed, for people to read. A fault of the server's own goes to its log.
pub fn cause(error: &Error) -> String {
    match error {
        Error::Internal(fault) => {
            tracing::error!("A sync failed: {fault:#}");
            "Something went wrong on the server. Its log has the cause.".into()
        }
        other => other.to_string().replace('\0', ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tracker(service: Service, url: &str, project: &str) -> Tracker {
        let (url, project, token) = (url.into(), project.into(), String::new());
        Tracker {
            id: 1,
            service,
            url,
            project,
            email: None,
            token,
            issue_type: None,
            closes_incidents: false,
            resume_at: None,
            failure: None,
        }
    }

    #[test]
    fn an_issue_is_named_in_any_usual_way_but_only_in_its_own_project() {
        let github = tracker(Service::Github, "https://github.com", "acme/shop");
        for given in ["12", " #12", "Acme/Shop#12", "https://github.com/acme/shop/issues/12#issuecomment-3"] {
            assert_eq!(github.key_in(given).as_deref(), Some("12"), "{given}");
        }
        for given in ["", "../1", "acme/other#12", "https://github.com/acme/other/issues/12", "SHOP-12"] {
            assert_eq!(github.key_in(given), None, "{given}");
        }
        let jira = tracker(Service::JiraCloud, "https://acme.example.test", "SHOP");
        assert_eq!(jira.key_in("https://acme.example.test/browse/shop-7?x=1").as_deref(), Some("SHOP-7"));
        assert_eq!(jira.key_in("7"), None);
    }

    #[test]
    fn githubs_api_has_a_host_of_its_own_only_in_the_cloud() {
        let root = |url| Service::Github.dialect().root(&tracker(Service::Github, url, "a/b"));
        assert_eq!(root("https://github.com"), "https://api.github.com");
        assert_eq!(root("https://git.example.test"), "https://git.example.test/api/v3");
    }
}
