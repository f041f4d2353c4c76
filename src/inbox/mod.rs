//! Notifications: who is told of a change, and what waits for a person across their projects.

pub mod api;
pub mod mentions;
pub mod pages;
pub mod work;

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgExecutor;
use utoipa::ToSchema;

use crate::accounts::User;
use crate::app::App;
use crate::changes::Change;
use crate::error::Result;
use crate::items::fields::Widget;
use crate::items::{Content, Kind, glossary};
use crate::projects::Access;
use crate::text;
use crate::web::{Listing, Paging};

/// Tells people of items. `text` goes between the author's name and the item, as in "assigned you". Each pair is a
/// person and an item. Nobody is told of their own change, and whoever has been told of this one is not told again.
pub async fn tell(change: &mut Change<'_>, pairs: &[(i32, i32)], text: &str) -> Result<()> {
    if pairs.is_empty() { Ok(()) } else { insert(change, pairs, &[], text).await }
}

pub async fn tell_watchers(change: &mut Change<'_>, items: &[i32], text: &str) -> Result<()> {
    insert(change, &[], items, text).await
}

async fn insert(change: &mut Change<'_>, pairs: &[(i32, i32)], watched: &[i32], text: &str) -> Result<()> {
    let (users, items): (Vec<i32>, Vec<i32>) = pairs.iter().copied().unzip();
    sqlx::query!(
        "INSERT INTO notifications (project_id, change, user_id, item_id, other_items, text)
         SELECT $1, $2, user_id, min(item_id), count(DISTINCT item_id) - 1, $7 FROM (
             SELECT * FROM unnest($4::integer[], $5::integer[]) AS named (user_id, item_id)
             UNION ALL SELECT user_id, item_id FROM watchers WHERE project_id = $1 AND item_id = ANY($6) AND watching
         ) told
         WHERE user_id <> $3 AND (user_id IN (SELECT user_id FROM members WHERE project_id = $1) OR (SELECT admin FROM users WHERE id = user_id))
         GROUP BY user_id ON CONFLICT DO NOTHING",
        change.project_id(),
        change.number(),
        change.access().user().id,
        &users,
        &items,
        watched,
        &*text::cut_middle(text, 300, "…")
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Tells those who have become an owner or an assignee. Each edit is an id, with the content before and after.
pub async fn tell_assignees(
    change: &mut Change<'_>,
    kind: Kind,
    edits: &[(i32, &Content, &Content)],
) -> Result<()> {
    for field in kind.spec().shape.fields.iter().filter(|field| matches!(field.widget, Widget::Person)) {
        let changed = edits.iter().filter(|(_, old, new)| old.text(field.name) != new.text(field.name));
        let pairs: Vec<_> = changed
            .filter_map(|(id, _, new)| Some((glossary::person_id(new.text(field.name))?, *id)))
            .collect();
        tell(change, &pairs, &format!("made you the {} of", text::fold(field.label))).await?;
        start_watching(change, &pairs).await?;
    }
    Ok(())
}

/// Makes people watch items, unless they have chosen not to.
pub async fn start_watching(change: &mut Change<'_>, pairs: &[(i32, i32)]) -> Result<()> {
    if pairs.is_empty() {
        Ok(())
    } else {
        store_watching(change.project_id(), change.db(), pairs, None).await
    }
}

/// This is a person's own affair, and no change to the project.
pub async fn watch(access: &Access, item: i32, watching: bool) -> Result<()> {
    store_watching(access.project_id(), access.pool(), &[(access.user().id, item)], Some(watching)).await
}

async fn store_watching(
    project: i32,
    db: impl PgExecutor<'_>,
    pairs: &[(i32, i32)],
    chosen: Option<bool>,
) -> Result<()> {
    let (users, items): (Vec<i32>, Vec<i32>) = pairs.iter().copied().unzip();
    sqlx::query!(
        "INSERT INTO watchers (project_id, watching, user_id, item_id) SELECT DISTINCT $1::integer, coalesce($2, true), * FROM unnest($3::integer[], $4::integer[])
         ON CONFLICT (project_id, item_id, user_id) DO UPDATE SET watching = $2 WHERE $2 IS NOT NULL",
        project,
        chosen,
        &users,
        &items
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn is_watching(access: &Access, item: i32) -> Result<bool> {
    let found = sqlx::query_scalar!(
        "SELECT watching FROM watchers WHERE (project_id, item_id, user_id) = ($1, $2, $3)",
        access.project_id(),
        item,
        access.user().id
    );
    Ok(found.fetch_optional(access.pool()).await?.unwrap_or(false))
}

#[derive(Serialize, ToSchema)]
pub struct Notification {
    pub id: i64,
    pub time: DateTime<Utc>,
    pub author: String,
    /// What the author did to the item.
    pub text: String,
    pub project: String,
    pub kind: Kind,
    pub key: String,
    pub title: String,
    /// How many more items the same change did this to.
    pub other_items: i32,
    pub read: bool,
}

/// Newest first.
pub async fn list(app: &App, user: &User, paging: &Paging) -> Result<Listing<Notification>> {
    let words = text::like_patterns(paging.words());
    let found = sqlx::query!(
        r#"WITH own AS NOT MATERIALIZED (
               SELECT notifications.*, kind, key, title FROM notifications LEFT JOIN items ON (items.project_id, items.id) = (notifications.project_id, item_id)
               WHERE user_id = $1 AND (cardinality($3::text[]) = 0 OR lower(concat_ws(' ', text, key, title)) LIKE ALL($3))
           )
           SELECT own.id AS "id!", time, users.name AS author, text AS "text!", projects.key AS project, kind AS "kind!: Kind", own.key AS "key!", title AS "title!",
                  other_items AS "other_items!", read AS "read!", (SELECT count(*) FROM own) AS "total!"
           FROM own JOIN changes ON (changes.project_id, number) = (own.project_id, change)
           JOIN users ON users.id = changes.user_id JOIN projects ON projects.id = own.project_id
           WHERE own.id < $2 ORDER BY own.id DESC LIMIT $4"#,
        user.id,
        paging.after()?.unwrap_or(i64::MAX),
        &words,
        paging.fetch()
    );
    let found = found.fetch_all(&app.pool).await?;
    let total = found.first().map_or(0, |row| row.total);
    Ok(paging.keyset(found, total, |row| row.id.to_string()).map(|row| Notification {
        id: row.id,
        time: row.time,
        author: row.author,
        text: row.text,
        project: row.project,
        kind: row.kind,
        key: row.key,
        title: row.title,
        other_items: row.other_items,
        read: row.read,
    }))
}

/// Marks those from `first` to `last` as read.
pub async fn mark_read(app: &App, user: &User, first: i64, last: i64) -> Result<()> {
    sqlx::query!(
        "UPDATE notifications SET read = true WHERE user_id = $1 AND NOT read AND id BETWEEN $2 AND $3",
        user.id,
        first,
        last
    )
    .execute(&app.pool)
    .await?;
    Ok(())
}
