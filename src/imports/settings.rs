//! The conventions that a project has to ask for, because they could credit the wrong case.

use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::Result;
use crate::projects::{Access, Role};
use crate::testrail::run_names::Pattern;
use crate::text;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ImportSettings {
    /// Read `C123` in a test's name as the case with that key or alias.
    pub ids_in_names: bool,
    /// Read bare digits in the property `test_id` as `C123`.
    pub bare_ids: bool,
    /// How the name of a run from a TestRail client gives its build, environment and branch, such as `* {build} on {environment}`.
    pub run_name_pattern: String,
}

pub async fn get(db: impl PgExecutor<'_>, project: i32) -> Result<ImportSettings> {
    let stored = sqlx::query_as!(
        ImportSettings,
        "SELECT ids_in_names, bare_ids, run_name_pattern FROM import_settings WHERE project_id = $1",
        project
    );
    Ok(stored.fetch_optional(db).await?.unwrap_or_default())
}

pub async fn set(access: &Access, mut new: ImportSettings) -> Result<ImportSettings> {
    let mut change = Change::begin(access, Role::Manager).await?;
    new.run_name_pattern = text::line("run_name_pattern", &new.run_name_pattern, text::NAME_LIMIT)?;
    Pattern::new(&new.run_name_pattern)?;
    if new == get(change.db(), access.project_id()).await? {
        return Ok(new);
    }
    sqlx::query!(
        "INSERT INTO import_settings VALUES ($1, $2, $3, $4) ON CONFLICT (project_id) DO UPDATE SET ids_in_names = $2, bare_ids = $3, run_name_pattern = $4",
        access.project_id(),
        new.ids_in_names,
        new.bare_ids,
        new.run_name_pattern
    )
    .execute(change.db())
    .await?;
    let said = |on| if on { "read" } else { "passed over" };
    let summary = format!(
        "Set imports so that ids in names are {}, bare ids are {}, and run names follow {}",
        said(new.ids_in_names),
        said(new.bare_ids),
        text::quoted(&new.run_name_pattern)
    );
    change.commit(Entry::new("project.settings", summary)).await.map(|()| new)
}
