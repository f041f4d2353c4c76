//! A project's first page.

use std::collections::HashMap;

use askama::Template;
use askama_web::WebTemplate;

use super::Access;
use crate::error::Result;
use crate::imports;
use crate::incidents::{self, Brief};
use crate::items::{Item, Kind};
use crate::lists::{ListQuery, Listed};
use crate::matrix::cases::Cases;
use crate::matrix::{Matrix, RequirementRow};
use crate::results::suite_errors::SuiteError;
use crate::runs::{Progress, progress};
use crate::verdicts::{ScopeQuery, Tally, Verdict};
use crate::web::{Frame, Paging, filters};

const SHOWN: usize = 6;

#[derive(Template, WebTemplate)]
#[template(path = "projects/overview.html")]
pub struct OverviewPage {
    frame: Frame,
    requirements: Tally,
    cases: Tally,
    worst: Vec<RequirementRow>,
    suite_errors: Vec<SuiteError>,
    runs: Vec<Item>,
    progress: HashMap<i32, Progress>,
    incidents: Vec<Brief>,
    command: String,
}

pub async fn page(access: Access) -> Result<OverviewPage> {
    let matrix = Matrix::load(&access, &ScopeQuery::default(), None).await?;
    let mut worst: Vec<_> =
        matrix.rows.iter().filter(|row| !row.heading && row.verdict != Some(Verdict::Passed)).collect();
    worst.sort_by_key(|row| row.verdict);
    worst.truncate(SHOWN);
    let listed = Listed::of(&access, Kind::Run).await?;
    let runs = listed.items(&listed.page(&ListQuery::default(), &Paging::first(SHOWN)).await?.items).await?;
    Ok(OverviewPage {
        frame: Frame::new(&access, "Overview", ""),
        requirements: matrix.summary,
        cases: Cases::of(&matrix).tally(),
        worst: matrix.describe(&access, &worst).await?,
        suite_errors: matrix.evaluation.suite_errors(&access).await?,
        progress: progress::stored(&access, &runs.iter().map(|run| run.id).collect::<Vec<_>>()).await?,
        incidents: incidents::open(&access, matrix.graph().moment.change, None).await?,
        command: imports::pages::curl_command(&access),
        runs,
    })
}
