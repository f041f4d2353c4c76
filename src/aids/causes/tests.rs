use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::methods::testing::assert_refused;

const HEAD: &str = "cause a\ncause b\neffect x: X\n";

#[test]
fn the_example_gives_cases_and_a_diagram() {
    let worked = work(EXAMPLE).unwrap();
    assert!(worked.remarks.iter().all(|remark| !remark.warns));
    assert_eq!((worked.figures["combinations"].as_u64(), worked.obstacle), (Some(12), None));
    assert!(
        worked.cases.len() == 7 && worked.diagram.unwrap().edges.contains(&(4, 8, "not, and, or".into()))
    );
}

#[test]
fn dont_cares_do_not_hide_the_cause_under_test() {
    let worked = work(&format!("{HEAD}cause c\nx = a and b and c\notherwise: O")).unwrap();
    let absent = |step: &str| step.lines().filter_map(|line| line.strip_suffix(": no")).join("");
    assert_eq!(
        worked.cases.iter().map(|case| absent(&case.steps[0].0)).sorted().collect_vec(),
        ["", "a", "b", "c"]
    );
}

#[test]
fn a_cause_that_makes_no_difference_is_a_dont_care() {
    let worked = work(&format!("{HEAD}cause c\nX = b AND NOT c or c and not b\notherwise: O")).unwrap();
    assert_eq!(worked.tables[0].rows.iter().map(|row| &row[1]).collect_vec(), ["-"; 4]);
}

#[test]
fn combinations_past_the_first_64_are_evaluated() {
    let causes = (0..8).map(|name| format!("cause c{name}\n")).join("");
    let worked = work(&format!("{causes}effect x: X\nx = c0 and not c7\notherwise: O")).unwrap();
    assert!(worked.cases.len() == 3 && worked.cases.iter().any(|case| case.title == "c0: yes, c7: no → X"));
}

#[test]
fn an_outcome_that_is_not_stated_is_an_obstacle() {
    let worked = work(&format!("{HEAD}x = a or b")).unwrap();
    assert!(worked.cases.is_empty() && worked.obstacle.unwrap().contains("a: no, b: no"));
    let worked = work(&format!("{HEAD}x = a\nexactly one: a, b\na requires b\nb requires a")).unwrap();
    assert!(worked.obstacle.unwrap().contains("permit no combination"));
}

#[test]
fn faults_name_the_line() {
    for (rest, cause) in [
        ("x = a and", "4: Add a name"),
        ("x = a b", "4: Put “and”"),
        ("x = c", "4: Nothing is named “c”"),
        ("x = y\ny = not y", "5: “y” depends on itself"),
        ("x = a\na masks x", "5: “a” cannot"),
        ("", "3: Say when"),
        (&format!("x = {}", "(".repeat(9_000)), "4: Nest"),
    ] {
        assert_refused(work(&format!("{HEAD}{rest}")), &format!("model: Line {cause}"));
    }
}

/// Each with its truth in the 16 combinations of four causes.
fn expressions() -> impl Strategy<Value = (String, u16)> {
    let cause = (0..4usize).prop_map(|at| (format!("c{at}"), [0xaaaa, 0xcccc, 0xf0f0, 0xff00][at]));
    cause.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, 0..3u8).prop_map(
            |((a, x), (b, y), kind): ((String, u16), (String, u16), u8)| match kind {
                0 => (format!("({a} and {b})"), x & y),
                1 => (format!("({a} or {b})"), x | y),
                _ => (format!("not {a}"), !x),
            },
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default() })]

    #[test]
    fn cases_obey_the_graph_and_cover_what_they_claim(
        (x, xs) in expressions(), (y, ys) in expressions(), kind in 0..4usize, masks: bool, mcdc: bool,
    ) {
        let constraint = ["exclusive: c0, c1, c2", "inclusive: c0, c1, c2", "exactly one: c0, c1, c2", "c0 requires c1"];
        let worked = work(&format!(
            "cause c0\ncause c1\ncause c2\ncause c3\neffect x: X\neffect y: Y\nx = z\nz = {x}\ny = {y}\n\
             otherwise: O\n{}\n{}\ncover: {}",
            constraint[kind], if masks { "x masks y" } else { "" }, if mcdc { "conditions" } else { "rules" },
        )).unwrap();
        let outcome = |row: usize| {
            let (held, x, y) = ((row & 7).count_ones(), xs >> row & 1 == 1, ys >> row & 1 == 1);
            let permitted = [held <= 1, held >= 1, held == 1, row & 3 != 1][kind];
            permitted.then_some(["O", "X", "Y", "X\nY"][usize::from(x) + 2 * usize::from(y && !(masks && x))])
        };
        let mut tried = vec![];
        for case in &worked.cases {
            let row = case.steps[0].0.lines().skip(1).positions(|line| line.ends_with("yes")).map(|at| 1 << at).sum();
            prop_assert_eq!(outcome(row), Some(&*case.steps[0].1));
            tried.push(row);
        }
        prop_assert!(worked.cases.iter().map(|case| &case.identity).all_unique());
        prop_assert_eq!(worked.cases.iter().flat_map(|case| &case.covers[0]).unique().count(), worked.goals.len());
        let all = (0..16).filter(|&row| outcome(row).is_some()).collect_vec();
        if mcdc {
            for cause in 0..4 {
                let shows = |rows: &[usize]| {
                    rows.iter().any(|&row| rows.contains(&(row ^ 1 << cause)) && outcome(row) != outcome(row ^ 1 << cause))
                };
                prop_assert_eq!(shows(&tried), shows(&all));
                let warned = worked.remarks.iter().any(|it| it.text.starts_with(&format!("“c{cause}” cannot")));
                prop_assert_eq!(warned, !shows(&all));
            }
            let seen = |rows: &[usize]| rows.iter().flat_map(|&row| outcome(row).unwrap().lines()).unique().count();
            prop_assert_eq!(seen(&tried), seen(&all));
        } else {
            for row in all {
                let fits = |rule: &&Vec<String>| (0..4).all(|at| rule[at + 1] != ["yes", "no"][row >> at & 1]);
                let said = worked.tables[0].rows.iter().filter(fits).map(|rule| rule[5].replace("; ", "\n"));
                prop_assert_eq!(said.collect_vec(), [outcome(row).unwrap()]);
            }
        }
    }
}
