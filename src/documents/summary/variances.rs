//! Where testing departed from its plan, each with who and why.

use super::Report;
use super::tables::{place, said};
use crate::changes::trail;
use crate::documents::derived::{Blocks, fields, or_say, schedule, why};
use crate::documents::model::{Block, Cell, Style};
use crate::error::Result;
use crate::items::Kind;
use crate::matrix::cases::{CaseRow, Only};
use crate::results::listing::{self, Row};
use crate::verdicts::rule::Fact;
use crate::verdicts::{ScopeQuery, Verdict};
use crate::{links, runs, waivers};

impl Report<'_> {
    pub(super) async fn variances(&self) -> Result<Blocks> {
        let milestones = schedule::milestones(self.records, &self.matrix).await?;
        let skipped =
            |_: CaseRow, result: &Row| [place(result), Cell::plain(&result.author), why(&said(result).text)];
        let carried = |_: CaseRow, result: &Row| {
            let earlier = result
                .build
                .as_ref()
                .map_or("in a run with no build".into(), |build| format!("on build {build}"));
            let found = format!("It was recorded as {} {earlier}, and not run again.", result.outcome);
            [
                place(result),
                Cell::plain(&result.author),
                Cell::day(Some(result.executed_at.date_naive())),
                Cell::plain(found),
            ]
        };
        let replaced = |_: CaseRow, result: &Row| {
            [place(result), Cell::plain(&result.author), Cell::time(result.executed_at), said(result)]
        };
        let tables = vec![
            schedule::table(
                "Late milestones",
                milestones
                    .iter()
                    .filter(|milestone| milestone.days_late > 0 && !milestone.awaits_a_summary()),
            ),
            self.exclusions().await?,
            self.waivers().await?,
            self.waiting().await?,
            self.cases_with_results(
                "Cases that were skipped",
                (None, Some(Only::Skipped)),
                ["Where", "By", "Why"],
                skipped,
            )
            .await?,
            self.cases_with_results(
                "Results carried over from earlier builds",
                (None, Some(Only::CarriedOver)),
                ["Where", "By", "When", "Why"],
                carried,
            )
            .await?,
            self.cases_with_results(
                "Failures that a later result on this build replaced",
                (None, Some(Only::Replaced)),
                ["Where", "By", "When", "Observed"],
                replaced,
            )
            .await?,
            self.dropped().await?,
            self.interventions().await?,
        ];
        Ok(or_say(
            tables,
            "There are none: every case was run, no milestone is late, and nothing was excluded, waived, carried over, replaced or taken back.",
        ))
    }

    /// A test that is deleted or turned off has no result on the build, and so is in none of its figures.
    async fn dropped(&self) -> Result<Option<Block>> {
        let Some(build) = self.matrix.evaluation.scope.build_place() else { return Ok(None) };
        let all_builds = ScopeQuery { build: None, ..self.scope.clone() };
        let (newest, on_build) =
            (self.records.matrix(&all_builds).await?.evaluation, &self.matrix.evaluation);
        let failures = newest
            .cases()
            .flat_map(|(_, case)| case.remaining())
            .filter(|cell| cell.verdict <= Verdict::Blocked)
            .map(|cell| cell.deciding);
        let is_dropped = |fact: &Fact| {
            let mut cells = on_build.case(fact.case).into_iter().flat_map(|case| &case.cells);
            newest.stamps[fact.stamp as usize].build < build
                && !cells.any(|cell| Fact::same_cell(&cell.deciding, fact))
        };
        let mut dropped: Vec<Fact> = failures.filter(is_dropped).collect();
        dropped.sort_by_key(|fact| (fact.case, fact.test, fact.environment));
        let wanted: Vec<_> =
            dropped.iter().take(self.records.limit).map(|fact| newest.whereabouts(*fact)).collect();
        let results = listing::find(self.records.access, &self.records.graph, &wanted).await?;
        let rows = wanted.iter().filter_map(|(batch, test, _)| results.get(&(*batch, *test))).map(|result| {
            [
                Cell::key(Kind::Case, &result.case),
                Cell::brief(&result.title),
                Cell::optional(result.build.as_ref()),
                place(result),
                Cell::plain(&result.author),
                said(result),
            ]
        });
        let table = Block::table(
            "Earlier failures that were not run on this build",
            &["Case", "Title", "Build", "Where", "By", "Observed"],
            rows,
        );
        Ok(table.map(|table| table.out_of(dropped.len(), all_builds.path("/matrix/cases"))))
    }

    async fn exclusions(&self) -> Result<Option<Block>> {
        let Some(plan) = self.matrix.plan() else { return Ok(None) };
        let (access, relation) = (self.records.access, links::field_relation(Kind::Plan, "exclusions"));
        let links = links::store::held(access, &relation, &[plan.id], &[], self.records.change()).await?;
        let made = trail::authorships(access, links.iter().map(|link| link.since).collect()).await?;
        let rows = plan.plan.iter().flat_map(|plan| &plan.exclusions).filter_map(|row| {
            let requirement = self.records.graph.find(Kind::Requirement, &row.requirement)?;
            let made = &made[&links.iter().find(|link| link.target == requirement.id)?.since];
            let reason =
                if row.reason.is_empty() { why("") } else { Cell::new(Style::Markdown, &row.reason) };
            Some([
                Cell::key(Kind::Requirement, requirement.key),
                fields::title(&requirement.reference()),
                Cell::plain(&made.author),
                reason,
            ])
        });
        Ok(Block::table("Requirements that the plan excludes", &["Requirement", "Title", "By", "Why"], rows))
    }

    /// It is never cut short.
    async fn waivers(&self) -> Result<Option<Block>> {
        let rows = waivers::list(self.records.access, self.matrix.graph(), |_| true).await?.into_iter().map(
            |waiver| {
                let (extent, duration) = (waiver.subject.extent(), waiver.duration());
                [
                    Cell::key(Kind::Case, &waiver.subject.case),
                    Cell::brief(&waiver.title),
                    Cell::plain(extent),
                    Cell::plain(duration),
                    Cell::plain(waiver.author),
                    Cell::plain(waiver.reason),
                ]
            },
        );
        Ok(Block::table("Waivers", &["Case", "Title", "Waived", "Until", "By", "Why"], rows))
    }

    /// Nobody has run these, so each names the latest run on the build that it was put into, and who did that.
    async fn waiting(&self) -> Result<Option<Block>> {
        let (page, access) = (self.cases(None, Some(Only::Waiting)).await?, self.records.access);
        let planned = runs::planned(
            access,
            &self.matrix.evaluation.scope,
            &page.items.iter().map(|row| row.id).collect::<Vec<_>>(),
        )
        .await?;
        let joined = trail::authorships(access, planned.values().map(|(_, since)| *since).collect()).await?;
        let rows = page.items.into_iter().map(|row| {
            let [run, by] = match planned.get(&row.id) {
                Some((run, since)) => [Cell::key(Kind::Run, run), Cell::plain(&joined[since].author)],
                None => [Cell::plain("No run"), Cell::plain("")],
            };
            [Cell::key(Kind::Case, &row.key), Cell::brief(&row.title), run, by, Cell::reason(row.reason)]
        });
        let table = Block::table("Cases not run", &["Case", "Title", "Planned in", "By", "Why"], rows);
        Ok(table.map(|table| table.out_of(page.total, self.path("/matrix/cases", "only=waiting"))))
    }
}
