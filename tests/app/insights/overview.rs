//! Whether a release is ready, and what stands in its way.

use super::*;

const OVERVIEW: &str = "/overview?plan=P";

fn with_requirements(fields: Value) -> World {
    let world = with_plan(fields);
    for (key, priority) in [("A", "low"), ("B", "critical"), ("C", "medium")] {
        world.add("requirements", key, json!({"priority": priority}));
    }
    world
}

#[test]
fn what_blocks_the_gate_is_listed_by_risk_with_its_owner() {
    let world = with_requirements(json!({}));
    for name in ["fixer", "keeper"] {
        world.member(name, "tester");
    }
    world.import(
        "build=1",
        &[test_of("A", "a", "failed"), test_of("B", "b", "failed"), test("loose", "failed", &[])],
    );
    world.edit("/cases/TC-1", json!({"owner": "keeper@example.test"}));
    world.add(
        "incidents",
        "I",
        json!({"severity": "critical", "case": "TC-2", "assignee": "fixer@example.test"}),
    );
    world.add("incidents", "MINOR", json!({"severity": "minor"}));
    let (readiness, blockers) = (panel(&world, OVERVIEW, "readiness"), panel(&world, OVERVIEW, "blockers"));
    assert_eq!(
        (&readiness["title"], &readiness["figures"]),
        (&json!("Not ready to release"), &world.get("/plans/P/gate"))
    );
    assert_eq!(
        table(&blockers, &[1, 0, 5]),
        [
            "I | incident | fixer",
            "B | failed | fixer",
            "TC-3 | failed | Nobody",
            "C | uncovered | admin",
            "A | failed | keeper"
        ]
    );
    world.edit("/plans/P", json!({"exit_criteria": [{"kind": "requirements_passed", "priority": "high"}]}));
    assert_eq!(table(&panel(&world, OVERVIEW, "blockers"), &[1]), ["B"]);
    world.import("build=2", &[test("b", "passed", &[])]);
    assert_eq!(world.get(OVERVIEW)["panels"]["blockers"], Value::Null);
    assert_eq!(table(&panel(&world, "/overview?plan=P&build=1", "blockers"), &[1]), ["B"]);
}

#[test]
fn each_builds_bar_is_the_matrix_behind_it_and_follows_a_withdrawal() {
    let world = with_requirements(json!({}));
    let first = world.import("build=1", &[test_of("A", "a", "passed"), test_of("B", "b", "failed")]);
    world.import(
        "build=2",
        &[test("a", "failed", &[]), test("b", "passed", &[]), test_of("C", "c", "passed")],
    );
    let passed = || {
        let builds = panel(&world, OVERVIEW, "builds");
        let points = builds["blocks"][0]["chart"]["points"].as_array().unwrap().iter();
        let tallies = points.zip(builds["figures"]["builds"].as_array().unwrap()).map(|(point, build)| {
            assert_eq!(world.get(&text(&point["path"]))["summary"], build["requirements"]);
            build["requirements"]["passed"].as_i64().unwrap()
        });
        tallies.collect::<Vec<_>>()
    };
    assert_eq!(passed(), [1, 2]);
    let changes = panel(&world, OVERVIEW, "changes")["figures"].clone();
    assert_eq!(
        ["newly_failing", "passing_again", "no_longer_verified", "newly_verified"]
            .map(|name| changes[name].as_i64()),
        [1, 1, 1, 2].map(Some)
    );
    assert_eq!(
        column(&[panel(&world, "/overview?plan=P&panel=changes", "changes")], "1 case newly failing", 0),
        ["TC-1"]
    );
    world.delete(&format!("/imports/{}", first["upload"]));
    assert_eq!(passed(), [0, 2]);
}

#[test]
fn the_grid_shows_where_environments_disagree_and_nothing_where_the_plan_asks_for_nothing() {
    let world = with_requirements(
        json!({"environments": ["linux"], "environment_tags": [{"environment": "mac", "tag": "ui"}]}),
    );
    let ui = |outcome| test("b", outcome, &[("requirements", "B"), ("tags", "ui")]);
    world.import("environment=linux", &[test_of("A", "a", "passed"), ui("passed")]);
    world.import("environment=mac", &[ui("failed")]);
    assert_eq!(
        table(&panel(&world, OVERVIEW, "environments"), &[0, 2, 3]),
        ["B | passed | failed", "C | uncovered | uncovered", "A | passed | "]
    );
}

#[test]
fn changes_since_a_visit_stay_until_the_next_visit() {
    let world = with_requirements(json!({}));
    let pages = world.pages();
    world.import("build=1", &[test_of("A", "a", "passed")]);
    assert!(pages.get("?since=visit").contains("This is your first visit"));
    let left = world.instant();
    world.edit("/requirements/A", json!({"text": "Changed"}));
    world.add("incidents", "I", json!({}));
    // The visit ends, as if half an hour had passed since.
    world.site.database.sql(&format!("UPDATE changes SET time = time - interval '1 hour' WHERE time <= '{left}'; UPDATE visits SET seen_at = seen_at - interval '40 minutes'"));
    for _ in 0..2 {
        let page = pages.get("?since=visit");
        assert!(page.contains("1 requirement no longer verified") && page.contains("1 incident raised"));
    }
    assert_eq!(panel(&world, "/overview?plan=P&since=visit", "changes")["figures"]["added_or_changed"], 1);
    says(&panel(&world, &format!("/overview?since={}", world.instant()), "changes"), "Nothing has changed");
}

#[test]
fn the_finish_is_a_range_from_the_teams_own_pace_and_none_without_one() {
    let world = with_plan(
        json!({"milestones": [{"name": "Done", "planned": day(1).0}, {"name": "Begun", "planned": day(-2).0}]}),
    );
    world.add("requirements", "R", json!({}));
    let cases = Vec::from_iter((1..=20).map(|number| format!("C{number}")));
    cases.iter().for_each(|key| world.add("cases", key, json!({"verifies": ["R"], "estimate": 10})));
    world.add("runs", "RUN", json!({"cases": cases}));
    world.post("/runs/RUN/assignments", json!({"lines": ["C19", "C20"], "to": ["admin@example.test"]}));
    cases[..6].iter().for_each(|key| drop(world.record("RUN", key, "passed")));
    world.record("RUN", "C7", "blocked");
    let execution = panel(&world, OVERVIEW, "execution");
    says(&execution, "6 of 20 tests done, against 20 planned by today. A finish date takes results on 3");
    assert_eq!(execution["figures"]["finish"], Value::Null);
    // Two a day, on three days.
    world.site.database.sql("UPDATE batches SET executed_at = executed_at - (id - 1) % 3 * interval '1 day'; DELETE FROM snapshots");
    let execution = panel(&world, OVERVIEW, "execution");
    assert_eq!(
        (&execution["figures"]["left"], &execution["figures"]["finish"]["likely"]),
        (&json!(14), &json!(day(7).0))
    );
    says(&execution, "after the plan's last milestone");
    assert_eq!(
        table(&panel(&world, OVERVIEW, "workload"), &[0, 1, 2]),
        ["admin | 2 | 20 min", "Nobody | 11 | 1 h 50 min"]
    );
    says(&panel(&world, OVERVIEW, "milestones"), "0 of 2 reached, and 1 overdue");
}

#[test]
fn incidents_are_counted_by_severity_and_age_and_each_count_leads_to_its_rows() {
    let world = with_plan(json!({}));
    let old = defect(&world, 40, json!({"severity": "major"}));
    defect(&world, 1, json!({"severity": "major", "status": "new"}));
    defect(&world, 9, json!({"severity": "critical", "status": "closed", "resolved_on": day(-3).0}));
    world.delete(&format!("/incidents/{}", defect(&world, 1, json!({}))));
    says(&panel(&world, OVERVIEW, "incidents"), "3 opened and 1 closed");
    let ages = panel(&world, OVERVIEW, "ages");
    assert_eq!(table(&ages, &[0, 1, 2, 3, 4, 5]), ["Major | 1 |  |  | 1 | 2"]);
    assert_eq!(
        table(&panel(&world, &text(&ages["blocks"][0]["rows"][0][4]["path"]), "incidents"), &[0]),
        [old]
    );
}

#[test]
fn each_project_has_a_line_for_the_plan_that_it_is_working_towards() {
    let world = with_requirements(json!({"milestones": [{"name": "Out", "planned": day(9).0}]}));
    world.edit("/plans/P", json!({"requirements": ["A"]}));
    world.add("plans", "OLD", json!({"released_on": day(0).0}));
    world.add("plans", "NEXT", json!({"milestones": [{"name": "Out", "planned": day(90).0}]}));
    world.import("", &[test_of("A", "a", "passed")]);
    world.admin.new_project("other");
    let line = |line: &Value| {
        format!(
            "{} {} {} {}",
            line["project"]["key"], line["plan"]["key"], line["state"], line["requirements"]["passed"]
        )
    };
    assert_eq!(
        Vec::from_iter(world.admin.items("/overview").iter().map(line)),
        [r#""other" null "lacking_data" 0"#, r#""p" "P" "met" 1"#]
    );
    let viewer = Api { base: world.admin.base.clone(), ..world.member("viewer", "viewer").0 };
    assert_eq!(viewer.items("/overview").len(), 1);
    let pages = world.pages();
    assert!(
        pages.get("").contains("Ready to release") && pages.get("/overview").contains("Not ready to release")
    );
}
