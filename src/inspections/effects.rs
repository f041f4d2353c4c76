//! What an action looks up and sets off elsewhere, and the event that is stored for it.

use super::progress::{Decision, Duty, Event, Finding, Participant, Phase, Progress};
use super::{Action, measures, subjects};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::{Content, Glossary, Item, Kind, save, store};
use crate::kinds::{Activity, Incident, Inspection, Run, Status};
use crate::projects::Role;
use crate::results::Outcome;
use crate::runs::by_hand::{self, Recording};
use crate::{checklists, efforts, inbox, links, text};

pub async fn carry_out(
    change: &mut Change<'_>,
    item: &Item,
    review: &Inspection,
    progress: &Progress,
    action: Action,
) -> Result<Event> {
    let project = change.project_id();
    let asked = |wanted: fn(Duty) -> bool| {
        Vec::from_iter(
            progress.people.iter().filter(|person| wanted(person.role)).map(|person| (person.id, item.id)),
        )
    };
    Ok(match action {
        Action::Include { keys, address, version } => {
            let new = subjects::named(change, &keys, address.as_deref(), version.as_deref()).await?;
            if new.len() + progress.subjects.len() > subjects::SUBJECT_LIMIT {
                return Err(subjects::too_many());
            }
            Event::Included(new)
        }
        Action::Appoint { person, role, perspective } => {
            let glossary = Glossary::load(change.access(), change.db()).await?;
            let known = glossary.find(&person).and_then(|person| progress.person(person.id));
            if progress.phase() > Phase::Planning
                && known.into_iter().map(|known| known.role).chain(role).any(|role| role == Duty::Author)
            {
                return Err(Error::Conflict("Who its authors are is fixed by the entry check.".into()));
            }
            let Some(role) = role else {
                return known
                    .map(|known| Event::Dismissed(known.id))
                    .ok_or_else(|| Error::field("person", "They take no part."));
            };
            let person = glossary.member("person", &person)?;
            if person.role == Some(Role::Viewer) {
                return Err(Error::field(
                    "person",
                    format!("{} is a viewer, and could note no finding.", person.name),
                ));
            }
            inbox::tell(change, &[(person.id, item.id)], &format!("made you the {role} of")).await?;
            Event::Appointed(Participant { id: person.id, role, perspective, minutes: None })
        }
        Action::Begin { checklist } => {
            let subjects = subjects::as_they_are(change.db(), project, &progress.subjects).await?;
            let pairs = subjects
                .iter()
                .filter_map(|subject| subject.item)
                .filter(|(id, _)| *id != item.id)
                .map(|(id, _)| (id.min(item.id), id.max(item.id)));
            links::store::make(change, links::RELATED, &Vec::from_iter(pairs)).await?;
            inbox::tell(change, &asked(|role| role != Duty::Author), "asks you to prepare for").await?;
            Event::Began {
                subjects,
                checklist: checklists::questions(change.db(), project, checklist.as_deref()).await?,
            }
        }
        Action::Raise { finding: number } => {
            let finding = progress
                .finding(number)
                .ok_or_else(|| Error::field("finding", "There is no such finding."))?;
            Event::Raised { finding: number, incident: raise(change, item, review, progress, finding).await? }
        }
        Action::Decide { decision, minutes, text } => {
            let changed = subjects::changed(change.db(), project, &progress.subjects).await?;
            if decision == Decision::Accept && !changed.is_empty() {
                return Err(Error::Conflict(format!(
                    "{} changed after being reviewed. Check that, and accept it after rework.",
                    changed.join(", ")
                )));
            }
            let plan =
                change.graph().await?.named(Kind::Plan, "plan", review.plan.as_deref())?.map(|plan| plan.id);
            let reviewing = measures::reviewing_minutes(progress) + minutes;
            for (activity, minutes) in
                [(Activity::Reviewing, reviewing), (Activity::Rework, progress.rework_minutes)]
            {
                efforts::note(change, activity, minutes / 60.0, plan, format!("From {}", item.key)).await?;
            }
            inbox::tell(change, &asked(|_| true), "decided").await?;
            Event::Decided {
                decision,
                minutes,
                text,
                subjects: subjects::as_they_are(change.db(), project, &progress.subjects).await?,
            }
        }
        Action::Record { case, build, environment } => {
            let run =
                Run { cases: vec![case], build, environment, plan: review.plan.clone(), ..Run::default() };
            record(change, item, progress, run).await?
        }
        Action::Adjourn { .. } => {
            inbox::tell(change, &asked(|role| role == Duty::Author), "ended the meeting of")
                .await
                .map(|()| Event::Did(action))?
        }
        Action::Reworked { .. } => {
            inbox::tell(change, &asked(|role| role == Duty::Moderator), "asks you to follow up")
                .await
                .map(|()| Event::Did(action))?
        }
        action => Event::Did(action),
    })
}

async fn raise(
    change: &mut Change<'_>,
    item: &Item,
    review: &Inspection,
    progress: &Progress,
    finding: &Finding,
) -> Result<String> {
    let author = progress.people.iter().find(|person| person.role == Duty::Author);
    let place =
        Vec::from_iter([&*finding.anchor, &finding.place].into_iter().filter(|part| !part.is_empty()))
            .join(", ");
    let glossary = Glossary::load(change.access(), change.db()).await?;
    let incident = Incident {
        title: text::cut_middle(&finding.text, 200, "…").into(),
        text: format!(
            "Finding {} of [{}]({}), at {place}.",
            finding.number,
            item.key,
            change.access().path(&item.path())
        ),
        description: finding.text.clone(),
        status: Some(Status::Open),
        severity: Some(progress.severity(finding)),
        plan: review.plan.clone(),
        assignee: glossary
            .members()
            .find(|person| author.is_some_and(|author| author.id == person.id))
            .map(|person| person.stored()),
        by_review: true,
        ..Incident::default()
    };
    let (id, key) = save::create_within(change, Kind::Incident, Content::of(incident).into()).await?;
    links::store::make(change, links::RELATED, &[(item.id, id)]).await.map(|_| key)
}

/// Makes the run, with a pass of its one case.
async fn record(change: &mut Change<'_>, item: &Item, progress: &Progress, run: Run) -> Result<Event> {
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
    Ok(Event::Recorded { case: case.key, run })
}
