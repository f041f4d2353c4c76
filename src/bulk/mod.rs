//! One action on many items of a kind. It is one change, so it is whole or nothing.

pub mod api;
mod copy;
pub mod edit;
pub mod pages;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

pub use edit::can_set;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::{self, Kind, Reference, archive, references, store};
use crate::links::{self, VERIFIES};
use crate::lists::Listed;
use crate::projects::{Access, Role};
use crate::text;
use edit::Patch;

const ITEM_LIMIT: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Edit,
    Copy,
    Link,
    Unlink,
    Archive,
    Restore,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Bulk {
    #[schema(inline)]
    pub action: Action,
    /// The items, unless `q` chooses them.
    #[serde(default)]
    pub keys: Vec<String>,
    /// A list's filter, for all that match. An empty one matches every item.
    pub q: Option<String>,
    /// With `q`: how many you expect to match. If another number do, nothing is done.
    pub total: Option<usize>,
    /// For `edit` and `copy`: short fields to set, where `null` empties one.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub fields: Map<String, Value>,
    #[serde(default)]
    pub add_tags: Vec<String>,
    #[serde(default)]
    pub remove_tags: Vec<String>,
    /// For `link` and `unlink`, which take cases.
    pub requirement: Option<String>,
    pub reason: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Done {
    pub matched: usize,
    /// The items that changed, or the copies.
    pub keys: Vec<String>,
}

/// The items that keys or a filter choose, each once.
pub async fn choose(
    access: &Access,
    kind: Kind,
    keys: &[String],
    q: Option<&str>,
    archived: bool,
) -> Result<Vec<Reference>> {
    let chosen: Vec<Reference> = match q {
        Some(_) if !keys.is_empty() => return Err(Error::field("keys", "Give either keys or q.")),
        Some(q) => Listed::of(access, kind)
            .await?
            .matching(q, archived)
            .await?
            .iter()
            .map(|entry| entry.reference())
            .collect(),
        None if keys.is_empty() => return Err(Error::field("keys", "Choose some items, by keys or by q.")),
        None => {
            let found = store::resolve(
                access.project_id(),
                &mut *access.connection().await?,
                &keys.iter().map(String::as_str).collect::<Vec<_>>(),
            )
            .await?;
            let named = keys.iter().map(|key| {
                found
                    .get(&text::fold(key))
                    .filter(|item| item.kind == kind)
                    .cloned()
                    .ok_or_else(|| Error::field("keys", items::no_such(Some(kind), key)))
            });
            references::once_each(named.collect::<Result<_>>()?)
        }
    };
    match chosen.len() {
        count if count > ITEM_LIMIT => {
            Err(Error::TooLarge(format!("{count} items match, and one action takes at most {ITEM_LIMIT}.")))
        }
        _ => Ok(chosen),
    }
}

pub async fn apply(access: &Access, kind: Kind, bulk: Bulk) -> Result<Done> {
    access.require(Role::Tester)?;
    let sets = !(bulk.fields.is_empty() && bulk.add_tags.is_empty() && bulk.remove_tags.is_empty());
    match (bulk.action, sets, &bulk.requirement) {
        (Action::Edit, false, _) => return Err(Error::field("fields", "Say what to change.")),
        (Action::Link | Action::Unlink, _, None) => {
            return Err(Error::field("requirement", "Name a requirement."));
        }
        (Action::Link | Action::Unlink, ..) if kind != Kind::Case => {
            return Err(Error::field("action", "Only a case verifies requirements."));
        }
        (Action::Link | Action::Unlink | Action::Archive | Action::Restore, true, _) => {
            return Err(Error::field("fields", "Only edit and copy change fields."));
        }
        _ => {}
    }
    // Other writers wait from here on, so that the items are still as they were chosen.
    let turn = access.app().turn_to_write(access.project_id()).await;
    let chosen = choose(access, kind, &bulk.keys, bulk.q.as_deref(), bulk.action == Action::Restore).await?;
    if let Some(expected) = bulk.total.filter(|expected| bulk.q.is_some() && *expected != chosen.len()) {
        return Err(Error::Conflict(format!(
            "{} now match, not {expected}. Nothing was done: look at the list again.",
            chosen.len()
        )));
    }
    let mut change = Change::in_turn(access, turn).await?;
    if let Some(archived) =
        chosen.iter().find(|item| item.archived && matches!(bulk.action, Action::Edit | Action::Link))
    {
        return Err(Error::Conflict(format!("{} is archived. Restore it first.", archived.key)));
    }
    let (action, verb, keys) = act(&mut change, kind, &bulk, &chosen).await?;
    if !keys.is_empty() {
        let entry = Entry::new(action, format!("{verb} {}", keys.join(", ")));
        let only = chosen.iter().find(|item| keys == [item.key.as_str()]).map(|item| item.id);
        change.commit(Entry { item: only, why: bulk.reason.into(), ..entry }).await?;
    }
    Ok(Done { matched: chosen.len(), keys })
}

/// What the audit trail calls it, in a word and in words, and the keys that it touched.
async fn act(
    change: &mut Change<'_>,
    kind: Kind,
    bulk: &Bulk,
    chosen: &[Reference],
) -> Result<(&'static str, String, Vec<String>)> {
    let keys_of = |items: &[&Reference]| items.iter().map(|item| item.key.clone()).collect();
    match bulk.action {
        Action::Edit | Action::Copy => {
            let patch =
                Patch::new(change, kind, bulk.fields.clone(), &bulk.add_tags, &bulk.remove_tags).await?;
            let items = store::load(
                change.project_id(),
                change.db(),
                &chosen.iter().map(|item| item.id).collect::<Vec<_>>(),
            )
            .await?;
            if bulk.action == Action::Copy {
                return Ok((
                    "item.create",
                    "Made the copies".into(),
                    copy::copy(change, kind, &items, &patch).await?,
                ));
            }
            let keys = edit::edit(change, kind, &items, |item| patch.on(item)).await?;
            Ok(("item.edit", format!("Changed the {} of", patch.labels), keys))
        }
        Action::Archive | Action::Restore => {
            let archived = bulk.action == Action::Archive;
            let items: Vec<&Reference> = chosen.iter().filter(|item| item.archived != archived).collect();
            archive::set_within(change, &items, archived).await?;
            let (action, verb) = archive::wording(archived);
            Ok((action, verb.into(), keys_of(&items)))
        }
        Action::Link | Action::Unlink => {
            let (graph, linking) = (change.graph().await?, bulk.action == Action::Link);
            let requirement =
                links::verifiable(change, "requirement", bulk.requirement.as_slice()).await?.remove(0);
            let cases: Vec<&Reference> = chosen
                .iter()
                .filter(|case| graph.link(requirement.id, case.id).is_none() == linking)
                .collect();
            let pairs: Vec<_> = cases.iter().map(|case| (case.id, requirement.id)).collect();
            if linking {
                links::store::make(change, VERIFIES, &pairs).await?;
                store::list_cases(change, &cases.iter().map(|case| case.id).collect::<Vec<_>>()).await?;
                return Ok((
                    "link.make",
                    format!("Linked to {}, which they verify:", requirement.key),
                    keys_of(&cases),
                ));
            }
            links::store::end(change, VERIFIES, &pairs).await?;
            Ok(("link.end", format!("Ended the links to {} from", requirement.key), keys_of(&cases)))
        }
    }
}
