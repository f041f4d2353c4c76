//! What an item's fields name: other items, which become links, and builds and environments.

use std::collections::{HashMap, HashSet};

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
        let old = item.map(|item| item.content.keys(field)).unwrap_or_default();
        match field.widget.refers_to() {
            None => name_places(change, field, content.0.get_mut(field.name)).await?,
            Some(target) if old != content.keys(field) => {
                let old = store::resolve(change.project_id(), change.db(), &old).await?;
                let old: HashSet<i32> = old.values().map(|found| found.id).collect();
                let keys = content.keys(field);
                if let Some(index) = keys.iter().position(|key| key.is_empty()) {
                    return Err(Error::field(
                        format!("{}[{index}]", field.name),
                        format!("Name a {target}."),
                    ));
                }
                let each = each_named(change, field.name, target, &keys, &old).await?;
                let new = once_each(each.clone());
                if field.lists_items() && new.len() < keys.len() {
                    return Err(Error::field(field.name, format!("Two rows name the same {target}.")));
                }
                if let Some(item) = item.filter(|_| target == kind) {
                    refuse_cycle(change, field, item, &new).await?;
                }
                content.0.get_mut(field.name).into_iter().for_each(|value| {
                    respell(field, value, if field.widget.is_list() { &new } else { &each })
                });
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
    each_named(change, field, kind, keys, already).await.map(once_each)
}

pub fn once_each(mut items: Vec<Reference>) -> Vec<Reference> {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.id));
    items
}

async fn each_named(
    change: &mut Change<'_>,
    field: &str,
    kind: Kind,
    keys: &[&str],
    already: &HashSet<i32>,
) -> Result<Vec<Reference>> {
    let found = store::resolve(change.project_id(), change.db(), keys).await?;
    let named = keys.iter().map(|key| match found.get(&text::fold(key)).filter(|item| item.kind == kind) {
        None => Err(Error::field(field, super::no_such(Some(kind), key))),
        Some(item) if item.archived && !already.contains(&item.id) => {
            Err(Error::field(field, format!("{} is archived.", item.key)))
        }
        Some(item) => Ok(item.clone()),
    });
    named.collect()
}

fn respell(field: &Field, value: &mut Value, named: &[Reference]) {
    let mut keys = named.iter().map(|found| Value::from(found.key.as_str()));
    match (field.widget.key_column(), value) {
        (Some(column), Value::Array(rows)) => rows
            .iter_mut()
            .filter_map(|row| row.get_mut(column.name))
            .zip(keys)
            .for_each(|(cell, key)| *cell = key),
        (_, value) if field.widget.is_list() => *value = keys.collect(),
        (_, value) => *value = keys.next().unwrap_or_default(),
    }
}

/// Refuses to let an item name others of its kind that lead back to it through the same field.
async fn refuse_cycle(
    change: &mut Change<'_>,
    field: &Field,
    item: &Item,
    named: &[Reference],
) -> Result<()> {
    // Each item from which this one can be reached, with a next step on the way. The links have no cycle yet.
    let steps = sqlx::query!(
        r#"WITH RECURSIVE step AS (
               SELECT $2::integer AS source, 0 AS target
               UNION
               SELECT links.source, links.target FROM step JOIN links ON (project_id, links.target, relation) = ($1, step.source, $3) AND until IS NULL
           )
           SELECT source AS "id!", target AS "next!", (SELECT key FROM items WHERE project_id = $1 AND id = source) AS "key!" FROM step"#,
        change.project_id(),
        item.id,
        links::field_relation(item.kind, field.name)
    );
    let steps: HashMap<i32, _> =
        steps.fetch_all(change.db()).await?.into_iter().map(|step| (step.id, step)).collect();
    let first = named.iter().find_map(|other| steps.get(&other.id));
    let way: Vec<&str> =
        std::iter::successors(first, |step| steps.get(&step.next)).map(|step| step.key.as_str()).collect();
    if way.is_empty() {
        return Ok(());
    }
    let among = if field.name == "duplicate_of" { "duplicate" } else { field.name.trim_end_matches('s') };
    Err(Error::field(
        field.name,
        format!("This would make a cycle among {among}s: {} → {}.", item.key, way.join(" → ")),
    ))
}

/// Builds and environments come into being when they are first named.
pub async fn name_places(change: &mut Change<'_>, field: &Field, value: Option<&mut Value>) -> Result<()> {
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
