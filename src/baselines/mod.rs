//! Baselines: instants with names.

pub mod api;
pub mod compare;
pub mod pages;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use utoipa::ToSchema;

use crate::changes::{Change, Entry, Instant};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::text;

#[derive(Serialize, ToSchema)]
pub struct Baseline {
    pub name: String,
    pub at: DateTime<Utc>,
    pub author: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBaseline {
    pub name: String,
    /// With none, now.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub at: Option<Instant>,
}

/// A baseline can never be moved or renamed, so that what was said of it stays true.
pub async fn create(access: &Access, new: NewBaseline) -> Result<Baseline> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let (name, at) =
        (text::required("name", &new.name, text::NAME_LIMIT)?, new.at.map_or(change.began(), |at| at.0));
    if at > change.began() {
        return Err(Error::field("at", "A baseline cannot lie in the future."));
    }
    let stored = sqlx::query_scalar!(
        "INSERT INTO baselines VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING at",
        access.project_id(),
        text::fold(&name),
        name,
        at,
        change.number()
    );
    let at = stored
        .fetch_optional(change.db())
        .await?
        .ok_or_else(|| Error::Conflict(format!("There is already a baseline {}.", text::quoted(&name))))?;
    change
        .commit(Entry::new(
            "baseline.create",
            format!("Named the instant {} the baseline {name}", at.to_rfc3339()),
        ))
        .await?;
    Ok(Baseline { name, at, author: access.user().name.clone() })
}

/// The latest first.
pub async fn list(access: &Access) -> Result<Vec<Baseline>> {
    let baselines = sqlx::query_as!(
        Baseline,
        "SELECT baselines.name, at, users.name AS author
         FROM baselines JOIN changes ON (changes.project_id, number) = ($1, change) JOIN users ON users.id = user_id
         WHERE baselines.project_id = $1 ORDER BY at DESC, change DESC",
        access.project_id()
    );
    Ok(baselines.fetch_all(access.pool()).await?)
}

/// The instant that a query names in one of its two ways, if any.
pub async fn instant(
    access: &Access,
    baseline: Option<&str>,
    at: Option<Instant>,
) -> Result<Option<Instant>> {
    let Some(name) = baseline else { return Ok(at) };
    if at.is_some() {
        return Err(Error::field("baseline", "Give either a baseline or `at`."));
    }
    let at = sqlx::query_scalar!(
        "SELECT at FROM baselines WHERE project_id = $1 AND folded_name = $2",
        access.project_id(),
        text::fold(name)
    );
    let at = at.fetch_optional(access.pool()).await?;
    Ok(Some(Instant(
        at.ok_or_else(|| Error::NotFound(format!("There is no baseline {}.", text::quoted(name))))?,
    )))
}
