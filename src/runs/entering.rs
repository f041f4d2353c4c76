//! Checks what testers have entered, and stores it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::by_hand::Recording;
use super::lines::{self, Line};
use crate::cases::{self, measurements};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::graph::{Seen, View};
use crate::items::revisions;
use crate::kinds::Step;
use crate::results::details::{Detail, Details};
use crate::results::record::{self, NewBatch, NewResult, Tests};
use crate::results::{Outcome, ResultId, blocks};
use crate::{inbox, text};

/// A result for one line.
pub struct Entered {
    pub case: i32,
    pub variant: String,
    /// The change as of which its case was followed.
    pub joined: i64,
    pub outcome: Outcome,
    /// Many lines can share one.
    pub detail: Arc<Detail>,
    pub duration_ms: Option<i32>,
    pub attempt: i32,
    /// The steps that were followed, if any has a result of its own.
    pub script: Vec<Step>,
    pub executed_at: Option<chrono::DateTime<chrono::Utc>>,
}

/// `own` are the case's lines in the run.
pub async fn enter(
    change: &mut Change<'_>,
    case: Seen<'_>,
    own: &[Line],
    mut recording: Recording,
) -> Result<Entered> {
    let project = change.project_id();
    let mut joined = own.first().map_or(change.number(), |line| line.joined);
    if let Some(followed) = recording.revision.filter(|followed| *followed != case.revision_at(joined)) {
        let made = sqlx::query_scalar!(
            "SELECT change FROM revisions WHERE (project_id, item_id, number) = ($1, $2, $3)",
            project,
            case.id,
            followed
        );
        let missing = || Error::field("revision", format!("{} has no revision {followed}.", case.key));
        joined = made.fetch_optional(change.db()).await?.ok_or_else(missing)?;
    }
    let (outline, variant) = (
        case.outline_at(joined).script(),
        text::name("variant", recording.variant.as_deref())?.unwrap_or_default(),
    );
    let variant = match outline.rows.iter().find(|row| text::same(row, &variant)) {
        Some(row) => row.clone(),
        None if outline.rows.is_empty() => variant,
        None => {
            return Err(Error::field(
                "variant",
                format!(
                    "Name a row of {}'s data set: {}.",
                    case.key,
                    text::cut_middle(&outline.rows.join(", "), 300, "…")
                ),
            ));
        }
    };
    let script = match outline.measures || !recording.steps.is_empty() {
        true => cases::script(
            &revisions::read(change.db(), project, case.id, case.revision_at(joined)).await?.typed()?,
            &variant,
        ),
        false => vec![],
    };
    let outcome = cases::judge(&script, &mut recording.steps, recording.outcome)?;
    let duration_ms = recording
        .duration_ms
        .map(i32::try_from)
        .transpose()
        .map_err(|_| Error::field("duration_ms", "This is over 24 days."))?;
    let detail = Detail {
        comment: text::prose("comment", recording.comment.as_deref().unwrap_or_default())?,
        steps: recording.steps,
        ..Detail::default()
    };
    let attempt = own.iter().find(|line| line.variant == variant).map_or(0, |line| line.attempt) + 1;
    Ok(Entered {
        case: case.id,
        variant,
        joined,
        outcome,
        detail: detail.into(),
        duration_ms,
        attempt,
        script,
        executed_at: recording.executed_at,
    })
}

/// Returns the id of the first result if it is the only one.
pub async fn store(
    change: &mut Change<'_>,
    graph: &View,
    run: &super::Placed,
    all: &[Entered],
) -> Result<ResultId> {
    // A batch has one attempt, and says as of which change its cases were run. Measurements know their result by its batch.
    let (mut tests, mut groups) = (Tests::new(graph, true), BTreeMap::<_, Vec<(i32, &Entered)>>::new());
    for (index, entered) in all.iter().enumerate() {
        let alone = entered.detail.steps.iter().any(|step| step.value.is_some()).then_some(index);
        groups
            .entry((entered.joined, entered.attempt, alone))
            .or_default()
            .push((tests.id(entered.case, &entered.variant), entered));
    }
    tests.store(change).await?;
    let mut batches = Vec::new();
    for (&(revisions_as_of, attempt, _), group) in &groups {
        let (mut details, mut results) = (Details::new(&change.access().app().spool_dir), Vec::new());
        for sharing in group.chunk_by(|(_, one), (_, other)| Arc::ptr_eq(&one.detail, &other.detail)) {
            let detail = details.add(&sharing[0].1.detail)?;
            results.extend(sharing.iter().map(|&(test, &Entered { outcome, duration_ms, .. })| NewResult {
                test,
                outcome,
                duration_ms,
                detail,
            }));
        }
        batches.push(NewBatch {
            run,
            job: "",
            attempt,
            by_hand: true,
            executed_at: group[0].1.executed_at.unwrap_or(change.began()),
            revisions_as_of,
            results,
            details,
            suite_errors: &[],
        });
    }
    let first = record::store(change, graph, batches).await?;
    let id = |batch, test| ResultId { batch, range: blocks::range_of(test), slot: 1 };
    for (batch, &(test, entered)) in (first..).zip(groups.values().map(|group| &group[0])) {
        let steps = entered.script.iter().zip(&entered.detail.steps);
        measurements::store(change, entered.case, &entered.variant, id(batch, test), steps).await?;
    }
    lines::mark(change, run.id, all).await?;
    for sharing in all.chunk_by(|one, other| Arc::ptr_eq(&one.detail, &other.detail)) {
        inbox::mentions::in_text(change, run.id, "", &sharing[0].detail.comment).await?;
    }
    Ok(id(first, groups.values().next().map_or(0, |group| group[0].0)))
}
