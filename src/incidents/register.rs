//! Every incident's short fields and what its revisions say of its life, held in memory. It is only a
//! cache, which catches up by loading the incidents that have changed, and it can be read as of any change.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use futures_util::TryStreamExt;
use sqlx::types::Json;
use tokio::sync::Mutex;

use crate::error::Result;
use crate::graph::Span;
use crate::items::glossary::person_id;
use crate::kinds::{Cause, DefectClass, Incident, Phase, Severity, Status};
use crate::projects::Access;

/// One revision of an incident.
pub struct Brief {
    pub id: i32,
    pub key: String,
    pub title: String,
    pub status: Status,
    pub severity: Option<Severity>,
    pub assignee: Option<i32>,
    pub case: Option<String>,
    pub plan: Option<String>,
    pub build: Option<String>,
    pub fixed_in: Option<String>,
    pub duplicate_of: Option<String>,
    pub defect_class: Option<DefectClass>,
    pub component: String,
    pub cause: Option<Cause>,
    pub introduced_in: Option<Phase>,
    pub found_in: Option<Phase>,
    pub by_review: bool,
    pub teams: Vec<String>,
    /// In minutes.
    pub downtime: Option<f64>,
    found_on: Option<NaiveDate>,
    resolved_on: Option<NaiveDate>,
    pub life: Life,
}

/// What follows from an incident's revisions up to one.
#[derive(Clone, Copy)]
pub struct Life {
    /// The changes that created it, gave it its status, and saved this revision.
    pub raised: i64,
    pub status_since: i64,
    saved: i64,
    raised_at: DateTime<Utc>,
    /// Unless it was entered as already fixed.
    fixed_at: Option<DateTime<Utc>>,
    closed_at: DateTime<Utc>,
    pub was_fixed: bool,
    pub reopened: bool,
    /// Whether it was rejected or a duplicate, which closing it does not change.
    dismissed: bool,
}

impl Brief {
    fn new(
        id: i32,
        key: String,
        saved: (i64, DateTime<Utc>),
        incident: Incident,
        before: Option<&Self>,
    ) -> Self {
        let ((change, time), status) = (saved, incident.status.unwrap_or(Status::New));
        let dismissed = matches!(status, Status::Rejected | Status::Duplicate);
        let life = match before {
            None => Life {
                raised: change,
                status_since: change,
                saved: change,
                raised_at: time,
                fixed_at: None,
                closed_at: time,
                was_fixed: status.is_fixed(),
                reopened: false,
                dismissed,
            },
            Some(old @ Self { life, .. }) => {
                let dismissed = dismissed || life.dismissed && status == Status::Closed;
                Life {
                    status_since: if old.status == status { life.status_since } else { change },
                    saved: change,
                    fixed_at: if old.is_fixed() { life.fixed_at } else { Some(time) },
                    closed_at: if old.status.is_open() { time } else { life.closed_at },
                    was_fixed: life.was_fixed || status.is_fixed() && !dismissed,
                    reopened: life.reopened || old.is_fixed() && status.is_open() && !status.is_fixed(),
                    dismissed,
                    ..*life
                }
            }
        };
        Self {
            id,
            key,
            status,
            life,
            title: incident.title,
            severity: incident.severity,
            assignee: incident.assignee.as_deref().and_then(person_id),
            case: incident.case,
            plan: incident.plan,
            build: incident.build,
            fixed_in: incident.fixed_in,
            duplicate_of: incident.duplicate_of,
            defect_class: incident.defect_class,
            component: incident.component,
            cause: incident.cause,
            introduced_in: incident.introduced_in,
            found_in: incident.found_in,
            by_review: incident.by_review,
            teams: incident.teams,
            downtime: incident.downtime,
            found_on: incident.found_on,
            resolved_on: incident.resolved_on,
        }
    }

    /// Whether someone has confirmed it as a fault of its own.
    pub fn is_defect(&self) -> bool {
        self.status != Status::New && !self.life.dismissed && self.duplicate_of.is_none()
    }

    fn is_fixed(&self) -> bool {
        self.status.is_fixed() && self.is_defect()
    }

    /// Whether the fault lies in a test, and not in the product.
    pub fn is_of_a_test(&self) -> bool {
        matches!(self.defect_class, Some(DefectClass::TestHarness | DefectClass::TestCaseOrProcedure))
    }

    pub fn found(&self) -> NaiveDate {
        self.found_on.unwrap_or(self.life.raised_at.date_naive())
    }

    /// The day on which it last stopped being open.
    pub fn closed(&self) -> Option<NaiveDate> {
        let day = self.resolved_on.unwrap_or(self.life.closed_at.date_naive());
        (!self.status.is_open()).then(|| day.max(self.found()))
    }

    /// From being found to its last fix, where both are known.
    pub fn days_to_fix(&self) -> Option<f64> {
        let midnight = |day: NaiveDate| day.and_time(NaiveTime::MIN).and_utc();
        let (found, fixed) = match (self.found_on, self.resolved_on, self.life.fixed_at) {
            (None, None, fixed) => (self.life.raised_at, fixed?),
            (_, day, fixed) => {
                (midnight(self.found()), midnight(day.or(fixed.map(|time| time.date_naive()))?))
            }
        };
        (self.is_fixed() && fixed >= found).then(|| (fixed - found).as_seconds_f64() / 86_400.0)
    }
}

#[derive(Default)]
struct Register {
    change: i64,
    /// By id: its revisions, and when it was archived.
    incidents: BTreeMap<i32, (Vec<Arc<Brief>>, Vec<Span>)>,
}

/// One for each project.
pub struct Registers(moka::sync::Cache<i32, Arc<Mutex<Register>>>);

impl Default for Registers {
    fn default() -> Self {
        Self(moka::sync::Cache::builder().time_to_idle(Duration::from_secs(36 * 60 * 60)).build())
    }
}

/// The incidents that were not archived as of a change, oldest first.
pub async fn as_of(access: &Access, change: i64) -> Result<Vec<Arc<Brief>>> {
    let shared = access.app().registers.0.get_with(access.project_id(), Arc::default);
    let mut register = shared.lock().await;
    if register.change < change {
        let news = news(access, register.change).await?;
        register.change = register.change.max(news.change);
        register.incidents.extend(news.incidents);
    }
    let standing = register.incidents.values().filter_map(|(revisions, archivals)| {
        let is_archived = archivals.iter().any(|span| span.holds_at(change.min(register.change)));
        revisions.iter().rfind(|brief| brief.life.saved <= change).filter(|_| !is_archived).cloned()
    });
    Ok(standing.collect())
}

/// The whole history of each incident that has changed. One statement reads it, so it is of one instant.
async fn news(access: &Access, after: i64) -> Result<Register> {
    let rows = sqlx::query!(
        r#"SELECT id, key, changed, change, content AS "content: Json<Incident>",
                  (SELECT time FROM changes WHERE project_id = $1 AND number = change) AS "time!", archived AS "archived!"
           FROM (SELECT id, key, changed, array(SELECT unnest(ARRAY[since, coalesce(until, 9223372036854775807)]) FROM archivals
                                                WHERE (project_id, subject, id) = ($1, 'item', items.id)) AS archived
                 FROM items WHERE project_id = $1 AND kind = 'incident' AND changed > $2 OFFSET 0) item,
                LATERAL (SELECT change, content FROM revisions WHERE project_id = $1 AND item_id = id ORDER BY number) revision
           ORDER BY id, change"#,
        access.project_id(),
        after
    );
    let (mut rows, mut news) = (rows.fetch(access.pool()), Register::default());
    while let Some(row) = rows.try_next().await? {
        let (revisions, archivals) = news.incidents.entry(row.id).or_default();
        *archivals = row.archived.chunks(2).map(|span| Span { since: span[0], until: span[1] }).collect();
        let before = revisions.last().map(|before| &**before);
        revisions.push(Brief::new(row.id, row.key, (row.change, row.time), row.content.0, before).into());
        news.change = news.change.max(row.changed);
    }
    Ok(news)
}
