//! The causes that have an incident.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::changes::Change;
use crate::comments::{self, NewComment};
use crate::error::Result;
use crate::items::{Kind, store};
use crate::kinds::Status;
use crate::{links, text};

#[derive(Serialize, ToSchema)]
#[schema(as = KnownIncident)]
pub struct Known {
    pub key: String,
    pub title: String,
    pub status: String,
    /// Whether it was thought to be fixed, so that seeing it again reopens it.
    pub reopens: bool,
    #[serde(skip)]
    id: i32,
    /// Whether a return has been noted since it was last saved, and if so whether within a day.
    #[serde(skip)]
    noted: Option<bool>,
}

pub async fn find(db: &mut PgConnection, project: i32, causes: &[i64]) -> Result<HashMap<i64, Known>> {
    if causes.is_empty() {
        return Ok(HashMap::default());
    }
    let found = sqlx::query!(
        r#"SELECT cause, item.id, key, title, coalesce(content->>'status', 'new') AS "status!",
                  (SELECT time > now() - interval '1 day' FROM changes WHERE project_id = $1 AND number = noted AND noted > changed) AS noted
           FROM known_causes, LATERAL (SELECT * FROM items WHERE project_id = $1 AND id = incident_id LIMIT 1) item,
                LATERAL (SELECT content FROM revisions WHERE (project_id, item_id, number) = ($1, item.id, revision) LIMIT 1) newest
           WHERE known_causes.project_id = $1 AND cause = ANY($2) AND NOT archived"#,
        project,
        causes
    );
    let known = found.fetch_all(db).await?.into_iter().map(|row| {
        let reopens = Status::is_thought_fixed(&row.status);
        (
            row.cause,
            Known {
                key: row.key,
                title: row.title,
                status: row.status,
                reopens,
                id: row.id,
                noted: row.noted,
            },
        )
    });
    Ok(known.collect())
}

/// Makes an incident that of the causes for which a case, or one variant of it, failed in a run.
pub async fn adopt(
    change: &mut Change<'_>,
    incident: i32,
    run: &str,
    case: &str,
    variant: &str,
) -> Result<()> {
    if run.is_empty() || case.is_empty() {
        return Ok(());
    }
    let graph = change.graph().await?;
    let case = graph.find(Kind::Case, case).map(|case| case.id);
    let mut tests = graph.stored_tests(|of| Some(of) == case);
    tests.retain(|test| variant.is_empty() || *graph.test(*test).1.variant == *variant);
    sqlx::query!(
        "INSERT INTO known_causes SELECT DISTINCT $1::integer, cause, $2::integer
         FROM batches JOIN failures ON (failures.project_id, batch_id) = ($1, id), unnest(tests, causes) AS failed (test, cause)
         WHERE batches.project_id = $1 AND run_id = (SELECT id FROM items WHERE project_id = $1 AND folded_key = $3)
           AND withdrawn_since IS NULL AND test = ANY($4)
         ON CONFLICT (project_id, cause) DO UPDATE SET incident_id = $2, noted = 0",
        change.project_id(),
        incident,
        text::fold(run),
        &tests
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Links a run to the incidents of its failures' causes. So that an outage does not bury its incident, that
/// happens once a day, and a comment tells its watchers once after each time that it is saved.
pub async fn note_returns(
    change: &mut Change<'_>,
    run: i32,
    run_key: &str,
    failures: &BTreeMap<i64, usize>,
) -> Result<()> {
    let project = change.project_id();
    let mut returned: BTreeMap<i32, (Known, usize)> = BTreeMap::new();
    for (cause, known) in find(change.db(), project, &Vec::from_iter(failures.keys().copied())).await? {
        returned.entry(known.id).or_insert((known, 0)).1 += failures[&cause];
    }
    for (known, count) in returned.into_values().filter(|(known, _)| known.noted != Some(true)) {
        links::store::make(change, links::RELATED, &[(known.id.min(run), known.id.max(run))]).await?;
        sqlx::query!(
            "UPDATE known_causes SET noted = $3 WHERE project_id = $1 AND incident_id = $2",
            project,
            known.id,
            change.number()
        )
        .execute(change.db())
        .await?;
        if known.noted.is_none() {
            let path = change.access().path(&Kind::Run.path(run_key));
            let text = format!(
                "Its cause has returned in [{run_key}]({path}#causes), with {}.",
                text::counted(count, "failure")
            );
            let incident = store::get(project, change.db(), Some(Kind::Incident), &known.key).await?;
            comments::add_within(change, &incident, &NewComment { text, anomaly: false }).await?;
        }
    }
    Ok(())
}
