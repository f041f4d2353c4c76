//! The readers by themselves, and what a pipeline does besides a plain upload.

use casebook::formats::{Found, Reader, coverage, mutation};

use crate::api::Api;
use crate::process::Instance;
use crate::reports::Suite;
use crate::{formats, median, show, timed};

const TESTS: usize = 100_000;

fn read(report: &[u8]) {
    let mut reader = Reader::default();
    let is_report = matches!(reader.read(report, None, &mut |_| Ok(())).unwrap(), Found::Report(_));
    assert!(
        is_report || coverage::read(report).unwrap().is_some() || mutation::read(report).unwrap().is_some()
    );
}

pub fn readers() {
    let speed = |name: &str, bytes: usize, work: &dyn Fn()| {
        println!(
            "{:<62}{:>8.0} MB/s",
            format!("Reading {name}, {} MB", bytes / 1_000_000),
            bytes as f64 / 1e6 / median(|_| timed(work)).as_secs_f64()
        );
    };
    for (name, report) in formats::samples(TESTS) {
        speed(name, report.len(), &|| read(&report));
    }
    let files: Vec<String> = (0..TESTS / 5).map(allure_result).collect();
    speed("allure, a file for each test", files.iter().map(String::len).sum(), &|| {
        let mut reader = Reader::default();
        for file in &files {
            assert!(matches!(reader.read(file.as_bytes(), None, &mut |_| Ok(())).unwrap(), Found::Report(_)));
        }
        reader.finish(&mut |_| Ok(())).unwrap();
    });
}

fn allure_result(test: usize) -> String {
    let (id, status) = (
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&test.to_le_bytes())),
        if test.is_multiple_of(20) { "failed" } else { "passed" },
    );
    let labels = ["parentSuite", "suite", "host", "thread", "framework", "language", "package"]
        .map(|name| format!(r#"{{"name": "{name}", "value": "tests.module_{}"}}"#, test / 50));
    let steps = ["Open the basket", "Enter the card's number", "Confirm the payment"].map(|name| {
        format!(r#"{{"name": "{name}", "status": "passed", "start": 1700000000000, "stop": 1700000000100}}"#)
    });
    format!(
        r#"{{"name": "test_refund_{test}", "status": "{status}", "steps": [{}], "start": 1700000000000, "stop": 1700000000400, "uuid": "{id}", "historyId": "{id}", "testCaseId": "{id}", "fullName": "tests.module_{}#test_refund_{test}", "labels": [{}]}}"#,
        steps.join(", "),
        test / 50,
        labels.join(", ")
    )
}

pub fn commands(instance: &Instance, url: &str, token: &str) {
    let project = Api::new(url, token.to_owned()).new_project("commands");
    let send = |file: &str, build: &str, report: &[u8]| {
        std::fs::write(instance.folder.path().join(file), report).unwrap();
        timed(|| {
            instance.run(&[
                "import",
                file,
                "--url",
                url,
                "--token",
                token,
                "--project",
                "commands",
                "--build",
                build,
            ])
        })
    };
    for tests in [1_000, TESTS] {
        let suite = Suite { tests, requirements: 0 };
        send("junit.xml", "first", suite.report(0, 0).as_bytes());
        let time =
            median(|round| send("junit.xml", &format!("{tests}-{round}"), suite.report(round, 0).as_bytes()));
        show(&format!("`casebook import` of {tests} results, known cases"), time);
    }
    for (name, report) in
        formats::samples(TESTS).into_iter().filter(|(name, _)| ["lcov", "jacoco", "stryker"].contains(name))
    {
        show(
            &format!("`casebook import` of {} MB of {name}", report.len() / 1_000_000),
            median(|round| send(name, &format!("{name}-{round}"), &report)),
        );
    }
    assert_eq!(project.get("/code")["total"], 3 * crate::ROUNDS);
}
