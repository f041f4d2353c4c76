//! Adding, changing and removing trackers.

use serde::Deserialize;
use utoipa::ToSchema;

use super::remote::Remote;
use super::services::Service;
use super::{Tracker, follow, is_jira_project, issues};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::jobs::{self, Task};
use crate::projects::{Access, Role};
use crate::{mirrors, text};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TrackerSettings {
    service: Service,
    /// The site's address, such as `https://github.com`.
    url: String,
    /// The repository's path, such as `acme/shop`, or Jira's project key.
    project: String,
    /// For Jira Cloud: the account that the token belongs to.
    email: Option<String>,
    /// It is never shown again. With none, the old one is kept, unless the address changes.
    token: Option<String>,
    /// The label of new issues, or in Jira their type. By default it is bug.
    issue_type: Option<String>,
    /// Whether a closed issue closes an incident that has no case to retest.
    #[serde(default)]
    closes_incidents: bool,
}

impl TrackerSettings {
    /// The tracker that these make, once it has answered to them.
    async fn tried(self, access: &Access, old: Option<&Tracker>) -> Result<Tracker> {
        let url = access.app().outbound.checked("url", &self.url)?;
        if !url.username().is_empty() || url.password().or(url.query()).or(url.fragment()).is_some() {
            return Err(Error::field(
                "url",
                "Give only the site's address, with no name, password or query.",
            ));
        }
        let url = text::line("url", url.as_str().trim_end_matches('/'), text::NAME_LIMIT)?;
        if old.is_some_and(|old| old.service != self.service) {
            return Err(Error::field("service", "A tracker's service cannot change. Add another tracker."));
        }
        let token = match (self.token.as_deref().map(str::trim).filter(|token| !token.is_empty()), old) {
            (Some(token), _) if token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                text::line("token", token, text::TITLE_LIMIT)?
            }
            (Some(_), _) => return Err(Error::field("token", "A token has no spaces or special letters.")),
            (None, Some(old)) if old.url == url => old.token.clone(),
            (None, Some(_)) => {
                return Err(Error::field("token", "The address has changed, so give the token again."));
            }
            (None, None) => return Err(Error::field("token", "Fill this in.")),
        };
        let email = text::name("email", self.email.as_deref())?;
        if email.is_some() != (self.service == Service::JiraCloud) {
            return Err(Error::field(
                "email",
                "Jira Cloud needs the token's account, and the others take none.",
            ));
        }
        let tracker = Tracker {
            id: old.map_or(0, |old| old.id),
            project: checked_project(self.service, &self.project)?,
            issue_type: text::name("issue_type", self.issue_type.as_deref())?,
            service: self.service,
            closes_incidents: self.closes_incidents,
            resume_at: None,
            failure: None,
            url,
            email,
            token,
        };
        Remote::new(access.app(), &tracker).check().await?;
        Ok(tracker)
    }
}

fn checked_project(service: Service, given: &str) -> Result<String> {
    let project = text::required("project", given.trim().trim_matches('/'), text::NAME_LIMIT)?;
    let is_name = |name: &str| {
        !name.trim_matches('.').is_empty()
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    let depth = if project.split('/').all(is_name) { project.split('/').count() } else { 0 };
    match (service, depth) {
        (Service::Github, 2) | (Service::Gitlab, 2..) => Ok(project),
        (Service::Github | Service::Gitlab, _) => {
            Err(Error::field("project", "Give the repository's path, such as acme/shop."))
        }
        _ if is_jira_project(&project) => Ok(project.to_uppercase()),
        _ => Err(Error::field("project", "Give the project's key, such as SHOP.")),
    }
}

/// Adds a tracker, or changes the one with this id.
pub async fn save(access: &Access, id: Option<i64>, settings: TrackerSettings) -> Result<Tracker> {
    access.require(Role::Manager)?;
    let old = match id {
        Some(id) => Some(super::get(access, id).await?),
        None => None,
    };
    let mut new = settings.tried(access, old.as_ref()).await?;
    let (mut change, project) = (Change::begin(access, Role::Manager).await?, access.project_id());
    let twin = sqlx::query_scalar!(
        "SELECT id FROM trackers WHERE project_id = $1 AND url = $2 AND lower(project) = lower($3) AND id <> $4",
        project,
        new.url,
        new.project,
        new.id
    );
    if twin.fetch_optional(change.db()).await?.is_some() {
        return Err(Error::Conflict(format!("{} is already a tracker of this project.", new.name())));
    }
    // Ids are unique only within a site, so another site's issues would be taken for the linked ones.
    let would_collide = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM issues JOIN trackers ON id = tracker_id WHERE id = $1 AND url <> $2) AS "exists!""#,
        new.id,
        new.url
    );
    if would_collide.fetch_one(change.db()).await? {
        return Err(Error::field(
            "url",
            "Items are linked to issues at the old address, so it cannot change. Add another tracker.",
        ));
    }
    let saved = sqlx::query_scalar!(
        r#"WITH edited AS (
               UPDATE trackers SET url = $4, project = $5, email = $6, token = $7, issue_type = $8, closes_incidents = $9,
                   resume_at = NULL, failure = NULL WHERE project_id = $1 AND id = $2 RETURNING id
           ), added AS (
               INSERT INTO trackers (project_id, service, url, project, email, token, issue_type, closes_incidents)
               SELECT $1, $3, $4, $5, $6, $7, $8, $9 WHERE $2 IS NULL RETURNING id
           ) SELECT id AS "id!" FROM edited UNION ALL TABLE added"#,
        project,
        id,
        new.service as Service,
        new.url,
        new.project,
        new.email,
        new.token,
        new.issue_type,
        new.closes_incidents
    );
    new.id = saved.fetch_optional(change.db()).await?.ok_or_else(|| super::no_such(new.id))?;
    jobs::enqueue(change.db(), project, Task::Follow, &[new.id], &new.queue(), follow::INTERVAL).await?;
    issues::restore(change.db(), project, &new).await?;
    let view = |tracker: &Tracker| (tracker.home(), tracker.email.clone(), tracker.token.clone());
    mirrors::queue_all(&mut change, &new, old.as_ref().map(view) != Some(view(&new))).await?;
    let (action, verb) = if old.is_some() { ("tracker.edit", "Changed") } else { ("tracker.add", "Added") };
    let token = if old.is_some_and(|old| old.token != new.token) { ", with a new token" } else { "" };
    let closing = if new.closes_incidents { "; its issues close incidents" } else { "" };
    let summary = format!("{verb} the tracker {} at {}{token}{closing}", new.name(), new.url);
    change.commit(Entry::new(action, summary)).await.map(|()| new)
}

/// Its items stay, without their links to issues until it is added again.
pub async fn remove(access: &Access, id: i64) -> Result<()> {
    access.require(Role::Manager)?;
    let tracker = super::get(access, id).await?;
    let mut change = Change::begin(access, Role::Manager).await?;
    let mirror = sqlx::query_scalar!("SELECT name FROM mirrors WHERE tracker_id = $1", id);
    if let Some(name) = mirror.fetch_optional(change.db()).await? {
        return Err(Error::Conflict(format!(
            "The mirror {} uses this tracker. Remove that first.",
            text::quoted(&name)
        )));
    }
    issues::shelve(change.db(), &tracker).await?;
    sqlx::query!("DELETE FROM trackers WHERE id = $1", id).execute(change.db()).await?;
    change.commit(Entry::new("tracker.remove", format!("Removed the tracker {}", tracker.name()))).await
}
