//! Saved queries, and what they mean for the gate.

use crate::support::stand_in::{StandIn, answer, eventually};
use crate::support::tracker::{SERVICES, Tracker};
use crate::support::*;

const REQUIREMENTS: usize = 0;
const INCIDENTS: usize = 2;

/// Gives a project a plan whose gate is met.
fn make_ready(project: &Api) {
    project.add("requirements", "R", json!({}));
    project.add("plans", "P", json!({"requirements": ["R"]}));
    project.import("", &[test_of("R", "a", "passed")]);
}

fn mirrored(service: &'static str, kind: &str) -> (World, Tracker, String) {
    let (world, tracker) = (World::allowing("127.0.0.1"), Tracker::start(service));
    make_ready(&world);
    tracker.file("First", "Low");
    let sync = tracker.mirror_in(&world, kind) + "/sync";
    (world, tracker, sync)
}

#[track_caller]
fn expect(project: &Api, criterion: usize, state: &str, words: &str) {
    let found = &project.get("/plans/P/gate")["criteria"][criterion];
    assert!(found["state"] == state && text(&found["actual"]).contains(words), "{found}");
}

#[test]
fn a_critical_bug_in_any_service_reaches_the_gate_and_a_repeat_changes_nothing() {
    let world = World::allowing("127.0.0.1");
    let labels = [
        ["bug", "P1", "critical"],
        ["bug", "severity::2", "severity::1"],
        ["", "High", "Highest"],
        ["", "Major", "Blocker"],
    ];
    for (service, [plain, major, critical]) in SERVICES.into_iter().zip(labels) {
        let (project, tracker) =
            (world.admin.new_project(&service.replace('_', "-")), Tracker::start(service));
        make_ready(&project);
        let sync = tracker.mirror_in(&project, "incident") + "/sync";
        assert_eq!(project.get("/plans/P/gate")["ready"], true, "{service}");
        for label in [plain, major, plain, plain, critical] {
            tracker.file("A bug", label);
        }
        assert_eq!(project.post(&sync, Value::Null), json!({"created": 5, "updated": 0}), "{service}");
        assert_eq!(
            [&project.get("/incidents/INC-2")["severity"], &project.get("/incidents/INC-5/issue")["key"]],
            ["major", &tracker.cite(5)]
        );
        assert_eq!(project.get("/incidents/INC-1")["found_on"], "2026-02-27", "{service}");
        expect(&project, INCIDENTS, "unmet", "1 open, not counting 3 with no severity");
        let before = project.instant();
        assert_eq!(project.post(&sync, Value::Null), json!({"created": 0, "updated": 0}));
        assert_eq!(project.instant(), before);
        project.call("DELETE", "/incidents/INC-5/issue", Value::Null).refused(409, "bring it back");

        tracker.edit(5, |issue| issue.closed = true);
        assert_eq!(project.post(&sync, Value::Null)["updated"], 1);
        assert_eq!(project.get("/incidents/INC-5/issue")["state"], "closed");
        expect(&project, INCIDENTS, "unmet", "1 open");
        project.edit("/incidents/INC-5", json!({"status": "closed"}));
        expect(&project, INCIDENTS, "met", "0 open");
        tracker.edit(5, |issue| issue.closed = false);
        assert_eq!(project.post(&sync, Value::Null), json!({"created": 0, "updated": 1}));
        expect(&project, INCIDENTS, "unmet", "1 open");
        assert_eq!(project.get("/changes/check")["broken_at"], Value::Null);
        project.call("DELETE", &format!("?confirm={}", service.replace('_', "-")), Value::Null).ok();
    }
}

#[test]
fn a_failed_sync_stores_nothing_and_the_gate_lacks_data_then_and_ever_after() {
    let (world, tracker, sync) = mirrored("github", "incident");
    let gate_at = |instant: &str| world.get(&format!("/plans/P/gate?at={instant}"));
    let healthy = world.instant();
    tracker.file("Second", "");
    tracker.file("Third", "");
    tracker.once("page=2", answer(502, &[], json!({"message": "Server Error"})));
    world.call("POST", &sync, Value::Null).refused(422, "GitHub answered 502");
    assert_eq!(world.column("/incidents", "title"), ["First"]);
    expect(
        &world,
        INCIDENTS,
        "lacking_data",
        "0 open, but the last sync of “Open” failed. GitHub answered 502",
    );
    expect(&world, REQUIREMENTS, "met", "1 of 1");
    let (failing, then) = (world.instant(), gate_at(&world.instant()));
    assert_eq!(then["ready"], false);
    assert!(world.pages().get("/integrations").contains("Server Error"));
    world.edit("/incidents/INC-1", json!({"severity": "critical"}));
    expect(&world, INCIDENTS, "unmet", "1 open, but the last sync");
    world.edit("/incidents/INC-1", json!({"severity": "major"}));

    world.hurry_jobs();
    eventually(|| world.get("/incidents")["total"] == 3);
    expect(&world, INCIDENTS, "met", "0 open");
    assert_eq!(world.get("/incidents/INC-1")["severity"], "major", "an edit lasts until the issue changes");
    world.delete(sync.trim_end_matches("/sync"));
    assert_eq!((&gate_at(&healthy)["ready"], gate_at(&failing)), (&json!(true), then));
}

#[test]
fn a_mirror_that_is_overdue_or_not_yet_synced_lacks_data() {
    let (world, tracker, sync) = mirrored("gitlab", "incident");
    world.site.database.sql("UPDATE mirror_states SET synced_at = synced_at - interval '2 hours'");
    expect(&world, INCIDENTS, "lacking_data", "over an hour");
    let overdue = world.instant();
    world.post(&sync, Value::Null);
    expect(&world, INCIDENTS, "met", "0 open");
    assert_eq!(world.get(&format!("/plans/P/gate?at={overdue}"))["ready"], false);

    let save = |query: &str| {
        let settings = json!({"name": "Open", "tracker": 1, "kind": "incident", "query": query, "critical_labels": ["low"]});
        world.call("PUT", "/mirrors/1", settings)
    };
    save("lables=bug").refused(422, "query: “lables” is not a filter");
    let pause = tracker.pause.blocking_write();
    save("").ok();
    expect(&world, INCIDENTS, "lacking_data", "not been synced yet");
    drop(pause);
    eventually(|| world.column("/mirrors", "state") == ["synced"]);
    expect(&world, INCIDENTS, "unmet", "1 open");
}

#[test]
fn an_answer_that_is_not_whole_is_a_failure() {
    let (world, tracker, sync) = mirrored("github", "incident");
    let found = |total: usize, incomplete: bool| json!({"total_count": total, "incomplete_results": incomplete, "items": []});
    let elsewhere = StandIn::receiver();
    for (reply, words) in [
        (answer(200, &[], found(1_001, false)), "1,000 issues"),
        (answer(200, &[], found(0, true)), "incomplete"),
        (
            answer(200, &[("link", &format!(r#"<{}/2>; rel="next""#, elsewhere.url))], found(0, false)),
            "another host",
        ),
        (answer(302, &[("location", &elsewhere.url)], Value::Null), "Redirects are not followed"),
        (answer(200, &[], json!({"items": 3})), "not what its API describes"),
        (axum::http::Response::new("<html>Sign in</html>".into()), "not JSON"),
        (
            answer(422, &[], json!({"message": "Validation Failed", "errors": [{"message": "Too long"}]})),
            "Validation Failed; Too long",
        ),
    ] {
        tracker.once("/search", reply);
        world.call("POST", &sync, Value::Null).refused(422, words);
        expect(&world, INCIDENTS, "lacking_data", words);
    }
    assert!(elsewhere.received().is_empty());
    let wider = json!({"name": "Wider", "tracker": 1, "kind": "incident", "query": "bug org:acme"});
    world.call("POST", "/mirrors", wider).refused(422, "query: Leave out");
    world
        .call("POST", "/mirrors", json!({"name": "Cases", "tracker": 1, "kind": "case"}))
        .refused(422, "kind:");
}

#[test]
fn no_request_is_made_until_a_rate_limit_has_passed() {
    let world = World::allowing("127.0.0.1");
    let later = chrono::Utc::now() + chrono::TimeDelta::hours(2);
    let reset = later.timestamp().to_string();
    for (index, (service, status, headers)) in [
        ("github", 403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", &reset)][..]),
        ("github", 403, &[("x-ratelimit-remaining", "9"), ("retry-after", "7200")]),
        ("gitlab", 429, &[("ratelimit-reset", &reset)]),
        ("jira_cloud", 429, &[("retry-after", "7200")]),
        ("jira_cloud", 429, &[("x-ratelimit-reset", &later.format("%FT%TZ").to_string())]),
        ("jira_cloud", 429, &[("x-ratelimit-reset", &later.format("%FT%RZ").to_string())]),
    ]
    .into_iter()
    .enumerate()
    {
        let (project, tracker) = (world.admin.new_project(&format!("p{index}")), Tracker::start(service));
        let sync = tracker.mirror_in(&project, "incident") + "/sync";
        tracker.once("", answer(status, headers, Value::Null));
        project.call("POST", &sync, Value::Null).refused(429, "rate limit");
        let (requests, failed) = (tracker.received().len(), project.instant());
        project.call("POST", &sync, Value::Null).refused(429, "rate limit");
        assert_eq!((tracker.received().len(), project.instant()), (requests, failed));
        let waiting = "UPDATE trackers SET resume_at = now() WHERE resume_at > now() + interval '1 hour' RETURNING service";
        assert_eq!(world.site.database.sql(waiting), [service]);
        project.post(&sync, Value::Null);
    }
}

#[test]
fn only_a_requirement_whose_words_changed_turns_its_links_suspect() {
    let (world, tracker, sync) = mirrored("jira_cloud", "requirement");
    tracker.file("Second", "Low");
    world.post(&sync, Value::Null);
    world.import("", &[test_of("SHOP-1", "b", "passed"), test_of("SHOP-2", "c", "passed")]);
    tracker.edit(1, |issue| issue.text = "Within *60* days".into());
    tracker.edit(2, |issue| issue.label = "High".into());
    assert_eq!(world.post(&sync, Value::Null)["updated"], 2);
    let verdicts = world.verdicts("");
    assert_eq!([&verdicts["SHOP-1"], &verdicts["SHOP-2"]], ["stale", "passed"]);
    assert_eq!(world.get("/requirements/SHOP-2")["priority"], "high");
    tracker.edit(1, |_| {});
    tracker.edit(2, |issue| issue.closed = true);
    world.post(&sync, Value::Null);
    assert_eq!(world.get("/requirements/SHOP-1")["revision"], 2);
    let pages = world.pages();
    assert!(pages.get("/requirements/SHOP-1").contains("Within *60* days"));
    assert!(pages.get("/requirements/SHOP-2").contains("No mirror finds this issue"));
    world.delete("/requirements/SHOP-2/issue");

    tracker.once("/myself", answer(401, &[], Value::Null));
    world.call("POST", &sync, Value::Null).refused(422, "401");
    expect(&world, REQUIREMENTS, "lacking_data", "Jira Cloud answered 401");
    expect(&world, INCIDENTS, "met", "0 open");
}

#[test]
fn a_mirror_neither_repeats_nor_rewrites_what_people_have_made_or_archived() {
    let (world, tracker, sync) = mirrored("github", "incident");
    world.add("incidents", "OURS", json!({"severity": "major"}));
    world.post("/incidents/OURS/issue", Value::Null);
    world.delete("/incidents/INC-1");
    tracker.edit(1, |issue| issue.title = "Renamed".into());
    for (label, severity) in [("minor", "major"), ("critical", "critical"), ("minor", "critical")] {
        tracker.edit(2, |issue| (issue.title, issue.label) = ("Their words".into(), label.into()));
        assert_eq!(world.post(&sync, Value::Null)["created"], 0);
        let ours = world.get("/incidents/OURS");
        assert_eq!([&ours["title"], &ours["severity"]], ["About OURS", severity]);
    }
    assert_eq!(world.get("/incidents/INC-1")["title"], "First");
}

#[test]
fn odd_text_from_a_tracker_is_kept_as_text() {
    let (world, tracker, sync) = mirrored("gitlab", "incident");
    let markup = "<script>alert(1)</script><img src=x>";
    tracker.edit(1, |issue| {
        (issue.title, issue.text) = (format!("{markup}\n\0"), format!("{markup}\0{}", "é".repeat(300_000)))
    });
    tracker.file(" ", "");
    world.post(&sync, Value::Null);
    assert_eq!(world.column("/incidents", "title"), ["acme/shop#2", markup]);
    tracker.once("", answer(400, &[], json!({"error": markup})));
    world.call("POST", &sync, Value::Null).refused(422, markup);
    let pages = world.pages();
    for path in ["/incidents/INC-1", "/integrations", "/plans/P/gate", "/changes"] {
        let page = pages.get(path);
        assert!(
            page.contains("alert(1)") && !page.contains("<script>alert") && !page.contains("<img src=x>"),
            "{path}"
        );
    }
}

fn wait_for_syncs(world: &World) {
    eventually(|| world.column("/mirrors", "state").iter().all(|state| state == "synced"));
}

#[test]
fn the_highest_grade_among_an_items_mirrors_counts() {
    for (kind, item, field, lower) in [
        ("incident", "/incidents/INC-1", "severity", "major"),
        ("requirement", "/requirements/SHOP-1", "priority", "high"),
    ] {
        let (world, tracker, plain) = mirrored("jira_cloud", kind);
        world.post(
            "/mirrors",
            json!({"name": "Strict", "tracker": 1, "kind": kind, "critical_labels": ["Data loss"]}),
        );
        wait_for_syncs(&world);
        for (label, grade) in [("Data loss", "critical"), ("High", lower)] {
            tracker.edit(1, |issue| issue.label = label.into());
            world.post("/mirrors/2/sync", Value::Null);
            world.post(&plain, Value::Null);
            assert_eq!(world.get(item)[field], grade);
        }
    }
}

#[test]
fn an_incident_that_was_set_aside_reopens_when_its_open_issue_gets_worse() {
    let (world, tracker, sync) = mirrored("github", "incident");
    for (before, label, after) in [
        ("rejected", "trivial", "rejected"),
        ("closed", "major", "open"),
        ("rejected", "critical", "open"),
        ("closed", "blocker", "closed"),
    ] {
        world.edit("/incidents/INC-1", json!({"status": before}));
        tracker.edit(1, |issue| issue.label = label.into());
        world.post(&sync, Value::Null);
        assert_eq!(world.get("/incidents/INC-1")["status"], after, "{label}");
    }
}

#[test]
fn a_tracker_with_links_keeps_its_address() {
    let (world, _tracker, _) = mirrored("github", "incident");
    let other = Tracker::start("github");
    world.call("PUT", "/trackers/1", other.settings()).refused(422, "url: Items are linked");
}

#[test]
fn mirrors_lack_data_once_their_tracker_has_moved() {
    let (world, old, new) =
        (World::allowing("127.0.0.1"), Tracker::start("github"), Tracker::start("github"));
    make_ready(&world);
    old.mirror_in(&world, "incident");
    world.call("PUT", "/trackers/1", old.settings()).ok();
    expect(&world, INCIDENTS, "met", "0 open");
    new.file("Theirs", "Blocker");
    world.call("PUT", "/trackers/1", new.settings()).ok();
    wait_for_syncs(&world);
    expect(&world, INCIDENTS, "unmet", "1 open");
    let changes = world.items("/changes");
    let moved = changes.iter().find(|change| change["action"] == "tracker.edit").unwrap();
    let then = world.get(&format!("/plans/P/gate?at={}", text(&moved["time"])));
    assert_eq!(then["criteria"][INCIDENTS]["state"], "lacking_data");
}

#[test]
fn an_issue_that_closes_between_pages_hides_no_other() {
    for service in ["github", "gitlab", "jira_data_center"] {
        let (world, tracker, sync) = mirrored(service, "incident");
        let search = tracker.received().pop().unwrap();
        for title in ["Second", "Third", "Fourth"] {
            tracker.file(title, "");
        }
        let [first, stale @ ..] = [(); 4].map(|()| tracker.answer_to(&search));
        tracker.edit(1, |issue| issue.closed = true);
        tracker.once("created", first);
        world.post(&sync, Value::Null);
        assert_eq!(world.column("/incidents", "title"), ["Fourth", "Third", "Second", "First"], "{service}");

        let mut second = search.clone();
        second.query.extend([("page".into(), "2".into()), ("startAt".into(), "2".into())]);
        for page in stale {
            tracker.once("created", page);
            tracker.once("created", tracker.answer_to(&second));
        }
        world.call("POST", &sync, Value::Null).refused(422, "do not add up");
    }
}

#[test]
fn what_was_read_before_a_rate_limit_is_kept() {
    let (world, tracker, sync) = mirrored("github", "incident");
    for title in ["Second", "Third", "Fourth"] {
        tracker.file(title, "");
    }
    world.post(&sync, Value::Null);
    (1..=4).for_each(|number| tracker.edit(number, |issue| issue.closed = true));
    let states =
        || [1, 2, 3, 4].map(|number| text(&world.get(&format!("/incidents/INC-{number}/issue"))["state"]));
    let limit = |path| {
        world.site.database.sql("UPDATE trackers SET resume_at = NULL");
        tracker.once(path, answer(429, &[("retry-after", "7200")], Value::Null));
    };
    limit("/issues/2");
    assert_eq!(world.post(&sync, Value::Null)["updated"], 1);
    assert_eq!(states(), ["closed", "open", "open", "open"]);
    tracker.once("/issues/2", answer(500, &[], Value::Null));
    limit("/issues/4");
    world.call("POST", "/trackers/1/sync", Value::Null).refused(429, "rate limit");
    assert_eq!(states(), ["closed", "open", "closed", "open"]);
}

#[test]
fn an_issue_whose_creation_went_unanswered_is_linked_by_its_backlink() {
    for service in ["github", "jira_cloud"] {
        let (world, tracker, sync) = mirrored(service, "incident");
        world.add("incidents", "OUR_1", json!({}));
        tracker.once("/issue", answer(504, &[], Value::Null));
        world.call("POST", "/incidents/OUR_1/issue", Value::Null).refused(409, "may have been created");
        let creation = tracker.received().pop().unwrap();
        tracker.answer_to(&creation);
        assert_eq!(world.post(&sync, Value::Null), json!({"created": 0, "updated": 1}));
        let issue = world.get("/incidents/OUR_1/issue");
        assert_eq!((&issue["key"], &issue["mirrored"]), (&json!(tracker.cite(2)), &json!(false)));
        tracker.answer_to(&creation);
        assert_eq!(world.post(&sync, Value::Null)["created"], 1, "a copied backlink hides no bug");
    }
}

#[test]
fn a_tracker_that_is_added_again_has_its_links_back() {
    let (world, tracker, sync) = mirrored("gitlab", "incident");
    world.delete(sync.trim_end_matches("/sync"));
    world.delete("/trackers/1");
    assert_eq!(world.get("/incidents/INC-1/issue"), Value::Null);
    let other = Tracker::start("gitlab");
    other.file("Elsewhere", "");
    other.mirror_in(&world, "incident");
    tracker.edit(1, |issue| issue.label = "critical".into());
    tracker.mirror_in(&world, "incident");
    assert_eq!(world.get("/incidents")["total"], 2);
    assert_eq!(world.get("/incidents/INC-1")["severity"], "critical");
    world.delete("/mirrors/3");
    world.delete("/trackers/3");
    assert_eq!(world.post("/incidents/INC-1/issue", Value::Null)["tracker"], 2);
}
