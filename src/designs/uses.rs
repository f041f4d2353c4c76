//! What else a model leads to: a run of its cases, and a plan's environments.

use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::Modelled;
use crate::error::{Error, Result};
use crate::items::save::{self, Edit};
use crate::items::{self, Content, Item, Kind};
use crate::kinds::Run;
use crate::projects::Access;
use crate::text;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DesignRun {
    pub build: Option<String>,
    pub environment: Option<String>,
    /// Its random tests, whose results demonstrate reliability, in place of the others.
    #[serde(default)]
    pub random: bool,
}

pub async fn start_run(
    access: &Access,
    key: &str,
    DesignRun { build, environment, random }: DesignRun,
) -> Result<Item> {
    let modelled = Modelled::load(access, key).await?;
    let steps = modelled.steps(&mut *access.connection().await?, access.project_id(), &[]).await?;
    let wanted = steps
        .iter()
        .filter(|step| step.place.is_some_and(|place| modelled.worked.cases[place].random == random));
    let cases: Option<Vec<String>> = wanted
        .filter(|step| step.effect != super::merge::Effect::Declined)
        .map(|step| step.case.as_ref().filter(|_| step.is_current()).map(|case| case.key.clone()))
        .collect();
    let cases = cases.ok_or_else(|| {
        Error::Conflict("The model has changed since its cases were generated. Generate them first, and settle any conflict.".into())
    })?;
    if cases.is_empty() {
        return Err(Error::field(
            "random",
            if random {
                "The model has no random tests."
            } else {
                "The model has only random tests, or none at all."
            },
        ));
    }
    if random && text::name("build", build.as_deref())?.is_none() {
        return Err(Error::field("build", "Name the build: random tests speak only of one."));
    }
    let title = format!(
        "{}{}",
        text::cut_middle(modelled.item.title(), 200, "…"),
        if random { ", at random" } else { "" }
    );
    let run = Run { title, cases, build, environment, random, plan: modelled.design.plan, ..Run::default() };
    save::create(access, Kind::Run, Content::of(run).into()).await
}

/// Makes the rows of a covering array the environments of the design's plan.
pub async fn choose_environments(access: &Access, key: &str) -> Result<Item> {
    let Modelled { item, design, worked } = Modelled::load(access, key).await?;
    let plan = design.plan.ok_or_else(|| Error::field("plan", format!("Give {} a plan first.", item.key)))?;
    if worked.environments.is_empty() {
        return Err(Error::field("technique", "Only combinations can be environments."));
    }
    let plan = items::get(access, Some(Kind::Plan), &plan).await?;
    let fields = Content::of(json!({"environments": worked.environments})).0;
    let edit = Edit {
        revision: plan.revision,
        editorial: false,
        reason: Some(format!("Chosen by {}", item.key)),
        fields,
    };
    save::update(access, Kind::Plan, &plan.key, edit).await
}
