//! A team's own assessment against the Testing Maturity Model, and its test policy.

pub mod api;
mod evidence;
mod goals;
pub mod pages;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use sqlx::types::Json;
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::text;
use evidence::{Evidence, Holdings};
use goals::{GOALS, LEVELS};

/// It is stored as JSON. In an edit, what is left out stays as it is.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Assessment {
    /// Markdown.
    pub policy: Option<String>,
    /// By the goal's name.
    pub goals: BTreeMap<String, Judgement>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Judgement {
    pub met: bool,
    pub note: String,
}

#[derive(Serialize, ToSchema)]
pub struct Maturity {
    /// From 1 to 5. A level takes all its goals, and all those of lower levels.
    pub level: usize,
    pub level_name: &'static str,
    /// The names of the goals to work on: the next level's that are not met.
    pub next: Vec<&'static str>,
    pub policy: String,
    pub goals: Vec<Assessed>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = MaturityGoal)]
pub struct Assessed {
    pub name: &'static str,
    pub level: usize,
    pub title: &'static str,
    pub meaning: &'static str,
    pub met: bool,
    pub note: String,
    pub evidence: Vec<Evidence>,
}

async fn stored(db: impl PgExecutor<'_>, project: i32) -> Result<Assessment> {
    let newest = sqlx::query_scalar!(
        r#"SELECT assessment AS "assessment: Json<Assessment>" FROM assessments WHERE project_id = $1 ORDER BY since DESC LIMIT 1"#,
        project
    );
    Ok(newest.fetch_optional(db).await?.map(|stored| stored.0).unwrap_or_default())
}

pub async fn get(access: &Access) -> Result<Maturity> {
    let Assessment { policy, goals: mut judged } = stored(access.pool(), access.project_id()).await?;
    let policy = policy.unwrap_or_default();
    let holdings = Holdings::load(access, &policy).await?;
    let goals = Vec::from_iter(GOALS.iter().map(|goal| {
        let (Judgement { met, note }, evidence) = (
            judged.remove(goal.name).unwrap_or_default(),
            goal.records.iter().map(|record| holdings.evidence(*record)),
        );
        Assessed {
            name: goal.name,
            level: goal.level,
            title: goal.title,
            meaning: goal.meaning,
            met,
            note,
            evidence: evidence.collect(),
        }
    }));
    let unmet = || goals.iter().filter(|goal| !goal.met);
    let level = unmet().map(|goal| goal.level - 1).min().unwrap_or(LEVELS.len());
    let next = unmet().filter(|goal| goal.level == level + 1).map(|goal| goal.name).collect();
    Ok(Maturity { level, level_name: LEVELS[level - 1], next, policy, goals })
}

pub async fn edit(access: &Access, edit: Assessment) -> Result<()> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let mut assessment = stored(change.db(), access.project_id()).await?;
    assessment.policy =
        edit.policy.map(|policy| text::prose("policy", &policy)).transpose()?.or(assessment.policy);
    for (name, Judgement { met, note }) in edit.goals {
        if GOALS.iter().all(|goal| goal.name != name) {
            return Err(Error::field(
                format!("goals.{name}"),
                format!("The goals are: {}.", GOALS.map(|goal| goal.name).join(", ")),
            ));
        }
        let note = text::line(&format!("goals.{name}.note"), &note, text::TITLE_LIMIT)?;
        assessment.goals.insert(name, Judgement { met, note });
    }
    change.cover(serde_json::to_vec(&assessment)?);
    sqlx::query!(
        "INSERT INTO assessments VALUES ($1, $2, $3)",
        access.project_id(),
        change.number(),
        Json(assessment) as _
    )
    .execute(change.db())
    .await?;
    change.commit(Entry::new("maturity.assess", "Saved the test policy and the assessment of maturity")).await
}
