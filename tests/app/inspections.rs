//! Walkthroughs and inspections, vague wording, and maturity.

use crate::support::*;

const PROGRESS: &str = "/inspections/I/progress";

struct Team {
    world: World,
    author: Api,
    /// The first moderates.
    reviewers: [Api; 3],
}

#[track_caller]
fn act(api: &Api, action: &str, mut fields: Value) -> Value {
    fields["action"] = json!(action);
    api.post(PROGRESS, fields)
}

#[track_caller]
fn refuse(api: &Api, action: &str, mut fields: Value, status: u16, words: &str) {
    fields["action"] = json!(action);
    api.call("POST", PROGRESS, fields).refused(status, words);
}

fn note(api: &Api, text: &str) {
    act(api, "note", json!({"anchor": "C: Step 2", "severity": "major", "text": text}));
}

/// In preparation, on a requirement and a case.
fn begun() -> Team {
    let world = World::new();
    world.add("plans", "P", json!({"environments": ["linux", "mac"]}));
    world.add("requirements", "R", json!({"text": "As it was read"}));
    world.add("cases", "C", json!({"steps": [{"action": "One"}, {"action": "Two"}], "verifies": ["R"], "verification": "inspection"}));
    world.add("inspections", "I", json!({"size": 20, "plan": "P"}));
    let (author, reviewers) = (
        world.member("author", "manager").0,
        ["mod", "one", "two"].map(|name| world.member(name, "tester").0),
    );
    act(&author, "include", json!({"keys": ["r", "C"]}));
    for (name, role) in [("author", "author"), ("mod", "moderator"), ("one", "inspector"), ("two", "reader")]
    {
        if name == "one" {
            refuse(&author, "begin", json!({}), 409, "at least two people review it");
        }
        act(
            &author,
            "appoint",
            json!({"person": format!("{name}@example.test"), "role": role, "perspective": "tester"}),
        );
    }
    act(&reviewers[0], "begin", json!({"checklist": "requirements"}));
    Team { world, author, reviewers }
}

#[test]
fn findings_are_hidden_from_everyone_else_until_the_meeting() {
    let Team { world, author, reviewers } = begun();
    note(&reviewers[1], "The secret");
    refuse(&reviewers[2], "retract", json!({"finding": 1}), 422, "no finding 1");
    refuse(
        &author,
        "note",
        json!({"anchor": "R: Text", "severity": "minor", "text": "Mine"}),
        403,
        "Only its reviewers",
    );
    refuse(
        &reviewers[1],
        "note",
        json!({"anchor": "C: Step 3", "severity": "minor", "text": "Far"}),
        422,
        "anchor",
    );
    assert_eq!(text(&world.member("nosy", "viewer").0.get(PROGRESS)["findings"]), "[]");
    let seen = |api: &Api| {
        [PROGRESS, "/inspections/I/document", "/changes", "/search?q=secret"]
            .map(|path| api.get(path).to_string())
            .concat()
            .contains("The secret")
    };
    assert_eq!(
        [&world.project, &author, &reviewers[0], &reviewers[1], &reviewers[2]].map(seen),
        [false, false, false, true, false]
    );
    let pages = world.pages();
    world.edit("/requirements/R", json!({"text": "Changed later"}));
    let page = pages.get("/inspections/I");
    assert!(
        !page.contains("The secret")
            && page.contains("As it was read")
            && page.contains("R changed since being read")
            && page.contains("be read in two ways")
    );
    let my_work =
        |api: &Api| Api { base: world.admin.base.clone(), ..api.clone() }.column("/me/work", "detail");
    assert_eq!((my_work(&reviewers[1]), my_work(&author).len()), (vec!["Prepare".into()], 0));
    act(&reviewers[0], "prepared", json!({"minutes": 30}));
    refuse(&reviewers[0], "meet", json!({}), 409, "At least two reviewers");
    refuse(
        &reviewers[0],
        "appoint",
        json!({"person": "me", "role": "inspector"}),
        409,
        "one person moderates",
    );
    refuse(&reviewers[0], "appoint", json!({"person": "author@example.test"}), 409, "authors are is fixed");
    let before = world.instant();
    act(&reviewers[1], "prepared", json!({"minutes": 30}));
    refuse(&author, "meet", json!({}), 403, "Only whoever leads");
    world
        .call("PATCH", "/inspections/I", json!({"revision": 1, "walkthrough": true}))
        .refused(422, "once the review has begun");
    act(&reviewers[0], "meet", json!({}));
    assert!(
        seen(&author)
            && !world.get(&format!("/inspections/I/document?at={before}")).to_string().contains("The secret")
    );
}

#[test]
fn an_inspection_goes_from_merged_findings_to_rates_a_decision_and_a_verdict() {
    let Team { world, author, reviewers } = begun();
    let moderator = &reviewers[0];
    for (reviewer, count) in reviewers.iter().zip([3, 2, 2]) {
        (0..count).for_each(|_| note(reviewer, "Wrong"));
        act(reviewer, "prepared", json!({"minutes": 160}));
    }
    assert_eq!(act(moderator, "meet", json!({}))["measures"]["reinspect"], true);
    act(moderator, "merge", json!({"finding": 6, "into": 4}));
    act(moderator, "merge", json!({"finding": 4, "into": 1}));
    act(moderator, "merge", json!({"finding": 5, "into": 2}));
    refuse(moderator, "merge", json!({"finding": 1, "into": 4}), 422, "no defect of its own");
    act(moderator, "judge", json!({"finding": 7, "is_defect": false}));
    note(&author, "Seen in the meeting");
    // Of 1, 2 and 3, one was found once and one twice, so the jackknife gives 3 and two thirds.
    let measures = act(moderator, "adjourn", json!({"minutes": 120}))["measures"].clone();
    let expected = json!({"defects": 4, "person_hours": 16.0, "size_per_hour": 10.0, "defects_per_size": 0.2, "defects_per_person_hour": 0.25, "reinspect": false});
    assert!(
        expected.as_object().unwrap().iter().all(|(name, value)| measures[name] == *value)
            && measures["estimates"]["chao"] == 3.5,
        "{measures}"
    );

    refuse(moderator, "decide", json!({"decision": "accept"}), 409, "only after rework");
    refuse(&author, "reworked", json!({"minutes": 60}), 409, "4 defects must first");
    let incident = text(&act(&author, "raise", json!({"finding": 1}))["findings"][0]["incident"]);
    refuse(&author, "raise", json!({"finding": 1}), 409, "already");
    assert_eq!(world.get(&format!("/incidents/{incident}"))["assignee"], "author@example.test");
    [2, 3, 8]
        .into_iter()
        .for_each(|finding| drop(act(&author, "resolve", json!({"finding": finding, "text": "Reworded"}))));
    world.edit("/cases/C", json!({"text": "Reworked"}));
    act(&author, "reworked", json!({"minutes": 60}));
    refuse(&author, "decide", json!({"decision": "accept_after_rework"}), 403, "Only whoever leads");
    refuse(moderator, "record", json!({"case": "C"}), 409, "phase follow_up");
    act(moderator, "decide", json!({"decision": "accept_after_rework", "minutes": 60}));

    world.add("cases", "TESTED", json!({}));
    refuse(moderator, "record", json!({"case": "TESTED"}), 422, "verified by test");
    refuse(moderator, "record", json!({"case": "C"}), 409, "is still open");
    world.edit(&format!("/incidents/{incident}"), json!({"status": "closed"}));
    refuse(&author, "record", json!({"case": "C"}), 403, "not its author");
    act(moderator, "record", json!({"case": "C", "build": "1"}));
    assert_eq!(world.verdicts("plan=P&build=1")["R"], "passed");
    let hours = world.get("/insights/cost?plan=P")["panels"]["cost_of_quality"]["figures"]["hours"].clone();
    assert_eq!([&hours["appraisal"], &hours["internal_failure"]], [17.0, 1.0]);
    assert_eq!(
        world.get("/insights/incidents?which=among:failures")["panels"]["incidents"]["figures"]["count"],
        0
    );
    let printed = crate::files::pdf_pages(&world, "/inspections/I/document?format=pdf").concat();
    assert!(
        [
            "Accept after rework",
            "by mod",
            "120 minutes",
            "Repeats 1",
            "17 person-hours",
            "revision 2",
            &incident
        ]
        .iter()
        .all(|words| printed.contains(words)),
        "{printed}"
    );
    world.edit("/requirements/R", json!({"text": "Changed later"}));
    refuse(moderator, "record", json!({"case": "C", "build": "2"}), 409, "R, C changed after being accepted");
}

/// Another inspection by the same team, in which nothing is found.
fn inspect(team: &Team, key: &str, subjects: &Value, decision: &str) -> impl Fn(Value) -> Reply + use<> {
    team.world.add("inspections", key, json!({}));
    let (path, moderator) = (format!("/inspections/{key}/progress"), team.reviewers[0].clone());
    let mut include = subjects.clone();
    include["action"] = json!("include");
    moderator.post(&path, include);
    for (name, role) in [("author", "author"), ("mod", "moderator"), ("one", "inspector")] {
        moderator.post(
            &path,
            json!({"action": "appoint", "person": format!("{name}@example.test"), "role": role}),
        );
    }
    moderator.post(&path, json!({"action": "begin"}));
    team.reviewers[..2]
        .iter()
        .for_each(|reviewer| drop(reviewer.post(&path, json!({"action": "prepared", "minutes": 5}))));
    for action in [
        json!({"action": "meet"}),
        json!({"action": "adjourn", "minutes": 5}),
        json!({"action": "decide", "decision": decision}),
    ] {
        moderator.post(&path, action);
    }
    move |action| moderator.call("POST", &path, action)
}

#[test]
fn a_pass_from_a_review_turns_stale_when_its_subject_changes_is_archived_or_must_be_inspected_again() {
    let team = begun();
    let (world, record) = (&team.world, json!({"action": "record", "case": "C"}));
    world.add("designs", "D", json!({}));
    world.upload("/designs/D/attachments?filename=drawing.txt", "a").ok();
    let (design, itself) = (json!({"keys": ["D"]}), json!({"keys": ["C"]}));
    let (file, address) = (
        json!({"address": "/p/p/attachments/1"}),
        json!({"address": "https://example.test/code", "version": "1"}),
    );
    let again =
        |key: &str, subjects: &Value| drop(inspect(&team, &format!("{key}-AGAIN"), subjects, "reinspect"));
    type Spoiler<'a> = &'a dyn Fn(&str, &Value);
    let spoilers: [(&Value, Spoiler); 7] = [
        (&design, &|_, _| drop(world.edit("/designs/D", json!({"text": "Changed"})))),
        (&design, &again),
        (&itself, &again),
        (&address, &again),
        (&file, &|_, _| world.delete("/attachments/1")),
        (&design, &|key, _| world.delete(&format!("/inspections/{key}"))),
        (&design, &|_, _| world.delete("/designs/D")),
    ];
    for (number, (subjects, spoil)) in spoilers.into_iter().enumerate() {
        let key = format!("I{number}");
        let act = inspect(&team, &key, subjects, "accept");
        act(record.clone()).ok();
        world.edit("/cases/C", json!({"tags": [&key]}));
        assert_eq!(world.verdicts("")["R"], "passed", "{key}");
        spoil(&key, subjects);
        assert_eq!(world.verdicts("")["R"], "stale", "{key}");
        assert_eq!(act(record.clone()).status, 409, "{key}");
    }
    assert!(world.column("/cases/C/comments", "text")[0].ends_with("no longer holds. See D."));
}

#[test]
fn thin_overlap_gives_no_comfort_and_a_moderator_can_be_replaced() {
    let Team { world, reviewers, .. } = begun();
    for (reviewer, count) in reviewers[..2].iter().zip([6, 1]) {
        (0..count).for_each(|_| {
            drop(act(reviewer, "note", json!({"anchor": "R: Text", "severity": "minor", "text": "Odd"})))
        });
        act(reviewer, "prepared", json!({"minutes": 30}));
    }
    act(&reviewers[0], "meet", json!({}));
    let measures = act(&reviewers[0], "merge", json!({"finding": 7, "into": 1}))["measures"].clone();
    assert!(measures["yield"].is_null() && text(&measures["advice"]).contains("too little overlap"));
    act(&reviewers[0], "adjourn", json!({"minutes": 30}));
    act(&world, "appoint", json!({"person": "two@example.test", "role": "moderator"}));
    refuse(&reviewers[0], "decide", json!({"decision": "accept"}), 403, "Only whoever leads");
    refuse(&reviewers[2], "decide", json!({"decision": "accept"}), 422, "Say why");
}

#[test]
fn a_walkthrough_is_led_by_its_author_and_can_be_of_a_file_or_an_outside_address() {
    let world = World::new();
    let reader = world.member("reader", "tester").0;
    world.member("viewer", "viewer");
    world.add("inspections", "I", json!({"walkthrough": true}));
    world.upload("/inspections/I/attachments?filename=drawing.txt", "a").ok();
    refuse(
        &world,
        "include",
        json!({"address": "javascript:alert(1)", "version": "1"}),
        422,
        "starts with http",
    );
    refuse(&world, "include", json!({"address": "https://example.test/code"}), 422, "which version");
    refuse(&world, "appoint", json!({"person": "viewer@example.test", "role": "reader"}), 422, "is a viewer");
    act(&world, "include", json!({"address": "https://example.test/code", "version": "9f2c41e"}));
    let subjects = act(&world, "include", json!({"address": "/p/p/attachments/1"}))["subjects"].clone();
    assert!(
        subjects[1]["anchors"] == json!(["drawing.txt"])
            && text(&subjects[1]["version"]).starts_with("SHA-256 ca978112")
    );
    act(&world, "appoint", json!({"person": "me", "role": "author"}));
    act(&world, "appoint", json!({"person": "reader@example.test", "role": "inspector"}));
    for (action, fields) in [("begin", json!({})), ("meet", json!({})), ("adjourn", json!({"minutes": 0}))] {
        act(&world, action, fields);
    }
    let decided = act(&world, "decide", json!({"decision": "reinspect"}));
    assert_eq!(
        [
            &decided["measures"]["remaining"],
            &decided["measures"]["reinspect"],
            &decided["measures"]["defects_per_person_hour"]
        ],
        [&Value::Null; 3]
    );
    refuse(&reader, "record", json!({"case": "C"}), 409, "Only an accepted review");
}

#[test]
fn checklists_start_filled_and_can_be_edited_without_changing_a_review() {
    let Team { world, .. } = begun();
    assert_eq!(world.column("/checklists", "name"), ["Code", "Designs", "Requirements", "Test plans"]);
    let asked = world.get(PROGRESS)["checklist"].clone();
    let pages = world.pages();
    pages.post("/checklists", &[("name", "requirements"), ("questions", "First?\r\n\r\nSecond?")]);
    pages.post("/checklists", &[("name", "Code"), ("questions", "")]);
    assert_eq!(
        (world.items("/checklists")[1]["questions"].clone(), world.get(PROGRESS)["checklist"].clone()),
        (json!(["First?", "Second?"]), asked)
    );
}

#[test]
fn vague_wording_is_pointed_out_and_still_saved() {
    let world = World::new();
    world.add("requirements", "R", json!({"text": "It is fast, and logs as appropriate."}));
    let hints = world.admin.post("/methods/wording", json!({"text": "The limit is TBD."}));
    assert_eq!(hints["hints"][0]["words"], json!(["TBD"]));
    assert!(world.pages().get("/requirements/R").contains("“as appropriate”: This leaves a way out"));
}

#[test]
fn a_level_of_maturity_takes_all_its_goals_and_all_below() {
    let world = World::new();
    let first = world.get("/maturity");
    assert_eq!((&first["level"], &first["next"]), (&json!(1), &json!(["goals", "planning", "techniques"])));
    let all_but_training = first["goals"]
        .as_array()
        .unwrap()
        .iter()
        .map(|goal| (text(&goal["name"]), json!({"met": goal["name"] != "training"})));
    world.call("PATCH", "/maturity", json!({"goals": Value::Object(all_but_training.collect())})).ok();
    world.post("/efforts", json!({"activity": "training", "hours": 6}));
    let pages = world.pages();
    pages.post("/maturity", &[("policy", "We test **early**.")]);
    let now = world.get("/maturity");
    assert_eq!(
        (&now["level"], &now["next"], &now["goals"][4]["evidence"][0]["count"]),
        (&json!(2), &json!(["training"]), &json!(6.0))
    );
    pages.post("/maturity", &[("met", "training"), ("note.training", "A course each year")]);
    assert!(
        ["Level 5 of 5", "<strong>early</strong>"].iter().all(|words| pages.get("/maturity").contains(words))
    );
    for evidence in
        now["goals"].as_array().unwrap().iter().flat_map(|goal| goal["evidence"].as_array().unwrap())
    {
        pages.get(&text(&evidence["path"]));
    }
    world.call("PATCH", "/maturity", json!({"goals": {"speed": {}}})).refused(422, "The goals are");
}
