use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use utoipa::ToSchema;

use super::{ATTEMPTS, CASE, COMMENT, OUTCOME, REVISION, RUN, VALUES, VARIANT};
use crate::cases::{self, StepResult};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::formats::items::sheets;
use crate::graph::Seen;
use crate::items::revisions;
use crate::projects::{Access, Role};
use crate::results::Outcome;
use crate::runs::by_hand::{self, Recording};
use crate::runs::entering::{self, Entered};
use crate::runs::lines::{self, Line};
use crate::{runs, text};

#[derive(Serialize, ToSchema)]
pub struct SheetRecorded {
    pub recorded: usize,
    /// Rows whose line has got a result since the sheet was made, which stands.
    pub left_alone: usize,
    pub warnings: Vec<String>,
}

/// A row in which something was filled in.
struct Row {
    place: String,
    run: String,
    case: String,
    variant: String,
    revision: String,
    attempts: String,
    outcome: String,
    values: String,
    comment: String,
}

fn filled_rows(content: &[u8]) -> Result<Vec<Row>> {
    let (mut rows, mut has_header) = (vec![], false);
    for grid in sheets::grids(content)?.1 {
        let column = |cells: &[String], name| cells.iter().position(|cell| text::same(cell.trim(), name));
        let mut lines = grid
            .rows
            .iter()
            .skip_while(|(_, cells)| column(cells, CASE).and(column(cells, OUTCOME)).is_none());
        let Some((_, header)) = lines.next() else { continue };
        has_header = true;
        let columns = [RUN, CASE, VARIANT, REVISION, ATTEMPTS, OUTCOME, VALUES, COMMENT]
            .map(|name| column(header, name));
        let all = lines.map(|(number, cells)| {
            let [run, case, mut variant, revision, attempts, outcome, values, comment] =
                columns.map(|column| {
                    column.and_then(|column| cells.get(column)).map_or("", |cell| cell.trim()).to_owned()
                });
            sheets::unguard(&mut variant);
            let place = sheets::place(&grid.name, *number);
            Row { place, run, case, variant, revision, attempts, outcome, values, comment }
        });
        rows.extend(
            all.filter(|row| [&row.outcome, &row.values, &row.comment].iter().any(|cell| !cell.is_empty())),
        );
    }
    if has_header {
        Ok(rows)
    } else {
        Err(Error::Invalid(format!("This is no run sheet: it has no header with “{CASE}” and “{OUTCOME}”.")))
    }
}

fn outcome(given: &str) -> Result<Option<Outcome>> {
    Ok(Some(match text::fold(given).as_str() {
        "" | "not run" | "untested" => return Ok(None),
        "passed" | "pass" | "p" | "ok" => Outcome::Passed,
        "failed" | "fail" | "f" | "nok" => Outcome::Failed,
        "blocked" | "block" | "b" => Outcome::Blocked,
        "skipped" | "skip" | "s" | "n/a" => Outcome::Skipped,
        "error" => Outcome::Error,
        _ => {
            return Err(Error::field(
                OUTCOME,
                format!("{} is not passed, failed, blocked or skipped.", text::quoted(given)),
            ));
        }
    }))
}

fn whole_number(name: &str, given: &str) -> Result<Option<i32>> {
    (!given.is_empty())
        .then(|| given.parse())
        .transpose()
        .map_err(|_| Error::field(name, format!("{} is not a whole number.", text::quoted(given))))
}

/// All or nothing.
pub async fn record(access: &Access, run: &str, content: Arc<[u8]>) -> Result<SheetRecorded> {
    access.require(Role::Tester)?;
    let rows = access.app().compute(move || filled_rows(&content)).await?;
    let mut change = Change::begin(access, Role::Tester).await?;
    let (graph, (key, run)) = (change.graph().await?, runs::open(&mut change, run).await?);
    let name = super::name(access, &key);
    let mut of_case: HashMap<i32, Vec<Line>> = HashMap::default();
    for line in lines::load(change.db(), access.project_id(), run.id, None).await? {
        of_case.entry(line.case).or_default().push(line);
    }
    let (mut done, mut all, mut seen) =
        (SheetRecorded { recorded: 0, left_alone: 0, warnings: vec![] }, vec![], HashSet::default());
    for row in rows {
        let taken = async {
            if !row.run.is_empty() && !text::same(&row.run, &name) {
                return Err(Error::field(
                    RUN,
                    format!("This row is of {}, not of {name}.", text::quoted(&row.run)),
                ));
            }
            let case = by_hand::active_case(&graph, &row.case)?;
            let own = of_case
                .get(&case.id)
                .ok_or_else(|| Error::field(CASE, format!("{} is not in {key}.", case.key)))?;
            let Some(entered) = enter(&mut change, case, own, &row).await? else {
                done.warnings.push(format!("{}: It has no outcome, so its comment was left out.", row.place));
                return Ok(());
            };
            if !seen.insert((case.id, text::fold(&entered.variant))) {
                return Err(Error::field(CASE, format!("An earlier row has a result for {} too.", case.key)));
            }
            let known = whole_number(ATTEMPTS, &row.attempts)?.unwrap_or(0);
            // Only a failure or a block replaces a result that the sheet did not know of.
            match own
                .iter()
                .find(|line| line.variant == entered.variant && line.attempt > known)
                .and_then(Line::outcome)
            {
                Some(since) if !entered.outcome.is_bad() || since <= entered.outcome => {
                    done.left_alone += 1;
                    let warning = || {
                        format!(
                            "{}: {} has been recorded as {since} since the sheet was made. That stands, and this row was left out.",
                            row.place, case.key
                        )
                    };
                    done.warnings.extend((since != entered.outcome || !row.comment.is_empty()).then(warning));
                }
                _ => all.push(entered),
            }
            Ok(())
        };
        taken.await.map_err(|error| match error {
            Error::InvalidField { detail, .. } => {
                Error::Invalid(format!("{}: {detail} Nothing was recorded.", row.place))
            }
            other => other,
        })?;
    }
    done.recorded = all.len();
    if !all.is_empty() {
        entering::store(&mut change, &graph, &run, &all).await?;
        change
            .commit(Entry::on(
                run.id,
                "results.record_many",
                format!("Recorded {} from a sheet in {key}", text::counted(all.len(), "line")),
            ))
            .await?;
    }
    Ok(done)
}

async fn enter(change: &mut Change<'_>, case: Seen<'_>, own: &[Line], row: &Row) -> Result<Option<Entered>> {
    let (outcome, revision, mut steps) =
        (outcome(&row.outcome)?, whole_number(REVISION, &row.revision)?, vec![]);
    if !row.values.is_empty() {
        let (project, followed) = (
            change.project_id(),
            revision.unwrap_or(case.revision_at(own[0].joined)).clamp(1, case.revision),
        );
        let script =
            cases::script(&revisions::read(change.db(), project, case.id, followed).await?.typed()?, "");
        let mut values = row.values.split([';', '\n']).map(str::trim);
        for step in script {
            let given =
                step.is_measurement().then(|| values.next()).flatten().filter(|given| !given.is_empty());
            steps.push(StepResult { value: given.map(number).transpose()?, ..StepResult::default() });
        }
        if values.any(|given| !given.is_empty()) {
            return Err(Error::field(
                VALUES,
                format!("There are more values than {} has measurements.", case.key),
            ));
        }
    } else if outcome.is_none() {
        return Ok(None);
    }
    let recording = Recording {
        outcome,
        revision,
        steps,
        variant: Some(row.variant.clone()),
        comment: Some(row.comment.clone()),
        ..Recording::default()
    };
    entering::enter(change, case, own, recording).await.map(Some)
}

/// A comma is a decimal mark, unless it could as well set thousands apart.
fn number(given: &str) -> Result<f64> {
    if given
        .split_once(',')
        .is_some_and(|(whole, part)| part.len() == 3 && !whole.trim_start_matches(['-', '0']).is_empty())
    {
        return Err(Error::field(
            VALUES,
            format!(
                "The comma in {} could mark decimals or thousands. Write it with a point, or with neither.",
                text::quoted(given)
            ),
        ));
    }
    given.replace(',', ".").parse().map_err(|_| {
        Error::field(VALUES, format!("{} is not a number. Put `;` between values.", text::quoted(given)))
    })
}
