//! Imported failures, grouped by what caused them.

pub mod api;
pub mod known;
pub mod signature;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::Change;
use crate::error::Result;
use crate::imports::report::Reported;
use crate::projects::Access;
use crate::results::ResultId;
use crate::results::listing::{self, Row};
use crate::runs::progress;
use crate::runs::sheet::Sheet;
use crate::web::{Listing, Paging};
use known::Known;

#[derive(Serialize, ToSchema)]
pub struct Cause {
    /// The same in every run.
    pub id: String,
    pub failures: usize,
    /// The first of them.
    pub example: Row,
    pub incident: Option<Known>,
}

/// Keeps what an upload's tests say of their failures, and counts the failures of each cause.
pub async fn store(
    change: &mut Change<'_>,
    batch: i32,
    tests: impl Iterator<Item = (i32, &Reported)>,
) -> Result<BTreeMap<i64, usize>> {
    let (mut failed, mut causes, mut retried, mut counts) = (vec![], vec![], vec![], BTreeMap::new());
    for (test, reported) in tests {
        if let Some(cause) = reported.cause {
            failed.push(test);
            causes.push(cause);
            *counts.entry(cause).or_default() += 1;
        }
        retried.extend(reported.passed_on_retry.then_some(test));
    }
    if !(failed.is_empty() && retried.is_empty()) {
        sqlx::query!(
            "INSERT INTO failures VALUES ($1, $2, $3, $4, $5)",
            change.project_id(),
            batch,
            &failed,
            &causes,
            &retried
        )
        .execute(change.db())
        .await?;
    }
    Ok(counts)
}

/// The batch and the stored test of each pass on a retry.
pub async fn retried(access: &Access, batches: &[i32]) -> Result<Vec<(i32, i32)>> {
    let found = sqlx::query!(
        r#"SELECT batch_id, unnest(retried) AS "test!" FROM failures WHERE project_id = $1 AND batch_id = ANY($2)"#,
        access.project_id(),
        batches
    );
    Ok(found.map(|row| (row.batch_id, row.test)).fetch_all(access.pool()).await?)
}

pub fn name(cause: i64) -> String {
    format!("{cause:016x}")
}

/// A run's current failures by cause, the largest group first.
pub struct Groups(Vec<(i64, Vec<ResultId>)>);

impl Groups {
    pub async fn of(access: &Access, sheet: &Sheet) -> Result<Self> {
        let batches: Vec<i32> = sheet.batches.iter().map(|loaded| loaded.batch.stamp.batch()).collect();
        let stored = sqlx::query!(
            "SELECT batch_id, tests, causes FROM failures WHERE project_id = $1 AND batch_id = ANY($2)",
            access.project_id(),
            &batches
        );
        // Tests that share a name keep the order in which they were reported.
        let mut causes: HashMap<(i32, i32), Vec<i64>> = HashMap::default();
        for row in stored.fetch_all(access.pool()).await? {
            for (test, cause) in row.tests.into_iter().zip(row.causes).rev() {
                causes.entry((row.batch_id, test)).or_default().push(cause);
            }
        }
        let mut groups: BTreeMap<i64, Vec<ResultId>> = BTreeMap::new();
        for (stamp, result, _) in progress::attempts(&sheet.batches)
            .filter(|(_, result, current)| *current && result.outcome.is_failure())
        {
            if let Some(cause) = causes.get_mut(&(stamp.batch(), result.test)).and_then(Vec::pop) {
                groups.entry(cause).or_default().push(ResultId::of(stamp, result));
            }
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, results)| Reverse(results.len()));
        Ok(Self(groups))
    }

    pub fn results(&self, cause: &str) -> &[ResultId] {
        self.0.iter().find(|(id, _)| name(*id) == cause).map_or(&[], |(_, results)| results)
    }

    pub async fn page(&self, access: &Access, sheet: &Sheet, paging: &Paging) -> Result<Listing<Cause>> {
        let page = paging.pinned(self.0.iter().collect(), sheet.graph.moment.change)?;
        let (ids, examples): (Vec<i64>, Vec<ResultId>) =
            page.items.iter().map(|(id, results)| (*id, results[0])).unzip();
        let (project, db) = (access.project_id(), &mut *access.connection().await?);
        let (mut known, examples) = (
            known::find(db, project, &ids).await?,
            listing::describe(db, project, &sheet.graph, &examples).await?,
        );
        let causes = page.items.iter().zip(examples).map(|((id, results), example)| Cause {
            id: name(*id),
            failures: results.len(),
            example,
            incident: known.remove(id),
        });
        Ok(page.with(causes.collect()))
    }
}

/// The cause of an imported failure, as its run shows it.
pub async fn of_result(access: &Access, result: &Row) -> Result<Option<Cause>> {
    if result.by_hand || !result.outcome.is_failure() {
        return Ok(None);
    }
    let (sheet, id) = (Sheet::load(access, result.run_id, None).await?, result.id.parse().ok());
    let mut groups = Groups::of(access, &sheet).await?;
    groups.0.retain(|(_, results)| id.is_some_and(|id| results.contains(&id)));
    Ok(groups.page(access, &sheet, &Paging::first(1)).await?.items.pop())
}
