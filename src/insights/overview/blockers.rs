//! What keeps the exit criteria from being met, riskiest first.

use foldhash::{HashMap, HashSet};
use serde_json::json;

use crate::documents::model::{Block, Cell, Style};
use crate::error::Result;
use crate::gate::{Criterion, Gate, Measure, State};
use crate::incidents::Brief;
use crate::insights::{Inquiry, Panel};
use crate::items::glossary::person_id;
use crate::items::{Item, Kind};
use crate::kinds::Priority;
use crate::matrix::cases::Cases;
use crate::results::suite_errors::SuiteError;
use crate::text::{self, counted};
use crate::verdicts::Verdict;
use crate::verdicts::explain::Explainer;
use crate::verdicts::tree::{self, Row};

const ASSUMPTIONS: &str = "These are the items behind the unmet criteria, by severity or priority and then by how bad their verdict is. \
    A case that is listed through its requirement is not listed again. The owner is the assignee of the open incident, \
    or else the case's owner, or else whoever last wrote the item.";
/// What has no grade may be anything, so it is taken as high.
const UNGRADED: u8 = Priority::High as u8;

enum Blocker<'a> {
    Incident(&'a Brief),
    Suite(&'a SuiteError),
    Requirement(&'a Row),
    Case(i32),
}

/// Whether a criterion is held back by a requirement, or by a case, with this verdict.
fn holds_back(criterion: &Criterion, kind: Kind, verdict: Verdict) -> bool {
    use Measure::*;
    match (criterion.kind, kind) {
        (Some(RequirementsPassed), Kind::Requirement) | (Some(CasesPassed), Kind::Case) => {
            verdict != Verdict::Passed
        }
        (Some(RequirementsTested), Kind::Requirement) => {
            !matches!(verdict, Verdict::Passed | Verdict::Failed)
        }
        (Some(NoStaleEvidence), _) => verdict == Verdict::Stale,
        (Some(NoFailedCases), Kind::Case) => verdict <= Verdict::Blocked,
        (Some(CasesRun), Kind::Case) => matches!(verdict, Verdict::NotRun | Verdict::Blocked),
        (Some(PassRate), Kind::Case) => !matches!(verdict, Verdict::Passed | Verdict::NotRun),
        _ => false,
    }
}

/// Each with its grade, from 0 for critical, and its verdict.
fn ranked<'a>(inquiry: &'a Inquiry, gate: &Gate) -> Vec<(u8, Verdict, Blocker<'a>)> {
    let (matrix, graph) = (&inquiry.matrix, &inquiry.records.graph);
    let unmet = || {
        gate.criteria.iter().filter(|finding| finding.state == State::Unmet).map(|finding| &finding.criterion)
    };
    let of = |kind| unmet().filter(move |criterion| criterion.kind == Some(kind));
    let grade = |priority: Option<Priority>| priority.map_or(UNGRADED, |priority| priority as u8);
    let incidents = inquiry.figures.cycle.open().filter(|incident| {
        of(Measure::OpenIncidents).any(|criterion| criterion.takes_severity(incident.severity))
    });
    let mut all = Vec::from_iter(incidents.map(|incident| {
        (
            incident.severity.map_or(UNGRADED, |severity| severity as u8),
            Verdict::Failed,
            Blocker::Incident(incident),
        )
    }));
    let suites = inquiry.figures.suite_errors.iter().filter(|_| of(Measure::NoSuiteErrors).next().is_some());
    all.extend(suites.map(|error| (UNGRADED, Verdict::Failed, Blocker::Suite(error))));
    let mut listed = HashSet::default();
    for row in matrix.rows.iter().filter(|row| !row.heading) {
        let Some((verdict, priority)) = row.verdict.zip(graph.item(row.id).map(|item| item.outline.priority))
        else {
            continue;
        };
        if unmet().any(|criterion| {
            criterion.takes_priority(priority) && holds_back(criterion, Kind::Requirement, verdict)
        }) {
            all.push((grade(priority), verdict, Blocker::Requirement(row)));
            listed.extend(deciding_case(row));
        }
    }
    let mut cases = Cases::of(matrix).all().to_vec();
    cases.retain(|(case, judged)| {
        !listed.contains(&case.id)
            && unmet().any(|criterion| holds_back(criterion, Kind::Case, judged.verdict))
    });
    cases.sort_by_key(|(case, _)| case.id);
    // A case with no priority of its own matters as much as the requirements that it verifies.
    let mut inherited: HashMap<i32, u8> = HashMap::default();
    for (row, link) in matrix.rows.iter().flat_map(|row| row.links.iter().map(move |link| (row, link))) {
        let own = grade(graph.item(row.id).and_then(|item| item.outline.priority));
        inherited.entry(link.verification.case).and_modify(|known| *known = own.min(*known)).or_insert(own);
    }
    all.extend(cases.into_iter().map(|(case, judged)| {
        let grade = case.outline.priority.map(|own| own as u8).or(inherited.get(&case.id).copied());
        (grade.unwrap_or(UNGRADED), judged.verdict, Blocker::Case(case.id))
    }));
    all.sort_by_key(|(grade, verdict, _)| (*grade, *verdict));
    all
}

fn deciding_case(row: &Row) -> Option<i32> {
    row.links.iter().find(|link| Some(link.verdict) == row.verdict).map(|link| link.verification.case)
}

pub async fn panel(inquiry: &Inquiry<'_>, gate: &Gate) -> Result<Option<Panel>> {
    let (records, mut all) = (&inquiry.records, ranked(inquiry, gate));
    let total = all.len();
    all.truncate(records.limit);
    let (mut ids, mut cases) = (Vec::new(), HashSet::default());
    for (.., blocker) in &all {
        match blocker {
            Blocker::Requirement(row) => {
                ids.extend([row.id].into_iter().chain(deciding_case(row)));
                cases.extend(tree::linked_cases([*row]));
            }
            Blocker::Case(id) => {
                ids.push(*id);
                cases.insert(*id);
            }
            _ => {}
        }
    }
    let items: HashMap<i32, Item> =
        records.items(&ids).await?.into_iter().map(|item| (item.id, item)).collect();
    let explainer = Explainer::new(records.access, &inquiry.matrix.evaluation, &cases).await?;
    let mut assignees: HashMap<&str, i32> = HashMap::default();
    for (case, assignee) in
        inquiry.figures.cycle.open().filter_map(|incident| incident.case.as_deref().zip(incident.assignee))
    {
        assignees.entry(case).or_insert(assignee);
    }
    let person = |id: Option<i32>| Cell::plain(id.map_or("Nobody", |id| records.glossary.name(id)));
    let of_item = |id: i32, case: Option<i32>, verdict, reason| {
        let (item, case) = (items.get(&id)?, case.and_then(|case| items.get(&case)));
        let named = case
            .and_then(|case| assignees.get(&*case.key).copied().or(person_id(case.content.text("owner"))));
        let owner = if named.is_some() || item.automated { person(named) } else { Cell::plain(&item.author) };
        let priority = Cell::label(Some(item.content.text("priority")));
        Some([
            Cell::new(Style::Status, verdict),
            Cell::item(item),
            Cell::brief(item.title()),
            priority,
            Cell::reason(reason),
            owner,
        ])
    };
    let rows = all.iter().filter_map(|(_, verdict, blocker)| match blocker {
        Blocker::Incident(incident) => Some([
            Cell::new(Style::Status, "incident"),
            Cell::key(Kind::Incident, &incident.key),
            Cell::brief(&incident.title),
            Cell::label(incident.severity),
            Cell::plain(format!(
                "{}, and found on {}.",
                text::label(&incident.status.to_string()),
                text::day(incident.found())
            )),
            person(incident.assignee),
        ]),
        Blocker::Suite(error) => Some([
            Cell::new(Style::Status, "error"),
            Cell::key(Kind::Run, &error.run),
            Cell::brief(&error.suite),
            Cell::plain(""),
            Cell::brief(&error.message),
            person(None),
        ]),
        Blocker::Requirement(row) => {
            of_item(row.id, deciding_case(row), verdict, explainer.requirement(&inquiry.matrix.rows, row))
        }
        Blocker::Case(id) => of_item(*id, Some(*id), verdict, explainer.case(*id)),
    });
    let table = Block::table("", &["State", "Item", "Title", "Risk", "Why", "Owner"], rows);
    Ok(table.map(|table| {
        Panel::new("blockers", "What stands in the way", ASSUMPTIONS, inquiry.alone("blockers"))
            .says(format!("{}, the riskiest first.", counted(total, "item")))
            .with(json!({"count": total}))
            .shows(table.out_of(total, inquiry.alone("blockers")))
            .full_width()
    }))
}
