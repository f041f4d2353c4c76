//! A passing retest verifies a fix, and taking that result back undoes it.

use super::Status;
use crate::changes::Change;
use crate::error::Result;
use crate::graph::View;
use crate::items::{Kind, save, store};
use crate::kinds::Incident;
use crate::results::Outcome;
use crate::results::record::{self, NewResult};
use crate::runs::Placed;
use crate::{builds, text};

/// Notes that an incident waits for its retest, or no longer does.
pub async fn follow(change: &mut Change<'_>, id: i32, incident: &Incident) -> Result<()> {
    let (project, graph) = (change.project_id(), change.graph().await?);
    let is_verified = matches!(incident.status, Some(Status::Verified | Status::Closed));
    sqlx::query!(
        "DELETE FROM fixes WHERE project_id = $1 AND incident_id = $2 AND (verified_by IS NULL OR NOT $3)",
        project,
        id,
        is_verified
    )
    .execute(change.db())
    .await?;
    let case = incident.case.as_deref().and_then(|key| graph.find(Kind::Case, key));
    let (Some(Status::Fixed), Some(case), Some(build)) = (incident.status, case, &incident.fixed_in) else {
        return Ok(());
    };
    let build = builds::named(change, build).await?.id;
    sqlx::query!(
        "INSERT INTO fixes VALUES ($1, $2, $3, $4, (SELECT id FROM environments WHERE project_id = $1 AND folded_name = $5), nullif($6, ''))",
        project, id, case.id, build, incident.environment.as_deref().map(text::fold), incident.variant
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// A retest is on the fixing build, or on a later one of a main branch, and in the incident's environment and variant if it names those.
pub async fn verify(
    change: &mut Change<'_>,
    graph: &View,
    run: &Placed,
    batch: i32,
    results: &[NewResult],
) -> Result<()> {
    let waiting = sqlx::query!(
        "SELECT incident_id, case_id, variant FROM fixes JOIN builds fixing ON (fixing.project_id, fixing.id) = ($1, build_id)
         JOIN builds tested ON (tested.project_id, tested.id) = ($1, $2)
         WHERE fixes.project_id = $1 AND verified_by IS NULL AND (environment_id IS NULL OR environment_id = $3)
           AND (fixing.id = tested.id OR $4 AND (fixing.place_time, fixing.place_batch) < (tested.place_time, tested.place_batch))",
        change.project_id(),
        run.build_id,
        run.environment_id,
        run.counts_as_main(graph)
    );
    let waiting = waiting.fetch_all(change.db()).await?;
    if waiting.is_empty() {
        return Ok(());
    }
    let tests = record::tests_of(change, graph, results).await?;
    for fix in waiting {
        let is_retest = |(case, variant): &(i32, String)| {
            *case == graph.successor(fix.case_id) && fix.variant.as_ref().is_none_or(|only| only == variant)
        };
        let worst = tests
            .iter()
            .zip(results)
            .filter(|(test, _)| is_retest(test))
            .map(|(_, result)| result.outcome)
            .min();
        if worst == Some(Outcome::Passed) {
            sqlx::query!(
                "UPDATE fixes SET verified_by = $3 WHERE project_id = $1 AND incident_id = $2",
                change.project_id(),
                fix.incident_id,
                batch
            )
            .execute(change.db())
            .await?;
            let run =
                store::load(change.project_id(), change.db(), &[run.id]).await?.pop().map(|run| run.key);
            set(change, fix.incident_id, Status::Verified, run).await?;
        }
    }
    Ok(())
}

/// Follows the taking back of these batches' results, or of just one case's.
pub async fn reconsider(change: &mut Change<'_>, batches: &[i32], case: Option<i32>) -> Result<()> {
    let undone = sqlx::query_scalar!(
        "SELECT incident_id FROM fixes WHERE project_id = $1 AND verified_by = ANY($2) AND ($3::integer IS NULL OR case_id = $3)",
        change.project_id(),
        batches,
        case
    );
    for incident in undone.fetch_all(change.db()).await? {
        set(change, incident, Status::Fixed, None).await?;
    }
    Ok(())
}

async fn set(
    change: &mut Change<'_>,
    incident: i32,
    status: Status,
    verified_in: Option<String>,
) -> Result<()> {
    let found = store::load(change.project_id(), change.db(), &[incident]).await?.pop();
    let Some(item) = found.filter(|item| !item.archived && !item.content.text("fixed_in").is_empty()) else {
        return Ok(());
    };
    let mut content = item.content.0.clone();
    content.set("status", status);
    content.set("verified_in", verified_in);
    Box::pin(save::revise_within(change, &item, content.0, false)).await.map(drop)
}
