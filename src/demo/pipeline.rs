//! The demonstration's automated tests, and three weeks of their reports.

use chrono::{TimeDelta, Utc};
use serde_json::json;

use crate::changes::Instant;
use crate::error::Result;
use crate::formats::coverage::Coverage;
use crate::formats::mutation::Mutation;
use crate::imports::{self, Parameters};
use crate::items::{Kind, save};
use crate::projects::Access;
use crate::web::upload::File;
use crate::{code, graph};

/// Each with how many days ago it was tested.
const BUILDS: [(&str, i64); 8] = [
    ("2.4.0-a1", 22),
    ("2.4.0-a2", 19),
    ("2.4.0-a3", 15),
    ("2.4.0-b1", 12),
    ("2.4.0-b2", 8),
    ("2.4.0-rc1", 5),
    ("2.4.0-rc2", 3),
    ("2.4.0-rc3", 1),
];

/// Class, name, requirement, and a letter for each build: `p`assed, `f`ailed, failed only in `S`afari,
/// `s`kipped, passed on a `r`etry, or `-` for not reported.
const TESTS: [(&str, &str, &str, &str); 32] = [
    ("refunds", "test_full_refund", "REQ-11", "pppppppp"),
    ("refunds", "test_refund_over_the_captured_amount_is_refused", "REQ-11", "fppppppp"),
    ("refunds", "test_concurrent_partial_refunds", "REQ-11", "--pppfff"),
    ("refunds", "test_refund_mail_names_amount_and_card", "REQ-13", "ppfppppp"),
    ("refunds", "test_refund_mail_is_sent_once", "REQ-13", "pppSppSS"),
    ("refunds", "test_refund_needs_the_finance_role", "REQ-15", "-ppppppp"),
    ("cards", "test_wrong_check_digit_is_refused", "REQ-21", "pppppppp"),
    ("cards", "test_length[12]", "REQ-21", "pppppppp"),
    ("cards", "test_length[16]", "REQ-21", "pppppppp"),
    ("cards", "test_length[19]", "REQ-21", "ffpppppp"),
    ("cards", "test_log_holds_no_card_number", "REQ-24", "pppppppp"),
    ("cards", "test_expiry_in_the_past_is_refused", "REQ-25", "pppppppp"),
    ("cards", "test_expiry_this_month_is_accepted", "REQ-25", "pfpppppp"),
    ("cards", "test_saved_card_is_masked", "REQ-26", "--pppppp"),
    ("charges", "test_charge[EUR]", "REQ-31", "pppppppp"),
    ("charges", "test_charge[USD]", "REQ-31", "pppppppp"),
    ("charges", "test_charge[JPY]", "REQ-31", "fffppppp"),
    ("charges", "test_same_key_charges_once", "REQ-32", "pppppppp"),
    ("charges", "test_retry_after_a_lost_reply", "REQ-32", "---ppppp"),
    ("charges", "test_decline_reason_is_shown", "REQ-33", "pppppppS"),
    ("charges", "test_authorisation_lapses_after_seven_days", "REQ-34", "pppppppp"),
    ("settlement", "test_payout_is_charges_less_refunds_and_fees", "REQ-41", "ffpfpppp"),
    ("settlement", "test_payout_with_no_charges", "REQ-41", "pppppppp"),
    ("settlement", "test_cut_off_is_midnight_local_time", "REQ-42", "pppppppp"),
    ("settlement", "test_cut_off_on_the_day_the_clocks_change", "REQ-42", "---fpppp"),
    ("settlement", "test_failed_payout_is_retried", "REQ-44", "pp------"),
    ("webhooks", "test_signature_covers_body_and_time", "REQ-51", "pppppppp"),
    ("webhooks", "test_delivery_backs_off", "REQ-52", "pprpprpr"),
    ("webhooks", "test_secret_rotation", "REQ-53", "--ssssss"),
    ("formatting", "test_amount_uses_the_locale", "", "pppppppp"),
    ("formatting", "test_currency_symbol_position", "", "ppppppp-"),
    ("formatting", "test_position_of_the_currency_symbol", "", "-------p"),
];

pub async fn run(access: &Access) -> Result<()> {
    for (index, (build, days_ago)) in BUILDS.into_iter().enumerate() {
        for environment in ["Chrome", "Safari"] {
            let parameters = Parameters {
                run: Some("Nightly".into()),
                build: Some(build.into()),
                environment: Some(environment.into()),
                branch: Some("main".into()),
                executed_at: Some(Instant(Utc::now() - TimeDelta::days(days_ago))),
                ..Parameters::default()
            };
            imports::import(access, parameters, async {
                Ok(vec![File::from_bytes("junit.xml", report(index, environment).as_bytes())?])
            })
            .await?;
        }
        code::add::<Coverage>(access, build, async {
            Ok(vec![File::from_bytes("coverage.xml", coverage(index).as_bytes())?])
        })
        .await?;
    }
    let (last, _) = BUILDS[BUILDS.len() - 1];
    code::add::<Mutation>(access, last, async {
        Ok(vec![File::from_bytes("mutation.json", mutation().as_bytes())?])
    })
    .await
    .map(drop)
}

/// Sessions that were drawn from the way in which merchants use the service.
pub async fn random_use(access: &Access) -> Result<()> {
    let parameters = Parameters {
        run: Some("Random sessions".into()),
        build: Some(BUILDS[BUILDS.len() - 1].0.into()),
        environment: Some("Chrome".into()),
        ..Parameters::default()
    };
    let sessions = r#"<testcase classname="usage" name="test_random_session" time="0.4"/>"#.repeat(450);
    let report = File::from_bytes("junit.xml", format!("<testsuite>{sessions}</testsuite>").as_bytes())?;
    let run = imports::import(access, parameters, async { Ok(vec![report]) }).await?.run;
    save::update(access, Kind::Run, &run, super::from(json!({"revision": 1, "random": true}))?)
        .await
        .map(drop)
}

fn mutation() -> String {
    let mutants = (1..=24).map(|line| {
        let (place, status) = (json!({"line": line, "column": 5}), if line % 7 == 0 { "Survived" } else { "Killed" });
        json!({"mutatorName": "EqualityOperator", "replacement": "amount >= captured", "status": status, "location": {"start": place, "end": place}})
    });
    json!({"schemaVersion": "1", "files": {"checkout/refund.js": {"mutants": mutants.collect::<Vec<_>>()}}})
        .to_string()
}

/// Each function has 40 lines, of which more are covered with each build.
fn coverage(build: usize) -> String {
    let functions = [
        ("refunds", "refund_in_part", 14, 22),
        ("settlement", "pay_out", 11, 27),
        ("cards", "check_number", 6, 33),
        ("webhooks", "rotate_secret", 8, 9),
    ];
    let classes = functions.map(|(module, function, complexity, covered)| {
        let line = |number: usize| {
            let hits = usize::from(number <= covered + build + build / 3);
            let branches = if number.is_multiple_of(5) { format!(r#" branch="true" condition-coverage="{}% ({}/2)""#, 100 * hits, 2 * hits) } else { String::new() };
            format!(r#"<line number="{number}" hits="{hits}"{branches}/>"#)
        };
        let lines = format!("<lines>{}</lines>", (1..=40).map(line).collect::<String>());
        format!(r#"<class name="{module}" filename="payments/{module}.py"><methods><method name="{function}" complexity="{complexity}">{lines}</method></methods>{lines}</class>"#)
    });
    format!(
        "<coverage><packages><package><classes>{}</classes></package></packages></coverage>",
        classes.concat()
    )
}

fn report(build: usize, environment: &str) -> String {
    let cases = TESTS.iter().zip(1..).filter_map(|((class, name, requirement, history), number)| {
        let outcome = match (history.as_bytes()[build], environment) {
            (b'-', _) => return None,
            (b's', _) => r#"<skipped message="The staging system has only one signing secret."/>"#.to_owned(),
            (b'r', _) => r#"<flakyFailure message="AssertionError: the second delivery came after 1.9 s, not 2 s"/>"#.to_owned(),
(b'f', _) | (b'S', "Safari") => {
                let message = failure(name);
                format!(r#"<failure message="{message}">tests/{class}.py:{}: in {name}&#10;E   {message}</failure>"#, 20 + 7 * number)
            }
            _ => String::new(),
        };
        let properties = format!(r#"<property name="requirements" value="{requirement}"/><property name="tags" value="browser"/>"#);
        let creep = if name.starts_with("test_payout_is") { 400 * build } else { 0 };
let seconds = (40 + number * 137 % 800 + build * 29 % 70 + creep) as f64 / 1_000.0;
        Some(format!(r#"<testcase classname="{class}" name="{name}" time="{seconds}"><properties>{properties}</properties>{outcome}</testcase>"#))
    });
    format!(r#"<testsuite name="payments">{}</testsuite>"#, cases.collect::<String>())
}

fn failure(test: &str) -> &'static str {
    match test {
        "test_concurrent_partial_refunds" => "AssertionError: refunded 120.00 of 100.00",
        "test_refund_mail_is_sent_once" => "TimeoutError: no answer from the mail server in 30 s",
        "test_decline_reason_is_shown" => "AssertionError: the message is hidden behind the keyboard",
        "test_charge[JPY]" => "AssertionError: charged 150000, expected 1500",
        _ => "AssertionError: expected status 200, got 422",
    }
}

/// The key of the test that fails now and then in Safari.
pub async fn flaky_case(access: &Access) -> Result<String> {
    let graph = graph::now(access).await?;
    let case =
        graph.all(Kind::Case).find(|case| case.outline.title.ends_with("test_refund_mail_is_sent_once"));
    Ok(case.map(|case| case.key.to_owned()).unwrap_or_default())
}
