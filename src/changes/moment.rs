//! Points in a project's history.

use chrono::{DateTime, Datelike, Utc};
use serde::Deserialize;
use sqlx::{Connection, PgConnection};

use crate::error::Result;
use crate::text;

/// The first half of the advisory lock that a change holds while it commits; the project is the second.
pub(super) const COMMIT_LOCK: i32 = 1;

/// A project as of one change. What is read "as of" a moment is the same whenever it is read.
#[derive(Clone, Copy)]
pub struct Moment {
    pub change: i64,
    /// The last change up to this one that altered the graph.
    pub graph_change: i64,
    /// The instant asked for, which decides whether a waiver has run out.
    pub time: DateTime<Utc>,
}

impl Moment {
    /// The project at an instant, or now, but no later than the change `until`.
    pub async fn at(
        db: &mut PgConnection,
        project: i32,
        instant: Option<Instant>,
        until: Option<i64>,
    ) -> Result<Self> {
        let until = until.unwrap_or(i64::MAX);
        let Some(Instant(time)) = instant else {
            return Ok(Self::latest(db, project, until).await?.0);
        };
        // A change that has taken a time before the instant may not be visible yet.
        let mut waiting = db.begin().await?;
        sqlx::query!("SELECT FROM pg_advisory_xact_lock_shared($1, $2)", COMMIT_LOCK, project)
            .execute(&mut *waiting)
            .await?;
        waiting.commit().await?;
        let last = sqlx::query_scalar!(
            "SELECT number FROM changes WHERE project_id = $1 AND time <= $2 ORDER BY time DESC LIMIT 1",
            project,
            time
        );
        let last = last.fetch_optional(&mut *db).await?.unwrap_or(0);
        let (moment, _) = Self::latest(db, project, last.min(until)).await?;
        Ok(Self { time: time.min(moment.time), ..moment })
    }

    /// The last change up to `until`, with its hash.
    pub(super) async fn latest(db: &mut PgConnection, project: i32, until: i64) -> Result<(Self, Vec<u8>)> {
        let row = sqlx::query!(
            r#"SELECT last.number AS "change?", last.hash AS "hash?", clock_timestamp() AS "time!",
                      (SELECT max(number) FROM changes WHERE project_id = $1 AND number <= $2 AND alters_graph) AS graph_change
               FROM (SELECT) AS one LEFT JOIN (
                   SELECT number, hash FROM changes WHERE project_id = $1 AND number <= $2 ORDER BY number DESC LIMIT 1
               ) AS last ON true"#,
            project,
            until
        )
        .fetch_one(db)
        .await?;
        let moment = Self {
            change: row.change.unwrap_or(0),
            graph_change: row.graph_change.unwrap_or(0),
            time: row.time,
        };
        Ok((moment, row.hash.unwrap_or_default()))
    }
}

/// An RFC 3339 time in a query.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Instant(pub DateTime<Utc>);

impl TryFrom<String> for Instant {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        // The `+` of a zone arrives as a space unless it was escaped.
        let parsed = DateTime::parse_from_rfc3339(given.trim()).ok().or_else(|| {
            let (time, zone) = given.rsplit_once(' ')?;
            DateTime::parse_from_rfc3339(&format!("{time}+{zone}")).ok()
        });
        let time = parsed.filter(|time| time.year() >= 1970).map(|time| Self(time.to_utc()));
        time.ok_or_else(|| {
            format!("{} is not a time with a zone, such as 2027-01-31T09:30:00Z.", text::quoted(&given))
        })
    }
}

impl std::fmt::Display for Instant {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0.to_rfc3339_opts(chrono::SecondsFormat::Micros, true))
    }
}
