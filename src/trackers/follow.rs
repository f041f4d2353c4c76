//! Following linked issues, by reading them one by one.

use std::time::Duration;

use chrono::TimeDelta;

use super::issues::{self, Known, Readings};
use super::remote::Remote;
use super::services::{Issue, IssueState};
use super::{Tracker, sync_access};
use crate::app::App;
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::jobs::{Job, Next};
use crate::projects::{Access, Role};

/// With `BATCH`, this takes an eighth of the 5,000 requests an hour that GitHub allows.
pub const INTERVAL: Duration = Duration::from_secs(600);
const BATCH: usize = 100;
/// One unreadable issue must not hold up the rest, nor a tracker that is down be asked for each.
const MOST_FAILURES: usize = 3;
/// Closed issues pile up and seldom change, so they let open ones go first.
const HEAD_START: TimeDelta = TimeDelta::hours(6);

pub async fn run(app: &App, job: &Job) -> Result<Next> {
    let access = sync_access(app, job.project_id).await?;
    // The tracker keeps the cause of a failure.
    let _ = refresh(&access, job.subject, None).await;
    let tracker = super::list(&access).await?.into_iter().find(|tracker| tracker.id == job.subject);
    Ok(tracker.map_or(Next::Done, |tracker| Next::Repeat(tracker.wait(INTERVAL))))
}

/// Reads the issues that have waited longest, or only that of one item.
pub async fn refresh(access: &Access, id: i64, item: Option<i32>) -> Result<Tracker> {
    access.require(Role::Tester)?;
    let tracker = super::get(access, id).await?;
    let outcome =
        read_and_absorb(&sync_access(access.app(), access.project_id()).await?, &tracker, item).await;
    let failure = outcome.as_ref().err().map(super::cause);
    sqlx::query!("UPDATE trackers SET failure = $2 WHERE id = $1", id, failure)
        .execute(access.pool())
        .await?;
    outcome.map(|()| Tracker { failure, ..tracker })
}

async fn read_and_absorb(access: &Access, tracker: &Tracker, item: Option<i32>) -> Result<()> {
    let (project, remote) = (access.project_id(), Remote::new(access.app(), tracker));
    let mut known = issues::load(&mut *access.connection().await?, project, Some(tracker.id), None).await?;
    known.retain(|known| item.map_or(!known.archived, |item| item == known.item_id));
    if known.is_empty() {
        return Ok(());
    }
    remote.check().await?;
    let (read, failure) = read_batch(&remote, known).await;
    let mut change = Change::begin(access, Role::Tester).await?;
    let known = issues::load(change.db(), project, Some(tracker.id), None).await?;
    match &issues::absorb(&mut change, tracker, &known, &readings(&read)).await?[..] {
        [] => change.keep_unrecorded().await?,
        news => {
            let entry = Entry::new("issue.follow", issues::summary(news));
            change.commit(Entry { item: (news.len() == 1).then_some(news[0].0), ..entry }).await?;
        }
    }
    failure.map_or(Ok(()), Err)
}

/// Reads as many of these as one turn allows, each with the tracker's id for it. A failure comes beside what was
/// read, so that every turn gets further.
pub async fn read_batch(
    remote: &Remote<'_>,
    mut known: Vec<Known>,
) -> (Vec<(String, Option<Issue>)>, Option<Error>) {
    known.sort_by_key(|known| match known.state {
        IssueState::Open if !known.missing => known.checked_at - HEAD_START,
        _ => known.checked_at,
    });
    let (mut read, mut failures) = (Vec::new(), Vec::new());
    for known in known.into_iter().take(BATCH) {
        let issue = match remote.get(&known.key).await {
            // Once a tracker names another repository, the same number is another issue.
            Ok(issue) => Some(issue).filter(|issue| issue.id == known.remote_id),
            Err(Error::NotFound(_)) => None,
            Err(other) if matches!(other, Error::Throttled(_)) || failures.len() + 1 == MOST_FAILURES => {
                return (read, Some(other));
            }
            Err(other) => {
                failures.push(other);
                continue;
            }
        };
        read.push((known.remote_id, issue));
    }
    (read, failures.pop())
}

pub fn readings(read: &[(String, Option<Issue>)]) -> Readings<'_> {
    read.iter().map(|(id, issue)| (id.as_str(), issue.as_ref())).collect()
}
