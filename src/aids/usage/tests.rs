use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn more_random_tests_and_moved_lines_keep_the_earlier_cases() {
    let few = work(EXAMPLE).unwrap().cases;
    let more = EXAMPLE.replace("random: 10", "RANDOM :25");
    let more = work(&more.lines().rev().collect::<Vec<_>>().join("\r\n")).unwrap().cases;
    assert_eq!((&more[..few.len()], more.len()), (&few[..], few.len() + 15));
    assert_ne!(work(&EXAMPLE.replace("seed: 1", "seed: 2")).unwrap().cases, few);
}

/// A change of the generator would replace every user's random cases.
#[test]
fn a_seed_always_draws_the_same_tests() {
    let drawn = work(EXAMPLE).unwrap().cases.into_iter().filter(|case| case.random);
    assert_eq!(drawn.map(|case| case.steps.len()).collect::<Vec<_>>(), [9, 8, 2, 7, 2, 14, 24, 15, 10, 8]);
}

#[test]
fn random_tests_follow_the_probabilities() {
    let worked =
        work("a -> a: stay [3/4] / Here\na -> b: walk / Gone\na -> b: run / Gone\nrandom: 900").unwrap();
    assert_eq!(worked.figures["mean_length"], 4.0);
    let drawn = || worked.cases.iter().filter(|case| case.random);
    assert!((3_300..3_900).contains(&drawn().map(|case| case.steps.len()).sum::<usize>()));
    assert!((400..500).contains(&drawn().filter(|case| case.steps.last().unwrap().0 == "run").count()));
}

#[test]
fn a_walk_that_is_too_long_or_a_missing_result_gives_no_cases() {
    for (model, start) in [
        (
            "a -> a: stay / Here\na -> b: go [0.0001%] / Gone\nrandom: 3",
            "Random test 1 has more than 1000 steps",
        ),
        ("a -> a: stay / Here\na -> b: go [1%] / Gone\nrandom: 900", "With random test"),
        ("a -> b: go / Gone\nrandom: 1000", "This comes to 1001 cases"),
        ("a -> b: go / Gone\na -> b: run [1/3]", "Line 2 does not say"),
    ] {
        let worked = work(model).unwrap();
        assert!(worked.cases.is_empty() && !worked.tables.is_empty());
        assert!(worked.obstacle.as_ref().unwrap().starts_with(start), "{:?}", worked.obstacle);
    }
}

#[test]
fn faults_name_their_line() {
    for (rest, start) in [
        (
            "b -> c: x [60%]\nb -> c: y [0.3]",
            "Line 2: The probabilities of the arcs leaving “b” add up to 90%",
        ),
        ("b -> c: x [100%]\nb -> c: y", "Line 2: The probabilities"),
        ("b -> c: x [60]", "Line 2: Write “60” as"),
        ("b -> c: x / Done [60%]", "Line 2: Move the probability"),
        ("z -> b: x", "Line 2: “z” cannot be reached"),
        ("b -> a: x\nend: b", "Line 2: No arc may leave"),
        ("b -> a: x", "Tests never end"),
        ("a -> c: x", "No arc leaves “b”, “c”"),
        ("random: many", "Line 2: After “random:”"),
    ] {
        let refusal = work(&format!("a -> b: go\n{rest}")).unwrap_err().to_string();
        assert!(refusal.starts_with(&format!("model: {start}")), "{refusal}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_case_is_a_complete_walk_and_the_suite_takes_every_arc(more in prop::collection::vec((0..3, 0..4), 0..6)) {
        let arcs: Vec<(i32, i32)> = [(0, 1), (1, 2), (2, 3)].into_iter().chain(more).collect();
        let lines: String = arcs.iter().enumerate().map(|(arc, (from, to))| format!("{from} -> {to}: {arc} / Done\n")).collect();
        let worked = work(&format!("{lines}random: 3")).unwrap();
        let (mut covered, mut steps) = (BTreeSet::new(), 0);
        for case in &worked.cases {
            let (mut state, mut taken) = (0, BTreeSet::new());
            for (event, _) in &case.steps {
                let (from, to) = arcs[event.parse::<usize>().unwrap()];
                prop_assert_eq!(from, state);
                taken.insert(format!("{from} → {to}: {event}"));
                state = to;
            }
            prop_assert_eq!(state, 3);
            prop_assert_eq!(&taken, &case.covers[0].iter().map(|&goal| worked.goals[goal].clone()).collect());
            if !case.random {
                covered.extend(taken);
                steps += case.steps.len();
            }
        }
        prop_assert!(covered.len() == arcs.len() && worked.figures["min_cover_steps"] == steps);
        prop_assert_eq!(worked.cases.iter().map(|case| &case.identity).collect::<BTreeSet<_>>().len(), worked.cases.len());
    }
}
