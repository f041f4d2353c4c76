//! What an action looks up and sets off elsewhere, and the event that is stored for it.

use super::progress::{Decision, Duty, Event, Finding, Participant, Perspective, Phase, Progress};
use super::{Action, evidence, measures, rules, subjects};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::{Content, Glossary, Item, Kind, save};
use crate::kinds::{Activity, Incident, Inspection, Run, Status};
use crate::projects::Role;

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
            let event = appoint(change, item, progress, (&person, role, perspective)).await?;
            rules::check_team(progress, review.walkthrough, &event).map(|()| event)?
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
            let is_advised_against =
                measures::of(progress, None)?.is_some_and(|measures| measures.reinspect == Some(true));
            if decision == Decision::Reinspect {
                evidence::overrule(change, |subject| subject.is_among(&progress.subjects)).await?;
            } else if text.is_empty()
                && (is_advised_against || progress.findings.iter().any(Finding::is_open))
            {
                return Err(Error::field(
                    "text",
                    "Say why it is accepted, with defects open or another inspection advised.",
                ));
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
                at: change.began(),
                subjects: subjects::as_they_are(change.db(), project, &progress.subjects).await?,
            }
        }
        Action::Record { case, build, environment } => {
            let run =
                Run { cases: vec![case], build, environment, plan: review.plan.clone(), ..Run::default() };
            evidence::record(change, item, progress, run).await?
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

async fn appoint(
    change: &mut Change<'_>,
    item: &Item,
    progress: &Progress,
    (email, role, perspective): (&str, Option<Duty>, Option<Perspective>),
) -> Result<Event> {
    let glossary = Glossary::load(change.access(), change.db()).await?;
    let Some(role) = role else {
        let known = glossary.find(email).and_then(|person| progress.person(person.id));
        return known
            .map(|known| Event::Dismissed(known.id))
            .ok_or_else(|| Error::field("person", "They take no part."));
    };
    let person = glossary.member("person", email)?;
    if person.role == Some(Role::Viewer) {
        return Err(Error::field(
            "person",
            format!("{} is a viewer, and could note no finding.", person.name),
        ));
    }
    inbox::tell(change, &[(person.id, item.id)], &format!("made you the {role} of")).await?;
    Ok(Event::Appointed(Participant {
        id: person.id,
        role,
        perspective,
        minutes: None,
        joined_late: progress.phase() > Phase::Meeting,
    }))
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
