//! What a change in an issue's fields means for the item that it already has.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::types::Json;

use crate::changes::Change;
use crate::error::Result;
use crate::items::{Content, Kind, save};
use crate::kinds::{Incident, Priority, Severity, Status};
use crate::trackers::issues::{self, Known};
use crate::trackers::services::IssueState;

/// The fields that mirrors give one item.
struct Given<'a> {
    /// By this mirror at its last sync, if it found the issue then.
    old: Option<&'a Content>,
    new: &'a Content,
    others: Vec<Json<Content>>,
}

/// Writes the fields that have changed in the tracker, so that an edit made here lasts until then. An incident
/// that a person wrote keeps its words.
pub async fn revise(
    change: &mut Change<'_>,
    mirror: i64,
    known: &Known,
    state: IssueState,
    old: Option<&Content>,
    new: &Content,
) -> Result<Option<(i32, String)>> {
    let item = issues::item(change, known.item_id).await?;
    let mut content = Content::clone(&item.content);
    for name in ["title", "text"] {
        if known.mirrored && old.map_or("", |old| old.text(name)) != new.text(name) {
            content.set(name, new.text(name));
        }
    }
    let others = sqlx::query_scalar!(
        r#"SELECT fields AS "fields: Json<Content>" FROM matches WHERE project_id = $1 AND item_id = $2 AND mirror_id <> $3"#,
        change.project_id(),
        item.id,
        mirror
    );
    let given = Given { old, new, others: others.fetch_all(change.db()).await? };
    if item.kind == Kind::Incident {
        let has_risen = given.regrade::<Severity>(&mut content, "severity", known.mirrored);
        // Whoever set it aside judged a lesser bug.
        let is_set_aside = content.typed::<Incident>()?.status.is_some_and(|status| !status.is_open());
        if has_risen && is_set_aside && state == IssueState::Open {
            content.set("status", Status::Open);
        }
    } else {
        given.regrade::<Priority>(&mut content, "priority", known.mirrored);
    }
    let revised = save::revise_within(change, &item, content.0, false).await?;
    Ok(revised.map(|(labels, _)| (item.id, format!("changed the {labels} of {}", item.key))))
}

impl Given<'_> {
    /// Follows the highest grade among the mirrors, and returns whether that has risen. The grade of an item that a
    /// person wrote is only ever raised, as is that of one new to this mirror.
    fn regrade<G>(&self, content: &mut Content, name: &str, mirrored: bool) -> bool
    where
        G: Copy + Ord + Serialize + DeserializeOwned,
    {
        let grade = |fields: &Content| G::deserialize(fields.0.get(name)?).ok();
        let highest = |own| self.others.iter().filter_map(|other| grade(other)).chain(grade(own)).min();
        let (here, after) = (grade(content), highest(self.new));
        let before = self.old.map_or(here, highest);
        let is_above = |other: Option<G>| after.is_some_and(|after| other.is_none_or(|other| after < other));
        if after != before && (is_above(here) || mirrored && self.old.is_some()) {
            content.set(name, after);
        }
        is_above(before)
    }
}
