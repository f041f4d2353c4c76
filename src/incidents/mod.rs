//! Incidents: their life cycle, and finding them again.

pub mod api;
pub mod board;
pub mod fixes;
pub mod pages;
pub mod raise;

use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::{Content, Kind};
use crate::kinds::{self, Severity, Status};
use crate::projects::Access;
use crate::{inbox, links};

/// The fields that say what a retest has to be.
const FIX: [&str; 4] = ["fixed_in", "case", "variant", "environment"];

/// Keeps an incident's status and the fields that go with it in step.
pub fn settle(new: &mut Content, old: &Content) -> Result<()> {
    if ![old.text("duplicate_of"), ""].contains(&new.text("duplicate_of")) {
        new.set("status", Status::Duplicate);
    }
    let is_another_fix = FIX.into_iter().any(|field| old.text(field) != new.text(field));
    if is_another_fix && !old.text("verified_in").is_empty() && new.text("status") == "verified" {
        new.set("status", Status::Fixed);
    }
    let status = new.text("status").to_owned();
    for (field, statuses) in
        [("duplicate_of", &["duplicate", "closed"]), ("verified_in", &["verified", "closed"])]
    {
        if !statuses.contains(&status.as_str()) {
            new.0.remove(field);
        }
    }
    match status.as_str() {
        "fixed" if new.text("fixed_in").is_empty() => {
            Err(Error::field("fixed_in", "Name the build that fixes it, so that it can be retested."))
        }
        "duplicate" if new.text("duplicate_of").is_empty() => {
            Err(Error::field("duplicate_of", "Name the incident that it repeats."))
        }
        _ => Ok(()),
    }
}

/// Follows a saved revision. Whoever raises an incident watches it, and a fix asks its watchers for the retest.
pub async fn follow(change: &mut Change<'_>, id: i32, old: &Content, new: &Content) -> Result<()> {
    if old.0.is_empty() {
        inbox::start_watching(change, &[(change.access().user().id, id)]).await?;
        crate::causes::known::adopt(change, id, new.text("run"), new.text("case"), new.text("variant"))
            .await?;
    }
    let differs = |field| old.text(field) != new.text(field);
    if differs("status") || FIX.into_iter().any(differs) {
        fixes::follow(change, id, &new.typed()?).await?;
    }
    let text = match new.text("status") {
        "fixed" => format!("asks for a retest on build {} of", new.text("fixed_in")),
        status => format!("marked as {status}"),
    };
    if differs("status") && !old.0.is_empty() {
        inbox::tell_watchers(change, &[id], &text).await
    } else {
        Ok(())
    }
}

pub struct Brief {
    pub key: String,
    pub title: String,
    pub status: Status,
    pub severity: Option<Severity>,
    pub case: Option<String>,
    pub fixed_in: Option<String>,
    /// The change that gave it this status.
    pub status_since: i64,
}

/// The incidents as of a change, or only those about some cases, most severe first.
pub async fn list(access: &Access, change: i64, cases: Option<&[i32]>) -> Result<Vec<Brief>> {
    let rows = sqlx::query!(
        r#"SELECT key, content AS "content: sqlx::types::Json<kinds::Incident>", (
                   SELECT change FROM revisions WHERE project_id = $1 AND item_id = id AND number = 1 + coalesce((
                       SELECT max(number) FROM revisions WHERE project_id = $1 AND item_id = id AND number < revision.number
                         AND content->>'status' IS DISTINCT FROM revision.content->>'status'), 0)
               ) AS "change!" FROM items,
               LATERAL (SELECT * FROM revisions WHERE project_id = $1 AND item_id = id AND change + 0 <= $2 ORDER BY number DESC LIMIT 1) revision
           WHERE items.project_id = $1 AND kind = 'incident' AND NOT unlisted
             AND ($3::integer[] IS NULL OR id IN (
                 SELECT source FROM links WHERE project_id = $1 AND target = ANY($3) AND relation = $4 AND until IS NULL AND since <= $2))
             AND (SELECT true FROM archivals WHERE (project_id, subject, archivals.id) = ($1, 'item', items.id)
                  AND since <= $2 AND (until IS NULL OR until > $2)) IS NULL
           ORDER BY id"#,
        access.project_id(),
        change,
        cases,
        links::field_relation(Kind::Incident, "case")
    );
    let briefs = rows.map(|row| {
        let kinds::Incident { title, status, severity, case, fixed_in, .. } = row.content.0;
        Brief {
            key: row.key,
            title,
            status: status.unwrap_or(Status::New),
            severity,
            case,
            fixed_in,
            status_since: row.change,
        }
    });
    let mut briefs = briefs.fetch_all(access.pool()).await?;
    briefs.sort_by_key(|brief| (brief.severity.is_none(), brief.severity));
    Ok(briefs)
}

pub async fn open(access: &Access, change: i64, cases: Option<&[i32]>) -> Result<Vec<Brief>> {
    Ok(list(access, change, cases).await?.into_iter().filter(|incident| incident.status.is_open()).collect())
}
