//! What holds for every format, and what the tests of each reader share.

use std::io::{BufRead, BufReader, Read};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

macro_rules! fixtures {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../tests/fixtures/reports/", $name)))),*]
    };
}

const FIXTURES: &[(&str, &str)] = &fixtures![
    "allure-pytest-parameters-result.json",
    "allure-pytest-retry-failed-result.json",
    "allure-pytest-retry-passed-result.json",
    "allure-pytest-steps-result.json",
    "bats-timing.tap",
    "ctrf-retries-keys-in-any-order.json",
    "cucumber-js-outline.json",
    "cucumber-js-retry.ndjson",
    "go-build-failure-and-exit.jsonl",
    "junit5-open-test-events.xml",
    "mstest-data-rows-and-crash.trx",
    "node-subtests-and-failed-hook.tap",
    "nunit3-fixtures-and-failed-set-up.xml",
    "robot7-failed-teardown.xml",
    "testng6-data-provider-and-failed-hook.xml",
    "xunit-theory-and-clean-up-error.xml",
];

pub fn fixture(name: &str) -> &'static str {
    FIXTURES.iter().find(|(known, _)| *known == name).unwrap().1
}

/// A test on one line: `group|name|parameters|project outcome`, and then whatever else it has.
pub fn describe(test: &TestResult) -> String {
    let (base, parameters) = test.split_name();
    let place = [base, parameters, &test.project].join("|");
    let mut words = vec![format!("{}|{} {}", test.group, place.trim_end_matches('|'), test.outcome)];
    words.extend((!test.detail.message.is_empty()).then(|| format!("“{}”", test.detail.message)));
    let Names { cases, requirements, tags, keys, bare_ids } = &test.names;
    for (kind, names) in
        [("cases", cases), ("requirements", requirements), ("tags", tags), ("keys", keys), ("ids", bare_ids)]
    {
        words.extend((!names.is_empty()).then(|| format!("{kind}={}", names.join(","))));
    }
    words.extend(test.detail.tries.iter().map(|other| format!("try={}:{}", other.outcome, other.message)));
    for step in &test.detail.reported_steps {
        let outcome = step.outcome.filter(|outcome| *outcome != Outcome::Passed);
        words.push(format!(
            "step={}:{}{}",
            step.depth,
            step.text,
            outcome.map_or(String::new(), |outcome| format!(":{outcome}"))
        ));
    }
    words.extend(test.attachments.iter().map(|Attached { name, source }| match source {
        Source::Path(path) => format!("file={name}:{path}"),
        Source::Bytes(bytes) => format!("file={name}:{}", bytes.len()),
    }));
    words.join(" ")
}

#[derive(Debug, Default, PartialEq)]
pub struct Upload {
    pub found: Vec<Found>,
    pub tests: Vec<TestResult>,
    /// Its tests and its suite errors, in order.
    pub lines: Vec<String>,
}

pub fn upload(
    files: impl IntoIterator<Item = impl BufRead>,
    format: Option<Format>,
) -> Result<Upload, String> {
    let (mut reader, Upload { mut found, mut tests, mut lines }) = Default::default();
    let mut take = |entry: Entry| {
        match entry {
            Entry::Test(test) => {
                lines.push(describe(test));
                tests.push(test.clone());
            }
            Entry::SuiteError(error) => {
                lines.push(format!("{} failed outside any test: {}", error.suite, error.message))
            }
            Entry::Timestamp(_) | Entry::Warning(_) => {}
        }
        Ok(())
    };
    for file in files {
        found.push(Reader::read(&mut reader, file, format, &mut take).map_err(|error| error.to_string())?);
    }
    reader.finish(&mut take).map_err(|error| error.to_string())?;
    Ok(Upload { found, tests, lines })
}

pub fn read(report: impl AsRef<[u8]>) -> Result<Upload, String> {
    upload([report.as_ref()], None)
}

#[track_caller]
pub fn assert_reads(report: &str, expected: &[&str]) {
    assert_eq!(read(report).unwrap().lines, expected);
}

#[test]
fn a_report_reads_the_same_however_it_was_saved_or_arrives() {
    for (name, report) in FIXTURES {
        let expected = read(report);
        assert!(matches!(expected.as_ref().unwrap().found[..], [Found::Report(_)]), "{name}");
        let marked = format!("\u{feff}{}", report.replace('\n', "\r\n"));
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&marked), expected, "{name}");
        assert_eq!(read(utf16), expected, "{name}");
        assert_eq!(
            upload([BufReader::with_capacity(1, Trickle(report.as_bytes()))], None),
            expected,
            "{name}"
        );
    }
}

struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(1).read(into)
    }
}

#[test]
fn what_is_no_report_is_named_and_yields_nothing() {
    for (file, start) in [
        (&b""[..], "it is empty"),
        (b"<?xml version='1.0'?><project><name/></project>", "it starts with <project>"),
        (b"<assembly><id>bin</id></assembly>", "it starts with <assembly>"),
        (
            b"<testsuite name='Cart'><details></details><testcase name='a'/></testsuite>",
            "it starts with <testsuite>",
        ),
        (b"<?php echo 1;", "it starts with “<?php echo 1;”"),
        (b"{\n  \"name\": \"shop\"\n}", "it starts with “{ \"name\": \"shop\" }”"),
        (br#"{"uuid": "1", "name": "order", "status": "failed"}"#, "it starts with “{\"uuid\""),
        (b"ok  \texample.com/shop\t0.1s\n", "it starts with “ok example.com/shop 0.1s”"),
        (b"TN:\nSF:a.c\n", "it starts with “TN: SF:a.c”"),
        (b"\x89PNG\r\n\x1a\n\0\0", "it starts with binary data, marked “PNG”"),
        (b"PK\x03\x04\nTAP version 13\nok 1\n", "it starts with binary data, marked “PK”"),
        (b"\x1f\x8b\x08\x00", "it starts with binary data"),
    ] {
        let Upload { found, lines, .. } = read(file).unwrap();
        assert!(
            matches!(&found[0], Found::NoReport(sentence) if sentence.contains(start)) && lines.is_empty(),
            "{found:?}"
        );
    }
}

#[test]
fn a_format_that_is_given_needs_less_proof_and_shuts_out_the_others() {
    let found = |report: &str, format| upload([report.as_bytes()], format).unwrap().found.remove(0);
    let late = "Compiling\n1..1\nok 1\n";
    assert!(matches!(found(late, None), Found::NoReport(_)));
    assert_eq!(found(late, Some(Format::Tap)), Found::Report(Format::Tap));
    assert!(matches!(found("<testsuite/>", Some(Format::Tap)), Found::NoReport(_)));
}

#[test]
fn an_enormous_string_keeps_its_ends() {
    let middle = r#"a\"\\\u00e9"#.repeat(1_600_000);
    let report =
        format!(r#"{{"reportFormat":"CTRF","results":{{"tests":[{{"stdout":"start {middle} end"}}]}}}}"#);
    let output = &read(report).unwrap().tests[0].detail.output;
    assert!(
        output.starts_with("start a\"\\é") && output.ends_with("a\"\\é end") && output.contains(tidy::CUT)
    );
}

#[test]
fn deep_nesting_is_refused() {
    let steps = format!(r#"{{"uuid":"1","historyId":"1",{}"#, r#""steps":[{"#.repeat(1_000));
    assert!(read(steps).unwrap_err().contains("recursion limit"));
    assert!(
        read(format!("1..1\n{}ok 1", " ".repeat(1_000)))
            .unwrap_err()
            .starts_with("Line 2: Subtests are nested")
    );
}

/// The same tests in several formats.
fn written(tests: &[(String, bool)]) -> [String; 7] {
    let each = |separator: &str, [passed, failed]: [&str; 2], line: &dyn Fn(&str, &str, &str) -> String| {
        let lines = tests.iter().map(|(name, passes)| {
            let json = serde_json::to_string(name).unwrap();
            line(&quick_xml::escape::escape(name), &json, if *passes { passed } else { failed })
        });
        lines.collect::<Vec<_>>().join(separator)
    };
    let xml = |around: &str, words, test: &str| {
        around.replace(
            '…',
            &each("\n", words, &|name, _, status| test.replace("STATUS", status).replace("NAME", name)),
        )
    };
    let json = |around: &str, separator, words, test: &str| {
        around.replace(
            '…',
            &each(separator, words, &|_, name, status| test.replace("STATUS", status).replace("NAME", name)),
        )
    };
    [
        xml("<test-run>…</test-run>", ["Passed", "Failed"], "<test-case name='NAME' result='STATUS'/>"),
        xml(
            "<assemblies><assembly>…</assembly></assemblies>",
            ["Pass", "Fail"],
            "<test name='NAME' result='STATUS'/>",
        ),
        xml(
            "<TestRun><Results>…</Results></TestRun>",
            ["Passed", "Failed"],
            "<UnitTestResult testName='NAME' outcome='STATUS'/>",
        ),
        xml(
            "<testng-results><class>…</class></testng-results>",
            ["PASS", "FAIL"],
            "<test-method name='NAME' status='STATUS'/>",
        ),
        xml(
            "<robot><suite>…</suite></robot>",
            ["PASS", "FAIL"],
            "<test name='NAME'><status status='STATUS'/></test>",
        ),
        json(r#"{"results":{"tests":[…]}}"#, ",", ["passed", "failed"], r#"{"name":NAME,"status":"STATUS"}"#),
        json("…{\"Action\":\"pass\"}", "", ["pass", "fail"], "{\"Action\":\"STATUS\",\"Test\":NAME}\n"),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_was_written_is_read(tests in prop::collection::vec(("[a-z<>&;'\"ü🔍]{1,12}", any::<bool>()), 1..6)) {
        for report in written(&tests) {
            let found = read(report).unwrap().tests.into_iter().map(|test| (test.name, test.outcome == Outcome::Passed));
            prop_assert_eq!(&found.collect::<Vec<_>>(), &tests);
        }
    }

    /// TAP has no end to miss, but its plan tells. Go's stream can be whole after any package.
    #[test]
    fn a_report_that_is_cut_is_refused(cut in 0.3..1.0) {
        for (name, report) in FIXTURES {
            let kept = &report.as_bytes()[..(report.trim_end().len() as f64 * cut) as usize];
            let Ok(part) = read(kept) else { continue };
            let has_suite_error = part.lines.len() > part.tests.len();
            let has_every_test = part.tests.len() == read(report).unwrap().tests.len();
            prop_assert!(has_suite_error && !name.ends_with("xml") || name.ends_with("tap") && has_every_test, "{name}: {part:?}");
        }
    }

    #[test]
    fn damage_never_panics(places: [prop::sample::Index; 3], byte: u8) {
        for (_, report) in FIXTURES {
            let mut report = report.as_bytes().to_vec();
            *places[0].get_mut(&mut report) = byte;
            let _ = read(&report);
            let [from, to] = [places[1], places[2]].map(|place| place.index(report.len()));
            let _ = read([&report[..from], &report[to..]].concat());
        }
    }
}
