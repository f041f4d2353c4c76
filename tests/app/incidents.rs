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
