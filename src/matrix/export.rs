//! The matrix as CSV: a line for each link, and for each requirement that has none.

use std::borrow::Cow;

use axum::response::{IntoResponse, Response};

use super::{LinkRow, Matrix, RequirementRow, VerdictFilter};
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Paging, download};

const COLUMNS: [&str; 12] = [
    "key",
    "title",
    "parent",
    "heading",
    "priority",
    "verdict",
    "case",
    "case_title",
    "case_verdict",
    "suspect",
    "run",
    "reason",
];
/// Without it, Excel reads UTF-8 as a legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub async fn csv(
    access: &Access,
    matrix: &Matrix,
    filter: &VerdictFilter,
    paging: &Paging,
) -> Result<Response> {
    let environments = matrix.environments();
    let mut writer = csv::Writer::from_writer(Vec::from(BYTE_ORDER_MARK));
    writer.write_record(
        COLUMNS.map(String::from).into_iter().chain(environments.iter().map(|name| format!("in {name}"))),
    )?;
    for row in matrix.describe(access, &matrix.select(filter, paging)).await? {
        for link in row.cases.iter().map(Some).chain(row.cases.is_empty().then_some(None)) {
            let verdicts = environments.iter().map(|name| {
                link.and_then(|link| link.environments.get(name)).map(ToString::to_string).unwrap_or_default()
            });
            writer.write_record(
                line(&row, link).into_iter().chain(verdicts).map(|cell| as_text(&cell).into_owned()),
            )?;
        }
    }
    let bytes = writer.into_inner().map_err(|error| error.into_error())?;
    Ok((download(&format!("{}-matrix.csv", access.project().key), "text/csv; charset=utf-8", false), bytes)
        .into_response())
}

fn line(row: &RequirementRow, link: Option<&LinkRow>) -> [String; COLUMNS.len()] {
    let of_link = |part: fn(&LinkRow) -> String| link.map(part).unwrap_or_default();
    [
        row.key.clone(),
        row.title.clone(),
        row.parent.clone().unwrap_or_default(),
        row.heading.to_string(),
        row.priority.clone().unwrap_or_default(),
        row.verdict.map(|verdict| verdict.to_string()).unwrap_or_default(),
        of_link(|link| link.key.clone()),
        of_link(|link| link.title.clone()),
        of_link(|link| link.verdict.to_string()),
        of_link(|link| link.suspect.to_string()),
        of_link(|link| link.run.clone().unwrap_or_default()),
        link.map_or(&row.reason, |link| &link.reason).to_string(),
    ]
}

/// A spreadsheet would take a cell that starts with one of these for a formula.
fn as_text(cell: &str) -> Cow<'_, str> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}").into() } else { cell.into() }
}
