//! A list's cells, for its page and its files.

use axum::response::{IntoResponse, Response};
use foldhash::HashMap;
use serde::Deserialize;
use utoipa::ToSchema;

use super::catalog::Entry;
use super::columns::{Column, Source};
use super::{ListQuery, Listed};
use crate::documents::model::Cell;
use crate::documents::{self, workbook};
use crate::error::{Error, Result};
use crate::items::glossary::Spelling;
use crate::items::{Item, Kind, scalar};
use crate::transfers::export::{self, Rest};
use crate::verdicts::{Evaluation, Scope, ScopeQuery, Verdict};
use crate::web::{Paging, download};
use crate::{graph, text};

const CHUNK: usize = 5_000;

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    Csv,
    Xlsx,
    /// For requirements.
    Reqif,
    /// For the cases that came from it: a zip of feature files.
    Gherkin,
}

pub struct Row {
    pub item: Item,
    /// The values in each column.
    pub cells: Vec<Vec<Cell>>,
}

impl Listed<'_> {
    /// Those that were asked for, after the key and the title.
    pub fn chosen_columns(&self, query: &ListQuery) -> Result<Option<Vec<&Column>>> {
        let Some(names) = query.columns.as_deref() else { return Ok(None) };
        let chosen = text::comma_list(names)
            .map(|name| self.named_column("columns", name))
            .collect::<Result<Vec<_>>>()?;
        Ok(Some(
            self.columns[..2]
                .iter()
                .chain(
                    chosen.into_iter().filter(|column| !matches!(column.source, Source::Key | Source::Title)),
                )
                .collect(),
        ))
    }

    pub async fn rows(
        &self,
        entries: &[&Entry],
        columns: &[&Column],
        spelling: Spelling,
    ) -> Result<Vec<Row>> {
        let shows = |wanted: fn(&Source) -> bool| columns.iter().any(|column| wanted(&column.source));
        let verdicts = if shows(|source| matches!(source, Source::Verdict)) {
            self.verdicts_of(entries).await?
        } else {
            HashMap::default()
        };
        let graph = if shows(|source| matches!(source, Source::Requirement)) {
            Some(graph::now(self.access).await?)
        } else {
            None
        };
        let verifies = graph.as_ref().map(|graph| graph.requirements_by_case()).unwrap_or_default();
        let rows = self.items(entries).await?.into_iter().map(|item| {
            let content = self.glossary.spell(item.kind, item.content.0.clone(), spelling);
            let cells = columns.iter().map(|column| match &column.source {
                Source::Key => vec![Cell::item(&item)],
                Source::Title => vec![Cell::plain(item.title())],
                Source::Saved => vec![Cell::time(item.updated_at)],
                Source::Automated => Vec::from_iter(item.automated.then(|| Cell::plain("Yes"))),
                Source::Verdict => vec![Cell::verdict(verdicts.get(&item.id).copied())],
                Source::Requirement => verifies
                    .get(&item.id)
                    .into_iter()
                    .flatten()
                    .map(|key| Cell::key(Kind::Requirement, key))
                    .collect(),
                Source::Field(field) => documents::cells(field, &content),
                Source::Custom(field) => content
                    .custom()
                    .filter(|(name, _)| **name == field.name)
                    .map(|(_, value)| Cell::plain(scalar(value)))
                    .collect(),
            });
            Row { cells: cells.collect(), item }
        });
        Ok(rows.collect())
    }

    /// A page of cases is judged by itself, which is quicker than judging all.
    async fn verdicts_of(&self, entries: &[&Entry]) -> Result<HashMap<i32, Verdict>> {
        if self.kind != Kind::Case || self.verdicts.initialized() || entries.len() >= CHUNK {
            let all = self.verdicts().await?;
            return Ok(entries.iter().filter_map(|entry| Some((entry.id, *all.get(&entry.id)?))).collect());
        }
        let (scope, only) = (
            Scope::resolve(self.access, &ScopeQuery::default(), None).await?,
            entries.iter().map(|entry| entry.id).collect(),
        );
        Ok(Evaluation::of(self.access, scope, Some(&only))
            .await?
            .cases()
            .map(|(id, case)| (id, case.verdict))
            .collect())
    }

    /// All that match as a file, if one was asked for. It has every column, unless some are chosen.
    pub async fn file(&self, query: &ListQuery, paging: &Paging) -> Result<Option<Response>> {
        let Some(format) = query.format.filter(|format| *format != Format::Json) else { return Ok(None) };
        let columns = self.chosen_columns(query)?.unwrap_or_else(|| self.columns.iter().collect());
        let all = self.page(query, &Paging { q: paging.q.clone(), ..Paging::everything() }).await?.items;
        let name = format!("{}-{}", self.access.project().key, self.kind.collection());
        let named = |ending: &str, content_type| download(&format!("{name}.{ending}"), content_type, false);
        match (format, self.kind) {
            (Format::Reqif, Kind::Requirement) => {
                let file = export::reqif(
                    self.access,
                    &self.items(&all).await?,
                    &self.glossary,
                    self.verdicts().await?,
                )?;
                return Ok(Some((named("reqif", "application/xml"), file).into_response()));
            }
            (Format::Gherkin, Kind::Case) => {
                let file = export::gherkin(self.access, &self.items(&all).await?, &self.glossary).await?;
                return Ok(Some((named("zip", "application/zip"), file).into_response()));
            }
            (Format::Reqif | Format::Gherkin, _) => {
                return Err(Error::field("format", "ReqIF is for requirements, and Gherkin for cases."));
            }
            _ => {}
        }
        let mut rest = Rest::new(self.access, self.kind, query.columns.is_none()).await?;
        let mut lines: Vec<Vec<String>> = vec![columns.iter().map(|column| column.label.clone()).collect()];
        for some in all.chunks(CHUNK) {
            let rows = self.rows(some, &columns, Spelling::Email).await?.into_iter();
            lines.extend(rows.map(|row| {
                rest.add(&row.item);
                row.cells
                    .iter()
                    .map(|cells| cells.iter().map(workbook::shown).collect::<Vec<_>>().join(", "))
                    .collect()
            }));
        }
        rest.append_to(&mut lines);
        workbook::respond(
            self.access.app(),
            &name,
            text::label(self.kind.collection()),
            lines,
            format == Format::Csv,
        )
        .await
        .map(Some)
    }
}
