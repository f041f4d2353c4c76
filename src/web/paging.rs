//! Lists, a page at a time.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::{Error, Result};
use crate::text;

const DEFAULT_LIMIT: usize = 100;
const MOST: usize = 1_000;

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// How many to list: from 1 to 1,000, and 100 by default.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000)]
    pub limit: Option<Limit>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// Words that must all occur.
    pub q: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "usize")]
pub struct Limit(usize);

impl TryFrom<usize> for Limit {
    type Error = String;

    fn try_from(limit: usize) -> Result<Self, String> {
        if (1..=MOST).contains(&limit) {
            Ok(Self(limit))
        } else {
            Err(format!("Give a number from 1 to {MOST}."))
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Listing<T> {
    pub items: Vec<T>,
    /// How many there are on all pages.
    pub total: usize,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

impl Paging {
    pub fn first(limit: usize) -> Self {
        Self { limit: Some(Limit(limit)), ..Self::default() }
    }

    /// One page that holds the whole list.
    pub fn everything() -> Self {
        Self::first(i32::MAX as usize)
    }

    /// The same, with another default for `limit`.
    pub fn or_limit(self, limit: usize) -> Self {
        Self { limit: self.limit.or(Some(Limit(limit))), ..self }
    }

    pub fn limit(&self) -> usize {
        self.limit.map_or(DEFAULT_LIMIT, |limit| limit.0)
    }

    /// How many rows to fetch: one more than a page, to learn whether another follows.
    pub fn fetch(&self) -> i64 {
        self.limit() as i64 + 1
    }

    pub fn words(&self) -> &str {
        self.q.as_deref().unwrap_or_default()
    }

    pub fn matches(&self, searched: impl FnOnce() -> String) -> bool {
        self.q.as_deref().is_none_or(|words| text::matches(words, &searched()))
    }

    pub fn after<T: FromStr>(&self) -> Result<Option<T>> {
        self.cursor.as_deref().map(|cursor| cursor.parse().map_err(|_| bad_cursor())).transpose()
    }

    /// A cursor of two numbers, as `pair` writes it.
    pub fn after_pair<A: FromStr, B: FromStr>(&self) -> Result<Option<(A, B)>> {
        let parse =
            |cursor: &str| cursor.split_once('_').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        self.cursor.as_deref().map(|cursor| parse(cursor).ok_or_else(bad_cursor)).transpose()
    }

    /// A page from the rows of a keyset query that was limited to `fetch`.
    pub fn keyset<T>(&self, mut rows: Vec<T>, total: i64, cursor: impl Fn(&T) -> String) -> Listing<T> {
        let more = rows.len() > self.limit();
        rows.truncate(self.limit());
        Listing { next: rows.last().filter(|_| more).map(cursor), items: rows, total: total as usize }
    }

    /// A page of a short list that is wholly in memory, searched by the text that `searched` gives.
    pub fn slice<T>(&self, mut rows: Vec<T>, searched: impl Fn(&T) -> String) -> Result<Listing<T>> {
        rows.retain(|row| self.matches(|| searched(row)));
        Ok(self.window(rows, self.after()?.unwrap_or(0), |end| end.to_string()))
    }

    /// The change at which an earlier page of `pinned` was read.
    pub fn pinned_change(&self) -> Result<Option<i64>> {
        Ok(self.after_pair::<i64, usize>()?.map(|(change, _)| change))
    }

    /// A page of rows as of `change`. Its cursor names that change, so that later pages fit this one.
    pub fn pinned<T>(&self, rows: Vec<T>, change: i64) -> Result<Listing<T>> {
        let start = self.after_pair::<i64, usize>()?.map_or(0, |(_, start)| start);
        Ok(self.window(rows, start, |end| pair(change, end)))
    }

    fn window<T>(&self, rows: Vec<T>, start: usize, cursor: impl Fn(usize) -> String) -> Listing<T> {
        let (total, end) = (rows.len(), start.saturating_add(self.limit()));
        Listing {
            items: rows.into_iter().skip(start).take(self.limit()).collect(),
            total,
            next: (end < total).then(|| cursor(end)),
        }
    }
}

pub fn pair(first: impl std::fmt::Display, second: impl std::fmt::Display) -> String {
    format!("{first}_{second}")
}

pub fn bad_cursor() -> Error {
    Error::field("cursor", "This is not a cursor of this list. Give the `next` of the page before.")
}

impl<T> Listing<T> {
    /// A list that has no further page.
    pub fn whole(items: Vec<T>) -> Self {
        Self { total: items.len(), items, next: None }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Listing<U> {
        Listing { items: self.items.into_iter().map(convert).collect(), total: self.total, next: self.next }
    }

    /// The same page, with its rows in another form.
    pub fn with<U>(&self, items: Vec<U>) -> Listing<U> {
        Listing { items, total: self.total, next: self.next.clone() }
    }
}
