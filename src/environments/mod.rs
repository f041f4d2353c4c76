//! Environments: where tests are run.

pub mod api;
pub mod pages;

use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::items::archive;
use crate::projects::{Access, Role};
use crate::{graph, text};

#[derive(Serialize, ToSchema)]
pub struct Environment {
    #[serde(skip)]
    pub id: i32,
    pub name: String,
    /// Results in an archived environment are left out of every verdict.
    pub archived: bool,
}

pub struct Named {
    pub id: i32,
    /// As it was first spelled.
    pub name: String,
}

/// The environment with this name, which comes into being if it is new.
pub async fn named(change: &mut Change<'_>, field: &str, name: &str) -> Result<Named> {
    let (project, folded) = (change.project_id(), text::fold(name));
    let found = sqlx::query_as!(
        Named,
        "SELECT id, name FROM environments WHERE project_id = $1 AND folded_name = $2",
        project,
        folded
    );
    if let Some(environment) = found.fetch_optional(change.db()).await? {
        return Ok(environment);
    }
    if name.contains(',') {
        return Err(Error::field(
            field,
            "An environment's name cannot hold a comma, which separates the names in a list.",
        ));
    }
    change.alters_graph();
    let made = sqlx::query_as!(
        Named,
        "INSERT INTO environments SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4 FROM environments WHERE project_id = $1 RETURNING id, name",
        project,
        name,
        folded,
        change.number()
    );
    Ok(made.fetch_one(change.db()).await?)
}

/// By name.
pub async fn list(access: &Access) -> Result<Vec<Environment>> {
    let mut all: Vec<_> = graph::now(access).await?.environments().collect();
    all.sort_by_key(|environment| text::fold(&environment.name));
    Ok(all)
}

/// The names that forms offer.
pub async fn names(access: &Access) -> Result<Vec<String>> {
    Ok(list(access)
        .await?
        .into_iter()
        .filter(|environment| !environment.archived)
        .map(|environment| environment.name)
        .collect())
}

pub async fn set_archived(access: &Access, name: &str, archived: bool, why: Why) -> Result<()> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let found = change.graph().await?.environment_named(name);
    let environment =
        found.ok_or_else(|| Error::NotFound(format!("There is no environment {}.", text::quoted(name))))?;
    if environment.archived == archived {
        return Ok(());
    }
    change.alters_graph();
    archive::record(&mut change, "environment", &[environment.id], archived).await?;
    let (action, verb) =
        if archived { ("environment.archive", "Archived") } else { ("environment.restore", "Restored") };
    change
        .commit(Entry { why, ..Entry::new(action, format!("{verb} the environment {}", environment.name)) })
        .await
}
