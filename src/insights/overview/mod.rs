//! Whether the release is ready, what stands in the way, and when it will be.

mod blockers;
mod builds;
mod changes;
mod execution;
mod grid;
mod incidents;
mod workload;

use serde_json::json;

pub use builds::PastTallies;

use super::panel::percent;
use super::{Inquiry, Panel, growth};
use crate::documents::derived::plan::criteria_table;
use crate::documents::derived::schedule;
use crate::documents::model::Block;
use crate::error::Result;
use crate::gate::Gate;
use crate::items::Kind;
use crate::text::counted;

pub async fn panels(inquiry: &Inquiry<'_>) -> Result<Vec<Panel>> {
    let gate = inquiry.figures.gate(&inquiry.scope)?;
    let across_builds = async {
        let builds = builds::Builds::load(inquiry).await?;
        tokio::try_join!(changes::panel(inquiry, &builds), builds::panel(inquiry, &builds))
    };
    let ((changes, trend), grid, blockers, workload, milestones) = tokio::try_join!(
        across_builds,
        grid::panel(inquiry),
        blockers::panel(inquiry, &gate),
        workload::panel(inquiry),
        milestones(inquiry)
    )?;
    let panels = [
        Some(readiness(inquiry, &gate)),
        Some(changes),
        blockers,
        Some(requirements(inquiry)),
        Some(trend),
        Some(growth::brief(inquiry)?),
        Some(execution::panel(inquiry)),
        Some(incidents::flow(inquiry)),
        Some(grid),
        Some(incidents::ages(inquiry)),
        workload,
        Some(milestones.full_width()),
    ];
    Ok(panels.into_iter().flatten().collect())
}

fn readiness(inquiry: &Inquiry, gate: &Gate) -> Panel {
    let assumptions = "These are the plan's exit criteria, or the usual ones if it has none. One that lacks data is not met.";
    let verdict = gate.verdict();
    let (title, met) = verdict.split_once(": ").unwrap_or_default();
    let panel = Panel::new("readiness", title, assumptions, inquiry.scope.path("/matrix"));
    Panel { state: Some(gate.state()), width: 7, ..panel }
        .says(met)
        .with(json!(gate))
        .shows(criteria_table("", &gate.criteria))
}

fn requirements(inquiry: &Inquiry) -> Panel {
    let (requirements, cases, path) =
        (inquiry.matrix.summary, inquiry.figures.cases, inquiry.scope.path("/matrix"));
    let assumptions = "A requirement is verified when all its cases have passed as they now stand, in every environment that the plan names.";
    let total = requirements.total();
    let (sentence, counts) = match total {
        0 => (format!("There are none yet. {}", Kind::Requirement.spec().purpose), None),
        _ => (
            format!(
                "{} of {} verified, and {} have a case.",
                requirements.passed,
                counted(total, "requirement"),
                percent(total - requirements.uncovered, total)
            ),
            Some(Block::Counts { caption: String::new(), counts: requirements, path: path.clone() }),
        ),
    };
    let by_case =
        Block::Counts { caption: "Cases".into(), counts: cases, path: inquiry.scope.path("/matrix/cases") };
    Panel::new("requirements", "Requirements", assumptions, path)
        .says(sentence)
        .with(json!({"requirements": requirements, "cases": cases}))
        .shows(counts)
        .shows((cases.total() > 0).then_some(by_case))
        .full_width()
}

async fn milestones(inquiry: &Inquiry<'_>) -> Result<Panel> {
    let all = schedule::milestones(&inquiry.records, &inquiry.matrix).await?;
    let (reached, overdue) = (
        all.iter().filter(|one| one.actual.is_some()).count(),
        all.iter().filter(|one| one.actual.is_none() && one.days_late > 0).count(),
    );
    let sentence = match inquiry.plan() {
        None => "Milestones belong to a plan.".into(),
        Some(_) if all.is_empty() => "The plan has no milestones.".into(),
        Some(_) => format!("{reached} of {} reached, and {overdue} overdue.", all.len()),
    };
    let path = inquiry.matrix.plan().map_or("/plans".into(), |plan| Kind::Plan.path(plan.key));
    Ok(Panel::new(
        "milestones",
        "Milestones",
        "A milestone is reached on the day typed in the plan, or when its event happens.",
        path,
    )
    .says(sentence)
    .with(json!({"total": all.len(), "reached": reached, "overdue": overdue}))
    .shows(schedule::table("", &all)))
}
