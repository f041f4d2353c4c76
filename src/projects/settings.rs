//! The settings that the verdict rule reads. Earlier values are kept, for views of the past.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Access, Role};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::{graph, text};

#[derive(Clone, PartialEq, Serialize, ToSchema)]
pub struct Settings {
    /// Runs from other branches count only where their branch or build is asked for.
    pub main_branches: Vec<String>,
    /// After so many days without a result, while other tests report, an imported pass is stale.
    pub silent_days_imported: i32,
    /// The same for a pass by hand.
    pub silent_days_by_hand: i32,
    /// Whoever has saved a revision of an item since it was last approved cannot approve it.
    pub authors_cannot_approve: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let main_branches = ["main", "master", "trunk"].map(String::from).into();
        Self {
            main_branches,
            silent_days_imported: 14,
            silent_days_by_hand: 90,
            authors_cannot_approve: false,
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsPatch {
    /// The project's name.
    pub name: Option<String>,
    pub main_branches: Option<Vec<String>>,
    pub silent_days_imported: Option<i32>,
    pub silent_days_by_hand: Option<i32>,
    pub authors_cannot_approve: Option<bool>,
}

pub async fn get(access: &Access) -> Result<Settings> {
    Ok(graph::now(access).await?.settings().clone())
}

pub async fn update(access: &Access, patch: SettingsPatch) -> Result<Settings> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let old = change.graph().await?.settings().clone();
    let days = |field, given: Option<i32>, old| match given.unwrap_or(old) {
        days @ 1..=36_500 => Ok(days),
        _ => Err(Error::field(field, "Give a number of days from 1 to 36500.")),
    };
    let branches = patch.main_branches.as_ref().unwrap_or(&old.main_branches).iter();
    let new = Settings {
        authors_cannot_approve: patch.authors_cannot_approve.unwrap_or(old.authors_cannot_approve),
        main_branches: branches
            .map(|name| text::required("main_branches", text::branch(name.trim()), text::NAME_LIMIT))
            .collect::<Result<_>>()?,
        silent_days_imported: days(
            "silent_days_imported",
            patch.silent_days_imported,
            old.silent_days_imported,
        )?,
        silent_days_by_hand: days("silent_days_by_hand", patch.silent_days_by_hand, old.silent_days_by_hand)?,
    };
    let name =
        text::required("name", patch.name.as_ref().unwrap_or(&access.project().name), text::NAME_LIMIT)?;
    if new != old || name != access.project().name {
        sqlx::query!("UPDATE projects SET name = $2 WHERE id = $1", access.project_id(), name)
            .execute(change.db())
            .await?;
        store(&mut change, &new).await?;
        let summary = format!(
            "Set the name to {}, the main branches to {}, and silence to {} days for imports and {} by hand; authors {} approve",
            text::quoted(&name),
            text::quoted(&new.main_branches.join(", ")),
            new.silent_days_imported,
            new.silent_days_by_hand,
            if new.authors_cannot_approve { "cannot" } else { "can" }
        );
        change.commit(Entry::new("project.settings", summary)).await?;
    }
    Ok(new)
}

pub(super) async fn store(change: &mut Change<'_>, settings: &Settings) -> Result<()> {
    change.alters_graph();
    sqlx::query!(
        "INSERT INTO settings VALUES ($1, $2, $3, $4, $5, $6)",
        change.project_id(),
        change.number(),
        &settings.main_branches,
        settings.silent_days_imported,
        settings.silent_days_by_hand,
        settings.authors_cannot_approve
    )
    .execute(change.db())
    .await?;
    Ok(())
}
