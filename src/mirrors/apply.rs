//! Makes and revises items from the issues that a query has found.

use std::collections::HashMap;

use sqlx::PgConnection;
use sqlx::types::Json;

use super::revise::revise;
use super::{Mirror, MirrorSettings, grades};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::save::{self, Draft};
use crate::items::{Content, Kind, store};

use crate::trackers::Tracker;
use crate::trackers::issues::{self, Known};
use crate::trackers::services::{Issue, IssueState};

/// The items that a mirror last found, with the fields that their issues then gave.
pub async fn matches(db: &mut PgConnection, mirror: i64) -> Result<HashMap<i32, Content>> {
    let rows = sqlx::query!(
        r#"SELECT item_id, fields AS "fields: Json<Content>" FROM matches WHERE mirror_id = $1"#,
        mirror
    );
    Ok(rows.fetch_all(db).await?.into_iter().map(|row| (row.item_id, row.fields.0)).collect())
}

fn fields(settings: &MirrorSettings, issue: &Issue) -> Content {
    let (severity, priority) = grades::of(&issue.labels, &settings.critical_labels).unzip();
    let mut fields = Content::default();
    fields.set("title", &issue.title);
    fields.set("text", &issue.text);
    match settings.kind {
        Kind::Incident => fields.set("severity", severity.or(settings.default_severity)),
        _ => fields.set("priority", priority),
    }
    fields
}

/// Adds what it does to `news`, and returns how many items it created.
pub async fn apply(
    change: &mut Change<'_>,
    mirror: &Mirror,
    tracker: &Tracker,
    known: &[Known],
    found: &[Issue],
    news: &mut Vec<(i32, String)>,
) -> Result<usize> {
    let (kind, mut before, mut created) = (mirror.settings.kind, matches(change.db(), mirror.id).await?, 0);
    let mut linked: HashMap<&str, Vec<&Known>> = HashMap::new();
    for known in known.iter().filter(|known| known.kind == kind) {
        linked.entry(&known.remote_id).or_default().push(known);
    }
    for issue in found {
        let (fields, cited) = (fields(&mirror.settings, issue), tracker.cite(&issue.key));
        let located = |error| match error {
            Error::Internal(_) => error,
            refusal => Error::Invalid(format!("{cited} cannot be mirrored. {refusal}")),
        };
        let Some(items) = linked.get(issue.id.as_str()) else {
            // A bug that was closed before it was ever seen is history. A requirement that is done still needs its tests.
            if issue.state == IssueState::Open
                || (kind, issue.state) == (Kind::Requirement, IssueState::Closed)
            {
                let (id, key) = create(change, kind, tracker, issue, &fields).await.map_err(located)?;
                remember(change, mirror.id, id, &fields).await?;
                news.push((id, format!("made {key} from {cited}")));
                created += 1;
            }
            continue;
        };
        for known in items {
            let old = before.remove(&known.item_id);
            if old.as_ref() != Some(&fields) && !known.archived && !known.is_newer_than(issue) {
                news.extend(
                    revise(change, mirror.id, known, issue.state, old.as_ref(), &fields)
                        .await
                        .map_err(located)?,
                );
                remember(change, mirror.id, known.item_id, &fields).await?;
            }
        }
    }
    let left: Vec<i32> = before.into_keys().collect();
    sqlx::query!("DELETE FROM matches WHERE mirror_id = $1 AND item_id = ANY($2)", mirror.id, &left)
        .execute(change.db())
        .await?;
    Ok(created)
}

/// A requirement from Jira keeps its key if that is free, since tests name it by that.
async fn create(
    change: &mut Change<'_>,
    kind: Kind,
    tracker: &Tracker,
    issue: &Issue,
    fields: &Content,
) -> Result<(i32, String)> {
    let keeps_key = kind == Kind::Requirement
        && tracker.service.is_jira()
        && store::resolve(change.project_id(), change.db(), &[&issue.key]).await?.is_empty();
    let mut content = fields.clone();
    if kind == Kind::Incident {
        content.set("found_on", issue.created_at.map(|time| time.min(change.began()).date_naive()));
    }
    let draft = Draft { key: keeps_key.then(|| issue.key.clone()), ..content.into() };
    let (id, key) = save::create_within(change, kind, draft).await?;
    issues::store(change, id, tracker, issue, true).await?;
    Ok((id, key))
}

async fn remember(change: &mut Change<'_>, mirror: i64, item: i32, fields: &Content) -> Result<()> {
    sqlx::query!(
        "INSERT INTO matches VALUES ($1, $2, $3, $4) ON CONFLICT (mirror_id, item_id) DO UPDATE SET fields = $4",
        change.project_id(),
        mirror,
        item,
        Json(fields) as _
    )
    .execute(change.db())
    .await?;
    Ok(())
}
