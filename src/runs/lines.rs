//! A run's lines: one for each case, or for each of its variants, with who is to run it and how it stands.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};

use super::entering::Entered;
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::graph::{Outline, View};
use crate::items::{Glossary, store};
use crate::projects::Access;
use crate::results::{Outcome, blocks};
use crate::text;
use crate::web::{Listing, Paging};

const LINE_LIMIT: usize = 200_000;

pub struct Line {
    pub case: i32,
    pub variant: String,
    pub joined: i64,
    pub estimate_s: i32,
    pub assignee: Option<i32>,
    outcome: Option<i16>,
    pub attempt: i32,
}

impl Line {
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome.map(|stored| blocks::outcome_of(stored as u8))
    }

    /// As addresses and forms name it: its case's key, and after a space its variant.
    pub fn name(&self, graph: &View) -> String {
        format!("{} {}", graph.item(self.case).map_or("", |case| case.key), self.variant)
            .trim_end()
            .to_owned()
    }
}

/// In their order: all of a run's lines, or one case's.
pub async fn load(db: &mut PgConnection, project: i32, run: i32, case: Option<i32>) -> Result<Vec<Line>> {
    let lines = sqlx::query_as!(
        Line,
        r#"SELECT case_id AS "case", variant, joined, estimate_s, assignee, outcome, attempt FROM run_lines
           WHERE project_id = $1 AND run_id = $2 AND ($3::integer IS NULL OR case_id = $3) ORDER BY place"#,
        project,
        run,
        case
    );
    Ok(lines.fetch_all(db).await?)
}

/// The time that each of these cases took when it was last timed by hand, in milliseconds.
pub async fn timings(db: &mut PgConnection, project: i32, cases: &[i32]) -> Result<HashMap<i32, i32>> {
    let timed = sqlx::query!(
        r#"SELECT wanted AS "case!", duration_ms AS "ms!" FROM unnest($2::integer[]) AS wanted, LATERAL (
               SELECT duration_ms FROM run_lines WHERE project_id = $1 AND case_id = wanted AND duration_ms IS NOT NULL ORDER BY run_id DESC LIMIT 1
           ) last"#,
        project,
        cases
    );
    Ok(timed.map(|row| (row.case, row.ms)).fetch_all(db).await?.into_iter().collect())
}

/// For one line: the case's own estimate, or else its last timing, or else a minute for each step and two besides.
pub fn estimate_s(outline: &Outline, timed_ms: Option<&i32>) -> i32 {
    let script = outline.script();
    script
        .minutes
        .map(|minutes| (minutes * 60.0).round() as i32)
        .or(timed_ms.map(|ms| ms / 1_000 + 1))
        .unwrap_or(60 * (script.steps as i32 + 2))
}

/// Works a run's lines out again from its links and results: all of them, or `only` one case's.
pub async fn follow(change: &mut Change<'_>, run: i32, only: Option<i32>) -> Result<()> {
    let (project, number, graph) = (change.project_id(), change.number(), change.graph().await?);
    let mut results: HashMap<i32, BTreeMap<&str, (i32, Outcome)>> = HashMap::default();
    let batches = match only {
        None => blocks::of_run(change.db(), project, run, Some(true), number).await?,
        Some(case) => {
            blocks::holding(change.db(), project, run, &graph.stored_tests(|of| of == case), number).await?
        }
    };
    for (stamp, result) in batches
        .iter()
        .flat_map(|loaded| loaded.batch.results.iter().map(|result| (&loaded.batch.stamp, result)))
    {
        let test = graph.test(result.test).1;
        if only.is_none_or(|only| only == test.case) && stamp.by_hand {
            results.entry(test.case).or_default().insert(&test.variant, (stamp.attempt, result.outcome));
        }
    }
    let mut cases = super::cases(change.db(), project, run, only).await?;
    // A case that has been taken out of the run keeps the lines that have results.
    let listed: foldhash::HashSet<i32> = cases.iter().map(|(case, _)| *case).collect();
    cases.extend(results.keys().filter(|case| !listed.contains(case)).map(|case| (*case, number)));
    let item = if only.is_none() { store::load(project, change.db(), &[run]).await?.pop() } else { None };
    let order: HashMap<&str, usize> =
        item.iter().flat_map(|item| item.content.texts("cases")).zip(0..).collect();
    cases.sort_by_cached_key(|(case, joined)| {
        (
            graph.item(*case).and_then(|case| order.get(case.key).copied()).unwrap_or(usize::MAX),
            *joined,
            *case,
        )
    });
    let timed =
        timings(change.db(), project, &cases.iter().map(|(case, _)| *case).collect::<Vec<_>>()).await?;
    let mut lines = Vec::new();
    for (case, joined) in cases.iter().filter_map(|(case, joined)| Some((graph.item(*case)?, *joined))) {
        let (outline, mut done) = (case.outline_at(joined), results.remove(&case.id).unwrap_or_default());
        let mut variants: Vec<&str> =
            outline.script().rows.iter().map(String::as_str).filter(|_| listed.contains(&case.id)).collect();
        variants
            .extend(done.keys().filter(|variant| !variants.contains(variant)).copied().collect::<Vec<_>>());
        variants.extend(variants.is_empty().then_some(""));
        lines.extend(variants.into_iter().map(|variant| {
            (case.id, variant, joined, estimate_s(outline, timed.get(&case.id)), done.remove(variant))
        }));
    }
    if lines.len() > LINE_LIMIT {
        return Err(Error::field(
            "cases",
            format!(
                "With their data sets these make {} lines, and a run has at most {LINE_LIMIT}.",
                lines.len()
            ),
        ));
    }
    sqlx::query!(
        "WITH new AS (
             SELECT * FROM unnest($4::integer[], $5::text[], $6::bigint[], $7::integer[], $8::smallint[], $9::integer[])
             WITH ORDINALITY AS new (case_id, variant, joined, estimate_s, outcome, attempt, place)
         ), old AS (SELECT case_id, variant, place, assignee FROM run_lines WHERE project_id = $1 AND run_id = $2 AND ($3::integer IS NULL OR case_id = $3)),
         gone AS (
             DELETE FROM run_lines WHERE project_id = $1 AND run_id = $2 AND ($3::integer IS NULL OR case_id = $3)
               AND (case_id, variant) IN (SELECT case_id, variant FROM old EXCEPT SELECT case_id, variant FROM new)
         )
         INSERT INTO run_lines AS line (project_id, run_id, case_id, variant, joined, estimate_s, outcome, attempt, place, assignee)
         SELECT $1, $2, case_id, variant, joined, estimate_s, outcome, attempt,
                place + CASE WHEN $3 IS NULL THEN 0 ELSE coalesce((SELECT min(place) - 1 FROM old), (SELECT max(place) FROM run_lines WHERE project_id = $1 AND run_id = $2), 0) END,
                CASE WHEN $3 IS NOT NULL THEN (SELECT min(assignee) FROM old) END FROM new
         ON CONFLICT (project_id, run_id, case_id, variant) DO UPDATE SET joined = excluded.joined, outcome = excluded.outcome, attempt = excluded.attempt,
             place = excluded.place, duration_ms = CASE WHEN line.attempt = excluded.attempt THEN line.duration_ms END
         WHERE (line.joined, line.attempt, line.place) <> (excluded.joined, excluded.attempt, excluded.place)",
        project,
        run,
        only,
        &lines.iter().map(|line| line.0).collect::<Vec<_>>(),
        &lines.iter().map(|line| line.1).collect::<Vec<_>>() as _,
        &lines.iter().map(|line| line.2).collect::<Vec<_>>(),
        &lines.iter().map(|line| line.3).collect::<Vec<_>>(),
        &lines.iter().map(|line| line.4.map(|(_, outcome)| outcome as i16)).collect::<Vec<_>>() as _,
        &lines.iter().map(|line| line.4.map_or(0, |(attempt, _)| attempt)).collect::<Vec<_>>()
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Notes new results on these cases and variants. A variant that is new takes the place of a case's plain line, if that has none.
pub async fn mark(change: &mut Change<'_>, run: i32, all: &[Entered]) -> Result<()> {
    sqlx::query!(
        "WITH new AS (SELECT * FROM unnest($3::integer[], $4::text[], $5::smallint[], $6::integer[], $7::integer[]) AS new (case_id, variant, outcome, attempt, duration_ms)),
         gone AS (
             DELETE FROM run_lines WHERE project_id = $1 AND run_id = $2 AND variant = '' AND outcome IS NULL
               AND case_id IN (SELECT case_id FROM new GROUP BY case_id HAVING min(variant) <> '')
         )
         INSERT INTO run_lines SELECT $1, $2, new.case_id, new.variant, place, joined, estimate_s, assignee, new.outcome, new.attempt, new.duration_ms
         FROM new, LATERAL (SELECT * FROM run_lines WHERE project_id = $1 AND run_id = $2 AND case_id = new.case_id LIMIT 1) sibling
         ON CONFLICT (project_id, run_id, case_id, variant) DO UPDATE SET outcome = excluded.outcome, attempt = excluded.attempt, duration_ms = excluded.duration_ms",
        change.project_id(),
        run,
        &all.iter().map(|one| one.case).collect::<Vec<_>>(),
        &all.iter().map(|one| one.variant.as_str()).collect::<Vec<_>>() as _,
        &all.iter().map(|one| one.outcome as i16).collect::<Vec<_>>(),
        &all.iter().map(|one| one.attempt).collect::<Vec<_>>(),
        &all.iter().map(|one| one.duration_ms).collect::<Vec<_>>() as _
    )
    .execute(change.db())
    .await?;
    Ok(())
}

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LineFilter {
    /// A member's email, `me` or `none`.
    pub assignee: Option<String>,
    /// An outcome, or `not_run`. `failed` includes errors.
    pub outcome: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Shown {
    /// Its case's key, and after a space its variant.
    pub line: String,
    pub case: String,
    pub title: String,
    pub variant: String,
    pub outcome: Option<Outcome>,
    /// An email.
    pub assignee: Option<String>,
    pub estimate_s: i32,
    #[serde(skip)]
    pub tester: String,
}

impl Shown {
    pub fn estimate(&self) -> String {
        text::rough_duration(self.estimate_s.into())
    }
}

/// A run's lines that pass a filter, with what it takes to show them.
pub struct Lines {
    pub all: Vec<Line>,
    pub graph: View,
    pub glossary: Glossary,
}

impl Lines {
    pub async fn of(access: &Access, run: i32, filter: &LineFilter) -> Result<Self> {
        let mut all = load(&mut *access.connection().await?, access.project_id(), run, None).await?;
        let (graph, glossary) = (crate::graph::now(access).await?, Glossary::of(access).await?);
        if let Some(given) = &filter.assignee {
            let wanted = if given == "none" { None } else { Some(glossary.member("assignee", given)?.id) };
            all.retain(|line| line.assignee == wanted);
        }
        if let Some(given) = &filter.outcome {
            let wanted =
                (given != "not_run").then(|| serde_json::from_value::<Outcome>(given.as_str().into()));
            let wanted = wanted.transpose().map_err(|_| {
                Error::field("outcome", format!("{} is not an outcome, or not_run.", text::quoted(given)))
            })?;
            all.retain(|line| {
                line.outcome() == wanted
                    || wanted == Some(Outcome::Failed) && line.outcome() == Some(Outcome::Error)
            });
        }
        Ok(Self { all, graph, glossary })
    }

    pub fn page(&self, paging: &Paging) -> Result<Listing<Shown>> {
        let searched = |line: &&Line| {
            format!(
                "{} {}",
                line.name(&self.graph),
                self.graph.item(line.case).map_or("", |case| &case.outline.title)
            )
        };
        Ok(paging.slice(self.all.iter().collect(), searched)?.map(|line| self.show(line)))
    }

    pub fn show(&self, line: &Line) -> Shown {
        let (case, person) = (
            self.graph.item(line.case),
            self.glossary.people.iter().find(|person| Some(person.id) == line.assignee),
        );
        Shown {
            line: line.name(&self.graph),
            case: case.map_or("", |case| case.key).into(),
            title: case.map_or("", |case| &case.outline.title).into(),
            variant: line.variant.clone(),
            outcome: line.outcome(),
            assignee: person.map(|person| person.email.clone()),
            tester: person.map(|person| person.name.clone()).unwrap_or_default(),
            estimate_s: line.estimate_s,
        }
    }
}

/// The lines that these name, where a key alone names its case's line without a variant, or else all its
/// lines. With none named, those with no result.
pub fn named(graph: &View, all: Vec<Line>, names: Option<&[String]>) -> Result<Vec<Line>> {
    let Some(names) = names else {
        return Ok(all
            .into_iter()
            .filter(|line| line.outcome.is_none() && graph.active(line.case).is_some())
            .collect());
    };
    let mut known: HashMap<(i32, Option<&str>), bool> = all
        .iter()
        .flat_map(|line| [((line.case, None), false), ((line.case, Some(line.variant.as_str())), false)])
        .collect();
    for name in names {
        let (key, variant) =
            name.trim().split_once(' ').map_or((name.trim(), None), |(key, variant)| (key, Some(variant)));
        let case = graph.find(crate::items::Kind::Case, key).map_or(0, |case| case.id);
        let variant = variant.or(known.contains_key(&(case, Some(""))).then_some(""));
        *known
            .get_mut(&(case, variant))
            .ok_or_else(|| Error::field("lines", format!("{} is not in this run.", text::quoted(name))))? =
            true;
    }
    let wanted: Vec<bool> = all
        .iter()
        .map(|line| known[&(line.case, None)] || known[&(line.case, Some(line.variant.as_str()))])
        .collect();
    Ok(all.into_iter().zip(wanted).filter_map(|(line, wanted)| wanted.then_some(line)).collect())
}
