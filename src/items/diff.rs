//! What changed between two revisions, word by word.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use utoipa::ToSchema;

use super::glossary::Spelling;
use super::{Content, Glossary, Kind};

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

pub fn between(kind: Kind, glossary: &Glossary, old: &Content, new: &Content) -> Vec<FieldDiff> {
    let changed = old.differences(new, kind);
    let [old, new] = [old, new].map(|content| glossary.spell(kind, content.clone(), Spelling::Name));
    changed
        .map(|field| FieldDiff {
            field: field.name,
            label: field.label,
            parts: words(&old.plain(field), &new.plain(field)),
        })
        .collect()
}

fn words(old: &str, new: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    // Text since the last that was kept: as it was, as it is, and what both have after that.
    let (mut removed, mut added, mut same) = (String::new(), String::new(), String::new());
    let mut push = |change, text: &mut String| {
        parts.extend((!text.is_empty()).then(|| Part { change, text: std::mem::take(text) }))
    };
    for word in TextDiff::configure().timeout(PATIENCE).diff_words(old, new).iter_all_changes() {
        if word.tag() == ChangeTag::Equal {
            same.push_str(word.value());
            continue;
        }
        // One word in common between two changes is chance, and would shred a reworded sentence.
        if same.split_whitespace().nth(1).is_none()
            && !same.contains('\n')
            && !(removed.is_empty() && added.is_empty())
        {
            removed.push_str(&same);
            added.push_str(&std::mem::take(&mut same));
        } else if !same.is_empty() {
            push(PartChange::Removed, &mut removed);
            push(PartChange::Added, &mut added);
            push(PartChange::Kept, &mut same);
        }
        if word.tag() == ChangeTag::Delete { &mut removed } else { &mut added }.push_str(word.value());
    }
    push(PartChange::Removed, &mut removed);
    push(PartChange::Added, &mut added);
    push(PartChange::Kept, &mut same);
    parts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{PartChange, words};

    #[test]
    fn a_reworded_sentence_changes_by_phrases() {
        let parts =
            words("The cart total includes VAT and is shown", "Each sum includes 20% VAT and is shown");
        let texts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
        assert_eq!(texts, ["The cart total includes", "Each sum includes 20%", " VAT and is shown"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn both_texts_can_be_read_from_a_diff(old in "[ab \n]{0,30}", new in "[ab \n]{0,30}") {
            let without = |change| words(&old, &new).into_iter().filter(|part| part.change != change).map(|part| part.text).collect::<String>();
            prop_assert_eq!((without(PartChange::Added), without(PartChange::Removed)), (old.clone(), new.clone()));
        }
    }
}
