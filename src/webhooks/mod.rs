//! Webhooks: a project's changes, signed and posted to other systems. Only managers see them, since an
//! address is often a secret itself.

pub mod api;
mod deliveries;
pub mod events;
pub mod pages;
pub mod retention;
pub mod sending;

use base64::prelude::*;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use deliveries::State;
use events::Topic;

const MOST: usize = 20;

#[derive(Serialize, ToSchema)]
pub struct Webhook {
    pub id: i64,
    pub url: String,
    pub events: Vec<Topic>,
    pub paused: bool,
    /// How the last attempt to reach it ended: `delivered` or `failed`.
    pub last_attempt: Option<State>,
    /// Only in the answer that makes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookSettings {
    pub url: String,
    #[serde(default)]
    pub events: Vec<Topic>,
    /// What happens while it is paused is never sent.
    #[serde(default)]
    pub paused: bool,
}

impl WebhookSettings {
    fn checked(mut self, access: &Access) -> Result<Self> {
        self.url = access.app().outbound.checked("url", &self.url)?.into();
        self.events.sort();
        self.events.dedup();
        if self.events.is_empty() { Err(Error::field("events", "Choose at least one.")) } else { Ok(self) }
    }

    fn summary(&self) -> String {
        let events: Vec<_> = self.events.iter().map(Topic::to_string).collect();
        format!(
            "to {}, for {}{}",
            host(&self.url),
            events.join(", "),
            if self.paused { ", paused" } else { "" }
        )
    }
}

/// All of an address that every member may see.
fn host(url: &str) -> String {
    Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

fn no_such(id: i64) -> Error {
    Error::NotFound(format!("There is no webhook {id}."))
}

pub async fn list(access: &Access) -> Result<Vec<Webhook>> {
    access.require(Role::Manager)?;
    let webhooks = sqlx::query_as!(
        Webhook,
        r#"SELECT id, url, events AS "events: Vec<Topic>", paused, NULL::text AS secret, (
               SELECT CASE WHEN cause IS NULL THEN 'delivered' ELSE 'failed' END FROM deliveries
               WHERE webhook_id = webhooks.id AND tried_at IS NOT NULL ORDER BY tried_at DESC LIMIT 1
           ) AS "last_attempt: State" FROM webhooks WHERE project_id = $1 ORDER BY id"#,
        access.project_id()
    );
    Ok(webhooks.fetch_all(access.pool()).await?)
}

async fn get(access: &Access, id: i64) -> Result<Webhook> {
    list(access).await?.into_iter().find(|webhook| webhook.id == id).ok_or_else(|| no_such(id))
}

async fn with_secret(access: &Access, id: i64, secret: &[u8]) -> Result<Webhook> {
    Ok(Webhook {
        secret: Some(format!("whsec_{}", BASE64_STANDARD.encode(secret))),
        ..get(access, id).await?
    })
}

async fn create(access: &Access, settings: WebhookSettings) -> Result<Webhook> {
    if list(access).await?.len() >= MOST {
        return Err(Error::Conflict(format!("A project can have {MOST} webhooks. Remove one first.")));
    }
    let (settings, secret) = (settings.checked(access)?, rand::random::<[u8; 32]>());
    let mut change = Change::begin(access, Role::Manager).await?;
    let id = sqlx::query_scalar!(
        "INSERT INTO webhooks (project_id, url, events, paused, secret, followed_to) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id",
        access.project_id(),
        settings.url,
        &settings.events as _,
        settings.paused,
        &secret,
        change.number()
    );
    let id = id.fetch_one(change.db()).await?;
    change.commit(Entry::new("webhook.add", format!("Added webhook {id}, {}", settings.summary()))).await?;
    with_secret(access, id, &secret).await
}

async fn update(access: &Access, id: i64, settings: WebhookSettings) -> Result<Webhook> {
    let old = get(access, id).await?;
    let settings = settings.checked(access)?;
    if (&old.url, &old.events, old.paused) == (&settings.url, &settings.events, settings.paused) {
        return Ok(old);
    }
    let mut change = Change::begin(access, Role::Manager).await?;
    // What has happened so far is judged by the settings that it happened under.
    events::catch_up(change.db(), id).await?;
    sqlx::query!(
        "UPDATE webhooks SET url = $2, events = $3, paused = $4 WHERE id = $1",
        id,
        settings.url,
        &settings.events as _,
        settings.paused
    )
    .execute(change.db())
    .await?;
    if old.paused && !settings.paused {
        events::resume(change.db(), access.project_id(), id).await?;
    }
    change.commit(Entry::new("webhook.edit", format!("Set webhook {id} {}", settings.summary()))).await?;
    get(access, id).await
}

async fn renew_secret(access: &Access, id: i64) -> Result<Webhook> {
    get(access, id).await?;
    let (mut change, secret) = (Change::begin(access, Role::Manager).await?, rand::random::<[u8; 32]>());
    sqlx::query!("UPDATE webhooks SET secret = $2 WHERE id = $1", id, &secret).execute(change.db()).await?;
    change.commit(Entry::new("webhook.edit", format!("Gave webhook {id} a new secret"))).await?;
    with_secret(access, id, &secret).await
}

async fn remove(access: &Access, id: i64) -> Result<()> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let url = sqlx::query_scalar!(
        "DELETE FROM webhooks WHERE project_id = $1 AND id = $2 RETURNING url",
        access.project_id(),
        id
    );
    let url = url.fetch_optional(change.db()).await?.ok_or_else(|| no_such(id))?;
    change.commit(Entry::new("webhook.remove", format!("Removed webhook {id}, to {}", host(&url)))).await
}
