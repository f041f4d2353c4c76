use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::formats::{Entry, Found, Reader, SuiteError, TestResult};
use crate::results::Outcome::{self, *};

fn parse(bytes: impl AsRef<[u8]>) -> Result<(Vec<TestResult>, Vec<SuiteError>), String> {
    let (mut tests, mut errors) = (vec![], vec![]);
    let outcome = Reader::default().read(bytes.as_ref(), None, &mut |entry| {
        match entry {
            Entry::Test(test) => tests.push(test.clone()),
            Entry::SuiteError(error) => errors.push(error),
            Entry::Timestamp(_) | Entry::Warning(_) => {}
        }
        Ok(())
    });
    match outcome.map_err(|error| error.to_string())? {
        Found::NoReport(sentence) => Err(sentence),
        _ => Ok((tests, errors)),
    }
}

fn tests(cases: &str) -> Vec<TestResult> {
    parse(format!("<testsuite name='s'>{cases}</testsuite>")).unwrap().0
}

/// Each test as `group|name|variant|project|outcome`.
fn outline(report: &str) -> Vec<String> {
    let line = |test: &TestResult| {
        format!(
            "{}|{}|{}|{}|{}",
            test.group,
            test.split_name().0,
            test.split_name().1,
            test.project,
            test.outcome
        )
    };
    parse(report).unwrap().0.iter().map(line).collect()
}

#[test]
fn the_outcome_comes_from_the_children_and_errs_towards_failure() {
    for (case, expected) in [
        ("<testcase status='run'/>", Passed),
        ("<testcase status='notrun'/>", Skipped),
        ("<testcase status='disabled'/>", Skipped),
        ("<testcase status='FAILED'/>", Failed),
        ("<testcase status='error'/>", Error),
        ("<testcase status='run' result='skipped'/>", Skipped),
        ("<testcase><skipped/><failure/></testcase>", Failed),
        ("<testcase><error/><skipped/></testcase>", Error),
        ("<testcase><flakyError/><rerunFailure/></testcase>", Passed),
        ("<testcase><system-out><![CDATA[<failure/>]]></system-out></testcase>", Passed),
    ] {
        assert_eq!(tests(case)[0].outcome, expected, "{case}");
    }
}

#[test]
fn several_failures_are_one_and_none_of_their_words_is_lost() {
    let detail = &tests(
        "<testcase><failure message='one'>at a</failure><failure message='two'>at b</failure></testcase>",
    )[0]
    .detail;
    assert_eq!((detail.message.as_str(), detail.trace.as_str()), ("one", "at a\n\ntwo\nat b"));
    assert_eq!(
        tests("<testcase><failure>\n first &amp; line\n second</failure></testcase>")[0].detail.message,
        "first & line"
    );
}

#[test]
fn a_test_is_grouped_by_its_class_or_else_its_suites() {
    let report = "<testsuites name='run of 1 May'><testcase name='loose'/><testsuite name='outer'><testsuite>
        <testcase name='a[1][x]'/><testcase name='add with data set #2' classname='Sum'/><testcase name='[1] first'/></testsuite>
        <testsuite name='inner'><testcase name='b'/><testcase name='c' class='Old'/></testsuite></testsuite></testsuites>";
    assert_eq!(
        outline(report),
        [
            "|loose|||passed",
            "outer|a|1][x||passed",
            "Sum|add|#2||passed",
            "outer|[1] first|||passed",
            "outer › inner|b|||passed",
            "Old|c|||passed"
        ]
    );
}

#[test]
fn a_host_name_is_a_project_only_for_playwright() {
    let suite = "<testsuite name='a.spec.ts' hostname='webkit'><testcase classname='a.spec.ts' name='[webkit] pays'/></testsuite>";
    assert_eq!(
        outline(&format!("<testsuites id='' name=''>{suite}</testsuites>")),
        ["a.spec.ts|pays||webkit|passed"]
    );
    assert_eq!(
        outline(&format!("<testsuites name='vitest tests'>{suite}</testsuites>")),
        ["a.spec.ts|[webkit] pays|||passed"]
    );
}

#[test]
fn cases_and_requirements_are_named_in_properties() {
    let test = &tests(
        "<properties><property name='requirements' value='of the suite'/></properties>
         <testcase name='test_c99_mode' requirement='R-0'><properties>
           <property name='requirements'>R-1, R-2</property><property name='testrail_case_field' value='refs:R-3'/>
           <property name='test_key' value='TC-1'/><property name='test_id' value='C7, 8'/><property name='tags' value='slow'/>
         </properties></testcase>",
    )[0];
    assert_eq!(
        (test.names.requirements.join(" "), test.names.cases.join(" "), test.names.tags.join(" ")),
        ("R-0 R-1 R-2 R-3".into(), "TC-1 C7".into(), "slow".into())
    );
}

#[test]
fn steps_and_attachments_come_from_properties_and_from_output_that_is_cut() {
    let filler = "some words &amp; more\n".repeat(100_000);
    let test = &tests(&format!(
        "<testcase><properties><property name='testrail_attachment' value='a/log.txt'/>
           <property name='testrail_result_step' value='failed:Pay'/>
           <property name='testrun_evidence'><item name='note.txt'>aGk=</item></property></properties>
         <system-out>{filler}[[ATTACHMENT|../shots/a&amp;b.png]]\n<![CDATA[[[PROPERTY|test_key=TC-1]]]]>\nsee [[ATTACHMENT|no]]\n{filler}</system-out></testcase>"
    ))[0];
    assert_eq!(
        crate::formats::tests::describe(test),
        "s| passed cases=TC-1 step=0:Pay:failed file=log.txt:a/log.txt file=note.txt:2 file=a&b.png:../shots/a&b.png"
    );
    assert!(!test.detail.output.contains("ATTACHMENT") && test.detail.output.contains("[… cut …]"));
}

#[test]
fn an_error_outside_any_test_is_a_suite_error() {
    let (tests, errors) =
        parse("<testsuite name='Cart'><error>NoClassDefFoundError\n\tat load</error></testsuite>").unwrap();
    assert!(tests.is_empty());
    assert_eq!(
        errors,
        [SuiteError {
            suite: "Cart".into(),
            message: "NoClassDefFoundError".into(),
            trace: "NoClassDefFoundError\n\tat load".into()
        }]
    );
}

#[test]
fn a_module_that_pytest_could_not_collect_is_a_suite_error() {
    let case = "<testcase classname='' name='test_cart'><error message='collection failure'>ImportError</error></testcase>";
    let (tests, errors) = parse(format!("<testsuite name='pytest'>{case}</testsuite>")).unwrap();
    assert_eq!(
        (tests.len(), errors[0].suite.as_str(), errors[0].trace.as_str()),
        (0, "test_cart", "ImportError")
    );
}

#[test]
fn any_declared_or_marked_encoding_gives_the_same_names() {
    let report = |encoding: &str| {
        format!(
            "<?xml version='1.0' encoding='{encoding}'?>\r\n<testsuite><testcase name='prüft'/></testsuite>"
        )
    };
    let utf16 = |text: String, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    for bytes in [
        format!("\u{feff}{}", report("UTF-8")).into_bytes(),
        report("ISO-8859-1").chars().map(|letter| letter as u8).collect(),
        utf16(report("UTF-16"), u16::to_le_bytes),
        utf16(report("UTF-8"), u16::to_be_bytes),
        report("UTF-16").into_bytes(),
    ] {
        assert_eq!(parse(&bytes).unwrap().0[0].name, "prüft");
    }
}

#[test]
fn references_that_xml_forbids_do_not_lose_the_report() {
    let test = &tests(
        "<testcase name='a&#0;b'><failure message='&#27;[31mred&#x1B;[0m'>&#xD83D; &lt;</failure></testcase>",
    )[0];
    assert_eq!(
        (test.name.as_str(), test.detail.message.as_str(), test.detail.trace.as_str()),
        ("a\u{fffd}b", "red", "\u{fffd} <")
    );
}

#[test]
fn a_refusal_names_the_cause_and_the_line() {
    let deep = format!("<testsuite>{}", "<a>".repeat(200));
    for (report, cause) in [
        (&b" \n"[..], "it is empty"),
        (b"\n<html/>", "This is not a test report: it starts with <html>"),
        (b"<testsuite>\xff</testsuite>", "not UTF-8 text"),
        (b"<testsuite>\n<testcase>\n</testsuite>", "Line 3: The file is not well-formed XML"),
        (b"<testsuite>\n\n<testcase name='a", "Line 3: The file is cut off"),
        (b"<!DOCTYPE t [<!ENTITY e 'x'>]><testsuite>&e;</testsuite>", "unrecognized entity `e`"),
        (deep.as_bytes(), "nested over 200 deep"),
    ] {
        let refusal = parse(report).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn one_endless_tag_is_refused() {
    let endless = std::io::BufReader::new(std::io::Read::chain(
        &b"<testsuite><failure message='"[..],
        std::io::repeat(b'x'),
    ));
    assert!(
        Reader::default()
            .read(endless, None, &mut |_| Ok(()))
            .unwrap_err()
            .to_string()
            .contains("over the limit of 100 MiB")
    );
}

fn written(cases: &[(String, Outcome)]) -> String {
    let child = |outcome: &Outcome| match outcome {
        Failed => "<failure><![CDATA[a > b]]></failure>",
        Error => "<error message='x'/>",
        Skipped => "<skipped/>",
        _ => "",
    };
    let cases = cases.iter().map(|(name, outcome)| {
        format!("<testcase name=\"{}\">{}</testcase>\n", quick_xml::escape::escape(name), child(outcome))
    });
    format!("<testsuites><testsuite name='s'>{}</testsuite></testsuites>", cases.collect::<String>())
}

fn cases() -> impl Strategy<Value = Vec<(String, Outcome)>> {
    prop::collection::vec(
        ("[a-z<>&;'\"ü🔍\\[\\]]{1,12}", prop::sample::select(&[Passed, Failed, Error, Skipped][..])),
        0..8,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_was_written_is_read(cases in cases()) {
        let read: Vec<_> = parse(written(&cases)).unwrap().0.into_iter().map(|test| (test.name, test.outcome)).collect();
        prop_assert_eq!(read, cases);
    }

    #[test]
    fn a_report_cut_anywhere_is_refused(cases in cases(), cut: prop::sample::Index) {
        let report = written(&cases).into_bytes();
        prop_assert!(parse(&report[..cut.index(report.len())]).is_err());
    }

    #[test]
    fn a_damaged_report_never_gains_tests(cases in cases(), place: prop::sample::Index, byte: u8) {
        let mut report = written(&cases).into_bytes();
        *place.get_mut(&mut report) = byte;
        prop_assert!(parse(&report).map_or(0, |(tests, _)| tests.len()) <= cases.len());
    }
}

#[test]
fn a_run_that_was_stopped_is_a_suite_error() {
    let read = crate::formats::tests::read(
        "<testsuite name='pytest'><testcase name='a'/><testcase time='0.000'/></testsuite>",
    )
    .unwrap();
    assert!(read.lines.len() == 2 && read.lines[1].contains("stopped before its end"), "{:?}", read.lines);
}

#[test]
fn a_jest_test_that_may_be_unwritten_verifies_nothing() {
    let outcomes = |counted: usize| {
        let cases = [("timed @R-1", "0.002"), ("quick", "0"), ("refunds @R-2", "0")]
            .map(|(name, time)| format!("<testcase name='{name}' time='{time}'/>"));
        let report = format!(
            "<testsuites name='jest tests'><testsuite name='s' tests='{counted}'>{}</testsuite></testsuites>",
            cases.concat()
        );
        outline(&report)
            .iter()
            .map(|line| line.rsplit('|').next().unwrap().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        [3, 2, 1].map(outcomes),
        ["passed passed passed", "passed passed skipped", "passed skipped skipped"]
    );
}
