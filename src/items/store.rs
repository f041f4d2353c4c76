//! The SQL that reads and writes items.

use std::collections::HashMap;

use sha2::{Digest, Sha256};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::{Content, Item, Kind, Reference, keys};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::{graph, text};

pub async fn get(project: i32, db: &mut PgConnection, kind: Option<Kind>, key: &str) -> Result<Item> {
    let missing = || Error::NotFound(super::no_such(kind, key));
    let found = resolve(project, db, &[key])
        .await?
        .into_values()
        .find(|found| kind.is_none_or(|kind| kind == found.kind));
    load(project, db, &[found.ok_or_else(missing)?.id]).await?.pop().ok_or_else(missing)
}

/// Items in the order of `ids`.
pub async fn load(project: i32, db: &mut PgConnection, ids: &[i32]) -> Result<Vec<Item>> {
    load_as_of(project, db, ids, i64::MAX).await
}

/// Those of the items that existed just after a change, as they stood. A revision that is yet to be committed has no author.
pub async fn load_as_of(project: i32, db: &mut PgConnection, ids: &[i32], change: i64) -> Result<Vec<Item>> {
    let items = sqlx::query_as!(
        Item,
        r#"SELECT item.id, kind AS "kind: Kind", key, newest.number AS revision, automation IS NOT NULL AS "automated!",
                  (SELECT true FROM archivals WHERE (project_id, subject, id) = ($1, 'item', item.id)
                   AND since <= $3 AND (until IS NULL OR until > $3)) IS NOT NULL AS "archived!",
                  content AS "content: Json<Content>", coalesce(name, '') AS "author!", coalesce(time, now()) AS "updated_at!"
           FROM unnest($2::integer[]) WITH ORDINALITY AS wanted (id, place),
                LATERAL (SELECT * FROM items WHERE project_id = $1 AND id = wanted.id LIMIT 1) item,
                LATERAL (SELECT * FROM revisions WHERE project_id = $1 AND item_id = item.id AND change + 0 <= $3 ORDER BY number DESC LIMIT 1) newest
           LEFT JOIN LATERAL (
               SELECT name, time FROM changes JOIN users ON users.id = user_id WHERE project_id = $1 AND number = newest.change LIMIT 1
           ) change ON true ORDER BY place"#,
        project,
        ids,
        change
    );
    Ok(items.fetch_all(db).await?)
}

/// The ids of a kind's items whose field held one of these texts as of a change.
pub async fn holding(
    project: i32,
    db: &mut PgConnection,
    kind: Kind,
    field: &str,
    texts: &[String],
    change: i64,
) -> Result<Vec<i32>> {
    let ids = sqlx::query_scalar!(
        "SELECT id FROM items,
             LATERAL (SELECT content FROM revisions WHERE project_id = $1 AND item_id = id AND change + 0 <= $5 ORDER BY number DESC LIMIT 1) revision
         WHERE project_id = $1 AND kind = $2 AND NOT unlisted AND content->>$3 = ANY($4)",
        project,
        kind as Kind,
        field,
        texts,
        change
    );
    Ok(ids.fetch_all(db).await?)
}

/// What these keys or aliases name, by their folded form.
pub async fn resolve(
    project: i32,
    db: &mut PgConnection,
    keys: &[&str],
) -> Result<HashMap<String, Reference>> {
    let folded: Vec<String> = keys.iter().map(|key| text::fold(key)).collect();
    let rows = sqlx::query!(
        r#"SELECT wanted AS "wanted!", id, kind AS "kind: Kind", key, title, archived
           FROM unnest($2::text[]) AS wanted, LATERAL (
               SELECT * FROM items WHERE project_id = $1 AND id = coalesce(
                   (SELECT id FROM items WHERE project_id = $1 AND folded_key = wanted),
                   (SELECT item_id FROM aliases WHERE project_id = $1 AND folded_key = wanted)
               ) LIMIT 1
           ) item"#,
        project,
        &folded
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    Ok(rows
        .map(|row| {
            (
                row.wanted,
                Reference {
                    id: row.id,
                    kind: row.kind,
                    key: row.key,
                    title: row.title,
                    archived: row.archived,
                },
            )
        })
        .collect())
}

pub struct NewItem {
    pub key: String,
    pub content: Content,
    /// For a case that an import creates: the identity of its test.
    pub automation: Option<u128>,
}

/// Stores items at their first revision. Their ids count up from the one returned.
pub async fn insert(change: &mut Change<'_>, kind: Kind, new: &[NewItem], unlisted: bool) -> Result<i32> {
    let project = change.project_id();
    let first = sqlx::query_scalar!(
        r#"SELECT coalesce(max(id), 0) + 1 AS "first!" FROM items WHERE project_id = $1"#,
        project
    )
    .fetch_one(change.db())
    .await?;
    let ids: Vec<i32> = (first..).take(new.len()).collect();
    let column = |value: &dyn Fn(&NewItem) -> String| new.iter().map(value).collect::<Vec<_>>();
    let sort_keys: Vec<String> = match kind.spec().newest_first {
        true => ids.iter().map(|id| format!("{:010}", i32::MAX - id)).collect(),
        false => column(&|item| keys::sort_key(&item.key)),
    };
    let (keys, folded) = (column(&|item| item.key.clone()), column(&|item| text::fold(&item.key)));
    let titles = column(&|item| item.content.title().into());
    let automation: Vec<Option<[u8; 16]>> =
        new.iter().map(|item| item.automation.map(u128::to_be_bytes)).collect();
    sqlx::query!(
        "INSERT INTO items (project_id, kind, unlisted, changed, revision, id, key, folded_key, sort_key, title, automation)
         SELECT $1, $2, $3, $4, 1, * FROM unnest($5::integer[], $6::text[], $7::text[], $8::text[], $9::text[], $10::bytea[])",
        project, kind as Kind, unlisted, change.number(), &ids, &keys, &folded, &sort_keys, &titles, &automation as _)
    .execute(change.db())
    .await?;
    let revisions: Vec<_> = ids.iter().zip(new).map(|(id, item)| (*id, 1, &item.content)).collect();
    insert_revisions(change, kind, &revisions, Weight::Slight).await?;
    Ok(first)
}

/// What a revision means for the evidence from before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Weight {
    /// No text has changed.
    Slight,
    /// Its author says that the meaning has not.
    Editorial,
    Substantive,
}

/// Gives each of these items of one kind its next revision.
pub async fn revise(
    change: &mut Change<'_>,
    kind: Kind,
    edits: &[(&Item, Content)],
    weight: Weight,
) -> Result<()> {
    sqlx::query!(
        "UPDATE items SET revision = revision + 1, title = new.title, changed = $2 FROM unnest($3::integer[], $4::text[]) AS new (id, title)
         WHERE project_id = $1 AND items.id = new.id",
        change.project_id(),
        change.number(),
        &edits.iter().map(|(item, _)| item.id).collect::<Vec<_>>(),
        &edits.iter().map(|(_, content)| content.title()).collect::<Vec<_>>() as _
    )
    .execute(change.db())
    .await?;
    change.unsettles(edits.iter().filter(|_| weight == Weight::Substantive).map(|(item, _)| item.id));
    let revisions: Vec<_> =
        edits.iter().map(|(item, content)| (item.id, item.revision + 1, content)).collect();
    insert_revisions(change, kind, &revisions, weight).await
}

/// Each is an item's id, its number and its content.
async fn insert_revisions(
    change: &mut Change<'_>,
    kind: Kind,
    revisions: &[(i32, i32, &Content)],
    weight: Weight,
) -> Result<()> {
    let (ids, numbers): (Vec<i32>, Vec<i32>) = revisions.iter().map(|(id, number, _)| (id, number)).unzip();
    let stored = revisions
        .iter()
        .map(|(.., content)| serde_json::to_string(content))
        .collect::<Result<Vec<_>, _>>()?;
    let hashes: Vec<[u8; 32]> = stored.iter().map(|content| Sha256::digest(content).into()).collect();
    change.cover(hashes.as_flattened());
    if graph::holds(kind) {
        change.alters_graph();
    }
    sqlx::query!(
        "INSERT INTO revisions (project_id, change, substantive, editorial, item_id, number, content, hash)
         SELECT $1, $2, $3, $4, id, number, content::json, hash
         FROM unnest($5::integer[], $6::integer[], $7::text[], $8::bytea[]) AS new (id, number, content, hash)",
        change.project_id(), change.number(), weight == Weight::Substantive, weight == Weight::Editorial, &ids, &numbers, &stored, &hashes as _)
    .execute(change.db())
    .await?;
    Ok(())
}

/// Brings cases that a side branch created into the lists.
pub async fn list_cases(change: &mut Change<'_>, ids: &[i32]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    change.alters_graph();
    sqlx::query!(
        "UPDATE items SET unlisted = false, listed_since = $3, changed = $3 WHERE project_id = $1 AND id = ANY($2) AND unlisted",
        change.project_id(),
        ids,
        change.number()
    )
    .execute(change.db())
    .await?;
    Ok(())
}
