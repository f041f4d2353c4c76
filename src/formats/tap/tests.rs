use crate::formats::tests::{assert_reads, fixture};

#[test]
fn the_innermost_subtests_are_the_results() {
    assert_reads(
        fixture("node-subtests-and-failed-hook.tap"),
        &[
            "cart|adds @REQ-5 passed cases=TC-1 keys=REQ-5",
            "cart › totals|rounds #1 failed “2 == 3”",
            "cart › totals|converts skipped",
            "stock failed outside any test: no database",
            "stock|counts passed",
            "|alone passed",
        ],
    );
}

#[test]
fn subtests_may_come_in_braces_or_with_no_comment() {
    assert_reads(
        "1..1\nnot ok 1 - a.test.ts # time=2ms {\n    1..2\n    ok 1 - cart {\n        ok 1 - adds\n    }\n    not ok 2 - pays {\n}\n",
        &["a.test.ts › cart|adds passed", "a.test.ts|pays failed"],
    );
    assert_reads("TAP version 14\n        ok - c\n    ok - b\nok - a\n1..1", &["a › b|c passed"]);
}

#[test]
fn timings_never_name_a_test() {
    assert_reads(
        fixture("bats-timing.tap"),
        &[
            "|adds passed",
            "|rounds failed “(in test file cart.bats, line 5)\n  `echo got 2; [ 2 -eq 3 ]' failed\ngot 2”",
            "|converts skipped “no rates”",
        ],
    );
}

#[test]
fn a_stream_that_stops_early_is_a_suite_error() {
    for (report, message) in [
        ("1..2\nok 1 a", "The plan is for 2 tests, but 1 ran."),
        ("ok 1 a", "The stream has no plan, so the tests may have stopped early."),
        ("1..2\nok 1 a\nBail out! no database", "Bail out! no database"),
    ] {
        assert_reads(report, &["|a passed", &format!(" failed outside any test: {message}")]);
    }
}

#[test]
fn each_file_that_prove_ran_is_a_group() {
    assert_reads(
        "t/a.t .. \n1..1\nok 1 - a\nok\nt/b.t .... \nnot ok 1 - b # TODO later\n1..1\nok\n",
        &["t/a.t|a passed", "t/b.t|b skipped “later”"],
    );
}

#[test]
fn tapes_headings_tell_its_assertions_apart() {
    let stream =
        "TAP version 13\n# adds\nok 1 should be equal\n# pays\nok 2 should be equal\n\n1..2\n# tests 2\n";
    assert_reads(stream, &["adds|should be equal passed", "pays|should be equal passed"]);
}

#[test]
fn a_repeated_number_does_not_meet_the_plan() {
    let read = crate::formats::tests::read("1..3\nok 1\nok 2\nok 2\n").unwrap();
    assert!(read.lines[3].contains("Test 2 is reported twice"), "{:?}", read.lines);
}
