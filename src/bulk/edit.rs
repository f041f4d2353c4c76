//! Setting short fields on many items.

use serde_json::{Map, Value};

use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::fields::{Field, Widget};
use crate::items::store::Weight;
use crate::items::{Content, Glossary, Item, Kind, references, save, save_many};
use crate::{incidents, kinds, text};

/// Those that change no link, and make no evidence stale.
pub fn can_set(kind: Kind, field: &Field) -> bool {
    matches!(
        field.widget,
        Widget::Choice(_) | Widget::Person | Widget::Folder | Widget::Number | Widget::Custom
    ) || (kind, field.name) == (Kind::Incident, "fixed_in")
}

/// Changes that have been checked once, for all the items.
pub struct Patch {
    fields: Map<String, Value>,
    add_tags: Vec<String>,
    remove_tags: Vec<String>,
    pub labels: String,
}

impl Patch {
    pub async fn new(
        change: &mut Change<'_>,
        kind: Kind,
        given: Map<String, Value>,
        add_tags: &[String],
        remove_tags: &[String],
    ) -> Result<Self> {
        let settable = || kind.spec().shape.fields.iter().filter(|field| can_set(kind, field));
        let (mut set, mut labels) = (Content::default(), Vec::new());
        for (name, value) in &given {
            let Some(field) = settable().find(|field| field.name == name) else {
                let known: Vec<_> = settable().map(|field| field.name).collect();
                return Err(Error::field(
                    name,
                    format!("This cannot be set in bulk. These can: {}.", known.join(", ")),
                ));
            };
            set.set(name, Content::tidied(field.widget, value.clone(), name)?);
            references::name_places(change, field, set.0.get_mut(name)).await?;
            labels.push(text::fold(field.label));
        }
        Glossary::load(change.access(), change.db()).await?.settle(kind, &mut set, &Content::default())?;
        let emptied = |value: &Value| {
            value
                .as_object()
                .map_or(Value::Null, |values| values.keys().map(|name| (name.clone(), Value::Null)).collect())
        };
        let fields = Content(given.iter().map(|(name, value)| (name.clone(), emptied(value))).collect())
            .patched(set.0);
        let tags = |field, tags: &[String]| {
            Ok::<_, Error>(serde_json::from_value(
                Content::tidied(Widget::Tags, tags.into(), field)?.unwrap_or(Value::Array(vec![])),
            )?)
        };
        labels.extend((add_tags.len() + remove_tags.len() > 0).then(|| "tags".into()));
        Ok(Self {
            fields,
            add_tags: tags("add_tags", add_tags)?,
            remove_tags: tags("remove_tags", remove_tags)?,
            labels: labels.join(", "),
        })
    }

    pub fn on(&self, item: &Item) -> Result<Content> {
        let mut content = Content(item.content.patched(self.fields.clone()));
        let kept = item
            .content
            .texts("tags")
            .into_iter()
            .filter(|tag| !self.remove_tags.iter().any(|removed| text::same(tag, removed)));
        content.set(
            "tags",
            Content::tidied(
                Widget::Tags,
                kept.chain(self.add_tags.iter().map(String::as_str)).collect(),
                "tags",
            )?,
        );
        let custom = content.0.remove("custom").unwrap_or_default();
        content.set("custom", Content::tidied(Widget::Custom, custom, "custom")?);
        content.0.retain(|_, value| !value.is_null());
        if item.kind == Kind::Incident {
            incidents::settle(&mut content, &item.content)?;
        }
        kinds::check(item.kind, &content).map(|()| content)
    }
}

/// Gives each item that `changed` alters a new revision, and returns their keys.
pub async fn edit(
    change: &mut Change<'_>,
    kind: Kind,
    items: &[Item],
    changed: impl Fn(&Item) -> Result<Content>,
) -> Result<Vec<String>> {
    let mut edits = Vec::new();
    for item in items {
        let content = changed(item).map_err(|error| match error {
            Error::InvalidField { field, detail } => Error::field(field, format!("{}: {detail}", item.key)),
            other => other,
        })?;
        edits.extend((content != *item.content).then_some((item, content)));
    }
    // Reopening an incident drops what it was a duplicate of and verified in, whose links must follow.
    let (linked, edits): (Vec<_>, Vec<_>) = edits.into_iter().partition(|(item, content)| {
        item.content.differences(content, kind).any(|field| field.widget.refers_to().is_some())
    });
    for (item, content) in &linked {
        save::revise_within(change, item, content.0.clone(), false).await?;
    }
    save_many::revise_alike(change, kind, &edits, Weight::Slight).await?;
    Ok(linked.iter().chain(&edits).map(|(item, _)| item.key.clone()).collect())
}
