use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn the_example_is_integrated_from_the_top() {
    let worked = work(EXAMPLE).unwrap();
    assert_eq!(
        worked.remarks[0].text,
        "5 modules in 3 stages. Top-down needs 3 stubs, and bottom-up 3 drivers."
    );
    let cluster = &worked.cases[1];
    assert_eq!(cluster.title, "Integrate Fines, Loans, top-down");
    assert_eq!(
        cluster.text,
        "Already integrated: Desk.\nAdd the real: Fines, Loans.\nStubs for: Catalogue, Mail service."
    );
    assert_eq!(
        cluster.steps[0],
        ("Make Desk call Loans: lend a book".into(), "The loan is due in 21 days".into())
    );
}

#[test]
fn bottom_up_cases_use_drivers() {
    let worked = work("Order = Bottom-Up; app -> store; spare").unwrap();
    assert_eq!(worked.cases[0].steps[0].0, "Make the driver for app call store");
    assert_eq!((worked.cases.len(), worked.remarks.iter().filter(|remark| remark.warns).count()), (2, 2));
}

#[test]
fn renumbered_nodes_give_the_same_cases() {
    let first = work("n1 [label=main] n2 [label=read] n3 [label=write] n1 -> n2 n1 -> n3").unwrap();
    let second = work("n1 [label=write] n2 [label=read] n3 [label=main] n3 -> {n1 n2} n3 -> n1").unwrap();
    assert_eq!(first.cases, second.cases);
}

#[test]
fn an_unknown_order_is_refused_and_a_vast_graph_has_no_cases() {
    assert!(
        work("a -> b\norder=sideways").unwrap_err().to_string().starts_with("model: Line 2: Write order")
    );
    let chain = work(&Vec::from_iter((0..=CASE_LIMIT).map(|module| module.to_string())).join("->")).unwrap();
    assert!(chain.obstacle.is_some() && chain.cases.is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_call_is_checked_once_with_both_ends_real(
        calls in prop::collection::btree_set((0..7u8, 0..7u8), 1..12),
        top_down: bool,
    ) {
        let arrows = String::from_iter(calls.iter().map(|(from, to)| format!("{from} -> {to}\n")));
        let worked = work(&format!("order={} {arrows}", if top_down { "topdown" } else { "bottomup" })).unwrap();
        let (mut real, mut checked) = (BTreeSet::new(), vec![]);
        for case in &worked.cases {
            let added = BTreeSet::from_iter(case.title.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0'));
            prop_assert!(real.is_disjoint(&added));
            real.extend(added.iter().copied());
            let (mut actions, mut goals) = (BTreeSet::new(), BTreeSet::new());
            for (from, to) in calls.iter().filter(|(from, to)| added.contains(from) || added.contains(to)) {
                let real_end = if top_down { from } else { to };
                prop_assert!(real.contains(real_end));
                actions.insert(match (real.contains(from), real.contains(to)) {
                    (true, true) => {
                        goals.insert(format!("{from} → {to}"));
                        format!("Make {from} call {to}")
                    }
                    (true, false) => format!("Make {from} call the stub for {to}"),
                    (false, _) => format!("Make the driver for {from} call {to}"),
                });
            }
            prop_assert_eq!(actions, case.steps.iter().map(|step| step.0.clone()).collect());
            prop_assert_eq!(goals, case.covers[0].iter().map(|&goal| worked.goals[goal].clone()).collect());
            checked.extend(case.covers[0].iter().copied());
        }
        checked.sort_unstable();
        prop_assert_eq!(checked, Vec::from_iter(0..calls.len()));
    }
}
