//! Mirrors: saved queries whose issues become incidents or requirements.

pub mod api;
mod apply;
mod grades;
pub mod pages;
mod revise;
pub mod standing;
pub mod sync;

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::Kind;
use crate::jobs::{self, Task};
use crate::kinds::Severity;
use crate::projects::{Access, Role};
use crate::text;
use crate::trackers::{self, Tracker};
use standing::State;

const MOST: usize = 20;

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MirrorSettings {
    pub name: String,
    /// A tracker's id. It cannot be changed, nor can `kind`.
    pub tracker: i64,
    /// `incident` or `requirement`.
    pub kind: Kind,
    /// In the tracker's own terms: GitHub's search words, the filters of GitLab's API, or JQL. With none, all issues.
    #[serde(default)]
    pub query: String,
    /// Labels or priorities that mean critical, besides the usual ones.
    #[serde(default)]
    pub critical_labels: Vec<String>,
    /// For an incident whose issue gives no severity.
    #[schema(inline)]
    pub default_severity: Option<Severity>,
}

#[derive(Serialize, ToSchema)]
pub struct Mirror {
    pub id: i64,
    #[serde(flatten)]
    #[schema(inline)]
    pub settings: MirrorSettings,
    pub state: State,
    /// Why the last sync failed.
    pub failure: Option<String>,
    /// When one last succeeded.
    pub synced_at: Option<DateTime<Utc>>,
    /// How many items its query then found.
    pub items: i64,
}

pub async fn list(access: &Access) -> Result<Vec<Mirror>> {
    let rows = sqlx::query!(
        r#"SELECT id, tracker_id, mirrors.name, mirrors.kind AS "kind: Kind", query, critical_labels, failure, synced_at, now() AS "now!",
                  to_jsonb(default_severity) AS "default_severity: sqlx::types::Json<Severity>",
                  (SELECT count(*) FROM matches WHERE mirror_id = id) AS "items!"
           FROM mirrors JOIN mirror_states state ON (state.project_id, mirror_id) = ($1, id) AND until IS NULL ORDER BY id"#,
        access.project_id()
    );
    let mirrors = rows.map(|row| Mirror {
        id: row.id,
        state: State::of(row.failure.is_some(), row.synced_at, row.now),
        failure: row.failure,
        synced_at: row.synced_at,
        items: row.items,
        settings: MirrorSettings {
            name: row.name,
            tracker: row.tracker_id,
            kind: row.kind,
            query: row.query,
            critical_labels: row.critical_labels,
            default_severity: row.default_severity.map(|severity| severity.0),
        },
    });
    Ok(mirrors.fetch_all(access.pool()).await?)
}

async fn get(access: &Access, id: i64) -> Result<Mirror> {
    list(access).await?.into_iter().find(|mirror| mirror.id == id).ok_or_else(|| no_such(id))
}

fn no_such(id: i64) -> Error {
    Error::NotFound(format!("There is no mirror {id}."))
}

impl MirrorSettings {
    fn checked(self, tracker: &Tracker) -> Result<Self> {
        match self.kind {
            Kind::Incident => {}
            Kind::Requirement if self.default_severity.is_none() => {}
            Kind::Requirement => {
                return Err(Error::field("default_severity", "Only incidents have a severity."));
            }
            _ => return Err(Error::field("kind", "Issues can be mirrored as incident or as requirement.")),
        }
        let query = text::line("query", &self.query, text::TITLE_LIMIT)?;
        tracker.service.dialect().search_path(tracker, &query)?;
        let labels = text::line("critical_labels", &self.critical_labels.join(","), text::TITLE_LIMIT)?;
        let critical_labels = text::comma_list(&labels).map(str::to_owned).collect();
        Ok(Self {
            name: text::required("name", &self.name, text::NAME_LIMIT)?,
            query,
            critical_labels,
            ..self
        })
    }
}

/// Adds a mirror, or changes the one with this id. Either way it lacks data until its next sync, which is due at once.
async fn save(access: &Access, id: Option<i64>, settings: MirrorSettings) -> Result<Mirror> {
    access.require(Role::Manager)?;
    let tracker = trackers::get(access, settings.tracker).await?;
    let new = settings.checked(&tracker)?;
    if let Some(id) = id {
        let old = get(access, id).await?.settings;
        if (old.tracker, old.kind) != (new.tracker, new.kind) {
            return Err(Error::Invalid(
                "A mirror's tracker and kind cannot change. Add another mirror.".into(),
            ));
        }
    } else if list(access).await?.len() >= MOST {
        return Err(Error::Conflict(format!("A project can have {MOST} mirrors. Remove one first.")));
    }
    let (mut change, project) = (Change::begin(access, Role::Manager).await?, access.project_id());
    let saved = sqlx::query_scalar!(
        r#"WITH edited AS (
               UPDATE mirrors SET name = $4, query = $6, critical_labels = $7, default_severity = $8, current_from = clock_timestamp()
               WHERE project_id = $1 AND id = $2 RETURNING id
           ), added AS (
               INSERT INTO mirrors (project_id, tracker_id, name, kind, query, critical_labels, default_severity)
               SELECT $1, id, $4, $5, $6, $7, $8 FROM trackers WHERE id = $3 AND $2 IS NULL RETURNING id
           ) SELECT id AS "id!" FROM edited UNION ALL TABLE added"#,
        project,
        id,
        tracker.id,
        new.name,
        new.kind as Kind,
        new.query,
        &new.critical_labels,
        new.default_severity.map(|severity| severity.to_string())
    );
    let saved = saved.fetch_optional(change.db()).await?;
    let saved =
        saved.ok_or_else(|| Error::NotFound("This mirror or its tracker has just been removed.".into()))?;
    standing::start(&mut change, saved, None, None).await?;
    jobs::enqueue(change.db(), project, Task::Mirror, &[saved], &tracker.queue(), Duration::ZERO).await?;
    let (action, verb) = if id.is_some() { ("mirror.edit", "Changed") } else { ("mirror.add", "Added") };
    let (name, kind) = (text::quoted(&new.name), new.kind.collection());
    let summary =
        format!("{verb} the mirror {name}: {kind} from {}, by the query “{}”", tracker.name(), new.query);
    change.commit(Entry::new(action, summary)).await?;
    get(access, saved).await
}

/// Its items stay, and their issues are still followed.
async fn remove(access: &Access, id: i64) -> Result<()> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let name = sqlx::query_scalar!(
        "DELETE FROM mirrors WHERE project_id = $1 AND id = $2 RETURNING name",
        access.project_id(),
        id
    );
    let name = name.fetch_optional(change.db()).await?.ok_or_else(|| no_such(id))?;
    standing::end(&mut change, id).await?;
    change.commit(Entry::new("mirror.remove", format!("Removed the mirror {}", text::quoted(&name)))).await
}

/// Makes a sync due for each mirror of a tracker whose settings have changed. If they may now find other issues,
/// they lack data until then.
pub async fn queue_all(change: &mut Change<'_>, tracker: &Tracker, may_find_others: bool) -> Result<()> {
    let ids = sqlx::query_scalar!(
        "UPDATE mirrors SET current_from = clock_timestamp() WHERE tracker_id = $1 RETURNING id",
        tracker.id
    );
    let (ids, project) = (ids.fetch_all(change.db()).await?, change.project_id());
    if may_find_others {
        for id in &ids {
            standing::start(change, *id, None, None).await?;
        }
    }
    jobs::enqueue(change.db(), project, Task::Mirror, &ids, &tracker.queue(), Duration::ZERO).await
}
