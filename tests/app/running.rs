//! Starting runs, sharing them out, and their logs.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::support::*;

fn planned(world: &World, mut start: Value) -> Vec<String> {
    start["dry_run"] = true.into();
    let keys = |run: &Value| {
        run["cases"].as_array().unwrap().iter().map(|case| text(&case["key"])).collect::<Vec<_>>().join(" ")
    };
    world.post("/runs/start", start)["items"].as_array().unwrap().iter().map(keys).collect()
}

#[test]
fn a_run_starts_from_each_source_and_a_retest_has_the_riskiest_first() {
    let world = World::new();
    for (key, priority) in [("LOW", "low"), ("TOP", "critical")] {
        world.add("requirements", key, json!({"priority": priority}));
    }
    world.add("cases", "FIRST", json!({"estimate": 1}));
    for (key, requirement) in [("FAILED", "LOW"), ("FIXED", "LOW"), ("GOOD", "TOP"), ("STALE", "TOP")] {
        world.add("cases", key, json!({"verifies": [requirement], "estimate": 10}));
    }
    world.add("cases", "UNRUN", json!({"verifies": ["TOP"], "tags": ["phone"], "prerequisites": [{"case": "FIRST"}], "steps": [{"action": "Go"}]}));
    world.import("", &[test_of("TOP", "a", "failed")]);
    world.add("runs", "OLD", json!({"build": "1"}));
    for (case, outcome) in [
        ("FAILED", "failed"),
        ("FIXED", "passed"),
        ("GOOD", "passed"),
        ("STALE", "passed"),
        ("FIRST", "passed"),
    ] {
        world.record("OLD", case, outcome);
    }
    world.edit("/cases/STALE", json!({"text": "Changed"}));
    world.add("incidents", "I", json!({"case": "FIXED", "status": "fixed", "fixed_in": "2"}));
    world.add(
        "plans",
        "P",
        json!({"environments": ["linux"], "environment_tags": [{"environment": "ios", "tag": "phone"}]}),
    );
    world.add("procedures", "PROC", json!({"cases": ["STALE", "GOOD"]}));
    for (start, expected) in [
        (json!({"from": "retest", "build": "2"}), &["FIRST UNRUN STALE FIXED FAILED"][..]),
        (json!({"from": "retest", "automated": true}), &["TC-1 FIRST UNRUN STALE FAILED"]),
        (
            json!({"from": "plan", "plan": "P", "environments": ["linux", "ios"]}),
            &["FAILED FIXED GOOD STALE FIRST UNRUN", "FIRST UNRUN"],
        ),
        (json!({"from": "procedure", "procedure": "PROC"}), &["STALE GOOD"]),
        (json!({"from": "requirement", "requirement": "LOW"}), &["FAILED FIXED"]),
        (json!({"from": "filter", "q": "verdict:stale"}), &["STALE"]),
        (json!({"from": "failures", "run": "OLD"}), &["FAILED"]),
    ] {
        assert_eq!(planned(&world, start.clone()), expected, "{start}");
    }
    world
        .call("POST", "/runs/start", json!({"from": "filter", "q": "nothing"}))
        .refused(422, "nothing to run");
    world
        .call("POST", "/runs/start", json!({"from": "plan", "plan": "P", "environments": ["linux", "a,b"]}))
        .refused(422, "comma");
    assert_eq!(world.items("/runs").len(), 2);
    let runs = world.post(
        "/runs/start",
        json!({"from": "plan", "plan": "P", "build": "2", "environments": ["linux", "ios"]}),
    )["items"]
        .clone();
    assert_eq!(json!([runs[0]["estimate_s"], runs[1]["estimate_s"]]), json!([44 * 60, 4 * 60]));
    assert_eq!(world.get(&format!("/runs/{}", text(&runs[1]["key"])))["title"], "P on 2, ios");
    world.post(
        &format!("/runs/{}/results", text(&runs[1]["key"])),
        json!({"case": "UNRUN", "outcome": "passed", "duration_ms": 29_500}),
    );
    assert_eq!(
        world.post("/runs/start", json!({"from": "cases", "cases": ["UNRUN"], "dry_run": true}))["items"][0]
            ["estimate_s"],
        90
    );
}

fn with_run() -> World {
    let world = World::new();
    for (key, minutes) in [("A", 30), ("B", 10), ("C", 10), ("D", 10)] {
        world.add("cases", key, json!({"estimate": minutes}));
    }
    world.add("runs", "RUN", json!({"cases": ["A", "B", "C", "D"], "build": "1"}));
    world
}

#[test]
fn lines_are_divided_by_time_and_wait_in_my_work_until_they_have_results() {
    let world = with_run();
    let (tina, _) = (world.member("tina", "tester").0, world.member("viewer", "viewer"));
    world
        .call("POST", "/runs/RUN/assignments", json!({"to": ["viewer@example.test"]}))
        .refused(422, "is a viewer");
    world.post("/runs/RUN/assignments", json!({"to": ["me", "tina@example.test"]}));
    assert_eq!(tina.column("/runs/RUN/lines?assignee=me", "case"), ["B", "C", "D"]);
    let own = Api { token: tina.token.clone(), ..world.admin.clone() };
    tina.post("/runs/RUN/bulk-results", json!({"lines": ["B"], "outcome": "passed"}));
    assert_eq!(
        [own.column("/me/work", "detail"), own.column("/me/inbox", "text")],
        [["2 cases, about 20 min"], ["assigned you cases in"]]
    );
    tina.call("POST", "/runs/RUN/bulk-results", json!({"lines": ["C", "Z"], "outcome": "passed"}))
        .refused(422, "“Z” is not in this run");
    assert_eq!(tina.post("/runs/RUN/bulk-results", json!({"outcome": "blocked"}))["blocked"], 3);
    assert!(own.items("/me/work").is_empty());
}

#[test]
fn a_token_is_stored_once_and_a_closed_run_takes_nothing_until_it_is_reopened() {
    let world = with_run();
    let send = |token: &str| {
        world.call("POST", "/runs/RUN/results", json!({"case": "A", "outcome": "failed", "token": token}))
    };
    let first = send("one").ok();
    world.put("/runs/RUN/closed");
    assert_eq!((send("one").status, &send("one").ok()["id"]), (200, &first["id"]));
    send("two").refused(409, "RUN is closed");
    world.call("POST", "/runs/RUN/bulk-results", json!({"outcome": "passed"})).refused(409, "closed");
    world.import("build=1&run=ci", &[test("a", "passed", &[])]);
    world.put("/runs/LOG-1/closed");
    world
        .upload("/imports?build=1&run=ci", junit(&[test("b", "passed", &[])]))
        .refused(409, "LOG-1 is closed");
    world.delete("/runs/RUN/closed");
    assert_eq!(send("two").status, 201);
}

#[test]
fn the_log_has_results_notes_and_changes_to_the_cases_in_order() {
    let world = with_run();
    world.record("RUN", "A", "passed");
    world.post("/runs/RUN/comments", json!({"text": "The power failed", "anomaly": true}));
    world.add("cases", "E", json!({}));
    world.edit("/runs/RUN", json!({"cases": ["E", "B"]}));
    let changed = "Saved revision 2 of RUN: cases. Added E. Took out A, C, D";
    assert_eq!(
        world.column("/runs/RUN/log?limit=2", "text"),
        [changed, "The power failed", "Recorded A as passed in RUN", "Created the run RUN"]
    );
    assert_eq!(
        column(&sections(&world, "/runs/RUN"), "Entries", 3),
        ["Change", "About A", "Anomaly", "Change"]
    );
    assert_eq!(world.column("/runs/RUN/lines", "case"), ["E", "B", "A"]);
}

#[test]
fn a_runs_lines_and_counts_are_those_of_its_results_whatever_was_done() {
    let world = with_run();
    let config = ProptestConfig {
        cases: 8,
        rng_seed: RngSeed::Fixed(829),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let step = (
        0..5,
        prop::sample::select(&["A", "B", "C"]),
        prop::sample::select(&["", "", "x"]),
        prop::sample::select(&["passed", "failed", "skipped"]),
    );
    let check = |steps: Vec<(i32, &str, &str, &str)>| {
        let run = format!(
            "/runs/{}",
            text(&world.post("/runs", json!({"title": "Run", "cases": ["A", "B"]}))["key"])
        );
        for (action, case, variant, outcome) in steps {
            match (action, world.items(&format!("{run}/results")).last()) {
                (0, Some(last)) => world.delete(&format!("/results/{}", text(&last["id"]))),
                (1, _) => drop(world.post(
                    &format!("{run}/bulk-results"),
                    json!({"lines": world.column(&format!("{run}/lines"), "line"), "outcome": outcome}),
                )),
                (2, _) => drop(world.edit(&run, json!({"cases": [case]}))),
                _ => drop(world.post(
                    &format!("{run}/results"),
                    json!({"case": case, "variant": variant, "outcome": outcome}),
                )),
            }
            let said = |path: String| {
                let all = world.items(&path).into_iter().filter(|row| !row["outcome"].is_null());
                all.map(|row| {
                    format!(
                        "{} {} {}",
                        row["case"],
                        row["variant"].as_str().unwrap_or_default(),
                        row["outcome"]
                    )
                })
                .collect::<std::collections::BTreeSet<_>>()
            };
            let (current, summary) = (
                said(format!("{run}/results?current=true")),
                world.get(&format!("{run}/results"))["summary"].clone(),
            );
            prop_assert_eq!(&said(format!("{run}/lines")), &current);
            prop_assert_eq!(
                &summary["failed"],
                &json!(current.iter().filter(|line| line.contains("failed")).count())
            );
        }
        Ok(())
    };
    TestRunner::new(config).run(&prop::collection::vec(step, 10), check).unwrap();
}

#[test]
fn a_result_changes_only_the_line_and_the_revision_that_it_was_meant_for() {
    let world = World::new();
    world.add("cases", "C", json!({"steps": [{"action": "Pay"}]}));
    world.add("runs", "R", json!({"cases": ["C"]}));
    let record = |mut result: Value| {
        result["case"] = "C".into();
        world.call("POST", "/runs/R/results", result)
    };
    assert_eq!(
        record(json!({"outcome": "passed", "steps": [{"outcome": "skipped"}]})).ok()["outcome"],
        "skipped"
    );
    let failure = record(json!({"outcome": "failed", "variant": "phone"})).ok();
    world.post("/runs/R/bulk-results", json!({"lines": ["C"], "outcome": "passed"}));
    record(json!({"outcome": "passed", "variant": "phone", "keep_failure": true}))
        .refused(422, "failed meanwhile");
    assert_eq!(world.column("/runs/R/lines", "outcome"), ["passed", "failed"]);

    world.edit("/cases/C", json!({"steps": [{"action": "Sign in"}, {"action": "Pay"}]}));
    world.put("/runs/R/cases/C");
    assert_eq!(record(json!({"outcome": "passed", "revision": 1})).ok()["revision"], 1);
    record(json!({"outcome": "passed", "revision": 3})).refused(422, "no revision 3");

    world.put("/runs/R/closed");
    world.call("DELETE", &format!("/results/{}", text(&failure["id"])), Value::Null).refused(409, "closed");
}
