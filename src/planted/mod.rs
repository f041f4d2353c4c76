//! Faults that were planted to see how many the tests find. Only managers can read what they are:
//! to everyone else, the audit trail included, they are only counted.

pub mod api;
pub mod pages;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use utoipa::ToSchema;

use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::items::{self, Kind, store};
use crate::projects::{Access, Role};
use crate::text;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Planting {
    /// What is wrong, and where.
    pub description: String,
    /// With none, it counts for every plan that is under way.
    pub plan: Option<String>,
    /// The key of the incident that found it, which then stays out of the real counts.
    pub incident: Option<String>,
    /// Whether it has been taken out of the product again. Until then, no gate opens.
    #[serde(default)]
    pub removed: bool,
}

#[derive(Serialize, ToSchema)]
pub struct PlantedFault {
    pub id: i32,
    pub description: String,
    pub plan: Option<String>,
    pub incident: Option<String>,
    pub removed: bool,
    #[serde(skip)]
    plan_id: Option<i32>,
    #[serde(skip)]
    incident_id: Option<i32>,
    #[serde(skip)]
    registered: NaiveDate,
}

/// What figures may use of a planted fault.
pub struct Seed {
    pub plan: Option<i32>,
    pub incident: Option<i32>,
    pub removed: bool,
    pub registered: NaiveDate,
}

async fn load(db: impl PgExecutor<'_>, project: i32, change: i64) -> Result<Vec<PlantedFault>> {
    let all = sqlx::query_as!(
        PlantedFault,
        r#"SELECT id, description, removed, plan_id, incident_id, (SELECT key FROM items WHERE project_id = $1 AND id = plan_id) AS plan,
                (SELECT key FROM items WHERE project_id = $1 AND id = incident_id) AS incident,
                (SELECT (time AT TIME ZONE 'UTC')::date FROM changes WHERE project_id = $1 AND number = (
                     SELECT min(since) FROM planted_faults WHERE project_id = $1 AND id = fault.id)) AS "registered!"
         FROM planted_faults fault WHERE project_id = $1 AND since <= $2 AND (until IS NULL OR until > $2) ORDER BY id"#,
        project,
        change
    );
    Ok(all.fetch_all(db).await?)
}

pub async fn list(access: &Access) -> Result<Vec<PlantedFault>> {
    access.require(Role::Manager)?;
    load(access.pool(), access.project_id(), i64::MAX).await
}

pub async fn seeds(access: &Access, change: i64) -> Result<Vec<Seed>> {
    let all = load(access.pool(), access.project_id(), change).await?.into_iter();
    Ok(all
        .map(|fault| Seed {
            plan: fault.plan_id,
            incident: fault.incident_id,
            removed: fault.removed,
            registered: fault.registered,
        })
        .collect())
}

/// Registers a fault, or replaces what is known of the one with this id.
pub async fn save(access: &Access, id: Option<i64>, planting: Planting) -> Result<PlantedFault> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let (project, graph) = (access.project_id(), change.graph().await?);
    let description = text::required("description", &planting.description, text::TITLE_LIMIT)?;
    let plan = graph.named(Kind::Plan, "plan", planting.plan.as_deref())?;
    let id = match id {
        Some(id) => Some(end(&mut change, id).await?),
        None => None,
    };
    let incident = match text::name("incident", planting.incident.as_deref())? {
        Some(key) => {
            let found = store::resolve(project, change.db(), &[&key]).await?.into_values();
            let found = found.into_iter().find(|item| item.kind == Kind::Incident && !item.archived);
            Some(found.ok_or_else(|| Error::field("incident", items::no_such(Some(Kind::Incident), &key)))?)
        }
        None => None,
    };
    let (incident_id, number) = (incident.as_ref().map(|incident| incident.id), change.number());
    let others = load(change.db(), project, number).await?;
    if let Some(other) = others.iter().find(|other| incident_id.is_some() && other.incident_id == incident_id)
    {
        return Err(Error::field(
            "incident",
            format!("That incident already found planted fault {}.", other.id),
        ));
    }
    let stored = sqlx::query_scalar!(
        "INSERT INTO planted_faults SELECT $1, coalesce($2, max(id) + 1, 1), $3, $4, $5, $6, $7 FROM planted_faults WHERE project_id = $1 RETURNING id",
        project,
        id,
        plan.map(|plan| plan.id),
        description,
        incident_id,
        planting.removed,
        number
    );
    let fault = PlantedFault {
        id: stored.fetch_one(change.db()).await?,
        description,
        plan: plan.map(|plan| plan.key.into()),
        plan_id: plan.map(|plan| plan.id),
        incident: incident.map(|incident| incident.key),
        incident_id,
        removed: planting.removed,
        registered: change.began().date_naive(),
    };
    change.cover(serde_json::to_vec(&fault)?);
    let verb = if id.is_some() { "Updated" } else { "Registered" };
    change
        .commit(Entry::new("planted.save", format!("{verb} planted fault {}", fault.id)))
        .await
        .map(|()| fault)
}

/// For one that was registered by mistake. It no longer counts as planted.
pub async fn withdraw(access: &Access, id: i64, why: Why) -> Result<()> {
    let mut change = Change::begin(access, Role::Manager).await?;
    end(&mut change, id).await?;
    change
        .commit(Entry { why, ..Entry::new("planted.withdraw", format!("Withdrew planted fault {id}")) })
        .await
}

async fn end(change: &mut Change<'_>, id: i64) -> Result<i32> {
    let ended = sqlx::query_scalar!(
        "UPDATE planted_faults SET until = $3 WHERE project_id = $1 AND id = $2::bigint AND until IS NULL RETURNING id",
        change.project_id(),
        id,
        change.number()
    );
    ended
        .fetch_optional(change.db())
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no planted fault {id}.")))
}
