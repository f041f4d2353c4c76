use reqwest::blocking::multipart::{Form, Part};

use crate::support::*;

pub fn passing(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| test(name, "passed", &[])).collect()
}

pub fn results(world: &World, reply: &Value, field: &str) -> Vec<String> {
    world.column(&format!("/runs/{}/results", text(&reply["run"])), field)
}

#[test]
fn parameters_are_variants_of_one_case_and_a_shared_name_is_two_results() {
    let world = World::new();
    let tests = [
        test("pay[EUR]", "passed", &[]),
        test("pay[USD]", "failed", &[]),
        test("twin", "error", &[]),
        test("twin", "passed", &[]),
        test("later", "skipped", &[]),
    ];
    let reply = world.import("build=1", &tests);
    assert_eq!(reply["results"], json!({"total": 5, "passed": 2, "failed": 1, "error": 1, "skipped": 1}));
    assert_eq!(
        (&reply["format"], &reply["cases_created"], &reply["warnings"]),
        (&json!("junit"), &json!(3), &json!([]))
    );
    assert_eq!(world.column("/cases", "title"), ["shop.pay", "shop.twin", "shop.later"]);
    assert_eq!(results(&world, &reply, "variant"), ["EUR", "USD", "null", "null", "null"]);
    assert_eq!(
        results(&world, &reply, "message"),
        ["null", "expected 2, got 3", "no connection", "null", "null"]
    );
    assert_eq!(world.column("/matrix/cases", "verdict"), ["failed", "failed", "not_run"]);
    assert_eq!(world.import("build=2", &tests)["cases_created"], 0);
}

#[test]
fn awkward_reports_are_stored_as_they_were_meant() {
    let world = World::new();
    let long = "x".repeat(2_999);
    let report = format!(
        "<testsuite name='top' timestamp='1 Mar 2024 10:00:00 GMT'><testsuite name='middle'><testsuite name='inner'>
           <testcase classname='A' name='test_get' time='1,200.5'><failure message='\x1b[31mno\x1b[0m'/><system-out>a\0b \x1b[1mbold\x1b[0m</system-out></testcase>
           <testcase classname='B' name='test_get'/>
           <testcase name='{long}1'/><testcase name='{long}2'/><testcase name='finds 🔍'/>
           <testcase name='{long}{long}1{long}'/><testcase name='{long}{long}2{long}'/>
         </testsuite></testsuite></testsuite>"
    );
    let reply = world.upload("/imports", report).ok();
    assert_eq!((&reply["cases_created"], &reply["results"]["failed"]), (&json!(7), &json!(1)));
    let titles = world.column("/cases", "title");
    assert_eq!(
        titles[..5],
        [
            "A.test_get".to_owned(),
            "B.test_get".into(),
            format!("top › middle › inner › {long}1"),
            format!("top › middle › inner › {long}2"),
            "top › middle › inner › finds 🔍".into()
        ]
    );
    assert_eq!(results(&world, &reply, "duration_ms")[..2], ["1200500", "null"]);
    let failure = world.get(&format!("/results/{}", results(&world, &reply, "id")[0]));
    assert_eq!(failure["details"], json!({"message": "no", "output": "a␀b bold"}));
    assert_eq!(world.column("/runs/LOG-1/uploads", "reported_at"), ["1 Mar 2024 10:00:00 GMT"]);
    assert!(text(&failure["executed_at"]) > days_ago(1), "the report's own time decides nothing");
}

#[test]
fn a_bad_upload_names_its_cause_and_stores_nothing() {
    let world = World::new();
    let (whole, before) = (junit(&passing(&["a", "b", "c"])), world.instant());
    for (query, body, cause) in [
        ("", &whole[..whole.len() - 20], "cut off"),
        ("", "", "empty"),
        ("", "<html></html>", "starts with <html>"),
        ("filename=r.json", "{\"tests\": []}", "“r.json”: This is not a test report"),
        ("plan=TP-9", &whole, "plan: There is no plan"),
        ("attempt=0", &whole, "attempt"),
        ("attempt=x", &whole, "attempt"),
        ("format=tap", &whole, "format"),
        ("enviroment=linux", &whole, "enviroment: Unknown query parameter"),
        ("executed_at=2024-03-01T10:00:00", &whole, "not a time with a zone"),
        (&format!("executed_at={}", days_ago(-1)), &whole, "five minutes ahead"),
    ] {
        world.upload(&format!("/imports?build=1&environment=linux&{query}"), body).refused(422, cause);
    }
    let mixed = Form::new()
        .part("a", Part::text(whole.clone()).file_name("good.xml"))
        .part("b", Part::text("<testsuite>").file_name("cut.xml"));
    Reply::of(world.request("POST", "/imports").multipart(mixed)).refused(422, "“cut.xml”: Line 1");
    assert_eq!(world.instant(), before);
    assert!(["/cases", "/runs", "/builds", "/environments"].iter().all(|list| world.items(list).is_empty()));
}

#[test]
fn a_failure_while_storing_leaves_nothing_behind() {
    let world = World::new();
    world.site.database.sql("ALTER TABLE uploads ADD CONSTRAINT failing CHECK (false)");
    assert_eq!(world.upload("/imports?build=1", junit(&passing(&["a", "b"]))).status, 500);
    assert!(
        world.items("/cases").is_empty()
            && world.items("/runs").is_empty()
            && world.items("/matrix/cases").is_empty()
    );
    world.site.database.sql("ALTER TABLE uploads DROP CONSTRAINT failing");
    let reply = world.import("build=1", &passing(&["b"]));
    assert_eq!(
        (results(&world, &reply, "case"), results(&world, &reply, "title")),
        (vec!["TC-1".into()], vec!["shop.b".into()])
    );
}

#[test]
fn several_reports_in_one_upload_and_a_report_with_no_tests_are_accepted() {
    let world = World::new();
    let files = ["a", "b"].into_iter().fold(Form::new(), |form, name| {
        form.part("file", Part::text(junit(&passing(&[name]))).file_name(name))
    });
    assert_eq!(Reply::of(world.request("POST", "/imports").multipart(files)).ok()["results"]["total"], 2);
    assert_eq!(world.import("", &[])["warnings"], json!(["The report holds no tests."]));
}

#[test]
fn a_test_that_names_a_case_is_its_variant_and_edits_nothing() {
    let world = World::new();
    world.add("cases", "M-1", json!({"text": "Written by a person"}));
    world.add("cases", "OLD", json!({}));
    world.delete("/cases/OLD");
    let tests = [
        test("one[EUR]", "passed", &[("test_key", "m-1"), ("tags", "new")]),
        test("two", "passed", &[("test_key", "NONE"), ("requirements", "NOTHING")]),
        test("three", "failed", &[("test_key", "OLD")]),
        test("test_c99_mode", "passed", &[("test_id", "99")]),
    ];
    let reply = world.import("", &tests);
    assert_eq!(results(&world, &reply, "case"), ["M-1", "TC-1", "OLD", "TC-2"]);
    assert_eq!(
        (results(&world, &reply, "variant")[0].as_str(), &world.get("/cases/M-1")["revision"]),
        ("shop.one[EUR]", &json!(1))
    );
    let warnings = reply["warnings"].to_string();
    assert!(
        ["OLD is archived", "no case “NONE”", "no requirement “NOTHING”"]
            .iter()
            .all(|warning| warnings.contains(warning)),
        "{warnings}"
    );

    world.edit("/cases/TC-1", json!({"title": "A better title"}));
    let again = world.import("build=2", &tests);
    assert_eq!(
        (results(&world, &again, "title")[1].as_str(), results(&world, &again, "revision")[1].as_str()),
        ("A better title", "2")
    );
    assert_eq!(results(&world, &reply, "revision")[1], "1");
}

#[test]
fn an_import_makes_links_but_never_confirms_ends_or_revives_one() {
    let world = World::new();
    for key in ["R1", "R2"] {
        world.add("requirements", key, json!({}));
    }
    world.import("build=1", &[test_of("R1, r2", "a", "passed")]);
    world.import("build=2", &passing(&["a"]));
    assert_eq!(world.column("/matrix", "verdict"), ["passed", "passed"]);
    world.edit("/requirements/R1", json!({"text": "Changed"}));
    world.delete("/cases/TC-1/verifies/R2");
    world.import("build=3", &[test_of("R1,R2", "a", "passed")]);
    assert_eq!(world.column("/matrix", "verdict"), ["stale", "uncovered"]);
}

#[test]
fn a_side_branch_changes_no_link_and_lists_no_case_unless_a_plan_names_it() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.import("branch=feature", &[test_of("R", "a", "passed"), test("b", "passed", &[])]);
    assert!(
        world.items("/cases").is_empty()
            && world.items("/search?q=shop").is_empty()
            && world.items("/matrix/cases").is_empty()
    );
    assert_eq!(
        (world.verdicts("branch=feature")["R"].as_str(), world.items("/matrix/cases?branch=feature").len()),
        ("uncovered", 2)
    );
    assert_eq!(world.import("branch=refs/heads/main", &passing(&["b"]))["cases_created"], 0);
    assert_eq!(world.column("/cases", "key"), ["TC-2"]);

    world.add("plans", "P", json!({"branch": "release"}));
    world.import("branch=release", &[test_of("R", "a", "passed")]);
    assert_eq!(
        [world.verdicts("plan=P")["R"].as_str(), world.verdicts("")["R"].as_str()],
        ["passed", "not_run"]
    );
}

#[test]
fn each_of_many_results_keeps_its_own_details() {
    let world = World::new();
    let failing = |n: usize| {
        format!(
            "<testcase name='t{n}'><failure message='message {n}'>{}</failure></testcase>",
            "trace ".repeat(100)
        )
    };
    world.import("build=1", &(0..700).map(failing).collect::<Vec<_>>());
    let reply = world.import("build=2", &(0..700).rev().map(failing).collect::<Vec<_>>());
    assert_eq!(
        results(&world, &reply, "message"),
        (0..700).map(|n| format!("message {n}")).collect::<Vec<_>>()
    );
}

#[test]
fn a_renamed_test_is_merged_with_its_history_and_links() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.import("build=1", &[test_of("R", "old[a]", "failed")]);
    world.import("build=2", &passing(&["new[a]"]));
    let before = world.instant();
    world.post("/cases/TC-1/merge", json!({"into": "TC-2"}));
    assert_eq!(
        (world.column("/cases/TC-2/results", "outcome"), world.column("/cases", "key")),
        (vec!["passed".into(), "failed".into()], vec!["TC-2".into()])
    );
    assert_eq!(
        [
            world.verdicts("")["R"].as_str(),
            &world.verdicts("build=1")["R"],
            &world.verdicts(&format!("at={before}"))["R"]
        ],
        ["passed", "failed", "failed"]
    );

    let reply = world.import("build=3", &passing(&["old[b]"]));
    assert_eq!((results(&world, &reply, "case"), &reply["warnings"]), (vec!["TC-2".into()], &json!([])));
    world.post("/cases/TC-1/restore", Value::Null);
    world.call("POST", "/cases/TC-2/merge", json!({"into": "TC-1"})).refused(422, "itself been merged");
}

#[test]
fn a_report_can_be_imported_from_the_page() {
    let world = World::new();
    let pages = world.pages();
    let send = || {
        let form = Form::new()
            .part("file", Part::text(junit(&passing(&["a"]))).file_name("junit.xml"))
            .text("build", "1")
            .text("branch", "");
        Reply::of(pages.client.post(world.site.url("/p/p/imports")).multipart(form)).header("location")
    };
    assert_eq!([send(), send()], ["/p/p/runs/LOG-1", "/p/p/runs/LOG-1?repeat=true"]);
    assert_eq!(world.get("/runs/LOG-1")["build"], "1");
}

#[test]
fn a_merge_turns_nothing_green() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.import("", &[test_of("R", "edited", "passed"), test("by_hand", "passed", &[])]);
    world.edit("/cases/TC-1", json!({"text": "Stricter now"}));
    world.add("cases", "OTHER", json!({}));
    world.post("/cases/TC-1/merge", json!({"into": "OTHER"}));
    assert_eq!(world.verdicts("")["R"], "stale");
    world.record("LOG-1", "TC-2", "failed");
    world.call("POST", "/cases/TC-2/merge", json!({"into": "OTHER"})).refused(409, "run by hand");
}

#[test]
fn long_names_are_not_multiplied_and_stay_distinct() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    let long = "x".repeat(40_000);
    let case =
        |n| format!("<testcase name='{long}{n}{long}'><property name='test_key' value='C'/></testcase>");
    let reply = world
        .upload("/imports", format!("<testsuite name='{long}'><error/>{}{}</testsuite>", case(1), case(2)))
        .ok();
    let variants = results(&world, &reply, "variant");
    assert!(variants[0] != variants[1] && variants[0].chars().count() <= 1_000);
    assert!(text(&world.get("/matrix")["suite_errors"][0]["suite"]).chars().count() <= 500);
}
