//! Summary reports.

use crate::approvals::{ADMIN, submit};
use crate::support::*;

const INTERVENTIONS: &str = "Changes that could have made green out of red";

fn with_plan() -> World {
    let world = World::new();
    for key in ["GOOD", "BAD", "BARE", "ELSEWHERE"] {
        world.add("requirements", key, json!({"priority": "high"}));
    }
    world.add("plans", "P", json!({"requirements": ["GOOD", "BAD", "BARE"]}));
    world
}

#[test]
fn a_summary_shows_the_current_results_gaps_and_open_incidents_of_its_plan_and_build() {
    let world = with_plan();
    world.import(
        "build=1",
        &[test_of("GOOD", "a", "passed"), test_of("BAD", "b", "failed"), test("c", "failed", &[])],
    );
    world.import("build=2", &[test("b", "passed", &[])]);
    world.post("/waivers", json!({"subjects": [{"case": "TC-3"}], "reason": "Being rewritten"}));
    for (key, status, severity) in
        [("MINOR", "deferred", "minor"), ("WORST", "fixed", "critical"), ("DONE", "closed", "critical")]
    {
        world.add(
            "incidents",
            key,
            json!({"status": status, "severity": severity, "case": "TC-2", "fixed_in": "2"}),
        );
    }
    world.add("summaries", "S", json!({"plan": "P", "build": "1"}));
    let report = sections(&world, "/summaries/S");
    assert_eq!(sentences(&report)[0], "On build 1, 1 of 3 requirements is verified. 2 incidents are open.");
    for (caption, keys) in [
        ("Requirements that failed", &["BAD"][..]),
        ("Requirements with no case", &["BARE"]),
        ("Open incidents", &["WORST", "MINOR"]),
        ("Runs that this report rests on", &["LOG-1"]),
    ] {
        assert_eq!(column(&report, caption, 0), keys, "{caption}");
    }
    assert_eq!(
        lines(&report, "Cases that failed", &[0, 2, 4, 5]),
        ["TC-2 | LOG-1 | expected 2, got 3 | WORST"]
    );
    assert_eq!(lines(&report, "Resolved incidents", &[0, 3]), ["DONE | Closed. Fixed in 2"]);
    assert_eq!(lines(&report, "Waivers", &[0, 4, 5]), ["TC-3 | admin | Being rewritten"]);
    assert_eq!(
        lines(&report, "Remaining risk, by priority", &[0, 1, 2, 3]),
        ["High | failed | 1 of 3 | 1 failed, 1 with no case"]
    );
    world.import("build=1", &[test("b", "passed", &[])]);
    assert!(world.pages().get("/summaries/S").contains("On build 1, 2 of 3 requirements are verified."));
}

#[test]
fn a_draft_takes_the_latest_build_and_leaves_no_section_empty() {
    let world = with_plan();
    let is_whole = |key: &str| {
        sections(&world, &format!("/summaries/{key}")).iter().all(|section| section["blocks"] != json!([]))
    };
    assert_eq!(world.post("/plans/P/summaries", json!({}))["build"], Value::Null);
    for build in ["1", "2"] {
        world.import(&format!("build={build}"), &[test_of("GOOD", "a", "passed")]);
    }
    world.import("build=3&branch=side", &[test("a", "failed", &[])]);
    assert_eq!(world.post("/plans/P/summaries", json!({}))["title"], "About P, build 2");
    assert_eq!(world.pages().post("/plans/P/summaries", &[("build", "1")]), "/p/p/summaries/SUM-3/document");
    assert!(["SUM-1", "SUM-2", "SUM-3"].into_iter().all(is_whole));
    world.call("POST", "/plans/P/summaries", json!({"build": "9"})).refused(422, "no build “9”");
}

#[test]
fn each_variance_says_who_and_why_and_the_effort_is_added_up() {
    let world = with_plan();
    let (tester, _) = world.member("tina", "tester");
    for key in ["SKIPPED", "CARRIED", "PLANNED", "FORGOTTEN"] {
        world.add("cases", key, json!({"verifies": ["GOOD"]}));
    }
    let milestones = json!([
        {"name": "Late", "owner": "Ann", "planned": day(-3).0, "actual": day(-1).0, "reason": "Rain"},
        {"name": "Due today", "planned": day(0).0},
    ]);
    tester.edit(
        "/plans/P",
        json!({"requirements": [], "exclusions": [{"requirement": "ELSEWHERE", "reason": "Next time"}]}),
    );
    world.edit("/plans/P", json!({"milestones": milestones, "tasks": [{"hours": 0.1}, {"hours": 7.2}]}));
    world.add("runs", "OLD", json!({"build": "1"}));
    world.record("OLD", "CARRIED", "passed");
    tester.add("runs", "LATER", json!({"build": "2", "cases": ["SKIPPED", "PLANNED"]}));
    tester.post(
        "/runs/LATER/results",
        json!({"case": "SKIPPED", "outcome": "skipped", "comment": "No printer"}),
    );
    world.import("build=2", &[test("a", "passed", &[]), test("b", "skipped", &[])]);
    world.post("/plans/P/summaries", json!({}));
    let report = sections(&world, "/summaries/SUM-1");
    assert_eq!(
        lines(&report, "Late milestones", &[1, 2, 3, 4, 5]),
        [format!("Late | {} | 2 days late | Ann | Rain", day(-1).1)]
    );
    assert_eq!(
        lines(&report, "Requirements that the plan excludes", &[0, 2, 3]),
        ["ELSEWHERE | tina | Next time"]
    );
    assert_eq!(
        lines(&report, "Cases not run", &[0, 2, 3]),
        ["FORGOTTEN | No run | ", "PLANNED | LATER | tina"]
    );
    assert_eq!(
        lines(&report, "Cases that were skipped", &[0, 3, 4]),
        ["SKIPPED | tina | No printer", "TC-2 | admin | No reason was given."]
    );
    assert_eq!(
        lines(&report, "Results carried over from earlier builds", &[0, 3, 5]),
        ["CARRIED | admin | It was recorded as passed on build 1, and not run again."]
    );
    assert_eq!(
        ["Results recorded", "Machine time", "Effort planned"].map(|label| fact(&report, label)),
        ["2 by hand and 2 automated, in 3 runs", "0.5 s", "7.3 hours"]
    );
    assert_eq!(lines(&report, "Testing by hand", &[0, 1, 2]), ["admin | 1 | 1", "tina | 1 | 1"]);
}

#[test]
fn whatever_could_have_made_green_out_of_red_is_listed_with_who_and_why() {
    let world = with_plan();
    let (tester, _) = world.member("tina", "tester");
    world.import(
        "build=1",
        &[
            test_of("BAD", "a", "failed"),
            test_of("BAD", "b", "failed"),
            test("c", "failed", &[]),
            test_of("GOOD", "d", "passed"),
        ],
    );
    world.import("build=1&job=second", &[test("d", "failed", &[]), test("e", "passed", &[])]);
    world.import("build=1&job=third", &[test("d", "error", &[])]);
    world.add("runs", "RUN", json!({"build": "1"}));
    world.add("runs", "ON-MAC", json!({"environment": "mac"}));
    let result = world.record("RUN", "TC-4", "blocked");
    world.add("incidents", "I", json!({"severity": "critical"}));
    world.add("summaries", "S", json!({"plan": "P", "build": "1"}));
    let mut listed = 0;
    let mut expect = |line: &str| {
        let all = lines(&sections(&world, "/summaries/S"), INTERVENTIONS, &[0, 1, 2, 4]);
        listed += 1;
        assert_eq!((all.len(), all[0].as_str()), (listed, line));
    };
    tester.delete("/cases/TC-1/verifies/BAD?reason=Wrong link");
    expect("TC-1 | Ended its link to BAD. The case has failed. | tina | Wrong link");
    tester.delete("/cases/TC-2?reason=Flaky");
    expect("TC-2 | Archived the case “shop.b”, which has failed. | tina | Flaky");
    tester.post("/archivals", json!({"keys": ["TC-3"]}));
    expect("TC-3 | Archived the case “shop.c”, which has failed. | tina | No reason was given.");
    tester.delete(&format!("/results/{}?reason=Wrong case", text(&result["id"])));
    expect("TC-4 | Withdrew a result (blocked) in RUN. | tina | Wrong case");
    tester.delete("/imports/2?reason=Bad machine");
    expect("LOG-2 | Withdrew an upload, with 2 results: 1 failed or blocked. | tina | Bad machine");
    tester.delete("/runs/LOG-3?reason=Rerun");
    expect("LOG-3 | Archived the run, with 1 result: 1 failed or blocked. | tina | Rerun");
    tester.edit("/requirements/GOOD", json!({"text": "Quite new", "editorial": true, "reason": "A typo"}));
    expect(
        "GOOD | Revision 2 changed: text. It is marked as editorial, so the evidence stayed fresh. | tina | A typo",
    );
    tester.edit("/requirements/GOOD", json!({"text": "Newer"}));
    tester.put("/cases/TC-4/verifies/GOOD");
    expect("TC-4 | Confirmed that it still verifies GOOD, which had changed. | tina | No reason was given.");
    tester.edit("/requirements/BAD", json!({"priority": "low", "reason": "Rare"}));
    expect("BAD | Revision 2 changed: priority, from High to Low. | tina | Rare");
    tester.delete("/requirements/BARE?reason=Dropped");
    expect("BARE | Archived the requirement “About BARE”. | tina | Dropped");
    tester.edit("/incidents/I", json!({"severity": "minor", "reason": "Seldom"}));
    expect("I | Revision 2 changed: severity, from Critical to Minor. | tina | Seldom");
    tester.edit("/plans/P", json!({"requirements": ["GOOD", "BAD", "BARE"], "no_carry_over": true, "text": "Words", "reason": "Fresh"}));
    expect("P | Revision 2 changed: do not carry results over, from none to Yes. | tina | Fresh");
    world.delete("/environments/mac?reason=Sold");
    expect("mac | Archived the environment. | admin | Sold");
}

#[test]
fn what_has_no_bearing_on_the_plan_and_build_or_was_undone_is_not_listed() {
    let world = World::new();
    for key in ["R", "ELSEWHERE"] {
        world.add("requirements", key, json!({}));
    }
    for (key, requirement) in [("EARLY", "R"), ("BACK", "R"), ("FOREIGN", "ELSEWHERE")] {
        world.add("cases", key, json!({"verifies": [requirement]}));
    }
    world.delete("/cases/EARLY");
    world.add("plans", "P", json!({"requirements": ["R"]}));
    world.import("build=1", &[test_of("R", "a", "passed")]);
    world.import("build=2", &[test("a", "failed", &[])]);
    for path in [
        "/imports/2",
        "/cases/BACK",
        "/cases/FOREIGN/verifies/ELSEWHERE",
        "/cases/FOREIGN",
        "/requirements/ELSEWHERE",
    ] {
        world.delete(path);
    }
    world.post("/cases/BACK/restore", Value::Null);
    world.edit("/plans/P", json!({"approach": "Words"}));
    world.edit("/requirements/R", json!({"priority": "high"}));
    world.add("summaries", "S", json!({"plan": "P", "build": "1"}));
    assert_eq!(column(&sections(&world, "/summaries/S"), INTERVENTIONS, 1), [""; 0]);
}

#[test]
fn a_summary_says_what_changed_since_the_previous_one_as_that_was_put_up() {
    let world = with_plan();
    world.import("build=1", &[test_of("GOOD", "a", "passed"), test_of("BAD", "b", "failed")]);
    world.add("incidents", "OLD", json!({}));
    world.post("/plans/P/summaries", json!({}));
    submit(&world, "SUM-1", &[ADMIN]);
    world.import("build=1", &[test("b", "passed", &[])]);
    world.import("build=2", &[test("a", "failed", &[]), test("b", "passed", &[])]);
    world.edit("/incidents/OLD", json!({"status": "closed"}));
    world.add("incidents", "LATER", json!({}));
    world.post("/plans/P/summaries", json!({}));
    let report = sections(&world, "/summaries/SUM-2");
    assert_eq!(
        sentences(&report)[1],
        "The previous summary was SUM-1, on build 1. Requirements since then: 1 fixed, 1 broken. Incidents: 1 newly open, 1 no longer open."
    );
    assert_eq!(
        lines(&report, "Changes since the previous summary", &[0, 2, 3, 4]),
        ["GOOD | Broken | passed | failed", "BAD | Fixed | failed | passed"]
    );
}

#[test]
fn a_failure_that_was_skipped_deleted_replaced_or_closed_away_is_still_told() {
    let world = with_plan();
    let tests =
        |names: &[&str], outcome| names.iter().map(|name| test(name, outcome, &[])).collect::<Vec<_>>();
    world.import("build=1&environment=windows", &tests(&["skipped", "deleted", "replaced"], "failed"));
    world.import("build=2&environment=linux", &tests(&["skipped"], "passed"));
    world.import(
        "build=2&environment=windows",
        &[test("skipped", "skipped", &[]), test("replaced", "failed", &[])],
    );
    world.import("build=2&environment=windows", &tests(&["replaced"], "passed"));
    world.add("incidents", "I", json!({"status": "open"}));
    world.member("tina", "tester").0.edit("/incidents/I", json!({"status": "closed", "reason": "No time"}));
    world.edit("/incidents/I", json!({"tags": ["x"], "reason": "Tidying"}));
    world.post("/plans/P/summaries", json!({}));
    let report = sections(&world, "/summaries/SUM-1");
    assert_eq!(lines(&report, "Cases that were skipped", &[1, 2]), ["shop.skipped | LOG-3, windows"]);
    assert_eq!(
        lines(&report, "Earlier failures that were not run on this build", &[1, 2]),
        ["shop.deleted | 1"]
    );
    assert_eq!(
        lines(&report, "Failures that a later result on this build replaced", &[1, 2, 5]),
        ["shop.replaced | LOG-3, windows | expected 2, got 3"]
    );
    assert_eq!(lines(&report, INTERVENTIONS, &[0, 2, 4]), ["I | tina | No time"]);
    assert_eq!(lines(&report, "Resolved incidents", &[3, 4]), ["Closed. No time | tina"]);
}
