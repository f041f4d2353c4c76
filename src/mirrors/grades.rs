//! An issue's severity and priority, from its labels. It is pure.

use crate::kinds::{Priority, Severity};
use crate::text;

/// Most severe first. `s1` to `s4` also stand for `severity::1` and `sev-1`, and `p0` to `p3` for `priority: 0`.
const GRADES: [(&str, Severity, Priority); 5] = [
    ("critical blocker showstopper highest urgent s0 s1 p0", Severity::Critical, Priority::Critical),
    ("major high s2 p1", Severity::Major, Priority::High),
    ("medium moderate normal s3 p2", Severity::Minor, Priority::Medium),
    ("minor low s4 p3", Severity::Minor, Priority::Low),
    ("cosmetic trivial lowest p4", Severity::Cosmetic, Priority::Low),
];

/// These mean critical wherever they stand in a label.
const ALARMS: &str = "critical blocker showstopper";
/// These do so at its start, as in `P0: drop everything`.
const CODES: &str = "s0 s1 p0";
const NEGATIONS: &str = "non not no never false";
/// These can stand between a negation and its grade, as in `not a release blocker`.
const QUALIFIERS: &str = "a an very release mission business safety security";

fn is_among(names: &str, word: &str) -> bool {
    names.split(' ').any(|name| name == word)
}

/// As in `non-critical` and `blocker: no`, but not `no-workaround-critical`.
fn is_negated(words: &[&str], index: usize) -> bool {
    let before = words[..index].iter().rfind(|word| !is_among(QUALIFIERS, word));
    before.is_some_and(|word| is_among(NEGATIONS, word)) || matches!(words[index + 1..], ["no" | "false"])
}

/// The words that a label gives as a grade. Those of `effort: high` or `low-level` give none.
fn grade_words(label: &str) -> Vec<String> {
    let label = text::fold(label);
    let given: Vec<_> =
        label.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let (mut scale, mut words) = ("", Vec::new());
    for (index, &word) in given.iter().enumerate().filter(|(index, _)| !is_negated(&given, *index)) {
        match (word, &given[..index]) {
            ("severity" | "sev" | "s" | "impact", _) => scale = "s",
            ("priority" | "prio" | "p", _) => scale = "p",
            ("bug" | "release" | "type" | "kind" | "very", _) => {}
            ("high", [.., "very"]) => words.push("highest".into()),
            ("low", [.., "very"]) => words.push("lowest".into()),
            ("stopper", [.., "show"]) if !is_negated(&given, index - 1) => words.push("showstopper".into()),
            ("blockers", _) => words.push("blocker".into()),
            _ => match word.parse::<u8>() {
                // On no scale, a number only puts labels in order.
                Ok(_) if scale.is_empty() => {}
                Ok(number) => words.push(format!("{scale}{number}")),
                Err(_) => words.push(word.replace("sev", "s")),
            },
        }
    }
    let is_grade = |word: &String| GRADES.iter().any(|(names, ..)| is_among(names, word));
    let starts_with_code = words.first().is_some_and(|word| is_among(CODES, word));
    if scale.is_empty() && !starts_with_code && !words.iter().all(is_grade) {
        words.retain(|word| is_among(ALARMS, word));
    }
    words
}

/// The highest grade that any label gives.
pub fn of(labels: &[String], critical_labels: &[String]) -> Option<(Severity, Priority)> {
    if labels.iter().any(|label| critical_labels.iter().any(|critical| text::same(critical, label))) {
        return Some((Severity::Critical, Priority::Critical));
    }
    let words: Vec<String> = labels.iter().flat_map(|label| grade_words(label)).collect();
    let grade = GRADES.iter().find(|(names, ..)| words.iter().any(|word| is_among(names, word)));
    grade.map(|(_, severity, priority)| (*severity, *priority))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn severity(labels: &str) -> Option<Severity> {
        let labels: Vec<_> = text::comma_list(labels).map(str::to_owned).collect();
        of(&labels, &["Data loss".into()]).map(|(severity, _)| severity)
    }

    #[test]
    fn the_usual_ways_of_saying_critical_are_understood() {
        let critical = "Critical|severity::1|SEV1|P0|priority/critical-urgent|P-critical|Highest|release-blocker|🔥 critical bug|low, data loss|minor, S1";
        for labels in critical.split('|') {
            assert_eq!(severity(labels), Some(Severity::Critical), "{labels}");
        }
        assert_eq!(severity("priority: high"), Some(Severity::Major));
        assert_eq!(severity("Lowest"), Some(Severity::Cosmetic));
    }

    #[test]
    fn ordinals_and_other_words_do_not_hide_a_grade() {
        let critical = "1 - Critical|0-Blocker|type: critical bug|kind/critical|security-critical|Very High|show-stopper|P0: drop everything|no-workaround-critical|critical: no workaround|severity::01";
        for label in critical.split('|') {
            assert_eq!(severity(label), Some(Severity::Critical), "{label}");
        }
        assert_eq!(severity("2 - High"), Some(Severity::Major));
        assert_eq!(severity("5 - Very Low"), Some(Severity::Cosmetic));
    }

    #[test]
    fn a_negated_grade_is_none() {
        let negated = "severity: non-critical|not a release blocker|blocker: no|priority: not urgent|not a show stopper|noncritical";
        for label in negated.split('|') {
            assert_eq!(severity(label), None, "{label}");
        }
        assert_eq!(severity("severity: minor (non-critical)"), Some(Severity::Minor));
    }

    #[test]
    fn other_labels_give_no_grade() {
        assert_eq!(severity("bug, effort: high, low-level, non-critical, 1, UNKNOWN"), None);
    }
}
