//! Whether a mirror can be relied on, now or as of any moment.

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::{Change, Moment};
use crate::error::Result;
use crate::items::Kind;
use crate::projects::Access;
use crate::text;

const OVERDUE_AFTER: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = MirrorState)]
pub enum State {
    /// It has not been synced since it was saved.
    Pending,
    Synced,
    Failed,
    Overdue,
}

impl State {
    pub fn of(has_failed: bool, synced_at: Option<DateTime<Utc>>, time: DateTime<Utc>) -> Self {
        match synced_at {
            _ if has_failed => Self::Failed,
            None => Self::Pending,
            Some(synced_at) if time - synced_at > OVERDUE_AFTER => Self::Overdue,
            Some(_) => Self::Synced,
        }
    }
}

/// A reason to think that items of a kind are missing, or out of date.
pub struct Doubt {
    pub kind: Kind,
    pub reason: String,
}

pub async fn doubts(access: &Access, moment: Moment) -> Result<Vec<Doubt>> {
    let states = sqlx::query!(
        r#"SELECT name, kind AS "kind: Kind", failure, synced_at, (SELECT time FROM changes WHERE project_id = $1 AND number = until) AS ended
           FROM mirror_states WHERE project_id = $1 AND since <= $2 AND (until IS NULL OR until > $2) ORDER BY mirror_id"#,
        access.project_id(),
        moment.change
    );
    let doubts = states.fetch_all(access.pool()).await?.into_iter().filter_map(|row| {
        let (name, time) =
            (text::quoted(&row.name), row.ended.map_or(moment.time, |ended| ended.min(moment.time)));
        let reason = match State::of(row.failure.is_some(), row.synced_at, time) {
            State::Synced => return None,
            State::Pending => format!("the mirror {name} has not been synced yet"),
            State::Overdue => format!("the mirror {name} has not been synced for over an hour"),
            State::Failed => format!("the last sync of {name} failed. {}", row.failure?),
        };
        Some(Doubt { kind: row.kind, reason })
    });
    Ok(doubts.collect())
}

pub(super) async fn end(change: &mut Change<'_>, mirror: i64) -> Result<()> {
    sqlx::query!(
        "UPDATE mirror_states SET until = $3 WHERE project_id = $1 AND mirror_id = $2 AND until IS NULL",
        change.project_id(),
        mirror,
        change.number()
    )
    .execute(change.db())
    .await?;
    Ok(())
}

pub(super) async fn start(
    change: &mut Change<'_>,
    mirror: i64,
    failure: Option<&str>,
    synced_at: Option<DateTime<Utc>>,
) -> Result<()> {
    end(change, mirror).await?;
    sqlx::query!(
        "INSERT INTO mirror_states SELECT project_id, id, $2, NULL, name, kind, $3, $4 FROM mirrors WHERE id = $1",
        mirror,
        change.number(),
        failure,
        synced_at
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Notes how a sync ended. Returns whether the gate will see a difference, so that the change must be recorded.
pub(super) async fn note(change: &mut Change<'_>, mirror: i64, failure: Option<&str>) -> Result<bool> {
    let project = change.project_id();
    let old = sqlx::query!(
        r#"SELECT failure, synced_at, clock_timestamp() AS "now!" FROM mirror_states WHERE project_id = $1 AND mirror_id = $2 AND until IS NULL"#,
        project,
        mirror
    );
    let old = old.fetch_one(change.db()).await?;
    match failure {
        Some(_) if old.failure.as_deref() == failure => Ok(false),
        Some(_) => start(change, mirror, failure, old.synced_at).await.map(|()| true),
        None if State::of(old.failure.is_some(), old.synced_at, old.now) != State::Synced => {
            start(change, mirror, None, Some(old.now)).await.map(|()| true)
        }
        None => {
            sqlx::query!(
                "UPDATE mirror_states SET synced_at = $3 WHERE project_id = $1 AND mirror_id = $2 AND until IS NULL",
                project,
                mirror,
                old.now
            )
            .execute(change.db())
            .await?;
            Ok(false)
        }
    }
}
