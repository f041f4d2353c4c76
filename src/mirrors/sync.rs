//! A sync reads all that it needs from the tracker, and then stores it in one change, or stores why it could not.

use std::collections::HashSet;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Mirror, apply, standing};
use crate::app::App;
use crate::changes::{Change, Entry};
use crate::error::Result;
use crate::jobs::{Job, Next};
use crate::projects::{Access, Role};
use crate::text;
use crate::trackers::remote::Remote;
use crate::trackers::{self, Tracker, filings, follow, issues, sync_access};

const INTERVAL: Duration = Duration::from_secs(300);

#[derive(Default, Serialize, ToSchema)]
#[schema(as = MirrorSync)]
pub struct Counts {
    pub created: usize,
    /// Items that got a revision, or whose issue changed its state.
    pub updated: usize,
}

pub async fn run(app: &App, job: &Job) -> Result<Next> {
    let access = sync_access(app, job.project_id).await?;
    // The mirror keeps the cause of a failure.
    let has_failed = sync(&access, job.subject).await.is_err();
    let mirror = super::list(&access).await?.into_iter().find(|mirror| mirror.id == job.subject);
    let Some(mirror) = mirror else { return Ok(Next::Done) };
    let tracker = trackers::get(&access, mirror.settings.tracker).await?;
    Ok(match has_failed {
        true => Next::Retry(tracker.wait(job.back_off().clamp(INTERVAL / 5, INTERVAL))),
        false => Next::Repeat(tracker.wait(INTERVAL)),
    })
}

pub async fn sync(access: &Access, id: i64) -> Result<Counts> {
    access.require(Role::Tester)?;
    // Taken before the settings are read, so that any later edit makes this sync out of date.
    let began = sqlx::query_scalar!(r#"SELECT clock_timestamp() AS "now!""#).fetch_one(access.pool()).await?;
    let mirror = super::get(access, id).await?;
    let tracker = trackers::get(access, mirror.settings.tracker).await?;
    let access = sync_access(access.app(), access.project_id()).await?;
    let outcome = read_and_store(&access, &mirror, &tracker, began).await;
    if let Err(error) = &outcome
        && let Some(mut change) = begin_unless_outdated(&access, id, began).await?
    {
        let cause = trackers::cause(error);
        let summary = format!("The sync of {} failed. {cause}", text::quoted(&mirror.settings.name));
        match standing::note(&mut change, id, Some(&cause)).await? {
            true => change.commit(Entry::new("mirror.fail", summary)).await?,
            false => change.keep_unrecorded().await?,
        }
    }
    outcome
}

/// Of two syncs that overlap, the one that began later has the last word.
async fn begin_unless_outdated(access: &Access, id: i64, began: DateTime<Utc>) -> Result<Option<Change<'_>>> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let taken =
        sqlx::query!("UPDATE mirrors SET current_from = $2 WHERE id = $1 AND current_from <= $2", id, began);
    Ok((taken.execute(change.db()).await?.rows_affected() == 1).then_some(change))
}

async fn read_and_store(
    access: &Access,
    mirror: &Mirror,
    tracker: &Tracker,
    began: DateTime<Utc>,
) -> Result<Counts> {
    let (project, remote) = (access.project_id(), Remote::new(access.app(), tracker));
    remote.check().await?;
    let found = remote.search(&mirror.settings.query).await?;
    // An issue that has left the query has most often been closed.
    let ids: HashSet<&str> = found.iter().map(|issue| issue.id.as_str()).collect();
    let matched = apply::matches(&mut *access.connection().await?, mirror.id).await?;
    let mut left = issues::load(&mut *access.connection().await?, project, Some(tracker.id), None).await?;
    left.retain(|known| matched.contains_key(&known.item_id) && !ids.contains(known.remote_id.as_str()));
    // The search was whole, so the sync stands. Those that cannot be read now are left to the follower.
    let (left, _) = follow::read_batch(&remote, left).await;

    let Some(mut change) = begin_unless_outdated(access, mirror.id, began).await? else {
        return Ok(Counts::default());
    };
    let mut news = filings::claim(&mut change, tracker, &found).await?;
    let known = issues::load(change.db(), project, Some(tracker.id), None).await?;
    let mut readings = follow::readings(&left);
    readings.extend(found.iter().map(|issue| (issue.id.as_str(), Some(issue))));
    news.extend(issues::absorb(&mut change, tracker, &known, &readings).await?);
    let created = apply::apply(&mut change, mirror, tracker, &known, &found, &mut news).await?;
    let touched: HashSet<i32> = news.iter().map(|(item, _)| *item).collect();
    if standing::note(&mut change, mirror.id, None).await? || !news.is_empty() {
        let what = if news.is_empty() { "nothing had changed".into() } else { issues::summary(&news) };
        let entry =
            Entry::new("mirror.sync", format!("Synced {}: {what}", text::quoted(&mirror.settings.name)));
        change.commit(Entry { item: (touched.len() == 1).then(|| news[0].0), ..entry }).await?;
    } else {
        change.keep_unrecorded().await?;
    }
    Ok(Counts { created, updated: touched.len() - created })
}
