//! What changed between two revisions, word by word.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use utoipa::ToSchema;

use super::{Content, Kind};

/// Past this, a diff is coarser but still right.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Serialize, ToSchema)]
pub struct FieldDiff {
    pub field: &'static str,
    pub label: &'static str,
    pub parts: Vec<Part>,
}

#[derive(Serialize, ToSchema)]
pub struct Part {
    pub change: PartChange,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PartChange {
    Kept,
    Removed,
    Added,
}

pub fn between(kind: Kind, old: &Content, new: &Content) -> Vec<FieldDiff> {
    let changed = old.differences(new, kind);
    changed
        .map(|field| FieldDiff {
            field: field.name,
            label: field.label,
            parts: words(&old.plain(field), &new.plain(field)),
        })
        .collect()
}

fn words(old: &str, new: &str) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    for word in TextDiff::configure().timeout(PATIENCE).diff_words(old, new).iter_all_changes() {
        let change = match word.tag() {
            ChangeTag::Equal => PartChange::Kept,
            ChangeTag::Delete => PartChange::Removed,
            ChangeTag::Insert => PartChange::Added,
        };
        match parts.last_mut() {
            Some(last) if last.change == change => last.text.push_str(word.value()),
            _ => parts.push(Part { change, text: word.value().to_owned() }),
        }
    }
    parts
}
