//! What a summary report finds, from the matrix of its plan and build as it stands now.

use super::derived::{ROW_LIMIT, criteria_table, suite_error_table};
use super::model::{Block, Cell, Style};
use crate::error::Result;
use crate::gate::Gate;
use crate::items::{Item, Kind, store};
use crate::kinds::Summary;
use crate::matrix::cases::{CaseFilter, Cases, Only};
use crate::matrix::{Matrix, VerdictFilter};
use crate::projects::Access;
use crate::runs::incidents::{self, Brief};
use crate::runs::progress;
use crate::text::{self, counted};
use crate::verdicts::{ScopeQuery, Verdict};
use crate::waivers;
use crate::web::Paging;

#[derive(Clone, Copy)]
pub enum Finding {
    Overall,
    Variances,
    Gaps,
    Results,
    Criteria,
    Runs,
}

pub struct Report {
    scope: ScopeQuery,
    matrix: Matrix,
    gate: Gate,
    open: Vec<Brief>,
    resolved: Vec<Brief>,
}

impl Report {
    pub async fn load(access: &Access, item: &Item) -> Result<Self> {
        let Summary { plan, build, .. } = item.content.typed()?;
        let scope = ScopeQuery { plan, build, ..ScopeQuery::default() };
        let matrix = Matrix::load(access, &scope, None).await?;
        let all = incidents::list(access, matrix.graph().moment.change, None).await?;
        let (open, resolved) = all.into_iter().partition(|incident| incident.status.is_open());
        Ok(Self { gate: Gate::of(access, &matrix, &scope).await?, scope, matrix, open, resolved })
    }

    pub async fn blocks(&self, access: &Access, finding: Finding) -> Result<Vec<Block>> {
        let blocks = match finding {
            Finding::Overall => self.overall(),
            Finding::Variances => self.variances(access).await?,
            Finding::Gaps => self.gaps(access).await?,
            Finding::Results => self.results(access).await?,
            Finding::Criteria => {
                vec![Some(Block::sentence(self.gate.verdict())), criteria_table("Exit criteria", &self.gate)]
            }
            Finding::Runs => vec![self.runs(access).await?],
        };
        Ok(blocks.into_iter().flatten().collect())
    }

    /// The verdict, the figures and the criteria.
    pub fn front(&self) -> Vec<Block> {
        let verdict = Block::Headline { text: self.gate.verdict(), good: self.gate.ready };
        [Some(verdict)]
            .into_iter()
            .chain(self.overall())
            .chain([criteria_table("Exit criteria", &self.gate)])
            .flatten()
            .collect()
    }

    fn path(&self, page: &str, filter: &str) -> String {
        format!("{page}?{}", [self.scope.encoded().as_str(), filter].join("&").trim_matches('&'))
    }

    fn overall(&self) -> Vec<Option<Block>> {
        let tally = self.matrix.summary;
        let build = self
            .scope
            .build
            .as_ref()
            .map_or("By each test's latest results".into(), |build| format!("On build {build}"));
        let sentence = format!(
            "{build}, {} of {} {} verified. {} {} open.",
            tally.passed,
            counted(tally.total(), "requirement"),
            if tally.passed == 1 { "is" } else { "are" },
            counted(self.open.len(), "incident"),
            if self.open.len() == 1 { "is" } else { "are" }
        );
        vec![
            self.matrix.emptiness(&self.scope).map(Block::sentence),
            Some(Block::sentence(sentence)),
            Some(Block::Counts {
                caption: "Requirements".into(),
                counts: tally,
                path: self.path("/matrix", ""),
            }),
        ]
    }

    async fn variances(&self, access: &Access) -> Result<Vec<Option<Block>>> {
        let waivers = waivers::list(access, self.matrix.graph(), |_| true).await?.into_iter().map(|waiver| {
            let (extent, duration) = (waiver.subject.extent(), waiver.duration());
            [
                Cell::key(Kind::Case, &waiver.subject.case),
                Cell::plain(waiver.title),
                Cell::plain(extent),
                Cell::plain(waiver.reason),
                Cell::plain(waiver.author),
                Cell::plain(duration),
            ]
        });
        let tables = vec![
            Block::table("Waivers", &["Case", "Title", "Waived", "Reason", "By", "Until"], waivers),
            self.cases(access, "Cases not run", Some(Verdict::NotRun), None).await?,
            self.cases(access, "Results carried over from earlier builds", None, Some(Only::CarriedOver))
                .await?,
        ];
        Ok(or_say(tables, "Every case was run, and nothing is waived or carried over."))
    }

    async fn gaps(&self, access: &Access) -> Result<Vec<Option<Block>>> {
        let (tally, unlinked) = (self.matrix.summary, Cases::of(&self.matrix).count(Only::Unlinked));
        let sentence = format!(
            "Requirements with a case: {} of {}. Cases that verify no requirement: {unlinked}.",
            tally.total() - tally.uncovered,
            tally.total()
        );
        Ok(vec![
            Some(Block::sentence(sentence)),
            self.requirements(access, "Requirements with no case", Verdict::Uncovered).await?,
            self.requirements(access, "Requirements not run", Verdict::NotRun).await?,
            self.requirements(access, "Requirements whose evidence is stale", Verdict::Stale).await?,
        ])
    }

    async fn results(&self, access: &Access) -> Result<Vec<Option<Block>>> {
        let mut blocks = vec![
            Some(Block::Counts {
                caption: "Cases".into(),
                counts: Cases::of(&self.matrix).tally(),
                path: self.path("/matrix/cases", ""),
            }),
            self.requirements(access, "Requirements that failed", Verdict::Failed).await?,
            self.requirements(access, "Requirements that are blocked", Verdict::Blocked).await?,
            self.cases(access, "Cases that failed", Some(Verdict::Failed), None).await?,
            self.cases(access, "Cases that are blocked", Some(Verdict::Blocked), None).await?,
            suite_error_table(self.matrix.evaluation.suite_errors(access).await?),
        ];
        blocks.extend(or_say(vec![incident_table("Open incidents", &self.open)], "No incident is open."));
        let recent = &self.resolved[..self.resolved.len().min(ROW_LIMIT)];
        blocks.push(
            incident_table("Resolved incidents", recent)
                .map(|table| table.out_of(self.resolved.len(), "/incidents".into())),
        );
        Ok(blocks)
    }

    async fn requirements(&self, access: &Access, caption: &str, verdict: Verdict) -> Result<Option<Block>> {
        let page = self
            .matrix
            .page(access, &VerdictFilter { verdict: Some(verdict) }, &Paging::first(ROW_LIMIT))
            .await?;
        let rows = page.items.into_iter().map(|row| {
            [
                Cell::key(Kind::Requirement, &row.key),
                Cell::plain(row.title),
                Cell::new(Style::Status, verdict),
                Cell::reason(row.reason),
            ]
        });
        let table = Block::table(caption, &["Requirement", "Title", "Verdict", "Why"], rows);
        Ok(table.map(|table| table.out_of(page.total, self.path("/matrix", &format!("verdict={verdict}")))))
    }

    async fn cases(
        &self,
        access: &Access,
        caption: &str,
        verdict: Option<Verdict>,
        only: Option<Only>,
    ) -> Result<Option<Block>> {
        let filter = CaseFilter { only, requirement: None };
        let page = Cases::of(&self.matrix)
            .page(access, &VerdictFilter { verdict }, &filter, &Paging::first(ROW_LIMIT))
            .await?;
        let rows = page.items.into_iter().map(|row| {
            [
                Cell::key(Kind::Case, &row.key),
                Cell::plain(row.title),
                Cell::new(Style::Status, row.verdict),
                Cell::reason(row.reason),
            ]
        });
        let filter = verdict.map_or("only=carried_over".into(), |verdict| format!("verdict={verdict}"));
        Ok(Block::table(caption, &["Case", "Title", "Verdict", "Why"], rows)
            .map(|table| table.out_of(page.total, self.path("/matrix/cases", &filter))))
    }

    /// The runs with the results that decide.
    async fn runs(&self, access: &Access) -> Result<Option<Block>> {
        let mut ids = Vec::from_iter(self.matrix.evaluation.deciding_runs());
        ids.sort_by(|a, b| b.cmp(a));
        let shown = &ids[..ids.len().min(ROW_LIMIT)];
        let progress = progress::stored(access, shown).await?;
        let runs = store::load(access.project_id(), &mut *access.connection().await?, shown).await?;
        let rows = runs.iter().map(|run| {
            let parts = progress.get(&run.id).copied().unwrap_or_default().parts();
            let counts: Vec<String> =
                parts.map(|(name, count)| format!("{count} {}", name.replace('_', " "))).collect();
            let field = |name| Cell::plain(run.content.text(name));
            [
                Cell::key(Kind::Run, &run.key),
                field("title"),
                field("build"),
                field("environment"),
                Cell::plain(counts.join(", ")),
            ]
        });
        let table = Block::table(
            "Runs that this report rests on",
            &["Run", "Title", "Build", "Environment", "Results"],
            rows,
        );
        Ok(table.map(|table| table.out_of(ids.len(), "/runs".into())))
    }
}

fn incident_table(caption: &str, incidents: &[Brief]) -> Option<Block> {
    let rows = incidents.iter().map(|incident| {
        [
            Cell::key(Kind::Incident, &incident.key),
            Cell::plain(&incident.title),
            Cell::optional(incident.severity.map(|severity| text::label(&severity.to_string()))),
            Cell::plain(text::label(&incident.status.to_string())),
            Cell::optional(incident.fixed_in.as_ref()),
        ]
    });
    Block::table(caption, &["Incident", "Title", "Severity", "Status", "Fixed in"], rows)
}

fn or_say(blocks: Vec<Option<Block>>, if_none: &str) -> Vec<Option<Block>> {
    if blocks.iter().all(Option::is_none) { vec![Some(Block::sentence(if_none))] } else { blocks }
}
