//! What waits for each person.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use crate::documents::model::{Block, Cell};
use crate::error::Result;
use crate::insights::rows::{Among, Facet};
use crate::insights::{Inquiry, Panel};
use crate::items::Kind;
use crate::text::{self, counted};

#[derive(Default, Serialize)]
struct Load {
    person: String,
    tests: i64,
    seconds: i64,
    /// The one with most of them.
    #[serde(skip)]
    run: Option<String>,
    incidents: usize,
}

/// Assignments have no history, so a view of the past has none.
pub async fn panel(inquiry: &Inquiry<'_>) -> Result<Option<Panel>> {
    let (records, cycle) = (&inquiry.records, &inquiry.figures.cycle);
    if records.is_past() {
        return Ok(None);
    }
    let waiting = sqlx::query!(
        r#"SELECT assignee, key, plan_id, lines AS "lines!", seconds AS "seconds!" FROM (
               SELECT assignee, run_id, count(*) AS lines, sum(estimate_s) AS seconds FROM run_lines WHERE project_id = $1 AND outcome IS NULL GROUP BY 1, 2
           ) waiting, LATERAL (SELECT closed, plan_id FROM runs WHERE project_id = $1 AND id = run_id LIMIT 1) run,
           LATERAL (SELECT key, archived FROM items WHERE project_id = $1 AND id = run_id LIMIT 1) item
           WHERE NOT closed AND NOT archived ORDER BY lines DESC, run_id"#,
        records.access.project_id()
    );
    let mut loads: BTreeMap<Option<i32>, Load> = BTreeMap::new();
    for row in waiting
        .fetch_all(records.access.pool())
        .await?
        .into_iter()
        .filter(|row| cycle.span.takes_plan(row.plan_id))
    {
        let load = loads.entry(row.assignee).or_default();
        (load.tests, load.seconds) = (load.tests + row.lines, load.seconds + row.seconds);
        load.run.get_or_insert(row.key);
    }
    cycle.open().for_each(|incident| loads.entry(incident.assignee).or_default().incidents += 1);
    loads
        .iter_mut()
        .for_each(|(id, load)| load.person = id.map_or("Nobody", |id| records.glossary.name(id)).into());
    let mut loads = Vec::from_iter(loads);
    loads.sort_by_key(|(id, load)| (id.is_none(), Reverse((load.seconds, load.tests, load.incidents))));
    let rows = loads.iter().map(|(id, load)| {
        [
            Cell::plain(&load.person),
            load.run.as_ref().map_or(Cell::plain(""), |run| Cell::link(load.tests, Kind::Run.path(run))),
            Cell::optional((load.seconds > 0).then(|| text::rough_duration(load.seconds))),
            inquiry.count(
                load.incidents,
                Among::Open,
                &[(Facet::Assignee, &id.map(|id| id.to_string()).unwrap_or_default())],
            ),
        ]
    });
    let (tests, seconds) =
        loads.iter().fold((0, 0), |(tests, seconds), (_, load)| (tests + load.tests, seconds + load.seconds));
    let sentence = match tests {
        0 => "No test waits in an open run.".into(),
        _ => format!(
            "{} waiting in open runs, for about {}.",
            counted(tests as usize, "test"),
            text::rough_duration(seconds)
        ),
    };
    let assumptions = "A test's time is its case's estimate, or else its last timed result. Cases that are in no run are not counted.";
    let panel = Panel::new("workload", "Workload", assumptions, "/runs".into()).says(sentence);
    let figures = json!({"people": Vec::from_iter(loads.iter().map(|(_, load)| load))});
    Ok(Some(panel.with(figures).shows(Block::table(
        "",
        &["Person", "Tests to run", "Time", "Open incidents"],
        rows,
    ))))
}
