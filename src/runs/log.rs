//! A run's log: its results by hand, remarks, anomalies and changes, in the order of the audit trail.

use chrono::{DateTime, Utc};
use foldhash::HashMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;
use crate::graph::View;
use crate::projects::Access;
use crate::results::ResultId;
use crate::results::listing::{self, Row};
use crate::text;
use crate::web::{Listing, Paging};

#[derive(Serialize, ToSchema)]
pub struct LogEntry {
    pub number: i64,
    pub time: DateTime<Utc>,
    pub author: String,
    /// As in the audit trail, or `remark` or `anomaly`.
    pub action: String,
    /// A remark or an anomaly is Markdown.
    pub text: String,
    /// If it is one result by hand.
    pub result: Option<Row>,
}

impl LogEntry {
    pub fn is_note(&self) -> bool {
        ["remark", "anomaly"].contains(&self.action.as_str())
    }
}

/// Newest first, as of the graph's moment. Results by hand can be left out.
pub async fn entries(
    access: &Access,
    graph: &View,
    run: i32,
    with_results: bool,
    paging: &Paging,
) -> Result<Listing<LogEntry>> {
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let rows = sqlx::query!(
        r#"WITH own AS NOT MATERIALIZED (
               SELECT * FROM changes WHERE project_id = $1 AND item_id = $2 AND number <= $3 AND ($6 OR action <> 'results.record') AND lower(summary) LIKE ALL($8)
           )
           SELECT number AS "number!", time AS "time!", name, action AS "action!", summary AS "summary!", reason AS "reason!", text AS "text?", anomaly AS "anomaly?",
                  batch_id AS "batch?", range AS "range?", (SELECT count(*) FROM own) AS "total!",
                  array(SELECT target FROM links WHERE action = 'item.edit' AND (project_id, source, relation) = ($1, $2, $7) AND since = number) AS "added!",
                  array(SELECT target FROM links WHERE action = 'item.edit' AND (project_id, source, relation) = ($1, $2, $7) AND until = number) AS "removed!"
           FROM (SELECT * FROM own WHERE number < $4 ORDER BY number DESC LIMIT $5) entry JOIN users ON users.id = user_id
           LEFT JOIN comments ON (comments.project_id, comments.item_id, comments.change) = ($1, $2, number)
           LEFT JOIN LATERAL (
               SELECT batch_id, range FROM batches JOIN blocks ON (blocks.project_id, batch_id) = ($1, batches.id)
               WHERE action = 'results.record' AND batches.project_id = $1 AND change = number LIMIT 1
           ) result ON true ORDER BY number DESC"#,
        project,
        run,
        graph.moment.change,
        paging.after()?.unwrap_or(i64::MAX),
        paging.fetch(),
        with_results,
        super::CASES,
        &text::like_patterns(paging.words())
    );
    let rows = rows.fetch_all(&mut *db).await?;
    let ids: Vec<ResultId> = rows
        .iter()
        .filter_map(|row| Some(ResultId { batch: row.batch?, range: row.range?, slot: 1 }))
        .collect();
    let mut results: HashMap<i32, Row> =
        ids.iter().map(|id| id.batch).zip(listing::describe(db, project, graph, &ids).await?).collect();
    let listed = |verb: &str, cases: &[i32]| {
        let keys: Vec<&str> = cases.iter().filter_map(|case| Some(graph.item(*case)?.key)).collect();
        (!keys.is_empty()).then(|| format!("{verb} {}", text::cut_middle(&keys.join(", "), 1_000, " … ")))
    };
    let total = rows.first().map_or(0, |row| row.total);
    Ok(paging.keyset(rows, total, |row| row.number.to_string()).map(|row| {
        let parts = [
            Some(row.summary),
            listed("Added", &row.added),
            listed("Took out", &row.removed),
            Some(row.reason).filter(|reason| !reason.is_empty()),
        ];
        LogEntry {
            number: row.number,
            time: row.time,
            author: row.name,
            action: row
                .anomaly
                .map_or(row.action, |anomaly| if anomaly { "anomaly" } else { "remark" }.into()),
            text: row.text.unwrap_or_else(|| parts.into_iter().flatten().collect::<Vec<_>>().join(". ")),
            result: row.batch.and_then(|batch| results.remove(&batch)),
        }
    }))
}

/// The clock of an exploration runs from its first note until the run is closed.
pub async fn clock(
    db: &mut sqlx::PgConnection,
    project: i32,
    run: i32,
) -> Result<(Option<DateTime<Utc>>, Option<DateTime<Utc>>)> {
    let times = sqlx::query!(
        "SELECT min(time) FILTER (WHERE action = 'comment.add') AS began, max(time) FILTER (WHERE action = 'run.close') AS closed
         FROM changes WHERE project_id = $1 AND item_id = $2",
        project, run );
    Ok(times.map(|row| (row.began, row.closed)).fetch_one(db).await?)
}

/// The number of the last change that touched a run.
pub async fn last_change(access: &Access, run: i32) -> Result<i64> {
    let last = sqlx::query_scalar!(
        "SELECT max(number) FROM changes WHERE project_id = $1 AND item_id = $2",
        access.project_id(),
        run
    );
    Ok(last.fetch_one(access.pool()).await?.unwrap_or(0))
}
