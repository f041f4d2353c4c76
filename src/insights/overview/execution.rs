//! Testing by hand against its plan, and when it will be finished.

use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta};
use serde_json::json;

use crate::charts::{Chart, Layout, Mark, Point};
use crate::documents::model::Block;
use crate::insights::{Inquiry, Panel};
use crate::matrix::cases::Cases;
use crate::methods::pace::{self, MIN_WORKED_DAYS};
use crate::text::{self, counted};
use crate::verdicts::Verdict;

const ASSUMPTIONS: &str = "A test is a case by hand, in one environment and with one row of its data. It is done while a pass or a failure \
    stands for it, and counts on the day of that result. The plan is a straight line from its start to its last milestone. \
    The finish assumes the pace of the last 14 days, idle ones included; it leaves out retests of fixes, and holds four times in five.";
const PACE_DAYS: i64 = 14;
const POINTS: i64 = 60;
/// A pace this slow is no basis for a date.
const HORIZON: u32 = 730;

/// How many tests were done on each day, and how many are left.
fn progress(inquiry: &Inquiry) -> (BTreeMap<NaiveDate, u32>, usize) {
    let (stamps, mut done, mut left) = (&inquiry.matrix.evaluation.stamps, BTreeMap::new(), 0);
    for (case, judged) in Cases::of(&inquiry.matrix).all() {
        let stamp = |cell: &crate::verdicts::rule::Cell| &stamps[cell.deciding.stamp as usize];
        let by_hand = || judged.remaining().filter(|cell| stamp(cell).by_hand);
        if by_hand().next().is_none() && (case.is_automated() || !judged.cells.is_empty()) {
            continue;
        }
        let rows = case.outline.script().rows.len().max(1);
        left += judged.missing_rows.len()
            + rows
                * judged
                    .missing
                    .len()
                    .max(usize::from(judged.cells.is_empty() && judged.verdict == Verdict::NotRun));
        for cell in by_hand() {
            match cell.verdict {
                Verdict::Passed | Verdict::Failed => {
                    *done.entry(stamp(cell).executed.date_time().date_naive()).or_default() += 1
                }
                _ => left += 1,
            }
        }
    }
    (done, left)
}

pub fn panel(inquiry: &Inquiry) -> Panel {
    let title = "Testing by hand, planned and done";
    let panel = Panel::new("execution", title, ASSUMPTIONS, inquiry.scope.path("/matrix/cases"));
    let ((by_day, left), today, due) =
        (progress(inquiry), inquiry.today(), inquiry.plan().and_then(|plan| plan.due()));
    let done_by = |day: NaiveDate| {
        by_day.range(..=day).map(|(_, count)| f64::from(*count)).fold(0.0, |sum, count| sum + count)
    };
    let (done, first) = (done_by(NaiveDate::MAX), by_day.keys().next().copied().unwrap_or(today));
    let total = done + left as f64;
    if total == 0.0 {
        return panel.says("No case in scope is tested by hand.").with(json!({"done": 0, "left": 0}));
    }
    let recent =
        first.max(today - TimeDelta::days(PACE_DAYS - 1)).iter_days().take_while(|day| *day <= today);
    let recent: Vec<u32> = recent.map(|day| by_day.get(&day).copied().unwrap_or(0)).collect();
    let further = pace::further_days(&recent, left as u64).filter(|_| left > 0);
    let finish = further
        .filter(|days| days.high <= HORIZON)
        .map(|days| [days.low, days.likely, days.high].map(|days| today + TimeDelta::days(days.into())));
    let start = inquiry.figures.cycle.span.start.unwrap_or(first).min(today);
    let planned_by = |day: NaiveDate| {
        let length = (due? - start).num_days() + 1;
        (length > 0).then(|| {
            text::rounded(total * (((day - start).num_days() + 1) as f64 / length as f64).clamp(0.0, 1.0))
        })
    };
    let outlook = match (finish, further) {
        _ if left == 0 => "None is left.".into(),
        (Some([low, likely, high]), _) => {
            let lateness = due.map_or("", |due| {
                if low > due {
                    " That is after the plan's last milestone."
                } else if high > due {
                    " That may be too late."
                } else {
                    ""
                }
            });
            format!(
                "At this pace the rest are done by {} (between {} and {}).{lateness}",
                text::day(likely),
                text::day(low),
                text::day(high)
            )
        }
        (None, Some(_)) => "At this pace the rest could take years.".into(),
        (None, None) => {
            format!("A finish date takes results on {MIN_WORKED_DAYS} of the last {PACE_DAYS} days.")
        }
    };
    let against = planned_by(today)
        .map(|planned| format!(", against {planned:.0} planned by today"))
        .unwrap_or_default();

    let end = finish
        .map(|[.., high]| high)
        .max(due)
        .map_or(today, |end| end.clamp(today, today + TimeDelta::days(HORIZON.into())));
    let step = ((end - start).num_days() / POINTS) + 1;
    let steps = |day: NaiveDate| ((day - today).num_days().abs() + step - 1) / step;
    let days: Vec<NaiveDate> =
        (-steps(start)..=steps(end)).map(|number| today + TimeDelta::days(number * step)).collect();
    // The line that reaches the total on a day.
    let towards = |place: usize| {
        days.iter().map(move |day| {
            let (gone, length) =
                ((*day - today).num_days() as f64, (finish?[place] - today).num_days().max(1) as f64);
            (*day >= today).then(|| text::rounded(done + left as f64 * (gone / length).min(1.0)))
        })
    };
    let chart = Chart::new(
        title,
        "Day",
        Layout::Columns,
        days.iter().map(|day| Point::new(day.format("%-d %b"), None)),
    )
    .with("Planned", Mark::Dashes, "not_run", days.iter().map(|day| planned_by(*day)))
    .with("Done", Mark::Line, "passed", days.iter().map(|day| (*day <= today).then(|| done_by(*day))))
    .with("At this pace", Mark::Dashes, "accent", towards(1))
    .with("At least", Mark::Low, "accent", towards(2))
    .with("At most", Mark::High, "accent", towards(0));
    let finish = finish.map(|[low, likely, high]| json!({"earliest": low, "likely": likely, "latest": high}));
    panel
        .says(format!("{done} of {} done{against}. {outlook}", counted(total as usize, "test")))
        .with(json!({"done": done as usize, "left": left, "planned": planned_by(today), "due": due, "finish": finish}))
        .shows(Block::plot(Chart { now: Some(steps(start) as usize), ..chart }).filter(|_| days.len() > 1))
}
