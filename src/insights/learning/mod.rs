//! What can be learned from a cycle's defects.

mod measures;
mod pareto;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::panel::percent;
use super::rows::{Among, Facet};
use super::{Inquiry, Panel};
use crate::documents::model::{Block, Cell};
use crate::error::Result;
use crate::kinds::Phase;
use crate::{preventions, text};

pub async fn panels(inquiry: &Inquiry<'_>) -> Result<Vec<Panel>> {
    Ok(vec![
        pareto::panel(inquiry, "classes", "Defects by class", Facet::DefectClass),
        pareto::panel(inquiry, "components", "Defects by component", Facet::Component),
        pareto::panel(inquiry, "causes", "Defects by cause", Facet::Cause),
        phases(inquiry),
        prevention(inquiry).await?,
        Panel { width: 4, ..measures::density(inquiry) },
        Panel { width: 4, ..measures::removal(inquiry) },
        Panel { width: 4, ..measures::reopening(inquiry) },
        measures::time_to_fix(inquiry).full_width(),
    ])
}

fn phases(inquiry: &Inquiry) -> Panel {
    let (defects, mut counts) = (inquiry.incidents(Among::Defects), BTreeMap::<(Phase, Phase), usize>::new());
    defects
        .iter()
        .filter_map(|defect| defect.introduced_in.zip(defect.found_in))
        .for_each(|pair| *counts.entry(pair).or_default() += 1);
    let (made, found): (BTreeSet<Phase>, BTreeSet<Phase>) = counts.keys().copied().unzip();
    let rows = made.iter().map(|made| {
        let cells = found.iter().map(|found| {
            let facets = [(Facet::IntroducedIn, &*made.to_string()), (Facet::FoundIn, &*found.to_string())];
            inquiry.count(counts.get(&(*made, *found)).copied().unwrap_or(0), Among::Defects, &facets)
        });
        Vec::from_iter([Cell::label(Some(made))].into_iter().chain(cells))
    });
    let labels = Vec::from_iter(found.iter().map(|phase| text::label(&phase.to_string())));
    let header = Vec::from_iter(["Introduced in"].into_iter().chain(labels.iter().map(String::as_str)));
    let (placed, words) =
        (counts.values().sum::<usize>(), |phase: &Phase| phase.to_string().replace('_', " "));
    let sentence = counts.iter().max_by_key(|(_, count)| **count).map_or(
        "No defect says both where it was introduced and where it was found.".into(),
        |((made, found), most)| {
            format!(
                "{placed} of {} name both phases. The most, {}, were introduced in {} and found in {}.",
                defects.len(),
                percent(*most, placed),
                words(made),
                words(found)
            )
        },
    );
    let pairs = counts
        .iter()
        .map(|((made, found), count)| json!({"introduced_in": made, "found_in": found, "count": count}));
    let assumptions = "Columns are the phases in which they were found. The further a defect gets from where it was made, the more it costs.";
    Panel::new(
        "phases",
        "Phase introduced against phase found",
        assumptions,
        inquiry.rows(Among::Defects, &[]),
    )
    .says(sentence)
    .with(json!({"pairs": Vec::from_iter(pairs), "unplaced": defects.len() - placed}))
    .shows(Block::table("", &header, rows))
}

async fn prevention(inquiry: &Inquiry<'_>) -> Result<Panel> {
    let (records, classes) = (&inquiry.records, pareto::ranked(inquiry, Facet::DefectClass));
    let all = preventions::list(records.access, records.change()).await?;
    let is_treated =
        |class: &str| all.iter().any(|one| one.defect_class.to_string() == class && !one.action.is_empty());
    let untreated = Vec::from_iter(classes.iter().filter(|class| class.vital && !is_treated(&class.name)));
    let treated = all.iter().map(|one| {
        let class = one.defect_class.to_string();
        let count = classes.iter().find(|known| known.name == class).map_or(0, |known| known.count);
        let owner = Cell::optional(one.owner_id.map(|id| records.glossary.name(id)));
        let cells = [
            Cell::brief(&one.cause),
            Cell::brief(&one.action),
            owner,
            Cell::plain(if one.done { "Done" } else { "" }),
        ];
        (
            count,
            [
                Cell::label(Some(&class)),
                inquiry.count(count, Among::Defects, &[(Facet::DefectClass, &class)]),
            ],
            cells,
        )
    });
    let mut rows: Vec<_> = treated.collect();
    rows.sort_by_key(|(count, ..)| std::cmp::Reverse(*count));
    let sentence = match untreated.first() {
        Some(class) => format!(
            "{} of the leading classes have no preventive action. The largest is {}.",
            untreated.len(),
            text::fold(&class.label)
        ),
        None if all.is_empty() => "No class has a cause or a preventive action yet.".into(),
        None => "Each of the leading classes has a preventive action.".into(),
    };
    let rows = rows.into_iter().map(|(_, named, said)| Vec::from_iter(named.into_iter().chain(said)));
    Ok(Panel::new(
        "prevention",
        "Causes and preventive actions",
        "The leading classes are the fewest that make up 80% of the classified defects.",
        "/preventions".into(),
    )
    .says(sentence)
    .with(json!({"without_action": Vec::from_iter(untreated.iter().map(|class| &class.name))}))
    .shows(Block::table("", &["Class", "Defects", "Cause", "Action", "Owner", "State"], rows))
    .full_width())
}
