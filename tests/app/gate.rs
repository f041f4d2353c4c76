//! Exit criteria, and baselines.

use crate::support::*;

fn with_plan(criteria: Value) -> World {
    let world = World::new();
    for (key, priority) in [("HIGH", "high"), ("LOW", "low")] {
        world.add("requirements", key, json!({"priority": priority}));
    }
    world.add("plans", "P", json!({"exit_criteria": criteria}));
    world
}

/// Whether it is ready, and each criterion's state.
fn gate(world: &World, query: &str) -> (bool, String) {
    let gate = world.get(&format!("/plans/P/gate?{query}"));
    let criteria = gate["criteria"].as_array().unwrap();
    assert!(criteria.iter().all(|criterion| criterion["met"] == (criterion["state"] == "met")));
    (
        gate["ready"] == true,
        criteria.iter().map(|criterion| text(&criterion["state"])).collect::<Vec<_>>().join(" "),
    )
}

#[test]
fn each_usual_criterion_holds_a_release_back() {
    let world = with_plan(Value::Null);
    assert_eq!(gate(&world, ""), (false, "unmet lacking_data met lacking_data".into()));
    let passing = [test_of("HIGH", "a", "passed"), test_of("LOW", "b", "passed")];
    world.import("build=1", &passing);
    assert_eq!(gate(&world, "build=1"), (true, "met met met met".into()));
    world.import("build=2", &[&passing[..], &[test("unlinked", "failed", &[])]].concat());
    assert_eq!(gate(&world, "build=2"), (false, "met unmet met met".into()));
    world.import("build=3", &[&passing[..], &["<error/>".to_owned()]].concat());
    assert_eq!(gate(&world, "build=3"), (false, "met met met unmet".into()));
    world.add("incidents", "MAJOR", json!({"severity": "major"}));
    let before = world.instant();
    world.add("incidents", "CRITICAL", json!({"severity": "critical", "status": "fixed", "fixed_in": "9"}));
    assert_eq!(
        [gate(&world, "build=1").1, gate(&world, &format!("build=1&at={before}")).1],
        ["met met unmet met", "met met met met"]
    );
    assert!(!gate(&world, "build=unknown").0);
}

#[test]
fn chosen_criteria_have_their_limits_and_read_the_same_everywhere() {
    let world = with_plan(json!([
        {"kind": "requirements_passed", "priority": "high"},
        {"kind": "cases_run", "limit": 75},
        {"kind": "pass_rate", "limit": 66.7},
        {"kind": "open_incidents", "severity": "major", "limit": 1},
        {"kind": "no_stale_evidence"},
    ]));
    world.import(
        "build=1",
        &[
            test_of("HIGH", "a", "passed"),
            test_of("LOW", "b", "passed"),
            test("c", "failed", &[]),
            test("d", "skipped", &[]),
        ],
    );
    world.add("incidents", "I", json!({"severity": "critical"}));
    world.edit("/requirements/LOW", json!({"text": "Changed"}));
    let found = world.get("/plans/P/gate?build=1");
    let lines: Vec<String> = found["criteria"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| ["state", "name", "actual"].map(|part| text(&line[part])).join("|"))
        .collect();
    let expected = [
        "met|All requirements of high priority or above have passed|1 of 1 (100%)",
        "met|At least 75% of cases have been run|3 of 4 (75%)",
        "unmet|At least 66.7% of cases with a result have passed|2 of 3 (66.6%)",
        "met|At most 1 open incident of major severity or above|1 open",
        "unmet|No evidence is stale|0 stale cases, 1 stale link",
    ];
    assert_eq!(lines, expected);
    world.add("summaries", "S", json!({"plan": "P", "build": "1"}));
    let pages = world.pages();
    for path in ["/plans/P", "/plans/P/gate?build=1", "/summaries/S", "/summaries/S/document"] {
        assert!(pages.get(path).contains("2 of 3 (66.6%)"), "{path}");
    }
    assert!(pages.get("/plans/P/edit").contains(r#"name="exit_criteria.limit" value="66.7""#));
}

#[test]
fn lacking_data_and_an_empty_scope_are_never_ready() {
    let world = with_plan(json!([{"kind": "open_incidents"}]));
    assert_eq!(gate(&world, ""), (false, "met lacking_data".into()));
    world.import("", &[test_of("HIGH", "a", "passed")]);
    assert!(gate(&world, "").0);
    world.edit(
        "/plans/P",
        json!({"exit_criteria": [{"kind": "requirements_passed", "priority": "critical"}]}),
    );
    assert_eq!(gate(&world, ""), (false, "lacking_data".into()));
}

#[test]
fn only_a_manager_changes_criteria_and_only_to_ones_that_make_sense() {
    let world = with_plan(json!([{"kind": "pass_rate", "limit": 90}]));
    let (tester, link) = world.member("tester", "tester");
    tester.call("PATCH", "/plans/P", json!({"revision": 1, "exit_criteria": []})).refused(403, "manager");
    let form = [
        ("revision", "1"),
        ("title", "Renamed"),
        ("exit_criteria.kind", "pass_rate"),
        ("exit_criteria.limit", "90"),
    ];
    world.pages_of(&link).post("/plans/P/edit", &form);
    for (criterion, cause) in [
        (json!({"limit": 5}), "[0].kind: Choose"),
        (json!({"kind": "pass_rate", "limit": 101}), "from 0 to 100"),
        (json!({"kind": "pass_rate", "limit": "most"}), "Give a number"),
        (json!({"kind": "open_incidents", "limit": 0.5}), "whole number"),
        (json!({"kind": "cases_run", "priority": "high"}), "Only requirements_passed"),
    ] {
        world
            .call("PATCH", "/plans/P", json!({"revision": 2, "exit_criteria": [criterion]}))
            .refused(422, cause);
    }
}

#[test]
fn the_command_exits_with_the_verdict() {
    let world = with_plan(json!([{"kind": "requirements_passed", "priority": "high"}]));
    world.import("build=good", &[test_of("HIGH", "a", "passed")]);
    world.import("build=bad", &[test_of("HIGH", "a", "failed")]);
    let run = |url: &str, plan, build| {
        let output = world.site.instance.try_run(&[
            "gate",
            "--url",
            url,
            "--token",
            &world.token,
            "--project",
            "p",
            "--plan",
            plan,
            "--build",
            build,
        ]);
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let url = &world.site.server.url;
    for ((code, printed), expected, words) in [
        (run(url, "P", "good"), 0, "Ready to release: 1 of 1"),
        (
            run(url, "P", "bad"),
            1,
            "Unmet         All requirements of high priority or above have passed: 0 of 1",
        ),
        (run(url, "Q", "good"), 2, "There is no plan"),
        (run(url, "P", ""), 2, "--build"),
    ] {
        assert!(code == expected && printed.contains(words), "{code}: {printed}");
    }
}

#[test]
fn a_baseline_keeps_its_instant_and_is_compared_with_now_as_builds_are_with_each_other() {
    let world = with_plan(Value::Null);
    world.add("requirements", "GONE", json!({}));
    world.import("build=1", &[test_of("HIGH", "a", "passed"), test_of("LOW", "b", "failed")]);
    world.post("/baselines", json!({"name": "Freeze"}));
    let then = world.verdicts("");
    world.import("build=2", &[test("a", "failed", &[]), test("b", "passed", &[])]);
    world.edit("/requirements/HIGH", json!({"text": "Changed"}));
    world.delete("/requirements/GONE");
    world.add("requirements", "MORE", json!({}));
    assert_eq!(
        (world.verdicts("baseline=freeze"), world.column("/baselines", "name")),
        (then, vec!["Freeze".into()])
    );

    let compared = |query: &str| {
        world
            .items(&format!("/comparison?{query}"))
            .iter()
            .map(|row| format!("{} {}", text(&row["key"]), row["differences"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        compared("from_baseline=Freeze"),
        [r#"HIGH ["broken","changed"]"#, r#"LOW ["fixed"]"#, r#"MORE ["added"]"#, r#"GONE ["removed"]"#]
    );
    assert_eq!(compared("from_build=1&to_build=2"), [r#"HIGH ["broken"]"#, r#"LOW ["fixed"]"#]);
    assert!(world.pages().get("/comparison?from_baseline=Freeze").contains("About GONE"));

    world.call("GET", "/comparison?from_build=9", Value::Null).refused(422, "no build “9”");
    world.call("GET", "/matrix?baseline=Other", Value::Null).refused(404, "no baseline");
    world.call("POST", "/baselines", json!({"name": "FREEZE"})).refused(409, "already");
    world.call("POST", "/baselines", json!({"name": "Later", "at": days_ago(-1)})).refused(422, "future");
    world
        .member("tester", "tester")
        .0
        .call("POST", "/baselines", json!({"name": "Mine"}))
        .refused(403, "manager");
}

#[test]
fn a_blank_build_or_an_archived_plan_is_never_ready_and_what_is_not_counted_is_said() {
    let world = with_plan(
        json!([{"kind": "requirements_passed", "priority": "high"}, {"kind": "open_incidents", "severity": "major"}]),
    );
    world.import("build=1", &[test_of("HIGH", "a", "passed")]);
    world.add("requirements", "UNRANKED", json!({}));
    world.add("incidents", "UNGRADED", json!({}));
    let criteria = world.get("/plans/P/gate")["criteria"].clone();
    assert_eq!(
        [&criteria[0]["actual"], &criteria[1]["actual"]],
        ["1 of 1 (100%), not counting 1 with no priority", "0 open, not counting 1 with no severity"]
    );
    for blank in ["", "%20"] {
        world
            .call("GET", &format!("/plans/P/gate?build={blank}"), Value::Null)
            .refused(422, "build: This is empty");
    }
    world.delete("/plans/P");
    assert_eq!(gate(&world, "build=1"), (false, "met met unmet".into()));
}
