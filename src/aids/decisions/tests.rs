use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::methods::testing::assert_refused;

#[test]
fn the_example_is_sound_and_has_a_case_for_each_rule() {
    let worked = work(EXAMPLE).unwrap();
    assert!(worked.remarks.iter().all(|remark| !remark.warns));
    assert_eq!((worked.cases.len(), &worked.figures["combinations"]), (5, &10.into()));
    let case = &worked.cases[2];
    assert_eq!(case.title, "Customer: member, Abroad: yes → Delivery: 12.00");
    let action = "Go to the checkout, with:\nCustomer: member\nOrder over 50: no\nAbroad: yes";
    assert_eq!(case.steps, [(action.into(), "Delivery: 12.00".into())]);
}

#[test]
fn dont_cares_do_not_hide_the_condition_under_test() {
    let worked =
        work("A | B | C | then\nn | - | - | stop\ny | n | - | stop\ny | y | n | stop\ny | y | y | go")
            .unwrap();
    assert!(worked.cases[0].steps[0].0.ends_with("A: no\nB: yes\nC: yes"));
    assert!(worked.cases[1].steps[0].0.ends_with("A: yes\nB: no\nC: yes"));
}

#[test]
fn values_that_look_like_ranges_are_not_called_complete() {
    let remarks = |value| work(&format!("Age | then\n{value} | go\nother | stop")).unwrap().remarks;
    for value in ["<18", ">= 70", "1-5", "1 to 5 kg", "65+", "Under 18"] {
        let remarks = remarks(value);
        assert!(!remarks[0].text.contains("complete") && remarks[1].text.contains("only names"), "{value}");
    }
    for value in ["18", "-5", "2030-04-01", "A-4", "over the counter"] {
        assert!(remarks(value)[0].text.contains("complete"), "{value}");
    }
}

#[test]
fn what_surrounds_a_pasted_table_changes_no_case() {
    let clean = "A | then Go | Stop\ny | x |\nn | | x";
    for model in [
        &format!("Our rules, 2030\n{clean}"),
        &format!("```text\n{clean}\n```"),
        "Our rules\t\t\nA\tthen Go\tStop\ny\tY\tN\nn\tno\tyes",
        "#\tA\tthen Go\tStop\n1\ty\tx\n# 9\ty\t\tx\n2\tn\t\tx",
        "Our rules\nConditions\tR1\tR2\nA\ty\tn\nActions\t\t\nGo\tx\nStop\t\tx",
        "\tR1\tR2\nConditions\nA\ty\tn\nActions\nGo\tY\tN\nStop\tN\tY",
        "Conditions | 1 | 2\nA | y | n\nActions | 1 | 2\nGo | x |\nStop | | x",
    ] {
        assert_eq!(work(model).unwrap().cases, work(clean).unwrap().cases, "{model}");
    }
    for model in ["# of items\tthen Go\n1\tx", "# of items\t1\nthen Go\tx"] {
        assert_eq!(work(model).unwrap().cases[0].title, "# of items: 1 → Go");
    }
    assert_eq!(work("A | then Go\ny | no\nn | later").unwrap().cases[0].steps[0].1, "Go: no");
}

#[test]
fn a_paste_that_cannot_be_read_is_told_why() {
    for (model, cause) in [
        ("A,then Go\ny,x", "Line 1: Separate the cells"),
        ("A;then Go\ny;x", "Line 1: Separate the cells"),
        ("# items\tthen Go\n1\tx", "Line 1: This starts with “#”"),
        ("Our rules\t2030\nA\tthen Go\ny\tx", "Line 2, cell 2: The headings must"),
        ("Conditions\tA\ty\nActions\tGo\tx", "Line 2, cell 1: “Actions”"),
    ] {
        assert_refused(work(model), &format!("model: {cause}"));
    }
    let remarks = work("A\ty\tn\n# items\t1\t2\nthen\tgo\tstop").unwrap().remarks;
    assert!(remarks[1].warns && remarks[1].text.ends_with("line 2."));
}

#[test]
fn every_layout_gives_the_same_cases() {
    let typed = work("A | B | then Go | Stop\ny | - | x |\nn | 1,000 | | x\nn | 5 | x |").unwrap().cases;
    for model in [
        "| A | B | then Go | Stop |\n|---|:-:|---|---|\n| Y | | X | |\n| N | 1,000 | | X |\n| N | 5 | X | |",
        "Rule\tA\tB\tTHEN Go\tStop\r\n1\ttrue\t\tx\t\r\n\r\n2\tfalse\t1,000\t\tx\r\n3\tno\t5\tx",
        "\tR1\tR2\tR3\nA\ty\tn\tn\nB\t-\t1,000\t5\nthen\nGo\tx\t\tx\nStop\t\tx",
    ] {
        assert_eq!(work(model).unwrap().cases, typed);
    }
}

#[test]
fn a_gap_warns_and_a_contradiction_or_a_missing_action_is_an_obstacle() {
    let gap = work("A | B | then\ny | y | go\ny | n | stop").unwrap();
    assert_eq!((gap.cases.len(), gap.remarks[1].warns), (2, true));
    assert_eq!(gap.tables[0].rows, [["1", "no", "-", "No rule"]]);
    for (rules, cause) in
        [("y | go\n- | stop", "line 2 and line 3"), ("y |", "line 2"), ("y | impossible", "No rule")]
    {
        let worked = work(&format!("A | then\n{rules}")).unwrap();
        assert!(worked.cases.is_empty() && worked.obstacle.unwrap().contains(cause));
    }
}

#[test]
fn mcdc_names_the_conditions_that_it_cannot_show() {
    let worked = work("cover: MC/DC\nA | B | then\ny | y, n | go\nn | - | stop").unwrap();
    assert_eq!((worked.cases.len(), worked.tables[1].rows.len()), (2, 1));
    assert!(worked.remarks.iter().any(|remark| remark.warns && remark.text.starts_with("“B” cannot")));
}

#[test]
fn faults_point_at_the_cell() {
    assert_refused(work("values B: p, q\nA | B | then\ny | r | go"), "model: Line 3, cell 2: “r”");
    assert_refused(work("A | a | then\ny | y | go"), "model: Line 1, cell 2");
    assert_refused(work("A | B | then\ny | go"), "model: Line 2: The first row has 3");
    assert_refused(work("A | B\ny | go"), "model: Line 1: Start");
    assert_refused(work(""), "model: Write a table");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default() })]

    #[test]
    fn cases_obey_the_table_and_try_every_rule_that_can_apply(rules in vec(("[pq-]{3}", 0..3usize), 1..5)) {
        let actions = ["go", "stop", "impossible"];
        let rows = rules.iter().map(|(when, then)| format!("{}|{}", when.chars().join("|"), actions[*then]));
        let head = "values A: p, q\nvalues B: p, q\nvalues C: p, q\nA|B|C|then\n";
        let worked = work(&format!("{head}{}", rows.clone().join("\n"))).unwrap();
        let fits = |when: &str, row: &[char]| when.chars().zip(row).all(|(cell, value)| cell == '-' || cell == *value);
        let said = |row: &[char]| rules.iter().filter(|it| fits(&it.0, row)).map(|it| it.1).unique().collect_vec();
        let all = (0..3).map(|_| ['p', 'q']).multi_cartesian_product();
        let permitted = all.filter(|row| !said(row).contains(&2)).collect_vec();
        let live = rules.iter().map(|it| &it.0).filter(|it| permitted.iter().any(|row| fits(it, row))).unique().collect_vec();
        prop_assert_eq!(worked.obstacle.is_some(), live.is_empty() || permitted.iter().any(|row| said(row).len() > 1));
        prop_assert_eq!(worked.cases.len(), if worked.obstacle.is_some() { 0 } else { live.len() });
        for (index, case) in worked.cases.iter().enumerate() {
            let row = case.steps[0].0.lines().skip(1).map(|line| line.chars().next_back().unwrap()).collect_vec();
            prop_assert_eq!(said(&row).iter().map(|&it| actions[it]).join("?"), &*case.steps[0].1);
            prop_assert_eq!(&case.covers[0], &live.iter().positions(|when| fits(when, &row)).collect_vec());
            prop_assert!(case.covers[0].contains(&index));
            let shown = |row: &[char]| live[index].chars().positions(|cell| cell != '-').filter(|&at| {
                let mut other = row.to_vec();
                other[at] = if row[at] == 'p' { 'q' } else { 'p' };
                permitted.contains(&other) && !said(&other).is_empty() && said(&other) != said(row)
            }).count();
            prop_assert_eq!(Some(shown(&row)), permitted.iter().filter(|it| fits(live[index], it)).map(|it| shown(it)).max());
        }
        let moved = work(&format!("{head}{}", rows.rev().join("\n"))).unwrap();
        let texts = |of: Worked| of.cases.into_iter().map(|it| (it.identity, it.title, it.steps)).sorted().collect_vec();
        prop_assert_eq!(texts(moved), texts(worked));
    }
}
