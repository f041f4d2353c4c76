//! An item's earlier revisions.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::diff::{self, FieldDiff};
use super::glossary::Spelling;
use super::{Content, Glossary, Kind};
use crate::error::{Error, Result};
use crate::projects::Access;
use crate::web::{Listing, Paging};

#[derive(Serialize, ToSchema)]
pub struct Revision {
    pub revision: i32,
    pub author: String,
    pub time: DateTime<Utc>,
    /// Whether it made earlier evidence stale.
    pub substantive: bool,
    pub editorial: bool,
    /// Why, if its author said so.
    pub reason: Option<String>,
    /// The SHA-256 of the content as it is stored.
    pub hash: String,
    /// The fields that were not empty.
    #[schema(value_type = Object)]
    pub content: Content,
    /// What changed from the revision before.
    pub changes: Vec<FieldDiff>,
}

/// Newest first.
pub async fn list(access: &Access, item: &super::Item, paging: &Paging) -> Result<Listing<Revision>> {
    let rows = sqlx::query!(
        r#"SELECT revisions.number, name, time, substantive, editorial, nullif(reason, '') AS reason, encode(revisions.hash, 'hex') AS "hash!",
                  content AS "content: Json<Content>"
           FROM revisions JOIN changes ON (changes.project_id, changes.number) = ($1, change) JOIN users ON users.id = user_id
           WHERE revisions.project_id = $1 AND revisions.item_id = $2 AND revisions.number < $3 ORDER BY revisions.number DESC LIMIT $4"#,
        access.project_id(),
        item.id,
        paging.after()?.unwrap_or(i32::MAX),
        paging.fetch()
    )
    .fetch_all(access.pool())
    .await?;
    let (kind, limit, glossary) = (item.kind, paging.limit(), Glossary::of(access).await?);
    let compare = move || {
        let empty = Content::default();
        let revisions = rows.iter().enumerate().map(|(index, row)| Revision {
            revision: row.number,
            author: row.name.clone(),
            time: row.time,
            substantive: row.substantive,
            editorial: row.editorial,
            reason: row.reason.clone(),
            hash: row.hash.clone(),
            content: glossary.spell(kind, row.content.0.clone(), Spelling::Email),
            changes: if index < limit {
                diff::between(
                    kind,
                    &glossary,
                    rows.get(index + 1).map_or(&empty, |before| &before.content),
                    &row.content,
                )
            } else {
                vec![]
            },
        });
        Ok(revisions.collect())
    };
    let page = paging.keyset(access.app().compute(compare).await?, item.revision.into(), |row: &Revision| {
        row.revision.to_string()
    });
    let searched = |row: &Revision| format!("{} {}", row.author, row.content.searchable(kind));
    Ok(Listing {
        items: page.items.into_iter().filter(|row| paging.matches(|| searched(row))).collect(),
        ..page
    })
}

pub async fn created(access: &Access, item: i32) -> Result<DateTime<Utc>> {
    let time = sqlx::query_scalar!(
        "SELECT time FROM changes WHERE project_id = $1 AND number = (SELECT change FROM revisions WHERE (project_id, item_id, number) = ($1, $2, 1))",
        access.project_id(),
        item
    );
    Ok(time.fetch_one(access.pool()).await?)
}

pub async fn content(access: &Access, item: i32, revision: i32) -> Result<Content> {
    read(&mut *access.connection().await?, access.project_id(), item, revision).await
}

pub async fn read(db: &mut sqlx::PgConnection, project: i32, item: i32, revision: i32) -> Result<Content> {
    let content = sqlx::query_scalar!(
        r#"SELECT content AS "content: Json<Content>" FROM revisions WHERE project_id = $1 AND item_id = $2 AND number = $3"#,
        project,
        item,
        revision
    );
    Ok(content
        .fetch_optional(db)
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no revision {revision}.")))?
        .0)
}

/// What changed in an item from one revision to another.
pub async fn changes(access: &Access, kind: Kind, item: i32, from: i32, to: i32) -> Result<Vec<FieldDiff>> {
    Ok(diff::between(
        kind,
        &Glossary::of(access).await?,
        &content(access, item, from).await?,
        &content(access, item, to).await?,
    ))
}
