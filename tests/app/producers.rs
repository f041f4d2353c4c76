//! Reports that real test runners have just made, sent by the command line.

use crate::support::*;

/// Checks what `tests/producers/README.md` says of every suite.
#[track_caller]
fn check(world: &World, reply: &Value, passed: u64, skipped: u64) {
    let count = |name: &str| reply["results"][name].as_u64().unwrap();
    assert_eq!(
        (count("passed"), count("failed") + count("error"), count("skipped"), &reply["warnings"]),
        (passed, 15, skipped, &json!([]))
    );
    assert_eq!(world.verdicts("")["REQ-1"], "passed");
    let causes = world.items("/runs/LOG-1/causes");
    let groups: Vec<_> =
        causes.iter().map(|cause| (text(&cause["failures"]), text(&cause["example"]["message"]))).collect();
    assert!(groups.len() == 5 && groups.iter().all(|(failures, _)| failures == "3"), "{groups:#?}");
    assert!(groups.iter().any(|(_, message)| message.contains("the stock service")), "{groups:#?}");
}

fn prepared() -> World {
    let world = World::new();
    world.add("requirements", "REQ-1", json!({}));
    world
}

fn first_attachment(world: &World) -> Vec<u8> {
    let passed = &world.column("/runs/LOG-1/results?outcome=passed", "id")[0];
    let id = &world.get(&format!("/results/{passed}"))["attachments"][0]["id"];
    world.call("GET", &format!("/attachments/{id}"), Value::Null).body
}

fn node(world: &World) -> Pipeline<'_> {
    let chromium = ["chromium", "chromium-browser", "google-chrome"].iter().find_map(|name| {
        std::env::split_paths(&std::env::var_os("PATH")?)
            .map(|folder| folder.join(name))
            .find(|path| path.exists())
    });
    let pipeline = Pipeline::new(world)
        .with(&format!("CHROMIUM={}", chromium.expect("Chromium is installed").display()));
    std::os::unix::fs::symlink(
        project_path("node_modules"),
        pipeline.copy("node").folder.path().join("node_modules"),
    )
    .unwrap();
    pipeline
}

#[test]
fn pytest() {
    let world = prepared();
    let pipeline = Pipeline::new(&world);
    pipeline.copy("pytest").tool(
        project_path("target/producers/bin/pytest"),
        &["--junitxml=reports/pytest.xml", "-o", "junit_logging=system-out"],
    );
    let reply = pipeline.import(&["reports/**/*.xml"]);
    check(&world, &reply, 1, 1);
    assert_eq!((&reply["cases_created"], first_attachment(&world)), (&json!(9), b"refunded".to_vec()));
}

#[test]
fn jest() {
    let world = prepared();
    let pipeline = node(&world);
    pipeline
        .write("crashes.test.cjs", "require('./gone');")
        .write("later.test.cjs", "test.todo('ships @REQ-2');");
    pipeline.tool(project_path("node_modules/.bin/jest"), &["--runInBand"]);
    let reply = pipeline.import(&["reports"]);
    check(&world, &reply, 1, 2);
    assert_eq!(reply["suite_errors"], 1);
}

#[test]
fn playwright() {
    let world = prepared();
    let pipeline = node(&world);
    pipeline.tool(project_path("node_modules/.bin/playwright"), &["test"]);
    let reply = pipeline.import(&["reports/*.xml"]);
    check(&world, &reply, 2, 1);
    assert_eq!(world.column("/runs/LOG-1/results?outcome=passed", "variant"), ["desktop", "phone"]);
    assert!(first_attachment(&world).starts_with(b"\x89PNG"));
}

#[test]
fn cargo_nextest() {
    let world = prepared();
    let pipeline = Pipeline::new(&world);
    pipeline.copy("rust").tool("cargo", &["nextest", "run", "--offline", "--config-file", "nextest.toml"]);
    // It leaves ignored tests out of its report.
    check(&world, &pipeline.import(&["target/nextest/default/junit.xml"]), 1, 0);
}
