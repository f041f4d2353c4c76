//! What the work has come to: earned value, the cost of quality, and the hours behind them.

use chrono::NaiveDate;
use serde_json::json;

use super::{Inquiry, Panel};
use crate::charts::{Chart, Layout, Mark, Point};
use crate::documents::model::{Block, Cell, Fact};
use crate::items::Kind;
use crate::kinds::{Activity, Task};
use crate::text::{self, figure};

const CATEGORIES: [(&str, &[Activity]); 4] = [
    ("prevention", &[Activity::Planning, Activity::Training]),
    ("appraisal", &[Activity::Reviewing, Activity::Testing]),
    ("internal_failure", &[Activity::Rework]),
    ("external_failure", &[Activity::Support]),
];

pub fn panels(inquiry: &Inquiry) -> Vec<Panel> {
    vec![earned_value(inquiry), cost_of_quality(inquiry), hours(inquiry)]
}

fn sum(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.fold(0.0, |sum, number| sum + number)
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    Some(part / whole).filter(|ratio| ratio.is_finite())
}

/// How much of a task should be finished by the end of a day: evenly from its start, or else all when it is due.
fn scheduled(task: &Task, day: NaiveDate) -> Option<f64> {
    let (start, due) = (task.start.or(task.due)?, task.due?);
    Some((((day - start).num_days() + 1) as f64 / ((due - start).num_days() + 1) as f64).clamp(0.0, 1.0))
}

fn earned_value(inquiry: &Inquiry) -> Panel {
    let assumptions = "All is in hours. A task earns its budget as it is reported done, and is planned evenly from its start to its due day. \
        The actual cost is the hours entered against tasks, and all testing. The forecast assumes that the cost index holds.";
    let panel =
        Panel::new("earned_value", "Earned value", assumptions, inquiry.scope.path("/efforts")).full_width();
    let (cycle, plan) = (&inquiry.figures.cycle, inquiry.matrix.plan().map(|plan| plan.id));
    let tasks = Vec::from_iter(
        inquiry.plan().iter().flat_map(|plan| &plan.tasks).filter_map(|task| Some((task, task.hours?))),
    );
    if tasks.is_empty() {
        return panel.says("This takes a plan whose tasks have hours.");
    }
    let tasks = Vec::from_iter(tasks.into_iter().map(|(task, budget)| {
        let own = || {
            cycle
                .entered
                .iter()
                .filter(|effort| effort.plan_id == plan && text::same(&effort.task, &task.name()))
        };
        let done = own().find_map(|effort| effort.done).unwrap_or(0.0);
        (
            task,
            budget,
            scheduled(task, inquiry.today()).map(|share| share * budget),
            budget * done / 100.0,
            sum(own().map(|effort| effort.hours)),
        )
    }));
    let (budget, earned) = (sum(tasks.iter().map(|task| task.1)), sum(tasks.iter().map(|task| task.3)));
    // A task with no due day would earn without ever being planned, and so hide a delay.
    let planned: Option<f64> = tasks.iter().map(|task| task.2).sum();
    let on_tasks = cycle.entered.iter().filter(|effort| {
        !effort.task.is_empty() && !matches!(effort.activity, Activity::Testing | Activity::Operation)
    });
    let actual = cycle.hours(Activity::Testing) + sum(on_tasks.map(|effort| effort.hours));
    let (schedule_index, cost_index) =
        (planned.and_then(|planned| ratio(earned, planned)), ratio(earned, actual));
    let forecast = cost_index.and_then(|index| ratio(budget, index));
    let schedule = planned.map_or("The schedule takes a due day for every task".into(), |planned| {
        format!("{} were planned by today", figure(planned))
    });
    let outlook = forecast.map_or(
        "There is no forecast until work is both reported done and has hours.".into(),
        |forecast| {
            format!(
                "At this rate the whole takes {} hours, against a budget of {}.",
                figure(forecast),
                figure(budget)
            )
        },
    );
    let number = |number: Option<f64>| Cell::plain(number.map_or("No estimate".into(), figure));
    let facts = [
        ("Schedule variance, in hours", planned.map(|planned| earned - planned)),
        ("Schedule index (1 is on time)", schedule_index),
        ("Cost variance, in hours", Some(earned - actual)),
        ("Cost index (1 is on budget)", cost_index),
    ];
    let rows = tasks.iter().map(|(task, budget, planned, earned, spent)| {
        [
            Cell::brief(&task.name()),
            Cell::day(task.due),
            number(Some(*budget)),
            Cell::optional(planned.map(figure)),
            number(Some(*earned)),
            number(Some(*spent)),
        ]
    });
    panel
        .says(format!("Work worth {} hours is finished, and has taken {}. {schedule}. {outlook}", figure(earned), figure(actual)))
        .with(json!({
            "budget": budget, "planned_value": planned, "earned_value": earned, "actual_cost": actual, "forecast": forecast,
            "schedule_variance": facts[0].1, "schedule_index": schedule_index, "cost_variance": facts[2].1, "cost_index": cost_index,
        }))
        .shows(Block::facts(facts.map(|(label, value)| Fact::new(label, [number(value)]))))
        .shows(Block::table("", &["Task", "Due", "Budget", "Planned by today", "Earned", "Hours entered"], rows))
}

fn cost_of_quality(inquiry: &Inquiry) -> Panel {
    let assumptions = "Prevention is planning and training, appraisal is reviewing and testing, internal failure is rework, and external failure \
        is support. It counts only the hours that were recorded, at the plan's rates.";
    let (title, cycle, plan) = ("Cost of quality", &inquiry.figures.cycle, inquiry.plan());
    let panel = Panel::new("cost_of_quality", title, assumptions, inquiry.scope.path("/efforts"));
    let hours =
        CATEGORIES.map(|(_, activities)| sum(activities.iter().map(|activity| cycle.hours(*activity))));
    let cost = |activity: &Activity| {
        Some(cycle.hours(*activity))
            .filter(|hours| *hours > 0.0)
            .map_or(Some(0.0), |hours| Some(hours * plan?.rate(*activity)?))
    };
    let costs: Option<Vec<f64>> =
        CATEGORIES.iter().map(|(_, activities)| activities.iter().map(cost).sum()).collect();
    let (amounts, unit) = match &costs {
        Some(costs) => (&costs[..], plan.map_or("", |plan| &plan.currency)),
        None => (&hours[..], "hours"),
    };
    let total = sum(amounts.iter().copied());
    let failure = ratio(amounts[2] + amounts[3], total);
    let named = |amounts: &[f64]| {
        serde_json::Map::from_iter(
            CATEGORIES.iter().zip(amounts).map(|((name, _), amount)| (name.to_string(), json!(amount))),
        )
    };
    let figures = json!({"hours": named(&hours), "costs": costs.as_deref().map(named), "total": costs.as_ref().map(|_| total), "failure_share": failure});
    let Some(failure) = failure else {
        return panel.says("No hours with a cost have been recorded.").with(figures);
    };
    let chart = Chart::new(
        title,
        "Category",
        Layout::Rows,
        CATEGORIES.map(|(name, _)| Point::new(text::label(name), inquiry.alone("hours"))),
    )
    .with("Getting it right", Mark::Block, "accent", amounts[..2].iter().map(|amount| text::rounded(*amount)))
    .with(
        "Putting it right",
        Mark::Block,
        "failed",
        [None, None].into_iter().chain(amounts[2..].iter().map(|amount| Some(text::rounded(*amount)))),
    );
    let lacking =
        if costs.is_none() { " For money, give the plan an hourly rate for each activity." } else { "" };
    let amount = format!("{} {unit}", figure(total));
    panel
        .says(format!(
            "{} in all, of which {:.0}% is the cost of failure.{lacking}",
            amount.trim(),
            100.0 * failure
        ))
        .with(figures)
        .shows(Block::plot(chart))
}

fn hours(inquiry: &Inquiry) -> Panel {
    let cycle = &inquiry.figures.cycle;
    let timed = cycle
        .timed
        .iter()
        .map(|timed| (timed.day, Activity::Testing, timed.hours, Cell::key(Kind::Run, &timed.run)));
    let entered = cycle.entered.iter().map(|effort| {
        (effort.day, effort.activity, effort.hours, Cell::link("Entered", inquiry.scope.path("/efforts")))
    });
    let mut all: Vec<_> = timed.chain(entered).filter(|(_, _, hours, _)| *hours >= 0.001).collect();
    all.sort_by_key(|(day, ..)| std::cmp::Reverse(*day));
    let rows = all.into_iter().map(|(day, activity, hours, source)| {
        [Cell::day(Some(day)), Cell::label(Some(activity)), Cell::plain(figure(hours)), source]
    });
    let (testing, timed) = (cycle.hours(Activity::Testing), sum(cycle.timed.iter().map(|timed| timed.hours)));
    let assumptions = "Where a day has both timed and entered testing, the larger counts. One result counts for at most two hours, and an \
        exploration for at most its time box.";
    Panel::new("hours", "Recorded hours", assumptions, inquiry.alone("hours"))
        .says(format!("{} hours of testing, of which {} were timed.", figure(testing), figure(timed)))
        .with(json!({"testing": testing, "timed": timed, "testing_by_day": cycle.testing()}))
        .shows(inquiry.records.table(
            "",
            &["Day", "Activity", "Hours", "Source"],
            rows,
            inquiry.alone("hours"),
        ))
}
