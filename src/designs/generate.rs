//! From a model to ordinary cases, the first time and every time after.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::merge::{self, Effect};
use super::{Modelled, renames};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::diff::{self, FieldDiff};
use crate::items::save::{self, Draft};
use crate::items::{Content, Glossary, Item, Kind, archive, store};
use crate::projects::{Access, Role};
use crate::{links, text};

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

/// One case, and what is to become of it.
pub struct Step {
    pub effect: Effect,
    /// Its place among the model's cases, unless the model has lost it.
    pub place: Option<usize>,
    pub case: Option<Item>,
    identity: Vec<u8>,
    content: Content,
    /// What the model said before, what it says now, and what is to be remembered of that.
    bases: [Content; 3],
}

impl Step {
    /// Whether a person has changed this field of its case.
    pub fn is_edited(&self, field: &str) -> bool {
        self.content.0.get(field) != self.bases[1].0.get(field)
    }

    /// Whether its data set has this row of the model's, counting from 0, with the same values.
    pub fn keeps_row(&self, row: usize) -> bool {
        let [own, given] = [&self.content, &self.bases[1]]
            .map(|content| content.0.get("data").and_then(|rows| rows.as_array()));
        own.zip(given).is_some_and(|(own, given)| {
            own.first() == given.first() && given.get(row + 1).is_some_and(|row| own.contains(row))
        })
    }

    /// Whether the case is as the model now has it, but for a person's edits.
    pub fn is_current(&self) -> bool {
        self.effect == Effect::Unchanged
    }
}

impl Modelled {
    pub async fn steps(
        &self,
        db: &mut PgConnection,
        project: i32,
        reconciled: &[String],
    ) -> Result<Vec<Step>> {
        let known = sqlx::query!(
            r#"SELECT identity, case_id, base AS "base: Json<Content>", retired FROM generated_cases WHERE project_id = $1 AND design_id = $2"#,
            project,
            self.item.id
        );
        let known = known.fetch_all(&mut *db).await?;
        let cases = store::load(project, db, &Vec::from_iter(known.iter().map(|row| row.case_id))).await?;
        let mut cases: HashMap<i32, Item> = cases.into_iter().map(|case| (case.id, case)).collect();
        let mut known: HashMap<_, _> = known
            .into_iter()
            .filter_map(|row| Some((row.identity, (row.base.0, row.retired, cases.remove(&row.case_id)?))))
            .collect();
        let mut wanted = Vec::new();
        for generated in &self.worked.cases {
            let identity = xxhash_rust::xxh3::xxh3_128(generated.identity.as_bytes()).to_be_bytes().to_vec();
            wanted.push((known.remove(&identity), identity, merge::content(generated)?));
        }
        let mut lost = Vec::from_iter(
            known.into_iter().filter(|(_, (_, retired, case))| !case.archived && !retired).map(Some),
        );
        lost.sort_by_key(|lost| lost.as_ref().map(|(_, (.., case))| case.id));
        let unknown = Vec::from_iter((0..wanted.len()).filter(|place| wanted[*place].0.is_none()));
        let renamed = renames::pair(
            &Vec::from_iter(lost.iter().flatten().map(|(_, (base, ..))| base)),
            &Vec::from_iter(unknown.iter().map(|place| &wanted[*place].2)),
        );
        for (before, after) in &renamed {
            wanted[unknown[*after]].0 = lost[*before].take().map(|(_, known)| known);
        }
        let mut steps = Vec::new();
        for (place, (known, identity, new)) in wanted.into_iter().enumerate() {
            let Some((base, retired, case)) = known else {
                let bases = [new.clone(), new.clone(), new.clone()];
                steps.push(Step {
                    effect: Effect::Created,
                    place: Some(place),
                    case: None,
                    identity,
                    content: new,
                    bases,
                });
                continue;
            };
            let merged = merge::merge(
                &base,
                &case.content,
                &new,
                reconciled.iter().any(|key| text::same(key, &case.key)),
            );
            let effect = match (case.archived, retired) {
                (true, true) => Effect::Restored,
                (true, false) => Effect::Declined,
                (false, _) => merged.effect,
            };
            steps.push(Step {
                effect,
                place: Some(place),
                case: Some(case),
                identity,
                content: merged.content,
                bases: [base, new, merged.base],
            });
        }
        steps.extend(lost.into_iter().flatten().map(|(identity, (base, _, case))| Step {
            effect: if merge::is_edited(&base, &case.content) { Effect::Released } else { Effect::Archived },
            place: None,
            content: case.content.0.clone(),
            case: Some(case),
            identity,
            bases: [base.clone(), base.clone(), base],
        }));
        Ok(steps)
    }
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
    if linked == 0
        && steps.iter().all(|step| {
            matches!(step.effect, Effect::Unchanged | Effect::Declined)
                || step.effect == Effect::Conflict && step.bases[0] == step.bases[2]
        })
    {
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
        Some(case) if step.is_current() => return Ok((case.id, case.key.clone())),
        Some(case) => {
            if matches!(step.effect, Effect::Restored | Effect::Archived) {
                archive::set_within(change, &[&case.reference()], step.effect == Effect::Archived).await?;
            }
            save::revise_within(change, case, step.content.0.clone(), false).await?;
            (case.id, case.key.clone())
        }
        None => {
            let mut content = step.content.clone();
            content.set("folder", format!("Designs/{}", design.key));
            save::create_within(change, Kind::Case, Draft::from(content)).await?
        }
    };
    sqlx::query!(
        "INSERT INTO generated_cases VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (project_id, design_id, case_id) DO UPDATE SET identity = $3, base = $5, retired = $6",
        change.project_id(),
        design.id,
        step.identity,
        id,
        Json(&step.bases[2]) as _,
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
