//! Steps 5 and 6 of the verdict rule: from cases' verdicts to the requirements', in tree order.

use foldhash::{HashMap, HashSet};

use super::{Evaluation, Scope, Tally, Verdict};
use crate::graph::{Verification, View};
use crate::items::{Kind, keys};

/// A requirement in the tree.
pub struct Row {
    pub id: i32,
    /// The nearest requirement above it that is not archived, whether or not it is in scope.
    pub parent: Option<i32>,
    /// The row above it in the tree.
    pub above: Option<usize>,
    pub depth: usize,
    pub heading: bool,
    pub links: Vec<Link>,
    /// None for a heading with nothing to roll up.
    pub verdict: Option<Verdict>,
    /// The first child with the worst verdict.
    pub worst_child: Option<usize>,
    /// The requirements below it.
    pub below: Tally,
}

pub struct Link {
    pub verification: Verification,
    pub verdict: Verdict,
}

impl Link {
    /// A case's verdict, as this link passes it on.
    pub fn passing_on(&self, verdict: Verdict) -> Verdict {
        if self.verification.suspect { verdict.min(Verdict::Stale) } else { verdict }
    }
}

/// The requirements that a scope's plan names, and those that it excludes.
pub struct Selection {
    chosen: HashSet<i32>,
    excluded: HashSet<i32>,
}

impl Selection {
    pub fn of(scope: &Scope) -> Self {
        let plan = scope.plan.and_then(|plan| scope.graph.item(plan)?.plan);
        let id_of = |key: &String| Some(scope.graph.find(Kind::Requirement, key)?.id);
        Self {
            chosen: plan.iter().flat_map(|plan| &plan.requirements).filter_map(id_of).collect(),
            excluded: plan
                .iter()
                .flat_map(|plan| &plan.exclusions)
                .filter_map(|row| id_of(&row.requirement))
                .collect(),
        }
    }

    fn admits(&self, requirement: i32, parent_admitted: bool) -> bool {
        self.chosen.contains(&requirement) || parent_admitted && !self.excluded.contains(&requirement)
    }

    /// Whether a requirement is in scope, or would be if it were not archived.
    pub fn covers(&self, graph: &View, requirement: i32) -> bool {
        let lineage: Vec<_> = graph.lineage(requirement).collect();
        lineage.iter().rfold(self.chosen.is_empty(), |admitted, next| self.admits(next.id, admitted))
    }
}

/// The scope's requirements and their links, yet to be judged. `root` narrows them to one branch of the tree.
pub fn rows(scope: &Scope, root: Option<i32>) -> Vec<Row> {
    let graph = &scope.graph;
    let mut selection = Selection::of(scope);
    selection.chosen.extend(root);
    let mut all: Vec<_> = graph.all(Kind::Requirement).collect();
    all.sort_by_cached_key(|requirement| keys::sort_key(requirement.key));
    let mut children: HashMap<Option<i32>, Vec<_>> = HashMap::default();
    for requirement in all {
        children.entry(graph.parent(&requirement).map(|parent| parent.id)).or_default().push(requirement);
    }
    let under = |parent| children.get(&parent).into_iter().flatten().rev();
    let mut rows: Vec<Row> = Vec::new();
    let mut pending: Vec<_> =
        under(None).map(|requirement| (requirement, selection.chosen.is_empty(), None, None)).collect();
    while let Some((requirement, in_scope, mut parent, mut above)) = pending.pop() {
        let in_scope = selection.admits(requirement.id, in_scope);
        // What is named below an excluded requirement is a root of its own.
        above = above.filter(|_| in_scope);
        if !requirement.archived {
            if in_scope {
                let heading = requirement.outline.heading;
                let links =
                    graph.links(requirement).filter(|link| !heading && graph.active(link.case).is_some());
                rows.push(Row {
                    id: requirement.id,
                    parent,
                    above,
                    depth: above.map_or(0, |above: usize| rows[above].depth + 1),
                    heading,
                    links: links
                        .map(|verification| Link { verification, verdict: Verdict::NotRun })
                        .collect(),
                    verdict: None,
                    worst_child: None,
                    below: Tally::default(),
                });
                above = Some(rows.len() - 1);
            }
            parent = Some(requirement.id);
        }
        pending.extend(under(Some(requirement.id)).map(|child| (child, in_scope, parent, above)));
    }
    rows
}

/// Gives each row and link its verdict, and counts the requirements.
pub fn judge(rows: &mut [Row], evaluation: &Evaluation) -> Tally {
    // Children come after their parent, so going backwards each row is finished before it is needed.
    for index in (0..rows.len()).rev() {
        let of_children = rows[index].worst_child.and_then(|child| rows[child].verdict);
        let row = &mut rows[index];
        for link in &mut row.links {
            link.verdict = link.passing_on(
                evaluation.case(link.verification.case).map_or(Verdict::NotRun, |case| case.verdict),
            );
        }
        let worst = row.links.iter().map(|link| link.verdict).chain(of_children).min();
        row.verdict = worst.or((!row.heading).then_some(Verdict::Uncovered));
        let (Some(above), Some(verdict), below, counted) = (row.above, row.verdict, row.below, !row.heading)
        else {
            continue;
        };
        below.parts().into_iter().for_each(|(verdict, count)| rows[above].below.add(verdict, count));
        rows[above].below.add(verdict, usize::from(counted));
        if rows[above].worst_child.is_none_or(|worst| Some(verdict) <= rows[worst].verdict) {
            rows[above].worst_child = Some(index);
        }
    }
    rows.iter().filter(|row| !row.heading).filter_map(|row| row.verdict).collect()
}

/// The cases that these rows are linked to.
pub fn linked_cases<'a>(rows: impl IntoIterator<Item = &'a Row>) -> HashSet<i32> {
    rows.into_iter().flat_map(|row| &row.links).map(|link| link.verification.case).collect()
}
