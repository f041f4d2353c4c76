//! "Draft the summary".

use serde::Deserialize;
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::items::{self, Content, Item, Kind, save};
use crate::kinds::Summary;
use crate::projects::Access;
use crate::verdicts::{self, Scope, ScopeQuery};
use crate::{starting_texts, text};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Drafting {
    /// With none, the latest that has results in the plan's scope.
    pub build: Option<String>,
}

pub async fn draft(access: &Access, plan: &str, drafting: Drafting) -> Result<Item> {
    let plan = items::get(access, Some(Kind::Plan), plan).await?;
    let query = ScopeQuery {
        plan: Some(plan.key.clone()),
        build: text::name("build", drafting.build.as_deref())?,
        ..ScopeQuery::default()
    };
    let scope = Scope::resolve(access, &query, None).await?;
    let build = match (&query.build, &scope.build) {
        (Some(name), None) => {
            return Err(Error::field("build", format!("There is no build {}.", text::quoted(name))));
        }
        (_, Some(build)) => Some(build.name.clone()),
        (None, None) => verdicts::recent_builds(access, &scope, 1).await?.pop().map(|build| build.name),
    };
    let on_build = build.as_ref().map_or_else(String::new, |build| format!(", build {build}"));
    let title = format!("{}{on_build}", text::cut_middle(plan.title(), 200, "…"));
    let content = Content::of(Summary { title, plan: Some(plan.key), build, ..Summary::default() });
    save::create(access, Kind::Summary, starting_texts::fill(access, Kind::Summary, content).await?.into())
        .await
}
