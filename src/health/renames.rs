//! Guesses which new test an old one has become. It is pure.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

/// The share of their pairs of letters that two names must have in common.
const LEAST_PERCENT: usize = 55;
/// With more candidates than this, a guess would be no better than chance.
const MOST_CANDIDATES: usize = 300;

/// For each old title, the index of a new one that kept its name and moved, or that kept its class and has a like
/// name. No new one is given twice. `follows` says whether a new test appeared after an old one was last reported.
pub fn suggest(old: &[String], new: &[String], follows: impl Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
    let mut sharing: [HashMap<&str, Vec<usize>>; 2] = Default::default();
    for (index, title) in new.iter().enumerate() {
        for (part, sharing) in split(title).into_iter().zip(&mut sharing) {
            sharing.entry(part).or_default().push(index);
        }
    }
    let pairs_of = |title: &String| split(title).map(letter_pairs);
    let (new_pairs, mut scored): (Vec<_>, _) = (new.iter().map(pairs_of).collect(), vec![]);
    for (from, title) in old.iter().enumerate() {
        let own = pairs_of(title);
        for (kept, part) in split(title).into_iter().enumerate() {
            let candidates =
                sharing[kept].get(part).filter(|all| all.len() <= MOST_CANDIDATES).into_iter().flatten();
            for to in candidates.copied().filter(|to| follows(from, *to)) {
                let [class, name] = [0, 1].map(|part| likeness(&own[part], &new_pairs[to][part]));
                scored.extend((kept == 1 || name >= LEAST_PERCENT).then_some((
                    Reverse(class + name),
                    from,
                    to,
                )));
            }
        }
    }
    scored.sort_unstable();
    let (mut suggested, mut taken) = (vec![None; old.len()], HashSet::default());
    for (_, from, to) in scored {
        if suggested[from].is_none() && taken.insert(to) {
            suggested[from] = Some(to);
        }
    }
    suggested
}

/// A title's class and name.
fn split(title: &str) -> [&str; 2] {
    let split =
        title.rsplit_once(" › ").or_else(|| title.rsplit_once("::")).or_else(|| title.rsplit_once('.'));
    split.map_or(["", title], |(class, name)| [class, name])
}

fn letter_pairs(name: &str) -> HashSet<[char; 2]> {
    let name = name.to_lowercase();
    let letters: Vec<char> =
        name.trim_start_matches("test").chars().filter(|letter| letter.is_alphanumeric()).collect();
    letters.windows(2).map(|pair| [pair[0], pair[1]]).collect()
}

fn likeness(a: &HashSet<[char; 2]>, b: &HashSet<[char; 2]>) -> usize {
    (200 * a.intersection(b).count()).checked_div(a.len() + b.len()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_that_moved_or_was_reworded_is_found_and_another_is_not() {
        let old = [
            "cart.test_adds_an_item",
            "cart.test_total",
            "cart.test_empty",
            "Pay › refunds a card",
            "cart.test_adds_an_itemm",
        ];
        let new =
            ["cart.test_coupon", "basket.test_total", "cart.test_adds_one_item", "Pay › refunds the card"];
        let suggested = super::suggest(&old.map(String::from), &new.map(String::from), |_, _| true);
        assert_eq!(suggested, [Some(2), Some(1), None, Some(3), None]);
    }
}
