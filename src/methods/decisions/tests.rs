use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::methods::testing::assert_refused;

fn answer(input: Value) -> Result<DecisionsAnswer> {
    examine(&serde_json::from_value(input).unwrap())
}

#[test]
fn offenders_are_listed_with_their_rules() {
    let rules = json!([{"when": {"a": "1"}, "then": ["go"]}, {"when": {"b": "1"}, "then": ["stop"]}]);
    let found = answer(json!({"conditions": {"a": ["0", "1"], "b": ["0", "1"]}, "rules": rules})).unwrap();
    let expected = json!([
        {"kind": "uncovered", "combination": {"a": "0", "b": "0"}, "rules": []},
        {"kind": "contradictory", "combination": {"a": "1", "b": "1"}, "rules": [0, 1]},
    ]);
    assert_eq!(json!(found.offenders), expected);
}

#[test]
fn refusals_name_the_field() {
    let rule = |when| answer(json!({"conditions": {"a": ["0"]}, "rules": [{"when": when, "then": []}]}));
    assert_refused(rule(json!({"a": "1"})), "rules[0].when.a: ");
    assert_refused(rule(json!({"b": "0"})), "rules[0].when: ");
    assert_refused(answer(json!({"conditions": {"a": ["0", "0"]}, "rules": []})), "conditions.a: ");
    let many: BTreeMap<_, _> = (0..21).map(|name| (name.to_string(), ["0", "1"])).collect();
    assert_refused(answer(json!({"conditions": many, "rules": []})), "conditions: There are more");
}

#[test]
fn a_long_conjunction_needs_one_more_combination_than_it_has_conditions() {
    let (space, outcomes) = (Space::new(vec![2; 8]).unwrap(), (0..256).map(|n| Some(n / 255)).collect_vec());
    assert_eq!(independence::pairs(&space, &outcomes).iter().flat_map(|pair| pair.sides).unique().count(), 9);
    assert_eq!(reduction::reduce(&space, &outcomes).count(), 9);
}

fn grids() -> impl Strategy<Value = (Space, Vec<Option<u32>>)> {
    vec(1..4usize, 1..5).prop_flat_map(|sizes| {
        let space = Space::new(sizes).unwrap();
        (Just(space.clone()), vec(proptest::option::weighted(0.7, 0..3u32), space.count))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, cases: 100, ..Default::default() })]

    #[test]
    fn counts_agree_with_enumeration(
        rules in vec((vec(0..5u8, 3), vec("[ab]", 0..3)), 0..6),
        forbid in vec(vec(0..4u8, 3), 0..3),
    ) {
        let named = |cells: &[u8]| -> BTreeMap<String, String> {
            cells.iter().enumerate().filter(|cell| *cell.1 < 3).map(|(n, v)| (n.to_string(), v.to_string())).collect()
        };
        let values = ["0", "1", "2"];
        let found = answer(json!({
            "conditions": {"0": values, "1": values, "2": values},
            "rules": rules.iter().map(|(when, then)| json!({"when": named(when), "then": then})).collect_vec(),
            "forbid": forbid.iter().map(|cells| named(cells)).collect_vec(),
        })).unwrap();
        let mut counts = [0; 4];
        for row in (0..3).map(|_| 0..3u8).multi_cartesian_product() {
            let fits = |cells: &Vec<u8>| cells.iter().zip(&row).all(|(cell, value)| *cell > 2 || cell == value);
            if forbid.iter().any(fits) {
                continue;
            }
            let sets = rules.iter().filter(|rule| fits(&rule.0)).map(|rule| BTreeSet::from_iter(&rule.1)).collect_vec();
            let agree = sets.iter().all_equal();
            for (count, holds) in counts.iter_mut().zip([true, sets.is_empty(), !agree, agree && sets.len() > 1]) {
                *count += usize::from(holds);
            }
        }
        prop_assert_eq!([found.combinations, found.uncovered, found.contradictory, found.redundant], counts);
    }

    #[test]
    fn a_reduced_table_decides_each_combination_once_and_rightly((space, outcomes) in grids()) {
        let mut rules = reduction::reduce(&space, &outcomes).collect_vec();
        reduction::join(&mut rules, &outcomes);
        prop_assert!(rules.iter().all(|(when, first)| space.matches(when, *first)));
        for each in (0..space.count).filter(|&each| outcomes[each].is_some()) {
            let said = rules.iter().filter(|rule| space.matches(&rule.0, each)).map(|rule| outcomes[rule.1]);
            prop_assert_eq!(said.collect_vec(), [outcomes[each]]);
        }
    }

    #[test]
    fn pairs_are_true_and_show_every_value_that_can_be_shown((space, outcomes) in grids()) {
        let shows = |a: usize, b: usize| {
            let changed = space.values(a).zip(space.values(b)).positions(|(a, b)| a != b).exactly_one().ok()?;
            (outcomes[a]? != outcomes[b]?).then_some((changed, space.value(a, changed)))
        };
        let mut shown = BTreeSet::new();
        for independence::Pair { condition, sides: [a, b] } in independence::pairs(&space, &outcomes) {
            prop_assert_eq!(shows(a, b).unwrap().0, condition);
            shown.extend(shows(a, b).into_iter().chain(shows(b, a)));
        }
        let all = (0..space.count).cartesian_product(0..space.count);
        prop_assert_eq!(shown, all.filter_map(|(a, b)| shows(a, b)).collect::<BTreeSet<_>>());
    }
}
