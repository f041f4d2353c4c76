//! How uploads come together in a run: jobs, shards, retries and repeats.

use crate::imports::{passing, results};
use crate::support::*;

#[test]
fn uploads_join_a_run_only_if_they_agree() {
    let world = World::new();
    world.add("plans", "P", json!({}));
    let run = |query: &str| text(&world.import(query, &passing(&[&query.replace('&', " ")]))["run"]);
    assert_eq!(
        [run("run=ci&build=RC1&environment=Linux&job=a"), run("run=ci&build=rc1&environment=linux&job=b")],
        ["LOG-1", "LOG-1"]
    );
    world.put("/builds/rc1/names/9f2c41e");
    assert_eq!(run("run=ci&build=9f2c41e&environment=linux&job=a&attempt=2"), "LOG-1");
    let others = [
        "run=ci&build=rc2&environment=linux",
        "run=ci&build=rc1",
        "run=other&build=rc1&environment=linux",
        "build=rc1&environment=linux",
    ];
    let more = [
        "run=ci&build=rc1&environment=linux&branch=main",
        "run=ci&build=rc1&environment=linux&plan=P",
        "run=ci&job=a",
        "run=ci&job=b",
    ];
    for (query, number) in others.into_iter().chain(more).zip(2..) {
        assert_eq!(run(query), format!("LOG-{number}"), "{query}");
    }
    assert!(
        world.import("run=ci", &passing(&["a"]))["warnings"].to_string().contains("give `build` as well")
    );
    assert_eq!(
        (world.column("/builds", "name"), world.column("/environments", "name")),
        (vec!["rc2".into(), "RC1".into()], vec!["Linux".into()])
    );
    world.call("PUT", "/builds/rc1/names/RC2", Value::Null).refused(409, "another build");
}

#[test]
fn the_same_tests_twice_in_one_job_and_attempt_look_like_two_environments() {
    let world = World::new();
    let warnings = |query: &str, tests: &[&str]| {
        world.import(&format!("run=ci&build=1&{query}"), &passing(tests))["warnings"].to_string()
    };
    assert_eq!(
        [
            warnings("", &["a", "b"]),
            warnings("", &["c"]),
            warnings("job=x", &["a"]),
            warnings("attempt=2", &["a"])
        ],
        ["[]"; 4]
    );
    assert!(warnings("", &["b", "d"]).contains("look like different environments"));
    assert!(warnings("attempt=3", &["b"]).contains("replaces several uploads"));
}

#[test]
fn sending_an_upload_again_changes_nothing() {
    let world = World::new();
    let send =
        |query: &str, outcome| world.upload(&format!("/imports?{query}"), junit(&[test("a", outcome, &[])]));
    let statuses = |uploads: &[(&str, &'static str)]| {
        uploads.iter().map(|(query, outcome)| send(query, outcome).status).collect::<Vec<_>>()
    };
    let joined = [
        ("run=ci&build=1&job=a", "passed"),
        ("run=ci&build=1&job=b", "passed"),
        ("run=ci&build=1&job=a", "passed"),
        ("run=ci&build=1&job=a&attempt=2", "passed"),
    ];
    assert_eq!(statuses(&joined), [201, 201, 200, 201]);
    // A pass, a failure and the pass again are three events, but not if only another build came between.
    let alone = [
        ("build=2", "passed"),
        ("build=3", "failed"),
        ("build=2", "passed"),
        ("build=2", "failed"),
        ("build=2", "passed"),
    ];
    assert_eq!(statuses(&alone), [201, 201, 200, 201, 201]);

    let (before, repeat) = (world.instant(), send("build=2", "passed").ok());
    assert_eq!(
        (&repeat["run"], &repeat["results"]["total"], world.instant()),
        (&json!("LOG-5"), &json!(1), before)
    );
    world.delete(&format!("/imports/{}", repeat["upload"]));
    assert_eq!(send("build=2", "passed").status, 201);
}

#[test]
fn a_marked_retry_is_one_result_that_keeps_its_tries() {
    let world = World::new();
    let flaky = "<testcase name='a'><flakyFailure message='first'><stackTrace>at one</stackTrace></flakyFailure></testcase>";
    let reply = world.import("", &[flaky.into()]);
    assert_eq!(
        (results(&world, &reply, "outcome"), results(&world, &reply, "other_tries")),
        (vec!["passed".into()], vec!["1".into()])
    );
    assert_eq!(
        world.get("/results/1.0.1")["details"]["tries"],
        json!([{"outcome": "failed", "message": "first", "trace": "at one"}])
    );
}

#[test]
fn a_suite_error_stands_until_its_job_reports_again_in_that_environment() {
    let world = World::new();
    let broken = ["<error message='did not compile'>error[E0308]</error>".to_owned()];
    let standing =
        |scope: &str| world.get(&format!("/matrix?{scope}"))["suite_errors"].as_array().unwrap().len();
    assert_eq!(world.import("run=ci&build=1&job=a&environment=linux", &broken)["suite_errors"], 1);
    let (pages, then) = (world.pages(), world.instant());
    for path in ["", "/matrix", "/runs", "/runs/LOG-1", "/runs/LOG-1/document"] {
        assert!(pages.get(path).to_lowercase().contains("suite error"), "{path}");
    }
    for other in [
        "run=ci&build=1&job=b&environment=linux&attempt=2",
        "build=2&job=a&environment=macos",
        "build=2&job=a&environment=linux&branch=side",
    ] {
        world.import(other, &passing(&["a"]));
    }
    assert_eq!(
        [standing(""), standing("build=1"), standing("environment=macos"), standing("branch=side")],
        [1, 1, 0, 0]
    );
    world.import(&format!("build=0&job=c&executed_at={}", days_ago(1)), &passing(&["a"]));
    world.import("build=0&job=a&environment=linux", &passing(&["a"]));
    assert_eq!(standing(""), 1, "an earlier build was retested");
    world.import("build=2&job=a&environment=linux", &passing(&["a"]));
    assert_eq!([standing(""), standing("build=1"), standing(&format!("at={then}"))], [0, 1, 1]);
    world.import("run=ci&build=1&job=a&environment=linux&attempt=2", &passing(&["a"]));
    assert_eq!(
        (standing("build=1"), &world.get("/runs/LOG-1/results")["summary"]["suite_errors"]),
        (0, &json!(0))
    );
}

#[test]
fn eight_shards_at_once_join_one_run_with_exact_totals() {
    let world = World::new();
    let api = &world.project;
    std::thread::scope(|scope| {
        for shard in 0..8 {
            let outcome = |n: usize| if n.is_multiple_of(10) { "failed" } else { "passed" };
            let tests: Vec<String> =
                (0..300).map(|n| test(&format!("t{}[{shard}]", n + 150 * shard), outcome(n), &[])).collect();
            scope.spawn(move || api.import(&format!("run=ci&build=1&job={shard}"), &tests));
        }
    });
    assert_eq!(
        (world.column("/runs", "key"), world.items("/cases?limit=1000").len()),
        (vec!["LOG-1".into()], 1_350)
    );
    let summary = &world.get("/runs/LOG-1/results")["summary"];
    assert_eq!(
        (&summary["passed"], &summary["failed"], world.items("/runs/LOG-1/results?limit=1000").len()),
        (&json!(2_160), &json!(240), 2_400)
    );
}
