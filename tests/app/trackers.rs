//! Linking incidents to issues, against stand-ins for each service.

use crate::roles::{ROLES, check};
use crate::support::stand_in::{answer, eventually};
use crate::support::tracker::{SERVICES, TOKEN, Tracker};
use crate::support::*;

fn connected(service: &'static str) -> (World, Tracker) {
    let (world, tracker) = (World::allowing("127.0.0.1"), Tracker::start(service));
    tracker.add_to(&world);
    world.add("incidents", "I", json!({}));
    (world, tracker)
}

#[test]
fn each_service_creates_links_and_is_followed() {
    let world = World::allowing("127.0.0.1");
    for service in SERVICES {
        let (project, tracker) =
            (world.admin.new_project(&service.replace('_', "-")), Tracker::start(service));
        tracker.add_to(&project);
        project.add("incidents", "I", json!({"text": "It broke\n/close", "severity": "major"}));
        let issue = project.post("/incidents/I/issue", Value::Null);
        assert_eq!([&issue["key"], &issue["state"]], [&tracker.cite(1), "open"], "{service}");
        let filed = &tracker.issues()[0];
        assert_eq!((filed.title.as_str(), filed.label.to_lowercase().as_str()), ("About I", "bug"));
        assert!(
            ["/incidents/I\n", "It broke", "- Severity: major"].iter().all(|part| filed.text.contains(part)),
            "{}",
            filed.text
        );
        assert_eq!(filed.text.contains("\n/close"), service != "gitlab");

        project.add("incidents", "J", json!({}));
        project
            .call("POST", "/incidents/J/issue", json!({"issue": tracker.cite(2)}))
            .refused(422, "issue: There is no issue");
        project
            .call("POST", "/incidents/J/issue", json!({"issue": "../1"}))
            .refused(422, "not the number, key or address");
        assert_eq!(project.post("/incidents/J/issue", json!({"issue": issue["url"]}))["key"], issue["key"]);

        tracker.edit(1, |issue| issue.closed = true);
        assert_eq!(project.post("/incidents/I/issue/sync", Value::Null)["state"], "closed");
        assert_eq!(project.get("/incidents/I")["revision"], 1, "a closed issue is no retest");
        project.edit("/incidents/I", json!({"status": "closed"}));
        tracker.edit(1, |issue| issue.closed = false);
        project.post("/incidents/I/issue/sync", Value::Null);
        assert_eq!(project.get("/incidents/I")["status"], "open");
        assert_eq!(project.get("/changes")["items"][0]["author"], "Tracker sync");

        tracker.edit(1, |issue| issue.deleted = true);
        assert_eq!(project.post("/incidents/I/issue/sync", Value::Null)["missing"], true);
        project.delete("/incidents/I/issue");
        assert_eq!(project.get("/incidents/I/issue"), Value::Null);
    }
    assert_eq!(world.admin.column("/users", "email"), ["admin@example.test"]);
}

#[test]
fn a_trusted_tracker_closes_only_incidents_with_nothing_to_retest() {
    let (world, tracker) = connected("github");
    let mut settings = tracker.settings();
    (settings["closes_incidents"], settings["token"]) = (true.into(), Value::Null);
    world.call("PUT", "/trackers/1", settings).ok();
    world.add("cases", "C", json!({}));
    world.add("incidents", "DECLINED", json!({}));
    world.add("incidents", "TESTED", json!({"case": "C", "status": "open"}));
    let keys = ["I", "DECLINED", "TESTED"];
    for (key, number) in keys.iter().zip(1..) {
        world.post(&format!("/incidents/{key}/issue"), Value::Null);
        tracker.edit(number, |issue| (issue.closed, issue.declined) = (true, number == 2));
    }
    world.hurry_jobs();
    eventually(|| world.get("/incidents/I/issue")["state"] == "closed");
    assert_eq!(
        keys.map(|key| text(&world.get(&format!("/incidents/{key}"))["status"])),
        ["closed", "rejected", "open"]
    );
    assert!(world.pages().get("/incidents/TESTED").contains("stays open until it has been retested"));
    assert!(world.admin.get("/me/inbox").to_string().contains("saw acme/shop#1 closed"));
}

#[test]
fn an_issue_is_never_created_twice() {
    let (world, tracker) = connected("jira_cloud");
    let (project, before) = (&world.project, tracker.received().len());
    let create = |key: &str| project.call("POST", &format!("/incidents/{key}/issue"), Value::Null);
    std::thread::scope(|scope| {
        let pause = tracker.pause.blocking_write();
        let first = scope.spawn(|| create("I").ok());
        tracker.wait_for(before + 1);
        create("I").refused(409, "already being created");
        drop(pause);
        assert_eq!(first.join().unwrap()["key"], "SHOP-1");
    });
    create("I").refused(409, "already has an issue");

    world.add("incidents", "J", json!({}));
    tracker.once(
        "/issue",
        answer(400, &[], json!({"errorMessages": [], "errors": {"components": "It is required."}})),
    );
    create("J").refused(422, "components: It is required.");
    tracker.once("/issue", answer(504, &[], Value::Null));
    create("J").refused(409, "may have been created");
    create("J").refused(409, "already being created");
    assert_eq!(tracker.issues().len(), 1);
}

#[test]
fn a_token_is_never_shown_and_never_follows_a_new_address() {
    let (world, tracker) = connected("gitlab");
    let with = |field: &str, value: Value| {
        let mut settings = tracker.settings();
        settings[field] = value;
        world.call("PUT", "/trackers/1", settings)
    };
    let refusal = with("token", "wrong-token".into());
    refusal.refused(422, "GitLab answered 401 Unauthorized");
    assert!(!refusal.text().contains("wrong-token"));
    with("token", "two\nlines".into()).refused(422, "token:");
    with("project", "acme/other".into()).refused(422, "the token can see acme/other");
    with("project", "../shop".into()).refused(422, "project:");
    with("url", tracker.url.replace("//", "//me:secret@").into()).refused(422, "url:");
    world.call("POST", "/trackers", tracker.settings()).refused(409, "already a tracker");

    let other = Tracker::start("gitlab");
    let mut moved = other.settings();
    moved["token"] = Value::Null;
    world.call("PUT", "/trackers/1", moved).refused(422, "give the token again");
    let mut by_name = other.settings();
    by_name["url"] = other.url.replace("127.0.0.1", "localhost").into();
    World::new().call("POST", "/trackers", by_name).refused(422, "private or loopback");
    assert!(other.received().is_empty());

    let pages = world.pages();
    let shown = [
        world.get("/trackers").to_string(),
        world.get("/changes").to_string(),
        pages.get("/trackers/1"),
        pages.get("/integrations"),
    ];
    assert!(shown.iter().all(|page| page.contains("acme/shop") && !page.contains(TOKEN)));
}

#[test]
fn a_pull_request_is_no_issue_and_two_trackers_need_a_choice() {
    let (world, tracker) = connected("github");
    tracker.once("/issues/7", answer(200, &[], json!({"number": 7, "pull_request": {"merged_at": null}})));
    world.call("POST", "/incidents/I/issue", json!({"issue": "#7"})).refused(422, "pull request");
    let jira = Tracker::start("jira_data_center");
    jira.add_to(&world);
    jira.file("Theirs", "");
    world.call("POST", "/incidents/I/issue", Value::Null).refused(422, "tracker: Say which");
    assert_eq!(
        world.post("/incidents/I/issue", json!({"issue": "shop-1"}))["url"],
        format!("{}/browse/SHOP-1", jira.url)
    );
}

#[test]
fn managers_configure_and_testers_link_and_sync() {
    let (world, tracker) = (World::allowing("127.0.0.1"), Tracker::start("github"));
    world.add("incidents", "I", json!({}));
    world.call("POST", "/incidents/I/issue", Value::Null).refused(409, "no tracker");
    let members = ROLES.map(|role| world.member(&format!("a-{role}"), role));
    let (none, mirror) = (Value::Null, json!({"name": "Bugs", "tracker": 1, "kind": "incident"}));
    let other = world.admin.new_project("other");
    for (least, method, path, body) in [
        ("manager", "POST", "/trackers", tracker.settings()),
        ("manager", "PUT", "/trackers/1", tracker.settings()),
        ("viewer", "GET", "/trackers", none.clone()),
        ("tester", "POST", "/incidents/I/issue", none.clone()),
        ("viewer", "GET", "/incidents/I/issue", none.clone()),
        ("tester", "POST", "/incidents/I/issue/sync", none.clone()),
        ("tester", "POST", "/trackers/1/sync", none.clone()),
        ("tester", "DELETE", "/incidents/I/issue", none.clone()),
        ("manager", "POST", "/mirrors", mirror.clone()),
        ("manager", "PUT", "/mirrors/1", mirror),
        ("viewer", "GET", "/mirrors", none.clone()),
        ("tester", "POST", "/mirrors/1/sync", none.clone()),
        ("manager", "DELETE", "/mirrors/1", none.clone()),
        ("manager", "DELETE", "/trackers/1", none.clone()),
    ] {
        if path.contains("/1") {
            other.call(method, path, body.clone()).refused(404, "There is no");
        }
        check(path, least, |role| members[role].0.call(method, path, body.clone()).status);
    }

    let pages = members.map(|(_, link)| world.pages_of(&link));
    let settings = [
        ("service", "github"),
        ("url", &tracker.url),
        ("project", "acme/shop"),
        ("email", ""),
        ("token", TOKEN),
    ];
    let mirror = [
        ("name", "Bugs"),
        ("tracker", "2"),
        ("kind", "incident"),
        ("critical_labels", "a, b"),
        ("default_severity", ""),
    ];
    type Form<'a> = &'a [(&'a str, &'a str)];
    let submit = |forms: &[(&str, &str, Form)]| {
        for (least, path, form) in forms {
            check(path, least, |role| pages[role].submit(path, form).status);
        }
    };
    submit(&[
        ("manager", "/trackers/new", &settings),
        ("manager", "/trackers/2", &settings),
        ("tester", "/incidents/I/issue", &[("issue", "1")]),
        ("tester", "/incidents/I/issue/sync", &[]),
        ("tester", "/trackers/2/sync", &[]),
        ("tester", "/incidents/I/unlink-issue", &[]),
        ("manager", "/mirrors", &mirror),
        ("manager", "/mirrors/2", &mirror),
        ("tester", "/mirrors/2/sync", &[]),
    ]);
    assert_eq!(world.items("/mirrors")[0]["critical_labels"], json!(["a", "b"]));
    for path in ["/trackers/new", "/trackers/2", "/trackers/2/mirror", "/mirrors/2"] {
        check(path, "manager", |role| pages[role].fetch(path).status);
    }
    check("the page", "viewer", |role| pages[role].fetch("/integrations").status);
    world.call("DELETE", "/trackers/2", none).refused(409, "Remove that first");
    submit(&[("manager", "/mirrors/2/remove", &[]), ("manager", "/trackers/2/remove", &[])]);
}
