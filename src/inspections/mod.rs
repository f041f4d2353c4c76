//! Walkthroughs and inspections. Each is an item, with a log of events beside it that adds up to its `Progress`.

mod actions;
pub mod api;
mod effects;
pub mod evidence;
mod measures;
pub mod pages;
mod progress;
pub mod report;
mod rules;
mod subjects;

use std::collections::BTreeMap;

use sqlx::PgExecutor;
use sqlx::types::Json;

pub use actions::Action;
pub use progress::{Phase, Progress};

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::{self, Content, Item, Kind, save, store};
use crate::kinds::Inspection;
use crate::lists::catalog;
use crate::projects::{Access, Role};
use crate::{graph, text};
use progress::Event;

/// By item, as of a change. With no ids, all that have any events.
async fn load(
    db: impl PgExecutor<'_>,
    project: i32,
    only: Option<&[i32]>,
    change: i64,
) -> Result<BTreeMap<i32, Progress>> {
    let events = sqlx::query!(
        r#"SELECT item_id, user_id, event AS "event: Json<Event>" FROM inspection_events
           WHERE project_id = $1 AND ($2::integer[] IS NULL OR item_id = ANY($2)) AND change <= $3 ORDER BY item_id, change"#,
        project,
        only,
        change
    );
    let mut all: BTreeMap<i32, Progress> = BTreeMap::new();
    for row in events.fetch_all(db).await? {
        all.entry(row.item_id).or_default().apply(row.user_id, row.event.0);
    }
    Ok(all)
}

async fn progress(db: impl PgExecutor<'_>, project: i32, item: i32, change: i64) -> Result<Progress> {
    Ok(load(db, project, Some(&[item]), change).await?.remove(&item).unwrap_or_default())
}

pub struct Listed {
    pub key: String,
    pub title: String,
    pub is_walkthrough: bool,
    pub progress: Progress,
}

/// Those that are not archived, newest first.
pub async fn list(access: &Access) -> Result<Vec<Listed>> {
    let (catalog, mut all) = (
        catalog::of(access, Kind::Inspection).await?,
        load(access.pool(), access.project_id(), None, i64::MAX).await?,
    );
    let listed = catalog.current().map(|entry| Listed {
        key: entry.key.to_string(),
        title: entry.title.to_string(),
        is_walkthrough: entry.value("walkthrough").is_some(),
        progress: all.remove(&entry.id).unwrap_or_default(),
    });
    Ok(listed.collect())
}

/// Who leads a review depends on whether it is a walkthrough, so that is fixed by the entry check.
pub async fn require_planning(change: &mut Change<'_>, item: i32) -> Result<()> {
    let project = change.project_id();
    match progress(change.db(), project, item, i64::MAX).await?.phase() {
        Phase::Planning => Ok(()),
        _ => Err(Error::field("walkthrough", "This cannot change once the review has begun.")),
    }
}

/// Does one thing in a review. A result that is recorded in several environments takes a change for each.
pub async fn act(access: &Access, key: &str, action: Action) -> Result<()> {
    let Action::Record { case, build, environment: None } = &action else {
        return act_once(access, key, action).await;
    };
    let (item, graph) = (items::get(access, Some(Kind::Inspection), key).await?, graph::now(access).await?);
    let named = graph
        .find(Kind::Plan, item.content.text("plan"))
        .and_then(|plan| plan.plan)
        .map(|plan| plan.environments.clone())
        .unwrap_or_default();
    for place in 0..named.len().max(1) {
        act_once(
            access,
            key,
            Action::Record {
                case: case.clone(),
                build: build.clone(),
                environment: named.get(place).cloned(),
            },
        )
        .await?;
    }
    Ok(())
}

async fn act_once(access: &Access, key: &str, action: Action) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let item = store::get(access.project_id(), change.db(), Some(Kind::Inspection), key).await?;
    item.require_active()?;
    let entry = act_within(&mut change, &item, action).await?;
    change.commit(entry).await
}

async fn act_within(change: &mut Change<'_>, item: &Item, action: Action) -> Result<Entry> {
    let (access, review) = (change.access(), item.content.typed::<Inspection>()?);
    let progress = progress(change.db(), access.project_id(), item.id, i64::MAX).await?;
    let actor = rules::Actor {
        id: access.user().id,
        manages: access.role() == Role::Manager,
        in_walkthrough: review.walkthrough,
    };
    // The audit trail is open to all, so it never says what was found.
    let summary = format!("{} {}", action.told(), item.key);
    let action = action.tidied()?;
    rules::check(&progress, &actor, &action)?;
    let event = effects::carry_out(change, item, &review, &progress, action).await?;
    change.cover(serde_json::to_vec(&event)?);
    sqlx::query!(
        "INSERT INTO inspection_events VALUES ($1, $2, $3, $4, $5)",
        access.project_id(),
        item.id,
        change.number(),
        actor.id,
        Json(&event) as _
    )
    .execute(change.db())
    .await?;
    let person = if let Event::Appointed(person) = &event { Some(person.id) } else { None };
    Ok(Entry { person, ..Entry::on(item.id, "inspection.act", summary) })
}

/// A new review of some items, as they are now.
pub async fn start(access: &Access, keys: Vec<String>, walkthrough: bool) -> Result<Item> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let first = keys.first().ok_or_else(|| Error::field("keys", "Choose what to review."))?;
    let first = store::get(access.project_id(), change.db(), None, first).await?;
    let more = if keys.len() > 1 { format!(", and {} more", keys.len() - 1) } else { String::new() };
    let title = format!("{} {}{more}", first.key, text::cut_middle(first.title(), 150, "…"));
    let content = Content::of(Inspection { title, walkthrough, ..Inspection::default() });
    let (id, key) = save::create_within(&mut change, Kind::Inspection, content.clone().into()).await?;
    let item = Item {
        id,
        kind: Kind::Inspection,
        key: key.clone(),
        revision: 1,
        archived: false,
        automated: false,
        content: Json(content),
        ..first
    };
    let entry =
        act_within(&mut change, &item, Action::Include { keys, address: None, version: None }).await?;
    change
        .commit(Entry { action: "item.create", summary: format!("Created the review {key}"), ..entry })
        .await
        .map(|()| item)
}

impl Listed {
    /// What it waits for this person to do, if anything.
    pub fn duty(&self, person: i32) -> Option<&'static str> {
        rules::Actor { id: person, manages: false, in_walkthrough: self.is_walkthrough }.duty(&self.progress)
    }
}
