//! Who may do what, by API and by page.

use crate::support::*;

pub const ROLES: [&str; 4] = ["", "viewer", "tester", "manager"];

fn prepared() -> World {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add("cases", "C", json!({}));
    world.add("cases", "OLD", json!({}));
    world.add("plans", "P", json!({}));
    world.add("transmittals", "T", json!({}));
    world.add("runs", "RUN", json!({"cases": ["C"], "build": "1", "environment": "linux"}));
    world.record("RUN", "C", "failed");
    world.import("", &[test("a", "passed", &[]), test("b", "passed", &[])]);
    world.upload("/cases/C/attachments?filename=a.txt", "a").ok();
    world.upload("/builds/1/coverage", crate::code::COBERTURA).ok();
    world
}

/// An outsider finds nothing, a role below `least` is refused, and `least` succeeds.
pub fn check(what: &str, least: &str, mut status_as: impl FnMut(usize) -> u16) {
    let least = ROLES.iter().position(|role| *role == least).unwrap();
    let statuses: Vec<u16> = (0..=least).map(&mut status_as).collect();
    assert!(
        statuses[0] == 404 && statuses[1..least].iter().all(|status| *status == 403) && statuses[least] < 400,
        "{what}: {statuses:?}"
    );
}

#[test]
fn each_call_takes_its_role() {
    let world = prepared();
    let users = ROLES.map(|role| world.member(&format!("a-{role}"), role).0);
    let none = Value::Null;
    for (least, method, path, body) in [
        ("viewer", "GET", "/matrix", none.clone()),
        ("viewer", "GET", "/cases/C/document", none.clone()),
        ("viewer", "GET", "/search?q=c", none.clone()),
        ("viewer", "GET", "/results/1.0.1", none.clone()),
        ("viewer", "GET", "/attachments/1", none.clone()),
        ("viewer", "GET", "/changes", none.clone()),
        ("tester", "POST", "/cases", json!({"title": "New"})),
        ("tester", "PATCH", "/cases/C", json!({"revision": 1, "title": "Changed"})),
        ("tester", "PUT", "/cases/C/verifies/R", none.clone()),
        ("tester", "DELETE", "/cases/C/verifies/R", none.clone()),
        ("tester", "PUT", "/cases/C/links/R", none.clone()),
        ("tester", "DELETE", "/cases/C/links/R", none.clone()),
        ("tester", "POST", "/cases/C/comments", json!({"text": "Hello"})),
        ("tester", "POST", "/cases/C/attachments", json!("a file")),
        ("tester", "DELETE", "/attachments/1", none.clone()),
        ("tester", "DELETE", "/cases/OLD", none.clone()),
        ("tester", "POST", "/cases/OLD/restore", none.clone()),
        ("tester", "POST", "/archivals", json!({"keys": ["OLD"]})),
        ("tester", "POST", "/cases/TC-1/merge", json!({"into": "TC-2"})),
        ("tester", "PUT", "/runs/RUN/cases/C", none.clone()),
        ("tester", "POST", "/runs/RUN/results", json!({"case": "C", "outcome": "passed"})),
        ("tester", "POST", "/results/1.0.1/incident", none.clone()),
        ("tester", "DELETE", "/results/1.0.1", none.clone()),
        ("tester", "DELETE", "/imports/2", none.clone()),
        ("tester", "PUT", "/builds/1/names/one", none.clone()),
        ("tester", "POST", "/plans/P/summaries", json!({})),
        ("tester", "POST", "/folders", json!({"path": "A"})),
        ("tester", "PATCH", "/folders", json!({"path": "A", "to": "B"})),
        ("tester", "DELETE", "/folders?path=B", none.clone()),
        ("tester", "PUT", "/views/cases", json!({"name": "V"})),
        ("tester", "POST", "/bulk/cases", json!({"action": "edit", "keys": ["C"], "add_tags": ["x"]})),
        ("tester", "POST", "/runs/start", json!({"from": "cases", "cases": ["C"]})),
        ("tester", "POST", "/runs/RUN/assignments", json!({"lines": ["C"]})),
        ("tester", "POST", "/runs/RUN/bulk-results", json!({"lines": ["C"], "outcome": "passed"})),
        ("tester", "PUT", "/runs/RUN/closed", none.clone()),
        ("manager", "PUT", "/custom-fields", json!({"kind": "run", "name": "N", "type": "text"})),
        ("tester", "PUT", "/transmittals/T/acceptance", none.clone()),
        ("viewer", "GET", "/health/flaky", none.clone()),
        ("viewer", "GET", "/runs/RUN/causes", none.clone()),
        ("viewer", "GET", "/refusals", none.clone()),
        ("tester", "DELETE", "/code-reports/1", none.clone()),
        ("manager", "PUT", "/import-settings", json!({"bare_ids": true})),
        ("manager", "PUT", "/starting-texts/plans", json!({"text": "Ours"})),
        ("manager", "POST", "/waivers", json!({"subjects": [{"case": "C"}], "reason": "Known"})),
        ("manager", "DELETE", "/waivers/1", none.clone()),
        ("manager", "GET", "/archive", none.clone()),
        ("viewer", "GET", "/overview", none.clone()),
        ("viewer", "GET", "/insights/stopping", none.clone()),
        ("manager", "POST", "/efforts", json!({"hours": 1})),
        ("viewer", "GET", "/efforts", none.clone()),
        ("manager", "DELETE", "/efforts/1", none.clone()),
        ("manager", "POST", "/planted-faults", json!({"description": "Off by one"})),
        ("manager", "GET", "/planted-faults", none.clone()),
        ("manager", "PUT", "/planted-faults/1", json!({"description": "Off by two"})),
        ("manager", "DELETE", "/planted-faults/1", none.clone()),
        ("tester", "PUT", "/preventions", json!({"defect_class": "code_data", "cause": "Haste"})),
        ("manager", "DELETE", "/environments/linux", none.clone()),
        ("manager", "PATCH", "/settings", json!({"silent_days_imported": 7})),
        ("manager", "PUT", "/members/admin@example.test", json!({"role": "viewer"})),
        ("manager", "DELETE", "/members/admin@example.test", none.clone()),
    ] {
        check(&format!("{method} {path}"), least, |role| users[role].call(method, path, body.clone()).status);
        Api { token: "none".into(), ..world.project.clone() }.call(method, path, body).refused(401, "token");
    }
    check("an import", "tester", |role| users[role].upload("/imports", junit(&[])).status);
    world.add("runs", "RUN-2", json!({}));
    for (path, file) in [
        ("/requirements/import", "Title\nNew"),
        ("/cases/import", "Title\nNew"),
        ("/runs/RUN-2/sheet", "Case,Outcome"),
    ] {
        check(path, "tester", |role| users[role].upload(path, file).status);
    }
    let undo = format!("/transfers/{}", world.items("/transfers")[0]["id"]);
    check(&undo, "tester", |role| users[role].call("DELETE", &undo, none.clone()).status);
    check("coverage", "tester", |role| {
        users[role].upload("/builds/2/coverage", crate::code::COBERTURA).status
    });
    users[3].call("DELETE", "?confirm=p", none.clone()).refused(403, "administrator");
    users[3].call("DELETE", "/attachments/1?purge=true", none).refused(403, "administrator");
    assert_eq!(world.get("")["role"], "manager", "an administrator manages every project");
}

#[test]
fn each_form_takes_its_role() {
    let world = prepared();
    let users = ROLES.map(|role| world.pages_of(&world.member(&format!("a-{role}"), role).1));
    for (least, path) in [
        ("viewer", "/matrix"),
        ("viewer", "/runs/RUN"),
        ("viewer", "/settings"),
        ("manager", "/archive"),
        ("manager", "/planted-faults"),
        ("viewer", "/overview"),
        ("tester", "/cases/new"),
        ("tester", "/cases/C/edit"),
    ] {
        check(path, least, |role| users[role].fetch(path).status);
    }
    for (least, path, form) in [
        ("tester", "/cases/new", &[("title", "New")][..]),
        ("tester", "/cases/C/edit", &[("title", "Changed"), ("revision", "1")]),
        ("tester", "/verifications", &[("case", "C"), ("requirement", "R")]),
        ("tester", "/cases/C/links", &[("other", "R")]),
        ("tester", "/cases/C/comments", &[("text", "Hello")]),
        ("tester", "/attachments/1/remove", &[]),
        ("tester", "/archivals", &[("keys", "OLD")]),
        ("tester", "/cases/TC-1/merge", &[("into", "TC-2")]),
        ("tester", "/runs/RUN/cases/C", &[]),
        ("tester", "/runs/RUN/results", &[("case", "C"), ("outcome", "passed"), ("next", "")]),
        ("tester", "/runs/RUN/lines", &[("action", "assign"), ("keys", "C")]),
        ("tester", "/results/1.0.1/withdraw", &[("reason", "Mistake")]),
        ("tester", "/imports/2/withdraw", &[("reason", "Mistake")]),
        ("tester", "/code-reports/1/withdraw", &[("reason", "Mistake")]),
        ("manager", "/import-settings", &[("bare_ids", "true")]),
        ("tester", "/builds", &[("build", "1"), ("name", "one")]),
        ("manager", "/waivers", &[("subjects", r#"{"case": "C"}"#), ("reason", "Known"), ("until", "")]),
        ("manager", "/waivers/1/end", &[]),
        ("manager", "/efforts", &[("hours", "1"), ("task", ""), ("done", "")]),
        ("manager", "/efforts/1/withdraw", &[("reason", "Mistake")]),
        ("manager", "/planted-faults", &[("description", "Off by one"), ("plan", "")]),
        (
            "manager",
            "/planted-faults/1",
            &[("description", "Off by one"), ("incident", ""), ("removed", "true")],
        ),
        ("manager", "/planted-faults/1/withdraw", &[("reason", "Mistake")]),
        ("tester", "/preventions", &[("defect_class", "code_data"), ("cause", "Haste"), ("owner", "")]),
        ("tester", "/waivers/archive-instead", &[("subjects", r#"{"case": "C"}"#)]),
        ("manager", "/environments", &[("name", "linux"), ("archived", "true")]),
        ("manager", "/settings", &[("main_branches", "main, develop")]),
        ("manager", "/members", &[("email", "admin@example.test"), ("role", "viewer")]),
        ("manager", "/members/admin@example.test/remove", &[]),
    ] {
        check(path, least, |role| users[role].submit(path, form).status);
    }
    assert_eq!(world.get("/settings")["main_branches"], json!(["main", "develop"]));
    assert!(
        !users[1].get("/runs/RUN").contains("/runs/RUN/results"),
        "a viewer is not offered the runner's form"
    );
}

#[test]
fn whoever_creates_a_project_manages_it_and_it_keeps_a_manager() {
    let world = World::new();
    let (user, _) = world.site.add_user("user@example.test", &[]);
    let own = user.new_project("own");
    assert_eq!(user.column("/projects", "key"), ["own"]);
    own.call("PUT", "/members/user@example.test", json!({"role": "tester"})).refused(409, "no manager");
    own.call("DELETE", "/members/user@example.test", Value::Null).refused(409, "no manager");
    user.call("POST", "/projects", json!({"key": "P", "name": "Taken"})).refused(409, "already a project");
    user.call("POST", "/projects", json!({"key": "a b", "name": "Spaced"})).refused(422, "key");
}

#[test]
fn a_project_cannot_reach_the_records_of_another() {
    let world = prepared();
    let other = world.admin.new_project("other");
    for path in ["/cases/C", "/results/1.0.1", "/attachments/1", "/runs/RUN/results"] {
        other.call("GET", path, Value::Null).refused(404, "There is no");
    }
    other.call("POST", "/runs", json!({"title": "Run", "cases": ["C"]})).refused(422, "There is no case");
    assert!(other.items("/search?q=about").is_empty() && other.items("/builds").is_empty());
}
