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

/// The words that a label gives as a grade. Those of `effort: high` or `low-level` give none.
fn grade_words(label: &str) -> Vec<String> {
    let label = text::fold(label);
    let (mut scale, mut words) = ("", Vec::new());
    for word in label.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()) {
        match word {
            "severity" | "sev" | "s" | "impact" => scale = "s",
            "priority" | "prio" | "p" => scale = "p",
            "bug" | "release" => {}
            _ if word.parse::<u8>().is_ok() => words.push(format!("{scale}{word}")),
            _ => words.push(word.replace("sev", "s")),
        }
    }
    let is_grade = |word: &String| GRADES.iter().any(|(names, ..)| names.split(' ').any(|name| name == word));
    if !scale.is_empty() || words.iter().all(is_grade) { words } else { vec![] }
}

/// The highest grade that any label gives.
pub fn of(labels: &[String], critical_labels: &[String]) -> Option<(Severity, Priority)> {
    if labels.iter().any(|label| critical_labels.iter().any(|critical| text::same(critical, label))) {
        return Some((Severity::Critical, Priority::Critical));
    }
    let words: Vec<String> = labels.iter().flat_map(|label| grade_words(label)).collect();
    let grade =
        GRADES.iter().find(|(names, ..)| names.split(' ').any(|name| words.iter().any(|word| word == name)));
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
    fn other_labels_give_no_grade() {
        assert_eq!(severity("bug, effort: high, low-level, non-critical, 1, UNKNOWN"), None);
    }
}
