//! What a file's entries point to: parents, each other, and their files.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Doubts;
use super::identify::Target;
use super::values::Values;
use crate::attachments::shelf::{Owner, Shelf, Shelved};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::formats::items::Entry;
use crate::graph::View;
use crate::items::{Content, Kind, store};
use crate::links::{self, RELATED};
use crate::{attachments, text};

pub struct Relations<'a> {
    kind: Kind,
    graph: View,
    entries: &'a [Entry],
    targets: &'a [Target],
    /// The item of each entry, which is 0 until a new one is stored.
    pub ids: Vec<i32>,
    /// The entries by their folded ids.
    by_id: HashMap<String, usize>,
    /// The entries whose parent changes, each with the old one's key and the new one's.
    moves: Vec<(usize, String, String)>,

    related: Vec<(usize, usize)>,
    /// The address of each file that is or will be attached, by its entry and its place there.
    addresses: HashMap<(usize, usize), String>,
    /// Those that the project lacks, in the order of their ids, each with its entry and its place there.
    new_files: Vec<(usize, usize)>,
}

impl<'a> Relations<'a> {
    pub async fn new(
        change: &mut Change<'_>,
        kind: Kind,
        entries: &'a [Entry],
        targets: &'a [Target],
    ) -> Result<Self> {
        let files = entries.iter().enumerate().flat_map(|(index, entry)| {
            entry
                .files
                .iter()
                .enumerate()
                .map(move |(place, file)| ((index, place), Sha256::digest(&file.content).into()))
        });
        let files: Vec<(_, [u8; 32])> = files.collect();
        let (mut known, mut next) =
            attachments::by_content(change, &files.iter().map(|(_, hash)| *hash).collect::<Vec<_>>()).await?;
        let mut new_files = vec![];
        for &(place, hash) in files.iter().filter(|((index, place), _)| {
            entries[*index].files[*place].content.len() <= attachments::SIZE_LIMIT
        }) {
            known.entry(hash).or_insert_with(|| {
                new_files.push(place);
                next += 1;
                next
            });
        }
        Ok(Self {
            kind,
            graph: change.graph().await?,
            entries,
            targets,
            ids: targets.iter().map(|target| target.item.unwrap_or(0)).collect(),
            by_id: entries
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, entry)| !entry.id.is_empty())
                .map(|(index, entry)| (text::fold(&entry.id), index))
                .collect(),
            moves: vec![],
            related: vec![],
            addresses: files
                .iter()
                .filter_map(|(place, hash)| {
                    Some((*place, change.access().path(&format!("/attachments/{}", known.get(hash)?))))
                })
                .collect(),
            new_files,
        })
    }

    /// Puts keys and addresses in place of what the file has for them.
    pub fn fill_in(&self, index: usize, values: &mut Values, doubts: &mut Doubts) {
        let entry = &self.entries[index];
        let named = values.remove("parent");
        let parent = match (entry.parent, named.as_ref().and_then(Value::as_str)) {
            (Some(parent), _) => Some(self.targets[parent].key.as_str().into()),
            (_, Some(name)) => {
                let in_file =
                    self.by_id.get(&text::fold(name)).map(|parent| self.targets[*parent].key.as_str());
                let found = in_file.or_else(|| Some(self.graph.find(self.kind, name)?.key));
                if found.is_none() {
                    doubts.add(
                        &entry.place,
                        format!("There is no requirement {} to be its parent.", text::quoted(name)),
                    );
                }
                found.map(Value::from)
            }
            // In another tool's tree, an entry with no parent is at the top. An export that is narrowed leaves parents out.
            _ => named
                .or((self.kind == Kind::Requirement && !self.targets[index].is_own).then_some(Value::Null)),
        };
        values.extend(parent.map(|parent| ("parent".into(), parent)));
        if values.get("heading").is_some_and(|heading| !heading.is_null())
            && let Err(error) = links::refuse_linked_heading(&self.graph, self.ids[index])
        {
            doubts.add(&entry.place, format!("{error} It was not made one."));
            values.remove("heading");
        }
        for (place, file) in entry.files.iter().enumerate() {
            match self.addresses.get(&(index, place)) {
                Some(address) => values
                    .values_mut()
                    .for_each(|value| replace(value, &format!("(file:{place}"), &format!("({address}"))),
                None => doubts.add(
                    &entry.place,
                    format!("{} is too large to attach, and was left out.", text::quoted(&file.name)),
                ),
            }
        }
    }

    /// Notes the links to its parent and to other entries that an entry needs.
    pub fn follow(&mut self, index: usize, old: Option<&Content>, new: &Content) {
        let entry = &self.entries[index];
        let old_parent = old.map_or("", |old| old.text("parent"));
        if old_parent != new.text("parent") {
            self.moves.push((index, old_parent.into(), new.text("parent").into()));
        }
        let is_changed = |other: &usize| old != Some(new) || self.targets[*other].item.is_none();
        self.related.extend(
            entry
                .related
                .iter()
                .filter(|other| **other != index && is_changed(other))
                .map(|other| (index, *other)),
        );
    }

    pub fn refuse_cycles(&self) -> Result<()> {
        let moved: BTreeMap<&str, &str> =
            self.moves.iter().map(|(index, _, new)| (&*self.targets[*index].key, &**new)).collect();
        let parent = |key: &&str| {
            moved.get(key).copied().or_else(|| self.graph.find(self.kind, key)?.outline.parent.as_deref())
        };
        let mut sound = HashSet::default();
        for (index, ..) in &self.moves {
            let mut way = HashSet::default();
            let mut above = std::iter::successors(Some(&*self.targets[*index].key), parent)
                .take_while(|key| !sound.contains(key));
            if let Some(again) = above.find(|key| !way.insert(*key)) {
                return Err(Error::Invalid(format!(
                    "{}: {again} would be among its own parents.",
                    self.entries[*index].place
                )));
            }
            sound.extend(way);
        }
        Ok(())
    }

    pub async fn store(self, change: &mut Change<'_>) -> Result<()> {
        let moves: Vec<_> =
            self.moves.iter().map(|(index, old, new)| (self.ids[*index], &**old, &**new)).collect();
        move_below(change, &moves).await?;
        let related = self
            .related
            .iter()
            .map(|(a, b)| (self.ids[*a].min(self.ids[*b]), self.ids[*a].max(self.ids[*b])));
        links::store::make(change, RELATED, &related.collect::<Vec<_>>()).await?;
        let (mut shelf, mut files) = (Shelf::new(&change.access().app().spool_dir), vec![]);
        for (index, place) in self.new_files {
            let (file, owner) = (&self.entries[index].files[place], Owner::Item(self.ids[index]));
            files.extend(shelf.add(&*file.content)?.map(|hash| Shelved {
                owner,
                name: file.name.clone(),
                hash,
            }));
        }
        shelf.store(change, &files).await
    }
}

/// Brings the links to parents in line with moves, each a requirement with the keys of its old parent and its new one.
pub async fn move_below(change: &mut Change<'_>, moves: &[(i32, &str, &str)]) -> Result<()> {
    let keys: HashSet<&str> = moves.iter().flat_map(|(_, old, new)| [*old, *new]).collect();
    let parents = store::resolve(change.project_id(), change.db(), &Vec::from_iter(keys)).await?;
    let pair = |child: i32, key: &str| Some((child, parents.get(&text::fold(key))?.id));
    let relation = links::field_relation(Kind::Requirement, "parent");
    links::store::end(
        change,
        &relation,
        &moves.iter().filter_map(|(child, old, _)| pair(*child, old)).collect::<Vec<_>>(),
    )
    .await?;
    links::store::make(
        change,
        &relation,
        &moves.iter().filter_map(|(child, _, new)| pair(*child, new)).collect::<Vec<_>>(),
    )
    .await
    .map(drop)
}

/// Replaces the start of a Markdown address, where the whole number stands, in every text of a value.
fn replace(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(text) => {
            *text = text
                .replace(&format!("{from})"), &format!("{to})"))
                .replace(&format!("{from} "), &format!("{to} "))
        }
        Value::Array(rows) => rows.iter_mut().for_each(|row| replace(row, from, to)),
        Value::Object(cells) => cells.values_mut().for_each(|cell| replace(cell, from, to)),
        _ => {}
    }
}
