use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::methods::testing::assert_refused;

const RESULTS: &str = "if valid: ok\nif invalid: no\n";

fn values(model: &str) -> Vec<String> {
    let worked = work(&format!("{RESULTS}{model}")).unwrap();
    worked.tables[0].rows.iter().map(|row| row[3].clone()).collect()
}

#[test]
fn the_example_gives_cases_with_the_models_results() {
    let worked = work(EXAMPLE).unwrap();
    assert_eq!((worked.cases.len(), worked.obstacle), (18, None));
    assert_eq!(worked.cases[0].steps[0].1, "The booking is confirmed\nThe child's fare is charged");
    let heavy = worked.cases.iter().find(|case| case.title == "Invalid: Luggage in kg 23.1 (23.1 or more)");
    assert_eq!(heavy.unwrap().steps[0].1, "The form says that the luggage is too heavy");
    assert_eq!(worked.cases.iter().flat_map(|case| &case.covers[0]).unique().count(), worked.goals.len());
}

#[test]
fn results_on_valid_classes_of_several_inputs_are_warned_of() {
    let warning = |model: &str| work(model).unwrap().remarks.into_iter().find(|remark| remark.warns);
    let text = warning("Age: integer 0 to 17 -> Refused\nPlan: set\ngold -> Accepted").unwrap().text;
    assert!(text.contains("“Age”, “Plan”") && text.contains("decision table"));
    assert!(warning(EXAMPLE).is_none());
}

#[test]
fn each_kind_has_its_own_neighbours() {
    assert_eq!(values("A: decimal 0.1 to 0.30"), ["0.10, 0.11, 0.29, 0.30", "0.09", "0.31"]);
    assert_eq!(values("A: DATE\r\n2032-03-01 or later"), ["2032-03-01, 2032-03-02", "2032-02-29"]);
    assert_eq!(values("A: date 9999-12-31"), ["9999-12-31", "9999-12-30"]);
    assert_eq!(values("A: length 0 to 1"), ["0 characters, 1 character", "2 characters"]);
    assert_eq!(values("A: integer\nstep: 5\n10..30\ncover: classes"), ["20", "-245", "285"]);
    assert_eq!(values("A: set p, q"), ["p", "q", "anything but p, q"]);
    assert_eq!(values("A: text\nmust be a sum: valid 1,5, invalid \"\""), ["“1,5”", "left empty"]);
}

#[test]
fn moving_one_end_leaves_most_cases_as_they_were() {
    let model = format!("{EXAMPLE}random: 1");
    let (before, after) =
        (work(&model).unwrap().cases, work(&model.replace("10-31", "11-30")).unwrap().cases);
    let same = before
        .iter()
        .filter(|old| after.iter().any(|new| (&new.identity, &new.steps) == (&old.identity, &old.steps)));
    assert!(same.count() >= before.len() - 5);
    assert_ne!(work(&format!("{model}\nseed: 2")).unwrap().cases, before);
}

#[test]
fn a_missing_result_is_an_obstacle() {
    for (model, cause) in [("A: integer 1 to 5", "if valid"), ("A: integer 1 to 5 -> ok", "if invalid")] {
        let worked = work(model).unwrap();
        assert!(
            worked.cases.is_empty() && !worked.tables.is_empty() && worked.obstacle.unwrap().contains(cause)
        );
    }
}

#[test]
fn faults_name_the_line() {
    for (model, cause) in [
        ("A: integer\n1 to 5\n5 to 9", "3: This overlaps"),
        ("A: integer\n5 to 1", "2: Put the lower"),
        ("A: decimal\n1 to 5", "1: Write the ends"),
        ("A: date\n2031-02-29", "2: “2031-02-29” is not a date"),
        ("A: set p\nB: number", "2: Start an input"),
        ("A: set p\ninvalid: p", "2: “p” repeats"),
        ("A: integer 1 to 9\ninvalid: 5", "2: “5” is in a valid range"),
        ("A: length 2 to 3\nmust be odd: valid 11, invalid 2", "2: Give “2”"),
    ] {
        assert_refused(work(model), &format!("model: Line {cause}"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, cases: 100, ..Default::default() })]

    #[test]
    fn every_boundary_is_tried_and_no_case_has_two_faults(shapes in vec(vec((1..5, 0..6), 1..4), 1..4), random in 0..3) {
        let (mut model, mut inputs) = (format!("if invalid: no\nrandom: {random}\n"), vec![]);
        for (input, shape) in shapes.iter().enumerate() {
            let ranges = shape.iter().scan(-6, |end: &mut i32, (gap, width)| {
                *end += gap + width;
                Some(*end - width..=*end)
            }).collect_vec();
            let lines = ranges.iter().map(|range| format!("{} to {} -> {input} in {range:?}\n", range.start(), range.end()));
            model += &format!("I{input}: integer\n{}", lines.rev().join(""));
            inputs.push(ranges);
        }
        let worked = work(&model).unwrap();
        let (mut tried, mut valid_cases) = (vec![BTreeSet::new(); inputs.len()], 0);
        for case in &worked.cases {
            let row: Vec<i32> = case.steps[0].0.lines().skip(1).map(|line| line[4..].parse().unwrap()).collect();
            let homes = inputs.iter().zip(&row).map(|(ranges, value)| ranges.iter().find(|it| it.contains(value))).collect_vec();
            let faults = homes.iter().positions(Option::is_none).collect_vec();
            prop_assert!(faults.len() <= 1);
            let results = homes.iter().flatten().enumerate().map(|(input, range)| format!("{input} in {range:?}")).join("\n");
            prop_assert_eq!(&case.steps[0].1, if faults.is_empty() { &results } else { "no" });
            valid_cases += usize::from(faults.is_empty());
            let counted = if faults.is_empty() { (0..row.len()).collect() } else { faults };
            for &input in &counted {
                tried[input].insert(row[input]);
            }
            for goal in case.covers[0].iter().map(|&goal| &worked.goals[goal]) {
                let (input, words) = (goal[1..2].parse::<usize>().unwrap(), goal.split(' ').skip(3).collect_vec());
                let number = |word: &str| word.parse::<i32>().unwrap();
                let range = match words[..] {
                    [max, "or", "less"] => i32::MIN..=number(max),
                    [min, "or", "more"] => number(min)..=i32::MAX,
                    _ => number(words[0])..=number(words[words.len() - 1]),
                };
                prop_assert!(counted.contains(&input) && range.contains(&row[input]));
            }
        }
        let mut most = 0;
        for (ranges, tried) in inputs.iter().zip(&tried) {
            let ends = ranges.iter().flat_map(|range| [*range.start(), *range.end()]);
            prop_assert!(ends.flat_map(|end| end - 1..=end + 1).all(|value| tried.contains(&value)));
            most = most.max(tried.iter().filter(|value| ranges.iter().any(|range| range.contains(value))).count());
        }
        prop_assert_eq!(valid_cases, most);
        prop_assert!(worked.cases.iter().map(|case| &case.identity).all_unique());
        prop_assert_eq!(worked.cases.iter().flat_map(|case| &case.covers[0]).unique().count(), worked.goals.len());
        prop_assert_eq!(work(&model).unwrap().cases, worked.cases);
    }
}
