//! Linking an incident to an issue, and creating an issue from it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use super::issues::{self, Known};
use super::remote::Remote;
use super::services::{Issue, IssueState, Service};
use super::{Tracker, filings, follow};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::{self, Item, Kind};
use crate::projects::{Access, Role};
use crate::text;

#[derive(Serialize, ToSchema)]
pub struct LinkedIssue {
    pub tracker: i64,
    pub service: Service,
    /// Such as `acme/shop#12` or `SHOP-12`.
    pub key: String,
    pub url: String,
    pub title: String,
    pub state: IssueState,
    /// Whether the item was made from the issue.
    pub mirrored: bool,
    /// The mirrors whose queries find it.
    pub mirrors: Vec<String>,
    /// Whether it has been deleted, moved or hidden.
    pub missing: bool,
    pub checked_at: DateTime<Utc>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct IssueChoice {
    /// A tracker's id. It is needed only where more than one could be meant.
    pub tracker: Option<i64>,
    /// The issue's number, key or address. With none, an issue is created.
    pub issue: Option<String>,
}

async fn known(db: &mut PgConnection, access: &Access, item: &Item) -> Result<Option<Known>> {
    Ok(issues::load(db, access.project_id(), None, Some(item.id)).await?.pop())
}

pub async fn of_item(access: &Access, item: &Item) -> Result<Option<LinkedIssue>> {
    let Some(known) = known(&mut *access.connection().await?, access, item).await? else { return Ok(None) };
    let tracker = super::get(access, known.tracker_id).await?;
    let mirrors = sqlx::query_scalar!(
        "SELECT name FROM matches JOIN mirrors ON id = mirror_id WHERE matches.project_id = $1 AND item_id = $2 ORDER BY id",
        access.project_id(),
        item.id
    );
    Ok(Some(LinkedIssue {
        tracker: tracker.id,
        service: tracker.service,
        key: tracker.cite(&known.key),
        url: tracker.service.dialect().browse(&tracker) + &known.key,
        title: known.title,
        state: known.state,
        mirrored: known.mirrored,
        mirrors: mirrors.fetch_all(access.pool()).await?,
        missing: known.missing,
        checked_at: known.checked_at,
    }))
}

async fn require(access: &Access, item: &Item) -> Result<LinkedIssue> {
    of_item(access, item).await?.ok_or_else(|| Error::NotFound(format!("{} has no issue.", item.key)))
}

async fn refuse_second(db: &mut PgConnection, access: &Access, item: &Item) -> Result<()> {
    match known(db, access, item).await? {
        Some(_) => Err(Error::Conflict(format!("{} already has an issue. Unlink that first.", item.key))),
        None => Ok(()),
    }
}

/// Links an incident to the issue that is named, or else to a new one.
pub async fn link(access: &Access, key: &str, choice: IssueChoice) -> Result<LinkedIssue> {
    access.require(Role::Tester)?;
    let item = items::get(access, Some(Kind::Incident), key).await?;
    item.require_active()?;
    let mut trackers = match choice.tracker {
        Some(id) => vec![super::get(access, id).await?],
        None => super::list(access).await?,
    };
    if trackers.is_empty() {
        return Err(Error::Conflict(
            "This project has no tracker. A manager adds one under Integrations.".into(),
        ));
    }
    if let Some(given) = &choice.issue {
        trackers.retain(|tracker| tracker.key_in(given).is_some());
        if trackers.is_empty() {
            let detail = format!(
                "{} is not the number, key or address of an issue in the tracker.",
                text::quoted(given)
            );
            return Err(Error::field("issue", detail));
        }
    }
    let [tracker] =
        <[Tracker; 1]>::try_from(trackers).map_err(|_| Error::field("tracker", "Say which tracker."))?;
    let Some(key) = choice.issue.and_then(|given| tracker.key_in(&given)) else {
        // A browser drops its first request at a second click, and the issue must be linked all the same.
        let access = access.clone();
        return tokio::spawn(async move { create(&access, &item, &tracker).await }).await?;
    };
    let issue = Remote::new(access.app(), &tracker).get(&key).await.map_err(|error| match error {
        Error::NotFound(said) => {
            Error::field("issue", format!("There is no issue {}. {said}", tracker.cite(&key)))
        }
        other => other,
    })?;
    let summary = format!("Linked {} to {}", item.key, tracker.cite(&issue.key));
    let mut change = Change::begin(access, Role::Tester).await?;
    attach(&mut change, access, &item, &tracker, &issue).await?;
    change.commit(Entry::on(item.id, "issue.link", summary)).await?;
    require(access, &item).await
}

async fn attach(
    change: &mut Change<'_>,
    access: &Access,
    item: &Item,
    tracker: &Tracker,
    issue: &Issue,
) -> Result<()> {
    refuse_second(change.db(), access, item).await?;
    let still_there =
        sqlx::query!("SELECT id FROM trackers WHERE id = $1 AND url = $2", tracker.id, tracker.url);
    still_there.fetch_optional(change.db()).await?.ok_or_else(|| super::no_such(tracker.id))?;
    issues::store(change, item.id, tracker, issue, false).await?;
    filings::end(change.db(), access.project_id(), item.id).await
}

async fn create(access: &Access, item: &Item, tracker: &Tracker) -> Result<LinkedIssue> {
    let mut change = Change::begin(access, Role::Tester).await?;
    refuse_second(change.db(), access, item).await?;
    filings::begin(&mut change, item).await?;
    change.keep_unrecorded().await?;

    let (app, link) = (access.app(), filings::backlink(access, &item.key));
    let issue = match Remote::new(app, tracker).create(item.title(), &report(access, item), &link).await {
        Ok(issue) => issue,
        Err(Error::Conflict(cause)) => {
            let advice =
                "The issue may have been created all the same: link it if so, or try again in two minutes.";
            return Err(Error::Conflict(format!("{cause} {advice}")));
        }
        Err(refusal) => {
            return filings::end(&mut *access.connection().await?, access.project_id(), item.id)
                .await
                .and(Err(refusal));
        }
    };
    let summary = format!("Created the issue {} from {}", tracker.cite(&issue.key), item.key);
    let mut change = Change::begin(access, Role::Tester).await?;
    // A sync may have found the issue first.
    let linked = known(change.db(), access, item).await?;
    if !linked.is_some_and(|linked| linked.tracker_id == tracker.id && linked.remote_id == issue.id) {
        attach(&mut change, access, item, tracker, &issue).await?;
    }
    change.commit(Entry::on(item.id, "issue.create", summary)).await?;
    require(access, item).await
}

/// An incident as Markdown for a reader elsewhere.
fn report(access: &Access, item: &Item) -> String {
    let filled =
        |name: &'static str| Some((name, item.content.text(name))).filter(|(_, value)| !value.is_empty());
    let facts = ["severity", "case", "variant", "build", "environment"].into_iter().filter_map(filled);
    let facts: Vec<_> = facts.map(|(name, value)| format!("- {}: {value}", text::label(name))).collect();
    let prose =
        ["text", "description", "impact"].into_iter().filter_map(filled).map(|(_, value)| value.to_owned());
    let whole = prose.chain([facts.join("\n")]).collect::<Vec<_>>().join("\n\n");
    whole.trim().replace("](/p/", &format!("]({}/p/", access.app().url))
}

pub async fn unlink(access: &Access, kind: Kind, key: &str) -> Result<()> {
    access.require(Role::Tester)?;
    let item = items::get(access, Some(kind), key).await?;
    let issue = require(access, &item).await?;
    if let Some(mirror) = issue.mirrors.first() {
        let mirror = text::quoted(mirror);
        return Err(Error::Conflict(format!(
            "The mirror {mirror} finds {}, and would only bring it back. Archive {} instead.",
            issue.key, item.key
        )));
    }
    let mut change = Change::begin(access, Role::Tester).await?;
    sqlx::query!("DELETE FROM issues WHERE project_id = $1 AND item_id = $2", access.project_id(), item.id)
        .execute(change.db())
        .await?;
    change
        .commit(Entry::on(item.id, "issue.unlink", format!("Unlinked {} from {}", item.key, issue.key)))
        .await
}

/// Reads an incident's issue now.
pub async fn refresh(access: &Access, key: &str) -> Result<LinkedIssue> {
    access.require(Role::Tester)?;
    let item = items::get(access, Some(Kind::Incident), key).await?;
    follow::refresh(access, require(access, &item).await?.tracker, Some(item.id)).await?;
    require(access, &item).await
}
