//! Runs: where they take place, the cases in them, and their results.

pub mod api;
pub mod assign;
pub mod by_hand;
pub mod changed;
mod choice;
mod digest;
mod entering;
pub mod lines;
pub mod log;
mod offline;
pub mod pages;
pub mod progress;
mod runner;
pub mod sheet;
pub mod start;
mod start_pages;

use foldhash::HashMap;

pub use progress::Progress;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::graph::View;
use crate::items::{self, Content, Kind, Reference, save};
use crate::projects::{Access, Role};
use crate::verdicts::Scope;
use crate::{builds, environments, kinds};

/// The relation that holds a run's cases. Each link's `since` says at which revision its case joined.
pub const CASES: &str = "run.cases";

/// A run, and what it names.
#[derive(PartialEq)]
pub struct Placed {
    pub id: i32,
    pub build_id: Option<i32>,
    pub environment_id: Option<i32>,
    pub branch: Option<String>,
    pub plan_id: Option<i32>,
}

impl Placed {
    /// Whether it is on a main branch, or on one that a plan names. Other runs change nothing but their own results.
    pub fn counts_as_main(&self, graph: &View) -> bool {
        self.branch.as_ref().is_none_or(|branch| graph.counts_as_main(branch))
    }
}

pub async fn resolve_place(change: &mut Change<'_>, id: i32, run: &kinds::Run) -> Result<Placed> {
    let mut placed =
        Placed { id, build_id: None, environment_id: None, branch: run.branch.clone(), plan_id: None };
    if let Some(build) = &run.build {
        placed.build_id = Some(builds::named(change, build).await?.id);
    }
    if let Some(environment) = &run.environment {
        placed.environment_id = Some(environments::named(change, "environment", environment).await?.id);
    }
    if let Some(plan) = &run.plan {
        placed.plan_id = change.graph().await?.find(Kind::Plan, plan).map(|plan| plan.id);
    }
    Ok(placed)
}

async fn placed(change: &mut Change<'_>, id: i32) -> Result<Option<Placed>> {
    let project = change.project_id();
    Ok(places(change.db(), project, &[id]).await?.pop())
}

pub async fn places(db: &mut sqlx::PgConnection, project: i32, runs: &[i32]) -> Result<Vec<Placed>> {
    let found = sqlx::query_as!(
        Placed,
        "SELECT id, build_id, environment_id, branch, plan_id FROM runs WHERE project_id = $1 AND id = ANY($2)",
        project,
        runs
    );
    Ok(found.fetch_all(db).await?)
}

/// Follows a run's content when it is saved. Results belong to where they were taken, so the first one fixes that.
pub async fn place(change: &mut Change<'_>, id: i32, run: &kinds::Run) -> Result<()> {
    let (project, new) = (change.project_id(), resolve_place(change, id, run).await?);
    let old = placed(change, id).await?;
    let is_new = old.is_none();
    if let Some(old) = old.filter(|old| *old != new)
        && sqlx::query!("SELECT id FROM batches WHERE project_id = $1 AND run_id = $2 LIMIT 1", project, id)
            .fetch_optional(change.db())
            .await?
            .is_some()
    {
        let moved = [
            ("build", old.build_id != new.build_id),
            ("environment", old.environment_id != new.environment_id),
            ("plan", old.plan_id != new.plan_id),
        ];
        let field = moved.into_iter().find(|(_, moved)| *moved).map_or("branch", |(field, _)| field);
        return Err(Error::field(
            field,
            format!(
                "This run has results, so its {field} can no longer change. Archive it, and start another."
            ),
        ));
    }
    sqlx::query!(
        "INSERT INTO runs (project_id, id, build_id, environment_id, branch, plan_id) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (project_id, id) DO UPDATE SET build_id = $3, environment_id = $4, branch = $5, plan_id = $6",
        project,
        id,
        new.build_id,
        new.environment_id,
        new.branch,
        new.plan_id
    )
    .execute(change.db())
    .await?;
    if run.cases.is_empty() && is_new { Ok(()) } else { lines::follow(change, id, None).await }
}

/// The id and key of the run that uploads with this name and place join.
pub async fn find_joined(
    change: &mut Change<'_>,
    place: &Placed,
    name: &str,
) -> Result<Option<(i32, String)>> {
    let found = sqlx::query!(
        "SELECT runs.id, key FROM runs, LATERAL (SELECT key, archived FROM items WHERE project_id = $1 AND id = runs.id LIMIT 1) item
         WHERE project_id = $1 AND build_id = $2 AND upload_name = $3 AND NOT archived
           AND (environment_id, branch, plan_id) IS NOT DISTINCT FROM ($4, $5, $6) ORDER BY runs.id DESC LIMIT 1",
        change.project_id(),
        place.build_id,
        name,
        place.environment_id,
        place.branch,
        place.plan_id
    );
    Ok(found.fetch_optional(change.db()).await?.map(|run| (run.id, run.key)))
}

pub async fn create_for_upload(
    change: &mut Change<'_>,
    content: Content,
    name: Option<&str>,
) -> Result<(i32, String)> {
    let (id, key) = save::create_within(change, Kind::Run, content.into()).await?;
    sqlx::query!(
        "UPDATE runs SET upload_name = $3 WHERE project_id = $1 AND id = $2",
        change.project_id(),
        id,
        name
    )
    .execute(change.db())
    .await?;
    Ok((id, key))
}

/// The cases in a run, each with the change as of which it is run.
async fn cases(
    db: &mut sqlx::PgConnection,
    project: i32,
    run: i32,
    only: Option<i32>,
) -> Result<Vec<(i32, i64)>> {
    let links = sqlx::query!(
        "SELECT target, since FROM links WHERE project_id = $1 AND source = $2 AND relation = $3 AND until IS NULL AND ($4::integer IS NULL OR target = $4)",
        project,
        run,
        CASES,
        only
    );
    Ok(links.map(|link| (link.target, link.since)).fetch_all(db).await?)
}

/// For each of these cases, the latest run on the scope's build and plan that holds it, and the change that put it there.
pub async fn planned(access: &Access, scope: &Scope, cases: &[i32]) -> Result<HashMap<i32, (String, i64)>> {
    let found = sqlx::query!(
        r#"SELECT DISTINCT ON (target) target, since, (SELECT key FROM items WHERE project_id = $1 AND id = runs.id) AS "key!"
           FROM runs JOIN links ON (links.project_id, source, relation) = ($1, runs.id, $2)
           WHERE runs.project_id = $1 AND build_id = $3 AND coalesce(plan_id = $4, true) AND target = ANY($5)
             AND since <= $6 AND (until IS NULL OR until > $6)
             AND NOT EXISTS (SELECT FROM archivals WHERE (project_id, subject, id) = ($1, 'item', runs.id) AND since <= $6 AND (until IS NULL OR until > $6))
           ORDER BY target, runs.id DESC"#,
        access.project_id(),
        CASES,
        scope.build.as_ref().map(|build| build.id),
        scope.plan,
        cases,
        scope.graph.moment.change
    );
    Ok(found
        .map(|row| (row.target, (row.key, row.since)))
        .fetch_all(access.pool())
        .await?
        .into_iter()
        .collect())
}

/// The key and place of a run that takes results. Its content, which may list many cases, is not read.
pub async fn open(change: &mut Change<'_>, key: &str) -> Result<(String, Placed)> {
    let (run, closed) = active(change, key).await?;
    if closed {
        return Err(Error::Conflict(format!(
            "{} is closed, and takes no more results until it is reopened.",
            run.key
        )));
    }
    let placed =
        placed(change, run.id).await?.ok_or_else(|| anyhow::anyhow!("the run {key} has no place"))?;
    Ok((run.key, placed))
}

/// A run that is not archived, and whether it is closed.
async fn active(change: &mut Change<'_>, key: &str) -> Result<(Reference, bool)> {
    let project = change.project_id();
    let run = find(change.db(), project, key).await?;
    if run.archived {
        return Err(Error::Conflict(format!("{} is archived. Restore it first.", run.key)));
    }
    let closed = is_closed(change, run.id).await?;
    Ok((run, closed))
}

pub async fn is_closed(change: &mut Change<'_>, run: i32) -> Result<bool> {
    let closed = sqlx::query_scalar!(
        "SELECT closed FROM runs WHERE project_id = $1 AND id = $2",
        change.project_id(),
        run
    );
    Ok(closed.fetch_one(change.db()).await?)
}

pub async fn find(db: &mut sqlx::PgConnection, project: i32, key: &str) -> Result<Reference> {
    let found =
        items::store::resolve(project, db, &[key]).await?.into_values().find(|item| item.kind == Kind::Run);
    found.ok_or_else(|| Error::NotFound(items::no_such(Some(Kind::Run), key)))
}

pub async fn set_closed(access: &Access, key: &str, closed: bool) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (run, was_closed) = active(&mut change, key).await?;
    if was_closed == closed {
        return Ok(());
    }
    sqlx::query!(
        "UPDATE runs SET closed = $3 WHERE project_id = $1 AND id = $2",
        access.project_id(),
        run.id,
        closed
    )
    .execute(change.db())
    .await?;
    if closed {
        crate::efforts::timed::close_exploration(&mut change, &run.key).await?;
    }
    let (action, verb) = if closed { ("run.close", "Closed") } else { ("run.reopen", "Reopened") };
    crate::inbox::tell_watchers(&mut change, &[run.id], &verb.to_lowercase()).await?;
    change.commit(Entry::on(run.id, action, format!("{verb} {}", run.key))).await
}
