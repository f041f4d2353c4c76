//! Single figures of a cycle's defects.

use serde_json::json;

use crate::code::figures::Share;
use crate::documents::model::{Block, Cell};
use crate::incidents::Brief;
use crate::insights::panel::percent;
use crate::insights::rows::{Among, Facet};
use crate::insights::{Inquiry, Panel};
use crate::text::{self, counted, figure};

pub fn density(inquiry: &Inquiry) -> Panel {
    let (defects, requirements) = (inquiry.incidents(Among::Product).len(), inquiry.matrix.summary.total());
    let (typed, measured) =
        (inquiry.plan().and_then(|plan| plan.kloc), inquiry.figures.code.share(Share::Lines).1);
    let kloc = typed.or((measured > 0).then(|| measured as f64 / 1_000.0));
    let (per_kloc, per_requirement) = (
        kloc.map(|kloc| defects as f64 / kloc),
        (requirements > 0).then(|| defects as f64 / requirements as f64),
    );
    let by_code = kloc.zip(per_kloc).map(|(kloc, density)| {
        let source = if typed.is_some() { "by the plan" } else { "by the coverage report" };
        format!("{} in each thousand lines, of which there are {} {source}", figure(density), figure(kloc))
    });
    let parts = Vec::from_iter(
        by_code
            .into_iter()
            .chain(per_requirement.map(|density| format!("{} for each requirement", figure(density)))),
    );
    let sentence = if parts.is_empty() {
        "no size is known. Give one in the plan, or send a coverage report".into()
    } else {
        parts.join(", and ")
    };
    let assumptions = "It counts only the defects that were found, so little testing makes it look good. Compare it only where lines are counted alike.";
    Panel::new("density", "Defect density", assumptions, inquiry.rows(Among::Product, &[]))
        .says(format!("{} of the product: {sentence}.", counted(defects, "defect")))
        .with(json!({"defects": defects, "kloc": kloc, "per_kloc": per_kloc, "per_requirement": per_requirement}))
}

pub fn removal(inquiry: &Inquiry) -> Panel {
    let cycle = &inquiry.figures.cycle;
    let (caught, escaped) = (cycle.caught().count(), cycle.escaped().count());
    let is_over = cycle.span.watched_until.is_some_and(|last| last < inquiry.today());
    let efficiency =
        (escaped > 0 || is_over && caught > 0).then(|| caught as f64 / (caught + escaped) as f64);
    let counts = format!("Testing found {caught}, and {escaped} escaped");
    let sentence = match (efficiency, cycle.span.watched_until) {
        (Some(_), Some(_)) if is_over => {
            format!("{counts}: it removed {}.", percent(caught, caught + escaped))
        }
        (Some(_), _) => format!("{counts} so far: it removed at most {}.", percent(caught, caught + escaped)),
        (None, Some(_)) if is_over => "No defect is on record, so there is no estimate.".into(),
        (None, Some(last)) => format!(
            "{counts} so far. There is no estimate until one does, or until {} has passed.",
            text::day(last)
        ),
        (None, None) => {
            format!("Testing found {caught}. There is no estimate before a release has been in the field.")
        }
    };
    let assumptions = "An escape is a defect that was found in operation or after the plan's release, within the days that the plan states. \
        It assumes that what users find is recorded here.";
    Panel::new("removal", "Removal efficiency and escapes", assumptions, inquiry.rows(Among::Escaped, &[]))
        .says(sentence)
        .with(json!({"caught": caught, "escaped": escaped, "efficiency": efficiency, "watched_until": cycle.span.watched_until}))
}

pub fn reopening(inquiry: &Inquiry) -> Panel {
    let [held, reopened] =
        ["held", "reopened"].map(|fix| inquiry.matching(Among::Defects, &[(Facet::Fix, fix)]).len());
    let fixed = held + reopened;
    let sentence = match fixed {
        0 => "No defect has been fixed, so there is no rate.".into(),
        _ => format!(
            "{reopened} of the {} that had been fixed came back: {}.",
            counted(fixed, "defect"),
            percent(reopened, fixed)
        ),
    };
    let assumptions = "A defect came back if it was opened again after being fixed, verified or closed. Recent fixes have had less time to.";
    Panel::new("reopening", "Reopen rate", assumptions, inquiry.rows(Among::Defects, &[(Facet::Fix, "reopened")]))
        .says(sentence)
        .with(json!({"fixed": fixed, "reopened": reopened, "rate": (fixed > 0).then(|| reopened as f64 / fixed as f64)}))
}

/// How many were timed, and the days within which half and nine in ten were fixed.
fn spread(defects: &[&Brief]) -> Option<(usize, f64, f64)> {
    let mut days: Vec<f64> = defects.iter().filter_map(|defect| defect.days_to_fix()).collect();
    days.sort_by(f64::total_cmp);
    let within = |tenths: usize| days.get((days.len() * tenths).div_ceil(10).checked_sub(1)?).copied();
    Some((days.len(), within(5)?, within(9)?))
}

pub fn time_to_fix(inquiry: &Inquiry) -> Panel {
    let defects = inquiry.incidents(Among::Defects);
    let length = |days: f64| {
        if days > 0.0 && days < 1.0 {
            text::rough_duration((days * 86_400.0).ceil() as i64)
        } else {
            format!("{} days", figure(days))
        }
    };
    let (mut rows, mut by_severity) = (Vec::new(), serde_json::Map::new());
    for group in defects.chunk_by(|one, other| one.severity == other.severity) {
        let (Some((count, half, most)), name) =
            (spread(group), Facet::Severity.of(group[0], inquiry.today()))
        else {
            continue;
        };
        let label = Cell::link(
            if name.is_empty() { "None".into() } else { text::label(&name) },
            inquiry.rows(Among::Defects, &[(Facet::Severity, &name)]),
        );
        by_severity
            .insert(text::fold(&label.text), json!({"fixed": count, "median_days": half, "p90_days": most}));
        rows.push([label, Cell::plain(count), Cell::plain(length(half)), Cell::plain(length(most))]);
    }
    let (all, waiting) =
        (spread(&defects), defects.iter().filter(|defect| !defect.status.is_fixed()).count());
    let sentence = all.map_or("No fix has been timed.".into(), |(count, half, most)| {
        format!(
            "Of {count} fixed, half took at most {} and nine in ten at most {}. {waiting} still wait.",
            length(half),
            length(most)
        )
    });
    let assumptions = "Calendar time from being found to the last fix. Those that still wait are left out, which makes it look shorter.";
    Panel::new("time_to_fix", "Time to fix", assumptions, inquiry.rows(Among::Defects, &[]))
        .says(sentence)
        .with(json!({"median_days": all.map(|all| all.1), "p90_days": all.map(|all| all.2), "waiting": waiting, "by_severity": by_severity}))
        .shows(Block::table("", &["Severity", "Fixed", "Half within", "Nine in ten within"], rows))
}
