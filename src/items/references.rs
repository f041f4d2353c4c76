//! What an item's fields name: other items, which become links, and builds and environments.

use std::collections::HashSet;

use serde_json::Value;

use super::fields::{Field, Widget};
use super::{Content, Item, Kind, Reference, store};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::{builds, environments, links, text};

/// The links to make and to end, by relation.
pub struct Changes(Vec<(String, Vec<i32>, Vec<i32>)>);

impl Changes {
    pub async fn store(self, change: &mut Change<'_>, source: i32) -> Result<()> {
        for (relation, made, ended) in self.0 {
            let pairs =
                |targets: Vec<i32>| targets.into_iter().map(|target| (source, target)).collect::<Vec<_>>();
            links::store::end(change, &relation, &pairs(ended)).await?;
            links::store::make(change, &relation, &pairs(made)).await?;
        }
        Ok(())
    }
}

/// Checks all that `content` names, and respells each name as it is stored. `item` is what is being edited.
pub async fn resolve(
    change: &mut Change<'_>,
    kind: Kind,
    content: &mut Content,
    item: Option<&Item>,
) -> Result<Changes> {
    let mut changes = Vec::new();
    for field in kind.spec().shape.fields {
        let old = item.map(|item| item.content.texts(field.name)).unwrap_or_default();
        match field.widget.refers_to() {
            None => name_places(change, field, content.0.get_mut(field.name)).await?,
            Some(target) if old != content.texts(field.name) => {
                let old = store::resolve(change.project_id(), change.db(), &old).await?;
                let old: HashSet<i32> = old.values().map(|found| found.id).collect();
                let new = named_items(change, field.name, target, &content.texts(field.name), &old).await?;
                if let (Some(item), Some(parent), true) = (item, new.first(), target == kind) {
                    refuse_cycle(change, field, item, parent).await?;
                }
                if let Some(value) = content.0.get_mut(field.name) {
                    let mut keys = new.iter().map(|found| Value::from(found.key.as_str()));
                    *value =
                        if field.widget.is_list() { keys.collect() } else { keys.next().unwrap_or_default() };
                }
                let new: HashSet<i32> = new.iter().map(|found| found.id).collect();
                changes.push((
                    links::field_relation(kind, field.name),
                    (&new - &old).into_iter().collect(),
                    (&old - &new).into_iter().collect(),
                ));
            }
            _ => {}
        }
    }
    Ok(Changes(changes))
}

/// The items with these keys, each once. One that is archived must be among those `already` named.
pub async fn named_items(
    change: &mut Change<'_>,
    field: &str,
    kind: Kind,
    keys: &[&str],
    already: &HashSet<i32>,
) -> Result<Vec<Reference>> {
    let found = store::resolve(change.project_id(), change.db(), keys).await?;
    let (mut named, mut seen) = (Vec::new(), HashSet::new());
    for key in keys {
        let item = found.get(&text::fold(key)).filter(|item| item.kind == kind);
        let item = item.ok_or_else(|| Error::field(field, super::no_such(Some(kind), key)))?;
        if item.archived && !already.contains(&item.id) {
            return Err(Error::field(field, format!("{} is archived.", item.key)));
        }
        if seen.insert(item.id) {
            named.push(item.clone());
        }
    }
    Ok(named)
}

async fn refuse_cycle(change: &mut Change<'_>, field: &Field, item: &Item, parent: &Reference) -> Result<()> {
    let graph = change.graph().await?;
    let mut path = vec![item.key.as_str()];
    for ancestor in graph.lineage(parent.id) {
        path.push(ancestor.key);
        if ancestor.id == item.id {
            return Err(Error::field(
                field.name,
                format!("This would make a cycle among parents: {}.", path.join(" → ")),
            ));
        }
    }
    Ok(())
}

/// Builds and environments come into being when they are first named.
async fn name_places(change: &mut Change<'_>, field: &Field, value: Option<&mut Value>) -> Result<()> {
    let mut pending = Vec::from_iter(value.map(|value| (field, value)));
    while let Some((field, value)) = pending.pop() {
        match (field.widget, value) {
            (Widget::Build, Value::String(name)) => *name = builds::named(change, name).await?.name,
            (Widget::Environment | Widget::Environments, Value::String(name)) => {
                *name = environments::named(change, field.name, name).await?.name;
            }
            (_, Value::Array(entries)) => {
                pending.extend(entries.iter_mut().rev().map(|entry| (field, entry)))
            }
            (Widget::Table(columns), Value::Object(row)) => {
                pending.extend(row.iter_mut().filter_map(|(name, cell)| {
                    Some((columns.iter().find(|column| column.name == name)?, cell))
                }));
            }
            _ => {}
        }
    }
    Ok(())
}
