//! Decides which item each entry of a file is, or which key it gets.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::export::{self, PROJECT, REVISION};
use super::kinship::{self, Kinship, is_number, title_hash};
use super::origins::{self, Marks, Origin, Source};
use super::{Doubts, Earlier};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::formats::items::Entry;
use crate::graph::View;
use crate::items::{Kind, Reference, keys, store};
use crate::text;

/// Where an id can be neither key nor alias, it is kept under this name.
pub const ORIGINAL_ID: &str = "Original id";

pub struct Plan {
    /// Unless it is a new file.
    pub source: Option<i64>,
    /// The earlier files that it is or may be a version of, the likeliest first.
    pub earlier: Vec<Earlier>,
    /// Whether a person has to say.
    pub is_unclear: bool,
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
    pub marks: Marks,
    pub origin: Option<Origin>,
    /// Whether the entry is a row of this project's own export, and after which change that was made.
    pub is_own: bool,
    pub exported_at: Option<i64>,
    /// Whether its item is archived only because its import was undone.
    pub is_revived: bool,
}

/// `version_of` is a person's word on which import this file follows, or 0 for none.
pub async fn plan(
    change: &mut Change<'_>,
    kind: Kind,
    (filename, version_of): (&str, Option<i64>),
    entries: &mut [Entry],
    doubts: &mut Doubts,
) -> Result<Plan> {
    let (graph, sources) = (change.graph().await?, origins::sources(change, kind).await?);
    let targets = kinship::marks(entries).into_iter().map(|marks| Target { marks, ..Target::default() });
    let (mut targets, mut taken): (Vec<Target>, HashSet<i32>) = (targets.collect(), HashSet::default());
    for (entry, target) in entries.iter_mut().zip(&mut targets) {
        let is_key = entry.is_key;
        let mut extra = |name: &str| {
            entry.others.extract_if(.., |(header, _)| text::same(header, name)).last().map(|(_, value)| value)
        };
        let (stamp, revision) =
            (extra(PROJECT).unwrap_or_default(), if is_key { extra(REVISION) } else { None });
        entry.revision = entry.revision.or(revision.and_then(|number| number.parse().ok()));
        let (project, exported_at) = export::read_stamp(&stamp);
        let is_here = if project.is_empty() {
            entry.revision.is_some()
        } else {
            text::same(project, &change.access().project().key)
        };
        if let Some(item) = graph.find(kind, &entry.id).filter(|_| is_key && is_here) {
            if !taken.insert(item.id) {
                return Err(Error::Invalid(format!(
                    "{}: {} is in the file twice. Empty the key of a row that is to be a new item.",
                    entry.place, item.key
                )));
            }
            (target.item, target.is_own, target.exported_at) = (Some(item.id), true, exported_at);
        }
    }

    let present = |item| graph.item(item).map_or(0, |item| title_hash(&item.outline.title));
    let rows: Vec<_> = targets
        .iter()
        .zip(&*entries)
        .filter(|(target, _)| !target.is_own)
        .map(|(target, entry)| (target.marks, target.marks.named || !entry.id.is_empty()))
        .collect();
    let (kin, versions) =
        versions(&sources, version_of, |source| kinship::between(kind, &rows, filename, source, present))?;
    for number in &versions {
        pair(&sources[number], &mut targets, &mut taken, present);
    }
    let imported: HashSet<i32> =
        sources.values().flat_map(|source| source.origins.values()).map(|origin| origin.item).collect();
    let taken_back = origins::taken_back(change).await?;
    for (entry, target) in entries.iter().zip(&mut targets) {
        if target.item.is_none() {
            let freed =
                graph.find(kind, &entry.id).map(|item| item.id).filter(|item| taken_back.contains(item));
            target.item = freed
                .or_else(|| {
                    known_by_key(&graph, kind, entry, &imported)
                        .filter(|item| version_of != Some(0) || !imported.contains(item))
                })
                .filter(|item| taken.insert(*item));
        }
        target.is_revived = !target.is_own && target.item.is_some_and(|item| taken_back.contains(&item));
    }
    give_keys(change, kind, &graph, entries, &mut targets, doubts).await?;

    let gone = versions
        .first()
        .into_iter()
        .flat_map(|number| sources[number].origins.values())
        .filter(|origin| !origin.undone && taken.insert(origin.item));
    let mut missing: Vec<Reference> =
        gone.filter_map(|origin| Some(graph.active(origin.item)?.reference())).collect();
    missing.sort_by_key(|item| item.id);
    let earlier = kin
        .iter()
        .map(|id| Earlier { id: *id, filename: sources[id].filenames.last().cloned().unwrap_or_default() });
    let is_unclear = version_of.is_none() && versions.is_empty() && !kin.is_empty();
    Ok(Plan { source: versions.first().copied(), earlier: earlier.collect(), is_unclear, targets, missing })
}

/// The sources that a file may be a version of, and those that it is: several, if it joins them.
fn versions(
    sources: &BTreeMap<i64, Source>,
    said: Option<i64>,
    judge: impl Fn(&Source) -> (Kinship, usize),
) -> Result<(Vec<i64>, Vec<i64>)> {
    if let Some(id) = said.filter(|id| *id != 0 && !sources.contains_key(id)) {
        return Err(Error::field("version_of", format!("No file was first imported as import {id}.")));
    }
    let stands = |source: &Source| source.origins.values().any(|origin| !origin.undone);
    let judged = sources.iter().map(|(id, source)| (judge(source), *id));
    let mut kin: Vec<_> = judged
        .filter(|((kinship, _), id)| {
            *kinship == Kinship::Version || *kinship == Kinship::Unclear && stands(&sources[id])
        })
        .collect();
    kin.sort_by(|a, b| b.cmp(a));
    let sure = kin.iter().filter(|((kinship, _), _)| *kinship == Kinship::Version).map(|(_, id)| *id);
    let versions = said.map_or_else(|| sure.collect(), |id| Vec::from_iter((id != 0).then_some(id)));
    Ok((kin.into_iter().map(|(_, id)| id).collect(), versions))
}

/// Finds the entries that a source held. A title counts for more than a row's number, which shifts when rows are put in.
fn pair(source: &Source, targets: &mut [Target], taken: &mut HashSet<i32>, present: impl Fn(i32) -> i64) {
    let mut round = |taken: &mut HashSet<i32>, find: &dyn Fn(Marks) -> Option<i64>| {
        for target in targets.iter_mut().filter(|target| target.item.is_none()) {
            target.origin = find(target.marks)
                .and_then(|identity| source.origins.get(&identity))
                .filter(|origin| taken.insert(origin.item))
                .cloned();
            target.item = target.origin.as_ref().map(|origin| origin.item);
        }
    };
    round(taken, &|row| {
        source
            .origins
            .get(&row.identity)
            .filter(|origin| row.named || origin.marks.title == row.title)
            .map(|_| row.identity)
    });
    let mut by_title: HashMap<i64, Vec<Marks>> = HashMap::default();
    for origin in source.origins.values().filter(|origin| !taken.contains(&origin.item)) {
        for title in HashSet::from_iter([origin.marks.title, present(origin.item)]) {
            by_title.entry(title).or_default().push(origin.marks);
        }
    }
    round(taken, &|row| match by_title.get(&row.title)?[..] {
        [only] if !(only.named && row.named) => Some(only.identity),
        _ => None,
    });
    round(taken, &|row| Some(row.identity));
}

/// An item that came another way, and has the entry's id as its key or alias. Unless their titles agree,
/// it must be one to which a person gave that key.
fn known_by_key(graph: &View, kind: Kind, entry: &Entry, imported: &HashSet<i32>) -> Option<i32> {
    let item = graph.find(kind, &entry.id)?;
    let is_generated =
        entry.id.split_once('-').is_some_and(|(prefix, _)| prefix.eq_ignore_ascii_case(kind.spec().prefix));
    let is_chosen = !entry.is_key && !is_generated && !is_number(&entry.id) && !imported.contains(&item.id);
    (is_chosen || text::same(&item.outline.title, &entry.fields["title"])).then_some(item.id)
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
