use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::post;
use serde_json::{Map, Value};
use strum::VariantNames;

use super::measures::{self, Measures};
use super::progress::{Decision, Duty, Finding, Participant, Perspective, Phase, Progress};
use super::report;
use super::rules::{self, Actor};
use super::subjects::{self, Subject};
use crate::app::App;
use crate::checklists::{self, Checklist};
use crate::error::Result;
use crate::items::form::Sent;
use crate::items::{self, Glossary, Item, Key, Kind, revisions, store};
use crate::kinds::{Inspection, Severity};
use crate::projects::{Access, Role};
use crate::web::{Form, Frame, Here, Path, extract, filters, redirect};
use crate::{builds, wording};

pub fn routes() -> Router<App> {
    Router::new().route("/start-review", post(start)).route("/inspections/{key}/progress", post(act))
}

#[derive(Template, WebTemplate)]
#[template(path = "inspections/show.html")]
pub struct ReviewPage {
    frame: Frame,
    item: Item,
    review: Inspection,
    progress: Progress,
    actor: Actor,
    /// Each subject's sections and steps, at the revision under review.
    passages: Vec<Vec<(String, String)>>,
    /// The subjects that have been edited since they were read or, once it is decided, since then.
    changed: Vec<String>,
    /// How many of its requirements have vague words.
    vague: usize,
    measures: Option<Measures>,
    checklists: Vec<Checklist>,
    glossary: Glossary,
    builds: Vec<String>,
}

impl ReviewPage {
    fn can_act(&self) -> bool {
        self.frame.can_write && !self.item.archived
    }

    fn leads(&self) -> bool {
        self.can_act() && self.actor.leads(&self.progress)
    }

    fn reviews(&self) -> bool {
        self.can_act() && self.actor.reviews(&self.progress)
    }

    fn reworks(&self) -> bool {
        self.can_act() && self.actor.reworks(&self.progress)
    }

    /// The keys of its items, for another inspection.
    fn keys(&self) -> Vec<&str> {
        self.progress
            .subjects
            .iter()
            .filter(|subject| subject.item.is_some())
            .map(|subject| &*subject.name)
            .collect()
    }

    /// Whether defects are said to be put right, though no item has a new revision.
    fn shows_no_rework(&self) -> bool {
        let has_resolutions = self.progress.defects().any(|defect| defect.resolution.is_some());
        has_resolutions && self.changed.is_empty() && self.keys().len() == self.progress.subjects.len()
    }

    fn me(&self) -> Option<&Participant> {
        self.progress.person(self.actor.id)
    }

    fn subjects(&self) -> impl Iterator<Item = (&Subject, &Vec<(String, String)>)> {
        self.progress.subjects.iter().zip(&self.passages)
    }

    /// In the order of what they are about, so that duplicates stand together.
    fn findings(&self) -> Vec<&Finding> {
        let anchors = Vec::from_iter(self.progress.subjects.iter().flat_map(|subject| &subject.anchors));
        let mut findings = self.progress.visible_to(Some(self.actor.id));
        findings.sort_by_cached_key(|finding| anchors.iter().position(|anchor| **anchor == finding.anchor));
        findings
    }

    fn is_in(&self, first: Phase, last: Phase) -> bool {
        (first..=last).contains(&self.progress.phase())
    }
}

pub async fn page(access: Access, key: &str) -> Result<ReviewPage> {
    let (item, project) = (items::get(&access, Some(Kind::Inspection), key).await?, access.project_id());
    let (review, glossary, builds): (Inspection, _, _) =
        (item.content.typed()?, Glossary::of(&access).await?, builds::recent_names(&access).await?);
    let db = &mut *access.connection().await?;
    let mut progress = super::progress(&mut *db, project, item.id, i64::MAX).await?;
    if progress.phase() == Phase::Planning {
        progress.subjects = subjects::as_they_are(db, project, &progress.subjects).await?;
    }
    let items = store::load(
        project,
        db,
        &Vec::from_iter(progress.subjects.iter().filter_map(|subject| Some(subject.item?.0))),
    )
    .await?;
    let (mut passages, mut vague) = (Vec::new(), 0);
    for subject in &progress.subjects {
        let Some((item, (_, revision))) =
            subject.item.and_then(|pinned| Some((items.iter().find(|item| item.id == pinned.0)?, pinned)))
        else {
            passages.push(vec![]);
            continue;
        };
        let content = if item.revision == revision {
            item.content.0.clone()
        } else {
            revisions::read(db, project, item.id, revision).await?
        };
        vague += usize::from(
            item.kind == Kind::Requirement
                && !wording::check(&wording::Wording::of(&content))?.hints.is_empty(),
        );
        passages.push(subjects::passages(item.kind, &item.key, &content)?);
    }
    Ok(ReviewPage {
        frame: items::pages::frame(&access, &item),
        actor: Actor {
            id: access.user().id,
            manages: access.role() == Role::Manager,
            in_walkthrough: review.walkthrough,
        },
        changed: subjects::changed(
            db,
            project,
            if progress.decision.is_some() { &progress.decided_on } else { &progress.subjects },
        )
        .await?,
        measures: measures::of(&progress, review.size)?,
        checklists: checklists::list(db, project).await?,
        item,
        review,
        progress,
        passages,
        vague,
        glossary,
        builds,
    })
}

async fn start(access: Access, Form(pairs): Form<Vec<(String, String)>>) -> Result<Redirect> {
    let sent = Sent(pairs);
    Ok(redirect(
        &access.path(
            &super::start(&access, sent.list("keys"), sent.one("style") == "walkthrough").await?.path(),
        ),
    ))
}

async fn act(
    access: Access,
    here: Here,
    Path(Key { key }): Path<Key>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    let sent = Sent(pairs);
    let typed = sent.0.iter().filter(|(name, value)| !value.trim().is_empty() || name == "text").map(
        |(name, value)| {
            let value = match name.as_str() {
                "keys" => sent.list(name).into(),
                "finding" | "into" | "minutes" | "is_defect" => {
                    serde_json::from_str(value).unwrap_or(value.as_str().into())
                }
                _ => value.as_str().into(),
            };
            (name.clone(), value)
        },
    );
    super::act(&access, &key, extract::decode(Value::Object(Map::from_iter(typed)))?).await?;
    Ok(here.back(&access.path(&Kind::Inspection.path(&key))))
}
