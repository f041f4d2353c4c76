//! Creating and editing items.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::store::{self, NewItem, Revising};
use super::{Content, Item, Kind, keys, references};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::kinds::Plan;
use crate::projects::{Access, Role};
use crate::{links, runs, text};

#[derive(Default, Deserialize)]
pub struct Draft {
    /// With none, one is generated.
    pub key: Option<String>,
    /// For a case: the requirements to link it to.
    #[serde(default)]
    pub verifies: Vec<String>,
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

impl From<Content> for Draft {
    fn from(content: Content) -> Self {
        Self { fields: content.0, ..Self::default() }
    }
}

#[derive(Deserialize)]
pub struct Edit {
    /// The revision that the edit started from.
    pub revision: i32,
    /// The author's word that the meaning is unchanged, so that evidence stays fresh.
    #[serde(default)]
    pub editorial: bool,
    /// Why, for the audit trail and for summary reports.
    pub reason: Option<String>,
    /// The fields to change. `null` empties one.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

pub async fn create(access: &Access, kind: Kind, draft: Draft) -> Result<Item> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (id, key) = create_within(&mut change, kind, draft).await?;
    change.commit(Entry::on(id, "item.create", format!("Created the {kind} {key}"))).await?;
    super::get(access, Some(kind), &key).await
}

/// Creates an item as part of a larger change, and returns its id and key.
pub async fn create_within(change: &mut Change<'_>, kind: Kind, draft: Draft) -> Result<(i32, String)> {
    let mut content = Content::checked(kind, draft.fields)?;
    if kind != Kind::Case && !draft.verifies.is_empty() {
        return Err(Error::field("verifies", "Only a case verifies requirements."));
    }
    let key = match draft.key.filter(|key| !key.trim().is_empty()) {
        Some(key) => {
            let key = keys::checked("key", &key)?;
            keys::claim(change, &key).await?;
            key
        }
        None => keys::generate(change, kind, 1).await?.collect(),
    };
    let references = references::resolve(change, kind, &mut content, None).await?;
    let new = [NewItem { key, content, automation: None }];
    let id = store::insert(change, kind, &new, false).await?;
    let [NewItem { key, content, .. }] = new;
    follow(change, kind, id, &Content::default(), &content, references).await?;
    links::verify_all(change, id, &draft.verifies).await?;
    Ok((id, key))
}

pub async fn update(access: &Access, kind: Kind, key: &str, edit: Edit) -> Result<Item> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let item = store::get(access.project_id(), change.db(), Some(kind), key).await?;
    item.require_active()?;
    if edit.revision != item.revision {
        return Err(Error::Conflict(format!(
            "{} is at revision {}, saved by {}, but this edit started from revision {}. Nothing was saved.",
            item.key, item.revision, item.author, edit.revision
        )));
    }
    if edit.fields.contains_key("key") {
        return Err(Error::field("key", "A key never changes. Add the new one to `aliases`."));
    }
    let mut content =
        Content::checked(kind, item.content.0.0.clone().into_iter().chain(edit.fields).collect())?;
    let references = references::resolve(&mut change, kind, &mut content, Some(&item)).await?;
    let changed: Vec<_> = content.differences(&item.content, kind).collect();
    if changed.is_empty() {
        return Ok(item);
    }
    if changed.iter().any(|field| field.name == "heading") && content.0.contains_key("heading") {
        links::refuse_linked_heading(&change.graph().await?, item.id)?;
    }
    let meaningful = changed.iter().any(|field| field.widget.is_substantive());
    let (number, editorial) = (item.revision + 1, meaningful && edit.editorial);
    store::revise(
        &mut change,
        &item,
        &content,
        Revising { number, substantive: meaningful && !editorial, editorial },
    )
    .await?;
    follow(&mut change, kind, item.id, &item.content, &content, references).await?;
    let labels: Vec<_> = changed.iter().map(|field| text::fold(field.label)).collect();
    let manner = if editorial { ", as editorial" } else { "" };
    let summary = format!("Saved revision {number} of {}{manner}: {}", item.key, labels.join(", "));
    change.commit(Entry { why: edit.reason.into(), ..Entry::on(item.id, "item.edit", summary) }).await?;
    super::get(access, Some(kind), &item.key).await
}

/// Brings all that is derived from an item's content up to date.
async fn follow(
    change: &mut Change<'_>,
    kind: Kind,
    id: i32,
    old: &Content,
    new: &Content,
    references: references::Changes,
) -> Result<()> {
    keys::set_aliases(change, id, &old.texts("aliases"), &new.texts("aliases")).await?;
    references.store(change, id).await?;
    if old.0.get("exit_criteria") != new.0.get("exit_criteria") {
        change.access().require(Role::Manager)?;
    }
    if kind == Kind::Plan {
        new.typed::<Plan>()?.check()?;
    }
    if kind == Kind::Run {
        runs::place(change, id, &new.typed()?).await?;
    }
    Ok(())
}
