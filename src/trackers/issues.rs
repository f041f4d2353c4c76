//! What is stored of an item's issue, and what a change in the issue means for the item.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use sqlx::PgConnection;

use super::Tracker;
use super::services::{Issue, IssueState};
use crate::changes::Change;
use crate::error::Result;
use crate::inbox;
use crate::items::{Content, Item, Kind, save, store};
use crate::kinds::{Incident, Status};

/// An issue as it was last read.
pub struct Known {
    pub item_id: i32,
    pub kind: Kind,
    pub archived: bool,
    pub tracker_id: i64,
    pub remote_id: String,
    pub key: String,
    pub title: String,
    pub state: IssueState,
    pub updated_at: DateTime<Utc>,
    pub mirrored: bool,
    pub missing: bool,
    pub checked_at: DateTime<Utc>,
}

/// Those of a tracker, or that of an item.
pub async fn load(
    db: &mut PgConnection,
    project: i32,
    tracker: Option<i64>,
    item: Option<i32>,
) -> Result<Vec<Known>> {
    let known = sqlx::query_as!(
        Known,
        r#"SELECT item_id, kind AS "kind: Kind", archived, tracker_id AS "tracker_id!", remote_id, issues.key, issues.title, state AS "state: IssueState",
                  updated_at, mirrored, missing, checked_at
           FROM issues JOIN items ON (items.project_id, id) = ($1, item_id)
           WHERE issues.project_id = $1 AND tracker_id IS NOT NULL AND (tracker_id = $2 OR item_id = $3) ORDER BY item_id"#,
        project,
        tracker,
        item
    );
    Ok(known.fetch_all(db).await?)
}

pub async fn store(
    change: &mut Change<'_>,
    item: i32,
    tracker: &Tracker,
    issue: &Issue,
    mirrored: bool,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO issues VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (project_id, item_id)
         DO UPDATE SET tracker_id = $3, remote_id = $4, key = $5, title = $6, state = $7, updated_at = $8, mirrored = $9,
             missing = false, checked_at = now(), former_home = NULL",
        change.project_id(),
        item,
        tracker.id,
        issue.id,
        issue.key,
        issue.title,
        issue.state as IssueState,
        issue.updated_at,
        mirrored
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Puts away the links of a tracker that is being removed.
pub(super) async fn shelve(db: &mut PgConnection, tracker: &Tracker) -> Result<()> {
    sqlx::query!(
        "UPDATE issues SET tracker_id = NULL, former_home = $2 WHERE tracker_id = $1",
        tracker.id,
        tracker.home()
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Gives a tracker the links of a removed one at the same place, so that its issues make no second items.
pub(super) async fn restore(db: &mut PgConnection, project: i32, tracker: &Tracker) -> Result<()> {
    sqlx::query!(
        "UPDATE issues SET tracker_id = $2, former_home = NULL WHERE project_id = $1 AND former_home = $3",
        project,
        tracker.id,
        tracker.home()
    )
    .execute(db)
    .await?;
    Ok(())
}

/// What has just been read, by the tracker's ids. `None` is an issue that is no longer there.
pub type Readings<'a> = HashMap<&'a str, Option<&'a Issue>>;

impl Known {
    /// A search's index can lag behind what reading the issue itself has already shown.
    pub fn is_newer_than(&self, issue: &Issue) -> bool {
        self.updated_at > issue.updated_at
    }
}

/// Takes in readings. Returns each item for which that was news, with the news in words.
pub async fn absorb(
    change: &mut Change<'_>,
    tracker: &Tracker,
    known: &[Known],
    readings: &Readings<'_>,
) -> Result<Vec<(i32, String)>> {
    let (mut news, mut checked, mut missing) = (Vec::new(), Vec::new(), Vec::new());
    for old in known {
        let Some(reading) = readings.get(old.remote_id.as_str()) else { continue };
        checked.push(old.item_id);
        match reading {
            None if old.missing => {}
            None => {
                missing.push(old.item_id);
                news.push((old.item_id, format!("{} is no longer in the tracker", tracker.cite(&old.key))));
            }
            // An archived item is left as it is, and takes in what has happened once it is restored.
            Some(issue) if old.archived || old.is_newer_than(issue) => {}
            Some(issue) => {
                if old.missing
                    || (old.updated_at, old.state, &old.key) != (issue.updated_at, issue.state, &issue.key)
                {
                    store(change, old.item_id, tracker, issue, old.mirrored).await?;
                }
                if old.state != issue.state {
                    news.push((old.item_id, follow_state(change, tracker, old.item_id, issue).await?));
                }
            }
        }
    }
    sqlx::query!(
        "UPDATE issues SET checked_at = now(), missing = missing OR item_id = ANY($3) WHERE project_id = $1 AND item_id = ANY($2)",
        change.project_id(),
        &checked,
        &missing
    )
    .execute(change.db())
    .await?;
    Ok(news)
}

async fn follow_state(change: &mut Change<'_>, tracker: &Tracker, id: i32, issue: &Issue) -> Result<String> {
    let verb = if issue.state == IssueState::Open { "reopened".into() } else { issue.state.to_string() };
    let (item, cited) = (item(change, id).await?, tracker.cite(&issue.key));
    inbox::tell_watchers(change, &[id], &format!("saw {cited} {verb}, the issue of")).await?;
    let status = match item.kind {
        Kind::Incident => next_status(&item.content.typed()?, issue.state, tracker.closes_incidents),
        _ => None,
    };
    let Some(status) = status else { return Ok(format!("{cited}, of {}, was {verb}", item.key)) };
    let mut content = Content::clone(&item.content);
    content.set("status", status);
    save::revise_within(change, &item, content.0, false).await?;
    Ok(format!("{cited} was {verb}, so {} is {status}", item.key))
}

pub async fn item(change: &mut Change<'_>, id: i32) -> Result<Item> {
    let found = store::load(change.project_id(), change.db(), &[id]).await?.pop();
    Ok(found.ok_or_else(|| anyhow::anyhow!("the item {id} of an issue is missing"))?)
}

/// What an incident becomes when its issue changes to `state`. A closed issue is a developer's word and no
/// retest, so it closes an incident only where a manager has said so, and never one that has a case to run.
fn next_status(incident: &Incident, state: IssueState, closes_incidents: bool) -> Option<Status> {
    let status = incident.status.unwrap_or(Status::New);
    match state {
        IssueState::Open => {
            (!matches!(status, Status::New | Status::Open | Status::Duplicate)).then_some(Status::Open)
        }
        _ if !closes_incidents || incident.case.is_some() || !status.is_open() => None,
        IssueState::Closed => Some(Status::Closed),
        IssueState::Declined => Some(Status::Rejected),
    }
}

/// A list for the audit trail, kept short.
pub fn summary(news: &[(i32, String)]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<_> = news.iter().take(SHOWN).map(|(_, words)| words.as_str()).collect();
    let more = if news.len() > SHOWN { format!("; and {} more", news.len() - SHOWN) } else { String::new() };
    shown.join("; ") + &more
}
