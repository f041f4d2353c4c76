//! Testing by hand.

use crate::support::*;

fn with_run() -> World {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add(
        "cases",
        "A",
        json!({"verifies": ["R"], "steps": [{"action": "Refund 60.00", "expected": "Refused"}]}),
    );
    world.add("cases", "B", json!({}));
    world.add("runs", "RUN", json!({"cases": ["B", "A"], "build": "1.0", "environment": "Chrome"}));
    world
}

fn progress(world: &World) -> [i64; 5] {
    let summary = &world.get("/runs/RUN/results")["summary"];
    ["passed", "failed", "blocked", "skipped", "not_run"].map(|name| summary[name].as_i64().unwrap())
}

#[test]
fn recording_again_is_a_higher_attempt_and_each_variant_counts_by_itself() {
    let world = with_run();
    assert_eq!(progress(&world), [0, 0, 0, 0, 2]);
    let first = world.call(
        "POST",
        "/runs/RUN/results",
        json!({"case": "a", "outcome": "failed", "comment": "Accepted twice"}),
    );
    assert_eq!(
        (first.status, &first.ok()["message"], &first.ok()["author"]),
        (201, &json!("Accepted twice"), &json!("admin"))
    );
    world.record("RUN", "A", "passed");
    assert_eq!((world.verdicts("")["R"].as_str(), progress(&world)), ("passed", [1, 0, 0, 0, 1]));
    world.post("/runs/RUN/results", json!({"case": "A", "outcome": "blocked", "variant": "Tablet"}));
    assert_eq!((world.verdicts("")["R"].as_str(), progress(&world)), ("blocked", [1, 0, 1, 0, 1]));
    assert_eq!(world.column("/runs/RUN/results?limit=2", "attempt"), ["1", "2", "1"]);
    assert_eq!(world.column("/runs/RUN/results?current=true", "outcome"), ["passed", "blocked"]);
    assert_eq!(world.column("/runs/RUN/results?q=tablet", "outcome"), ["blocked"]);
    assert_eq!(world.column("/cases/A/results?limit=1", "outcome"), ["blocked", "passed", "failed"]);
}

#[test]
fn a_case_is_run_at_the_revision_at_which_it_joined_until_the_new_one_is_taken() {
    let world = with_run();
    world.edit("/cases/A", json!({"steps": [{"action": "Refund 70.00"}]}));
    let page = world.pages().get("/runs/RUN?case=A");
    assert!(page.contains("This case has changed") && page.contains("<p>Refund 60.00</p>"));
    assert_eq!(
        (&world.record("RUN", "A", "passed")["revision"], world.verdicts("")["R"].as_str()),
        (&json!(1), "stale")
    );
    world.put("/runs/RUN/cases/A");
    assert_eq!(
        (&world.record("RUN", "A", "passed")["revision"], world.verdicts("")["R"].as_str()),
        (&json!(2), "passed")
    );
}

#[test]
fn a_withdrawn_result_stays_in_the_log_and_in_the_past() {
    let world = with_run();
    world.record("RUN", "A", "failed");
    let (mistake, then) = (world.record("RUN", "A", "passed"), world.instant());
    world.delete(&format!("/results/{}?reason=Wrong+build", text(&mistake["id"])));
    assert_eq!(
        [world.verdicts("")["R"].as_str(), &world.verdicts(&format!("at={then}"))["R"]],
        ["failed", "passed"]
    );
    assert_eq!(
        (progress(&world), world.column("/cases/A/results", "outcome")),
        ([0, 1, 0, 0, 1], vec!["failed".into()])
    );
    assert_eq!(world.column("/runs/RUN/results?withdrawn=true", "withdrawn"), ["false", "true"]);
    assert!(world.column("/changes", "summary")[0].ends_with("of A (passed) in RUN"));
    assert_eq!(world.column("/changes", "reason")[0], "Wrong build");
}

#[test]
fn a_case_joins_a_run_with_its_first_result_and_results_fix_the_runs_place() {
    let world = with_run();
    world.add("cases", "C", json!({}));
    world.edit("/runs/RUN", json!({"build": "1.1", "cases": ["A"]}));
    assert_eq!(
        (&world.record("RUN", "C", "skipped")["build"], progress(&world)),
        (&json!("1.1"), [0, 0, 0, 1, 1])
    );
    world
        .call("PATCH", "/runs/RUN", json!({"revision": 2, "environment": "Safari"}))
        .refused(422, "environment: This run has results");
    world.edit("/runs/RUN", json!({"title": "Renamed", "cases": ["A", "B", "C"]}));
    assert_eq!(progress(&world), [0, 0, 0, 1, 2]);
}

#[test]
fn bad_results_are_refused() {
    let world = with_run();
    world.delete("/cases/B");
    for (body, cause) in [
        (json!({"case": "A", "outcome": "ok"}), "outcome: unknown variant `ok`"),
        (json!({"case": "Z", "outcome": "passed"}), "case: There is no case “Z”"),
        (json!({"case": "B", "outcome": "passed"}), "case: B is archived"),
        (json!({"outcome": "passed"}), "missing field `case`"),
    ] {
        world.call("POST", "/runs/RUN/results", body).refused(422, cause);
    }
    world.delete("/runs/RUN");
    world
        .call("POST", "/runs/RUN/results", json!({"case": "A", "outcome": "passed"}))
        .refused(409, "archived");
}

#[test]
fn an_incident_is_filled_in_from_a_failure() {
    let world = with_run();
    let result = world
        .post("/runs/RUN/results", json!({"case": "A", "outcome": "failed", "comment": "It was accepted"}));
    let incident =
        world.post(&format!("/results/{}/incident", text(&result["id"])), json!({"severity": "critical"}));
    let fields = ["title", "case", "run", "build", "environment", "severity", "status"]
        .map(|name| text(&incident[name]));
    assert_eq!(fields, ["Failed: About A", "A", "RUN", "1.0", "Chrome", "critical", "new"]);
    assert!(
        ["1. Refund 60.00 → Refused", "It was accepted"]
            .iter()
            .all(|words| text(&incident["description"]).contains(words))
    );
    let pages = world.pages();
    assert!(
        ["/matrix", "/runs/RUN?case=A", "/cases/A", ""].iter().all(|path| pages.get(path).contains("INC-1"))
    );
}

#[test]
fn without_scripts_the_runner_still_goes_through_its_cases() {
    let world = with_run();
    let pages = world.pages();
    assert!(
        pages.get("/runs/RUN").contains(r#"name="case" value="B""#),
        "it opens on the first case, in the run's order"
    );
    let next = pages.post("/runs/RUN/results", &[("case", "B"), ("outcome", "passed")]);
    assert!(pages.get(next.trim_start_matches("/p/p")).contains(r#"name="case" value="A""#));
}
