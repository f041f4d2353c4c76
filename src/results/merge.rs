//! Joining a renamed test with its history.

use serde::Deserialize;
use utoipa::ToSchema;

use super::record::Tests;
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::{self, Kind, archive};
use crate::links::{self, VERIFIES};
use crate::projects::{Access, Role};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    /// The key of the case that the test has become.
    pub into: String,
}

/// Gives the imported results and the links of the case `key` to another case, and archives it.
pub async fn merge(access: &Access, key: &str, merge: &Merge) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let graph = change.graph().await?;
    let old = items::store::get(access.project_id(), change.db(), Some(Kind::Case), key).await?;
    let new = graph.find(Kind::Case, &merge.into).filter(|new| !new.archived && new.id != old.id);
    let new = new.ok_or_else(|| Error::field("into", "Name another case, which is not archived."))?;
    old.require_active()?;
    if !old.automated {
        return Err(Error::Conflict(format!(
            "{} was written by a person. Only a case that an import created can be merged.",
            old.key
        )));
    }
    if let Some((_, key)) =
        [(old.id, &*old.key), (new.id, new.key)].into_iter().find(|(id, _)| graph.successor(*id) != *id)
    {
        return Err(Error::field("into", format!("{key} has itself been merged into another case.")));
    }
    let own_tests = graph.stored_tests(|case| case == old.id);
    if own_tests.iter().any(|id| graph.test(*id).1.by_hand) {
        return Err(Error::Conflict(format!(
            "{} has also been run by hand, and those results cannot be merged. Link {} to its requirements instead.",
            old.key, new.key
        )));
    }
    let mut tests = Tests::new(&graph, false);
    let moving = own_tests.into_iter().filter(|id| graph.test(*id).0 == *id);
    let (from, into): (Vec<i32>, Vec<i32>) =
        moving.map(|id| (id, tests.id(new.id, &graph.test(id).1.variant))).unzip();
    tests.store(&mut change).await?;
    sqlx::query!(
        "INSERT INTO merges SELECT $1, *, $4 FROM unnest($2::integer[], $3::integer[])",
        access.project_id(),
        &from,
        &into,
        change.number()
    )
    .execute(change.db())
    .await?;
    let moved: Vec<_> = graph
        .verified_by(old.id)
        .filter(|(requirement, _)| !graph.were_linked(requirement.id, new.id))
        .collect();
    if let Some((requirement, _)) = moved.iter().find(|(_, link)| link.suspect) {
        return Err(Error::Conflict(format!(
            "The link from {} to {} is suspect. Confirm or end it first.",
            old.key, requirement.key
        )));
    }
    links::store::make(
        &mut change,
        VERIFIES,
        &moved.iter().map(|(requirement, _)| (new.id, requirement.id)).collect::<Vec<_>>(),
    )
    .await?;
    archive::set_within(&mut change, &[&old.reference()], true).await?;
    change
        .commit(Entry::on(
            new.id,
            "case.merge",
            format!("Merged {} into {}, with its results and links", old.key, new.key),
        ))
        .await
}
