//! A plan's milestones, with the days on which they were reached.

use chrono::{DateTime, NaiveDate, Utc};

use super::Blocks;
use crate::documents::Records;
use crate::documents::model::{Block, Cell};
use crate::error::Result;
use crate::graph::Seen;
use crate::items::Kind;
use crate::kinds::{Event, Milestone};
use crate::matrix::Matrix;
use crate::results::lanes;
use crate::text::counted;
use crate::{approvals, transmittals};

pub struct Reached {
    milestone: Milestone,
    pub actual: Option<NaiveDate>,
    /// Up to today, if it has not been reached.
    pub days_late: usize,
}

impl Reached {
    /// Signing a summary reaches such a milestone, so the summary does not call it overdue.
    pub fn awaits_a_summary(&self) -> bool {
        self.actual.is_none() && self.milestone.event == Some(Event::SummaryApproved)
    }
}

/// Those of the matrix's plan.
pub async fn milestones(records: &Records<'_>, matrix: &Matrix) -> Result<Vec<Reached>> {
    let Some(plan) = matrix.plan() else { return Ok(vec![]) };
    let mut reached = Vec::new();
    for milestone in plan.plan.iter().flat_map(|plan| &plan.milestones) {
        let actual = match (milestone.actual, milestone.event) {
            (None, Some(event)) => {
                happened(records, matrix, &plan, event).await?.map(|time| time.date_naive())
            }
            (typed, _) => typed,
        };
        let until = actual.unwrap_or(records.graph.moment.time.date_naive());
        let days_late = milestone.planned.map_or(0, |planned| (until - planned).num_days().max(0) as usize);
        reached.push(Reached { milestone: milestone.clone(), actual, days_late });
    }
    Ok(reached)
}

/// When it first did.
async fn happened(
    records: &Records<'_>,
    matrix: &Matrix,
    plan: &Seen<'_>,
    event: Event,
) -> Result<Option<DateTime<Utc>>> {
    let (access, change) = (records.access, records.change());
    let under_plan = async |kind| -> Result<Vec<i32>> {
        Ok(records.referrers(kind, "plan", &[plan.id]).await?.iter().map(|item| item.id).collect())
    };
    match event {
        Event::PlanApproved => approvals::first_approval(access, &[plan.id], change).await,
        Event::SummaryApproved => {
            approvals::first_approval(access, &under_plan(Kind::Summary).await?, change).await
        }
        Event::ItemsAccepted => {
            let all = transmittals::acceptances(records, &under_plan(Kind::Transmittal).await?).await?;
            Ok(all.first().map(|first| first.time))
        }
        Event::TestingBegan => {
            lanes::first_result(access, &matrix.evaluation.scope.lanes, plan.created()..=change).await
        }
    }
}

pub fn table<'a>(caption: &str, milestones: impl IntoIterator<Item = &'a Reached>) -> Option<Block> {
    let rows = milestones.into_iter().map(|Reached { milestone, actual, days_late }| {
        let standing = match (actual, days_late) {
            (Some(_), 0) => "Reached".into(),
            (None, 0) => "To come".into(),
            (Some(_), days) => format!("{} late", counted(*days, "day")),
            (None, days) => format!("{} overdue", counted(*days, "day")),
        };
        let name = if milestone.name.is_empty() {
            Cell::label(milestone.event)
        } else {
            Cell::plain(&milestone.name)
        };
        [
            Cell::day(milestone.planned),
            name,
            Cell::day(*actual),
            Cell::plain(standing),
            Cell::plain(&milestone.owner),
            if *days_late > 0 { super::why(&milestone.reason) } else { Cell::plain("") },
        ]
    });
    Block::table(caption, &["Planned", "Milestone", "Actual", "State", "Owner", "Why it is late"], rows)
}

pub async fn blocks(records: &Records<'_>, matrix: &Matrix) -> Result<Blocks> {
    let Some(plan) = matrix.plan() else { return Ok(vec![]) };
    let began = happened(records, matrix, &plan, Event::TestingBegan).await?;
    let testing = began.zip(matrix.evaluation.stamps.last()).map(|(began, newest)| {
        let [began, newest] =
            [began, newest.executed.date_time()].map(|time| Cell::day(Some(time.date_naive())).text);
        Block::sentence(format!(
            "Testing under this plan began on {began}, and its newest result is of {newest}."
        ))
    });
    Ok(vec![table("Milestones", &milestones(records, matrix).await?), testing])
}
