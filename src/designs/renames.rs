//! Which new cases are lost ones under another name, as when a condition or a state is renamed. It is pure.

use foldhash::HashSet;

use crate::items::{Content, Kind};

/// Of the pairs of words that either has, the share that both must have.
const LEAST_LIKENESS: f64 = 0.4;

/// Each two words in a row, so that “yes, no” is not like “no, yes”.
fn word_pairs(content: &Content) -> HashSet<u64> {
    let text = content.searchable(Kind::Case);
    let words =
        Vec::from_iter(text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()));
    words.windows(2).map(|pair| xxhash_rust::xxh3::xxh3_64(pair.join(" ").as_bytes())).collect()
}

/// Pairs of places in `lost` and in `new`, the most alike first. A wrong pair costs little: the case is
/// updated, so its passes turn stale and its failures stay.
pub fn pair(lost: &[&Content], new: &[&Content]) -> Vec<(usize, usize)> {
    if lost.is_empty() || new.is_empty() {
        return vec![];
    }
    let [lost, new] = [lost, new].map(|all| Vec::from_iter(all.iter().map(|content| word_pairs(content))));
    let mut candidates = Vec::new();
    for (before, old) in lost.iter().enumerate() {
        candidates.extend(new.iter().enumerate().filter_map(|(after, words)| {
            let shared = old.intersection(words).count() as f64;
            Some((shared / ((old.len() + words.len()) as f64 - shared), before, after))
                .filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS)
        }));
    }
    candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (mut gone, mut taken) = (vec![false; lost.len()], vec![false; new.len()]);
    candidates.retain(|(_, before, after)| {
        let is_free = !gone[*before] && !taken[*after];
        (gone[*before], taken[*after]) = (gone[*before] || is_free, taken[*after] || is_free);
        is_free
    });
    candidates.into_iter().map(|(_, before, after)| (before, after)).collect()
}
