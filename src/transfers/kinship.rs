//! Whether a file is a version of an earlier one. Many files number their rows alike, so ids alone prove little. It is pure.

use foldhash::{HashMap, HashSet};

use super::origins::{Marks, Source, hash};
use crate::formats::items::Entry;
use crate::items::Kind;
use crate::text;

/// With fewer ids in common, titles that all differ say nothing.
const SEVERAL: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
    Stranger,
    /// Only a person can tell.
    Unclear,
    Version,
}

pub fn title_hash(title: &str) -> i64 {
    hash(&text::fold(title))
}

pub fn is_number(id: &str) -> bool {
    id.chars().all(|letter| letter.is_ascii_digit() || letter == '.')
}

/// An entry is known by its id, or else by its place and title, and by which repeat of that it is.
pub fn marks(entries: &[Entry]) -> Vec<Marks> {
    let mut ids: HashMap<String, usize> = HashMap::default();
    entries.iter().for_each(|entry| *ids.entry(text::fold(&entry.id)).or_default() += 1);
    let mut repeats: HashMap<i64, usize> = HashMap::default();
    let field =
        |entry: &Entry, name| entry.fields.get(name).map(|value| text::fold(value)).unwrap_or_default();
    let all = entries.iter().map(|entry| {
        let id = text::fold(&entry.id);
        let name = if !entry.inner_id.is_empty() && (id.is_empty() || ids[&id] > 1) {
            hash(&format!("inner\0{}", entry.inner_id))
        } else if !id.is_empty() {
            hash(&format!("id\0{id}"))
        } else {
            let parent = entry.parent.map(|parent| field(&entries[parent], "title")).unwrap_or_default();
            hash(&["place", &field(entry, "folder"), &parent, &field(entry, "title")].join("\0"))
        };
        let repeat = repeats.entry(name).or_default();
        *repeat += 1;
        let steps = entry.steps.iter().flatten().flat_map(|step| [step.action.as_str(), &step.expected]);
        let body: Vec<&str> =
            [entry.fields.get("text").map_or("", String::as_str)].into_iter().chain(steps).collect();
        Marks {
            identity: hash(&format!("{name} {repeat}")),
            title: title_hash(&entry.fields["title"]),
            body: hash(&body.join("\0")),
            named: !is_number(&id) || !entry.inner_id.is_empty(),
        }
    });
    all.collect()
}

/// `rows` are a file's entries, each with whether it has an id. `present` gives the title that an item has now.
/// The number says how many titles are in common.
pub fn between(
    kind: Kind,
    rows: &[(Marks, bool)],
    filename: &str,
    source: &Source,
    present: impl Fn(i32) -> i64,
) -> (Kinship, usize) {
    let pairs = source.origins.values().flat_map(|origin| {
        [origin.marks.title, present(origin.item)].map(|title| (title, origin.marks.body))
    });
    let pairs: HashSet<(i64, i64)> = pairs.collect();
    let titles: HashSet<i64> = pairs.iter().map(|(title, _)| *title).collect();
    let alike = rows.iter().filter(|(row, _)| titles.contains(&row.title)).count();
    let equal = rows.iter().filter(|(row, _)| pairs.contains(&(row.title, row.body))).count();
    let met = rows
        .iter()
        .filter(|(_, has_id)| *has_id)
        .filter_map(|(row, _)| Some((row, source.origins.get(&row.identity)?)));
    let (meeting, agreeing) =
        (met.clone().count(), met.clone().filter(|(row, origin)| row.title == origin.marks.title).count());
    let are_named = meeting > 0 && met.clone().all(|(row, _)| row.named);
    // Requirements' ids are cited elsewhere, and so are seldom used twice.
    let are_keys = are_named && kind == Kind::Requirement;
    let has_name = !filename.is_empty() && source.filenames.iter().any(|name| text::same(name, filename));
    let is_most = |count: usize| 2 * count > rows.len().min(source.origins.len());

    let is_version = is_most(equal)
        || has_name && is_most(alike)
        || 2 * agreeing > meeting && (has_name || filename.is_empty()) && (meeting >= SEVERAL || are_named)
        || are_keys && (agreeing > 0 || meeting < SEVERAL)
        || are_named && has_name && meeting < SEVERAL;
    let is_unclear = is_most(alike)
        || 2 * agreeing > meeting
        || are_keys
        || has_name && meeting > 0 && (alike > 0 || meeting < SEVERAL);
    (
        if is_version {
            Kinship::Version
        } else if is_unclear {
            Kinship::Unclear
        } else {
            Kinship::Stranger
        },
        alike,
    )
}
