//! The TestRail API, through the real `trcli`.

use crate::support::*;

fn trcli(world: &World, pipeline: &Pipeline, words: &[&str]) -> Ran {
    let terms = json!({"name": "CI", "project": "p", "import_only": true});
    let token = text(&world.admin.post("/tokens", terms)["token"]);
    let login = [
        "-y",
        "-h",
        &world.site.server.url,
        "--project",
        "p",
        "-u",
        "ci@example.test",
        "-k",
        &token,
        "parse_junit",
        "-f",
        "junit.xml",
    ];
    pipeline.tool(project_path("target/producers/bin/trcli"), &[&login, words].concat())
}

fn call(world: &Api, url: &str, route: &str, body: Value) -> (u16, Value) {
    let request = world.client.request(
        if body.is_null() { "GET" } else { "POST" }.parse().unwrap(),
        format!("{url}/index.php?/api/v2/{route}"),
    );
    let reply = Reply::of(request.basic_auth("anyone", Some(&world.token)).json(&body));
    (reply.status, serde_json::from_slice(&reply.body).unwrap())
}

#[test]
fn a_pipeline_moves_by_changing_its_host_and_key() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.call("PUT", "/import-settings", json!({"run_name_pattern": "* {build} on {environment}"})).ok();
    let properties = [
        ("testrail_case_field", "refs:R"),
        ("testrail_attachment", "log.txt"),
        ("testrail_result_step", "failed:Pay"),
        ("testrail_result_comment", "By card"),
    ];
    let mut tests: Vec<_> =
        (0..120).map(|number| test(&format!("v1.2 &amp;lt; t[{number}]"), "passed", &[])).collect();
    tests.extend([
        test("pay", "failed", &properties),
        test("print", "skipped", &[]),
        test(&"long ".repeat(60), "passed", &[]),
    ]);
    let pipeline = Pipeline::new(&world);
    pipeline.write("junit.xml", junit(&tests)).write("log.txt", "Declined");
    for build in ["rc1", "rc2"] {
        let ran = trcli(&world, &pipeline, &["--title", &format!("Nightly {build} on Linux"), "--close-run"]);
        assert!(ran.code == 0 && ran.out.contains("Submitted 123 test results"), "{}{}", ran.out, ran.err);
        assert_eq!(ran.out.contains("Adding missing test cases"), build == "rc1", "{}", ran.out);
    }
    let run = world.get("/runs/LOG-2");
    assert_eq!((text(&run["build"]), text(&run["environment"])), ("rc2".into(), "Linux".into()));
    assert_eq!(
        (world.items("/runs/LOG-2/results").len(), world.verdicts("build=rc2")["R"].as_str()),
        (123, "failed")
    );
    let failed =
        world.get(&format!("/results/{}", world.column("/runs/LOG-2/results?outcome=failed", "id")[0]));
    assert_eq!(
        [
            &failed["message"],
            &failed["comment"],
            &failed["details"]["trace"],
            &failed["details"]["reported_steps"][0]["text"],
            &failed["attachments"][0]["name"]
        ],
        ["expected 2, got 3", "By card", "at total()", "Pay", "log.txt"]
    );
    assert_eq!(world.import("", &tests)["cases_created"], 0, "they are the cases of any other import");

    let ran = trcli(&world, &pipeline, &["--title", "Nightly"]);
    assert!(ran.code == 1 && (ran.out + &ran.err).contains("does not fit this project's pattern"));
    assert_eq!(world.items("/refusals").len(), 1);
}

#[test]
fn old_ids_reach_their_cases_and_a_run_takes_later_results() {
    let world = World::new();
    world.add("cases", "LOGIN", json!({"aliases": ["C123"]}));
    let pipeline = Pipeline::new(&world);
    let send = |id: &str, outcome: &str, words: &[&str]| {
        pipeline.write("junit.xml", junit(&[test("login", outcome, &[("test_id", id)])]));
        trcli(&world, &pipeline, &[&["--case-matcher", "property"], words].concat())
    };
    let printed = send("C123", "failed", &["--title", "Smoke"]).out;
    let link = printed.split_whitespace().find(|word| word.contains("/runs/view/")).expect(&printed);
    assert_eq!(Reply::of(world.pages().client.get(link)).header("location"), "/p/p/runs/LOG-1");
    assert_eq!(send("C123", "passed", &["--run-id", link.rsplit('/').next().unwrap()]).code, 0);
    assert_eq!(world.column("/cases/LOGIN/results", "attempt"), ["2", "1"]);

    let ran = send("C9", "passed", &["--title", "Wrong"]);
    assert!(ran.code == 1 && (ran.out + &ran.err).contains("No case has the key or alias C9"));
    assert_eq!(world.column("/runs", "key"), ["LOG-1"], "the client takes its run back");
}

#[test]
fn a_call_that_arrives_twice_counts_once_and_a_delete_is_a_withdrawal() {
    let (world, none) = (World::new(), Value::Null);
    let url = &world.site.server.url;
    world.add("cases", "C5", json!({}));
    let project = call(&world, url, "get_projects", none.clone()).1["projects"][0]["id"].clone();
    let run = call(&world, url, &format!("add_run/{project}"), json!({"name": "Run"})).1["id"].clone();
    let (route, results) = (
        format!("add_results_for_cases/{run}"),
        json!({"results": [{"case_id": 5, "status_id": 2, "elapsed": "1m 3s"}]}),
    );
    assert_eq!(call(&world, url, &route, results.clone()), call(&world, url, &route, results.clone()));
    let stored = world.items("/cases/C5/results");
    assert_eq!(
        (stored.len(), &stored[0]["outcome"], &stored[0]["duration_ms"]),
        (1, &json!("blocked"), &json!(63_000))
    );
    assert_eq!(call(&world, url, "get_case/5", none.clone()).1["title"], "About C5");

    let delete = format!("delete_run/{run}");
    let callers = [
        (world.member("outsider", "").0, 400),
        (world.member("viewer", "viewer").0, 403),
        (Api { token: "x".into(), ..world.project.clone() }, 401),
    ];
    for (caller, status) in callers {
        for route in [&route, &delete, &format!("update_run/{run}"), &format!("add_run/{project}")] {
            let (got, answer) = call(&caller, url, route, results.clone());
            assert!(got == status && answer["error"].is_string(), "{route}: {got} {answer}");
        }
    }
    let token = text(&world.admin.post("/tokens", json!({"name": "CI", "import_only": true}))["token"]);
    assert_eq!(call(&Api { token, ..world.project.clone() }, url, &delete, json!({})).0, 403);
    assert_eq!(call(&world, url, &delete, json!({})).0, 200);
    assert_eq!(
        (world.column("/imports", "withdrawn"), &world.get("/runs/LOG-1")["archived"]),
        (vec!["true".into()], &json!(true))
    );
    assert!(
        text(&call(&world, url, "add_plan/1", json!({})).1["error"])
            .contains("does not have TestRail's “add_plan”")
    );
}
