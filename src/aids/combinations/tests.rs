use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::methods::covering::{Row, every_row, subsets};

const STEP: &str = "# do: Go\n# expect: Done\n";

fn obstacle(model: &str) -> String {
    let worked = work(model).unwrap();
    assert!(worked.cases.is_empty());
    worked.obstacle.unwrap()
}

#[test]
fn the_example_gives_a_case_for_valid_rows_and_one_for_refused_rows() {
    let worked = work(EXAMPLE).unwrap();
    assert!(worked.remarks.iter().all(|remark| !remark.warns), "{:?}", worked.remarks);
    let [valid, refused] = &worked.cases[..] else { panic!("{:?}", worked.obstacle) };
    assert_eq!(valid.data[0], ["Combination", "Customer", "Country", "Delivery", "Payment", "Items", "$Fee"]);
    assert!(valid.data[1..].iter().all(|row| (row[3] == "express") == (row[6] == "12")));
    assert!(valid.data.iter().any(|row| row[2] == "Austria"));
    assert!(refused.data[1..].iter().all(|row| row[5] == "0" || row[5] == "100"));
    assert!(refused.steps[1].1.starts_with("No order") && valid.steps[1].1.starts_with("The order"));
    assert_eq!(work(&EXAMPLE.replace('\n', "\r\n")).unwrap().cases, worked.cases);
}

#[test]
fn a_comment_that_only_looks_like_a_setting_is_warned_of() {
    for comment in ["seed: see file", "strength: high", "expect: trouble", "refused: by Ann"] {
        let worked = work(&format!("A: 1, 2\n# {comment}")).unwrap();
        assert_eq!(worked.figures["rows"], 2);
        assert!(
            worked
                .remarks
                .iter()
                .any(|it| it.warns && it.text.starts_with("Line 2") && it.text.ends_with("comment."))
        );
    }
}

#[test]
fn constraints_allow_what_they_say() {
    for (constraint, allowed) in [
        ("[n] > 9;", "10 / Ab,10 / b"),
        ("[N] in {2.0, 3} and [t] like \"a?\";", "2 / Ab"),
        ("[N] = 2 OR [N] = 10 AND [T] >= \"B\";", "2 / Ab,2 / b,10 / b"),
        ("NOT [N] = 2 AND NOT ([T] LIKE \"*a*\");", "10 / b"),
        ("IF [N] <> 2\nTHEN [T] = \"ab\"\nELSE [T] NOT IN {\"ab\"};", "2 / b,10 / Ab"),
    ] {
        assert_eq!(
            work(&format!("N: 2, 10\nT: Ab, b\n{constraint}")).unwrap().environments.join(","),
            allowed
        );
    }
    assert_eq!(
        work("A: 9, 10\nB: <a>, 11\n[A] < [B];").unwrap().environments,
        ["9 / 10", "9 / 11", "10 / 11"]
    );
}

#[test]
fn a_heavy_value_gets_the_free_cells() {
    let worked = work("# strength: 1\nA: 1, 2, 3, 4, 5, 6\nB: x, y (5), z").unwrap();
    assert_eq!(worked.tables[0].rows.iter().filter(|row| row[1] == "y").count(), 4);
}

#[test]
fn names_are_short_and_distinct_whatever_the_letter_case() {
    assert_eq!(work("A: x, X, x (a),").unwrap().environments, ["x", "X (2)", "x (a)", "(empty)"]);
    let long = work(&format!("A: {0}\nB: 1, 2\nC: {0}", "é".repeat(150))).unwrap().environments;
    assert!(long[0] != long[1] && long[0].chars().count() <= 200);
}

#[test]
fn a_large_array_is_split_between_cases() {
    let values = (0..33).map(|value| value.to_string()).collect::<Vec<_>>().join(",");
    let cases = work(&format!("A: {values}\nB: <A>\n{STEP}")).unwrap().cases;
    assert_eq!(cases.iter().map(|case| case.covers.len()).collect::<Vec<_>>(), [1_000, 89]);
}

#[test]
fn an_obstacle_says_what_is_missing() {
    assert!(obstacle("A: 1, 2").contains("# do:"));
    assert!(obstacle("A: 1, 2\n# do: Go").starts_with("Line 2: Say what should happen"));
    assert!(obstacle(&format!("A: 1, ~2\n{STEP}")).contains("# refused:"));
    assert!(obstacle("A: 1, 2\n[A] > 1;\n[A] < 2;\n[A] > 0;").starts_with("Line 3: With this constraint"));
    let open = "A: 1, ~2\n$R: y, n\n# do: Go\n# expect: {$R}\nIF [A] = 1 THEN [$R] = \"y\"";
    assert!(obstacle(&format!("{open};")).contains("“$R” exactly one value for “2”"));
    assert_eq!(work(&format!("{open} ELSE [$R] = \"n\";")).unwrap().cases[0].data[2], ["2", "2", "n"]);
}

#[test]
fn slips_are_warned_of() {
    let remarks = work("A: x, y, y\n[A] = \"x\" OR [A] = \"z\";\n# do: {B}").unwrap().remarks;
    for slip in ["twice", "is “z”", "no parameter “B”", "No step names “A”", "never let “A” be “y”"]
    {
        assert!(remarks.iter().any(|remark| remark.warns && remark.text.contains(slip)), "{slip}");
    }
}

#[test]
fn faults_name_their_line() {
    for (line, cause) in [
        ("a: 3", "There is already"),
        ("B 1, 2", "Write a parameter"),
        ("B: ~1", "Add a valid value"),
        ("B @ 3: 1", "A parameter cannot have its own"),
        ("{ A } @ 1", "Sub-models"),
        ("[B] = 1;", "There is no parameter"),
        ("[A] = 1", "End the constraint"),
        ("[A] = x;", "A value must be"),
        ("[A] = \"x;", "Close the quotes"),
        ("[A] < \"x\";", "< cannot compare"),
        ("IF [A] = 1;", "Follow the condition"),
        ("# strength: 2", "The strength must be"),
        (&"(".repeat(10_000), "Brackets and NOT"),
    ] {
        let refusal = work(&format!("A: 1, 2\n{line}")).unwrap_err().to_string();
        assert!(refusal.starts_with(&format!("model: Line 2: {cause}")), "{refusal}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default()
    })]

    /// The value 2 is invalid.
    #[test]
    fn goals_are_the_allowed_tuples_and_rows_cover_what_they_claim(
        sizes in vec(1..4usize, 4),
        rules in vec((0..4usize, 0..3usize, 0..4usize, 0..4usize), 0..3),
        strength in 1..5usize,
    ) {
        let mut model = format!("# strength: {strength}\n{STEP}# refused: No\n");
        model.extend(sizes.iter().enumerate().map(|(name, &size)| format!("{name}: {}\n", ["0", "1", "~2"][..size].join(","))));
        model.extend(rules.iter().map(|(a, value, b, c)| format!("IF [{a}] = {value} THEN [{b}] < [{c}];\n")));
        let invalid = |row: &[usize]| row.iter().filter(|&&value| value == 2).count();
        let is_legal = |row: &Row| invalid(row) < 2 && rules.iter().all(|&(a, value, b, c)| row[a] != value || row[b] < row[c]);
        let tuples = |row: Row| -> BTreeSet<String> {
            let sets = subsets(4, strength).filter(|set| invalid(&row) == 0 || set.iter().any(|&name| row[name] == 2));
            sets.map(|set| set.iter().map(|&name| format!("{name} = {}", row[name])).collect::<Vec<_>>().join(", ")).collect()
        };
        let allowed: BTreeSet<String> = every_row(&sizes).filter(is_legal).flat_map(tuples).collect();
        let (worked, mut covered) = (work(&model).unwrap(), BTreeSet::new());
        for (cells, covers) in worked.cases.iter().flat_map(|case| case.data[1..].iter().zip(&case.covers)) {
            let row: Row = cells[1..].iter().map(|cell| cell.parse().unwrap()).collect();
            let claimed: BTreeSet<String> = covers.iter().map(|&goal| worked.goals[goal].clone()).collect();
            prop_assert!(is_legal(&row));
            prop_assert_eq!(&claimed, &tuples(row));
            covered.extend(claimed);
        }
        prop_assert_eq!(worked.goals.len(), allowed.len());
        prop_assert_eq!(covered, allowed);
    }
}
