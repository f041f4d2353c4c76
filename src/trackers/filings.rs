//! Incidents for which an issue is being created, or may have been.

use sqlx::PgConnection;

use super::services::Issue;
use super::{Tracker, issues};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::{Item, Kind};
use crate::projects::Access;

/// No service can be asked to create an issue only once, so the right to try is taken first.
pub(super) async fn begin(change: &mut Change<'_>, item: &Item) -> Result<()> {
    let taken = sqlx::query!(
        "INSERT INTO filings VALUES ($1, $2) ON CONFLICT (project_id, item_id)
         DO UPDATE SET began_at = now() WHERE filings.began_at < now() - interval '2 minutes'",
        change.project_id(),
        item.id
    );
    if taken.execute(change.db()).await?.rows_affected() == 0 {
        return Err(Error::Conflict(format!(
            "An issue is already being created for {}. Look again in a moment.",
            item.key
        )));
    }
    Ok(())
}

pub(super) async fn end(db: &mut PgConnection, project: i32, item: i32) -> Result<()> {
    sqlx::query!("DELETE FROM filings WHERE project_id = $1 AND item_id = $2", project, item)
        .execute(db)
        .await?;
    Ok(())
}

/// The address on the first line of an issue that was created from this incident.
pub(super) fn backlink(access: &Access, key: &str) -> String {
    format!("{}{}", access.app().url, access.path(&Kind::Incident.path(key)))
}

/// Jira's text has been escaped, and its editor puts an address in brackets.
fn starts_with_link(issue: &Issue, link: &str) -> bool {
    let line = issue.text.lines().next().unwrap_or_default().replace('\\', "");
    line.split([' ', '[', '|', ']']).any(|word| word == link)
}

/// Links each such incident to its issue, if that is among these, and returns the news. A backlink alone is not
/// enough, since anyone can copy one into a report of another bug.
pub async fn claim(
    change: &mut Change<'_>,
    tracker: &Tracker,
    found: &[Issue],
) -> Result<Vec<(i32, String)>> {
    let (project, mut news) = (change.project_id(), Vec::new());
    let waiting = sqlx::query!(
        "SELECT id, key FROM filings JOIN items ON (items.project_id, id) = ($1, item_id) WHERE filings.project_id = $1 ORDER BY id",
        project
    );
    for item in waiting.fetch_all(change.db()).await? {
        let link = backlink(change.access(), &item.key);
        if let Some(issue) = found.iter().find(|issue| starts_with_link(issue, &link)) {
            issues::store(change, item.id, tracker, issue, false).await?;
            end(change.db(), project, item.id).await?;
            news.push((item.id, format!("linked {} to {}", item.key, tracker.cite(&issue.key))));
        }
    }
    Ok(news)
}
