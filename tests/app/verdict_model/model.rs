//! The verdict rule of docs/verdicts.md, followed word for word over all results, with no thought for speed.

use std::collections::{BTreeMap, BTreeSet};

pub type Verdict = &'static str;
const WORST_FIRST: [Verdict; 6] = ["failed", "blocked", "uncovered", "not_run", "stale", "passed"];
const DAY: i64 = 86_400_000_000;

fn worst(verdicts: impl IntoIterator<Item = Verdict>) -> Option<Verdict> {
    verdicts.into_iter().min_by_key(|verdict| WORST_FIRST.iter().position(|other| other == verdict))
}

/// A project as it stands. The past is a clone that was put aside.
#[derive(Clone, Default)]
pub struct Model {
    /// Counts the steps taken.
    pub clock: usize,
    pub requirements: BTreeMap<String, Requirement>,
    pub cases: BTreeMap<String, Case>,
    pub plans: BTreeMap<String, Plan>,
    /// By case and requirement: when it was made or confirmed, or none if it was ended.
    pub links: BTreeMap<(String, String), Option<usize>>,
    pub runs: BTreeMap<String, Run>,
    /// In the order of recording.
    pub results: Vec<Outcome>,
    pub waivers: Vec<Waiver>,
    pub archived: BTreeSet<String>,
    pub main_branches: Vec<String>,
    pub silent_days: i64,
}

#[derive(Clone, Default)]
pub struct Requirement {
    pub parent: Option<String>,
    pub heading: bool,
    pub revised: usize,
}

#[derive(Clone, Default)]
pub struct Case {
    pub revised: usize,
    pub tagged: bool,
}

#[derive(Clone, Default)]
pub struct Plan {
    pub parent: Option<String>,
    pub requirements: Vec<String>,
    pub excluded: Option<String>,
    pub environments: Vec<String>,
    /// An environment that only tagged cases owe.
    pub limited: Option<String>,
    pub branch: Option<String>,
    pub no_carry_over: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Place {
    pub build: Option<String>,
    pub environment: Option<String>,
    pub branch: Option<String>,
    pub plan: Option<String>,
}

#[derive(Clone, Default)]
pub struct Run {
    pub place: Place,
    /// When each case joined it.
    pub joined: BTreeMap<String, usize>,
}

#[derive(Clone)]
pub struct Outcome {
    pub id: String,
    pub upload: Option<i64>,
    pub run: String,
    pub case: String,
    pub variant: String,
    pub job: Option<String>,
    pub attempt: usize,
    pub outcome: &'static str,
    /// The execution time, then the step that recorded it.
    pub order: (i64, usize),
    /// The step as of which its case was run.
    pub as_of: usize,
    pub withdrawn: bool,
    pub merged_from: Option<&'static str>,
}

#[derive(Clone)]
pub struct Waiver {
    pub id: i64,
    pub case: String,
    pub environment: Option<String>,
    pub variant: Option<String>,
    pub until_next_result: bool,
}

impl Waiver {
    pub fn covers(&self, case: &str, environment: &Option<String>, variant: Option<&String>) -> bool {
        self.case == case
            && (self.environment.is_none() || self.environment == *environment)
            && (self.variant.is_none() || self.variant.as_ref() == variant)
    }
}

struct Cell {
    /// Its variant, and whether it is by hand.
    test: (String, bool),
    environment: Option<String>,
    verdict: Verdict,
    newest: (i64, usize),
    silent: bool,
}

/// A requirement's verdict, and its links'.
pub type Row = (Option<Verdict>, BTreeMap<String, Verdict>);

impl Model {
    fn place(&self, result: &Outcome) -> &Place {
        &self.runs[&result.run].place
    }

    fn build(&self, result: &Outcome) -> String {
        self.place(result).build.clone().unwrap_or_else(|| result.run.clone())
    }

    /// A build's place among builds: that of its first result.
    fn rank(&self, build: &str) -> Option<(i64, usize)> {
        self.results.iter().find(|result| self.build(result) == build).map(|result| result.order)
    }

    fn stands(&self, result: &Outcome) -> bool {
        !result.withdrawn && !self.archived.contains(&result.run)
    }

    fn in_scope(&self, result: &Outcome, scope: &Place) -> bool {
        let (run, plan) = (self.place(result), scope.plan.as_ref().map(|key| &self.plans[key]));
        let main = plan
            .and_then(|plan| plan.branch.clone())
            .map_or(self.main_branches.clone(), |branch| vec![branch]);
        let on_branch = match (&scope.branch, &run.branch) {
            (Some(given), Some(branch)) => given == branch,
            (Some(branch), None) | (None, Some(branch)) => main.contains(branch),
            (None, None) => true,
        };
        let on_build = match &scope.build {
            None => on_branch,
            Some(build) if run.build.as_ref() == Some(build) => on_branch || scope.branch.is_none(),
            Some(build) => {
                let has_results =
                    self.results.iter().any(|other| self.stands(other) && self.build(other) == *build);
                let carries = plan.is_some_and(|plan| !plan.no_carry_over) && has_results;
                carries
                    && on_branch
                    && result.upload.is_none()
                    && self.rank(&self.build(result)) < self.rank(build)
            }
        };
        let for_plan = match (&scope.plan, &run.plan) {
            (Some(given), Some(named)) => {
                given == named
                    || self.plans[named].parent.as_ref() == Some(given) && !self.archived.contains(named)
            }
            _ => true,
        };
        let left_out = self.archived.contains(&result.case)
            || run.environment.as_ref().is_some_and(|name| self.archived.contains(name));
        self.stands(result)
            && !left_out
            && on_build
            && for_plan
            && (scope.environment.is_none() || scope.environment == run.environment)
    }

    /// Steps 1 and 2.
    fn cell(&self, results: &[&Outcome], scope: &Place, newest_in_scope: i64) -> Cell {
        let newest = results.iter().max_by_key(|result| result.order).unwrap();
        let latest_build =
            results.iter().map(|result| self.build(result)).max_by_key(|build| self.rank(build)).unwrap();
        let counts = |result: &&&Outcome| {
            let rivals = || {
                results
                    .iter()
                    .filter(|other| self.build(other) == self.build(result) && other.job == result.job)
            };
            let newest_run = &rivals().max_by_key(|other| other.order).unwrap().run;
            let highest_attempt =
                rivals().filter(|other| other.run == *newest_run).map(|other| other.attempt).max();
            [self.build(newest), latest_build.clone()].contains(&self.build(result))
                && result.run == *newest_run
                && Some(result.attempt) == highest_attempt
        };
        let verdicts =
            results.iter().filter(counts).filter(|result| result.outcome != "skipped").map(|result| {
                match result.outcome {
                    "passed"
                        if result
                            .merged_from
                            .into_iter()
                            .chain([&*result.case])
                            .any(|case| self.cases[case].revised > result.as_of) =>
                    {
                        "stale"
                    }
                    "error" => "failed",
                    other => other,
                }
            });
        let verdict = worst(verdicts).unwrap_or("not_run");
        let days = if newest.upload.is_some() { self.silent_days } else { 90 };
        let silent = scope.build != Some(self.build(newest)) && newest_in_scope - newest.order.0 > days * DAY;
        Cell {
            test: (newest.variant.clone(), newest.upload.is_none()),
            environment: self.place(newest).environment.clone(),
            verdict: if silent && verdict == "passed" { "stale" } else { verdict },
            newest: newest.order,
            silent,
        }
    }

    /// Steps 3 and 4.
    fn case(&self, key: &str, scope: &Place) -> Verdict {
        let in_scope: Vec<&Outcome> =
            self.results.iter().filter(|result| self.in_scope(result, scope)).collect();
        let newest = in_scope.iter().map(|result| result.order.0).max().unwrap_or(0);
        let mut groups: BTreeMap<_, Vec<&Outcome>> = BTreeMap::new();
        for result in in_scope.into_iter().filter(|result| result.case == key) {
            groups
                .entry((&result.variant, result.upload.is_some(), &self.place(result).environment))
                .or_default()
                .push(result);
        }
        let cells: Vec<Cell> = groups.values().map(|results| self.cell(results, scope, newest)).collect();
        let is_waived = |environment: &Option<String>, variant| {
            self.waivers.iter().any(|waiver| waiver.covers(key, environment, variant))
        };
        let mut remaining = Vec::new();
        for cell in &cells {
            let elsewhere = || {
                cells.iter().filter(|other| {
                    other.test == cell.test
                        && other.environment != cell.environment
                        && other.environment.is_some()
                })
            };
            let renamed = cell.silent
                && !["failed", "blocked"].contains(&cell.verdict)
                && cells.iter().any(|other| other.environment == cell.environment && !other.silent);
            let runs_elsewhere = !cell.test.1
                && cell.verdict == "not_run"
                && elsewhere().any(|other| !other.silent && other.verdict != "not_run");
            let named_since =
                cell.environment.is_none() && elsewhere().any(|other| other.newest > cell.newest);
            if !(renamed || runs_elsewhere || named_since || is_waived(&cell.environment, Some(&cell.test.0)))
            {
                remaining.push(cell);
            }
        }
        let plan = scope.plan.as_ref().map(|plan| self.plans[plan].clone()).unwrap_or_default();
        let owed = plan
            .environments
            .iter()
            .chain(&plan.limited)
            .filter(|name| plan.limited.as_ref() != Some(name) || self.cases[key].tagged);
        let missing = owed
            .filter(|name| !self.archived.contains(*name))
            .map(|name| Some(name.clone()))
            .filter(|owed| {
                (scope.environment.is_none() || scope.environment == *owed)
                    && remaining.iter().all(|cell| cell.environment != *owed)
                    && !is_waived(owed, None)
            });
        worst(remaining.iter().map(|cell| cell.verdict).chain(missing.map(|_| "not_run")))
            .unwrap_or("not_run")
    }

    pub fn ancestors<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a String> + use<'a> {
        std::iter::successors(self.requirements[key].parent.as_ref(), |key| {
            self.requirements[*key].parent.as_ref()
        })
    }

    /// Steps 5 and 6.
    fn requirement(&self, key: &String, scope: &Place) -> Row {
        let requirement = &self.requirements[key];
        let holding = self
            .links
            .iter()
            .filter(|((case, to), _)| to == key && !requirement.heading && !self.archived.contains(case));
        let links = holding.filter_map(|((case, _), since)| match (self.case(case, scope), (*since)?) {
            ("passed", since) if requirement.revised > since => Some((case.clone(), "stale")),
            (verdict, _) => Some((case.clone(), verdict)),
        });
        let links: BTreeMap<String, Verdict> = links.collect();
        let is_child = |other: &&String| {
            !self.archived.contains(*other)
                && [*other]
                    .into_iter()
                    .chain(self.ancestors(other).take_while(|above| *above != key))
                    .all(|between| self.is_planned(between, scope))
                && self.ancestors(other).find(|above| !self.archived.contains(*above)) == Some(key)
        };
        let children =
            self.requirements.keys().filter(is_child).filter_map(|child| self.requirement(child, scope).0);
        (
            worst(links.values().copied().chain(children)).or((!requirement.heading).then_some("uncovered")),
            links,
        )
    }

    /// The nearest requirement at or above it that the plan names or excludes decides.
    fn is_planned(&self, key: &String, scope: &Place) -> bool {
        let Some(plan) = scope.plan.as_ref().map(|plan| &self.plans[plan]) else { return true };
        let mut upwards = [key].into_iter().chain(self.ancestors(key));
        let nearest =
            upwards.find(|key| plan.requirements.contains(key) || plan.excluded.as_ref() == Some(key));
        nearest.map_or(plan.requirements.is_empty(), |key| plan.requirements.contains(key))
    }

    pub fn matrix(&self, scope: &Place) -> BTreeMap<String, Row> {
        let is_row = |key: &&String| !self.archived.contains(*key) && self.is_planned(key, scope);
        self.requirements
            .keys()
            .filter(is_row)
            .map(|key| (key.clone(), self.requirement(key, scope)))
            .collect()
    }
}
