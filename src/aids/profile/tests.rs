use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn counts(worked: &Worked) -> Vec<usize> {
    let count = |goal| worked.cases.iter().filter(|case| case.random && case.covers == [[goal]]).count();
    (0..worked.goals.len()).map(count).collect()
}

/// Each operation is a stratum and a rate.
fn profile(operations: &[(usize, usize)], tests: usize) -> Worked {
    let lines = operations.iter().enumerate().map(|(name, (stratum, rate))| {
        format!("stratum: {stratum}\noperation: {name}\nrate: {rate}\ndo: Try\nexpect: Done\n")
    });
    work(&format!("{}tests: {tests}", lines.collect::<String>())).unwrap()
}

#[test]
fn the_example_is_sampled_by_use_and_adds_its_critical_operation() {
    let worked = work(EXAMPLE).unwrap();
    assert_eq!(counts(&worked), [14, 4, 2, 0]);
    let last = worked.cases.last().unwrap();
    assert_eq!((last.title.as_str(), last.random), ("Recall a product, by Staff (critical)", false));
    assert!(worked.cases[14].text.contains("User group: Shoppers\nPayment method: "));
    assert!(worked.cases[..14].iter().map(|case| &case.text).collect::<BTreeSet<_>>().len() > 2);
    let more = work(&EXAMPLE.replace("tests: 20", "TESTS : 60").replace('\n', "\r\n")).unwrap().cases;
    assert!(worked.cases.iter().all(|case| more.contains(case)));
}

#[test]
fn steps_hold_the_values_that_were_drawn() {
    let head = "tests: 9\noperation: Find\nrate: 1\n";
    let worked =
        work(&format!("{head}vary: Term = mug, pot\ndo: Find {{Term}}\nexpect: {{ term }} in {{this}} {{"))
            .unwrap();
    assert_eq!(worked.cases.len(), 9);
    for case in worked.cases {
        let term = case.text.strip_prefix("Term: ").unwrap();
        assert_eq!(case.steps, [(format!("Find {term}"), format!("{term} in {{this}} {{"))]);
    }
    let long = format!("{head}vary: a = {}\ndo: {}\nexpect: Done", "x".repeat(200), "{a}".repeat(11));
    assert!(work(&long).unwrap().obstacle.unwrap().contains("line 5"));
}

#[test]
fn a_stratum_of_rare_operations_gets_its_share() {
    assert_eq!(counts(&profile(&[(0, 86), (1, 4), (1, 5), (1, 5)], 10)), [9, 0, 1, 0]);
    assert_eq!(counts(&profile(&[(0, 45), (0, 45), (1, 3), (1, 3), (1, 4)], 10)), [5, 4, 0, 0, 1]);
}

#[test]
fn what_is_unsaid_gives_the_probabilities_but_no_cases() {
    for (rest, start) in [
        ("", "Say how many"),
        ("tests: 5", "Line 1 does not say"),
        ("do: Try\ntests: 5", "Line 3 does not say"),
    ] {
        let worked = work(&format!("operation: a\nrate: 2\n{rest}")).unwrap();
        assert!(worked.cases.is_empty() && worked.obstacle.unwrap().starts_with(start));
        assert_eq!(worked.tables[0].rows[0][2], "100%");
    }
}

#[test]
fn faults_name_their_line() {
    let rates =
        ["rate: -1", "rate: NaN", "rate: 1,000", "rate: Staff = 1", "group: Staff = 90%", "group: Staff 90%"];
    for line in rates.into_iter().chain([
        "operation: A",
        "expect: Done",
        "vary: Size",
        "critical: very",
        "tests: 1001",
        "hello",
    ]) {
        let refusal = work(&format!("operation: a\n{line}")).unwrap_err().to_string();
        assert!(refusal.starts_with("model: Line 2: "), "{line}: {refusal}");
    }
    assert!(
        ["", "rate: 1", "operation: a", "operation: a\nrate: 0"].iter().all(|model| work(model).is_err())
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_operation_and_stratum_is_within_one_test_of_its_share(
        operations in prop::collection::vec((0..3_usize, 1..40_usize), 1..8), tests in 1..40_usize,
    ) {
        let (counts, total) = (counts(&profile(&operations, tests)), operations.iter().map(|one| one.1).sum::<usize>());
        prop_assert_eq!(counts.iter().sum::<usize>(), tests);
        let mut strata = [(0, 0); 3];
        for (&(stratum, rate), &count) in operations.iter().zip(&counts) {
            prop_assert!((count * total).abs_diff(rate * tests) < total);
            strata[stratum] = (strata[stratum].0 + count, strata[stratum].1 + rate);
        }
        prop_assert!(strata.iter().all(|(count, rate)| (count * total).abs_diff(rate * tests) < total));
    }

    #[test]
    fn within_a_stratum_no_other_split_is_closer(rates in prop::array::uniform3(1..40_usize), tests in 1..15_usize) {
        let total: usize = rates.iter().sum();
        let error = |split: &[usize]| split.iter().zip(rates).map(|(count, rate)| (count * total).abs_diff(rate * tests)).sum::<usize>();
        let splits = (0..=tests).flat_map(|a| (0..=tests - a).map(move |b| [a, b, tests - a - b]));
        let least = splits.map(|split| error(&split)).min().unwrap();
        prop_assert_eq!(error(&counts(&profile(&rates.map(|rate| (0, rate)), tests))), least);
    }
}
