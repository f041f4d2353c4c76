//! A project's records at one moment. A document takes many reads, and all go through this, so that they agree.

use super::model::{Block, Cell};
use crate::approvals::Review;
use crate::changes::Instant;
use crate::error::{Error, Result};
use crate::graph::{self, View};
use crate::items::{Glossary, Item, Kind, Reference, keys, store};
use crate::matrix::Matrix;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::web::Paging;
use crate::{builds, links, text};

/// A longer table says how many rows it leaves out, and where they are.
const ROW_LIMIT: usize = 100;
/// The same for a workbook.
const FULL_ROW_LIMIT: usize = 200_000;

pub struct Records<'a> {
    pub access: &'a Access,
    pub graph: View,
    /// People go by their present names.
    pub glossary: Glossary,
    /// The instant that links lead to. With none, they lead to the present.
    at: Option<Instant>,
    /// The most rows in a derived table.
    pub limit: usize,
}

impl<'a> Records<'a> {
    /// As they stood at an instant, or now.
    pub async fn at(access: &'a Access, at: Option<Instant>) -> Result<Self> {
        Ok(Self {
            access,
            graph: graph::at(access, at, None).await?,
            glossary: Glossary::of(access).await?,
            at,
            limit: ROW_LIMIT,
        })
    }

    /// As they stood when a review froze its document.
    pub async fn frozen_by(access: &'a Access, review: &Review) -> Result<Self> {
        Self::at(access, Some(Instant(review.submitted_at))).await
    }

    pub fn is_past(&self) -> bool {
        self.at.is_some()
    }

    /// For a document that is kept: its links will still lead to the figures that it shows.
    pub fn for_good(self) -> Self {
        Self { at: Some(Instant(self.graph.moment.time)), ..self }
    }

    pub fn in_full(self) -> Self {
        Self { limit: FULL_ROW_LIMIT, ..self }
    }

    pub fn is_full(&self) -> bool {
        self.limit == FULL_ROW_LIMIT
    }

    /// As an address gives it, or empty for the present.
    pub fn instant(&self) -> String {
        self.at.map(|at| at.to_string()).unwrap_or_default()
    }

    pub fn change(&self) -> i64 {
        self.graph.moment.change
    }

    pub fn first_page(&self) -> Paging {
        Paging::first(self.limit)
    }

    /// A table of the first rows, which are all at `path`.
    pub fn table<Row: Into<Vec<Cell>>>(
        &self,
        caption: &str,
        columns: &[&str],
        rows: impl ExactSizeIterator<Item = Row>,
        path: String,
    ) -> Option<Block> {
        let total = rows.len();
        Some(Block::table(caption, columns, rows.take(self.limit))?.out_of(total, path))
    }

    pub fn scope(&self, plan: Option<String>, build: Option<String>) -> ScopeQuery {
        ScopeQuery { plan, build, at: self.at, ..ScopeQuery::default() }
    }

    pub async fn matrix(&self, scope: &ScopeQuery) -> Result<Matrix> {
        Matrix::load(self.access, scope, Some(self.change())).await
    }

    pub async fn items(&self, ids: &[i32]) -> Result<Vec<Item>> {
        if ids.is_empty() {
            return Ok(vec![]);
        }
        store::load_as_of(self.access.project_id(), &mut *self.access.connection().await?, ids, self.change())
            .await
    }

    /// An item as it stood.
    pub async fn item(&self, item: &Item) -> Result<Item> {
        let found = self.items(&[item.id]).await?.pop();
        found.ok_or_else(|| Error::NotFound(format!("There was no {} {} at that time.", item.kind, item.key)))
    }

    /// Those that are not archived, each once, by kind and key.
    pub async fn active(&self, ids: &[i32]) -> Result<Vec<Item>> {
        let mut items = self.items(ids).await?;
        items.retain(|item| !item.archived);
        items.sort_by_cached_key(|item| (item.kind as u8, keys::sort_key(&item.key)));
        items.dedup_by_key(|item| item.id);
        Ok(items)
    }

    /// The ids of the items with these keys.
    pub async fn ids(&self, keys: &[&str]) -> Result<Vec<i32>> {
        let found =
            store::resolve(self.access.project_id(), &mut *self.access.connection().await?, keys).await?;
        Ok(keys.iter().filter_map(|key| Some(found.get(&text::fold(key))?.id)).collect())
    }

    pub async fn references(&self, kind: Kind, keys: &[&str]) -> Result<Vec<Reference>> {
        if graph::holds(kind) || keys.is_empty() {
            return Ok(keys.iter().filter_map(|key| Some(self.graph.find(kind, key)?.reference())).collect());
        }
        Ok(self.items(&self.ids(keys).await?).await?.iter().map(Item::reference).collect())
    }

    /// The items of a kind whose field names any of these.
    pub async fn referrers(&self, kind: Kind, field: &str, targets: &[i32]) -> Result<Vec<Item>> {
        let held =
            links::store::held(self.access, &links::field_relation(kind, field), &[], targets, self.change())
                .await?;
        self.active(&held.iter().map(|link| link.source).collect::<Vec<_>>()).await
    }

    /// The items of a kind whose field names this build, by any of its names.
    pub async fn naming_build(&self, kind: Kind, field: &str, build: Option<&str>) -> Result<Vec<Item>> {
        let Some(build) = build else { return Ok(vec![]) };
        let (project, names) =
            (self.access.project_id(), builds::names(self.access, build, self.change()).await?);
        let ids = store::holding(
            project,
            &mut *self.access.connection().await?,
            kind,
            field,
            &names,
            self.change(),
        )
        .await?;
        self.active(&ids).await
    }

    /// A plan's designs, their procedures, and its transmittals and summaries.
    pub async fn documents_of(&self, plan: i32) -> Result<Vec<Item>> {
        let mut found = self.referrers(Kind::Design, "plan", &[plan]).await?;
        let designs: Vec<i32> = found.iter().map(|design| design.id).collect();
        found.extend(self.referrers(Kind::Procedure, "design", &designs).await?);
        found.extend(self.referrers(Kind::Transmittal, "plan", &[plan]).await?);
        found.extend(self.referrers(Kind::Summary, "plan", &[plan]).await?);
        Ok(found)
    }
}
