//! When a person last looked at a project's overview. Looks under half an hour apart are one visit.

use chrono::{DateTime, Utc};

use crate::error::Result;
use crate::projects::Access;

pub async fn note(access: &Access) -> Result<()> {
    let last = last(access).await?;
    sqlx::query!(
        "INSERT INTO visits VALUES ($1, $2, now(), $3) ON CONFLICT (project_id, user_id) DO UPDATE SET seen_at = now(), last_visit = $3",
        access.project_id(),
        access.user().id,
        last
    )
    .execute(access.pool())
    .await?;
    Ok(())
}

/// The end of the visit before this one.
pub async fn last(access: &Access) -> Result<Option<DateTime<Utc>>> {
    let last = sqlx::query_scalar!(
        "SELECT CASE WHEN seen_at < now() - interval '30 minutes' THEN seen_at ELSE last_visit END FROM visits WHERE project_id = $1 AND user_id = $2",
        access.project_id(),
        access.user().id
    );
    Ok(last.fetch_optional(access.pool()).await?.flatten())
}
