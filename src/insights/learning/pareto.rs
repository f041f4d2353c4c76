//! The few categories that most defects fall into.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use crate::charts::{Chart, Layout, Mark, Point};
use crate::documents::model::Block;
use crate::insights::panel::percent;
use crate::insights::rows::{Among, Facet};
use crate::insights::{Inquiry, Panel};
use crate::text::{self, counted};

#[derive(Serialize)]
pub struct Category {
    pub name: String,
    #[serde(skip)]
    pub label: String,
    pub count: usize,
    /// Of it and all before it.
    pub cumulative: usize,
    /// Whether it is among the fewest that reach 80%.
    pub vital: bool,
}

/// By count, and ties by name. Each is given as a name and a label.
fn rank(all: impl Iterator<Item = (String, String)>) -> Vec<Category> {
    let mut counts: BTreeMap<String, (String, usize)> = BTreeMap::new();
    all.for_each(|(name, label)| counts.entry(name).or_insert((label, 0)).1 += 1);
    let (total, mut counts) =
        (counts.values().map(|(_, count)| count).sum::<usize>(), Vec::from_iter(counts));
    counts.sort_by_key(|(_, (_, count))| Reverse(*count));
    let ranked = counts.into_iter().scan(0, |sum, (name, (label, count))| {
        let vital = 5 * *sum < 4 * total;
        *sum += count;
        Some(Category { name, label, count, cumulative: *sum, vital })
    });
    ranked.collect()
}

pub fn ranked(inquiry: &Inquiry, facet: Facet) -> Vec<Category> {
    let named = inquiry.figures.cycle.defects().map(|defect| {
        let name = facet.of(defect, inquiry.today());
        let label =
            if matches!(facet, Facet::Component) { defect.component.clone() } else { text::label(&name) };
        (name, label)
    });
    rank(named.filter(|(name, _)| !name.is_empty()))
}

pub fn panel(inquiry: &Inquiry, name: &'static str, title: &str, facet: Facet) -> Panel {
    let (all, defects, what) = (
        ranked(inquiry, facet),
        inquiry.figures.cycle.defects().count(),
        facet.to_string().replace('_', " "),
    );
    let (total, vital) =
        (all.last().map_or(0, |last| last.cumulative), all.iter().filter(|one| one.vital).count());
    let unsorted = if defects > total {
        format!(
            " {} no {what}.",
            counted(defects - total, "defect") + if defects - total == 1 { " has" } else { " have" }
        )
    } else {
        String::new()
    };
    let shown = &all[..all.len().min(inquiry.records.limit)];
    let sentence = match all[..vital].last() {
        Some(last) => {
            let cut = if shown.len() < all.len() {
                format!(" The first {} are shown.", shown.len())
            } else {
                String::new()
            };
            format!(
                "{vital} of {} hold {} of the {total} defects that have a {what}.{cut}{unsorted}",
                all.len(),
                percent(last.cumulative, total)
            )
        }
        None if defects == 0 => "No defect has been confirmed.".into(),
        None => unsorted.trim().into(),
    };
    let counts = |vital| shown.iter().map(move |one| (one.vital == vital).then_some(one.count as f64));
    let points =
        shown.iter().map(|one| Point::new(&one.label, inquiry.rows(Among::Defects, &[(facet, &one.name)])));
    let chart = Chart::new(title, &text::label(&what), Layout::Rows, points)
        .with("The first 80%", Mark::Block, "accent", counts(true))
        .with("The rest", Mark::Block, "not_run", counts(false))
        .with(
            "Cumulative %",
            Mark::Note,
            "ink",
            shown.iter().map(|one| text::percent(one.cumulative, total)),
        );
    Panel::new(
        name,
        title,
        "Confirmed defects, each once, whatever their severity.",
        inquiry.rows(Among::Defects, &[]),
    )
    .says(sentence)
    .with(json!({"categories": all, "without": defects - total}))
    .shows(Block::plot(chart))
}

#[cfg(test)]
mod tests {
    fn vital(counts: &[(&str, usize)]) -> String {
        let all = counts.iter().flat_map(|(name, count)| vec![(name.to_string(), String::new()); *count]);
        super::rank(all).into_iter().filter(|one| one.vital).map(|one| one.name).collect()
    }

    #[test]
    fn the_shortest_start_that_reaches_four_fifths_is_vital_and_ties_go_by_name() {
        assert_eq!(vital(&[("d", 5), ("b", 30), ("a", 50), ("c", 15)]), "ab");
        assert_eq!(vital(&[("d", 5), ("b", 29), ("a", 50), ("c", 16)]), "abc");
        assert_eq!([vital(&[("z", 2), ("y", 2), ("x", 1)]), vital(&[])], ["yz", ""]);
    }
}
