//! What a plan holds, and what its document takes from the records.

use crate::approvals::{ADMIN, sign, submit};
use crate::support::*;

#[test]
fn an_exclusion_takes_its_branch_out_of_scope_except_what_is_named() {
    let world = World::new();
    for (key, parent) in [
        ("TOP", None),
        ("IN", Some("TOP")),
        ("OUT", Some("TOP")),
        ("BELOW", Some("OUT")),
        ("BACK", Some("OUT")),
    ] {
        world.add("requirements", key, json!({"parent": parent}));
    }
    world.import("", &[test_of("IN", "a", "passed"), test_of("BACK", "b", "skipped")]);
    world.add("plans", "P", json!({"exclusions": [{"requirement": "out", "reason": "Next release"}]}));
    let verdicts = || {
        world
            .verdicts("plan=P")
            .into_iter()
            .map(|(key, verdict)| format!("{key} {verdict}"))
            .collect::<Vec<_>>()
    };
    assert_eq!(verdicts(), ["IN passed", "TOP passed"]);
    assert_eq!(
        lines(&sections(&world, "/plans/P"), "Excluded requirements", &[0, 2]),
        ["OUT | Next release"]
    );
    assert!(world.pages().get("/requirements/OUT").contains("Excluded by"));
    world.edit("/plans/P", json!({"requirements": ["TOP", "BACK"]}));
    assert_eq!(verdicts(), ["BACK not_run", "IN passed", "TOP passed"]);
    world
        .call("PATCH", "/plans/P", json!({"revision": 2, "requirements": ["OUT"]}))
        .refused(422, "exclusions[0].requirement: OUT is also among");
}

#[test]
fn a_plan_has_its_level_and_its_tables_by_form_and_refuses_what_makes_no_sense() {
    let world = World::new();
    world.add("plans", "MASTER", json!({"level": "master"}));
    let form = "key=P&title=System&level=system&parent=MASTER&tasks.task=Run it&tasks.owner=Ann&tasks.hours=2.5&risks.risk=Rain\
        &risks.likelihood=high&risks.impact=low&risks.contingency=A roof&responsibilities.who=Ann&responsibilities.what=Runs\
        &milestones.name=Done&milestones.planned=2027-02-01&milestones.actual=2027-02-03";
    world
        .pages()
        .post("/plans/new", &form.split('&').map(|pair| pair.split_once('=').unwrap()).collect::<Vec<_>>());
    let plan = sections(&world, "/plans/P");
    assert_eq!([fact(&plan, "Level"), fact(&plan, "Parent")], ["System", "MASTER About MASTER"]);
    assert_eq!(lines(&plan, "Tasks", &[1, 2, 3]), ["Run it | Ann | 2.5"]);
    assert_eq!(lines(&plan, "Risks", &[1, 2, 3, 4]), ["Rain | High | Low | A roof"]);
    assert_eq!(lines(&plan, "Who does what", &[1, 2]), ["Ann | Runs"]);
    assert_eq!(lines(&plan, "Milestones", &[0, 1, 2, 3]), ["1 Feb 2027 | Done | 3 Feb 2027 | 2 days late"]);
    assert_eq!(column(&sections(&world, "/plans/MASTER"), "Documents under this plan", 0), ["P"]);
    for (mut fields, cause) in [
        (json!({"milestones": [{"planned": "1/2/2027"}]}), "milestones[0].planned: “1/2/2027” is not a day"),
        (json!({"milestones": [{"planned": "27-02-01"}]}), "is not a day"),
        (json!({"tasks": [{"hours": -1}]}), "tasks[0].hours"),
        (json!({"level": "beta"}), "level"),
    ] {
        fields["revision"] = 1.into();
        world.call("PATCH", "/plans/P", fields).refused(422, cause);
    }
}

#[test]
fn a_plan_lists_its_builds_and_its_cases_needs_and_finds_when_its_milestones_were_reached() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    for (key, verifies) in [("A", json!(["R"])), ("B", json!(["R"])), ("UNLINKED", json!([]))] {
        world.add("cases", key, json!({"verifies": verifies, "environmental_needs": "A printer"}));
    }
    world.import(&format!("build=0&executed_at={}", days_ago(9)), &[test("a", "passed", &[])]);
    let events = ["plan_approved", "items_accepted", "testing_began", "summary_approved"];
    world.add(
        "plans",
        "P",
        json!({"milestones": events.map(|event| json!({"event": event, "planned": day(-2).0}))}),
    );
    let states = || column(&sections(&world, "/plans/P?live=true"), "Milestones", 3);
    assert_eq!(states(), ["2 days overdue"; 4]);

    let pages = world.pages();
    sign(&pages, &submit(&world, "P", &[ADMIN]));
    world.add("transmittals", "T", json!({"plan": "P"}));
    world.put("/transmittals/T/acceptance");
    world.import(&format!("build=1&executed_at={}", days_ago(3)), &[test("a", "passed", &[])]);
    world.post("/plans/P/summaries", json!({}));
    assert_eq!(states(), ["2 days late", "2 days late", "Reached", "2 days overdue"]);
    sign(&pages, &submit(&world, "SUM-1", &[ADMIN]));
    assert_eq!(states()[3], "2 days late");

    let plan = sections(&world, "/plans/P?live=true");
    assert_eq!(column(&plan, "The latest builds tested", 0), ["1", "0"]);
    assert_eq!(lines(&plan, "What its cases need", &[0, 1, 2]), ["A | A printer | B"]);
    assert_eq!(column(&plan, "Documents under this plan", 0), ["T", "SUM-1"]);
}
