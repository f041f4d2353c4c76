//! What a summary report finds, from the matrix of its plan and build.

pub mod draft;
mod effort;
mod groups;
mod interventions;
mod previous;
mod tables;
mod variances;

use super::Records;
use super::derived::plan::criteria_table;
use super::derived::{Blocks, fields, log, or_say};
use super::model::{Block, Cell, Fact};
use crate::changes::Instant;
use crate::error::Result;
use crate::gate::{Figures, Gate};
use crate::graph;
use crate::incidents::Brief;
use crate::items::{Item, Kind};
use crate::kinds::Summary;
use crate::matrix::Matrix;
use crate::matrix::cases::{Cases, Only};
use crate::text::counted;
use crate::verdicts::{ScopeQuery, Verdict};
use previous::Previous;

#[derive(Clone, Copy)]
pub enum Finding {
    Overall,
    Variances,
    Gaps,
    Results,
    Evaluation,
    Activities,
}

pub struct Report<'a> {
    records: &'a Records<'a>,
    scope: ScopeQuery,
    matrix: Matrix,
    gate: Gate,
    /// The period reported on is all after this change.
    since: i64,
    figures: Figures,
    previous: Option<Previous>,
}

impl<'a> Report<'a> {
    pub async fn load(records: &'a Records<'a>, item: &Item) -> Result<Self> {
        let Summary { plan, build, .. } = item.content.typed()?;
        let scope = records.scope(plan, build);
        let matrix = records.matrix(&scope).await?;
        let figures = Figures::load(records.access, &matrix).await?;
        Ok(Self {
            gate: figures.gate(&scope)?,
            figures,
            since: start_of_period(records, &matrix).await?,

            previous: Previous::load(records, item, &matrix).await?,
            records,
            scope,
            matrix,
        })
    }

    pub async fn blocks(&self, finding: Finding) -> Result<Blocks> {
        match finding {
            Finding::Overall => self.overall().await,
            Finding::Variances => self.variances().await,
            Finding::Gaps => self.gaps().await,
            Finding::Results => self.results().await,
            Finding::Evaluation => self.evaluation(),
            Finding::Activities => self.activities().await,
        }
    }

    /// The verdict, the charts and the criteria.
    pub fn front(&self) -> Vec<Block> {
        let blocks = [
            Some(Block::Headline { text: self.gate.verdict(), good: self.gate.ready }),
            self.matrix.emptiness(&self.scope).map(Block::sentence),
            criteria_table("Exit criteria", &self.gate.criteria),
            Some(Block::Counts {
                caption: "Requirements".into(),
                counts: self.matrix.summary,
                path: self.scope.path("/matrix"),
            }),
            self.chart(),
        ];
        blocks.into_iter().flatten().collect()
    }

    fn path(&self, page: &str, filter: &str) -> String {
        self.scope.filtered(page, filter)
    }

    fn open_incidents(&self) -> impl Iterator<Item = &Brief> {
        self.incidents().filter(|incident| incident.status.is_open())
    }

    fn incidents(&self) -> impl Iterator<Item = &Brief> {
        self.figures.cycle.project_incidents.iter().map(|incident| &**incident)
    }

    async fn overall(&self) -> Result<Blocks> {
        let (tally, open, build) =
            (self.matrix.summary, self.open_incidents().count(), self.scope.build.as_deref());
        let are = |count| if count == 1 { "is" } else { "are" };
        let sentence = format!(
            "{}, {} of {} {} verified. {} {} open.",
            build.map_or("By each test's latest results".into(), |build| format!("On build {build}")),
            tally.passed,
            counted(tally.total(), "requirement"),
            are(tally.passed),
            if open == 0 { "No incident".into() } else { counted(open, "incident") },
            are(open.max(1))
        );
        let mut cited = self.records.naming_build(Kind::Transmittal, "build", build).await?;
        let items: Vec<_> = cited.iter().flat_map(|transmittal| transmittal.content.rows("items")).collect();
        let items: Vec<String> = items
            .iter()
            .map(|row| format!("{} {}", row.text("name"), row.text("version")).trim().to_owned())
            .collect();
        if let Some(plan) = self.matrix.plan() {
            let below = self.records.documents_of(plan.id).await?.into_iter();
            let specifications = below.filter(|item| matches!(item.kind, Kind::Design | Kind::Procedure));
            cited.splice(..0, self.records.items(&[plan.id]).await?.into_iter().chain(specifications));
        }
        let listed = |names: Vec<String>| (!names.is_empty()).then(|| Cell::plain(names.join(", ")));
        Ok(vec![
            Some(Block::sentence(sentence)),
            self.previous.as_ref().map(|previous| previous.sentence(self.open_incidents())),
            Block::facts([
                Fact::new("Items tested", listed(items)),
                Fact::new("Environments", listed(self.matrix.environments())),
            ]),
            fields::documents("Documents that this report refers to", &cited),
        ])
    }

    async fn gaps(&self) -> Result<Blocks> {
        let (tally, cases) = (self.matrix.summary, Cases::of(&self.matrix));
        let run = cases.tally();
        let figure =
            |label, text: String, page, filter| Fact::new(label, [Cell::link(text, self.path(page, filter))]);
        Ok(vec![
            Block::facts([
                figure(
                    "Requirements with a case",
                    format!("{} of {}", tally.total() - tally.uncovered, tally.total()),
                    "/matrix",
                    "",
                ),
                figure("Cases run", format!("{} of {}", run.run(), run.total()), "/matrix/cases", ""),
                figure(
                    "Cases that verify no requirement",
                    cases.count(Only::Unlinked).to_string(),
                    "/matrix/cases",
                    "only=unlinked",
                ),
            ]),
            self.requirements("Requirements with no case", Some(Verdict::Uncovered)).await?,
            self.requirements("Requirements not run", Some(Verdict::NotRun)).await?,
            self.requirements("Requirements whose evidence is stale", Some(Verdict::Stale)).await?,
        ])
    }

    async fn results(&self) -> Result<Blocks> {
        let counts = Cases::of(&self.matrix).tally();
        let mut blocks = vec![
            Some(Block::Counts { caption: "Cases".into(), counts, path: self.scope.path("/matrix/cases") }),
            self.previous.as_ref().and_then(|previous| previous.table(self.records)),
            self.requirements("Requirements that failed", Some(Verdict::Failed)).await?,
            self.requirements("Requirements that are blocked", Some(Verdict::Blocked)).await?,
            self.bad_cases("Cases that failed", Verdict::Failed).await?,
            self.bad_cases("Cases that are blocked", Verdict::Blocked).await?,
            log::suite_error_table(
                self.records,
                self.matrix.evaluation.suite_errors(self.records.access).await?,
            ),
        ];
        blocks.extend(or_say(vec![self.open_incident_table()], "No incident is open."));
        blocks.push(self.resolved_incident_table().await?);
        if self.records.is_full() {
            blocks.extend([self.requirements("All requirements", None).await?, self.all_cases().await?]);
        }
        Ok(blocks)
    }
}

/// A report covers the time since its plan was written, or since the first result that it rests on or that
/// its build had, if that came earlier. With no plan, it covers all time.
async fn start_of_period(records: &Records<'_>, matrix: &Matrix) -> Result<i64> {
    let Some(plan) = matrix.plan() else { return Ok(0) };
    let evaluation = &matrix.evaluation;
    let first = evaluation
        .scope
        .build_place()
        .into_iter()
        .chain(evaluation.stamps.first().map(|stamp| stamp.executed))
        .min();
    let Some(first) = first else { return Ok(plan.created()) };
    Ok(graph::at(records.access, Some(Instant(first.date_time())), Some(plan.created())).await?.moment.change)
}
