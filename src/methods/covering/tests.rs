use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use serde_json::{Value, json};

use super::*;
use crate::methods::testing::assert_refused;

fn ask(input: Value) -> Result<CoveringAnswer> {
    cover(&serde_json::from_value(input).unwrap())
}

fn rows(sizes: &[usize], strength: usize, rules: Vec<Rule>) -> Vec<Row> {
    let weights = sizes.iter().map(|&size| vec![1; size]).collect();
    Model { strength, weights, rules, seed: 0 }.rows(&Effort::default(), 1).unwrap()
}

fn held(rows: &[Row], strength: usize) -> BTreeSet<Vec<Cell>> {
    let of = |row: &Row| -> Vec<Vec<Cell>> {
        subsets(row.len(), strength)
            .map(|set| set.iter().map(|&place| (place, row[place])).collect())
            .collect()
    };
    rows.iter().flat_map(of).collect()
}

#[track_caller]
fn assert_covers(rows: &[Row], width: usize, values: usize, strength: usize) {
    assert!(rows.iter().flatten().all(|&value| value < values));
    assert_eq!(held(rows, strength).len(), subsets(width, strength).count() * values.pow(strength as u32));
}

#[test]
fn constructions_cover_everything_in_the_known_number_of_rows() {
    let known = [(4, 3, 2, 9), (5, 4, 2, 16), (9, 8, 2, 64), (10, 9, 2, 81), (15, 3, 2, 15), (24, 4, 2, 28)];
    let more = [(35, 2, 2, 8), (36, 2, 2, 9), (3, 6, 2, 36), (5, 4, 3, 64), (5, 3, 4, 81)];
    for (width, values, strength, count) in known.into_iter().chain(more) {
        let rows = algebra::construct(&vec![values; width], strength, 1_000).unwrap();
        assert_eq!(rows.len(), count);
        assert_covers(&rows, width, values, strength);
    }
}

#[test]
fn a_starter_row_gives_a_whole_array() {
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
    let rows = cyclic::construct(14, 5, 1_000, &mut random, &Effort::default()).unwrap();
    assert!(rows.len() <= 14 * 3 + 7);
    assert_covers(&rows, 14, 5, 2);
}

#[test]
fn local_search_reaches_the_least_size() {
    assert_eq!(rows(&[3; 5], 2, vec![]).len(), 11);
    assert_eq!(rows(&[5, 4, 3, 3, 2, 2], 2, vec![]).len(), 20);
    assert_eq!(rows(&[2; 5], 3, vec![]).len(), 10);
}

#[test]
fn rules_imply_others() {
    let parameters = json!({"plan": ["free", "paid"], "sso": ["on", "off"], "seats": ["1", "50"]});
    let forbid = json!([{"plan": "free", "sso": "on"}, {"plan": "paid", "seats": "1"}]);
    let rows = ask(json!({"strength": 2, "parameters": parameters, "forbid": forbid})).unwrap().rows;
    assert_eq!(rows.len(), 4);
    assert!(!rows.iter().any(|row| row["sso"] == "on" && row["seats"] == "1"));
    assert!(ask(json!({"strength": 2, "parameters": parameters, "forbid": [{}]})).unwrap().rows.is_empty());
}

#[test]
fn bad_input_is_refused_by_field() {
    let one = |values: Value, forbid: Value| {
        ask(json!({"strength": 1, "parameters": {"a": values}, "forbid": forbid}))
    };
    assert_refused(ask(json!({"strength": 2, "parameters": {"a": ["x"]}})), "strength: Must be from 1 to 1");
    assert_refused(one(json!([]), json!([])), "parameters.a: Give at least");
    assert_refused(one(json!(["x", "x"]), json!([])), "parameters.a: Give each");
    assert_refused(one(json!(["x"]), json!([{"b": "x"}])), "forbid[0].b: There is no");
    assert_refused(one(json!(["x"]), json!([{"a": "y"}])), "forbid[0].a: “y” is not");
    let many: Vec<String> = (0..200).map(|value| value.to_string()).collect();
    let parameters = json!({"a": many, "b": many, "c": many});
    assert_refused(ask(json!({"strength": 3, "parameters": parameters})), "parameters: There are more than");
}

fn rule(sizes: Vec<usize>) -> impl Strategy<Value = Rule> {
    let cell = (0..sizes.len(), 0..3usize, Just(sizes.clone()));
    let cell = cell.prop_map(|(parameter, value, sizes)| Rule::is(parameter, value, sizes[parameter]));
    let pair = vec(cell, 2).prop_map(|cells| Rule::All(cells).negated());
    let term = (0..sizes.len()).prop_flat_map(move |parameter| {
        vec(any::<bool>(), sizes[parameter]).prop_map(move |passes| Rule::Among(parameter, passes))
    });
    let part = term.prop_recursive(2, 6, 3, |inner| {
        prop_oneof![inner.clone().prop_map(Rule::negated), vec(inner, 0..3).prop_map(Rule::All)]
    });
    prop_oneof![vec(part, 2..4).prop_map(Rule::Any), pair]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn legal_rows_hold_every_tuple_that_any_legal_row_does(
        (sizes, rules) in vec(1..4usize, 1..6).prop_flat_map(|sizes| (Just(sizes.clone()), vec(rule(sizes), 0..7))),
        strength in 1..5usize,
    ) {
        let strength = strength.min(sizes.len());
        let legal: Vec<Row> = every_row(&sizes).filter(|row| rules.iter().all(|rule| rule.holds(row))).collect();
        let found = rows(&sizes, strength, rules);
        prop_assert!(found.iter().all(|row| legal.contains(row)));
        prop_assert_eq!(held(&found, strength), held(&legal, strength));
    }
}
