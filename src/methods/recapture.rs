//! Capture-recapture: the less independent reviewers overlap, the more they have all missed.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check;
use crate::error::{Error, Result};

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RecaptureInput {
    /// The defects that each reviewer or team found.
    pub reviewers: BTreeMap<String, Vec<String>>,
}

/// Each estimate is a total, which includes the defects found.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct RecaptureAnswer {
    pub found: usize,
    pub lincoln_petersen: Option<f64>,
    pub chapman: Option<f64>,
    pub chao: Option<f64>,
    pub jackknife: Option<f64>,
    /// The reason for each null.
    pub notes: Vec<String>,
}

impl RecaptureAnswer {
    /// Of the two estimates that apply, the higher is the safer.
    pub fn highest(&self) -> Option<f64> {
        [self.lincoln_petersen, self.chapman, self.chao, self.jackknife]
            .into_iter()
            .flatten()
            .reduce(f64::max)
    }
}

pub fn estimate(RecaptureInput { reviewers }: &RecaptureInput) -> Result<RecaptureAnswer> {
    if reviewers.len() < 2 {
        return Err(Error::field("reviewers", "At least 2 reviewers are needed."));
    }
    check::length("reviewers", reviewers.len().max(reviewers.values().map(Vec::len).sum()))?;
    let lists: Vec<HashSet<&String>> = reviewers.values().map(|list| list.iter().collect()).collect();
    let mut finders = HashMap::new();
    for defect in lists.iter().flatten() {
        *finders.entry(defect).or_insert(0) += 1;
    }
    let found_by = |count| finders.values().filter(|&&finders| finders == count).count() as f64;
    let (found, once, twice) = (finders.len() as f64, found_by(1), found_by(2));
    let mut answer = RecaptureAnswer { found: finders.len(), ..Default::default() };
    if once == found {
        answer.notes.push("No defect was found by more than one reviewer, so there is no estimate.".into());
    } else if let [first, second] = &lists[..] {
        let (first, second) = (first.len() as f64, second.len() as f64);
        answer.lincoln_petersen = Some(first * second / twice);
        answer.chapman = Some((first + 1.0) * (second + 1.0) / (twice + 1.0) - 1.0);
        answer.notes.push("Chao and the jackknife need three or more reviewers.".into());
    } else {
        answer.chao = (twice > 0.0).then(|| found + once * once / (2.0 * twice));
        answer.jackknife = Some(found + once * (1.0 - 1.0 / lists.len() as f64));
        answer.notes.push("Lincoln-Petersen and Chapman are for exactly two reviewers.".into());
        if answer.chao.is_none() {
            answer.notes.push("Chao needs a defect that exactly two reviewers found.".into());
        }
    }
    Ok(answer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::testing::{assert_near, assert_refused};

    /// Each letter is a defect.
    fn review(lists: &[&str]) -> Result<RecaptureAnswer> {
        let named = lists.iter().enumerate();
        let named = named.map(|(index, list)| (index.to_string(), list.chars().map(String::from).collect()));
        estimate(&RecaptureInput { reviewers: named.collect() })
    }

    #[test]
    fn two_reviewers_are_compared_by_their_overlap() {
        let answer = review(&["abcdefghijj", "fghijklmnopqrst"]).unwrap();
        assert_eq!((answer.found, answer.lincoln_petersen, answer.chao), (20, Some(30.0), None));
        assert_near(answer.chapman.unwrap(), 28.333, 1e-4);
    }

    #[test]
    fn more_reviewers_are_compared_by_their_lone_findings() {
        let answer = review(&["abc", "ad", "ae", "b"]).unwrap();
        assert_eq!((answer.chao, answer.jackknife, answer.chapman), (Some(9.5), Some(7.25), None));
        let answer = review(&["ab", "a", "a"]).unwrap();
        assert!(answer.chao.is_none() && answer.notes[1].contains("exactly two"));
    }

    #[test]
    fn without_overlap_there_is_no_estimate() {
        for lists in [&["ab", "c"][..], &["", ""], &["aa", "b", "c"]] {
            let answer = review(lists).unwrap();
            assert_eq!([answer.lincoln_petersen, answer.chapman, answer.chao, answer.jackknife], [None; 4]);
            assert!(answer.notes[0].contains("no estimate"));
        }
    }

    #[test]
    fn one_reviewer_or_too_many_findings_are_refused() {
        assert_refused(review(&["ab"]), "reviewers: At least 2");
        assert_refused(review(&["a", &"b".repeat(100_000)]), "reviewers: ");
    }
}
