//! A graph, as it stood at one moment.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use super::{Graph, Node, Outline, Span, Test, test_identity};
use crate::changes::Moment;
use crate::environments::Environment;
use crate::error::{Error, Result};
use crate::items::{self, Kind, Reference};
use crate::kinds::Plan;
use crate::projects::settings::Settings;
use crate::text;
use crate::waivers::Waiver;

#[derive(Clone)]
pub struct View {
    graph: Arc<Graph>,
    pub moment: Moment,
}

/// A requirement, case or plan, as it stood.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub id: i32,
    pub kind: Kind,
    pub key: &'a str,
    pub revision: i32,
    /// The change that made its last substantive revision, or 0.
    pub substantive_change: i64,
    pub archived: bool,
    pub listed: bool,
    pub outline: &'a Outline,
    pub plan: Option<&'a Plan>,
    node: &'a Node,
}

impl<'a> Seen<'a> {
    pub fn is_automated(&self) -> bool {
        self.node.automated
    }

    pub fn outline_at(&self, change: i64) -> &'a Outline {
        &self.node.versions[self.revision_at(change) as usize - 1].outline
    }

    /// The revision that it was at just after an earlier change.
    pub fn revision_at(&self, change: i64) -> i32 {
        self.node.versions.partition_point(|version| version.change <= change).max(1) as i32
    }

    /// The change from which it is in lists.
    pub fn listed_since(&self) -> i64 {
        self.node.listed_since
    }

    /// The change that created it.
    pub fn created(&self) -> i64 {
        self.node.versions[0].change
    }

    pub fn reference(&self) -> Reference {
        Reference {
            id: self.id,
            kind: self.kind,
            key: self.key.into(),
            title: self.outline.title.to_string(),
            archived: self.archived,
        }
    }
}

/// A link from a case to a requirement that it verifies.
#[derive(Clone, Copy)]
pub struct Verification {
    pub case: i32,
    /// The change that made or last confirmed it.
    pub since: i64,
    /// Whether the requirement has had a substantive revision since.
    pub suspect: bool,
}

impl View {
    pub(super) fn new(graph: Arc<Graph>, moment: Moment) -> Self {
        Self { graph, moment }
    }

    fn any_holds(&self, spans: &[Span]) -> bool {
        spans.iter().any(|span| span.holds_at(self.moment.change))
    }

    pub fn settings(&self) -> &Settings {
        static DEFAULT: LazyLock<Settings> = LazyLock::new(Settings::default);
        self.graph
            .settings
            .iter()
            .rev()
            .find(|(change, _)| *change <= self.moment.change)
            .map_or(&DEFAULT, |(_, settings)| settings)
    }

    /// Whether a branch is a main one, or one that a plan names.
    pub fn counts_as_main(&self, branch: &String) -> bool {
        let mut planned =
            self.all(Kind::Plan).filter(|plan| !plan.archived).filter_map(|plan| plan.plan?.branch.as_ref());
        self.settings().main_branches.contains(branch) || planned.any(|planned| planned == branch)
    }

    pub fn item(&self, id: i32) -> Option<Seen<'_>> {
        let node: &Node = self.graph.nodes.get(id as usize)?.as_ref()?;
        let revision = node.versions.partition_point(|version| version.change <= self.moment.change);
        let version = &node.versions[revision.checked_sub(1)?];
        Some(Seen {
            id,
            kind: node.kind,
            key: &node.key,
            revision: revision as i32,
            substantive_change: version.substantive_change,
            archived: self.any_holds(&node.archivals),
            listed: node.listed_since <= self.moment.change,
            outline: &version.outline,
            plan: version.plan.as_deref(),
            node,
        })
    }

    /// An item, unless it is archived.
    pub fn active(&self, id: i32) -> Option<Seen<'_>> {
        self.item(id).filter(|item| !item.archived)
    }

    /// The item of a kind with this key or alias.
    pub fn find(&self, kind: Kind, key: &str) -> Option<Seen<'_>> {
        self.item(*self.graph.keys.get(text::fold(key).as_str())?).filter(|item| item.kind == kind)
    }

    /// All the requirements, cases or plans, archived ones too.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = Seen<'_>> {
        let ids: &[i32] = match kind {
            Kind::Requirement => &self.graph.requirements,
            Kind::Case => &self.graph.cases,
            Kind::Plan => &self.graph.plans,
            _ => &[],
        };
        ids.iter().filter_map(|id| self.item(*id))
    }

    pub fn parent(&self, item: &Seen) -> Option<Seen<'_>> {
        self.find(item.kind, item.outline.parent.as_deref()?)
    }

    /// An item, then its parent, and so on up.
    pub fn lineage(&self, id: i32) -> impl Iterator<Item = Seen<'_>> {
        std::iter::successors(self.item(id), |item| self.parent(item))
    }

    /// A plan, and its sub-plans that are not archived.
    pub fn family(&self, plan: i32) -> impl Iterator<Item = Seen<'_>> {
        self.all(Kind::Plan).filter(move |other| {
            other.id == plan || !other.archived && self.lineage(other.id).any(|above| above.id == plan)
        })
    }

    /// The item that a field names, if it is not blank.
    pub fn named(&self, kind: Kind, field: &str, key: Option<&str>) -> Result<Option<Seen<'_>>> {
        let find =
            |key| self.find(kind, key).ok_or_else(|| Error::field(field, items::no_such(Some(kind), key)));
        key.filter(|key| !key.trim().is_empty()).map(find).transpose()
    }

    /// The links to a requirement, from archived cases too.
    pub fn links(&self, requirement: &Seen) -> impl Iterator<Item = Verification> {
        self.links_within(requirement.id, requirement.substantive_change, 0, i32::MAX)
    }

    pub fn link(&self, requirement: i32, case: i32) -> Option<Verification> {
        self.links_within(requirement, self.item(requirement)?.substantive_change, case, case).next()
    }

    fn links_within(
        &self,
        requirement: i32,
        revised: i64,
        first_case: i32,
        last_case: i32,
    ) -> impl Iterator<Item = Verification> {
        let all = self.graph.links.range((requirement, first_case, 0)..=(requirement, last_case, i64::MAX));
        let holding = all.filter(|((_, _, since), until)| {
            Span { since: *since, until: **until }.holds_at(self.moment.change)
        });
        holding.map(move |(&(_, case, since), _)| Verification { case, since, suspect: revised > since })
    }

    /// The requirements that a case verifies, other than archived ones.
    pub fn verified_by(&self, case: i32) -> impl Iterator<Item = (Seen<'_>, Verification)> {
        let active = self.all(Kind::Requirement).filter(|requirement| !requirement.archived);
        active.filter_map(move |requirement| Some((requirement, self.link(requirement.id, case)?)))
    }

    /// The same for every case, as keys.
    pub fn requirements_by_case(&self) -> HashMap<i32, Vec<&str>> {
        let mut verifies: HashMap<i32, Vec<&str>> = HashMap::default();
        for requirement in self
            .all(Kind::Requirement)
            .filter(|requirement| !requirement.archived && !requirement.outline.heading)
        {
            self.links(&requirement)
                .for_each(|link| verifies.entry(link.case).or_default().push(requirement.key));
        }
        verifies
    }

    /// Whether the two have been linked at any time.
    pub fn were_linked(&self, requirement: i32, case: i32) -> bool {
        self.graph
            .links
            .range((requirement, case, 0)..=(requirement, case, self.moment.change))
            .next()
            .is_some()
    }

    /// The case that an import created for a test.
    pub fn automated_case(&self, identity: u128) -> Option<i32> {
        self.graph.automated.get(&identity).copied()
    }

    /// The case that takes a case's imported results now: itself, unless it was merged.
    pub fn successor(&self, mut case: i32) -> i32 {
        while let Some(next) = self.graph.successors.get(&case) {
            case = *next;
        }
        case
    }

    pub fn test_count(&self) -> i32 {
        self.graph.tests.len() as i32
    }

    pub fn test_id(&self, case: i32, by_hand: bool, variant: &str) -> Option<i32> {
        self.graph.test_ids.get(&test_identity(case, by_hand, variant)).copied()
    }

    /// The test that a stored result counts for, with its id: the one it names, unless that was merged.
    pub fn test(&self, mut id: i32) -> (i32, &Test) {
        loop {
            let test = &self.graph.tests[id as usize - 1];
            match test.merged {
                Some((into, since)) if since <= self.moment.change => id = into,
                _ => return (id, test),
            }
        }
    }

    /// The last substantive change to the cases that a test has been merged out of, or 0.
    pub fn revised_before_merges(&self, id: i32) -> i64 {
        let test = &self.graph.tests[id as usize - 1];
        let Some((into, _)) = test.merged.filter(|(_, since)| *since <= self.moment.change) else { return 0 };
        self.item(test.case).map_or(0, |case| case.substantive_change).max(self.revised_before_merges(into))
    }

    /// The ids under which results of the cases that pass `wanted` are stored.
    pub fn stored_tests(&self, wanted: impl Fn(i32) -> bool) -> Vec<i32> {
        (1..=self.test_count()).filter(|id| wanted(self.test(*id).1.case)).collect()
    }

    pub fn environments(&self) -> impl Iterator<Item = Environment> {
        (1..=self.graph.environments.len() as i32).filter_map(|id| self.environment(id))
    }

    pub fn environment(&self, id: i32) -> Option<Environment> {
        let place = self
            .graph
            .environments
            .get(usize::try_from(id - 1).ok()?)
            .filter(|place| place.since <= self.moment.change)?;
        Some(Environment { id, name: place.name.clone(), archived: self.any_holds(&place.archivals) })
    }

    pub fn environment_name(&self, id: i32) -> Option<&str> {
        Some(&self.graph.environments.get(usize::try_from(id - 1).ok()?)?.name)
    }

    pub fn environment_named(&self, name: &str) -> Option<Environment> {
        self.environments().find(|environment| text::fold(&environment.name) == text::fold(name))
    }

    /// The waivers in force.
    pub fn waivers(&self) -> impl Iterator<Item = &Waiver> {
        let today = self.moment.time.date_naive();
        let holding = self.graph.waivers.values().filter(|waiver| waiver.span.holds_at(self.moment.change));
        holding.filter(move |waiver| waiver.last_day.is_none_or(|last| today <= last))
    }
}
