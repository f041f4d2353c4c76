//! Lists of items: filtering, sorting, columns, export and search.

pub mod api;
pub mod catalog;
pub mod columns;
mod filter;
pub mod head;
pub mod pages;
pub mod search;
mod table;
pub mod terms;
pub mod views;

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Deserialize;
use tokio::sync::OnceCell;
use utoipa::IntoParams;

use crate::error::{Error, Result};
use crate::items::fields::Widget;
use crate::items::{Glossary, Item, Kind, glossary, store};
use crate::matrix::Matrix;
use crate::projects::Access;
use crate::text;
use crate::verdicts::{ScopeQuery, Verdict};
use crate::web::paging::bad_cursor;
use crate::web::{Listing, Paging};
use catalog::{Catalog, Entry};
use columns::{Column, Source};
use terms::Term;

/// The verdicts of a project's cases and requirements, for its last change and day.
pub type Verdicts = moka::sync::Cache<i32, ((i64, chrono::NaiveDate), Arc<HashMap<i32, Verdict>>)>;

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListQuery {
    /// List the archived items instead of the others.
    #[serde(default)]
    #[param(required = false)]
    pub archived: bool,
    /// A column's name, with `-` before it for the reverse order.
    pub sort: Option<String>,
    /// The columns of a file, with commas.
    pub columns: Option<String>,
    /// A file has all rows, not a page.
    #[param(inline)]
    pub format: Option<table::Format>,
}

/// One kind's items, ready to be filtered.
pub struct Listed<'a> {
    pub access: &'a Access,
    pub kind: Kind,
    pub glossary: Glossary,
    pub catalog: Arc<Catalog>,
    pub columns: Vec<Column>,
    verdicts: OnceCell<Arc<HashMap<i32, Verdict>>>,
}

/// What a row is sorted by. Rows with no value come last, in either direction.
#[derive(PartialEq, PartialOrd)]
enum Rank<'a> {
    Number(f64),
    Text(std::borrow::Cow<'a, str>),
}

impl<'a> Listed<'a> {
    pub async fn of(access: &'a Access, kind: Kind) -> Result<Self> {
        let glossary = Glossary::of(access).await?;
        Ok(Self {
            access,
            kind,
            catalog: catalog::of(access, kind).await?,
            columns: columns::all(kind, &glossary),
            glossary,
            verdicts: OnceCell::new(),
        })
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    fn named_column(&self, parameter: &str, name: &str) -> Result<&Column> {
        self.column(&columns::slug(name)).ok_or_else(|| {
            let known: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
            Error::field(
                parameter,
                format!("There is no column {}. The columns are: {}.", text::quoted(name), known.join(", ")),
            )
        })
    }

    pub fn terms(&self, typed: &str) -> Vec<Term> {
        terms::parse(typed, |name| self.column(name).is_some_and(Column::can_filter))
    }

    async fn verdicts(&self) -> Result<&HashMap<i32, Verdict>> {
        let load = async || -> Result<_> {
            let (cache, project) = (&self.access.app().verdicts, self.access.project_id());
            let moment = crate::graph::now(self.access).await?.moment;
            let stamp = (moment.change, moment.time.date_naive());
            if let Some((_, known)) = cache.get(&project).filter(|(known, _)| *known == stamp) {
                return Ok(known);
            }
            let matrix = Matrix::load(self.access, &ScopeQuery::default(), Some(moment.change)).await?;
            let cases = matrix.evaluation.cases().map(|(id, case)| (id, case.verdict));
            let all = Arc::new(
                cases
                    .chain(matrix.rows.iter().filter_map(|row| Some((row.id, row.verdict?))))
                    .collect::<HashMap<_, _>>(),
            );
            cache.insert(project, (stamp, all.clone()));
            Ok(all)
        };
        Ok(self.verdicts.get_or_try_init(load).await?)
    }

    /// The items that pass a filter, in the kind's usual order.
    pub async fn matching(&self, typed: &str, archived: bool) -> Result<Vec<&Entry>> {
        let (terms, mut tests) = (self.terms(typed), Vec::new());
        for term in &terms {
            tests.push(filter::test(self, term).await?);
        }
        let entries = self.catalog.entries.iter().map(|entry| &**entry);
        Ok(entries
            .filter(|entry| {
                entry.listed && entry.archived == archived && tests.iter().all(|test| test(entry))
            })
            .collect())
    }

    /// A page of them. Its cursor names its last item, so that others coming and going do not shift the next page.
    pub async fn page(&self, query: &ListQuery, paging: &Paging) -> Result<Listing<&Entry>> {
        let matching = self.matching(paging.words(), query.archived).await?;
        let sort = query.sort.as_deref().unwrap_or("key");
        let (reversed, column) =
            (sort.starts_with('-'), self.named_column("sort", sort.trim_start_matches('-'))?);
        let rank = self.ranking(column).await?;
        let order = |a: &(Option<Rank>, &Entry), b: &(Option<Rank>, &Entry)| {
            let (usual, turn) =
                (|| a.1.usual_order(b.1), |order: Ordering| if reversed { order.reverse() } else { order });
            match (&a.0, &b.0) {
                (Some(a), Some(b)) => turn(a.partial_cmp(b).unwrap_or(Ordering::Equal)).then_with(usual),
                (None, None) if matches!(column.source, Source::Key) => turn(usual()),
                (a, b) => a.is_none().cmp(&b.is_none()).then_with(usual),
            }
        };
        let total = matching.len();
        let mut rows: Vec<_> = matching.into_iter().map(|entry| (rank(entry), entry)).collect();
        if let Some(id) = paging.after::<i32>()? {
            let last = self.catalog.entries.iter().find(|entry| entry.id == id).ok_or_else(bad_cursor)?;
            let last = (rank(last), &**last);
            rows.retain(|row| order(row, &last).is_gt());
        }
        let wanted = paging.fetch() as usize;
        if rows.len() > wanted && sort != "key" {
            rows.select_nth_unstable_by(wanted, order);
        }
        rows.truncate(wanted);
        rows.sort_by(order);
        Ok(paging.keyset(rows, total as i64, |(_, entry)| entry.id.to_string()).map(|(_, entry)| entry))
    }

    async fn ranking<'s>(
        &'s self,
        column: &'s Column,
    ) -> Result<impl Fn(&'s Entry) -> Option<Rank<'s>> + Send> {
        if !column.can_sort() {
            return Err(Error::field("sort", format!("A list cannot be sorted by {}.", column.name)));
        }
        let verdicts =
            if matches!(column.source, Source::Verdict) { Some(self.verdicts().await?) } else { None };
        let choices = column.choices();
        Ok(move |entry: &'s Entry| {
            let Some((name, widget)) = column.stored() else {
                return match column.source {
                    Source::Title => Some(Rank::Text(entry.key_and_title().1.into())),
                    Source::Saved => Some(Rank::Number(entry.saved as f64)),
                    Source::Automated => Some(Rank::Number(f64::from(!entry.automated))),
                    _ => verdicts?.get(&entry.id).map(|verdict| Rank::Number(f64::from(*verdict as u8))),
                };
            };
            let value = entry.value(name)?;
            Some(match widget {
                _ if !choices.is_empty() => Rank::Number(
                    choices.iter().position(|choice| choice == value).unwrap_or(choices.len()) as f64,
                ),
                Widget::Number => Rank::Number(value.parse().ok()?),
                Widget::Person => Rank::Number(
                    self.glossary
                        .people
                        .iter()
                        .position(|person| Some(person.id) == glossary::person_id(value))?
                        as f64,
                ),
                _ => Rank::Text(text::fold(value).into()),
            })
        })
    }

    pub async fn items(&self, entries: &[&Entry]) -> Result<Vec<Item>> {
        let ids: Vec<i32> = entries.iter().map(|entry| entry.id).collect();
        store::load(self.access.project_id(), &mut *self.access.connection().await?, &ids).await
    }
}
