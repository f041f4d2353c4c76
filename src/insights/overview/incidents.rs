//! Incidents opened and closed, and the open ones by severity and age.

use chrono::{NaiveDate, TimeDelta};
use serde_json::json;

use crate::charts::{Chart, Layout, Mark, Point};
use crate::documents::model::{Block, Cell};
use crate::insights::rows::{AGES, Among, Facet};
use crate::insights::{Inquiry, Panel};
use crate::kinds::Severity;
use crate::text::{self, counted};

const PERIODS: i64 = 14;
const SEVERITIES: [(Option<Severity>, &str); 5] = [
    (Some(Severity::Critical), "failed"),
    (Some(Severity::Major), "stale"),
    (Some(Severity::Minor), "accent"),
    (Some(Severity::Cosmetic), "not_run"),
    (None, "blocked"),
];

fn label(severity: Option<Severity>) -> String {
    severity.map_or("No severity".into(), |severity| text::label(&severity.to_string()))
}

pub fn flow(inquiry: &Inquiry) -> Panel {
    let (title, all, today) = ("Incidents opened and closed", inquiry.incidents(Among::All), inquiry.today());
    let assumptions = "These are the whole project's, as the gate counts them. One is closed once it is verified, closed, rejected or a duplicate.";
    let panel = Panel::new("incidents", title, assumptions, inquiry.rows(Among::All, &[]));
    let Some(first) = all.iter().map(|incident| incident.found()).min() else {
        return panel.says("No incident has been raised.");
    };
    let days =
        (today - first.max(inquiry.figures.cycle.span.start.unwrap_or(first)).min(today)).num_days() + 1;
    let (length, unit) = if days <= PERIODS { (1, "Day") } else { (7, "Week ending") };
    let count = ((days + length - 1) / length).clamp(4, PERIODS);
    // Counted back from today, which also takes what is dated tomorrow by someone further east.
    let place = |day: NaiveDate| usize::try_from(count - 1 - (today - day).num_days().max(0) / length).ok();
    let tally = |days: &mut dyn Iterator<Item = NaiveDate>| {
        let mut counts = vec![0_u32; count as usize];
        days.filter_map(place).for_each(|place| counts[place] += 1);
        counts
    };
    let (opened, closed) = (
        tally(&mut all.iter().map(|one| one.found())),
        tally(&mut all.iter().filter_map(|one| one.closed())),
    );
    let lasts = Vec::from_iter((0..count).rev().map(|back| today - TimeDelta::days(back * length)));
    let points = lasts.iter().map(|last| {
        let range = format!(
            "{}..{}",
            *last - TimeDelta::days(length - 1),
            *last + TimeDelta::days((*last == today).into())
        );
        Point::new(last.format("%-d %b"), inquiry.rows(Among::All, &[(Facet::Found, &range)]))
    });
    let chart = SEVERITIES.into_iter().fold(
        Chart::new(title, unit, Layout::Columns, points),
        |chart, (severity, tone)| {
            let counts = tally(&mut all.iter().filter(|one| one.severity == severity).map(|one| one.found()));
            chart.with(&label(severity), Mark::Block, tone, counts.into_iter().map(f64::from))
        },
    );
    let periods = lasts
        .iter()
        .zip(&opened)
        .zip(&closed)
        .map(|((last, opened), closed)| json!({"last": last, "opened": opened, "closed": closed}));
    let [opened_sum, closed_sum] = [&opened, &closed].map(|counts| counts.iter().sum::<u32>());
    panel
        .says(format!(
            "{opened_sum} opened and {closed_sum} closed in the last {}.",
            counted((count * length) as usize, "day")
        ))
        .with(json!({"opened": opened_sum, "closed": closed_sum, "periods": Vec::from_iter(periods)}))
        .shows(Block::plot(chart.with("Closed", Mark::Line, "ink", closed.iter().copied().map(f64::from))))
}

pub fn ages(inquiry: &Inquiry) -> Panel {
    let (open, today) = (inquiry.incidents(Among::Open), inquiry.today());
    let aged: Vec<_> =
        open.iter().map(|incident| (incident.severity, Facet::Age.of(incident, today))).collect();
    let (mut rows, mut figures) = (Vec::new(), serde_json::Map::new());
    for (severity, _) in SEVERITIES {
        let name = severity.map(|severity| severity.to_string()).unwrap_or_default();
        let counts = AGES.map(|(age, _)| aged.iter().filter(|own| own.0 == severity && own.1 == age).count());
        let cells = AGES.iter().zip(counts).map(|((age, _), count)| {
            inquiry.count(count, Among::Open, &[(Facet::Severity, &name), (Facet::Age, age)])
        });
        let all = inquiry.count(counts.iter().sum(), Among::Open, &[(Facet::Severity, &name)]);
        rows.extend(
            all.path.is_some().then(|| {
                Vec::from_iter([Cell::plain(label(severity))].into_iter().chain(cells).chain([all]))
            }),
        );
        figures.insert(if name.is_empty() { "none".into() } else { name }, json!(counts));
    }
    let sentence = match open.iter().min_by_key(|incident| incident.found()) {
        Some(oldest) => {
            format!("{} open. The oldest is {}, of {}.", open.len(), oldest.key, text::day(oldest.found()))
        }
        None => "No incident is open.".into(),
    };
    let header = Vec::from_iter(["Severity"].into_iter().chain(AGES.map(|(age, _)| age)).chain(["All"]));
    let assumptions = "An incident's age counts from the day it was found. A fixed one is open until its retest, and so is a deferred one.";
    Panel::new("ages", "Open incidents, by severity and age", assumptions, inquiry.rows(Among::Open, &[]))
        .says(sentence)
        .with(json!({"open": open.len(), "ages": AGES.map(|(age, _)| age), "by_severity": figures}))
        .shows(Block::table("", &header, rows))
}
