//! A review as a case's result, and what becomes of that when the review no longer speaks.

use super::progress::{Event, Progress};
use super::subjects::{self, Subject};
use crate::changes::Change;
use crate::comments::{self, NewComment};
use crate::error::{Error, Result};
use crate::items::store::{self, Weight};
use crate::items::{Content, Item, Kind, save};
use crate::kinds::{Incident, Run, Severity};
use crate::links;
use crate::results::Outcome;
use crate::runs::by_hand::{self, Recording};

/// From a case to the review that gave it a pass, and to each item reviewed.
const RESTS_ON: &str = "rests_on";

/// Makes the run, with a pass of its one case.
pub async fn record(change: &mut Change<'_>, item: &Item, progress: &Progress, run: Run) -> Result<Event> {
    let project = change.project_id();
    let case = store::get(project, change.db(), Some(Kind::Case), &run.cases.concat()).await?;
    if ["", "test"].contains(&case.content.text("verification")) {
        return Err(Error::field(
            "case",
            format!("{} is verified by test. Give it another verification method first.", case.key),
        ));
    }
    let changed = subjects::changed(change.db(), project, &progress.decided_on).await?;
    if !changed.is_empty() {
        return Err(Error::Conflict(format!(
            "{} changed after being accepted, so this review no longer speaks for it.",
            changed.join(", ")
        )));
    }

    let overrules = |other: &Progress| {
        !other.is_accepted()
            && other.decided.map(|(_, at)| at) > progress.decided.map(|(_, at)| at)
            && other.subjects.iter().any(|theirs| theirs.is_among(&progress.subjects))
    };
    if super::load(change.db(), project, None, i64::MAX).await?.values().any(overrules) {
        return Err(Error::Conflict(
            "A later review asks for another inspection, so this one no longer speaks.".into(),
        ));
    }
    for key in progress.defects().filter_map(|defect| defect.incident.as_ref()) {
        let incident = store::get(project, change.db(), Some(Kind::Incident), key).await?;
        let Incident { status, severity, .. } = incident.content.typed()?;
        if !incident.archived
            && status.is_none_or(|status| status.is_open())
            && severity <= Some(Severity::Major)
        {
            return Err(Error::Conflict(format!("{key}, which this review found, is still open.")));
        }
    }
    let versions = Vec::from_iter(
        progress.decided_on.iter().map(|subject| format!("{} ({})", subject.name, subject.version)),
    )
    .join(", ");
    let comment = format!("Accepted in [{}]({}): {versions}.", item.key, change.access().path(&item.path()));
    let run = Run { title: format!("{} by review {}", case.key, item.key), ..run };
    let (_, run) = save::create_within(change, Kind::Run, Content::of(run).into()).await?;
    let recording = Recording {
        case: case.key.clone(),
        outcome: Some(Outcome::Passed),
        comment: Some(comment),
        ..Recording::default()
    };
    by_hand::record_in_new_run(change, &run, recording).await?;
    let grounds = progress.decided_on.iter().filter_map(|subject| Some(subject.item?.0)).chain([item.id]);
    let grounds = grounds.filter(|ground| *ground != case.id).map(|ground| (case.id, ground));
    links::store::make(change, RESTS_ON, &Vec::from_iter(grounds)).await?;
    Ok(Event::Recorded { case: case.key, run })
}

/// Says that no review so far of such a subject speaks any more.
pub async fn overrule(change: &mut Change<'_>, is_meant: impl Fn(&Subject) -> bool) -> Result<()> {
    let project = change.project_id();
    let reviews = super::load(change.db(), project, None, i64::MAX).await?;
    change.unsettles(
        reviews.iter().filter(|(_, review)| review.decided_on.iter().any(&is_meant)).map(|(id, _)| *id),
    );
    Ok(())
}

/// Gives each case that rests on one of these items a substantive revision, which is what makes its passes stale.
pub async fn lapse(change: &mut Change<'_>, unsettled: &[i32]) -> Result<()> {
    let project = change.project_id();
    let resting = sqlx::query!(
        r#"SELECT source, target, (SELECT key FROM items WHERE project_id = $1 AND id = target) AS "key!" FROM links
           WHERE project_id = $1 AND relation = $3 AND until IS NULL AND source IN (
               SELECT source FROM links WHERE project_id = $1 AND target = ANY($2) AND relation = $3 AND until IS NULL
           )"#,
        project,
        unsettled,
        RESTS_ON
    );
    let resting = resting.fetch_all(change.db()).await?;
    if resting.is_empty() {
        return Ok(());
    }
    links::store::end(
        change,
        RESTS_ON,
        &Vec::from_iter(resting.iter().map(|link| (link.source, link.target))),
    )
    .await?;
    let mut ids = Vec::from_iter(resting.iter().map(|link| link.source));
    ids.sort_unstable();
    ids.dedup();
    let cases = store::load(project, change.db(), &ids).await?;
    // One that this change has itself revised is stale already.
    for case in cases.into_iter().filter(|case| case.archived || !unsettled.contains(&case.id)) {
        let broken = resting.iter().filter(|link| link.source == case.id && unsettled.contains(&link.target));
        let keys = Vec::from_iter(broken.map(|link| link.key.as_str())).join(", ");
        store::revise(change, Kind::Case, &[(&case, case.content.0.clone())], Weight::Substantive).await?;
        let text = format!(
            "Revision {} makes its passes stale: the review that they rest on no longer holds. See {keys}.",
            case.revision + 1
        );
        comments::add_within(change, &case, &NewComment { text, anomaly: false }).await?;
    }
    Ok(())
}
