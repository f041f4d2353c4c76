//! The traceability matrix: each requirement, its cases, their verdicts, and why.

pub mod api;
pub mod cases;
pub mod export;
pub mod pages;
pub mod panels;
mod strips;
pub mod tree_page;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::Result;
use crate::graph::{Seen, View};
use crate::projects::Access;
use crate::text;
use crate::verdicts::explain::Explainer;
use crate::verdicts::rule::Judged;
use crate::verdicts::{Evaluation, Reason, Scope, ScopeQuery, Tally, Verdict, tree};
use crate::web::{Listing, Paging};

pub struct Matrix {
    pub evaluation: Evaluation,
    pub rows: Vec<tree::Row>,
    pub summary: Tally,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct VerdictFilter {
    /// Only the rows with this verdict.
    #[param(inline)]
    pub verdict: Option<Verdict>,
}

#[derive(Serialize, ToSchema)]
pub struct RequirementRow {
    pub key: String,
    pub title: String,
    pub parent: Option<String>,
    pub heading: bool,
    pub priority: Option<String>,
    /// None for a heading with no requirements below it.
    pub verdict: Option<Verdict>,
    /// The result or the change that decided it.
    #[schema(value_type = String)]
    pub reason: Reason,
    /// Worst first.
    pub cases: Vec<LinkRow>,
    #[serde(skip)]
    pub id: i32,
    #[serde(skip)]
    pub depth: usize,
    #[serde(skip)]
    pub below: Tally,
}

#[derive(Serialize, ToSchema)]
pub struct LinkRow {
    pub key: String,
    pub title: String,
    /// The link's verdict: the case's, but stale in place of passed while the link is suspect.
    pub verdict: Verdict,
    pub suspect: bool,
    #[schema(value_type = String)]
    pub reason: Reason,
    /// The run with the result that decided it.
    pub run: Option<String>,
    /// Whether it rests on a result from an earlier build.
    pub carried_over: bool,
    /// The environments in which some of its results are waived, with an empty name for none.
    pub waived: BTreeSet<String>,
    pub environments: BTreeMap<String, Verdict>,
    #[serde(skip)]
    pub id: i32,
    /// The change that made or last confirmed it.
    #[serde(skip)]
    pub since: i64,
}

impl Matrix {
    /// `until` pins it to the change at which an earlier page was read.
    pub async fn load(access: &Access, query: &ScopeQuery, until: Option<i64>) -> Result<Self> {
        let scope = Scope::resolve(access, query, until).await?;
        let rows = tree::rows(&scope, None);
        Ok(Self::judge(Evaluation::of(access, scope, None).await?, rows))
    }

    /// Judges only the cases that its requirements are linked to. `root` narrows those to one and all below it.
    pub async fn of_requirements(
        access: &Access,
        query: &ScopeQuery,
        root: Option<i32>,
        until: Option<i64>,
    ) -> Result<Self> {
        let scope = Scope::resolve(access, query, until).await?;
        let rows = tree::rows(&scope, root);
        Ok(Self::judge(Evaluation::of(access, scope, Some(&tree::linked_cases(&rows))).await?, rows))
    }

    /// One requirement and all below it, as they stand now.
    pub async fn below(access: &Access, requirement: i32) -> Result<Self> {
        Self::of_requirements(access, &ScopeQuery::default(), Some(requirement), None).await
    }

    fn judge(evaluation: Evaluation, mut rows: Vec<tree::Row>) -> Self {
        let summary = tree::judge(&mut rows, &evaluation);
        Self { evaluation, rows, summary }
    }

    pub fn graph(&self) -> &View {
        &self.evaluation.scope.graph
    }

    pub fn plan(&self) -> Option<Seen<'_>> {
        self.graph().item(self.evaluation.scope.plan?)
    }

    /// The rows that pass a filter. Its words may also be `priority:high`, `verdict:stale` or `tag:x`.
    pub fn select(&self, filter: &VerdictFilter, paging: &Paging) -> Vec<&tree::Row> {
        let searched = |row: &tree::Row| {
            let ids = [row.id].into_iter().chain(row.links.iter().map(|link| link.verification.case));
            let items: Vec<String> =
                ids.filter_map(|id| self.graph().item(id)).map(|item| searchable(&item)).collect();
            items.join(" ") + &row.verdict.map_or_else(String::new, |verdict| format!(" verdict:{verdict}"))
        };
        let has_verdict =
            |row: &&tree::Row| filter.verdict.is_none_or(|only| !row.heading && row.verdict == Some(only));
        self.rows.iter().filter(has_verdict).filter(|row| paging.matches(|| searched(row))).collect()
    }

    pub async fn page(
        &self,
        access: &Access,
        filter: &VerdictFilter,
        paging: &Paging,
    ) -> Result<Listing<RequirementRow>> {
        let page = paging.pinned(self.select(filter, paging), self.graph().moment.change)?;
        Ok(page.with(self.describe(access, &page.items).await?))
    }

    pub async fn describe(&self, access: &Access, rows: &[&tree::Row]) -> Result<Vec<RequirementRow>> {
        let explainer =
            Explainer::new(access, &self.evaluation, &tree::linked_cases(rows.iter().copied())).await?;
        let described = rows.iter().filter_map(|row| {
            let requirement = self.graph().item(row.id)?;
            let mut cases: Vec<LinkRow> =
                row.links.iter().filter_map(|link| self.link_row(&explainer, row, link)).collect();
            cases.sort_by_cached_key(|case| {
                (case.verdict, !case.suspect, crate::items::keys::sort_key(&case.key))
            });
            Some(RequirementRow {
                key: requirement.key.to_owned(),
                title: requirement.outline.title.to_string(),
                parent: row.parent.and_then(|id| self.graph().item(id)).map(|parent| parent.key.to_owned()),
                heading: row.heading,
                priority: requirement.outline.priority.map(|priority| priority.to_string()),
                verdict: row.verdict,
                reason: explainer.requirement(&self.rows, row),
                cases,
                id: row.id,
                depth: row.depth,
                below: row.below,
            })
        });
        Ok(described.collect())
    }

    fn link_row(&self, explainer: &Explainer, row: &tree::Row, link: &tree::Link) -> Option<LinkRow> {
        let (case, judged) =
            (self.graph().item(link.verification.case)?, self.evaluation.case(link.verification.case)?);
        Some(LinkRow {
            key: case.key.to_owned(),
            title: case.outline.title.to_string(),
            verdict: link.verdict,
            suspect: link.verification.suspect,
            reason: explainer.link(row.id, link),
            run: judged.deciding().map(|cell| explainer.run(cell).key.clone()),
            carried_over: self.evaluation.carries_over(judged),
            waived: judged
                .waived()
                .map(|cell| self.graph().environment_name(cell.environment()).unwrap_or_default().to_owned())
                .collect(),
            environments: by_environment(self.graph(), judged)
                .map(|(name, verdict)| (name, link.passing_on(verdict)))
                .collect(),
            id: case.id,
            since: link.verification.since,
        })
    }

    /// Says so if a scope that names a build, an environment or a branch has no results: it may be a typing error.
    pub fn emptiness(&self, query: &ScopeQuery) -> Option<String> {
        let given = [
            ("the build", &query.build),
            ("the environment", &query.environment),
            ("the branch", &query.branch),
        ];
        let names: Vec<String> = given
            .into_iter()
            .filter_map(|(what, name)| Some(format!("{what} {}", text::quoted(name.as_ref()?))))
            .collect();
        (self.evaluation.stamps.is_empty() && !names.is_empty())
            .then(|| format!("There are no results for {}. Check the spelling.", names.join(" and ")))
    }

    /// The names of the environments in which the scope has or owes results.
    pub fn environments(&self) -> Vec<String> {
        let reported = self.evaluation.stamps.iter().map(|stamp| stamp.environment);
        let owed = self.evaluation.cases().flat_map(|(_, judged)| judged.missing.iter().copied());
        let ids: foldhash::HashSet<i32> = reported.chain(owed).collect();
        let mut names: Vec<String> =
            ids.into_iter().filter_map(|id| self.graph().environment_name(id)).map(str::to_owned).collect();
        names.sort_by_key(|name| name.to_lowercase());
        names
    }
}

fn by_environment(graph: &View, judged: &Judged) -> impl Iterator<Item = (String, Verdict)> {
    let mut worst: BTreeMap<i32, Verdict> = judged
        .missing
        .iter()
        .chain(judged.missing_rows.iter().map(|(id, _)| id))
        .map(|id| (*id, Verdict::NotRun))
        .collect();
    for cell in judged.remaining() {
        let verdict = worst.entry(cell.environment()).or_insert(cell.verdict);
        *verdict = cell.verdict.min(*verdict);
    }
    worst.into_iter().filter_map(|(id, verdict)| Some((graph.environment_name(id)?.to_owned(), verdict)))
}

fn searchable(item: &Seen) -> String {
    let priority = item.outline.priority.iter().map(|priority| format!(" priority:{priority}"));
    let tags = item.outline.tags.iter().map(|tag| format!(" tag:{tag}"));
    format!("{} {}{}", item.key, item.outline.title, priority.chain(tags).collect::<String>())
}
