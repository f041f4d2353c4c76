use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn obstacle_of(model: &str) -> String {
    let worked = work(model).unwrap();
    assert!(worked.cases.is_empty() && worked.diagram.is_some());
    worked.obstacle.unwrap()
}

#[test]
fn the_door_has_a_case_for_each_transition_and_undefined_event() {
    let worked = work(EXAMPLE).unwrap();
    assert_eq!(["transitions", "pairs", "undefined"].map(|name| worked.figures[name].clone()), [4, 6, 8]);
    assert_eq!((worked.goals.len(), worked.cases.len()), (12, 12));
    let case = worked.cases.iter().find(|case| case.title == "Not allowed in locked: Push the door").unwrap();
    assert_eq!(case.steps[0].0, "Turn the key left");
    assert_eq!(case.steps[1].1, "The door stays shut and the lamp stays red\nThe state is “locked”.");
}

#[test]
fn a_condition_with_no_alternative_is_warned_of() {
    let model = "draft -> live: Approve [is editor]\notherwise: skip";
    let warning = |model: &str| work(model).unwrap().remarks.into_iter().find(|remark| remark.warns);
    let text = warning(model).unwrap().text;
    assert!(text.starts_with("Line 1: No case tries “Approve” in “draft” when “is editor” does not hold."));
    assert!(warning(&format!("{model}\ndraft -> draft: approve [is not editor]")).is_none());
}

#[test]
fn cases_survive_moved_lines_and_a_new_state() {
    let lines = EXAMPLE.lines().rev().chain(["OPEN->jammed :Kick/It sticks"]);
    let changed = work(&lines.collect::<Vec<_>>().join("\r\n")).unwrap().cases;
    for case in work(EXAMPLE).unwrap().cases {
        let kept = changed.iter().find(|other| other.identity == case.identity).unwrap();
        assert_eq!((&kept.title, &kept.text, &kept.steps), (&case.title, &case.text, &case.steps));
    }
}

#[test]
fn what_is_unsaid_ambiguous_or_too_large_gives_no_cases() {
    assert!(obstacle_of("a -> b: go").starts_with("The model does not say what “go” does in “b”"));
    assert!(obstacle_of("a -> b: go\na -> c: GO [late]").starts_with("Lines 1 and 2 both"));
    let loops: String = (0..40).map(|event| format!("a -> a: e{event}\n")).collect();
    assert!(obstacle_of(&format!("{loops}cover: pairs")).starts_with("This comes to 1600 cases"));
}

#[test]
fn conditions_tell_transitions_apart_and_unreachable_states_are_reported() {
    let model = "a -> b: Open /x [early] / Yes\na -> c: Open /x [late] / No\nz -> a: Wake\notherwise: skip";
    let worked = work(model).unwrap();
    assert_eq!(worked.goals, ["a → b: Open /x [early]", "a → c: Open /x [late]"]);
    assert!(worked.cases.len() == 2 && worked.remarks[1].warns && worked.remarks[1].text.contains("“z”"));
}

#[test]
fn faults_name_their_line() {
    let lines = ["a -> b", "-> b: go", "a -> b -> c: go", "a -> b: / x", "A->B: Go", "start: z", "start: b"];
    for line in lines.into_iter().chain(["cover: most", "otherwise in z: No", "otherwise:", "a b"]) {
        let refusal = work(&format!("a -> b: go\n{line}")).unwrap_err().to_string();
        assert!(refusal.starts_with("model: Line 2: "), "{line}: {refusal}");
    }
    assert!(work("").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn running_the_cases_meets_just_what_they_claim_and_all_that_can_be_met(
        table in prop::collection::btree_map((0..4, 0..3), 0..4, 1..9),
        cover in prop::sample::select(&["states", "transitions", "pairs"][..]),
    ) {
        let lines: String = table.iter().map(|((from, event), to)| format!("{from} -> {to}: {event}\n")).collect();
        let worked = work(&format!("{lines}cover: {cover}\notherwise: Refused")).unwrap();
        let start = table.keys().next().unwrap().0;
        // All that a run of events meets, and the state that it ends in.
        let run = |events: &[i32]| {
            let (mut state, mut last, mut met) = (start, None, BTreeSet::from([format!("Reach {start}")]));
            for &event in events {
                let Some(&to) = table.get(&(state, event)) else {
                    met.insert(format!("Not allowed in {state}: {event}"));
                    break;
                };
                met.extend([format!("Reach {to}"), format!("{state} → {to}: {event}")]);
                met.extend(last.map(|(from, first)| format!("{from} → {state} → {to}: {first}, then {event}")));
                (last, state) = (Some((state, event)), to);
            }
            (met, state)
        };
        let mut covered = BTreeSet::new();
        for case in &worked.cases {
            let (met, state) = run(&case.steps.iter().map(|step| step.0.parse().unwrap()).collect::<Vec<_>>());
            let ending = format!("“{state}”.");
            prop_assert!(case.steps.last().unwrap().1.ends_with(&ending));
            let claimed: Vec<_> = (0..worked.goals.len()).filter(|&goal| met.contains(&worked.goals[goal])).collect();
            prop_assert_eq!(&case.covers[0], &claimed);
            covered.extend(met);
        }
        prop_assert!(worked.goals.iter().all(|goal| covered.contains(goal)));
        prop_assert_eq!(worked.cases.iter().map(|case| &case.identity).collect::<BTreeSet<_>>().len(), worked.cases.len());

        // Five events reach every pair of transitions among four states.
        let events: Vec<i32> = table.keys().map(|key| key.1).collect::<BTreeSet<_>>().into_iter().collect();
        let count = events.len();
        for code in 0..count.pow(5) {
            for item in run(&[0, 1, 2, 3, 4].map(|place| events[code / count.pow(place) % count])).0 {
                let wanted = cover == "pairs" || !item.contains("then") && (cover != "states" || !item.contains('→'));
                prop_assert!(!wanted || covered.contains(&item), "{}", item);
            }
        }
    }
}
