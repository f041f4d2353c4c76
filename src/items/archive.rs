//! Archiving and restoring. Nothing is deleted, and each archival keeps when it began and ended.

use super::{Kind, Reference, store};
use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::{graph, inbox, results, text};

/// Archives or restores all these items, which must be of `kind` if that is given, or none of them.
pub async fn set(access: &Access, kind: Option<Kind>, keys: &[&str], archived: bool, why: Why) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let found = store::resolve(access.project_id(), change.db(), keys).await?;
    let named = keys.iter().map(|key| {
        let item = found.get(&text::fold(key)).filter(|item| kind.is_none_or(|kind| kind == item.kind));
        item.ok_or_else(|| Error::NotFound(super::no_such(kind, key)))
    });
    let mut items = named.collect::<Result<Vec<_>>>()?;
    items.retain(|item| item.archived != archived);
    items.sort_by_key(|item| item.id);
    items.dedup_by_key(|item| item.id);
    let Some(first) = items.first() else { return Ok(()) };
    set_within(&mut change, &items, archived).await?;
    let (action, verb) = wording(archived);
    let keys: Vec<&str> = items.iter().map(|item| item.key.as_str()).collect();
    let entry = Entry::new(action, format!("{verb} {}", keys.join(", ")));
    change.commit(Entry { item: (items.len() == 1).then_some(first.id), why, ..entry }).await
}

/// The audit trail's action and verb.
pub fn wording(archived: bool) -> (&'static str, &'static str) {
    if archived { ("item.archive", "Archived") } else { ("item.restore", "Restored") }
}

pub async fn set_within(change: &mut Change<'_>, items: &[&Reference], archived: bool) -> Result<()> {
    let ids: Vec<i32> = items.iter().map(|item| item.id).collect();
    sqlx::query!(
        "UPDATE items SET archived = $3, changed = $4 WHERE project_id = $1 AND id = ANY($2)",
        change.project_id(),
        &ids,
        archived,
        change.number()
    )
    .execute(change.db())
    .await?;
    record(change, "item", &ids, archived).await?;
    change.unsettles(ids.iter().copied().filter(|_| archived));
    if items.iter().any(|item| graph::holds(item.kind)) {
        change.alters_graph();
    }
    if !archived && items.iter().any(|item| item.kind == Kind::Incident) {
        change.makes_fixes_due();
    }
    inbox::tell_watchers(change, &ids, if archived { "archived" } else { "restored" }).await?;
    let runs: Vec<i32> = items.iter().filter(|item| item.kind == Kind::Run).map(|item| item.id).collect();
    results::withdraw::reconsider_runs(change, &runs).await
}

/// Starts or ends the archivals of items or environments.
pub async fn record(change: &mut Change<'_>, subject: &str, ids: &[i32], archived: bool) -> Result<()> {
    sqlx::query!(
        "WITH started AS (INSERT INTO archivals SELECT $1, $2, unnest($3::integer[]), $4 WHERE $5)
         UPDATE archivals SET until = $4 WHERE project_id = $1 AND subject = $2 AND id = ANY($3) AND until IS NULL",
        change.project_id(),
        subject,
        ids,
        change.number(),
        archived
    )
    .execute(change.db())
    .await?;
    Ok(())
}
