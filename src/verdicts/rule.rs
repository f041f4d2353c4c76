//! Steps 1 to 4 of the verdict rule: from one case's results to its verdict. It is pure.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::Verdict;
use crate::projects::settings::Settings;
use crate::results::{Outcome, Place, Stamp};

const MICROSECONDS_A_DAY: i64 = 24 * 60 * 60 * 1_000_000;

/// A result in scope.
#[derive(Clone, Copy)]
pub struct Fact {
    pub case: i32,
    pub test: i32,
    /// Differs from `test` if it was merged.
    pub stored_test: i32,
    /// 0 for none.
    pub environment: i32,
    /// An index into the stamps, which are oldest first.
    pub stamp: u32,
    pub outcome: Outcome,
}

impl Fact {
    pub fn same_cell(a: &Self, b: &Self) -> bool {
        (a.test, a.environment) == (b.test, b.environment)
    }
}

/// One test in one environment.
pub struct Cell {
    pub verdict: Verdict,
    /// The result that decided it.
    pub deciding: Fact,
    /// Whether that result is of a revision from before the case's last substantive one.
    pub outdated: bool,
    /// The stamp of its newest result.
    pub newest: u32,
    pub silent: bool,
    /// A failure or a block on the same build, which a later result has taken the place of.
    pub replaced: Option<Fact>,
    pub left_out: Option<LeftOut>,
}

impl Cell {
    pub fn environment(&self) -> i32 {
        self.deciding.environment
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    #[strum(to_string = "other variants have reported since")]
    Superseded,
    #[strum(to_string = "it runs in another environment")]
    RunsElsewhere,
    #[strum(to_string = "it has a newer result in a named environment")]
    NamedSince,
    #[strum(to_string = "it is waived")]
    Waived,
}

pub struct Judged {
    pub verdict: Verdict,
    pub cells: Vec<Cell>,
    /// The environments that it owes, and where no cell remains.
    pub missing: Vec<i32>,
    /// The rows of its data set, by index, that are missing in an environment where another was run.
    pub missing_rows: Vec<(i32, usize)>,
}

impl Judged {
    /// The last part of step 4. `row_of` says which row a test runs, if any.
    pub fn owe_rows(
        &mut self,
        rows: usize,
        row_of: impl Fn(i32) -> Option<usize>,
        is_waived: impl Fn(i32, usize) -> bool,
    ) {
        let run = self
            .remaining()
            .chain(self.waived())
            .filter_map(|cell| Some((cell.environment(), row_of(cell.deciding.test)?)));
        let run: BTreeSet<(i32, usize)> = run.collect();
        let owed = BTreeSet::from_iter(run.iter().map(|(environment, _)| *environment))
            .into_iter()
            .flat_map(|environment| (0..rows).map(move |row| (environment, row)));
        self.missing_rows = owed.filter(|owed| !run.contains(owed) && !is_waived(owed.0, owed.1)).collect();
        if !self.missing_rows.is_empty() {
            self.verdict = self.verdict.min(Verdict::NotRun);
        }
    }

    pub fn remaining(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| cell.left_out.is_none())
    }

    /// The newest cell with the case's verdict, unless a missing one decided.
    pub fn deciding(&self) -> Option<&Cell> {
        self.remaining().filter(|cell| cell.verdict == self.verdict).max_by_key(|cell| cell.deciding.stamp)
    }

    pub fn waived(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| cell.left_out == Some(LeftOut::Waived))
    }
}

/// What holds for a whole scope.
pub struct Rule<'a> {
    pub stamps: &'a [Stamp],
    pub build: Option<Place>,
    /// The execution time of the newest result in scope.
    pub newest: i64,
    pub settings: &'a Settings,
}

/// What holds for one case.
pub struct Terms<Revised, Owed, IsWaived> {
    /// The change that made the last substantive revision, for the results of a stored test.
    pub revised: Revised,
    pub owed: Owed,
    /// Whether a test, or else every test, is waived in an environment.
    pub is_waived: IsWaived,
}

/// The builds of a cell's newest result and of its latest, which are mostly the same.
pub fn picked_builds(stamps: &[Stamp], cell: &[Fact]) -> [Place; 2] {
    let builds = cell.iter().map(|fact| stamps[fact.stamp as usize].build);
    [builds.clone().next_back().unwrap_or_default(), builds.max().unwrap_or_default()]
}

impl Rule<'_> {
    /// `facts` are sorted by test and environment, and then oldest first.
    pub fn case(
        &self,
        facts: &[Fact],
        terms: Terms<impl Fn(i32) -> i64, impl Iterator<Item = i32>, impl Fn(i32, Option<i32>) -> bool>,
    ) -> Judged {
        let mut cells: Vec<Cell> =
            facts.chunk_by(Fact::same_cell).map(|facts| self.cell(facts, &terms.revised)).collect();
        self.leave_out(&mut cells, &terms.is_waived);
        let mut judged = Judged { verdict: Verdict::NotRun, cells, missing: vec![], missing_rows: vec![] };
        judged.missing = terms
            .owed
            .filter(|owed| {
                judged.remaining().all(|cell| cell.environment() != *owed) && !(terms.is_waived)(*owed, None)
            })
            .collect();
        let verdicts =
            judged.remaining().map(|cell| cell.verdict).chain(judged.missing.iter().map(|_| Verdict::NotRun));
        judged.verdict = verdicts.min().unwrap_or(Verdict::NotRun);
        judged
    }

    fn stamp(&self, fact: &Fact) -> &Stamp {
        &self.stamps[fact.stamp as usize]
    }

    /// Steps 1 and 2.
    fn cell(&self, facts: &[Fact], revised: impl Fn(i32) -> i64) -> Cell {
        let newest = facts[facts.len() - 1];
        let is_outdated = |fact: &Fact| self.stamp(fact).revisions_as_of < revised(fact.stored_test);
        let verdict_of = |fact: &Fact| {
            if fact.outcome == Outcome::Passed && is_outdated(fact) {
                Verdict::Stale
            } else {
                fact.outcome.into()
            }
        };
        // A skip counts only if all are skips, so it comes after every other result.
        let deciding = match facts {
            // Mostly the newest result is the only one on the latest build.
            [earlier @ .., _]
                if earlier.iter().all(|fact| self.stamp(fact).build < self.stamp(&newest).build) =>
            {
                newest
            }
            _ => self
                .counted(facts)
                .min_by_key(|fact| (fact.outcome == Outcome::Skipped, verdict_of(fact)))
                .unwrap_or(newest),
        };
        let silent = self.is_silent(self.stamp(&newest));
        let verdict = if silent { verdict_of(&deciding).min(Verdict::Stale) } else { verdict_of(&deciding) };
        let is_replaced = |fact: &&Fact| {
            fact.outcome.is_bad()
                && !deciding.outcome.is_bad()
                && self.stamp(fact).build == self.stamp(&deciding).build
        };
        Cell {
            replaced: facts.iter().rev().find(is_replaced).copied(),
            verdict,
            deciding,
            outdated: is_outdated(&deciding),
            newest: newest.stamp,
            silent,
            left_out: None,
        }
    }

    /// Newest first: on each picked build, the highest attempt in each job's newest run.
    fn counted(&self, facts: &[Fact]) -> impl Iterator<Item = Fact> {
        let picked = picked_builds(self.stamps, facts);
        let on_picked = facts
            .iter()
            .rev()
            .map(|fact| (*fact, self.stamp(fact)))
            .filter(move |(_, stamp)| picked.contains(&stamp.build));
        let mut leaders: HashMap<(Place, &str), (i32, i32)> = HashMap::default();
        for (_, stamp) in on_picked.clone() {
            let (run, attempt) =
                leaders.entry((stamp.build, &stamp.job)).or_insert((stamp.run, stamp.attempt));
            if *run == stamp.run {
                *attempt = stamp.attempt.max(*attempt);
            }
        }
        on_picked
            .filter(move |(_, stamp)| {
                leaders[&(stamp.build, stamp.job.as_str())] == (stamp.run, stamp.attempt)
            })
            .map(|(fact, _)| fact)
    }

    fn is_silent(&self, newest: &Stamp) -> bool {
        let days = if newest.by_hand {
            self.settings.silent_days_by_hand
        } else {
            self.settings.silent_days_imported
        };
        self.build != Some(newest.build)
            && self.newest - newest.executed.time > i64::from(days) * MICROSECONDS_A_DAY
    }

    /// Step 3.
    fn leave_out(&self, cells: &mut [Cell], is_waived: impl Fn(i32, Option<i32>) -> bool) {
        let any_silent = cells.iter().any(|cell| cell.silent);
        let heard: foldhash::HashSet<i32> =
            cells.iter().filter(|cell| any_silent && !cell.silent).map(Cell::environment).collect();
        for same_test in cells.chunk_by_mut(|a, b| a.deciding.test == b.deciding.test) {
            let named = || same_test.iter().filter(|cell| cell.environment() != 0);
            let runs_somewhere = named().any(|cell| !cell.silent && cell.verdict != Verdict::NotRun);
            let newest_named = named().map(|cell| cell.newest).max();
            for cell in same_test {
                let reasons = [
                    (is_waived(cell.environment(), Some(cell.deciding.test)), LeftOut::Waived),
                    (
                        cell.silent && cell.verdict > Verdict::Blocked && heard.contains(&cell.environment()),
                        LeftOut::Superseded,
                    ),
                    (
                        cell.verdict == Verdict::NotRun
                            && runs_somewhere
                            && !self.stamp(&cell.deciding).by_hand,
                        LeftOut::RunsElsewhere,
                    ),
                    (cell.environment() == 0 && newest_named > Some(cell.newest), LeftOut::NamedSince),
                ];
                cell.left_out = reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason);
            }
        }
    }
}
