//! The matrix agrees with a plain model of the verdict rule, over random histories and scopes.
//! `PROPTEST_CASES=500` and another `PROPTEST_RNG_SEED` make a longer search.

mod driver;
mod model;
mod steps;

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::*;
use driver::{Driver, query};
use model::{Model, Place};

#[track_caller]
fn compare(driver: &Driver, model: &Model, scope: &Place, at: &str) {
    let link = |case: &Value| (driver.names[&text(&case["key"])].clone(), text(&case["verdict"]));
    let row = |row: &Value| {
        (
            text(&row["key"]),
            (text(&row["verdict"]), row["cases"].as_array().unwrap().iter().map(link).collect()),
        )
    };
    let actual: BTreeMap<String, (String, BTreeMap<String, String>)> =
        driver.api.items(&format!("/matrix?{}&at={at}", query(scope))).iter().map(row).collect();
    let expected = model.matrix(scope).into_iter().map(|(key, (verdict, links))| {
        (
            key,
            (
                verdict.unwrap_or("null").to_owned(),
                links.into_iter().map(|(case, verdict)| (case, verdict.to_owned())).collect(),
            ),
        )
    });
    assert_eq!(actual, expected.collect(), "after step {}, in {scope:?}, at {at:?}", model.clock);
}

#[test]
fn the_matrix_agrees_with_the_model_now_and_as_of_every_earlier_step() {
    let (world, projects) = (World::new(), Cell::new(0));
    let mut config = Config { failure_persistence: None, max_shrink_time: 120_000, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        (config.cases, config.rng_seed) = (12, RngSeed::Fixed(829));
    }
    let scope = || steps::place(0.5, 0.2, 0.15, 0.6);
    let outcome = TestRunner::new(config).run(&vec((steps::step(), scope(), scope()), 1..120), |history| {
        let mut driver = Driver::new(
            world.admin.new_project(&format!("history-{}", projects.replace(projects.get() + 1))),
        );
        let mut past = Vec::new();
        for (step, scope, later_scope) in history {
            driver.take(step);
            compare(&driver, &driver.model, &Place::default(), "");
            compare(&driver, &driver.model, &scope, "");
            past.push((driver.model.clone(), later_scope, driver.api.instant()));
        }
        for (model, scope, at) in past {
            compare(&driver, &model, &scope, &at);
        }
        Ok(())
    });
    outcome.unwrap();
}
