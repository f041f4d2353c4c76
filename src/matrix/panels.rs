//! The evidence on a requirement's page and on a case's.

use std::collections::BTreeSet;

use askama::Template;

use super::cases::{CaseFilter, CaseRow, Cases};
use super::pages::SuspectChanges;
use super::{Matrix, RequirementRow, VerdictFilter};
use crate::error::Result;
use crate::graph::View;
use crate::items::{Item, Kind, Reference};
use crate::projects::Access;
use crate::verdicts::{Evaluation, Scope, ScopeQuery};
use crate::waivers::{self, Granted, Subject};
use crate::web::{Frame, Paging, filters};

const CASES_SHOWN: usize = 100;

#[derive(Template)]
#[template(path = "matrix/requirement_panel.html")]
struct RequirementPanel {
    frame: Frame,
    row: RequirementRow,
    unshown: usize,
    changes: SuspectChanges,
}

#[derive(Template)]
#[template(path = "matrix/case_panel.html")]
struct CasePanel {
    frame: Frame,
    row: CaseRow,
    /// Each with whether its link is suspect.
    verifies: Vec<(Reference, bool)>,
    waivers: Vec<Granted>,
    /// What can be waived.
    subjects: Vec<Subject>,
}

/// Markup, which is empty for other kinds and for archived items.
pub async fn render(access: &Access, item: &Item) -> Result<String> {
    let panel = match item.kind {
        Kind::Requirement if !item.archived => {
            requirement(access, item.id).await?.map(|panel| panel.render())
        }
        Kind::Case if !item.archived => case(access, item.id).await?.map(|panel| panel.render()),
        _ => None,
    };
    Ok(panel.transpose()?.unwrap_or_default())
}

async fn requirement(access: &Access, id: i32) -> Result<Option<RequirementPanel>> {
    let matrix = Matrix::below(access, id).await?;
    let Some(mut row) = matrix.describe(access, &Vec::from_iter(matrix.rows.first())).await?.pop() else {
        return Ok(None);
    };
    let unshown = row.cases.len().saturating_sub(CASES_SHOWN);
    row.cases.truncate(CASES_SHOWN);
    let changes =
        SuspectChanges::load(access, &matrix, row.cases.iter().map(|link| (id, link)).collect::<Vec<_>>())
            .await?;
    Ok(Some(RequirementPanel { frame: Frame::new(access, "", ""), row, unshown, changes }))
}

async fn case(access: &Access, id: i32) -> Result<Option<CasePanel>> {
    let only = [id].into_iter().collect();
    let evaluation =
        Evaluation::of(access, Scope::resolve(access, &ScopeQuery::default(), None).await?, Some(&only))
            .await?;
    let mut page = Cases::among(&evaluation, &only)
        .page(access, &VerdictFilter::default(), &CaseFilter::default(), &Paging::default())
        .await?;
    let graph = &evaluation.scope.graph;
    let verifies =
        graph.verified_by(id).map(|(requirement, link)| (requirement.reference(), link.suspect)).collect();
    let waivers = waivers::list(access, graph, |waiver| waiver.target.case == id).await?;
    Ok(page.items.pop().map(|row| CasePanel {
        frame: Frame::new(access, "", ""),
        subjects: subjects(graph, &row),
        row,
        verifies,
        waivers,
    }))
}

/// The whole case, each environment, and each variant everywhere and in each of its environments.
fn subjects(graph: &View, row: &CaseRow) -> Vec<Subject> {
    let environments = graph
        .environments()
        .filter(|environment| !environment.archived)
        .map(|environment| (Some(environment.name), None));
    let variants = row.cells.iter().filter(|cell| cell.variant.is_some());
    let variants = variants
        .flat_map(|cell| [(None, cell.variant.clone()), (cell.environment.clone(), cell.variant.clone())]);
    let all: BTreeSet<_> = [(None, None)].into_iter().chain(environments).chain(variants).collect();
    all.into_iter()
        .map(|(environment, variant)| Subject { case: row.key.clone(), environment, variant })
        .collect()
}
