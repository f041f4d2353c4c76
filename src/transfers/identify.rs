//! Decides which item each entry of a file is, or which key it gets.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Doubts;
use super::export::{PROJECT, REVISION};
use super::origins::{self, Origin, Source, hash};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::formats::items::Entry;
use crate::graph::View;
use crate::items::{Kind, Reference, keys, store};
use crate::text;

/// Where an id can be neither key nor alias, it is kept under this name.
const ORIGINAL_ID: &str = "Original id";

pub struct Plan {
    /// Unless it is a new file.
    pub source: Option<i64>,
    /// One for each entry.
    pub targets: Vec<Target>,
    pub missing: Vec<Reference>,
}

#[derive(Default)]
pub struct Target {
    pub key: String,
    /// Unless it is new.
    pub item: Option<i32>,
    /// For a new item.
    pub aliases: Vec<String>,
    pub identity: i64,
    pub origin: Option<Origin>,
    /// Whether the entry is a row of this project's own export.
    pub is_own: bool,
}

pub fn title_hash(entry: &Entry) -> i64 {
    hash(&text::fold(&entry.fields["title"]))
}

pub async fn plan(
    change: &mut Change<'_>,
    kind: Kind,
    filename: &str,
    entries: &mut [Entry],
    doubts: &mut Doubts,
) -> Result<Plan> {
    let (graph, mut sources) = (change.graph().await?, origins::sources(change, kind).await?);
    let targets = identities(entries).into_iter().map(|identity| Target { identity, ..Target::default() });
    let (mut targets, mut taken): (Vec<Target>, HashSet<i32>) = (targets.collect(), HashSet::default());
    for (entry, target) in entries.iter_mut().zip(&mut targets) {
        let is_key = entry.is_key;
        let mut extra = |name: &str| {
            entry.others.extract_if(.., |(header, _)| text::same(header, name)).last().map(|(_, value)| value)
        };
        let (project, revision) = (extra(PROJECT), if is_key { extra(REVISION) } else { None });
        entry.revision = entry.revision.or(revision.and_then(|number| number.parse().ok()));
        let is_here = entry.is_key
            && project.is_none_or(|key| key.is_empty() || text::same(&key, &change.access().project().key));
        if let Some(item) = graph.find(kind, &entry.id).filter(|_| is_here) {
            if !taken.insert(item.id) {
                return Err(Error::Invalid(format!(
                    "{}: {} is in the file twice. Empty the key of a row that is to be a new item.",
                    entry.place, item.key
                )));
            }
            (target.item, target.is_own) = (Some(item.id), true);
        }
    }

    let imported: HashSet<i32> =
        sources.values().flat_map(|source| source.origins.values()).map(|origin| origin.item).collect();
    let number = version_of(&sources, filename, entries, &targets);
    let mut left = number.and_then(|number| sources.remove(&number)).unwrap_or_default().origins;
    for target in targets.iter_mut().filter(|target| !target.is_own) {
        target.origin = left.remove(&target.identity).filter(|origin| taken.insert(origin.item));
    }
    let mut by_title: HashMap<i64, Vec<&Origin>> = HashMap::default();
    left.values()
        .filter(|origin| !taken.contains(&origin.item))
        .for_each(|origin| by_title.entry(origin.title).or_default().push(origin));
    for (entry, target) in entries.iter().zip(&mut targets).filter(|(_, target)| !target.is_own) {
        // With no id, an item that has moved is known by its title.
        if let (None, "", Some([only])) =
            (&target.origin, &*entry.id, by_title.get(&title_hash(entry)).map(Vec::as_slice))
        {
            target.origin = Some((*only).clone()).filter(|origin| taken.insert(origin.item));
        }
        target.item = target.origin.as_ref().map(|origin| origin.item);
    }
    for (entry, target) in entries.iter().zip(&mut targets).filter(|(_, target)| target.item.is_none()) {
        target.item = known_by_key(&graph, kind, entry, &imported).filter(|item| taken.insert(*item));
    }
    give_keys(change, kind, &graph, entries, &mut targets, doubts).await?;

    let gone = left.values().filter(|origin| !origin.undone && taken.insert(origin.item));
    let mut missing: Vec<Reference> =
        gone.filter_map(|origin| Some(graph.active(origin.item)?.reference())).collect();
    missing.sort_by_key(|item| item.id);
    Ok(Plan { source: number, targets, missing })
}

/// An entry is known by its id, or else by its place and title, and by which repeat of that it is.
fn identities(entries: &[Entry]) -> Vec<i64> {
    let mut ids: HashMap<String, usize> = HashMap::default();
    entries.iter().for_each(|entry| *ids.entry(text::fold(&entry.id)).or_default() += 1);
    let mut repeats: HashMap<i64, usize> = HashMap::default();
    let identities = entries.iter().map(|entry| {
        let (id, field) = (text::fold(&entry.id), |entry: &Entry, name| {
            entry.fields.get(name).map(|value| text::fold(value)).unwrap_or_default()
        });
        let name = match (ids[&id], id.is_empty(), &entry.inner_id) {
            (1, false, _) => hash(&format!("id\0{id}")),
            (.., inner) if !inner.is_empty() => hash(&format!("inner\0{inner}")),
            (_, false, _) => hash(&format!("id\0{id}")),
            _ => hash(
                &[
                    "place",
                    &field(entry, "folder"),
                    &entry.parent.map(|parent| field(&entries[parent], "title")).unwrap_or_default(),
                    &field(entry, "title"),
                ]
                .join("\0"),
            ),
        };
        let repeat = repeats.entry(name).or_default();
        *repeat += 1;
        hash(&format!("{name} {repeat}"))
    });
    identities.collect()
}

/// The earlier file of which this is a version. Many files number their rows from 1, so ids alone prove nothing:
/// half of the titles must agree too, or else the name, unless several ids meet and no title does.
fn version_of(
    sources: &BTreeMap<i64, Source>,
    filename: &str,
    entries: &[Entry],
    targets: &[Target],
) -> Option<i64> {
    let rows: Vec<(i64, i64)> = targets
        .iter()
        .zip(entries)
        .filter(|(target, _)| !target.is_own)
        .map(|(target, entry)| (target.identity, title_hash(entry)))
        .collect();
    let scored = sources.iter().filter_map(|(number, source)| {
        let met =
            rows.iter().filter_map(|(identity, title)| Some(source.origins.get(identity)?.title == *title));
        let (meeting, agreeing) = (met.clone().count(), met.filter(|agrees| *agrees).count());
        let has_name = source.filenames.iter().any(|name| text::same(name, filename));
        let fits = agreeing > 0 && 2 * agreeing > rows.len().min(source.origins.len())
            || has_name && meeting > 0 && (agreeing > 0 || meeting < 3);
        fits.then_some((agreeing, has_name, *number))
    });
    scored.max().map(|(.., number)| number)
}

/// An item that came another way, and has the entry's id as its key or alias. Unless their titles agree,
/// it must be one to which a person gave that key.
fn known_by_key(graph: &View, kind: Kind, entry: &Entry, imported: &HashSet<i32>) -> Option<i32> {
    let item = graph.find(kind, &entry.id)?;
    let is_generated =
        entry.id.split_once('-').is_some_and(|(prefix, _)| prefix.eq_ignore_ascii_case(kind.spec().prefix));
    let is_chosen = !is_generated && !is_number(&entry.id) && !imported.contains(&item.id);
    (is_chosen || text::same(&item.outline.title, &entry.fields["title"])).then_some(item.id)
}

fn is_number(id: &str) -> bool {
    id.chars().all(|letter| letter.is_ascii_digit() || letter == '.')
}

/// A requirement's id becomes its key, and a case's id an alias, where those are free.
async fn give_keys(
    change: &mut Change<'_>,
    kind: Kind,
    graph: &View,
    entries: &mut [Entry],
    targets: &mut [Target],
    doubts: &mut Doubts,
) -> Result<()> {
    let names_of = |entry: &Entry| -> Vec<String> {
        let aliases = text::comma_list(entry.fields.get("aliases").map_or("", String::as_str));
        [entry.id.trim()]
            .into_iter()
            .chain(aliases)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect()
    };
    let new = entries.iter().zip(&*targets).filter(|(_, target)| target.item.is_none());
    let wanted: Vec<String> =
        new.flat_map(|(entry, _)| names_of(entry)).filter(|name| keys::checked("", name).is_ok()).collect();
    let held = store::resolve(
        change.project_id(),
        change.db(),
        &wanted.iter().map(String::as_str).collect::<Vec<_>>(),
    )
    .await?;
    let (mut held, mut claimed): (HashSet<String>, _) = (held.into_keys().collect(), vec![]);
    for (entry, target) in entries.iter_mut().zip(&mut *targets) {
        if let Some(item) = target.item.and_then(|item| graph.item(item)) {
            target.key = item.key.into();
            let is_named =
                entry.id.is_empty() || graph.find(kind, &entry.id).is_some_and(|named| named.id == item.id);
            entry.others.extend((!is_named).then(|| (ORIGINAL_ID.into(), entry.id.clone())));
            continue;
        }
        for name in names_of(entry) {
            let is_id = name == entry.id.trim();
            if keys::checked("", &name).is_ok() && held.insert(text::fold(&name)) {
                claimed.push(name.clone());
                if is_id && (entry.is_key || kind == Kind::Requirement && !is_number(&name)) {
                    target.key = name
                } else {
                    target.aliases.push(name)
                }
            } else if is_id {
                doubts.add(
                    &entry.place,
                    format!("Its id is taken, or cannot be a key, so it is kept in the field {ORIGINAL_ID}."),
                );
                entry.others.push((ORIGINAL_ID.into(), entry.id.clone()));
            } else {
                doubts.add(
                    &entry.place,
                    format!(
                        "The alias {} is taken, or cannot be one, and was left out.",
                        text::quoted(&name)
                    ),
                );
            }
        }
    }
    keys::reserve(change, &claimed.iter().map(String::as_str).collect::<Vec<_>>()).await?;
    let unnamed: Vec<&mut Target> = targets.iter_mut().filter(|target| target.key.is_empty()).collect();
    let generated = keys::generate(change, kind, unnamed.len()).await?;
    unnamed.into_iter().zip(generated).for_each(|(target, key)| target.key = key);
    Ok(())
}
