//! Testing that was timed: results by hand, and explorations. CI's time is never effort.

use chrono::{NaiveDate, NaiveTime};

use super::Effort;
use crate::changes::Change;
use crate::error::Result;
use crate::items::{Kind, store};
use crate::kinds::{Activity, Run};
use crate::projects::Access;

/// A clock that was left running must not pass for hours of testing that found nothing.
const LONGEST_RESULT_MS: i64 = 2 * 60 * 60 * 1_000;
const LONGEST_EXPLORATION_MINUTES: f64 = 120.0;

/// One run's on one day.
pub struct Timed {
    pub day: NaiveDate,
    pub run: String,
    pub plan_id: Option<i32>,
    pub hours: f64,
}

/// From a day on, as of a change. Archived runs and withdrawn results are left out.
pub async fn since(access: &Access, day: Option<NaiveDate>, change: i64) -> Result<Vec<Timed>> {
    let timed = sqlx::query_as!(
        Timed,
        r#"SELECT day AS "day!", hours AS "hours!", (SELECT key FROM items WHERE project_id = $1 AND id = run_id) AS "run!",
                  (SELECT plan_id FROM runs WHERE project_id = $1 AND id = run_id) FROM (
               SELECT (executed_at AT TIME ZONE 'UTC')::date AS day, run_id, sum(least(duration_ms, size * $4::bigint))::float8 / 3600000 AS hours
               FROM batches WHERE project_id = $1 AND by_hand AND duration_ms > 0 AND executed_at >= $2 AND change <= $3
                 AND (size > 1 OR id NOT IN (SELECT batch_id FROM withdrawals WHERE project_id = $1 AND since <= $3)) GROUP BY 1, 2
               UNION ALL
               SELECT day, run_id, hours FROM efforts WHERE project_id = $1 AND run_id IS NOT NULL
                 AND day >= ($2 AT TIME ZONE 'UTC')::date AND since <= $3 AND (until IS NULL OR until > $3)
           ) timed
           WHERE NOT EXISTS (SELECT FROM archivals WHERE (project_id, subject, id) = ($1, 'item', run_id) AND since <= $3 AND (until IS NULL OR until > $3))
           ORDER BY day DESC, run_id DESC"#,
        access.project_id(),
        day.unwrap_or_default().and_time(NaiveTime::MIN).and_utc(),
        change,
        LONGEST_RESULT_MS
    );
    Ok(timed.fetch_all(access.pool()).await?)
}

/// Notes an exploration's time as its run is closed: from its first note, up to its time box, less its
/// timed results, which count by themselves.
pub async fn close_exploration(change: &mut Change<'_>, key: &str) -> Result<()> {
    let project = change.project_id();
    let item = store::get(project, change.db(), Some(Kind::Run), key).await?;
    let run: Run = item.content.typed()?;
    if run.charter.is_empty() {
        return Ok(());
    }
    let (Some(began), _) = crate::runs::log::clock(change.db(), project, item.id).await? else {
        return Ok(());
    };
    let counted = sqlx::query_scalar!(
        r#"WITH replaced AS (UPDATE efforts SET until = $3 WHERE project_id = $1 AND run_id = $2 AND until IS NULL)
           SELECT coalesce(sum(duration_ms), 0)::float8 AS "ms!" FROM batches WHERE project_id = $1 AND run_id = $2 AND by_hand"#,
        project,
        item.id,
        change.number()
    );
    let counted = counted.fetch_one(change.db()).await? / 60_000.0;
    let elapsed = (change.began() - began).as_seconds_f64() / 60.0;
    let minutes = elapsed.min(run.time_box.unwrap_or(LONGEST_EXPLORATION_MINUTES)) - counted;
    if minutes > 0.0 {
        let effort = Effort::of(began.date_naive(), Activity::Testing, minutes / 60.0);
        super::store(change, &effort, Some(item.id)).await?;
    }
    Ok(())
}
