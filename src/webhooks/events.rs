//! Turns changes into deliveries. Each webhook follows the audit trail, which has no gaps and holds only
//! what was committed, so nothing is lost or made up, and a write does no work for it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::app::App;
use crate::error::Result;
use crate::jobs::{self, Task};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    sqlx::Type,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = WebhookEvent)]
pub enum Topic {
    Results,
    Runs,
    Incidents,
    Items,
    Approvals,
    Trackers,
    Project,
}

impl Topic {
    fn of(action: &str) -> Self {
        match action.split('.').next().unwrap_or_default() {
            "results" => Self::Results,
            "run" | "build" | "transmittal" => Self::Runs,
            "incident" => Self::Incidents,
            "item" | "case" | "link" | "comment" | "attachment" | "folder" => Self::Items,
            "review" | "bundle" | "waiver" | "baseline" => Self::Approvals,
            "tracker" | "issue" | "mirror" => Self::Trackers,
            _ => Self::Project,
        }
    }

    /// `kinds` are those of the items that the change touched.
    fn covers(self, action: &str, kinds: &[String]) -> bool {
        let touched = |kind: &str| kinds.iter().any(|touched| touched == kind);
        match self {
            _ if self == Self::of(action) => true,
            Self::Incidents => touched("incident"),
            Self::Runs => touched("run") && Self::of(action) == Self::Items,
            Self::Items => action == "mirror.sync" && !kinds.is_empty(),
            _ => false,
        }
    }

    pub fn help(&self) -> &'static str {
        match self {
            Self::Results => "Imported, recorded by hand or withdrawn",
            Self::Runs => "Started, assigned or closed; builds named or accepted",
            Self::Incidents => "Any change to an incident",
            Self::Items => "Any item saved, archived, linked or commented on",
            Self::Approvals => "Reviews, signatures, waivers and baselines",
            Self::Trackers => "Issues linked or closed; syncs that changed something, or failed",
            Self::Project => "Members, settings and all else",
        }
    }
}

/// Queues the deliveries of every webhook that is behind its project.
pub async fn dispatch(app: &App) -> Result<()> {
    let behind = sqlx::query_scalar!(
        "SELECT id FROM webhooks WHERE followed_to < (SELECT max(number) FROM changes WHERE project_id = webhooks.project_id)"
    );
    for id in behind.fetch_all(&app.pool).await? {
        let mut transaction = app.pool.begin().await?;
        catch_up(&mut transaction, id).await?;
        transaction.commit().await?;
    }
    Ok(())
}

/// Takes a transaction.
pub(super) async fn catch_up(db: &mut PgConnection, id: i64) -> Result<()> {
    // A project that is being purged is passed over.
    let webhook = sqlx::query!(
        r#"SELECT project_id, events AS "events: Vec<Topic>", paused, followed_to FROM webhooks
           WHERE id = $1 AND EXISTS (SELECT FROM projects WHERE id = project_id FOR KEY SHARE SKIP LOCKED) FOR NO KEY UPDATE"#,
        id
    );
    let Some(webhook) = webhook.fetch_optional(&mut *db).await? else { return Ok(()) };
    let changes = sqlx::query!(
        r#"SELECT number, action, ARRAY(SELECT DISTINCT kind FROM items WHERE project_id = $1 AND id IN (SELECT items_of(changes))) AS "kinds!"
           FROM changes WHERE project_id = $1 AND number > $2 ORDER BY number"#,
        webhook.project_id,
        webhook.followed_to
    );
    let changes = changes.fetch_all(&mut *db).await?;
    let Some(last) = changes.last() else { return Ok(()) };
    let wanted = changes.iter().filter(|change| {
        !webhook.paused && webhook.events.iter().any(|topic| topic.covers(&change.action, &change.kinds))
    });
    let deliveries = sqlx::query_scalar!(
        "WITH followed AS (UPDATE webhooks SET followed_to = $3 WHERE id = $2)
         INSERT INTO deliveries (project_id, webhook_id, change) SELECT $1, $2, unnest($4::bigint[]) RETURNING id",
        webhook.project_id,
        id,
        last.number,
        &wanted.map(|change| change.number).collect::<Vec<_>>()
    );
    let deliveries = deliveries.fetch_all(&mut *db).await?;
    queue(db, webhook.project_id, id, &deliveries).await
}

/// Queues the deliveries that a pause has held back.
pub(super) async fn resume(db: &mut PgConnection, project: i32, id: i64) -> Result<()> {
    let held =
        sqlx::query_scalar!("SELECT id FROM deliveries WHERE webhook_id = $1 AND state = 'pending'", id);
    let held = held.fetch_all(&mut *db).await?;
    queue(db, project, id, &held).await
}

async fn queue(db: &mut PgConnection, project: i32, id: i64, deliveries: &[i64]) -> Result<()> {
    jobs::enqueue(db, project, Task::Deliver, deliveries, &format!("webhook {id}"), Duration::ZERO).await
}
