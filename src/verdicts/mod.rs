//! The verdict rule, which every page, export and document uses. docs/verdicts.md states it.

mod evidence;
pub mod explain;
mod reason;
pub mod rule;
mod scope;
pub mod tree;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

pub use evidence::recent_builds;
pub use reason::Reason;
pub use scope::{Scope, ScopeQuery};

use crate::error::Result;
use crate::graph::Seen;
use crate::items::Kind;
use crate::projects::Access;
use crate::results::suite_errors::{self, Among, SuiteError};
use crate::results::{Outcome, Stamp};
use crate::waivers::Waiver;
use evidence::Evidence;
use rule::{Judged, Rule, Terms};

/// From worst to best.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Failed,
    Blocked,
    Uncovered,
    NotRun,
    Stale,
    Passed,
}

impl Verdict {
    pub fn label(self) -> String {
        crate::text::label(&self.to_string())
    }

    /// What can be said of something with this verdict.
    pub fn predicate(self) -> &'static str {
        match self {
            Self::Failed => "has failed",
            Self::Blocked => "is blocked",
            Self::Uncovered => "has no case",
            Self::NotRun => "is not run",
            Self::Stale => "is stale",
            Self::Passed => "has passed",
        }
    }
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Failed | Outcome::Error => Self::Failed,
            Outcome::Blocked => Self::Blocked,
            Outcome::Skipped => Self::NotRun,
            Outcome::Passed => Self::Passed,
        }
    }
}

/// How many have each verdict.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub blocked: usize,
    pub stale: usize,
    pub not_run: usize,
    pub uncovered: usize,
}

impl Tally {
    pub fn add(&mut self, verdict: Verdict, count: usize) {
        *match verdict {
            Verdict::Passed => &mut self.passed,
            Verdict::Failed => &mut self.failed,
            Verdict::Blocked => &mut self.blocked,
            Verdict::Stale => &mut self.stale,
            Verdict::NotRun => &mut self.not_run,
            Verdict::Uncovered => &mut self.uncovered,
        } += count;
    }

    /// In the order in which a bar shows them.
    pub fn parts(&self) -> [(Verdict, usize); 6] {
        use Verdict::*;
        [
            (Passed, self.passed),
            (Failed, self.failed),
            (Blocked, self.blocked),
            (Stale, self.stale),
            (NotRun, self.not_run),
            (Uncovered, self.uncovered),
        ]
    }

    pub fn present(&self) -> impl Iterator<Item = (Verdict, usize)> {
        self.parts().into_iter().filter(|(_, count)| *count > 0)
    }

    pub fn total(&self) -> usize {
        self.parts().iter().map(|(_, count)| count).sum()
    }

    /// Of cases, those that have been run. A blocked one has not.
    pub fn run(&self) -> usize {
        self.passed + self.failed + self.stale
    }

    pub fn bar(&self) -> crate::charts::Bar {
        crate::charts::Bar::new(self.parts().map(|(verdict, count)| (verdict.to_string(), count)))
    }
}

impl FromIterator<Verdict> for Tally {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        let mut tally = Self::default();
        verdicts.into_iter().for_each(|verdict| tally.add(verdict, 1));
        tally
    }
}

/// The verdicts of cases in a scope.
pub struct Evaluation {
    pub scope: Scope,
    /// Oldest first. Cells point into it.
    pub stamps: Vec<Stamp>,
    cases: HashMap<i32, Judged>,
    /// The verdicts that archived cases with results in scope would have.
    pub archived: HashMap<i32, Verdict>,
}

impl Evaluation {
    /// Judges the cases in `only`, or else all that are not archived.
    pub async fn of(access: &Access, scope: Scope, only: Option<&HashSet<i32>>) -> Result<Self> {
        let evidence = evidence::gather(&mut *access.connection().await?, &scope, only).await?;
        Ok(Self::judge(scope, evidence, only))
    }

    fn judge(
        scope: Scope,
        Evidence { stamps, facts, newest }: Evidence,
        only: Option<&HashSet<i32>>,
    ) -> Self {
        let graph = &scope.graph;
        let rule = Rule { stamps: &stamps, build: scope.build_place(), newest, settings: graph.settings() };
        let mut waivers: HashMap<i32, Vec<&Waiver>> = HashMap::default();
        graph.waivers().for_each(|waiver| waivers.entry(waiver.target.case).or_default().push(waiver));
        let facts: HashMap<i32, _> =
            facts.chunk_by(|a, b| a.case == b.case).map(|facts| (facts[0].case, facts)).collect();
        let wanted: Vec<_> = match only {
            Some(only) => only.iter().filter_map(|id| graph.active(*id)).collect(),
            None => graph
                .all(Kind::Case)
                .filter(|case| case.listed && !case.archived || facts.contains_key(&case.id))
                .collect(),
        };
        let judge = |case: &Seen| {
            let waivers = waivers.get(&case.id).map_or(&[][..], Vec::as_slice);
            let is_waived = |environment, test: Option<i32>| {
                waivers.iter().any(|waiver| {
                    waiver.target.covers(environment, test.map(|test| &*graph.test(test).1.variant))
                })
            };
            let terms = Terms {
                revised: |test| case.substantive_change.max(graph.revised_before_merges(test)),
                owed: scope.owed(&case.outline.tags),
                is_waived,
            };
            let (mut judged, rows) = (
                rule.case(facts.get(&case.id).copied().unwrap_or_default(), terms),
                &case.outline.script().rows,
            );
            if !rows.is_empty() {
                let row_of = |test| rows.iter().position(|row| **row == *graph.test(test).1.variant);
                judged.owe_rows(rows.len(), row_of, |environment, row| {
                    waivers.iter().any(|waiver| waiver.target.covers(environment, Some(&rows[row])))
                });
            }
            judged
        };
        let cases = wanted.iter().filter(|case| !case.archived).map(|case| (case.id, judge(case))).collect();
        let archived =
            wanted.iter().filter(|case| case.archived).map(|case| (case.id, judge(case).verdict)).collect();
        Self { scope, stamps, cases, archived }
    }

    pub fn case(&self, id: i32) -> Option<&Judged> {
        self.cases.get(&id)
    }

    pub fn cases(&self) -> impl Iterator<Item = (i32, &Judged)> {
        self.cases.iter().map(|(id, judged)| (*id, judged))
    }

    /// Whether a result is from before the build that was asked for.
    pub fn is_carried_over(&self, stamp: u32) -> bool {
        self.scope.build_place().is_some_and(|build| self.stamps[stamp as usize].build != build)
    }

    /// A result's batch, stored test and outcome, by which it can be read in full.
    pub fn whereabouts(&self, fact: rule::Fact) -> (i32, i32, Outcome) {
        (self.stamps[fact.stamp as usize].batch(), fact.stored_test, fact.outcome)
    }

    /// The runs with the results that decide.
    pub fn deciding_runs(&self) -> HashSet<i32> {
        self.cases
            .values()
            .flat_map(|case| &case.cells)
            .map(|cell| self.stamps[cell.deciding.stamp as usize].run)
            .collect()
    }

    pub fn carries_over(&self, case: &Judged) -> bool {
        case.remaining().any(|cell| self.is_carried_over(cell.deciding.stamp))
    }

    pub async fn suite_errors(&self, access: &Access) -> Result<Vec<SuiteError>> {
        let among = Among::Lanes(&self.scope.lanes, self.scope.build.as_ref().map(|build| build.id));
        suite_errors::standing(
            &mut *access.connection().await?,
            access.project_id(),
            among,
            self.scope.graph.moment.change,
        )
        .await
    }
}
