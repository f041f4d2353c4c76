//! From a model to ordinary cases, the first time and every time after.

use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use utoipa::ToSchema;

use super::Modelled;
use super::merge::Effect;
use super::steps::Step;
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::diff::{self, FieldDiff};
use crate::items::save::{self, Draft};
use crate::items::store::{self, Weight};
use crate::items::{Glossary, Item, Kind, archive};
use crate::links;
use crate::projects::{Access, Role};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Generating {
    /// The revision of the design that you have seen. With none, the newest.
    pub revision: Option<i32>,
    /// Only say what would happen.
    #[serde(default)]
    pub dry_run: bool,
    /// The keys of cases in conflict that you have brought up to date by hand.
    #[serde(default)]
    pub reconciled: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = GeneratedCase)]
pub struct Difference {
    #[schema(inline)]
    pub effect: Effect,
    /// None for one that is yet to be created.
    pub key: Option<String>,
    pub title: String,
    /// What the model says now, against what it said before.
    pub changes: Vec<FieldDiff>,
}

pub fn differences(steps: &[Step], glossary: &Glossary) -> Vec<Difference> {
    let describe = |step: &Step| Difference {
        effect: step.effect,
        key: step.case.as_ref().map(|case| case.key.clone()),
        title: step.content.title().into(),
        changes: diff::between(Kind::Case, glossary, &step.bases[0], &step.bases[1]),
    };
    steps.iter().map(describe).collect()
}

/// All or nothing, as one change.
pub async fn generate(access: &Access, key: &str, asked: Generating) -> Result<Vec<Difference>> {
    access.require(Role::Tester)?;
    let (modelled, glossary) = (Modelled::load(access, key).await?, Glossary::of(access).await?);
    if let Some(obstacle) = &modelled.worked.obstacle {
        return Err(Error::field("model", obstacle));
    }
    let mut change = Change::begin(access, Role::Tester).await?;
    let design = store::get(access.project_id(), change.db(), Some(Kind::Design), key).await?;
    design.require_active()?;
    if asked.revision.into_iter().chain([modelled.item.revision]).any(|seen| seen != design.revision) {
        return Err(Error::Conflict(format!(
            "{} has been edited meanwhile. Look at what it would generate now.",
            design.key
        )));
    }
    let steps = modelled.steps(change.db(), access.project_id(), &asked.reconciled).await?;
    let mut differences = differences(&steps, &glossary);
    if asked.dry_run {
        return Ok(differences);
    }
    let (mut listed, mut ids) = (modelled.design.cases.clone(), Vec::new());
    for (step, difference) in
        steps.iter().zip(&mut differences).filter(|(step, _)| step.effect != Effect::Declined)
    {
        let (id, key) = carry_out(&mut change, &design, step).await?;
        listed.retain(|known| *known != key);
        listed.extend((step.effect != Effect::Archived).then(|| key.clone()));
        ids.extend(step.place.map(|_| id));
        difference.key = Some(key);
    }
    let linked = link(&mut change, &modelled.design.requirements, &ids).await?;
    if linked == 0 && steps.iter().all(|step| step.is_noted || step.effect == Effect::Declined) {
        return Ok(differences);
    }
    let mut content = design.content.0.clone();
    content.set("cases", listed);
    save::revise_within(&mut change, &design, content.0, false).await?;
    let count = |effect| steps.iter().filter(|step| step.effect == effect).count();
    let summary = format!(
        "Generated cases from {}: {} created, {} updated, {} archived",
        design.key,
        count(Effect::Created),
        count(Effect::Updated),
        count(Effect::Archived)
    );
    change.commit(Entry::on(design.id, "design.generate", summary)).await.map(|()| differences)
}

/// Returns the case's id and key.
async fn carry_out(change: &mut Change<'_>, design: &Item, step: &Step) -> Result<(i32, String)> {
    let (id, key) = match &step.case {
        Some(case) if step.is_noted => return Ok((case.id, case.key.clone())),
        Some(case) => {
            if matches!(step.effect, Effect::Restored | Effect::Archived) {
                archive::set_within(change, &[&case.reference()], step.effect == Effect::Archived).await?;
            }
            if save::revise_within(change, case, step.content.0.clone(), false).await?.is_none()
                && step.is_overtaken
            {
                store::revise(change, Kind::Case, &[(case, step.content.clone())], Weight::Substantive)
                    .await?;
            }
            (case.id, case.key.clone())
        }
        None => {
            let mut content = step.content.clone();
            content.set("folder", format!("Designs/{}", design.key));
            save::create_within(change, Kind::Case, Draft::from(content)).await?
        }
    };
    sqlx::query!(
        "INSERT INTO generated_cases VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (project_id, design_id, case_id) DO UPDATE SET identity = $3, base = $5, latest = $6, retired = $7",
        change.project_id(),
        design.id,
        step.identity,
        id,
        Json(&step.bases[2]) as _,
 Json(&step.bases[1]) as _,
        step.place.is_none()
    )
    .execute(change.db())
    .await?;
    Ok((id, key))
}

/// Links the cases to the design's requirements. It never confirms a suspect link, nor makes again one that a person ended.
async fn link(change: &mut Change<'_>, requirements: &[String], cases: &[i32]) -> Result<u64> {
    let graph = change.graph().await?;
    let requirements = requirements
        .iter()
        .filter_map(|key| graph.find(Kind::Requirement, key))
        .filter(|found| !found.archived && !found.outline.heading);
    let pairs = requirements.flat_map(|requirement| cases.iter().map(move |case| (*case, requirement.id)));
    links::store::make(
        change,
        links::VERIFIES,
        &Vec::from_iter(pairs.filter(|(case, requirement)| !graph.were_linked(*requirement, *case))),
    )
    .await
}
