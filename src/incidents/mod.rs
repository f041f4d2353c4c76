//! Incidents: their life cycle, and finding them again.

pub mod api;
pub mod board;
pub mod fixes;
pub mod pages;
pub mod raise;
pub mod register;

use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use foldhash::HashSet;

pub use register::Brief;

use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::Content;
use crate::kinds::Status;
use crate::projects::Access;
use crate::{graph, inbox};

/// The fields that say what a retest has to be.
const FIX: [&str; 4] = ["fixed_in", "case", "variant", "environment"];

/// Keeps an incident's status and the fields that go with it in step.
pub fn settle(new: &mut Content, old: &Content) -> Result<()> {
    if ![old.text("duplicate_of"), ""].contains(&new.text("duplicate_of")) {
        new.set("status", Status::Duplicate);
    }
    let is_another_fix = FIX.into_iter().any(|field| old.text(field) != new.text(field));
    if is_another_fix && !old.text("verified_in").is_empty() && new.text("status") == "verified" {
        new.set("status", Status::Fixed);
    }
    let status = new.text("status").to_owned();
    for (field, statuses) in
        [("duplicate_of", &["duplicate", "closed"]), ("verified_in", &["verified", "closed"])]
    {
        if !statuses.contains(&status.as_str()) {
            new.0.remove(field);
        }
    }
    if Status::is_waiting(&status) && !Status::is_waiting(old.text("status")) {
        new.0.remove("resolved_on");
    }
    // It may be tomorrow already where the tester is.
    let tomorrow = (Utc::now().date_naive() + TimeDelta::days(1)).to_string();
    if let Some(field) = ["found_on", "resolved_on"].into_iter().find(|field| *new.text(field) > *tomorrow) {
        return Err(Error::field(field, "This day has not come yet."));
    }
    match status.as_str() {
        _ if !new.text("resolved_on").is_empty() && new.text("resolved_on") < new.text("found_on") => {
            Err(Error::field("resolved_on", "This lies before the day on which it was found."))
        }
        "fixed" if new.text("fixed_in").is_empty() => {
            Err(Error::field("fixed_in", "Name the build that fixes it, so that it can be retested."))
        }
        "duplicate" if new.text("duplicate_of").is_empty() => {
            Err(Error::field("duplicate_of", "Name the incident that it repeats."))
        }
        _ => Ok(()),
    }
}

/// Follows a saved revision. Whoever raises an incident watches it, and a fix asks its watchers for the retest.
pub async fn follow(change: &mut Change<'_>, id: i32, old: &Content, new: &Content) -> Result<()> {
    if old.0.is_empty() {
        inbox::start_watching(change, &[(change.access().user().id, id)]).await?;
        crate::causes::known::adopt(change, id, new.text("run"), new.text("case"), new.text("variant"))
            .await?;
    }
    let differs = |field| old.text(field) != new.text(field);
    if differs("status") || FIX.into_iter().any(differs) {
        fixes::follow(change, id, &new.typed()?).await?;
    }
    let text = match new.text("status") {
        "fixed" => format!("asks for a retest on build {} of", new.text("fixed_in")),
        status => format!("marked as {status}"),
    };
    if differs("status") && !old.0.is_empty() {
        inbox::tell_watchers(change, &[id], &text).await
    } else {
        Ok(())
    }
}

/// The incidents as of a change, or only those about some cases, most severe first.
pub async fn list(access: &Access, change: i64, cases: Option<&[i32]>) -> Result<Vec<Arc<Brief>>> {
    let mut briefs = register::as_of(access, change).await?;
    if let Some(cases) = cases {
        let graph = graph::now(access).await?;
        let keys: HashSet<&str> = cases.iter().filter_map(|case| Some(graph.item(*case)?.key)).collect();
        briefs.retain(|brief| brief.case.as_deref().is_some_and(|case| keys.contains(case)));
    }
    briefs.sort_by_key(|brief| (brief.severity.is_none(), brief.severity));
    Ok(briefs)
}

pub async fn open(access: &Access, change: i64, cases: Option<&[i32]>) -> Result<Vec<Arc<Brief>>> {
    Ok(list(access, change, cases).await?.into_iter().filter(|incident| incident.status.is_open()).collect())
}
