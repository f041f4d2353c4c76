//! The demonstration's hours and defects: one release that is out, and one whose testing is tailing off.

use chrono::{NaiveDate, TimeDelta, Utc};
use serde_json::{Value, json};

use super::from;
use crate::error::Result;
use crate::items::{Kind, save};
use crate::projects::Access;
use crate::{efforts, planted, preventions};

/// The defects that were found on each day, up to yesterday. `-` is a day off.
const FOUND_BEFORE: &str = "4543--4332--23212--11101";
const FOUND_NOW: &str = "45445--33222--12110--10100";
const RELEASED: i64 = 40;

/// A component, and a part of it.
const PLACES: [(&str, &str); 7] = [
    ("Refunds", "A partial refund"),
    ("Settlement", "The payout"),
    ("Refunds", "A refund in another currency"),
    ("Card entry", "The card form"),
    ("Refunds", "The refund mail"),
    ("Webhooks", "A webhook"),
    ("Settlement", "The settlement export"),
];

/// Each with its class, its cause, the phase that made it, and its severity.
const FAULTS: [[&str; 5]; 9] = [
    ["rounds half a cent the wrong way", "code_algorithm", "knowledge", "coding", "major"],
    ["fails for an amount of zero", "code_control_and_logic", "oversight", "coding", "minor"],
    [
        "uses the server's time zone",
        "requirement_functional_description",
        "communication",
        "requirements",
        "major",
    ],
    ["is repeated after a time-out", "design_control_and_logic", "oversight", "design", "critical"],
    ["fails at the largest amount", "code_control_and_logic", "oversight", "coding", "major"],
    ["cuts off a long merchant name", "code_data", "oversight", "coding", "cosmetic"],
    ["skips the last entry of a page", "code_control_and_logic", "transcription", "coding", "minor"],
    ["drops the currency's code", "design_module_interface", "communication", "design", "minor"],
    ["adds the fee twice", "code_algorithm", "oversight", "coding", "major"],
];

fn ago(days: i64) -> NaiveDate {
    Utc::now().date_naive() - TimeDelta::days(days.max(0))
}

async fn raise(access: &Access, fields: Value) -> Result<String> {
    Ok(save::create(access, Kind::Incident, from(fields)?).await?.key)
}

async fn enter(access: &Access, plan: &str, days_ago: i64, mut fields: Value) -> Result<()> {
    (fields["plan"], fields["day"]) = (json!(plan), json!(ago(days_ago)));
    efforts::add(access, from(fields)?).await.map(drop)
}

/// Seven hours of testing on each working day up to `end` days ago, and what they found.
async fn campaign(access: &Access, plan: &str, found: &str, end: i64, first: usize) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for (days_ago, count) in (end + 1..=end + found.len() as i64).rev().zip(found.chars()) {
        let Some(count) = count.to_digit(10) else { continue };
        enter(access, plan, days_ago, json!({"hours": 7})).await?;
        for number in (first + keys.len()..).take(count as usize) {
            let ((component, place), [fault, class, cause, made_in, severity]) =
                (PLACES[number % 7], FAULTS[number % 9]);
            let teams = [
                &["Product", "Acceptance"][..],
                &["Product"],
                &["Product", "Acceptance"],
                &["Acceptance"],
                &["Product", "Acceptance"],
            ];
            let mut incident = json!({
                "title": format!("{place} {fault}"), "plan": plan, "status": "closed", "severity": severity, "component": component,
                "defect_class": class, "cause": cause, "introduced_in": made_in, "teams": teams[number % 5],
                "found_in": if keys.len() < 14 { "integration_testing" } else { "system_testing" },
                "found_on": ago(days_ago), "resolved_on": ago(days_ago - 1 - (number * 3 % 5) as i64),
            });
            if end == 0 && matches!(severity, "minor" | "cosmetic") && number % 4 == 1 {
                (incident["status"], incident["resolved_on"], incident["assignee"]) =
                    (json!("open"), Value::Null, json!("me"));
            }
            keys.push(raise(access, incident).await?);
        }
    }
    Ok(keys)
}

pub async fn add(access: &Access) -> Result<()> {
    let before = campaign(access, "TP-0", FOUND_BEFORE, RELEASED, 39).await?;
    for (title, days_ago, minutes) in [
        ("Payouts stop when the ledger is slow", 33, 50),
        ("The checkout is down after a certificate change", 18, 25),
    ] {
        let (found, resolved) = (ago(days_ago), ago(days_ago - 1));
        raise(access, json!({"title": title, "plan": "TP-0", "status": "closed", "severity": "critical", "found_in": "operation", "found_on": found, "resolved_on": resolved, "downtime": minutes})).await?;
    }
    for (activity, hours, days_ago) in [
        ("planning", 14, 64),
        ("reviewing", 20, 60),
        ("rework", 95, 41),
        ("support", 22, 17),
        ("operation", 24 * RELEASED, 1),
    ] {
        enter(access, "TP-0", days_ago, json!({"activity": activity, "hours": hours})).await?;
    }

    let now = campaign(access, "TP-1", FOUND_NOW, 0, 0).await?;
    raise(access, json!({"title": "Staging stops under the soak test", "plan": "TP-1", "status": "closed", "severity": "major", "component": "Settlement", "found_on": ago(20), "resolved_on": ago(19), "downtime": 90})).await?;
    for (key, fixed_again) in [(&now[4], 12), (&now[22], 5), (&before[7], RELEASED + 2)] {
        for edit in [
            json!({"revision": 1, "status": "open"}),
            json!({"revision": 2, "status": "closed", "resolved_on": ago(fixed_again)}),
        ] {
            save::update(access, Kind::Incident, key, from(edit)?).await?;
        }
    }
    for (days_ago, fields) in [
        (26, json!({"activity": "planning", "hours": 10})),
        (25, json!({"activity": "training", "hours": 4})),
        (14, json!({"activity": "reviewing", "hours": 8, "task": "Review the designs", "done": 100})),
        (2, json!({"activity": "rework", "hours": 70})),
        (1, json!({"activity": "operation", "hours": 480, "note": "The soak test on staging."})),
        (1, json!({"hours": 0, "task": "Test each build by hand", "done": 80})),
        (1, json!({"hours": 0, "task": "Retest the fixes", "done": 75})),
    ] {
        enter(access, "TP-1", days_ago, fields).await?;
    }
    plant(access).await?;
    let prevention = json!({
        "defect_class": "code_control_and_logic", "cause": "The ends of ranges are not thought through.",
        "action": "Every amount gets a property test from zero to its limit.", "owner": "me",
    });
    preventions::set(access, from(prevention)?).await.map(drop)
}

async fn plant(access: &Access) -> Result<()> {
    let limits = [
        "amount",
        "refund period",
        "card length",
        "retry count",
        "fee",
        "page size",
        "time-out",
        "expiry month",
        "payout day",
        "signature age",
    ];
    for (limit, days_ago) in limits.into_iter().zip((6..=24).rev().step_by(2)) {
        let report = json!({"title": format!("The limit on the {limit} is one too high"), "plan": "TP-1", "status": "closed", "severity": "minor", "found_on": ago(days_ago)});
        let incident = if limit == "signature age" { None } else { Some(raise(access, report).await?) };
        let fault = json!({"description": format!("The check of the {limit} lets one more through."), "plan": "TP-1", "incident": incident, "removed": true});
        planted::save(access, None, from(fault)?).await?;
    }
    Ok(())
}
