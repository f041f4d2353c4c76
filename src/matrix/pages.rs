use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};

use super::cases::{CaseFilter, CaseRow, Cases, CellRow, Only};
use super::export::Export;
use super::strips::Strips;
use super::{LinkRow, Matrix, RequirementRow, VerdictFilter};
use crate::app::App;
use crate::builds;
use crate::error::Result;
use crate::incidents::{self, Brief};
use crate::items::diff::FieldDiff;
use crate::items::{Kind, Reference, keys, revisions};
use crate::projects::Access;
use crate::results::suite_errors::SuiteError;
use crate::verdicts::{ScopeQuery, Tally, Verdict};
use crate::web::{Frame, Here, Listing, Paging, Query, filters};

/// A requirement shows its worst cases, and leads to the rest.
const CASES_SHOWN: usize = 6;
/// With more environments than this, the table has no column for each.
const ENVIRONMENT_COLUMNS: usize = 5;

pub fn routes() -> Router<App> {
    Router::new().route("/matrix", get(by_requirement)).route("/matrix/cases", get(by_case))
}

/// The top of both pages: the scope, and what is worth a look in it.
struct Head {
    scope: ScopeQuery,
    time: DateTime<Utc>,
    warning: Option<String>,
    plan: Option<Reference>,
    plans: Vec<Reference>,
    builds: Vec<String>,
    environments: Vec<String>,
    suite_errors: Vec<SuiteError>,
    unlinked: usize,
    silent: usize,
    waivers: usize,
}

impl Head {
    fn is_chosen(&self, plan: &Reference) -> bool {
        self.plan.as_ref().is_some_and(|chosen| chosen.id == plan.id)
    }

    async fn new(access: &Access, matrix: &Matrix, cases: &Cases<'_>, scope: ScopeQuery) -> Result<Self> {
        let (graph, chosen) = (matrix.graph(), matrix.evaluation.scope.plan);
        let mut plans: Vec<Reference> = graph
            .all(Kind::Plan)
            .filter(|plan| !plan.archived || Some(plan.id) == chosen)
            .map(|plan| plan.reference())
            .collect();
        plans.sort_by_cached_key(|plan| keys::sort_key(&plan.key));
        Ok(Self {
            plan: plans.iter().find(|plan| Some(plan.id) == chosen).cloned(),
            time: graph.moment.time,
            warning: matrix.emptiness(&scope),
            builds: builds::recent_names(access).await?,
            environments: graph
                .environments()
                .filter(|environment| !environment.archived)
                .map(|environment| environment.name)
                .collect(),
            suite_errors: matrix.evaluation.suite_errors(access).await?,
            unlinked: cases.count(Only::Unlinked),
            silent: cases.count(Only::Silent),
            waivers: graph.waivers().filter(|waiver| graph.active(waiver.target.case).is_some()).count(),
            scope,
            plans,
        })
    }
}

#[derive(Template, WebTemplate)]
#[template(path = "matrix/requirements.html")]
struct RequirementsPage {
    frame: Frame,
    here: Here,
    head: Head,
    tally: Tally,
    rows: Listing<RequirementRow>,
    columns: Vec<String>,
    strips: Strips,
    incidents: Vec<std::sync::Arc<Brief>>,
    changes: SuspectChanges,
}

impl RequirementsPage {
    fn incidents_of(&self, case: &LinkRow) -> Vec<&std::sync::Arc<Brief>> {
        self.incidents.iter().filter(|incident| incident.case.as_ref() == Some(&case.key)).collect()
    }

    /// Whether a case has a line below it that says why.
    fn explains(&self, case: &LinkRow) -> bool {
        case.suspect || case.verdict != Verdict::Passed
    }

    /// How many lines of the table a requirement takes.
    fn lines(&self, row: &RequirementRow) -> usize {
        let of_cases: usize = row.shown().iter().map(|case| 1 + usize::from(self.explains(case))).sum();
        (of_cases + usize::from(row.cases.len() > CASES_SHOWN)).max(1)
    }
}

impl LinkRow {
    /// Whether the columns for environments already show its verdict.
    fn is_told_by_environments(&self) -> bool {
        self.environments.values().min() == Some(&self.verdict) || self.run.is_none()
    }
}

impl CaseRow {
    /// The cells that a row has room for, or else all the silent ones.
    fn worst_cells(&self, only_silent: bool) -> Vec<&CellRow> {
        let mut cells: Vec<&CellRow> =
            self.cells.iter().filter(|cell| !only_silent || cell.needs_attention()).collect();
        cells.sort_by_key(|cell| (cell.left_out.is_some(), cell.verdict));
        cells.truncate(if only_silent { cells.len() } else { CASES_SHOWN });
        cells
    }
}

impl RequirementRow {
    fn shown(&self) -> &[LinkRow] {
        &self.cases[..self.cases.len().min(CASES_SHOWN)]
    }
}

/// What has changed in requirements since their suspect links were made.
#[derive(Default)]
pub struct SuspectChanges(HashMap<(i32, i64), Vec<FieldDiff>>);

impl SuspectChanges {
    pub async fn load<'a>(
        access: &Access,
        matrix: &Matrix,
        links: impl IntoIterator<Item = (i32, &'a LinkRow)>,
    ) -> Result<Self> {
        let mut changes = Self::default();
        for (id, link) in links.into_iter().filter(|(_, link)| link.suspect).collect::<Vec<_>>() {
            if let Some(requirement) =
                matrix.graph().item(id).filter(|_| !changes.0.contains_key(&(id, link.since)))
            {
                let all = revisions::changes(
                    access,
                    Kind::Requirement,
                    id,
                    requirement.revision_at(link.since),
                    requirement.revision,
                )
                .await?;
                changes.0.insert(
                    (id, link.since),
                    all.into_iter().filter(|diff| ["title", "text"].contains(&diff.field)).collect(),
                );
            }
        }
        Ok(changes)
    }

    pub fn of(&self, requirement: &RequirementRow, link: &LinkRow) -> &[FieldDiff] {
        self.0.get(&(requirement.id, link.since)).map_or(&[], Vec::as_slice)
    }
}

async fn by_requirement(
    access: Access,
    here: Here,
    Query(scope): Query<ScopeQuery>,
    Query(filter): Query<VerdictFilter>,
    Query(export): Query<Export>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let matrix = Matrix::load(&access, &scope, paging.pinned_change()?).await?;
    if let Some(file) = export.file(&access, &scope, &matrix, &filter, &paging).await? {
        return Ok(file);
    }
    let rows = matrix.page(&access, &filter, &paging.or_limit(50)).await?;
    let links: Vec<(i32, &LinkRow)> =
        rows.items.iter().flat_map(|row| row.shown().iter().map(|link| (row.id, link))).collect();
    let cases: HashSet<i32> = links.iter().map(|(_, link)| link.id).collect();
    let page = RequirementsPage {
        frame: Frame::new(&access, "Traceability matrix", "/matrix"),
        head: Head::new(&access, &matrix, &Cases::of(&matrix), scope).await?,
        tally: matrix.summary,
        columns: Some(matrix.environments())
            .filter(|names| names.len() <= ENVIRONMENT_COLUMNS)
            .unwrap_or_default(),
        strips: Strips::load(&access, &matrix.evaluation.scope, &cases).await?,
        incidents: incidents::open(&access, matrix.graph().moment.change, Some(&Vec::from_iter(cases)))
            .await?,
        changes: SuspectChanges::load(&access, &matrix, links).await?,
        here,
        rows,
    };
    Ok(page.into_response())
}

#[derive(Template, WebTemplate)]
#[template(path = "matrix/cases.html")]
struct CasesPage {
    frame: Frame,
    here: Here,
    head: Head,
    tally: Tally,
    rows: Listing<CaseRow>,
    only_silent: bool,
}

async fn by_case(
    access: Access,
    here: Here,
    Query(scope): Query<ScopeQuery>,
    Query(verdict): Query<VerdictFilter>,
    Query(filter): Query<CaseFilter>,
    Query(paging): Query<Paging>,
) -> Result<CasesPage> {
    let matrix = Matrix::load(&access, &scope, paging.pinned_change()?).await?;
    let cases = Cases::of(&matrix);
    Ok(CasesPage {
        frame: Frame::new(&access, "Traceability matrix, by case", "/matrix"),
        head: Head::new(&access, &matrix, &cases, scope).await?,
        tally: cases.tally(),
        rows: cases.page(&access, &verdict, &filter, &paging).await?,
        only_silent: filter.only == Some(Only::Silent),
        here,
    })
}
