//! A summary's tables of requirements, cases and incidents.

use super::Report;
use crate::changes::trail;
use crate::documents::model::{Block, Cell, Style};
use crate::error::Result;
use crate::items::Kind;
use crate::matrix::VerdictFilter;
use crate::matrix::cases::{CaseFilter, CaseRow, Cases, Only};
use crate::results::listing::{self, Row};
use crate::verdicts::Verdict;
use crate::web::Listing;

impl Report<'_> {
    pub(super) async fn requirements(
        &self,
        caption: &str,
        verdict: Option<Verdict>,
    ) -> Result<Option<Block>> {
        let page = self
            .matrix
            .page(self.records.access, &VerdictFilter { verdict }, &self.records.first_page())
            .await?;
        let rows = page.items.into_iter().map(|row| {
            [
                Cell::key(Kind::Requirement, &row.key),
                Cell::brief(&row.title),
                Cell::label(row.priority),
                Cell::verdict(row.verdict),
                Cell::reason(row.reason),
            ]
        });
        let table = Block::table(caption, &["Requirement", "Title", "Priority", "Verdict", "Why"], rows);
        let filter = verdict.map(|verdict| format!("verdict={verdict}")).unwrap_or_default();
        Ok(table.map(|table| table.out_of(page.total, self.path("/matrix", &filter))))
    }

    pub(super) async fn cases(
        &self,
        verdict: Option<Verdict>,
        only: Option<Only>,
    ) -> Result<Listing<CaseRow>> {
        let (filter, paging) = (CaseFilter { only, requirement: None }, self.records.first_page());
        Cases::of(&self.matrix).page(self.records.access, &VerdictFilter { verdict }, &filter, &paging).await
    }

    /// A table of cases, each with a result: the one that `only` is about, or else the deciding one.
    pub(super) async fn cases_with_results<const COLUMNS: usize>(
        &self,
        caption: &str,
        (verdict, only): (Option<Verdict>, Option<Only>),
        columns: [&'static str; COLUMNS],
        cells: impl Fn(CaseRow, &Row) -> [Cell; COLUMNS],
    ) -> Result<Option<Block>> {
        let (page, evaluation) = (self.cases(verdict, only).await?, &self.matrix.evaluation);
        let shown = |row: &CaseRow| {
            let judged = evaluation.case(row.id)?;
            let fact = only.map_or(judged.deciding().map(|cell| cell.deciding), |only| {
                only.result(evaluation, judged)
            })?;
            Some(evaluation.whereabouts(fact))
        };
        let wanted: Vec<_> = page.items.iter().filter_map(shown).collect();
        let results = listing::find(self.records.access, &self.records.graph, &wanted).await?;
        let rows = page.items.into_iter().filter_map(|row| {
            let result = shown(&row).and_then(|(batch, test, _)| results.get(&(batch, test)))?;
            let named = [Cell::key(Kind::Case, &row.key), Cell::brief(&row.title)];
            Some(named.into_iter().chain(cells(row, result)).collect::<Vec<_>>())
        });
        let filter =
            verdict.map(|verdict| format!("verdict={verdict}")).or(only.map(|only| format!("only={only}")));
        let table = Block::table(caption, &[&["Case", "Title"], &columns[..]].concat(), rows);
        Ok(table
            .map(|table| table.out_of(page.total, self.path("/matrix/cases", &filter.unwrap_or_default()))))
    }

    pub(super) async fn bad_cases(&self, caption: &str, verdict: Verdict) -> Result<Option<Block>> {
        let cells = |row: CaseRow, result: &Row| {
            let incident = self.open_incidents().find(|incident| incident.case.as_ref() == Some(&row.key));
            [
                place(result),
                Cell::plain(&result.author),
                said(result),
                incident.map_or(Cell::plain(""), |incident| Cell::key(Kind::Incident, &incident.key)),
            ]
        };
        self.cases_with_results(
            caption,
            (Some(verdict), None),
            ["Where", "By", "Observed", "Incident"],
            cells,
        )
        .await
    }

    pub(super) async fn all_cases(&self) -> Result<Option<Block>> {
        let page = self.cases(None, None).await?;
        let rows = page.items.into_iter().map(|row| {
            [
                Cell::key(Kind::Case, &row.key),
                Cell::plain(row.title),
                Cell::new(Style::Status, row.verdict),
                Cell::plain(row.verifies.join(", ")),
                Cell::reason(row.reason),
            ]
        });
        let table = Block::table("All cases", &["Case", "Title", "Verdict", "Verifies", "Why"], rows);
        Ok(table.map(|table| table.out_of(page.total, self.scope.path("/matrix/cases"))))
    }

    /// It is never cut short.
    pub(super) fn open_incident_table(&self) -> Option<Block> {
        let rows = self.open_incidents().map(|incident| {
            [
                Cell::key(Kind::Incident, &incident.key),
                Cell::brief(&incident.title),
                Cell::label(incident.severity),
                Cell::label(Some(incident.status)),
                Cell::optional(incident.fixed_in.as_ref()),
            ]
        });
        Block::table("Open incidents", &["Incident", "Title", "Severity", "Status", "Fixed in"], rows)
    }

    /// Those that were resolved in the period.
    pub(super) async fn resolved_incident_table(&self) -> Result<Option<Block>> {
        let resolved: Vec<_> = self
            .incidents()
            .filter(|incident| !incident.status.is_open() && incident.life.status_since > self.since)
            .collect();
        let saves = trail::authorships(
            self.records.access,
            resolved.iter().take(self.records.limit).map(|incident| incident.life.status_since).collect(),
        )
        .await?;
        let rows = resolved.iter().map(|incident| {
            let (saved, status) =
                (&saves[&incident.life.status_since], Cell::label(Some(incident.status)).text);
            let fixed = incident.fixed_in.as_ref().map(|build| format!("Fixed in {build}"));
            let words: Vec<String> = [status]
                .into_iter()
                .chain(fixed)
                .chain((!saved.reason.is_empty()).then(|| saved.reason.clone()))
                .collect();
            [
                Cell::key(Kind::Incident, &incident.key),
                Cell::brief(&incident.title),
                Cell::label(incident.severity),
                Cell::brief(&words.join(". ")),
                Cell::plain(&saved.author),
            ]
        });
        Ok(self.records.table(
            "Resolved incidents",
            &["Incident", "Title", "Severity", "Resolution", "By"],
            rows,
            "/incidents".into(),
        ))
    }
}

/// A result's run and where that took place, leading to the result.
pub fn place(result: &Row) -> Cell {
    let parts: Vec<&str> = [Some(&result.run), result.environment.as_ref(), result.variant.as_ref()]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect();
    Cell { path: Some(format!("/results/{}", result.id)), ..Cell::brief(&parts.join(", ")) }
}

pub fn said(result: &Row) -> Cell {
    Cell::brief(result.message.as_deref().unwrap_or_default())
}
