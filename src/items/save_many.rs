//! Saving many cases or requirements whose content has been checked. The caller keeps the links to parents.

use super::save::{self, Draft};
use super::store::{self, NewItem, Weight};
use super::{Content, Item, Kind, keys};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::inbox;

/// Shared steps and prerequisites have to be looked up, one item at a time.
fn names_others(kind: Kind, content: &Content) -> bool {
    kind.spec()
        .shape
        .fields
        .iter()
        .any(|field| field.widget.key_column().is_some() && !content.keys(field).is_empty())
}

fn about(key: &str) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::InvalidField { .. } | Error::Conflict(_) => Error::Invalid(format!("{key}, {error}")),
        other => other,
    }
}

/// Their keys and aliases are free, and reserved. Returns their ids.
pub async fn create(change: &mut Change<'_>, kind: Kind, new: Vec<NewItem>) -> Result<Vec<i32>> {
    let (mut ids, none) = (Vec::with_capacity(new.len()), Content::default());
    for alike in new.chunk_by(|a, b| !names_others(kind, &a.content) && !names_others(kind, &b.content)) {
        if names_others(kind, &alike[0].content) {
            let draft = Draft { key: Some(alike[0].key.clone()), ..alike[0].content.clone().into() };
            ids.push(save::create_within(change, kind, draft).await.map_err(about(&alike[0].key))?.0);
            continue;
        }
        let first = store::insert(change, kind, alike, false).await?;
        let made: Vec<_> = (first..).zip(alike).map(|(id, item)| (id, &none, &item.content)).collect();
        let aliases = made
            .iter()
            .flat_map(|(id, _, content)| content.texts("aliases").into_iter().map(|alias| (alias, *id)));
        keys::add_aliases(change, &aliases.collect::<Vec<_>>()).await?;
        save::follow_short_fields(change, kind, &made).await?;
        ids.extend(made.iter().map(|(id, ..)| id));
    }
    Ok(ids)
}

pub async fn revise(change: &mut Change<'_>, kind: Kind, edits: Vec<(&Item, Content)>) -> Result<()> {
    let (mut slight, mut substantive) = (vec![], vec![]);
    for (item, content) in edits {
        if names_others(kind, &content) || names_others(kind, &item.content) {
            save::revise_within(change, item, content.0, false).await.map_err(about(&item.key))?;
            continue;
        }
        keys::set_aliases(change, item.id, &item.content.texts("aliases"), &content.texts("aliases"))
            .await
            .map_err(about(&item.key))?;
        let is_substantive =
            content.differences(&item.content, kind).any(|field| field.widget.is_substantive());
        if is_substantive { &mut substantive } else { &mut slight }.push((item, content));
    }
    for (edits, weight) in [(slight, Weight::Slight), (substantive, Weight::Substantive)] {
        if !edits.is_empty() {
            revise_alike(change, kind, &edits, weight).await?;
        }
    }
    Ok(())
}

/// For edits that change no link.
pub async fn revise_alike(
    change: &mut Change<'_>,
    kind: Kind,
    edits: &[(&Item, Content)],
    weight: Weight,
) -> Result<()> {
    store::revise(change, kind, edits, weight).await?;
    save::follow_short_fields(
        change,
        kind,
        &edits.iter().map(|(item, content)| (item.id, &*item.content, content)).collect::<Vec<_>>(),
    )
    .await?;
    inbox::tell_watchers(change, &edits.iter().map(|(item, _)| item.id).collect::<Vec<_>>(), "changed").await
}
