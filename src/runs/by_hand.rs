//! Recording results by hand.

use serde::Deserialize;
use utoipa::ToSchema;

use super::CASES;
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::graph::{self, Seen, View};
use crate::items::{self, Kind};
use crate::projects::{Access, Role};
use crate::results::details::{Detail, Details};
use crate::results::listing::{self, Row};
use crate::results::record::{self, NewBatch, NewResult, Tests};
use crate::results::{Outcome, ResultId, blocks};
use crate::{links, text};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    /// A case that is not in the run yet joins it.
    pub case: String,
    pub outcome: Outcome,
    /// Such as the device or the data that was used.
    pub variant: Option<String>,
    pub comment: Option<String>,
}

pub async fn record(access: &Access, run: &str, recording: Recording) -> Result<Row> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (project, graph) = (access.project_id(), change.graph().await?);
    let (item, run) = super::active(&mut change, run).await?;
    let case = active_case(&graph, &recording.case)?;
    let variant = text::name("variant", recording.variant.as_deref())?.unwrap_or_default();
    let comment = text::prose("comment", recording.comment.as_deref().unwrap_or_default())?;

    links::store::make(&mut change, CASES, &[(run.id, case.id)]).await?;
    let joined = super::cases(change.db(), project, run.id, Some(case.id))
        .await?
        .first()
        .map_or(change.number(), |(_, since)| *since);
    let mut tests = Tests::new(&graph, true);
    let test = tests.id(case.id, &variant);
    tests.store(&mut change).await?;
    let earlier = blocks::of_run(change.db(), project, run.id, graph.moment.change).await?;
    let earlier =
        earlier.iter().filter(|loaded| loaded.batch.results.iter().any(|result| result.test == test));
    let mut details = Details::new(&access.app().spool_dir);
    let detail = details.add(&Detail { comment, ..Detail::default() })?;
    let batch = NewBatch {
        run: &run,
        job: "",
        attempt: earlier.map(|loaded| loaded.batch.stamp.attempt).max().unwrap_or(0) + 1,
        by_hand: true,
        executed_at: change.began(),
        revisions_as_of: joined,
        results: vec![NewResult { test, outcome: recording.outcome, duration_ms: None, detail }],
        details,
        suite_errors: &[],
    };
    let id = ResultId {
        batch: record::store(&mut change, &graph, batch).await?,
        range: blocks::range_of(test),
        slot: 1,
    };
    change
        .commit(Entry::on(
            run.id,
            "results.record",
            format!("Recorded {} as {} in {}", case.key, recording.outcome, item.key),
        ))
        .await?;
    let graph = graph::now(access).await?;
    listing::one(&mut *access.connection().await?, project, &graph, id).await
}

/// Results are never edited, so this records one again, with more in its comment.
pub async fn add_comment(access: &Access, id: ResultId, more: &str) -> Result<Row> {
    let Row { run, case, outcome, variant, comment, .. } = match listing::get(access, id).await?.row {
        row if more.trim().is_empty() => return Ok(row),
        row if row.by_hand => row,
        _ => return Err(Error::field("comment", "Only a result by hand takes a comment.")),
    };
    let comment = Some(comment.map_or(more.to_owned(), |earlier| format!("{earlier}\n\n{more}")));
    record(access, &run, Recording { case, outcome, variant, comment }).await
}

/// From now on the run takes results for the case's newest revision.
pub async fn take_newest_revision(access: &Access, run: &str, case: &str) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let graph = change.graph().await?;
    let ((run, _), case) = (super::active(&mut change, run).await?, active_case(&graph, case)?);
    match super::cases(change.db(), access.project_id(), run.id, Some(case.id)).await?.first() {
        None => return Err(Error::NotFound(format!("{} is not in {}.", case.key, run.key))),
        Some((_, since)) if case.revision_at(*since) == case.revision => return Ok(()),
        Some(_) => links::store::renew(&mut change, CASES, (run.id, case.id)).await?,
    }
    change
        .commit(Entry::on(
            run.id,
            "run.update_case",
            format!("Took revision {} of {} into {}", case.revision, case.key, run.key),
        ))
        .await
}

fn active_case<'a>(graph: &'a View, key: &str) -> Result<Seen<'a>> {
    match graph.find(Kind::Case, key) {
        Some(case) if case.archived => Err(Error::field("case", format!("{} is archived.", case.key))),
        found => found.ok_or_else(|| Error::field("case", items::no_such(Some(Kind::Case), key))),
    }
}
