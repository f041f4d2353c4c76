//! What a test plan takes from the records.

use std::collections::BTreeMap;

use super::{Blocks, fields, schedule};
use crate::documents::Records;
use crate::documents::model::{Block, Cell, Style};
use crate::error::Result;
use crate::gate::{Finding, Gate};
use crate::items::{Item, Kind, keys};
use crate::kinds::Plan;
use crate::matrix::Matrix;
use crate::verdicts::{self, ScopeQuery, tree};

const BUILDS_SHOWN: i64 = 10;
const KEYS_SHOWN: usize = 12;

#[derive(Clone, Copy)]
pub enum PlanPart {
    Builds,
    Requirements,
    Gate,
    Deliverables,
    Needs,
    Schedule,
}

pub struct Planned<'a> {
    records: &'a Records<'a>,
    item: &'a Item,
    plan: Plan,
    scope: ScopeQuery,
    matrix: Matrix,
}

impl<'a> Planned<'a> {
    pub async fn load(records: &'a Records<'a>, item: &'a Item) -> Result<Self> {
        let scope = records.scope(Some(item.key.clone()), None);
        Ok(Self { records, item, plan: item.content.typed()?, matrix: records.matrix(&scope).await?, scope })
    }

    pub async fn blocks(&self, part: PlanPart) -> Result<Blocks> {
        let (records, id) = (self.records, self.item.id);
        Ok(match part {
            PlanPart::Builds => vec![self.builds().await?],
            PlanPart::Requirements => vec![self.requirements()],
            PlanPart::Gate => {
                let gate = Gate::of(records.access, &self.matrix, &self.scope).await?;
                vec![criteria_table("Exit criteria, by each test's newest results", &gate.criteria)]
            }
            PlanPart::Deliverables => {
                let mut all = records.referrers(Kind::Plan, "parent", &[id]).await?;
                all.extend(records.documents_of(id).await?);
                vec![fields::documents("Documents under this plan", &all)]
            }
            PlanPart::Needs => vec![self.environments(), self.needs()],
            PlanPart::Schedule => schedule::blocks(records, &self.matrix).await?,
        })
    }

    async fn builds(&self) -> Result<Option<Block>> {
        let builds =
            verdicts::recent_builds(self.records.access, &self.matrix.evaluation.scope, BUILDS_SHOWN).await?;
        let rows = builds.into_iter().rev().filter_map(|build| {
            let path = ScopeQuery { build: Some(build.name.clone()), ..self.scope.clone() }.path("/matrix");
            Some([Cell::link(build.name, path), Cell::time(build.place?.date_time())])
        });
        Ok(Block::table("The latest builds tested", &["Build", "First result"], rows))
    }

    fn requirements(&self) -> Option<Block> {
        let all: Vec<_> =
            self.matrix.rows.iter().filter_map(|row| Some((self.records.graph.item(row.id)?, row))).collect();
        let rows = all.into_iter().map(|(requirement, row)| {
            let cases = Cell::optional((!row.heading).then_some(row.links.len()));
            [
                Cell::key(Kind::Requirement, requirement.key),
                Cell::brief(&requirement.outline.title),
                Cell::label(requirement.outline.priority),
                cases,
            ]
        });
        self.records.table(
            "Requirements in scope",
            &["Key", "Title", "Priority", "Cases"],
            rows,
            self.scope.path("/matrix"),
        )
    }

    fn environments(&self) -> Option<Block> {
        let limits = &self.plan.environment_tags;
        let whole = self
            .plan
            .environments
            .iter()
            .filter(|name| limits.iter().all(|limit| limit.environment != **name));
        let rows = whole
            .map(|name| (name, ""))
            .chain(limits.iter().map(|limit| (&limit.environment, limit.tag.as_str())));
        let rows = rows.map(|(name, tag)| {
            let path = ScopeQuery { environment: Some(name.clone()), ..self.scope.clone() }.path("/matrix");
            [
                Cell::link(name, path),
                Cell::plain(if tag.is_empty() {
                    "Every case".into()
                } else {
                    format!("The cases tagged {tag}")
                }),
            ]
        });
        Block::table("Environments", &["Environment", "What must be run there"], rows)
    }

    /// Each distinct need once.
    fn needs(&self) -> Option<Block> {
        let cases =
            tree::linked_cases(&self.matrix.rows).into_iter().filter_map(|id| self.records.graph.item(id));
        let mut needs: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for case in cases.filter(|case| !case.outline.environmental_needs.is_empty()) {
            needs.entry(&case.outline.environmental_needs).or_default().push(case.key);
        }
        let rows = needs.into_iter().map(|(need, mut cases)| {
            cases.sort_by_cached_key(|key| keys::sort_key(key));
            let others = cases[1..]
                .iter()
                .take(KEYS_SHOWN)
                .copied()
                .chain((cases.len() > KEYS_SHOWN + 1).then_some("…"));
            [
                Cell::key(Kind::Case, cases[0]),
                Cell::new(Style::Markdown, need),
                Cell::plain(others.collect::<Vec<_>>().join(", ")),
            ]
        });
        self.records.table(
            "What its cases need",
            &["Case", "Needs", "And so do"],
            rows,
            self.scope.path("/matrix/cases"),
        )
    }
}

pub fn criteria_table(caption: &str, criteria: &[Finding]) -> Option<Block> {
    let rows = criteria.iter().map(|criterion| {
        [
            Cell::new(Style::Status, criterion.state),
            Cell::plain(&criterion.name),
            Cell::link(&criterion.actual, criterion.path.clone()),
        ]
    });
    Block::table(caption, &["State", "Criterion", "Actual"], rows)
}
