//! Creating and editing items.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::fields::Widget;
use super::store::{self, NewItem, Weight};
use super::{Content, Glossary, Item, Kind, keys, references, revisions};
use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::{attachments, cases, inbox, incidents, inspections, kinds, links, runs, text};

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
    let (content, references) = prepare(change, kind, draft.fields, None).await?;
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
    let Some((fields, weight)) =
        revise_within(&mut change, &item, item.content.patched(edit.fields), edit.editorial).await?
    else {
        return Ok(item);
    };
    let manner = if weight == Weight::Editorial { ", as editorial" } else { "" };
    let summary = format!("Saved revision {} of {}{manner}: {fields}", item.revision + 1, item.key);
    change.commit(Entry { why: edit.reason.into(), ..Entry::on(item.id, "item.edit", summary) }).await?;
    super::get(access, Some(kind), &item.key).await
}

/// Saves an old revision's content as a new one. `newest` is the revision that its caller has seen.
pub async fn restore(
    access: &Access,
    kind: Kind,
    key: &str,
    old: i32,
    newest: i32,
    why: Why,
) -> Result<Item> {
    let item = super::get(access, Some(kind), key).await?;
    let old_content = revisions::content(access, item.id, old).await?;
    let mut fields: Map<_, _> = item
        .content
        .0
        .0
        .keys()
        .map(|name| (name.clone(), Value::Null))
        .chain(old_content.0.clone())
        .collect();
    let custom = item.content.custom().map(|(name, _)| (name, &Value::Null)).chain(old_content.custom());
    fields.insert("custom".into(), custom.map(|(name, value)| (name.clone(), value.clone())).collect());
    let reason =
        why.reason.filter(|reason| !reason.trim().is_empty()).unwrap_or(format!("Restored revision {old}"));
    update(access, kind, key, Edit { revision: newest, editorial: false, reason: Some(reason), fields }).await
}

/// Saves these fields as an item's whole content, as part of a larger change. Unless they are the same, it says which differ.
pub async fn revise_within(
    change: &mut Change<'_>,
    item: &Item,
    fields: Map<String, Value>,
    editorial: bool,
) -> Result<Option<(String, Weight)>> {
    let (content, references) = prepare(change, item.kind, fields, Some(item)).await?;
    let changed: Vec<_> = content.differences(&item.content, item.kind).collect();
    if changed.is_empty() {
        return Ok(None);
    }
    if changed.iter().any(|field| field.name == "heading") && content.0.contains_key("heading") {
        links::refuse_linked_heading(&change.graph().await?, item.id)?;
    }
    let weight = match changed.iter().any(|field| field.widget.is_substantive()) {
        false => Weight::Slight,
        true if editorial => Weight::Editorial,
        true => Weight::Substantive,
    };
    let edit = [(item, content)];
    store::revise(change, item.kind, &edit, weight).await?;
    follow(change, item.kind, item.id, &item.content, &edit[0].1, references).await?;
    if item.kind == Kind::SharedStep {
        cases::shared::pass_on(change, item, &edit[0].1, weight).await?;
    }
    let labels = changed.iter().map(|field| text::fold(field.label)).collect::<Vec<_>>().join(", ");
    inbox::tell_watchers(change, &[item.id], &format!("changed the {labels} of")).await?;
    Ok(Some((labels, weight)))
}

/// Content as it will be stored, and the links that go with it.
async fn prepare(
    change: &mut Change<'_>,
    kind: Kind,
    fields: Map<String, Value>,
    item: Option<&Item>,
) -> Result<(Content, references::Changes)> {
    let (mut content, none) = (Content::checked(kind, fields)?, Content::default());
    let old = item.map_or(&none, |item| &item.content);
    let needs_glossary = |name: &String| {
        kind.spec()
            .shape
            .field(name)
            .is_some_and(|field| matches!(field.widget, Widget::Person | Widget::Custom))
    };
    if content.0.keys().any(needs_glossary) {
        Glossary::load(change.access(), change.db()).await?.settle(kind, &mut content, old)?;
    }
    if old.0.get("exit_criteria") != content.0.get("exit_criteria") {
        change.access().require(Role::Manager)?;
    }
    if let Some(item) = item.filter(|_| old.0.get("walkthrough") != content.0.get("walkthrough")) {
        inspections::require_planning(change, item.id).await?;
    }
    if kind == Kind::Incident {
        incidents::settle(&mut content, old)?;
    }
    let references = references::resolve(change, kind, &mut content, item).await?;
    if kind == Kind::Case {
        cases::shared::copy_in(change, &mut content).await?;
    }
    kinds::check(kind, &content)?;
    Ok((content, references))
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
    attachments::adopt(change, id, new).await?;
    if kind == Kind::Run {
        runs::place(change, id, &new.typed()?).await?;
    }
    inbox::mentions::in_content(change, kind, id, old, new).await?;
    follow_short_fields(change, kind, &[(id, old, new)]).await
}

/// The part of that which a bulk edit needs too. Each edit is an id, with the content before and after.
pub async fn follow_short_fields(
    change: &mut Change<'_>,
    kind: Kind,
    edits: &[(i32, &Content, &Content)],
) -> Result<()> {
    inbox::tell_assignees(change, kind, edits).await?;
    if kind == Kind::Incident {
        for (id, old, new) in edits {
            incidents::follow(change, *id, old, new).await?;
        }
    }
    Ok(())
}
