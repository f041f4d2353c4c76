//! Requirements by environment.

use serde_json::json;

use crate::documents::model::Cell;
use crate::error::Result;
use crate::insights::{Inquiry, Panel};
use crate::items::Kind;
use crate::matrix::Matrix;
use crate::text::counted;
use crate::verdicts::{ScopeQuery, Verdict};
use crate::web::pages::query;

/// As many as fit beside other panels, and alone.
const ENVIRONMENTS: [usize; 2] = [6, 50];

/// None where it was not run because the plan does not ask for any of its cases there.
fn verdict(matrix: &Matrix, place: usize) -> Option<Verdict> {
    let (row, scope) = (&matrix.rows[place], &matrix.evaluation.scope);
    let is_spared = |case| scope.graph.item(case).is_some_and(|case| scope.spares(&case.outline.tags));
    let is_unasked =
        row.worst_child.is_none() && row.links.iter().all(|link| is_spared(link.verification.case));
    row.verdict.filter(|verdict| *verdict != Verdict::NotRun || !is_unasked)
}

pub async fn panel(inquiry: &Inquiry<'_>) -> Result<Panel> {
    let assumptions = "Each column is the matrix of that environment alone, and is empty where the plan asks for nothing. \
        Requirements that differ between environments come first, then the worst.";
    let panel =
        Panel::new("environments", "Requirements by environment", assumptions, inquiry.alone("environments"))
            .full_width();
    let mut names = inquiry.matrix.environments();
    let (all_names, total) = (names.len(), inquiry.matrix.summary.total());
    if names.is_empty() || total == 0 {
        return Ok(panel.says("This takes requirements, and results that name their environment."));
    }
    names.truncate(ENVIRONMENTS[usize::from(inquiry.question.panel.is_some())]);
    let scopes = Vec::from_iter(
        names.iter().map(|name| ScopeQuery { environment: Some(name.clone()), ..inquiry.scope.clone() }),
    );
    // Every matrix of a plan has the same rows.
    let columns = inquiry.matrices(scopes.clone(), false).await?;
    let rows =
        inquiry.matrix.rows.iter().enumerate().filter(|(_, row)| !row.heading).filter_map(|(place, row)| {
            let verdicts = Vec::from_iter(columns.iter().map(|matrix| verdict(matrix, place)));
            let (worst, best) =
                (verdicts.iter().flatten().min().copied(), verdicts.iter().flatten().max().copied());
            Some(((worst == best, worst), inquiry.records.graph.item(row.id)?, verdicts))
        });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|(order, ..)| *order);
    let differing = rows.partition_point(|((is_same, _), ..)| !is_same);
    let cells = rows.iter().map(|(_, requirement, verdicts)| {
        let found = query([("q", requirement.key)]);
        let cells = scopes.iter().zip(verdicts).map(|(scope, verdict)| Cell {
            path: verdict.map(|_| scope.filtered("/matrix", &found)),
            ..Cell::verdict(*verdict)
        });
        Vec::from_iter(
            [Cell::key(Kind::Requirement, requirement.key), Cell::brief(&requirement.outline.title)]
                .into_iter()
                .chain(cells),
        )
    });
    let header = Vec::from_iter(["Requirement", "Title"].into_iter().chain(names.iter().map(String::as_str)));
    let tallies = || names.iter().zip(columns.iter().map(|matrix| matrix.summary));
    let verified =
        Vec::from_iter(tallies().map(|(name, tally)| format!("{} in {name}", tally.passed))).join(", ");
    let hidden = if all_names > names.len() {
        format!(" These are the first {} of {all_names} environments.", names.len())
    } else {
        String::new()
    };
    Ok(panel
        .says(format!("Of {}, verified: {verified}. The environments disagree on {differing}.{hidden}", counted(total, "requirement")))
        .with(json!({"differing": differing, "environments": serde_json::Map::from_iter(tallies().map(|(name, tally)| (name.clone(), json!(tally))))}))
        .shows(inquiry.records.table("", &header, cells, inquiry.alone("environments"))))
}
