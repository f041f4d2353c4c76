//! Verdicts by feature and by priority.

use std::collections::BTreeMap;

use super::Report;
use crate::documents::derived::Blocks;
use crate::documents::derived::plan::criteria_table;
use crate::documents::model::{Block, Cell, Group};
use crate::error::Result;
use crate::insights::growth;
use crate::items::Kind;
use crate::text;
use crate::verdicts::{Tally, Verdict};

/// As many as fit on a first page.
const BARS: usize = 8;

impl Report<'_> {
    /// The branches of the tree at the first depth that has several.
    fn features(&self) -> Vec<Group> {
        let branches =
            |depth| self.matrix.rows.iter().filter(move |row| row.depth == depth && row.below.total() > 0);
        let depth = usize::from(branches(0).count() == 1 && branches(1).count() > 1);
        let groups = branches(depth).filter_map(|row| {
            let (requirement, mut counts) = (self.records.graph.item(row.id)?, row.below);
            counts.add(row.verdict?, usize::from(!row.heading));
            Some(Group {
                name: Cell::link(
                    text::cut_middle(&requirement.outline.title, 60, "…"),
                    Kind::Requirement.path(requirement.key),
                ),
                counts,
            })
        });
        groups.collect()
    }

    pub(super) fn chart(&self) -> Option<Block> {
        let mut groups = self.features();
        let mut caption = "Requirements by feature".to_owned();
        if groups.len() > BARS {
            caption = format!("Requirements of the {BARS} features that are furthest behind");
            groups.sort_by_key(|group| {
                (worst(&group.counts), group.counts.passed * 1_000 / group.counts.total())
            });
            groups.truncate(BARS);
        }
        (groups.len() > 1).then_some(Block::Chart { caption, groups })
    }

    pub(super) fn evaluation(&self) -> Result<Blocks> {
        let mut by_priority: BTreeMap<_, Tally> = BTreeMap::new();
        for row in self.matrix.rows.iter().filter(|row| !row.heading) {
            let priority =
                self.records.graph.item(row.id).and_then(|requirement| requirement.outline.priority);
            row.verdict.into_iter().for_each(|verdict| {
                by_priority.entry((priority.is_none(), priority)).or_default().add(verdict, 1)
            });
        }
        let priorities = by_priority.into_iter().map(|((_, priority), counts)| match priority {
            Some(priority) => Group {
                name: Cell {
                    path: Some(self.path("/matrix", &format!("q=priority:{priority}"))),
                    ..Cell::label(Some(priority))
                },
                counts,
            },
            None => Group { name: Cell::plain("None"), counts },
        });
        let table = |caption, first, groups: Vec<Group>| {
            self.records.table(
                caption,
                &[first, "Verdict", "Verified", "What remains"],
                groups.into_iter().map(row),
                self.scope.path("/matrix"),
            )
        };
        let mut blocks = vec![
            Some(Block::sentence(self.gate.verdict())),
            criteria_table("Exit criteria", &self.gate.criteria),
            table("Verdict by feature", "Feature", self.features()),
            table("Remaining risk, by priority", "Priority", priorities.collect()),
            criteria_table("The five stop criteria", &self.figures.stop_criteria(&self.scope)?),
        ];
        blocks.extend(growth::for_a_report(&self.figures)?.into_iter().map(Some));
        Ok(blocks)
    }
}

fn worst(counts: &Tally) -> Option<Verdict> {
    counts.present().map(|(verdict, _)| verdict).min()
}

fn row(Group { name, counts }: Group) -> [Cell; 4] {
    let remaining = counts.present().filter(|(verdict, _)| *verdict != Verdict::Passed);
    let remaining: Vec<String> = remaining
        .map(|(verdict, count)| {
            format!("{count} {}", text::fold(&verdict.label()).replace("no case", "with no case"))
        })
        .collect();
    [
        name,
        Cell::verdict(worst(&counts)),
        Cell::plain(format!("{} of {}", counts.passed, counts.total())),
        Cell::plain(remaining.join(", ")),
    ]
}
