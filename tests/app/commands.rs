//! `casebook import` and `casebook gate`, as a pipeline runs them.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use crate::imports::passing;
use crate::support::*;

const GITHUB: &str = "GITHUB_ACTIONS=true GITHUB_SHA=9f2c41e GITHUB_REF=refs/heads/main GITHUB_WORKFLOW=CI GITHUB_RUN_ID=7 GITHUB_JOB=unit
    GITHUB_RUN_ATTEMPT=1 GITHUB_SERVER_URL=https://git.example.test GITHUB_REPOSITORY=shop/pay";

#[test]
fn one_line_in_a_pipeline_finds_its_place_and_can_be_run_again() {
    let world = World::new();
    let pipeline = Pipeline::new(&world).with(GITHUB);
    pipeline
        .write("reports/a/one.xml", junit(&[test("a", "failed", &[])]))
        .write("reports/two.xml", junit(&passing(&["b"])));
    pipeline.write("reports/coverage.xml", gzip(crate::code::COBERTURA));
    let ran = pipeline.casebook(&["import", "reports/**/*.xml"]);
    let link = world.site.url("/p/p/runs/LOG-1");
    assert_eq!(
        ran.out,
        format!(
            "Imported 2 results: 1 passed, 1 failed, 0 skipped, 2 new cases.\nRun LOG-1, build 9f2c41e, branch main, environment {}: {link}\n\
             Covered on this build: lines 2 of 4 (50%), branches 1 of 2 (50%).\n",
            std::env::consts::OS
        )
    );
    assert!(ran.code == 0 && ran.err.starts_with("Sending 2 files"), "{}", ran.err);
    let upload = &world.items("/imports")[0];
    assert_eq!(
        (text(&upload["job"]), text(&upload["job_url"])),
        ("unit".into(), "https://git.example.test/shop/pay/actions/runs/7".into())
    );
    assert_eq!(pipeline.import(&["reports"])["repeat"], true);

    let pipeline = pipeline.with("GITHUB_RUN_ATTEMPT=2");
    pipeline.write("reports/a/one.xml", junit(&passing(&["a"]))).import(&["reports/a/one.xml"]);
    assert_eq!(world.column("/runs/LOG-1/results?current=true", "outcome"), ["passed", "passed"]);
    let elsewhere = pipeline.import(&["reports/two.xml", "--environment", "Chrome", "--branch", "fix"]);
    assert_eq!(
        (text(&elsewhere["run"]), text(&world.get("/runs/LOG-2")["branch"])),
        ("LOG-2".into(), "fix".into())
    );
}

#[test]
fn a_job_that_is_run_again_is_a_higher_attempt_where_its_system_counts_none() {
    let world = World::new();
    let mut pipeline = Pipeline::new(&world).with("GITLAB_CI=true CI_COMMIT_SHA=abc CI_COMMIT_REF_NAME=develop CI_DEFAULT_BRANCH=develop CI_PIPELINE_ID=7 CI_JOB_NAME=unit");
    for (id, name, outcome) in [(90, "a", "failed"), (90, "b", "passed"), (95, "a", "passed")] {
        pipeline = pipeline.with(&format!("CI_JOB_ID={id}"));
        let reply = pipeline.write("junit.xml", junit(&[test(name, outcome, &[])])).import(&["junit.xml"]);
        assert!(
            reply["warnings"]
                .to_string()
                .contains("develop is the repository's default branch, but a side branch here")
        );
    }
    assert_eq!(world.column("/runs/LOG-1/uploads", "attempt"), ["1", "1", "2"]);
}

#[test]
fn only_attachments_inside_the_working_folder_are_sent() {
    let (world, elsewhere) = (World::new(), tempfile::tempdir().unwrap());
    let (pipeline, secret) = (Pipeline::new(&world), elsewhere.path().join("secret.txt"));
    std::fs::write(&secret, "secret").unwrap();
    std::os::unix::fs::symlink(&secret, pipeline.folder.path().join("link.txt")).unwrap();
    let climbing = format!("../../{}/secret.txt", elsewhere.path().file_name().unwrap().display());
    let paths = ["../shots/a.txt", "shots/a.txt", secret.to_str().unwrap(), &climbing, "link.txt"];
    pipeline.write("shots/a.txt", "A").write("out/junit.xml", junit(&paths.map(|path| attaching("a", path))));
    let reply = pipeline.import(&["out/junit.xml"]);
    assert_eq!(reply["attachments"], 2);
    let outside = text(&reply["warnings"][1]);
    assert!(outside.contains("outside the working folder") && outside.matches('“').count() == 3, "{outside}");
}

#[test]
fn a_failure_says_its_cause_and_stores_nothing() {
    let world = World::new();
    let pipeline = Pipeline::new(&world);
    pipeline
        .write("good.xml", junit(&passing(&["a"])))
        .write("cut.xml", "<testsuite>\n<testcase")
        .write("cut.cover", &crate::code::COBERTURA[..200])
        .write("lcov.info", "SF:a.c\nDA:1,1\nend_of_record\n");
    for (words, cause) in [
        (&["good.xml", "reports/*.xml"][..], "no file matches reports/*.xml"),
        (&["*.xml"], "“cut.xml”: Line 2: The file is cut off"),
        (&["good.xml", "lcov.info"], "give --build"),
        (&["good.xml", "cut.cover", "--build", "1"], "“cut.cover”: Line 2"),
        (&["good.xml", "--token", "cb_wrong"], "token is unknown"),
        (&["good.xml", "--project", "q"], "There is no project"),
        (&["good.xml", "--job-url", "javascript:alert(1)"], "job_url: Give an address"),
    ] {
        let ran = pipeline.casebook(&[&["import"], words].concat());
        assert!(ran.code == 1 && ran.err.contains(cause), "{words:?}: {}", ran.err);
    }
    assert!(world.items("/runs").is_empty());
}

/// Passes requests on to a server, but hangs up in place of the answer to the first upload.
fn losing_one_answer(server: &str) -> String {
    let (listener, server) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.replace("http://", ""));
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().map(Result::unwrap) {
            let mut onward = TcpStream::connect(&server).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), onward.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            std::thread::spawn(move || {
                let mut buffer = [0; 4_096];
                while let Ok(count @ 1..) = onward.read(&mut buffer)
                    && !buffer.starts_with(b"HTTP/1.1 201")
                {
                    client.write_all(&buffer[..count]).unwrap();
                }
                client.shutdown(Shutdown::Both)
            });
        }
    });
    url
}

#[test]
fn an_upload_whose_answer_is_lost_is_sent_again_and_stored_once() {
    let world = World::new();
    let pipeline =
        Pipeline::new(&world).with(&format!("CASEBOOK_URL={}", losing_one_answer(&world.site.server.url)));
    let ran = pipeline.write("junit.xml", junit(&passing(&["a"]))).casebook(&["import", "junit.xml"]);
    assert!(
        ran.code == 0
            && ran.err.contains("Trying again in 1 s")
            && ran.out.starts_with("Already had 1 result"),
        "{}",
        ran.err
    );
    assert_eq!(world.items("/imports").len(), 1);
}

#[test]
fn eight_shards_at_once_make_one_run_with_exact_totals() {
    let world = World::new();
    std::thread::scope(|scope| {
        for shard in 0..8 {
            let pipeline = Pipeline::new(&world).with(GITHUB).with(&format!("CASEBOOK_JOB=shard-{shard}"));
            let tests: Vec<_> = (0..500)
                .map(|number| {
                    test(
                        &format!("t{number}[{shard}]"),
                        if number % 50 == 0 { "failed" } else { "passed" },
                        &[],
                    )
                })
                .collect();
            pipeline.write("junit.xml", junit(&tests));
            scope.spawn(move || assert_eq!(pipeline.import(&["junit.xml"])["warnings"], json!([])));
        }
    });
    let totals = ["/runs", "/cases", "/runs/LOG-1/results", "/runs/LOG-1/results?outcome=failed"]
        .map(|list| world.get(list)["total"].clone());
    assert_eq!(totals, [1, 500, 4_000, 80]);
}

#[test]
fn the_gate_judges_the_pipelines_commit_and_writes_markdown() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add("plans", "P", json!({}));
    world.import("build=9f2c41e&branch=fix", &[test("a", "failed", &[])]);
    world.import("build=a|<b>", &[test_of("R", "a", "passed")]);
    let pipeline = Pipeline::new(&world).with(GITHUB);
    let ran = pipeline.write("summary.md", "Earlier\n").casebook(&[
        "gate",
        "--plan",
        "P",
        "--markdown",
        "summary.md",
    ]);
    let summary = std::fs::read_to_string(pipeline.folder.path().join("summary.md")).unwrap();
    assert!(ran.code == 1 && ran.out.starts_with("Plan P, on build 9f2c41e\nUnmet "), "{}", ran.out);
    let row = format!(
        "| ❌ Unmet | No case has failed or is blocked | [1 failed, 0 blocked](<{}/p/p/matrix/cases?plan=P&build=9f2c41e>) |",
        world.site.server.url
    );
    assert!(
        summary.starts_with("Earlier\n\n### Not ready to release") && summary.contains(&row),
        "{summary}"
    );
    let ran = pipeline.casebook(&["gate", "--plan", "P", "--build", "a|<b>", "--markdown", "-"]);
    assert!(ran.code == 0 && ran.out.contains(r"on build a\|\<b\>"), "{}", ran.out);
}
