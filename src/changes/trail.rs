//! Reading and checking the audit trail.

use chrono::{DateTime, Utc};
use foldhash::HashMap;
use futures_util::{Stream, TryStreamExt};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};

use crate::error::Result;
use crate::items::{self, Kind};
use crate::projects::Access;
use crate::text;
use crate::web::{Listing, Paging};

/// A change as it is stored and hashed.
pub(super) struct Link {
    pub number: i64,
    pub time: DateTime<Utc>,
    pub user_id: i32,
    pub action: String,
    pub item_id: Option<i32>,
    pub person_id: Option<i32>,
    pub summary: String,
    pub reason: String,
    pub content_hash: Vec<u8>,
    pub hash: Vec<u8>,
}

impl Link {
    /// docs/architecture.md states this format; stored hashes depend on it.
    pub fn hash_after(&self, previous: &[u8]) -> Vec<u8> {
        let Self { number, user_id, action, summary, reason, .. } = self;
        let (item, person) = (self.item_id.unwrap_or(0), self.person_id.unwrap_or(0));
        let (previous, content, time) =
            (hex::encode(previous), hex::encode(&self.content_hash), self.time.timestamp_micros());
        Sha256::digest(format!(
            "{previous}\n{number}\n{time}\n{user_id}\n{action}\n{item}\n{person}\n{content}\n{reason}\n{summary}"
        ))
        .to_vec()
    }
}

#[derive(Serialize, ToSchema)]
pub struct AuditEntry {
    pub number: i64,
    pub time: DateTime<Utc>,
    pub author: String,
    /// Such as `item.edit` or `results.import`.
    pub action: String,
    pub summary: String,
    /// Why, if its author said so.
    pub reason: Option<String>,
    /// The key of the item that it is chiefly about.
    pub item: Option<String>,
    pub kind: Option<Kind>,
    pub hash: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrailFilter {
    /// Only the changes to the item with this key.
    pub item: Option<String>,
}

/// Newest first.
pub async fn list(access: &Access, filter: &TrailFilter, paging: &Paging) -> Result<Listing<AuditEntry>> {
    let (project, words) = (access.project_id(), text::like_patterns(paging.words()));
    let item = match &filter.item {
        Some(key) => Some(items::get(access, None, key).await?.id),
        None => None,
    };
    let entries = sqlx::query_as!(
        AuditEntry,
        r#"SELECT number, time, author.name AS author, action, concat_ws(' ', summary, person.name) AS "summary!", nullif(reason, '') AS reason,
                  items.key AS "item?", items.kind AS "kind?: Kind", encode(hash, 'hex') AS "hash!"
           FROM changes JOIN users author ON author.id = user_id LEFT JOIN users person ON person.id = person_id
           LEFT JOIN items ON (items.project_id, items.id) = (changes.project_id, item_id)
           WHERE changes.project_id = $1 AND number < $2 AND ($3::integer IS NULL OR item_id = $3) AND lower(summary) LIKE ALL($4)
           ORDER BY number DESC LIMIT $5"#,
        project,
        paging.after()?.unwrap_or(i64::MAX),
        item,
        &words,
        paging.fetch()
    )
    .fetch_all(access.pool())
    .await?;
    // Changes are numbered without gaps, so only a filtered list has to be counted.
    let total = sqlx::query_scalar!(
        r#"SELECT CASE WHEN $2::integer IS NULL AND cardinality($3::text[]) = 0
                  THEN (SELECT max(number) FROM changes WHERE project_id = $1)
                  ELSE (SELECT count(*) FROM changes WHERE project_id = $1 AND ($2 IS NULL OR item_id = $2) AND lower(summary) LIKE ALL($3))
                  END AS "total!""#,
        project,
        item,
        &words
    )
    .fetch_one(access.pool())
    .await?;
    Ok(paging.keyset(entries, total, |entry| entry.number.to_string()))
}

/// Who made a change, when, and why.
pub struct Authorship {
    pub number: i64,
    pub author: String,
    pub time: DateTime<Utc>,
    /// Empty if none was given.
    pub reason: String,
}

pub async fn authorships(access: &Access, changes: Vec<i64>) -> Result<HashMap<i64, Authorship>> {
    let found = sqlx::query_as!(
        Authorship,
        "SELECT number, name AS author, time, reason FROM changes JOIN users ON users.id = user_id WHERE project_id = $1 AND number = ANY($2)",
        access.project_id(),
        &changes
    );
    Ok(found.fetch_all(access.pool()).await?.into_iter().map(|found| (found.number, found)).collect())
}

#[derive(Serialize, ToSchema)]
pub struct ChainCheck {
    /// How many changes fit the chain.
    pub changes: i64,
    /// The first change that is missing or does not match its hash.
    pub broken_at: Option<i64>,
    /// The hash of the last change that fits. A copy kept elsewhere shows a later rewrite of the whole chain.
    pub hash: String,
}

fn links(db: &mut PgConnection, project: i32, until: i64) -> impl Stream<Item = sqlx::Result<Link>> + Unpin {
    sqlx::query_as!(
        Link,
        "SELECT number, time, user_id, action, item_id, person_id, summary, reason, content_hash, hash
         FROM changes WHERE project_id = $1 AND number <= $2 ORDER BY number",
        project,
        until
    )
    .fetch(db)
}

/// The trail up to a change, as lines of JSON with all that its hashes are made of.
pub async fn export(access: &Access, until: i64) -> Result<String> {
    let line = |link: Link| {
        let (content_hash, hash) = (hex::encode(link.content_hash), hex::encode(link.hash));
        let entry = serde_json::json!({
            "number": link.number, "time": link.time, "user_id": link.user_id, "action": link.action, "item_id": link.item_id,
            "person_id": link.person_id, "summary": link.summary, "reason": link.reason, "content_hash": content_hash, "hash": hash,
        });
        format!("{entry}\n")
    };
    let mut db = access.connection().await?;
    Ok(links(&mut db, access.project_id(), until).map_ok(line).try_collect::<Vec<_>>().await?.concat())
}

pub async fn check(access: &Access) -> Result<ChainCheck> {
    check_project(&mut *access.connection().await?, access.project_id()).await
}

pub async fn check_project(db: &mut PgConnection, project: i32) -> Result<ChainCheck> {
    let mut links = links(db, project, i64::MAX);
    let (mut changes, mut previous, mut broken_at) = (0, vec![], None);
    while let Some(link) = links.try_next().await? {
        if link.hash_after(&previous) != link.hash {
            broken_at = Some(changes + 1);
            break;
        }
        (changes, previous) = (link.number, link.hash);
    }
    Ok(ChainCheck { changes, broken_at, hash: hex::encode(previous) })
}
