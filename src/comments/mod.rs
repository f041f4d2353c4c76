//! Comments on items.

pub mod api;
pub mod pages;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::{self, Item, Kind};
use crate::projects::{Access, Role};
use crate::{inbox, text};

#[derive(Serialize, ToSchema)]
pub struct Comment {
    pub id: i64,
    pub author: String,
    pub time: DateTime<Utc>,
    pub text: String,
    pub anomaly: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewComment {
    /// Markdown. `@` and a member's email, or its first part, mentions them.
    pub text: String,
    /// In a run's log: whether it tells of something unexpected.
    #[serde(default)]
    pub anomaly: bool,
}

pub async fn add(access: &Access, kind: Kind, key: &str, new: NewComment) -> Result<Comment> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let item = items::store::get(access.project_id(), change.db(), Some(kind), key).await?;
    let (id, text) = (change.number(), text::prose("text", &new.text)?);
    if text.is_empty() {
        return Err(Error::field("text", "Write the comment first."));
    }
    if new.anomaly && kind != Kind::Run {
        return Err(Error::field("anomaly", "Only a run's log has anomalies."));
    }
    add_within(&mut change, &item, &NewComment { text, ..new }).await?;
    change.commit(Entry::on(item.id, "comment.add", format!("Commented on {}", item.key))).await?;
    let stored = list(access, &item).await?.into_iter().find(|comment| comment.id == id);
    stored.ok_or_else(|| Error::NotFound("This project has just been purged.".into()))
}

/// A change holds at most one comment on an item.
pub async fn add_within(change: &mut Change<'_>, item: &Item, new: &NewComment) -> Result<()> {
    change.cover(serde_json::to_vec(&(&new.text, new.anomaly))?);
    sqlx::query!(
        "INSERT INTO comments VALUES ($1, $2, $3, $4, $5)",
        change.project_id(),
        item.id,
        change.number(),
        new.text,
        new.anomaly
    )
    .execute(change.db())
    .await?;
    inbox::mentions::in_text(change, item.id, "", &new.text).await?;
    inbox::tell_watchers(change, &[item.id], "commented on").await?;
    // In a run everyone writes remarks all day.
    inbox::start_watching(
        change,
        (item.kind != Kind::Run).then_some((change.access().user().id, item.id)).as_slice(),
    )
    .await
}

/// Oldest first.
pub async fn list(access: &Access, item: &Item) -> Result<Vec<Comment>> {
    let comments = sqlx::query_as!(
        Comment,
        "SELECT change AS id, name AS author, time, text, anomaly
         FROM comments JOIN changes ON (changes.project_id, number) = ($1, change) JOIN users ON users.id = user_id
         WHERE comments.project_id = $1 AND comments.item_id = $2 ORDER BY change",
        access.project_id(),
        item.id
    );
    Ok(comments.fetch_all(access.pool()).await?)
}
