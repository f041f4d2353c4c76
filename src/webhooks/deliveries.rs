//! The delivery log, and sending by hand.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::sending::Message;
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::text;
use crate::web::{Listing, Paging};

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema, sqlx::Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = DeliveryState)]
pub enum State {
    Pending,
    Delivered,
    Failed,
}

#[derive(Serialize, ToSchema)]
pub struct Delivery {
    pub id: i64,
    pub webhook: i64,
    /// Its `webhook-id` header, which is the same in every attempt.
    pub message_id: String,
    /// The action in the audit trail, or `webhook.test`.
    pub event: String,
    pub summary: String,
    pub created_at: DateTime<Utc>,
    pub state: State,
    pub attempts: i32,
    pub tried_at: Option<DateTime<Utc>>,
    /// The HTTP status of the last attempt, if it was answered.
    pub status: Option<i32>,
    /// Why the last attempt failed.
    pub cause: Option<String>,
    pub next_attempt_at: Option<DateTime<Utc>>,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DeliveryFilter {
    /// Only those of the webhook with this id.
    pub webhook: Option<i64>,
}

/// Newest first.
pub async fn list(access: &Access, filter: &DeliveryFilter, paging: &Paging) -> Result<Listing<Delivery>> {
    access.require(Role::Manager)?;
    if let Some(id) = filter.webhook {
        super::get(access, id).await?;
    }
    let (project, words) = (access.project_id(), text::like_patterns(paging.words()));
    let deliveries = sqlx::query_as!(
        Delivery,
        r#"SELECT id, webhook_id AS webhook, message_id, coalesce(action, 'webhook.test') AS "event!", coalesce(summary, 'A test') AS "summary!",
                  created_at, state AS "state: State", attempts, tried_at, status, cause,
                  (SELECT run_at FROM jobs WHERE (kind, subject) = ('deliver', id) AND state = 'pending') AS next_attempt_at
           FROM deliveries LEFT JOIN changes ON (changes.project_id, number) = ($1, change)
           WHERE deliveries.project_id = $1 AND ($2::bigint IS NULL OR webhook_id = $2)
             AND lower(concat_ws(' ', action, summary, state, cause)) LIKE ALL($3) AND id < $4
           ORDER BY id DESC LIMIT $5"#,
        project,
        filter.webhook,
        &words,
        paging.after()?.unwrap_or(i64::MAX),
        paging.fetch()
    );
    let total = sqlx::query_scalar!(
        r#"SELECT count(*) AS "total!" FROM deliveries LEFT JOIN changes ON (changes.project_id, number) = ($1, change)
           WHERE deliveries.project_id = $1 AND ($2::bigint IS NULL OR webhook_id = $2)
             AND lower(concat_ws(' ', action, summary, state, cause)) LIKE ALL($3)"#,
        project,
        filter.webhook,
        &words
    );
    let (deliveries, total) =
        (deliveries.fetch_all(access.pool()).await?, total.fetch_one(access.pool()).await?);
    Ok(paging.keyset(deliveries, total, |delivery| delivery.id.to_string()))
}

/// Sends a test once, and waits for the answer.
pub async fn test(access: &Access, webhook: i64) -> Result<Delivery> {
    super::get(access, webhook).await?;
    // It has no job, so it counts as failed until an answer says otherwise.
    let id = sqlx::query_scalar!(
        "INSERT INTO deliveries (project_id, webhook_id, state) SELECT project_id, id, 'failed' FROM webhooks WHERE id = $1 RETURNING id",
        webhook
    );
    send_now(access, id.fetch_optional(access.pool()).await?.ok_or_else(|| super::no_such(webhook))?).await
}

pub async fn send_now(access: &Access, id: i64) -> Result<Delivery> {
    access.require(Role::Manager)?;
    let missing = || Error::NotFound(format!("There is no delivery {id}."));
    let message = Message::load(access.app(), access.project_id(), id).await?.ok_or_else(missing)?;
    message.attempt_now(access.app()).await?;
    let only = Paging { cursor: Some((id + 1).to_string()), ..Paging::first(1) };
    let found = list(access, &DeliveryFilter::default(), &only).await?.items.pop();
    found.filter(|delivery| delivery.id == id).ok_or_else(missing)
}
