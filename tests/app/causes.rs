//! What a run changed, and why its tests failed.

use crate::imports::passing;
use crate::support::*;

fn outage(first: usize, count: usize) -> Vec<String> {
    let failure = |number| format!("<failure message='no answer from 10.0.0.{number} within {number} ms'/>");
    (first..first + count).map(|number| test_with(&format!("t{number}"), &failure(number))).collect()
}

fn differences(world: &World, run: &str) -> (String, Vec<String>) {
    let path = format!("/runs/{run}/differences");
    let rows = world
        .items(&format!("{path}?limit=2"))
        .into_iter()
        .map(|row| format!("{} {}", text(&row["difference"]), text(&row["title"])));
    (text(&world.get(&path)["against"]["key"]), rows.collect())
}

#[test]
fn a_run_is_compared_with_the_last_like_it_on_a_main_branch() {
    let world = World::new();
    let run = |query: &str, outcomes: &str| {
        let tests = outcomes
            .split(' ')
            .filter_map(|pair| pair.split_once(':'))
            .map(|(name, outcome)| test(name, outcome, &[]));
        text(&world.import(query, &tests.collect::<Vec<_>>())["run"])
    };
    let first = run(
        "build=1&branch=main",
        "same:passed broke:passed mended:failed still:failed gone:passed off:failed",
    );
    run("build=2&branch=other", "same:failed");
    run("build=2&branch=main&environment=mac", "same:failed");
    run("build=2&branch=main", "unrelated:failed");
    let mistake = run("build=2&branch=main", "same:error");
    world.delete(&format!("/runs/{mistake}"));
    let fix = run(
        "build=3&branch=fix&run=ci",
        "same:failed broke:error mended:passed still:failed added:passed off:skipped born:failed",
    );
    run("build=3&branch=fix&run=ci&attempt=2", "same:passed");
    run("build=4&branch=main", "same:failed");
    let expected = [
        "new_failure shop.broke",
        "new_failure shop.born",
        "fixed shop.mended",
        "still_failing shop.still",
        "new_test shop.added",
        "missing shop.gone",
        "now_skipped shop.off",
    ];
    assert_eq!(differences(&world, &fix), (first.clone(), expected.map(String::from).into()));
    assert_eq!(differences(&world, &first), ("null".into(), vec![]));

    let pages = world.pages();
    let page = pages.get(&format!("/runs/{fix}"));
    let places = [
        "New failures 2",
        "Fixed 1",
        "Still failing 1",
        "New tests 1",
        "Missing 1",
        "Failures by cause",
        "<h2>Results",
    ]
    .map(|words| page.find(words).expect(words));
    assert!(places.is_sorted());
    assert!(!pages.get(&format!("/runs/{fix}?difference=fixed")).contains("shop.broke"));
}

#[test]
fn four_hundred_failures_from_one_outage_are_one_row_and_one_incident() {
    let world = World::new();
    world.import("build=1", &[outage(0, 400), vec![test("sum", "failed", &[])], passing(&["fine"])].concat());
    let causes = world.items("/runs/LOG-1/causes");
    assert_eq!(world.column("/runs/LOG-1/causes", "failures"), ["400", "1"]);
    assert_eq!(world.get(&format!("/runs/LOG-1/results?cause={}", text(&causes[0]["id"])))["total"], 400);
    let incident = world.post(&format!("/results/{}/incident", text(&causes[0]["example"]["id"])), json!({}));
    assert_eq!(incident["title"], "400 tests fail: no answer from 10.0.0.0 within 0 ms");
    let known = |run: &str| {
        world
            .items(&format!("/runs/{run}/causes"))
            .iter()
            .map(|cause| text(&cause["incident"]["key"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(known("LOG-1"), ["INC-1", "null"]);
    let another = &world.column("/runs/LOG-1/results?q=t399", "id")[0];
    assert_eq!(world.column(&format!("/results/{another}/incidents"), "same_cause"), ["true"]);

    // It returns in other tests: first on a side branch, then twice on a main one.
    for query in ["build=2&branch=fix", "build=3", "build=4"] {
        world.import(query, &outage(500, 3));
    }
    assert_eq!([known("LOG-2"), known("LOG-4")], [["INC-1"]; 2]);
    assert_eq!(
        world.column("/incidents/INC-1/comments", "text"),
        ["Its cause has returned in [LOG-3](/p/p/runs/LOG-3#causes), with 3 failures."]
    );
    assert!(world.items("/runs/LOG-3/links").iter().any(|link| link["item"]["key"] == "INC-1"));

    world.edit("/incidents/INC-1", json!({"status": "closed"}));
    world.import("build=5", &outage(600, 1));
    assert_eq!(world.items("/incidents/INC-1/comments").len(), 2);
    assert!(world.pages().get("/runs/LOG-5").contains("<button>Reopen</button>"));
    world.delete("/incidents/INC-1");
    assert_eq!(known("LOG-5"), ["null"]);
}

#[test]
fn only_current_failures_have_causes_and_a_person_can_name_their_incident() {
    let world = World::new();
    world.add("incidents", "KNOWN", json!({}));
    world.import("build=1&run=ci", &[outage(0, 3), outage(0, 1), vec![test("t0", "failed", &[])]].concat());
    assert_eq!(world.column("/runs/LOG-1/causes", "failures"), ["4", "1"]);
    world.import("build=1&run=ci&attempt=2", &passing(&["t0"]));
    let cause = world.items("/runs/LOG-1/causes").remove(0);
    assert_eq!(world.column("/runs/LOG-1/causes", "failures"), ["2"]);
    world.post(&format!("/results/{}/incidents/KNOWN", text(&cause["example"]["id"])), Value::Null);
    assert_eq!(world.items("/runs/LOG-1/causes")[0]["incident"]["key"], "KNOWN");
}
