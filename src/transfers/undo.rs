//! Past imports, and taking one back.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::relations;
use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::items::{Item, Kind, archive, save_many, store};
use crate::links::{self, RELATED, VERIFIES};
use crate::projects::{Access, Role};

#[derive(Serialize, ToSchema)]
pub struct Transfer {
    pub id: i64,
    pub kind: Kind,
    pub summary: String,
    pub author: String,
    pub time: DateTime<Utc>,
    pub undone: bool,
}

/// Newest first.
pub async fn list(access: &Access) -> Result<Vec<Transfer>> {
    let transfers = sqlx::query_as!(
        Transfer,
        r#"SELECT change AS id, kind AS "kind: Kind", summary, name AS author, time, undone_by IS NOT NULL AS "undone!"
           FROM transfers JOIN changes ON (changes.project_id, number) = ($1, change) JOIN users ON users.id = user_id
           WHERE transfers.project_id = $1 ORDER BY change DESC"#,
        access.project_id()
    );
    Ok(transfers.fetch_all(access.pool()).await?)
}

#[derive(Serialize, ToSchema)]
pub struct Undone {
    /// How many items that it created are archived.
    pub archived: usize,
    /// How many that it changed or archived are as they were.
    pub restored: usize,
    /// The keys of those that have been edited since, and so were left alone.
    pub left_alone: Vec<String>,
}

/// Nothing is deleted, so this is a change like any other. Links that the import made suspect stay so.
pub async fn undo(access: &Access, id: i64, why: Why) -> Result<Undone> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (project, kind) = (access.project_id(), mark(&mut change, id).await?);
    // An undoing puts content back as it was, so that is no edit.
    let touched = sqlx::query!(
        r#"SELECT item AS "id!", EXISTS (SELECT FROM revisions WHERE project_id = $1 AND item_id = item AND change + 0 > $2
                                       AND change NOT IN (SELECT unnest(ARRAY[change, undone_by]) FROM transfers WHERE project_id = $1 AND undone_by IS NOT NULL)) AS "edited!"
           FROM (SELECT item_id FROM revisions WHERE project_id = $1 AND change = $2
                 UNION SELECT id FROM archivals WHERE project_id = $1 AND subject = 'item' AND $2 IN (since, until)) touched (item) ORDER BY item"#,
        project,
        id
    );
    let (touched, mut done) =
        (touched.fetch_all(change.db()).await?, Undone { archived: 0, restored: 0, left_alone: vec![] });
    let edited: Vec<i32> = touched.iter().filter(|row| row.edited).map(|row| row.id).collect();
    for some in touched.chunks(2_000) {
        let ids: Vec<i32> = some.iter().map(|row| row.id).collect();
        let now = store::load(project, change.db(), &ids).await?;
        let mut before: foldhash::HashMap<i32, Item> = store::load_as_of(project, change.db(), &ids, id - 1)
            .await?
            .into_iter()
            .map(|item| (item.id, item))
            .collect();
        let (mut edits, mut archivals) = (vec![], [vec![], vec![]]);
        for (item, row) in now.iter().zip(some) {
            if row.edited {
                done.left_alone.push(item.key.clone());
                continue;
            }
            let old = before.remove(&item.id).filter(|old| !old.archived);
            *if old.is_none() { &mut done.archived } else { &mut done.restored } += 1;
            archivals[usize::from(old.is_none())]
                .extend((item.archived != old.is_none()).then(|| item.reference()));
            edits.extend(old.filter(|old| old.content != item.content).map(|old| (item, old.content.0)));
        }
        let moves =
            edits.iter().map(|(item, old)| (item.id, item.content.text("parent"), old.text("parent")));
        relations::move_below(
            &mut change,
            &moves.filter(|(_, now, before)| now != before).collect::<Vec<_>>(),
        )
        .await?;
        save_many::revise(&mut change, kind, edits).await?;
        for (items, archived) in archivals.iter().zip([false, true]).filter(|(items, _)| !items.is_empty()) {
            archive::set_within(&mut change, &Vec::from_iter(items), archived).await?;
        }
    }
    for relation in [VERIFIES, RELATED] {
        let made = sqlx::query!(
            "SELECT source, target FROM links WHERE project_id = $1 AND relation = $2 AND since = $3 AND until IS NULL AND source <> ALL($4)",
            project,
            relation,
            id,
            &edited
        );
        let made = made.map(|link| (link.source, link.target)).fetch_all(change.db()).await?;
        links::store::end(&mut change, relation, &made).await?;
    }
    // A link that is made anew is not suspect, so one that would be suspect stays ended.
    let ended = sqlx::query!(
    "SELECT source, target FROM links WHERE project_id = $1 AND relation = 'verifies' AND until = $2 AND source <> ALL($3)
       AND NOT EXISTS (SELECT FROM revisions WHERE project_id = $1 AND item_id = target AND substantive AND change + 0 > since)",
    project, id, &edited
);
    let ended = ended.map(|link| (link.source, link.target)).fetch_all(change.db()).await?;
    links::store::make(&mut change, VERIFIES, &ended).await?;
    let kept = if done.left_alone.is_empty() {
        String::new()
    } else {
        format!(", and left alone what has been edited since: {}", done.left_alone.join(", "))
    };
    let summary = format!("Undid import {id}: archived {}, restored {}{kept}", done.archived, done.restored);
    change.commit(Entry { why, ..Entry::new("item.import_undo", summary) }).await.map(|()| done)
}

async fn mark(change: &mut Change<'_>, id: i64) -> Result<Kind> {
    let found = sqlx::query!(
        r#"UPDATE transfers this SET undone_by = $3 WHERE project_id = $1 AND change = $2 AND undone_by IS NULL RETURNING kind AS "kind: Kind",
               (SELECT max(change) FROM transfers WHERE project_id = $1 AND source = this.source AND change > $2 AND undone_by IS NULL) AS later"#,
        change.project_id(),
        id,
        change.number()
    );
    let found = found
        .fetch_optional(change.db())
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no import {id} that stands.")))?;
    match found.later {
        Some(later) => Err(Error::Conflict(format!(
            "Import {later} brought a newer version of the same file. Undo that first."
        ))),
        None => Ok(found.kind),
    }
}
