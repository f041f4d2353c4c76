//! Worked examples of the verdict rule, and how the matrix presents it. `verdict_model` covers the rule's whole breadth.

use crate::support::*;

fn with_requirements(keys: &[&str]) -> World {
    let world = World::new();
    keys.iter().for_each(|key| world.add("requirements", key, json!({})));
    world
}

fn reason(world: &World, scope: &str) -> String {
    text(&world.get(&format!("/matrix?{scope}"))["items"][0]["reason"])
}

#[test]
fn rows_come_in_tree_order_and_headings_roll_up_without_being_counted() {
    let world = World::new();
    for (key, parent, heading) in [
        ("H-10", None, true),
        ("H-2", None, true),
        ("Z", Some("H-2"), false),
        ("A-10", Some("Z"), false),
        ("A-9", Some("Z"), false),
    ] {
        world.add(
            "requirements",
            key,
            json!({"parent": parent, "heading": heading, "priority": (key == "A-9").then_some("high")}),
        );
    }
    world.import("", &[test_of("A-9", "a", "passed"), test_of("A-10", "b", "failed")]);
    assert_eq!(world.column("/matrix?limit=2", "key"), ["H-2", "Z", "A-9", "A-10", "H-10"]);
    assert_eq!(world.column("/matrix", "verdict"), ["failed", "failed", "passed", "failed", "null"]);
    assert_eq!(world.column("/matrix", "parent"), ["null", "H-2", "Z", "Z", "null"]);
    assert_eq!(
        world.get("/matrix?limit=1")["summary"],
        json!({"passed": 1, "failed": 2, "blocked": 0, "stale": 0, "not_run": 0, "uncovered": 0})
    );
    assert_eq!(reason(&world, ""), "Z, below it, has failed.");
    assert_eq!(world.column("/matrix?verdict=failed", "key"), ["Z", "A-10"]);
    assert_eq!(world.column("/matrix?q=priority:high+verdict:passed", "key"), ["A-9"]);
    world.call("PUT", "/cases/TC-1/verifies/H-2", Value::Null).refused(422, "H-2 is a heading");
    world
        .call("PATCH", "/requirements/A-10", json!({"revision": 1, "heading": true}))
        .refused(422, "heading: TC-2 verifies this");
}

#[test]
fn later_pages_show_the_same_moment_as_the_first() {
    let world = with_requirements(&["B", "C"]);
    let first = world.get("/matrix?limit=1");
    world.add("requirements", "A", json!({}));
    let second = world.get(&format!("/matrix?limit=1&cursor={}", text(&first["next"])));
    assert_eq!(
        (&second["items"][0]["key"], &second["total"], &second["next"]),
        (&json!("C"), &json!(2), &Value::Null)
    );
}

#[test]
fn each_verdict_says_what_decided_it() {
    let world = with_requirements(&["R"]);
    assert_eq!(reason(&world, ""), "No case verifies it.");
    world.import(
        "build=1&environment=linux&job=unit&executed_at=2024-03-01T10:00:00%2B01:00",
        &[test_of("R", "pay[USD]", "failed")],
    );
    assert_eq!(reason(&world, ""), "TC-1: “USD” failed in linux on build 1 (LOG-1, job unit, 1 Mar 2024).");
    assert_eq!(
        [reason(&world, "build=unknown"), reason(&world, "environment=unknown")],
        ["TC-1: It has no result in this scope."; 2]
    );

    assert!(world.pages().get("/matrix?build=1.l").contains("There are no results for the build “1.l”"));
    world.import(
        "build=2&environment=linux&executed_at=2024-03-02T10:00:00+01:00",
        &[test("pay[USD]", "passed", &[])],
    );
    let passed = "TC-1: “USD” passed in linux on build 2 (LOG-2, 2 Mar 2024)";
    assert_eq!(reason(&world, ""), format!("{passed}."));
    world.add("plans", "P", json!({"environments": ["linux", "windows"]}));
    assert_eq!(
        reason(&world, "plan=P"),
        "TC-1: It has no result that counts in windows, which the plan asks for."
    );
    world.edit("/requirements/R", json!({"text": "Changed"}));
    assert_eq!(
        reason(&world, ""),
        "TC-1: It passed, but R changed in revision 2, after this link was made or last confirmed."
    );
    world.put("/cases/TC-1/verifies/R");
    world.import("build=3", &[test("other", "passed", &[])]);
    assert_eq!(
        reason(&world, ""),
        format!("{passed}, but has been silent for over 14 days of other results.")
    );
    world.edit("/cases/TC-1", json!({"text": "Changed"}));
    assert_eq!(reason(&world, ""), format!("{passed}, but the case has changed since, in revision 2."));
}

#[test]
fn a_suspect_link_shows_its_change_and_is_confirmed_from_the_page() {
    let world = World::new();
    world.add("requirements", "R", json!({"text": "For 60 days"}));
    world.import("", &[test_of("R", "a", "passed")]);
    world.edit("/requirements/R", json!({"text": "For 90 days"}));
    let pages = world.pages();
    for path in ["/matrix", "/requirements/R"] {
        assert!(pages.get(path).contains("<del>60</del><ins>90</ins>"), "{path}");
    }
    pages.post("/verifications", &[("case", "TC-1"), ("requirement", "R")]);
    assert_eq!(
        (world.verdicts("")["R"].as_str(), world.column("/changes", "action")[0].as_str()),
        ("passed", "link.confirm")
    );
}

#[test]
fn results_by_hand_are_carried_over_to_a_plans_later_builds() {
    let world = with_requirements(&["R"]);
    world.add("cases", "C", json!({"verifies": ["R"]}));
    world.add("plans", "P", json!({}));
    for (run, build, outcome) in [("ONE", "1", "passed"), ("THREE", "3", "failed")] {
        world.add("runs", run, json!({"build": build}));
        world.record(run, "C", outcome);
        world.import("build=2", &[test(run, "passed", &[])]);
    }
    let link = &world.get("/matrix?plan=P&build=2")["items"][0]["cases"][0];
    assert_eq!(
        (&link["verdict"], &link["carried_over"], &link["run"]),
        (&json!("passed"), &json!(true), &json!("ONE"))
    );
    assert_eq!(
        ["build=2", "plan=P&build=4", "plan=P&build=3"].map(|scope| world.verdicts(scope)["R"].clone()),
        ["not_run", "not_run", "failed"]
    );
    world.edit("/plans/P", json!({"no_carry_over": true}));
    assert_eq!(world.verdicts("plan=P&build=2")["R"], "not_run");
}

#[test]
fn a_pass_by_hand_falls_silent_after_its_own_number_of_days() {
    let world = with_requirements(&["R"]);
    world.add("cases", "C", json!({"verifies": ["R"]}));
    world.add("runs", "RUN", json!({}));
    world.record("RUN", "C", "passed");
    world.site.database.sql("UPDATE batches SET executed_at = executed_at - interval '60 days'");
    world.import("", &[test("other", "passed", &[])]);
    let then = world.instant();
    world.call("PATCH", "/settings", json!({"silent_days_by_hand": 59})).ok();
    assert_eq!(
        [world.verdicts("")["R"].as_str(), &world.verdicts(&format!("at={then}"))["R"]],
        ["stale", "passed"]
    );
}

#[test]
fn a_waiver_lasts_until_it_is_ended_its_day_or_its_next_result() {
    let mut world = with_requirements(&["R"]);
    world.import("build=1&environment=linux", &[test_of("R", "a", "passed")]);
    world.import("build=1&environment=windows", &[test("a", "failed", &[])]);
    let waive = |api: &Api, subject: Value, name: &str, value: Value| {
        api.call("POST", "/waivers", json!({"subjects": [subject], "reason": "Known", name: value}))
    };
    let windows = json!({"case": "TC-1", "environment": "Windows"});
    waive(&world, json!({"case": "TC-1"}), "until", Value::Null).ok();
    assert_eq!(reason(&world, ""), "TC-1: Its results are waived, and nothing else verifies it.");
    world.delete("/waivers/1");

    waive(&world, windows.clone(), "until_next_result", json!(true)).ok();
    world.import("build=2&environment=linux", &[test("a", "passed", &[])]);
    world.import("build=2&environment=windows&branch=side", &[test("a", "failed", &[])]);
    assert_eq!(
        (world.verdicts("")["R"].as_str(), world.column("/waivers", "reason")),
        ("passed", vec!["Known".into()])
    );
    world.import("build=2&environment=windows", &[test("a", "failed", &[])]);
    assert_eq!((world.verdicts("")["R"].as_str(), world.items("/waivers").len()), ("failed", 0));

    waive(&world, windows.clone(), "until", json!(days_ago(2)[..10])).refused(422, "already over");
    waive(&world, json!({"case": "TC-1", "variant": "x"}), "until", Value::Null).refused(422, "variant");
    waive(&world, windows, "until", json!(days_ago(-1)[..10])).ok();
    assert_eq!(world.verdicts("")["R"], "passed");
    world.site.database.sql("UPDATE waivers SET last_day = last_day - 2");
    world.restart();
    assert_eq!(world.verdicts("")["R"], "failed");
}

#[test]
fn silent_tests_and_cases_that_verify_nothing_are_listed_and_waived_in_bulk() {
    let world = with_requirements(&["R"]);
    world.import(
        &format!("executed_at={}", days_ago(30)),
        &[test_of("R", "gone", "failed"), test_of("R", "pay[old]", "failed"), test("loose", "passed", &[])],
    );
    world.import("", &[test("pay[new]", "passed", &[]), test("loose", "failed", &[])]);
    assert_eq!(world.column("/matrix/cases?only=unlinked", "title"), ["shop.loose"]);
    assert_eq!(world.column("/matrix/cases?only=silent", "title"), ["shop.gone", "shop.pay"]);
    assert_eq!(world.verdicts("")["R"], "failed", "a failure never fades");

    let pages = world.pages();
    let page = pages.get("/matrix/cases?only=silent");
    let ticks: Vec<String> = page
        .split(r#"name="subjects" value=""#)
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap().replace("&#34;", "\""))
        .collect();
    pages.post("/waivers/archive-instead", &[("subjects", &ticks[0])]);
    pages.post("/waivers", &[("subjects", &ticks[1]), ("reason", "Renamed")]);
    assert!(ticks.len() == 2 && world.items("/matrix/cases?only=silent").is_empty());
    assert_eq!(world.verdicts("")["R"], "passed");
}

#[test]
fn the_csv_has_every_row_and_no_formula() {
    let world = World::new();
    world.add("requirements", "R1", json!({"title": "=SUM(A1), \"quoted\""}));
    world.add("requirements", "R2", json!({}));
    world.import("environment=linux", &[test_of("R1", "a", "passed"), test_of("R1", "b", "failed")]);
    let reply = world.call("GET", "/matrix?format=csv&limit=1", Value::Null);
    assert_eq!(reply.header("content-type"), "text/csv; charset=utf-8");
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&reply.body[..]);
    let lines: Vec<String> = reader
        .records()
        .map(|line| [0, 1, 5, 6, 8, 12].map(|column| line.as_ref().unwrap()[column].to_owned()).join("|"))
        .collect();
    let expected = [
        "key|title|verdict|case|case_verdict|in linux",
        "R1|'=SUM(A1), \"quoted\"|failed|TC-2|failed|failed",
        "R1|'=SUM(A1), \"quoted\"|failed|TC-1|passed|passed",
        "R2|About R2|uncovered|||",
    ];
    assert_eq!(lines, expected);
    assert_eq!(world.pages().get("/matrix?format=csv"), reply.text());
}

#[test]
fn snapshots_and_the_graph_in_memory_equal_a_recomputation() {
    let mut world = World::new();
    world.admin.post("/demo", Value::Null);
    let tests: Vec<String> =
        (0..600).map(|n| test(&format!("t{n}"), if n % 7 == 0 { "failed" } else { "passed" }, &[])).collect();
    let mut scopes = vec![
        "p/matrix/cases?".to_owned(),
        "demo/matrix?".into(),
        "demo/matrix?plan=TP-1&build=2.4.0-rc3".into(),
    ];
    for (round, build) in ["1", "2", "3", "1", "4", "4"].into_iter().enumerate() {
        world.import(&format!("build={build}"), &tests[round * 50..600 - round * 40]);
        scopes.push(format!("p/matrix/cases?at={}", world.instant()));
    }
    world.delete("/imports/5");
    let read = |world: &World| {
        scopes
            .iter()
            .map(|scope| world.admin.items(&format!("/projects/{scope}&limit=1000")))
            .collect::<Vec<_>>()
    };
    let with_snapshots = read(&world);
    assert!(world.site.database.sql("DELETE FROM snapshots RETURNING ''").len() > 5);
    world.restart();
    assert!(read(&world) == with_snapshots);
}

#[test]
fn an_upload_into_an_overtaken_run_brings_back_its_highest_attempt() {
    let world = with_requirements(&["R"]);
    let report = |outcome| (0..200).map(|n| test_of("R", &format!("t{n}"), outcome)).collect::<Vec<_>>();
    world.import("build=1&run=first&attempt=2", &report("failed"));
    for run in ["second", "third"] {
        world.import(&format!("build=1&run={run}"), &report("passed"));
    }
    assert_eq!(world.verdicts("")["R"], "passed");
    world.import("build=1&run=first&attempt=1", &report("passed")[..1]);
    assert_eq!(world.verdicts("")["R"], "failed");
}
