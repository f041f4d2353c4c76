//! How much of a model has been covered, and has passed.

use serde::Serialize;
use utoipa::ToSchema;

use super::Modelled;
use super::steps::Step;
use crate::error::Result;
use crate::projects::Access;
use crate::text::{self, counted};
use crate::verdicts::rule::Judged;
use crate::verdicts::{Evaluation, Scope, ScopeQuery, Tally, Verdict};

const GAPS_SHOWN: usize = 50;

#[derive(Serialize, ToSchema)]
#[schema(as = ModelCoverage)]
pub struct Coverage {
    pub sentence: String,
    /// Why the figures may say less than they seem to.
    pub warnings: Vec<String>,
    /// The model's goals, such as its rules or transitions. One with no case that is up to date is uncovered.
    pub goals: Tally,
    /// The first of those that have not passed, worst first.
    pub gaps: Vec<Gap>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ModelGap)]
pub struct Gap {
    pub goal: String,
    pub verdict: Verdict,
    /// The case that decided it.
    pub case: Option<String>,
}

/// One pass covers a goal, but never hides a failure of another case that covers it too.
fn weight(verdict: Verdict) -> usize {
    use Verdict::*;
    [Uncovered, NotRun, Stale, Blocked, Passed, Failed]
        .iter()
        .position(|other| *other == verdict)
        .unwrap_or(0)
}

/// The verdict of one row of a case's data set.
fn of_row(evaluation: &Evaluation, judged: &Judged, row: &str) -> Verdict {
    let graph = &evaluation.scope.graph;
    let rows = &graph
        .item(judged.cells.first().map_or(0, |cell| cell.deciding.case))
        .map(|case| &case.outline.script().rows);
    let is_missing = !judged.missing.is_empty()
        || judged.missing_rows.iter().any(|(_, place)| rows.is_some_and(|rows| rows[*place] == row));
    let own = judged
        .remaining()
        .filter(|cell| &*graph.test(cell.deciding.test).1.variant == row)
        .map(|cell| cell.verdict);
    own.chain(is_missing.then_some(Verdict::NotRun)).min().unwrap_or(Verdict::NotRun)
}

impl Modelled {
    /// In the scope of the design's plan.
    pub async fn coverage(&self, access: &Access, steps: &[Step], build: Option<String>) -> Result<Coverage> {
        let current = || {
            steps
                .iter()
                .filter(|step| step.is_current())
                .filter_map(|step| Some((step.case.as_ref()?, step.place?, step)))
        };
        let scope = Scope::resolve(
            access,
            &ScopeQuery { plan: self.design.plan.clone(), build, ..ScopeQuery::default() },
            None,
        )
        .await?;
        let evaluation =
            Evaluation::of(access, scope, Some(&current().map(|(case, ..)| case.id).collect())).await?;
        let mut goals = vec![(Verdict::Uncovered, None); self.worked.goals.len()];
        for (case, place, step) in current() {
            let (generated, Some(judged)) = (&self.worked.cases[place], evaluation.case(case.id)) else {
                continue;
            };
            let is_kept =
                |row: &usize| generated.data.is_empty() || !step.is_edited("data") || step.keeps_row(*row);
            for (row, covered) in generated.covers.iter().enumerate().filter(|(row, _)| is_kept(row)) {
                let verdict = generated
                    .data
                    .get(row + 1)
                    .map_or(judged.verdict, |row| of_row(&evaluation, judged, row[0].trim()));
                for goal in covered {
                    goals[*goal] =
                        std::cmp::max_by_key((verdict, Some(&case.key)), goals[*goal], |(verdict, _)| {
                            weight(*verdict)
                        });
                }
            }
        }
        let tally: Tally = goals.iter().map(|(verdict, _)| *verdict).collect();
        let mut gaps = Vec::from_iter(
            self.worked.goals.iter().zip(goals).filter(|(_, (verdict, _))| *verdict != Verdict::Passed),
        );
        gaps.sort_by_key(|(_, (verdict, _))| *verdict);
        let gaps = gaps.into_iter().take(GAPS_SHOWN).map(|(goal, (verdict, case))| Gap {
            goal: goal.clone(),
            verdict,
            case: case.cloned(),
        });
        let (total, run) = (tally.total(), tally.passed + tally.failed);
        let share =
            |part| text::percent(part, total).map(|percent| format!(" ({percent}%)")).unwrap_or_default();
        let sentence = format!(
            "The model has {}. Tests have covered {run}{}, and {}{} passed.",
            counted(total, self.worked.goal_noun),
            share(run),
            tally.passed,
            share(tally.passed)
        );
        let edited = Vec::from_iter(
            current().filter(|(.., step)| step.is_edited("steps")).map(|(case, ..)| case.key.as_str()),
        )
        .join(", ");
        let edited = (!edited.is_empty()).then(|| {
            format!(
                "The steps of {} were edited by hand, and are trusted to cover what they did.",
                text::cut_middle(&edited, 200, "…")
            )
        });
        let warnings = self
            .worked
            .remarks
            .iter()
            .filter(|remark| remark.warns)
            .map(|remark| remark.text.clone())
            .chain(edited)
            .collect();
        Ok(Coverage { sentence, warnings, goals: tally, gaps: gaps.collect() })
    }
}
