//! When testing can stop.

mod dependability;
pub mod growth;
mod remaining;

use serde_json::json;

use super::rows::{Among, Facet};
use super::{Inquiry, Panel};
use crate::charts::{Chart, Layout, Mark, Point};
use crate::documents::derived::plan::criteria_table;
use crate::documents::model::Block;
use crate::error::Result;
use crate::gate::{Finding, Measure};
use crate::text::{self, counted};

pub async fn panels(inquiry: &Inquiry<'_>) -> Result<Vec<Panel>> {
    let five = inquiry.figures.stop_criteria(&inquiry.scope)?;
    let [.., detection_rate, fault_seeding] = &five[..] else { return Ok(vec![]) };
    Ok(vec![
        criteria(inquiry, &five),
        growth::whole(inquiry)?,
        detection(inquiry, detection_rate),
        dependability::random_tests(inquiry).await?,
        remaining::seeding(inquiry, fault_seeding)?,
        remaining::teams(inquiry)?,
        dependability::availability(inquiry)?.full_width(),
    ])
}

fn criteria(inquiry: &Inquiry, five: &[Finding]) -> Panel {
    let assumptions = "Each takes its limit from the plan's exit criteria, where it is one of them. The predicted number of defects is \
        the mean of the last three released plans of this level, scaled by their size. Running out of time is not evidence.";
    let (cycle, met) = (&inquiry.figures.cycle, five.iter().filter(|finding| finding.met).count());
    let (found, waiting) = (cycle.caught().count(), cycle.unconfirmed().count());
    let hours = cycle.hours(crate::kinds::Activity::Testing);
    let since = cycle.span.start.map(|start| format!(" since {}", text::day(start))).unwrap_or_default();
    let waiting_words = (waiting > 0)
        .then(|| format!(" {} not yet confirmed, and not counted.", counted(waiting, "incident")));
    Panel::new("criteria", "The five stop criteria", assumptions, inquiry.rows(Among::Caught, &[]))
        .says(format!("{met} of 5 met. Testing has found {} in {} hours{since}.{}", counted(found, "defect"), text::figure(hours), waiting_words.unwrap_or_default()))
        .with(json!({"criteria": five, "defects": found, "unconfirmed": waiting, "hours": hours, "since": cycle.span.start}))
        .shows(criteria_table("", five))
        .full_width()
}

fn detection(inquiry: &Inquiry, finding: &Finding) -> Panel {
    let assumptions = "New confirmed defects, over the hours of testing in the same period. A period without testing has no rate. \
        A low rate means little if the testing only repeats what has passed before.";
    let (title, goal) = ("Detection rate", inquiry.figures.goal(Measure::DetectionRate));
    let periods = inquiry.figures.cycle.periods(goal.severity, goal.period_days());
    let points = periods.iter().map(|period| {
        Point::new(
            period.last.format("%-d %b"),
            inquiry.rows(Among::Failures, &[(Facet::Found, &format!("{}..{}", period.first, period.last))]),
        )
    });
    let chart = Chart::new(title, "Period ending", Layout::Columns, points)
        .with(
            "Defects an hour",
            Mark::Block,
            "accent",
            periods.iter().map(|period| period.rate.map(text::rounded)),
        )
        .with("Threshold", Mark::Dashes, "failed", periods.iter().map(|_| goal.limit))
        .with("Defects", Mark::Note, "ink", periods.iter().map(|period| period.defects as f64))
        .with("Hours", Mark::Note, "ink", periods.iter().map(|period| text::rounded(period.hours)));
    let panel = Panel::new("detection", title, assumptions, inquiry.rows(Among::Failures, &[]))
        .says(format!(
            "Defects an hour in the latest periods: {}. The goal: {}.",
            finding.actual,
            text::fold(&finding.name)
        ))
        .with(json!({"threshold": goal.limit, "periods": periods}))
        .shows(Block::plot(chart).filter(|_| periods.iter().any(|period| period.rate.is_some())));
    Panel { state: Some(finding.state), ..panel }
}
