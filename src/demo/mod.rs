//! The demonstration project: an invented payment service a few days before a release.
//! It is made by the same operations that people and CI use.

mod defects;
mod designing;
mod pipeline;

use chrono::{TimeDelta, Utc};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::accounts::User;
use crate::app::App;
use crate::approvals::{self, Submission};
use crate::attachments;
use crate::baselines::{self, NewBaseline};
use crate::builds::{self, Naming};
use crate::comments::{self, NewComment};
use crate::error::{Error, Result};
use crate::items::save::{self, Draft};
use crate::items::{self, Kind};
use crate::lists::views;
use crate::projects::{self, Access, NewProject};
use crate::runs::assign::{self, Assignment};
use crate::runs::by_hand::{self, Recording};
use crate::waivers::{self, Subject, Terms};
use crate::web::upload::File;
use crate::{custom_fields, runs, transmittals};

#[derive(Deserialize)]
struct Entry {
    kind: Kind,
    /// For a run.
    #[serde(default)]
    results: Vec<Recording>,
    /// When those were had.
    #[serde(default)]
    days_ago: i64,
    #[serde(flatten)]
    draft: Draft,
}

/// Adds the project with `owner` as its manager, and returns its key.
pub async fn load(app: &App, owner: &User) -> Result<String> {
    let access = create_project(app, owner).await?;
    // In a task of its own, so that closing the tab does not leave half a project.
    tokio::spawn(async move {
        custom_fields::set(
            &access,
            from(
                json!({"kind": "case", "name": "Team", "type": "choice", "choices": ["Checkout", "Ledger"]}),
            )?,
        )
        .await?;
        add(&access, include_str!("specification.json")).await?;
        pipeline::run(&access).await?;
        add(&access, include_str!("testing.json")).await?;
        pipeline::random_use(&access).await?;
        defects::add(&access).await?;
        follow_up(&access).await?;
        designing::add(&access).await?;
        Ok(access.project().key.clone())
    })
    .await?
}

async fn create_project(app: &App, owner: &User) -> Result<Access> {
    let mut number = 1;
    loop {
        let key = if number == 1 { "demo".to_owned() } else { format!("demo-{number}") };
        match projects::create(app, owner, NewProject { key, name: "Payments (demonstration)".into() }).await
        {
            Err(Error::Conflict(_)) => number += 1,
            created => return created,
        }
    }
}

async fn add(access: &Access, entries: &str) -> Result<()> {
    // The plan's days are written as `{-3 days}`, so that it is always under way.
    let today = Utc::now().date_naive();
    let entries = (-70..=14).fold(entries.to_owned(), |text, days| {
        text.replace(&format!("{{{days:+} days}}"), &(today + TimeDelta::days(days)).to_string())
    });
    for Entry { kind, results, days_ago, draft } in serde_json::from_str::<Vec<Entry>>(&entries)? {
        let item = save::create(access, kind, draft).await?;
        for recording in results {
            let executed_at = Some(Utc::now() - TimeDelta::days(days_ago));
            by_hand::record(access, &item.key, Recording { executed_at, ..recording }).await?;
        }
    }
    Ok(())
}

/// What happened after the testing, and has made some of its evidence stale.
async fn follow_up(access: &Access) -> Result<()> {
    baselines::create(access, NewBaseline { name: "Candidate 3 tested".into(), at: None }).await?;
    let longer = json!({"revision": 1, "title": "Refunds are possible for 90 days", "text": "A payment can be refunded for 90 days after capture."});
    save::update(access, Kind::Requirement, "REQ-12", from(longer)?).await?;
    let stricter = json!({"revision": 1, "outputs": "The export opens in a spreadsheet, and its total equals the payout to the cent."});
    save::update(access, Kind::Case, "TC-10", from(stricter)?).await?;
    let reworded = json!({"revision": 1, "title": "Pay with the keyboard alone", "editorial": true, "reason": "The old title was often misread."});
    save::update(access, Kind::Case, "TC-6", from(reworded)?).await?;
    assign::assign(access, "LOG-19", &Assignment { lines: None, to: vec![access.user().email.clone()] })
        .await?;
    views::save(access, Kind::Case, from(json!({"name": "Manual, and not passed", "q": "automated:no -verdict:passed", "sort": "priority"}))?).await?;
    for (text, anomaly) in [
        ("Began exploring.", false),
        ("A third of 10.00 USD, refunded three times in EUR, leaves a cent that cannot be refunded.", true),
    ] {
        comments::add(access, Kind::Run, "LOG-20", NewComment { text: text.into(), anomaly }).await?;
    }
    runs::set_closed(access, "LOG-20", true).await?;
    transmittals::accept(access, "TR-1").await?;
    builds::add_name(access, &Naming { build: "2.4.0-rc3".into(), name: "9f2c41e".into() }).await?;

    let subject = Subject {
        case: pipeline::flaky_case(access).await?,
        environment: Some("Safari".into()),
        variant: None,
    };
    let reason = "The test's mail server times out on the Safari machine only. It passes in Chrome, and the mail does not depend on the browser.";
    waivers::grant(
        access,
        &[subject],
        Terms { reason: reason.into(), until: None, until_next_result: false },
    )
    .await?;

    let text = "The second request reads the balance before the first has written it. A row lock on the payment should fix it.".into();
    comments::add(access, Kind::Incident, "INC-3", NewComment { text, anomaly: false }).await?;
    approvals::submit(
        access,
        &Submission { keys: vec!["TP-1".into()], approvers: vec![access.user().email.clone()] },
    )
    .await?;
    let ledger = File::from_bytes(
        "ledger.csv",
        b"entry,amount,balance\ncapture,100.00,100.00\nrefund,-60.00,40.00\nrefund,-60.00,-20.00\n",
    )?;
    attachments::add(access, Some(&items::get(access, None, "INC-3").await?), vec![ledger]).await.map(drop)
}

fn from<T: DeserializeOwned>(value: serde_json::Value) -> Result<T> {
    Ok(serde_json::from_value(value)?)
}
