//! What lists and searches look through, held in memory: each item's short fields and its words, as they are now.
//! It is only a cache, which catches up by loading the items that have changed.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use futures_util::TryStreamExt;
use serde_json::Value;
use sqlx::types::Json;
use tokio::sync::Mutex;

use crate::error::Result;
use crate::items::fields::Widget;
use crate::items::{Content, Kind, Reference, scalar};
use crate::projects::Access;
use crate::text;

const KEPT_WHILE_IDLE: Duration = Duration::from_secs(4 * 60 * 60);

/// One for each project and kind.
pub struct Catalogs(moka::sync::Cache<(i32, Kind), Arc<Mutex<Arc<Catalog>>>>);

impl Default for Catalogs {
    fn default() -> Self {
        Self(moka::sync::Cache::builder().time_to_idle(KEPT_WHILE_IDLE).build())
    }
}

#[derive(Clone, Default)]
pub struct Catalog {
    /// The last change to any of its items.
    pub change: i64,
    /// In the kind's usual order.
    pub entries: Vec<Arc<Entry>>,
}

pub struct Entry {
    pub id: i32,
    pub kind: Kind,
    pub key: Box<str>,
    pub title: Box<str>,
    pub revision: i32,
    pub archived: bool,
    pub listed: bool,
    pub automated: bool,
    /// The change that saved its newest revision.
    pub saved: i64,
    sort_key: Box<str>,
    /// Its key, its title and its other text, folded, each starting a line.
    pub words: Box<str>,
    /// Each value of each short field, by the field's name.
    values: Box<[(Cow<'static, str>, Box<str>)]>,
}

impl Entry {
    pub fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(own, _)| own == name).map(|(_, value)| &**value)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub fn is_current(&self) -> bool {
        self.listed && !self.archived
    }

    pub fn usual_order(&self, other: &Self) -> std::cmp::Ordering {
        self.sort_key.cmp(&other.sort_key)
    }

    /// Folded.
    pub fn key_and_title(&self) -> (&str, &str) {
        let mut lines = self.words.split('\n');
        (lines.next().unwrap_or_default(), lines.next().unwrap_or_default())
    }

    pub fn reference(&self) -> Reference {
        Reference {
            id: self.id,
            kind: self.kind,
            key: self.key.to_string(),
            title: self.title.to_string(),
            archived: self.archived,
        }
    }
}

pub async fn of(access: &Access, kind: Kind) -> Result<Arc<Catalog>> {
    let shared = access.app().catalogs.0.get_with((access.project_id(), kind), Arc::default);
    let mut catalog = shared.lock().await;
    // A project's changes commit in order, so nothing before the last that was seen can still appear.
    let rows = sqlx::query!(
        r#"SELECT id, key, sort_key, revision, archived, unlisted, automation IS NOT NULL AS "automated!", changed, change,
                  content AS "content: Json<Content>"
           FROM items JOIN revisions ON (revisions.project_id, item_id, number) = ($1, id, revision)
           WHERE items.project_id = $1 AND kind = $2 AND changed > $3"#,
        access.project_id(),
        kind as Kind,
        catalog.change
    );
    let news = rows.fetch(access.pool()).map_ok(|row| {
        let entry = Entry {
            id: row.id,
            kind,
            words: format!("{}\n{}", text::fold(&row.key), row.content.searchable(kind)).into(),
            key: row.key.into(),
            title: row.content.title().into(),
            revision: row.revision,
            archived: row.archived,
            listed: !row.unlisted,
            automated: row.automated,
            saved: row.change,
            sort_key: row.sort_key.into(),
            values: short_values(kind, &row.content),
        };
        (row.changed, Arc::new(entry))
    });
    let news: Vec<_> = news.try_collect().await?;
    if let Some(last) = news.iter().map(|(changed, _)| *changed).max() {
        // Requests that are under way keep the catalog that they started with.
        let catalog = Arc::make_mut(&mut catalog);
        let (known, mut added) = (catalog.entries.len(), Vec::new());
        for (_, entry) in news {
            match catalog.entries[..known].binary_search_by(|other| other.sort_key.cmp(&entry.sort_key)) {
                Ok(place) => catalog.entries[place] = entry,
                Err(_) => added.push(entry),
            }
        }
        if !added.is_empty() {
            catalog.entries.extend(added);
            catalog.entries.sort_by(|a, b| a.sort_key.cmp(&b.sort_key));
        }
        catalog.change = last;
    }
    Ok(catalog.clone())
}

fn short_values(kind: Kind, content: &Content) -> Box<[(Cow<'static, str>, Box<str>)]> {
    let mut values = Vec::new();
    for field in kind.spec().shape.fields.iter().filter(|field| field.widget.is_brief()) {
        let name = || Cow::Borrowed(field.name);
        match (field.widget, content.0.get(field.name)) {
            // With no status, an incident is new.
            (_, None) if (kind, field.name) == (Kind::Incident, "status") => {
                values.push((name(), "new".into()))
            }
            (Widget::Title, _) | (_, None) => {}
            (Widget::Custom, _) => values
                .extend(content.custom().map(|(name, value)| (name.clone().into(), scalar(value).into()))),
            (Widget::Flag, _) => values.push((name(), "yes".into())),
            (_, Some(Value::Array(all))) => {
                values.extend(all.iter().map(|value| (name(), scalar(value).into())))
            }
            (_, Some(value)) => values.push((name(), scalar(value).into())),
        }
    }
    values.into()
}

impl Catalog {
    pub fn current(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().map(|entry| &**entry).filter(|entry| entry.is_current())
    }

    /// How many current items have each value of a field.
    pub fn counts(&self, name: &str) -> HashMap<&str, usize> {
        let mut counts = HashMap::default();
        self.current()
            .flat_map(|entry| entry.values(name))
            .for_each(|value| *counts.entry(value).or_default() += 1);
        counts
    }
}
