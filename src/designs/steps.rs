//! What generating would do to each case of a design.

use foldhash::HashMap;
use sqlx::PgConnection;
use sqlx::types::Json;

use super::merge::{self, Effect};
use super::{Modelled, renames};
use crate::error::Result;
use crate::items::{Content, Item, store};
use crate::text;

/// One case, and what is to become of it.
pub struct Step {
    pub effect: Effect,
    /// Its place among the model's cases, unless the model has lost it.
    pub place: Option<usize>,
    pub case: Option<Item>,
    pub(super) identity: Vec<u8>,
    pub(super) content: Content,
    /// What the model said before, what it says now, and what is to be remembered of that.
    pub(super) bases: [Content; 3],
    /// Whether an earlier generating has done and noted all of this.
    pub(super) is_noted: bool,
    /// Whether the model has come to ask for another test than the case holds, so that its passes no longer count.
    pub(super) is_overtaken: bool,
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

/// A case that was generated before. The fields are those of `generated_cases`.
struct Known {
    case: Item,
    identity: Vec<u8>,
    base: Content,
    latest: Content,
    retired: bool,
}

impl Known {
    fn kept(self, place: usize, identity: Vec<u8>, new: Content, reconciled: &[String]) -> Step {
        let case = self.case;
        let is_reconciled = reconciled.iter().any(|key| text::same(key, &case.key));
        let merged = merge::merge(&self.base, &case.content, &new, is_reconciled);
        Step {
            effect: match (case.archived, self.retired) {
                (true, true) => Effect::Restored,
                (true, false) => Effect::Declined,
                (false, _) => merged.effect,
            },
            place: Some(place),
            is_noted: !self.retired
                && (&self.identity, &self.latest, &self.base) == (&identity, &new, &merged.base),
            is_overtaken: merge::overtakes(&self.latest, &case.content, &new),
            case: Some(case),
            identity,
            content: merged.content,
            bases: [self.base, new, merged.base],
        }
    }

    fn lost(self) -> Step {
        let Self { case, identity, base, .. } = self;
        Step {
            effect: if merge::is_edited(&base, &case.content) { Effect::Released } else { Effect::Archived },
            place: None,
            is_noted: false,
            is_overtaken: false,
            content: case.content.0.clone(),
            case: Some(case),
            identity,
            bases: [base.clone(), base.clone(), base],
        }
    }
}

impl Modelled {
    async fn known(&self, db: &mut PgConnection, project: i32) -> Result<HashMap<Vec<u8>, Known>> {
        let rows = sqlx::query!(
            r#"SELECT identity, case_id, base AS "base: Json<Content>", latest AS "latest: Json<Content>", retired
               FROM generated_cases WHERE project_id = $1 AND design_id = $2"#,
            project,
            self.item.id
        );
        let rows = rows.fetch_all(&mut *db).await?;
        let cases = store::load(project, db, &Vec::from_iter(rows.iter().map(|row| row.case_id))).await?;
        let mut cases: HashMap<i32, Item> = cases.into_iter().map(|case| (case.id, case)).collect();
        let known = rows.into_iter().filter_map(|row| {
            let (case, identity) = (cases.remove(&row.case_id)?, row.identity.clone());
            Some((
                row.identity,
                Known { case, identity, base: row.base.0, latest: row.latest.0, retired: row.retired },
            ))
        });
        Ok(known.collect())
    }

    pub async fn steps(
        &self,
        db: &mut PgConnection,
        project: i32,
        reconciled: &[String],
    ) -> Result<Vec<Step>> {
        let (mut known, mut wanted) = (self.known(db, project).await?, Vec::new());
        for generated in &self.worked.cases {
            let identity = xxhash_rust::xxh3::xxh3_128(generated.identity.as_bytes()).to_be_bytes().to_vec();
            wanted.push((known.remove(&identity), identity, merge::content(generated)?));
        }
        let lost = known.into_values().filter(|known| !known.case.archived && !known.retired);
        // A person's own steps would stay, and then stand for a part of the model that they do not test.
        let (rewritten, mut lost): (Vec<_>, Vec<_>) =
            lost.partition(|known| merge::tests_otherwise(&known.base, &known.case.content));
        lost.sort_by_key(|known| known.case.id);
        let unknown = Vec::from_iter((0..wanted.len()).filter(|place| wanted[*place].0.is_none()));
        let renamed = renames::pair(
            &Vec::from_iter(lost.iter().map(|known| &known.base)),
            &Vec::from_iter(unknown.iter().map(|place| &wanted[*place].2)),
        );
        let mut lost = Vec::from_iter(lost.into_iter().map(Some));
        for (before, after) in renamed {
            wanted[unknown[after]].0 = lost[before].take();
        }
        let mut lost = Vec::from_iter(lost.into_iter().flatten().chain(rewritten));
        lost.sort_by_key(|known| known.case.id);
        let wanted = wanted.into_iter().enumerate().map(|(place, (known, identity, new))| match known {
            Some(known) => known.kept(place, identity, new, reconciled),
            None => Step {
                effect: Effect::Created,
                place: Some(place),
                is_noted: false,
                is_overtaken: false,
                case: None,
                identity,
                bases: [new.clone(), new.clone(), new.clone()],
                content: new,
            },
        });
        Ok(wanted.chain(lost.into_iter().map(Known::lost)).collect())
    }
}
