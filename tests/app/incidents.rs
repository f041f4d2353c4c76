//! An incident's life cycle.

use crate::support::*;

fn with_failure() -> (World, String) {
    let world = World::new();
    let steps =
        json!([{"action": "Open"}, {"action": "Refund twice", "expected": "Refused"}, {"action": "Leave"}]);
    world.add("cases", "C", json!({"title": "Double refunds", "steps": steps}));
    world.add("runs", "RUN", json!({"build": "1", "environment": "linux"}));
    let steps = json!([{"outcome": "passed"}, {"outcome": "failed", "actual": "Accepted ![shot](/p/p/attachments/1)"}]);
    let result = format!(
        "/results/{}",
        text(&world.post("/runs/RUN/results", json!({"case": "C", "steps": steps}))["id"])
    );
    (world, result)
}

#[test]
fn a_failed_step_fills_in_its_incident_after_similar_ones_are_offered() {
    let (world, result) = with_failure();
    for (key, fields) in [
        ("ALIKE", json!({"title": "Refunds are double"})),
        ("UNLIKE", json!({})),
        ("DONE", json!({"title": "Double refunds", "status": "rejected"})),
    ] {
        world.add("incidents", key, fields);
    }
    assert_eq!(world.column(&format!("{result}/incidents"), "key"), ["ALIKE"]);
    let incident = world.post(
        &format!("{result}/incident"),
        json!({"defect_class": "code_data_flow", "introduced_in": "coding", "found_in": "system_testing"}),
    );
    assert_eq!(
        [&incident["title"], &incident["build"], &incident["environment"]],
        ["Failed at step 2: Double refunds", "1", "linux"]
    );
    assert_eq!(
        incident["description"],
        "**Steps**\n\n1. Open\n2. Refund twice\n\n**Expected**\n\nRefused\n\n**What happened**\n\nAccepted ![shot](/p/p/attachments/1)"
    );
    world.post(&format!("{result}/incidents/ALIKE"), Value::Null);
    assert!(world.column("/incidents/ALIKE/comments", "text")[0].starts_with("Seen again"));
    assert_eq!(world.edit("/incidents/ALIKE", json!({"duplicate_of": "INC-1"}))["status"], "duplicate");
    world
        .call("PATCH", "/incidents/INC-1", json!({"revision": 1, "duplicate_of": "ALIKE"}))
        .refused(422, "cycle among duplicates");
    assert_eq!(world.edit("/incidents/ALIKE", json!({"status": "open"}))["duplicate_of"], Value::Null);
}

#[test]
fn a_fix_asks_for_its_retest_which_verifies_it_and_a_later_failure_offers_to_reopen_it() {
    let (world, result) = with_failure();
    world.post(&format!("{result}/incident"), Value::Null);
    let (developer, status) =
        (world.member("dev", "tester").0, || text(&world.get("/incidents/INC-1")["status"]));
    developer
        .call("PATCH", "/incidents/INC-1", json!({"revision": 1, "status": "fixed"}))
        .refused(422, "fixed_in");
    developer.edit("/incidents/INC-1", json!({"status": "fixed", "fixed_in": "2"}));
    assert_eq!(
        [world.admin.column("/me/inbox", "text"), world.admin.column("/me/work", "duty")],
        [["asks for a retest on build 2 of"], ["retest"]]
    );
    for (key, build, environment) in [("MAC", "2", "mac"), ("RETEST", "2", "linux"), ("LATER", "3", "linux")]
    {
        world.add("runs", key, json!({"build": build, "environment": environment}));
    }
    for (run, outcome) in [("RUN", "passed"), ("MAC", "passed"), ("RETEST", "skipped")] {
        world.record(run, "C", outcome);
        assert_eq!(status(), "fixed", "{run}");
    }
    let pass = world.record("RETEST", "C", "passed");
    assert_eq!([status(), text(&world.get("/incidents/INC-1")["verified_in"])], ["verified", "RETEST"]);
    world.delete(&format!("/results/{}", text(&pass["id"])));
    assert_eq!(status(), "fixed");
    world.record("LATER", "C", "passed");
    assert_eq!(status(), "verified");

    let pages = world.pages();
    world.record("RUN", "C", "failed");
    assert!(!pages.get("/incidents/INC-1").contains("failed again"), "that build is from before the fix");
    let relapse = format!("/results/{}", text(&world.record("LATER", "C", "failed")["id"]));
    assert!(
        pages.get("/incidents/INC-1").contains("failed again")
            && pages.get(&format!("{relapse}/incident")).contains("Reopen INC-1")
    );
    pages.post(&format!("{relapse}/incidents/INC-1"), &[]);
    world.record("LATER", "C", "passed");
    assert_eq!(status(), "open");
}

/// The case C, whose incident I is fixed in build 2, on which the run R is.
fn with_fix(case: Value, mut incident: Value) -> World {
    let world = World::new();
    world.add("cases", "C", case);
    world.add("runs", "R", json!({"build": "2", "cases": ["C"]}));
    for (field, value) in [("case", "C"), ("status", "fixed"), ("fixed_in", "2")] {
        incident[field] = value.into();
    }
    world.add("incidents", "I", incident);
    world
}

fn status(world: &World) -> String {
    text(&world.get("/incidents/I")["status"])
}

fn withdraw(world: &World, result: &Value) {
    world.delete(&format!("/results/{}", text(&result["id"])));
}

#[test]
fn a_fix_is_verified_only_when_every_row_has_passed_or_the_one_that_it_names() {
    let world = with_fix(json!({"data": "currency\nEUR\nUSD"}), json!({}));
    world.add("incidents", "ONE", json!({"case": "C", "variant": "usd", "status": "fixed", "fixed_in": "2"}));
    let record = |row, outcome| {
        world.post("/runs/R/results", json!({"case": "C", "variant": row, "outcome": outcome}))
    };
    record("USD", "passed");
    assert_eq!([status(&world), text(&world.get("/incidents/ONE")["status"])], ["fixed", "verified"]);
    for outcome in ["failed", "skipped"] {
        record("EUR", outcome);
        record("USD", "passed");
        assert_eq!(status(&world), "fixed", "{outcome}");
    }
    let pass = record("EUR", "passed");
    assert_eq!(status(&world), "verified");
    withdraw(&world, &pass);
    assert_eq!([status(&world), text(&world.get("/incidents/ONE")["status"])], ["fixed", "verified"]);
}

#[test]
fn a_pass_that_does_not_decide_the_verdict_verifies_no_fix() {
    let failed_by_hand = [("", "")];
    let sequences: [&[(&str, &str)]; 5] = [
        &[("build=2&run=ci&job=a", "failed"), ("build=2&run=ci&job=b", "passed")],
        &[("build=2&run=ci&attempt=2", "failed"), ("build=2&run=ci&attempt=1", "passed")],
        &[("build=2", "skipped"), ("build=3", "failed"), ("build=2", "passed")],
        &[("build=2", "skipped"), ("", "passed")],
        &failed_by_hand,
    ];
    for uploads in sequences {
        let world = with_fix(json!({}), json!({}));
        let import = |query, outcome| world.import(query, &[test("t", outcome, &[("test_key", "C")])]);
        if uploads == failed_by_hand {
            world.add("runs", "FIRST", json!({"build": "1"}));
            world.record("FIRST", "C", "failed");
            import("build=2", "passed");
        } else {
            uploads.iter().for_each(|(query, outcome)| _ = import(query, outcome));
        }
        assert_eq!(status(&world), "fixed", "{uploads:?}");
    }
    let world = with_fix(json!({}), json!({}));
    world.edit("/cases/C", json!({"text": "Now with more"}));
    world.record("R", "C", "passed");
    assert_eq!(status(&world), "fixed", "the pass is stale");
}

#[test]
fn a_fix_on_a_branch_is_verified_there_while_main_still_fails() {
    let world = with_fix(json!({}), json!({}));
    world.import("build=1&branch=main", &[test("t", "failed", &[("test_key", "C")])]);
    world.import("build=2&branch=fix", &[test("t", "passed", &[("test_key", "C")])]);
    assert_eq!(status(&world), "verified");
}

#[test]
fn an_incident_is_verified_just_as_long_as_its_retest_stands() {
    let world = with_fix(json!({}), json!({}));
    let passes = [(); 2].map(|()| world.record("R", "C", "passed"));
    withdraw(&world, &passes[0]);
    assert_eq!(status(&world), "verified");
    world.delete("/incidents/I");
    withdraw(&world, &passes[1]);
    world.post("/incidents/I/restore", Value::Null);
    assert_eq!(status(&world), "fixed");

    let pass = world.record("R", "C", "passed");
    world
        .call("POST", &format!("/results/{}/incidents/I", text(&pass["id"])), Value::Null)
        .refused(409, "is a pass");
    world.delete("/runs/R");
    assert_eq!(status(&world), "fixed");
    world.post("/runs/R/restore", Value::Null);
    assert_eq!(status(&world), "verified");
    let copy = world.post("/bulk/incidents", json!({"action": "copy", "keys": ["I"]}));
    assert_eq!(world.get(&format!("/incidents/{}", text(&copy["keys"][0])))["status"], Value::Null);
    let moved = world.edit("/incidents/I", json!({"fixed_in": "9"}));
    assert_eq!([&moved["status"], &moved["verified_in"]], [&json!("fixed"), &Value::Null]);

    world.edit("/incidents/I", json!({"fixed_in": "2"}));
    world.record("R", "C", "passed");
    world.edit("/incidents/I", json!({"status": "closed"}));
    world.delete("/runs/R");
    assert_eq!(status(&world), "closed", "closing it was a person's decision");
}
