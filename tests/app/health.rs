//! Flaky, slow, missing and renamed tests.

use crate::imports::passing;
use crate::support::*;

#[test]
fn flaky_tests_are_ranked_and_can_be_quarantined() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    for build in 1..=3 {
        let retried = test_with("retried", if build == 2 { "<flakyFailure message='late'/>" } else { "" });
        let others = [
            ("mended", if build == 1 { "failed" } else { "passed" }),
            ("twin", "failed"),
            ("twin", "passed"),
            ("local", "failed"),
        ];
        let others = others.map(|(name, outcome)| test(name, outcome, &[]));
        world.import(
            &format!("build={build}&run=ci"),
            &[&others[..], &[retried, test_of("R", "often", "failed")]].concat(),
        );
        world.import(&format!("build={build}&environment=mac"), &passing(&["local"]));
        if build < 3 {
            world.import(&format!("build={build}&run=ci&attempt=2"), &passing(&["often"]));
        }
    }
    let ranked = || {
        world
            .items("/health/flaky")
            .iter()
            .map(|one| format!("{} {}/{}", text(&one["title"]), one["flaky_builds"], one["builds"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(ranked(), ["shop.often 2/3", "shop.retried 1/3"]);
    let often = world.items("/health/flaky").remove(0);
    let history: Vec<_> =
        often["history"].as_array().unwrap().iter().map(|mark| text(&mark["outcome"])).collect();
    assert_eq!(history, ["failed", "passed", "failed", "passed", "failed"]);

    let (pages, until) = (world.pages(), days_ago(-3)[..10].to_owned());
    let subject = json!({"case": often["case"], "environment": null, "variant": ""}).to_string();
    assert!(
        pages.get("/health").contains(&subject.replace('"', "&#34;")) && world.verdicts("")["R"] == "failed"
    );
    pages.post("/waivers", &[("subjects", &subject), ("reason", "Flaky"), ("until", &until)]);
    assert_eq!(
        (text(&world.items("/health/flaky")[0]["quarantined_until"]), world.verdicts("")["R"].as_str()),
        (until, "not_run")
    );
    world.delete("/imports/3");
    assert_eq!(ranked()[1], "shop.retried 1/3");
    assert!(ranked()[0].starts_with("shop.often 1/3"));
}

#[test]
fn slow_tests_are_judged_by_the_median_of_their_passes_on_main_branches() {
    let world = World::new();
    let timed =
        |name: &str, seconds: f64| format!("<testcase classname='shop' name='{name}' time='{seconds}'/>");
    for build in 0..8 {
        let spike = if build == 7 { 60.0 } else { 1.0 };
        let tiny = if build < 5 { 0.001 } else { 0.05 };
        world.import(
            &format!("build={build}"),
            &[
                timed("steady", 9.0),
                timed("creeping", 1.0 + 0.2 * f64::from(build)),
                timed("spike", spike),
                timed("tiny", tiny),
            ],
        );
        world.import(&format!("build=b{build}&branch=try"), &[timed("tiny", 500.0)]);
    }
    assert_eq!(world.column("/health/slow?limit=3", "duration_ms"), ["9000", "2200", "1000", "50"]);
    let slower = world.items("/health/slow?slower=true");
    assert_eq!(
        (slower.len(), text(&slower[0]["title"]), &slower[0]["earlier_ms"]),
        (1, "shop.creeping".into(), &json!(1200))
    );
    assert_eq!(world.column("/health/slow?q=spike", "title"), ["shop.spike"]);
}

#[test]
fn a_test_that_is_gone_is_listed_and_a_renamed_one_keeps_its_history_and_links() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    let kept = passing(&["a", "b", "c"]);
    world.import(
        "build=1&job=unit",
        &[&kept[..], &[test_of("R", "test_refund_a_card", "passed"), test("test_obsolete", "failed", &[])]]
            .concat(),
    );
    world.import("build=1&job=nightly", &passing(&["slow_one", "slow_two"]));
    world.import("build=2&job=unit&branch=try", &kept);
    world.import("build=1&job=unit&attempt=2", &kept);
    assert!(world.items("/health/missing").is_empty(), "neither a side branch nor a retry drops tests");

    world.import("build=3&job=unit", &[kept, passing(&["test_refund_the_card", "test_coupon"])].concat());
    let missing = world.items("/health/missing");
    let said: Vec<_> = missing
        .iter()
        .map(|one| format!("{} → {}", text(&one["title"]), text(&one["renamed_to"]["title"])))
        .collect();
    assert_eq!(said, ["shop.test_refund_a_card → shop.test_refund_the_card", "shop.test_obsolete → null"]);
    assert_eq!(missing[0]["requirements"], json!(["R"]));

    let (pages, new) = (world.pages(), text(&missing[0]["renamed_to"]["key"]));
    pages.post(&format!("/cases/{}/merge?back=true", text(&missing[0]["case"])), &[("into", &new)]);
    pages.post(
        "/waivers/archive-instead",
        &[("subjects", &json!({"case": missing[1]["case"]}).to_string()), ("reason", "Gone")],
    );
    assert_eq!(
        (world.column(&format!("/cases/{new}/results"), "build"), world.items("/health/missing")),
        (vec!["3".into(), "1".into()], vec![])
    );
    assert_eq!(world.get("/matrix")["items"][0]["cases"][0]["key"], new);
}

#[test]
fn a_whole_job_that_has_stopped_is_listed_once_it_is_silent() {
    let world = World::new();
    world.import(&format!("job=old&executed_at={}", days_ago(20)), &passing(&["a"]));
    world.import(&format!("job=weekly&executed_at={}", days_ago(6)), &passing(&["b"]));
    world.import("job=unit", &passing(&["c"]));
    assert_eq!(world.column("/health/missing", "title"), ["shop.a"]);
}
