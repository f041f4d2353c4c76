//! Accepting a build for testing, and the retest of what it should fix.

pub mod api;
pub mod pages;

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::documents::Records;
use crate::error::Result;
use crate::items::{self, Content, Item, Kind};
use crate::kinds::{Run, Transmittal};
use crate::projects::{Access, Role};
use crate::{links, text};

const ACCEPT: &str = "transmittal.accept";

#[derive(Serialize, ToSchema)]
pub struct Acceptance {
    pub by: String,
    pub time: DateTime<Utc>,
}

#[derive(Serialize, ToSchema)]
pub struct Reception {
    /// Of its newest revision.
    pub accepted: Option<Acceptance>,
    /// Bodies for `POST /runs`: for each environment of the incidents that it should fix, the cases that showed them.
    #[schema(value_type = Vec<Object>)]
    pub retests: Vec<Content>,
    /// The keys of those of the incidents that have no case, and so are in no run.
    pub incidents_without_a_case: Vec<String>,
}

/// Accepting the same revision again changes nothing.
pub async fn accept(access: &Access, key: &str) -> Result<Reception> {
    access.require(Role::Tester)?;
    let item = items::get(access, Some(Kind::Transmittal), key).await?;
    item.require_active()?;
    if acceptance(&Records::at(access, None).await?, &item).await?.is_none() {
        let entry = Entry::on(
            item.id,
            ACCEPT,
            format!("Accepted revision {} of {} for testing", item.revision, item.key),
        );
        Change::begin(access, Role::Tester).await?.commit(entry).await?;
    }
    reception(&Records::at(access, None).await?, &item).await
}

/// Every acceptance of any revision of these transmittals, oldest first. The audit trail is their record.
pub async fn acceptances(records: &Records<'_>, transmittals: &[i32]) -> Result<Vec<Acceptance>> {
    let all = sqlx::query_as!(
        Acceptance,
        r#"SELECT name AS "by", time FROM changes JOIN users ON users.id = user_id
           WHERE project_id = $1 AND item_id = ANY($2) AND action = $3 AND number <= $4 ORDER BY number"#,
        records.access.project_id(),
        transmittals,
        ACCEPT,
        records.change()
    );
    Ok(all.fetch_all(records.access.pool()).await?)
}

pub async fn acceptance(records: &Records<'_>, item: &Item) -> Result<Option<Acceptance>> {
    Ok(acceptances(records, &[item.id]).await?.into_iter().find(|accepted| accepted.time > item.updated_at))
}

/// The incidents that it names, and those that are marked as fixed in its build.
pub async fn fixes(records: &Records<'_>, item: &Item) -> Result<Vec<Item>> {
    let Transmittal { build, .. } = item.content.typed()?;
    let mut ids = records.ids(&item.content.texts("incidents")).await?;
    ids.extend(
        records
            .naming_build(Kind::Incident, "fixed_in", build.as_deref())
            .await?
            .iter()
            .map(|incident| incident.id),
    );
    records.active(&ids).await
}

pub async fn reception(records: &Records<'_>, item: &Item) -> Result<Reception> {
    let (Transmittal { build, plan, .. }, incidents) = (item.content.typed()?, fixes(records, item).await?);
    let (graph, ids) = (&records.graph, incidents.iter().map(|incident| incident.id).collect::<Vec<_>>());
    let related = links::store::held(records.access, links::RELATED, &ids, &ids, records.change()).await?;
    let (mut cases, mut incidents_without_a_case) = (BTreeMap::<&str, Vec<String>>::new(), Vec::new());
    for incident in &incidents {
        let ends =
            related.iter().map(|link| [link.source, link.target]).filter(|ends| ends.contains(&incident.id));
        let named =
            graph.find(Kind::Case, incident.content.text("case")).map(|case| graph.successor(case.id));
        let found = named.into_iter().chain(ends.flatten()).filter_map(|id| graph.active(id));
        let found: Vec<_> = found.filter(|other| other.kind == Kind::Case).collect();
        incidents_without_a_case.extend(found.is_empty().then(|| incident.key.clone()));
        for case in found {
            let keys = cases.entry(incident.content.text("environment")).or_default();
            keys.extend((!keys.iter().any(|key| key == case.key)).then(|| case.key.to_owned()));
        }
    }
    let link = |other: &Item| format!("[{}]({})", other.key, records.access.path(&other.path()));
    let retests = cases.into_iter().map(|(environment, cases)| {
        let text = format!(
            "This retests what {} should fix: {}.",
            link(item),
            incidents.iter().map(link).collect::<Vec<_>>().join(", ")
        );
        let title = format!("Retest of {}", text::cut_middle(item.title(), 200, "…"));
        Content::of(Run {
            title,
            text,
            cases,
            environment: Some(environment.into()),
            build: build.clone(),
            plan: plan.clone(),
            ..Run::default()
        })
    });
    let retests = retests.collect();
    Ok(Reception { accepted: acceptance(records, item).await?, retests, incidents_without_a_case })
}
