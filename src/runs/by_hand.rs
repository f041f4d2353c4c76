//! Recording results by hand.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::ToSchema;

use super::CASES;
use super::entering::{self, Entered};
use super::lines::{self, Line};
use crate::cases::StepResult;
use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::graph::{self, Seen, View};
use crate::items::{self, Kind};
use crate::projects::{Access, Role};
use crate::results::details::Detail;
use crate::results::listing::{self, Row};
use crate::results::{Outcome, ResultId, withdraw};
use crate::{links, text};

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    /// A case that is not in the run yet joins it.
    pub case: String,
    /// A step that failed or was blocked overrules it. It can be left out where the steps decide.
    pub outcome: Option<Outcome>,
    /// The row of the case's data set, or else anything that sets this result apart, such as a device.
    pub variant: Option<String>,
    pub comment: Option<String>,
    /// The revision of the case that was followed. Without it, the one that the run holds.
    pub revision: Option<i32>,
    /// In the order of the case's steps, counting each that it calls.
    #[serde(default)]
    pub steps: Vec<StepResult>,
    pub duration_ms: Option<u32>,
    /// Refuse it if it would replace a worse result that is a failure or a block, such as another tester's.
    #[serde(default)]
    pub keep_failure: bool,
    /// Any text of yours that no other result in the run has. Sending it again then stores nothing more.
    pub token: Option<String>,
    /// Only the demonstration, whose past is invented, gives a result another time than that of its recording.
    #[serde(skip)]
    pub executed_at: Option<DateTime<Utc>>,
}

/// The result, and whether it is new.
pub async fn record(access: &Access, run: &str, recording: Recording) -> Result<(Row, bool)> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (project, graph, token) =
        (access.project_id(), change.graph().await?, text::name("token", recording.token.as_deref())?);
    if let Some(id) = receipt(change.db(), project, run, token.as_deref()).await? {
        return Ok((listing::one(change.db(), project, &graph, id).await?, false));
    }
    let ((key, run), case) = (super::open(&mut change, run).await?, active_case(&graph, &recording.case)?);
    if links::store::make(&mut change, CASES, &[(run.id, case.id)]).await? > 0 {
        lines::follow(&mut change, run.id, Some(case.id)).await?;
    }
    let own = lines::load(change.db(), project, run.id, Some(case.id)).await?;
    let keep_failure = recording.keep_failure;
    let entered = entering::enter(&mut change, case, &own, recording).await?;
    let outcome = entered.outcome;
    let line = own.iter().find(|line| line.variant == entered.variant);
    let worse = line.and_then(Line::outcome).filter(|earlier| earlier.is_bad() && *earlier < outcome);
    if let Some(worse) = worse.filter(|_| keep_failure) {
        return Err(Error::field("keep_failure", format!("Someone has recorded it as {worse} meanwhile.")));
    }
    let id = entering::store(&mut change, &graph, &run, &[entered]).await?;
    if token.is_some() {
        sqlx::query!(
            "INSERT INTO receipts VALUES ($1, $2, $3, $4, $5)",
            project,
            run.id,
            token,
            id.batch,
            id.range
        )
        .execute(change.db())
        .await?;
    }
    change
        .commit(Entry::on(run.id, "results.record", format!("Recorded {} as {outcome} in {key}", case.key)))
        .await?;
    // A graph that is still being read has to be copied to catch up.
    drop(graph);
    let graph = graph::now(access).await?;
    Ok((listing::one(&mut *access.connection().await?, project, &graph, id).await?, true))
}

/// A result in a run that this change has made for its case.
pub async fn record_in_new_run(change: &mut Change<'_>, run: &str, recording: Recording) -> Result<()> {
    let (project, graph) = (change.project_id(), change.graph().await?);
    let ((_, run), case) = (super::open(change, run).await?, active_case(&graph, &recording.case)?);
    let own = lines::load(change.db(), project, run.id, Some(case.id)).await?;
    let entered = entering::enter(change, case, &own, recording).await?;
    entering::store(change, &graph, &run, &[entered]).await.map(drop)
}

async fn receipt(
    db: &mut sqlx::PgConnection,
    project: i32,
    run: &str,
    token: Option<&str>,
) -> Result<Option<ResultId>> {
    let Some(token) = token else { return Ok(None) };
    let run = super::find(db, project, run).await?.id;
    let found = sqlx::query!(
        "SELECT batch_id, range FROM receipts WHERE (project_id, run_id, token) = ($1, $2, $3)",
        project,
        run,
        token
    );
    Ok(found.fetch_optional(db).await?.map(|found| ResultId {
        batch: found.batch_id,
        range: found.range,
        slot: 1,
    }))
}

/// Withdraws the result that was sent with a token, if it ever arrived.
pub async fn undo(access: &Access, run: &str, token: &str) -> Result<()> {
    let found = receipt(&mut *access.connection().await?, access.project_id(), run, Some(token)).await?;
    let Some(id) = found else { return Ok(()) };
    withdraw::result(access, id, Why::from(Some("Undone in the runner".into()))).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BulkRecording {
    /// Keys of cases, each perhaps with a variant after a space. With none given, all that have no result.
    pub lines: Option<Vec<String>>,
    pub outcome: Outcome,
    pub comment: Option<String>,
}

/// Gives many lines one outcome, all or none, and says how many.
pub async fn record_many(access: &Access, run: &str, bulk: BulkRecording) -> Result<usize> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (graph, (key, run)) = (change.graph().await?, super::open(&mut change, run).await?);
    let chosen = lines::named(
        &graph,
        lines::load(change.db(), access.project_id(), run.id, None).await?,
        bulk.lines.as_deref(),
    )?;
    let attempt = chosen
        .iter()
        .map(|line| line.attempt)
        .max()
        .ok_or_else(|| Error::field("lines", "There is nothing to record."))?
        + 1;
    for (case, line) in chosen.iter().filter_map(|line| Some((graph.item(line.case)?, line))) {
        active_case(&graph, case.key)?;
        if bulk.outcome == Outcome::Passed && case.outline_at(line.joined).script().measures {
            return Err(Error::field(
                "lines",
                format!(
                    "{} has a measurement, so it passes only with its value. Nothing was recorded.",
                    case.key
                ),
            ));
        }
    }
    let detail = Arc::new(Detail {
        comment: text::prose("comment", bulk.comment.as_deref().unwrap_or_default())?,
        ..Detail::default()
    });
    let entered = |Line { case, variant, joined, .. }| Entered {
        case,
        variant,
        joined,
        outcome: bulk.outcome,
        detail: detail.clone(),
        duration_ms: None,
        attempt,
        script: vec![],
        executed_at: None,
    };
    let lines: Vec<_> = chosen.into_iter().map(entered).collect();
    entering::store(&mut change, &graph, &run, &lines).await?;
    let summary = format!("Recorded {} as {} in {key}", text::counted(lines.len(), "line"), bulk.outcome);
    change
        .commit(Entry {
            why: Some(text::cut_middle(&detail.comment, 300, "…").into_owned()).into(),
            ..Entry::on(run.id, "results.record_many", summary)
        })
        .await
        .map(|()| lines.len())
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
    lines::follow(&mut change, run.id, Some(case.id)).await?;
    change
        .commit(Entry::on(
            run.id,
            "run.update_case",
            format!("Took revision {} of {} into {}", case.revision, case.key, run.key),
        ))
        .await
}

pub(super) fn active_case<'a>(graph: &'a View, key: &str) -> Result<Seen<'a>> {
    match graph.find(Kind::Case, key) {
        Some(case) if case.archived => Err(Error::field("case", format!("{} is archived.", case.key))),
        found => found.ok_or_else(|| Error::field("case", items::no_such(Some(Kind::Case), key))),
    }
}
