//! The matrix as a file. A sheet has a line for each link, and for each requirement that has none.

use axum::response::{IntoResponse, Response};

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{LinkRow, Matrix, RequirementRow, VerdictFilter};
use crate::documents::model::{Block, Cell};
use crate::documents::paper::{self, Paper, Part, pdf};
use crate::documents::workbook;
use crate::error::{Error, Result};
use crate::items::Kind;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::web::{Paging, download};

const PDF_ROW_LIMIT: usize = 3_000;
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Export {
    /// A file has all rows, not a page.
    #[param(inline)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Format {
    Json,
    Csv,
    Xlsx,
    Pdf,
}

impl Export {
    /// The file, if one was asked for.
    pub async fn file(
        &self,
        access: &Access,
        scope: &ScopeQuery,
        matrix: &Matrix,
        filter: &VerdictFilter,
        paging: &Paging,
    ) -> Result<Option<Response>> {
        let Some(format) = self.format.filter(|format| *format != Format::Json) else { return Ok(None) };
        let (rows, environments) =
            (matrix.describe(access, &matrix.select(filter, paging)).await?, matrix.environments());
        let (content_type, bytes) = match format {
            Format::Pdf => ("application/pdf", pdf::render(&on_paper(access, scope, matrix, rows)?).await?),
            Format::Xlsx => {
                let write =
                    move || workbook::of_sheets([("Matrix", Box::new(sheet(&rows, &environments)) as _)]);
                (workbook::CONTENT_TYPE, access.app().compute(write).await?)
            }
            _ => (workbook::CSV_TYPE, workbook::csv(sheet(&rows, &environments))?),
        };
        Ok(Some(
            (download(&format!("{}-matrix.{format}", access.project().key), content_type, false), bytes)
                .into_response(),
        ))
    }
}

pub async fn whole_csv(access: &Access, matrix: &Matrix) -> Result<Vec<u8>> {
    workbook::csv(sheet(
        &matrix.describe(access, &Vec::from_iter(&matrix.rows)).await?,
        &matrix.environments(),
    ))
}

/// The header, and then the lines.
fn sheet(rows: &[RequirementRow], environments: &[String]) -> impl Iterator<Item = Vec<String>> {
    let header = COLUMNS
        .map(String::from)
        .into_iter()
        .chain(environments.iter().map(|name| format!("in {name}")))
        .collect();
    let links = rows.iter().flat_map(|row| {
        row.cases.iter().map(Some).chain(row.cases.is_empty().then_some(None)).map(move |link| (row, link))
    });
    [header].into_iter().chain(links.map(|(row, link)| {
        let verdict = |name| {
            link.and_then(|link| link.environments.get(name)).map(ToString::to_string).unwrap_or_default()
        };
        line(row, link).into_iter().chain(environments.iter().map(verdict)).collect()
    }))
}

/// Paper has a line for each requirement, with the reason for its verdict.
fn on_paper(
    access: &Access,
    scope: &ScopeQuery,
    matrix: &Matrix,
    rows: Vec<RequirementRow>,
) -> Result<Paper> {
    if rows.len() > PDF_ROW_LIMIT {
        return Err(Error::TooLarge(format!(
            "A PDF of the matrix holds at most {PDF_ROW_LIMIT} requirements. Narrow it, or export XLSX."
        )));
    }
    let named = [
        ("plan", &scope.plan),
        ("build", &scope.build),
        ("environment", &scope.environment),
        ("branch", &scope.branch),
        ("baseline", &scope.baseline),
    ];
    let named = named.into_iter().filter_map(|(what, name)| Some(format!(", {what} {}", name.as_ref()?)));
    let as_of = matrix.graph().moment.time.format("%-d %b %Y, %H:%M UTC");
    let mut paper = Paper {
        wide: true,
        ..Paper::new(
            access,
            "Traceability matrix",
            "Traceability matrix",
            &format!("As of {as_of}{}", named.collect::<String>()),
        )
    };
    paper.front = paper::block(
        access,
        &Block::Counts {
            caption: "Requirements in scope".into(),
            counts: matrix.summary,
            path: String::new(),
        },
    );
    let line = |row: RequirementRow| {
        let verdict = Cell::verdict(row.verdict);
        let cases = row.cases.iter().map(|case| case.key.as_str()).collect::<Vec<_>>().join(", ");
        [
            Cell::key(Kind::Requirement, &row.key),
            Cell::plain(row.title),
            verdict,
            Cell::plain(cases),
            Cell::reason(row.reason),
        ]
    };
    let table =
        Block::table("", &["Requirement", "Title", "Verdict", "Cases", "Why"], rows.into_iter().map(line));
    let body = table.iter().flat_map(|table| paper::block(access, table)).collect();
    paper.parts.push(Part { identity: paper.identity.clone(), kind: paper.kind.clone(), body });
    Ok(paper)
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
