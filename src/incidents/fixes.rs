//! A passing retest verifies a fix, and taking that result back undoes it.
//!
//! A change only marks the fixes that it touches as due. Verdicts are read from what is committed, so they are
//! judged in a change that follows it.

use foldhash::{HashMap, HashSet};

use super::Status;
use crate::changes::{Change, Entry};
use crate::error::Result;
use crate::graph::View;
use crate::items::{Kind, save, store};
use crate::kinds::Incident;
use crate::projects::Access;
use crate::results::record;
use crate::results::{Place, Stamp};
use crate::verdicts::rule::Cell;
use crate::verdicts::{Evaluation, Scope, ScopeQuery, Verdict};
use crate::{builds, text};

/// Notes that an incident waits for its retest, or no longer does.
pub async fn follow(change: &mut Change<'_>, id: i32, incident: &Incident) -> Result<()> {
    let (project, graph) = (change.project_id(), change.graph().await?);
    sqlx::query!(
        "DELETE FROM fixes WHERE project_id = $1 AND incident_id = $2 AND (verified_by IS NULL OR NOT $3)",
        project,
        id,
        incident.status == Some(Status::Verified)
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

/// Follows results of these tests that have arrived in these batches, or have been taken back from them.
pub async fn touch(
    change: &mut Change<'_>,
    graph: &View,
    batches: &[i32],
    tests: impl Iterator<Item = i32>,
) -> Result<()> {
    let open = sqlx::query!(
        "SELECT incident_id, case_id FROM fixes WHERE project_id = $1 AND (verified_by IS NULL OR verified_by && $2)",
        change.project_id(),
        batches
    );
    let open = open.fetch_all(change.db()).await?;
    if open.is_empty() {
        return Ok(());
    }
    let cases: HashSet<i32> =
        record::tests_of(change, graph, tests).await?.into_iter().map(|(case, _)| case).collect();
    let due: Vec<i32> = open
        .iter()
        .filter(|fix| cases.contains(&graph.successor(fix.case_id)))
        .map(|fix| fix.incident_id)
        .collect();
    if !due.is_empty() {
        sqlx::query!(
            "UPDATE fixes SET due = true WHERE project_id = $1 AND incident_id = ANY($2)",
            change.project_id(),
            &due
        )
        .execute(change.db())
        .await?;
        change.makes_fixes_due();
    }
    Ok(())
}

struct Fix {
    incident: i32,
    case: i32,
    environment: Option<i32>,
    variant: Option<String>,
    build: String,
    /// The fixing build and those after it, by the batch that placed each.
    builds: Vec<i32>,
}

impl Fix {
    /// The results that verify it, if they do. Each test counts by the fixing build, or by a later one of a main
    /// branch. All that have been retested must pass, and none that failed earlier may be left.
    fn retests<'a>(&self, main: &'a Evaluation, fixing: &'a Evaluation) -> Option<Vec<&'a Stamp>> {
        let (fixed_at, graph): (Place, _) = (fixing.scope.build_place()?, &main.scope.graph);
        let case = graph.successor(self.case);
        let is_asked = |environment| self.environment.is_none_or(|only| only == environment);
        let mut cells: HashMap<(i32, i32), (Verdict, &Stamp)> = HashMap::default();
        for evaluation in [main, fixing] {
            let judged = evaluation.case(case)?;
            let is_relevant = |cell: &&Cell| {
                let variant = &graph.test(cell.deciding.test).1.variant;
                is_asked(cell.environment())
                    && self.variant.as_ref().is_none_or(|only| text::same(only, variant))
            };
            for cell in judged.remaining().filter(is_relevant) {
                let own = (cell.verdict, &evaluation.stamps[cell.deciding.stamp as usize]);
                let known = cells.entry((cell.deciding.test, cell.environment())).or_insert(own);
                if known.1.build <= fixed_at {
                    *known = own;
                }
            }
        }
        let lacks_rows = |evaluation: &Evaluation| {
            evaluation.case(case).is_none_or(|judged| {
                judged.cells.is_empty()
                    || judged.missing_rows.iter().any(|(environment, _)| is_asked(*environment))
            })
        };
        let stands = |(verdict, stamp): &(Verdict, &Stamp)| match stamp.build < fixed_at {
            true => *verdict > Verdict::Blocked,
            false => *verdict == Verdict::Passed,
        };
        let is_whole = self.variant.is_some() || !lacks_rows(main) || !lacks_rows(fixing);
        let retests: Vec<&Stamp> = cells
            .values()
            .map(|(_, stamp)| *stamp)
            .filter(|stamp| self.builds.contains(&stamp.build.batch))
            .collect();
        (is_whole && cells.values().all(stands) && !retests.is_empty()).then_some(retests)
    }
}

/// Judges the fixes that are due. Those of archived incidents wait until they are restored.
pub async fn review(access: &Access) -> Result<()> {
    let (project, turn) = (access.project_id(), access.app().turn_to_write(access.project_id()).await);
    let due = sqlx::query_as!(
        Fix,
        r#"SELECT incident_id AS incident, case_id AS case, environment_id AS environment, variant, fixing.name AS build,
                  ARRAY(SELECT place_batch FROM builds WHERE project_id = $1
                        AND (place_time, place_batch) >= (fixing.place_time, fixing.place_batch)) AS "builds!"
           FROM fixes JOIN builds fixing ON (fixing.project_id, fixing.id) = ($1, build_id)
           JOIN items ON (items.project_id, items.id) = ($1, incident_id)
           WHERE fixes.project_id = $1 AND due AND NOT archived ORDER BY build_id, incident_id"#,
        project
    );
    let due = due.fetch_all(access.pool()).await?;
    if due.is_empty() {
        return Ok(());
    }
    let evaluate = async |build: Option<&String>| {
        let scope =
            Scope::resolve(access, &ScopeQuery { build: build.cloned(), ..ScopeQuery::default() }, None)
                .await?;
        let cases = due.iter().map(|fix| scope.graph.successor(fix.case)).collect();
        Evaluation::of(access, scope, Some(&cases)).await
    };
    let (main, mut findings) = (evaluate(None).await?, Vec::new());
    for fixes in due.chunk_by(|a, b| a.build == b.build) {
        let fixing = evaluate(Some(&fixes[0].build)).await?;
        for fix in fixes {
            let retests = fix.retests(&main, &fixing);
            let run = retests.iter().flatten().max_by_key(|stamp| stamp.executed).map(|stamp| stamp.run);
            findings.push((
                fix.incident,
                run,
                retests.map(|all| all.iter().map(|stamp| stamp.batch()).collect::<Vec<_>>()),
            ));
        }
    }
    let (mut change, mut changed) = (Change::in_turn(access, turn).await?, Vec::new());
    for (incident, run, batches) in findings {
        sqlx::query!(
            "UPDATE fixes SET due = false, verified_by = $3 WHERE project_id = $1 AND incident_id = $2",
            project,
            incident,
            batches.as_deref()
        )
        .execute(change.db())
        .await?;
        changed.extend(set(&mut change, incident, run).await?);
    }
    match &changed[..] {
        [] => change.keep_unrecorded().await,
        all => {
            let summary = all.iter().map(|(_, words)| words.as_str()).collect::<Vec<_>>().join("; ");
            let item = (all.len() == 1).then_some(all[0].0);
            change.commit_alone(Entry { item, ..Entry::new("incident.retest", summary) }).await
        }
    }
}

/// Makes an incident verified in a run, or fixed with none, and says so unless it was already.
async fn set(change: &mut Change<'_>, incident: i32, run: Option<i32>) -> Result<Option<(i32, String)>> {
    let project = change.project_id();
    let run = store::load(project, change.db(), run.as_slice()).await?.pop().map(|run| run.key);
    let found = store::load(project, change.db(), &[incident]).await?.pop();
    let status = if run.is_some() { Status::Verified } else { Status::Fixed };
    let wanted = [&status.to_string(), run.as_deref().unwrap_or_default()];
    let Some(item) =
        found.filter(|item| ["status", "verified_in"].map(|field| item.content.text(field)) != wanted)
    else {
        return Ok(None);
    };
    let mut content = item.content.0.clone();
    content.set("status", status);
    content.set("verified_in", &run);
    Box::pin(save::revise_within(change, &item, content.0, false)).await?;
    Ok(Some((
        incident,
        match run {
            Some(run) => format!("Verified {} in {run}", item.key),
            None => format!("Took back the retest of {}", item.key),
        },
    )))
}
