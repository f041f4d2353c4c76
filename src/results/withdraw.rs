//! Taking results back. They stay stored, and still count in views of the time before.

use foldhash::HashSet;

use super::{ResultId, blocks, lanes, listing};
use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::incidents::fixes;
use crate::projects::{Access, Role};
use crate::{runs, text};

pub async fn result(access: &Access, id: ResultId, why: Why) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let graph = change.graph().await?;
    let result = listing::one(change.db(), access.project_id(), &graph, id).await?;
    if result.withdrawn {
        return Ok(());
    }
    require_open(&mut change, result.run_id).await?;
    sqlx::query!(
        "INSERT INTO withdrawals VALUES ($1, $2, $3, $4, $5)",
        access.project_id(),
        id.batch,
        id.range,
        id.slot,
        change.number()
    )
    .execute(change.db())
    .await?;
    lanes::reconsider(&mut change, &[id.batch], &[result.stored_test].into_iter().collect()).await?;
    if result.by_hand {
        runs::lines::follow(&mut change, result.run_id, Some(result.case_id)).await?
    } else {
        runs::progress::count_uploads(&mut change, result.run_id).await?
    }
    fixes::touch(&mut change, &graph, &[id.batch], [result.stored_test].into_iter()).await?;
    let summary = format!("Withdrew result {id} of {} ({}) in {}", result.case, result.outcome, result.run);
    change.commit(Entry { why, ..Entry::on(result.run_id, "results.withdraw", summary) }).await
}

/// Withdraws all that an upload reported, its suite errors too.
pub async fn upload(access: &Access, batch: i32, why: Why) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let found = sqlx::query!(
        "SELECT run_id, size, withdrawn_since FROM batches WHERE project_id = $1 AND id = $2 AND NOT by_hand",
        access.project_id(),
        batch
    );
    let found = found
        .fetch_optional(change.db())
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no upload {batch}.")))?;
    if found.withdrawn_since.is_some() {
        return Ok(());
    }
    require_open(&mut change, found.run_id).await?;
    sqlx::query!(
        "UPDATE batches SET withdrawn_since = $3 WHERE project_id = $1 AND id = $2",
        access.project_id(),
        batch,
        change.number()
    )
    .execute(change.db())
    .await?;
    reconsider(&mut change, &[batch]).await?;
    runs::progress::count_uploads(&mut change, found.run_id).await?;
    let summary = format!("Withdrew upload {batch}, with {}", text::counted(found.size as usize, "result"));
    change.commit(Entry { why, ..Entry::on(found.run_id, "results.withdraw", summary) }).await
}

async fn require_open(change: &mut Change<'_>, run: i32) -> Result<()> {
    match runs::is_closed(change, run).await? {
        true => Err(Error::Conflict("Its run is closed, and keeps its results until it is reopened.".into())),
        false => Ok(()),
    }
}

/// Follows the archiving or restoring of runs.
pub async fn reconsider_runs(change: &mut Change<'_>, runs: &[i32]) -> Result<()> {
    if runs.is_empty() {
        return Ok(());
    }
    let batches = sqlx::query_scalar!(
        "SELECT id FROM batches WHERE project_id = $1 AND run_id = ANY($2)",
        change.project_id(),
        runs
    );
    let batches = batches.fetch_all(change.db()).await?;
    reconsider(change, &batches).await
}

async fn reconsider(change: &mut Change<'_>, batches: &[i32]) -> Result<()> {
    let (project, number) = (change.project_id(), change.number());
    let loaded = blocks::load(change.db(), project, batches, None, number).await?;
    let tests: HashSet<i32> = loaded
        .iter()
        .flat_map(|loaded| loaded.batch.results.iter().chain(&loaded.withdrawn))
        .map(|result| result.test)
        .collect();
    let graph = change.graph().await?;
    fixes::touch(change, &graph, batches, tests.iter().copied()).await?;
    lanes::reconsider(change, batches, &tests).await
}
