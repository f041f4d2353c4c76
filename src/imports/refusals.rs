//! The uploads that were refused, so that a silent pipeline can be explained.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::projects::Access;
use crate::text;

const KEPT: i64 = 200;

#[derive(Serialize, ToSchema)]
pub struct Refusal {
    pub time: DateTime<Utc>,
    pub author: String,
    /// Its files, build, branch and job, as far as they are known.
    pub subject: String,
    pub reason: String,
}

/// Does the work of an upload, and notes the reason if it is refused.
pub async fn noting<T>(
    access: &Access,
    subject: &[&Option<String>],
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let error = match work.await {
        Err(error) if !matches!(error, Error::Internal(_)) => error,
        outcome => return outcome,
    };
    let subject = subject.iter().filter_map(|part| part.as_deref()).collect::<Vec<_>>().join(" · ");
    let storable =
        |said: &str| text::cut_middle(&said.replace('\0', "␀"), text::TITLE_LIMIT, "…").into_owned();
    sqlx::query!(
        "WITH dropped AS (DELETE FROM refusals WHERE project_id = $1 AND id <= (SELECT id FROM refusals WHERE project_id = $1 ORDER BY id DESC OFFSET $5 LIMIT 1))
         INSERT INTO refusals (project_id, user_id, subject, reason) SELECT id, $2, $3, $4 FROM projects WHERE id = $1",
        access.project_id(),
        access.user().id,
        storable(&subject),
        storable(&error.to_string()),
        KEPT - 1
    )
    .execute(access.pool())
    .await?;
    Err(error)
}

/// Newest first.
pub async fn list(access: &Access) -> Result<Vec<Refusal>> {
    let refusals = sqlx::query_as!(
        Refusal,
        "SELECT time, name AS author, subject, reason FROM refusals JOIN users ON users.id = user_id WHERE project_id = $1 ORDER BY refusals.id DESC",
        access.project_id()
    );
    Ok(refusals.fetch_all(access.pool()).await?)
}
