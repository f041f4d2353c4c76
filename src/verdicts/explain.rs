//! Says in words which result, or which change, decided a verdict.

use foldhash::{HashMap, HashSet};

use super::rule::{Cell, Judged};
use super::tree::{Link, Row};
use super::{Evaluation, Reason, Verdict};
use crate::error::Result;
use crate::graph::Seen;
use crate::items::Kind;
use crate::projects::Access;
use crate::results::{Outcome, Stamp};
use crate::text;

pub struct Explainer<'a> {
    pub evaluation: &'a Evaluation,
    runs: HashMap<i32, RunName>,
}

pub struct RunName {
    pub key: String,
    pub build: Option<String>,
}

impl<'a> Explainer<'a> {
    /// Looks up what it takes to explain these cases.
    pub async fn new(access: &Access, evaluation: &'a Evaluation, cases: &HashSet<i32>) -> Result<Self> {
        let cells = cases.iter().filter_map(|case| evaluation.case(*case)).flat_map(|case| &case.cells);
        let runs: HashSet<i32> =
            cells.map(|cell| evaluation.stamps[cell.deciding.stamp as usize].run).collect();
        let names = sqlx::query!(
            r#"SELECT run AS "run!", (SELECT key FROM items WHERE project_id = $1 AND id = run) AS "key!",
                      (SELECT name FROM builds WHERE project_id = $1 AND id = (SELECT build_id FROM runs WHERE project_id = $1 AND id = run)) AS build
               FROM unnest($2::integer[]) AS run"#,
            access.project_id(),
            &Vec::from_iter(runs)
        );
        let names = names.fetch_all(access.pool()).await?.into_iter();
        Ok(Self {
            evaluation,
            runs: names.map(|name| (name.run, RunName { key: name.key, build: name.build })).collect(),
        })
    }

    pub fn stamp(&self, cell: &Cell) -> &Stamp {
        &self.evaluation.stamps[cell.deciding.stamp as usize]
    }

    pub fn run(&self, cell: &Cell) -> &RunName {
        &self.runs[&self.stamp(cell).run]
    }

    fn key(&self, id: i32) -> Reason {
        let item = self.evaluation.scope.graph.item(id);
        item.map_or("".into(), |item| Reason::link(item.key, item.kind.path(item.key)))
    }

    pub fn requirement(&self, rows: &[Row], row: &Row) -> Reason {
        let deciding = row.links.iter().find(|link| Some(link.verdict) == row.verdict);
        match (row.verdict, deciding, row.worst_child.map(|child| &rows[child])) {
            (None, ..) => "This heading has no requirements below it.".into(),
            (Some(Verdict::Passed), Some(_), _) if row.links.len() > 1 => {
                format!("All {} of its cases passed.", row.links.len()).into()
            }
            (_, Some(link), _) => self.key(link.verification.case) + ": " + self.link(row.id, link),
            (Some(Verdict::Passed), None, _) => "Every requirement below it passed.".into(),
            (Some(verdict), None, Some(child)) => {
                self.key(child.id) + format!(", below it, {}.", verdict.predicate())
            }
            (_, None, None) => "No case verifies it.".into(),
        }
    }

    pub fn link(&self, requirement: i32, link: &Link) -> Reason {
        let (graph, case) = (&self.evaluation.scope.graph, link.verification.case);
        match (graph.item(requirement), self.evaluation.case(case).map(|case| case.verdict)) {
            (Some(changed), Some(Verdict::Passed)) if link.verification.suspect => {
                let revision = changed.revision_at(changed.substantive_change);
                Reason::from("It passed, but ")
                    + self.key(requirement)
                    + format!(" changed in revision {revision}, after this link was made or last confirmed.")
            }
            _ => self.case(case),
        }
    }

    pub fn case(&self, id: i32) -> Reason {
        let graph = &self.evaluation.scope.graph;
        let (Some(case), Some(judged)) = (graph.item(id), self.evaluation.case(id)) else {
            return "It is archived.".into();
        };
        judged
            .deciding()
            .map_or_else(|| self.without_a_cell(&case, judged).into(), |cell| self.cell(&case, cell))
    }

    fn without_a_cell(&self, case: &Seen, judged: &Judged) -> String {
        let graph = &self.evaluation.scope.graph;
        if let Some((environment, row)) = judged.missing_rows.first() {
            let place =
                graph.environment_name(*environment).map_or_else(String::new, |name| format!(" in {name}"));
            let more = Some(judged.missing_rows.len() - 1)
                .filter(|more| *more > 0)
                .map_or_else(String::new, |more| format!(", nor have {more} more"));
            return format!(
                "The row {} of its data set has not been run{place}{more}.",
                text::quoted(&case.outline.script().rows[*row])
            );
        }
        let missing: Vec<&str> = judged.missing.iter().filter_map(|id| graph.environment_name(*id)).collect();
        match (&missing[..], judged.waived().next().is_some()) {
            (_, true) if judged.remaining().next().is_none() => {
                "Its results are waived, and nothing else verifies it.".into()
            }
            ([], _) => "It has no result in this scope.".into(),
            _ => {
                format!("It has no result that counts in {}, which the plan asks for.", missing.join(" or "))
            }
        }
    }

    pub fn cell(&self, case: &Seen, cell: &Cell) -> Reason {
        let (graph, stamp, run) = (&self.evaluation.scope.graph, self.stamp(cell), self.run(cell));
        let variant = &graph.test(cell.deciding.test).1.variant;
        let mut words = vec![if variant.is_empty() { "It".into() } else { text::quoted(variant) }];
        words.push(match cell.deciding.outcome {
            Outcome::Error => "ended in an error".into(),
            outcome @ (Outcome::Blocked | Outcome::Skipped) => format!("was {outcome}"),
            outcome => outcome.to_string(),
        });
        words.extend(graph.environment_name(cell.environment()).map(|name| format!("in {name}")));
        words.extend(run.build.as_ref().map(|build| format!("on build {build}")));
        let job = if stamp.job.is_empty() { String::new() } else { format!(", job {}", stamp.job) };
        let carried =
            if self.evaluation.is_carried_over(cell.deciding.stamp) { ", carried over" } else { "" };
        let when = format!("{job}, {}{carried})", crate::text::day(stamp.executed.date_time().date_naive()));
        let result = Reason::link(&run.key, format!("{}?case={}", Kind::Run.path(&run.key), case.key));
        let settings = graph.settings();
        let ending = match cell.verdict {
            Verdict::Stale if cell.outdated && stamp.revisions_as_of >= case.substantive_change => {
                ", but under an earlier case, which changed before it was merged into this one.".into()
            }
            Verdict::Stale if cell.outdated => format!(
                ", but the case has changed since, in revision {}.",
                case.revision_at(case.substantive_change)
            ),
            Verdict::Stale => {
                let days =
                    if stamp.by_hand { settings.silent_days_by_hand } else { settings.silent_days_imported };
                format!(", but has been silent for over {days} days of other results.")
            }
            _ => ".".into(),
        };
        Reason::from(words.join(" ")) + " (" + result + when + ending
    }
}
