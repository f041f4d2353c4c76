//! Which runs a verdict looks at.

use serde::Deserialize;
use utoipa::IntoParams;

use crate::baselines;
use crate::builds::{self, Named};
use crate::changes::Instant;
use crate::error::{Error, Result};
use crate::graph::{self, Seen, View};
use crate::items::{self, Kind};
use crate::projects::Access;
use crate::results::Place;
use crate::results::lanes::{self, Lane};
use crate::text;
use crate::web::pages::query;

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ScopeQuery {
    /// A plan's key.
    pub plan: Option<String>,
    pub build: Option<String>,
    pub environment: Option<String>,
    pub branch: Option<String>,
    /// Everything as it stood at this instant.
    #[param(value_type = Option<String>, format = DateTime)]
    pub at: Option<Instant>,
    /// The name of a baseline, in place of `at`.
    pub baseline: Option<String>,
}

impl ScopeQuery {
    pub fn is_past(&self) -> bool {
        self.at.is_some() || self.baseline.is_some()
    }

    /// The path of a page that shows this scope.
    pub fn path(&self, page: &str) -> String {
        format!("{page}?{}", self.encoded())
    }

    /// The same, with a further part of a query.
    pub fn filtered(&self, page: &str, filter: &str) -> String {
        format!("{page}?{}", [self.encoded().as_str(), filter].join("&").trim_matches('&'))
    }

    /// As the query of an address.
    pub fn encoded(&self) -> String {
        let at = self.at.map(|at| at.to_string());
        let given = [
            ("plan", &self.plan),
            ("build", &self.build),
            ("environment", &self.environment),
            ("branch", &self.branch),
            ("at", &at),
            ("baseline", &self.baseline),
        ];
        query(given.map(|(name, value)| (name, value.as_deref().unwrap_or_default())))
    }
}

#[derive(Clone)]
pub struct Scope {
    pub project: i32,
    pub graph: View,
    pub plan: Option<i32>,
    /// The build that was asked for. One that does not exist leaves no lanes.
    pub build: Option<Named>,
    /// The lanes of the runs in scope, which a build narrows further.
    pub lanes: Vec<i32>,
    /// The lanes from which results on earlier builds are carried over.
    pub carried_lanes: Vec<i32>,
    /// The environments that the plan names, each with the tags that it is limited to.
    owed: Vec<(i32, Vec<String>)>,
    is_one_environment: bool,
}

impl Scope {
    /// `until` pins the scope to the change at which an earlier page was read.
    pub async fn resolve(access: &Access, query: &ScopeQuery, until: Option<i64>) -> Result<Self> {
        let graph =
            graph::at(access, baselines::instant(access, query.baseline.as_deref(), query.at).await?, until)
                .await?;
        let (project, moment, db) = (access.project_id(), graph.moment, &mut *access.connection().await?);
        let find_plan = |key| graph.find(Kind::Plan, key).ok_or_else(|| Error::NotFound(no_plan(key, query)));
        let plan = query.plan.as_deref().map(find_plan).transpose()?;
        let build = match &query.build {
            Some(name) => builds::find(db, project, name, moment.change).await?,
            None => None,
        };
        let environments = environments(&graph, query);
        let plans = plan.map_or(vec![0, lanes::ALL_PLANS], |plan| {
            graph.family(plan.id).map(|plan| plan.id).chain([0]).collect()
        });
        let usual_branches = branches(&graph, plan, query);
        let mut branches = usual_branches.clone();
        if let (Some(build), None) = (&build, &query.branch) {
            branches.extend(lanes::branches_of(db, project, build.id).await?);
        }
        let mut found = lanes::on_branches(db, project, &branches).await?;
        found.retain(|lane| {
            environments.contains(&lane.environment_id)
                && plans.contains(&lane.plan_id)
                && query.build.is_some() == build.is_some()
        });
        let carries_over =
            build.is_some() && plan.and_then(|plan| plan.plan).is_some_and(|plan| !plan.no_carry_over);
        let is_carried = |lane: &&Lane| carries_over && lane.by_hand && usual_branches.contains(&lane.branch);
        Ok(Self {
            project,
            plan: plan.map(|plan| plan.id),
            build,
            lanes: found.iter().map(|lane| lane.id).collect(),
            carried_lanes: found.iter().filter(is_carried).map(|lane| lane.id).collect(),
            owed: plan.map(|plan| owed(&graph, plan, &environments)).unwrap_or_default(),
            is_one_environment: query.environment.is_some(),
            graph: graph.clone(),
        })
    }

    /// The same runs on another build alone.
    pub fn on_build(&self, build: Named) -> Self {
        Self { build: Some(build), carried_lanes: vec![], ..self.clone() }
    }

    pub fn build_place(&self) -> Option<Place> {
        self.build.as_ref()?.place
    }

    /// Whether the plan limits the one environment in scope to cases with other tags than these.
    pub fn spares(&self, tags: &[String]) -> bool {
        self.is_one_environment && !self.owed.is_empty() && self.owed(tags).next().is_none()
    }

    /// The environments in which a case with these tags must be run.
    pub fn owed<'a>(&'a self, tags: &'a [String]) -> impl Iterator<Item = i32> + 'a {
        let applies =
            |limits: &[String]| limits.is_empty() || tags.iter().any(|tag| limits.contains(&text::fold(tag)));
        self.owed.iter().filter(move |(_, limits)| applies(limits)).map(|(environment, _)| *environment)
    }
}

fn no_plan(key: &str, query: &ScopeQuery) -> String {
    match query.is_past() {
        true => format!("There was no plan {} at that time.", text::quoted(key)),
        false => items::no_such(Some(Kind::Plan), key),
    }
}

/// The environments in scope, with 0 for none.
fn environments(graph: &View, query: &ScopeQuery) -> Vec<i32> {
    match &query.environment {
        Some(name) => graph
            .environment_named(name)
            .filter(|found| !found.archived)
            .map(|found| found.id)
            .into_iter()
            .collect(),
        None => {
            graph.environments().filter(|found| !found.archived).map(|found| found.id).chain([0]).collect()
        }
    }
}

/// The branches in scope unless a build is given. A run with no branch, here "", is on a main branch.
fn branches(graph: &View, plan: Option<Seen>, query: &ScopeQuery) -> Vec<String> {
    let named = plan.and_then(|plan| plan.plan?.branch.clone());
    let main = named.map_or_else(|| graph.settings().main_branches.clone(), |branch| vec![branch]);
    match query.branch.as_deref().map(|given| text::branch(given.trim()).to_owned()) {
        Some(given) if main.contains(&given) => vec![given, String::new()],
        Some(given) => vec![given],
        None => main.into_iter().chain([String::new()]).collect(),
    }
}

fn owed(graph: &View, plan: Seen, in_scope: &[i32]) -> Vec<(i32, Vec<String>)> {
    let Some(plan) = plan.plan else { return vec![] };
    let named = plan.environments.iter().chain(plan.environment_tags.iter().map(|limit| &limit.environment));
    let mut owed: Vec<(i32, Vec<String>)> = Vec::new();
    for environment in
        named.filter_map(|name| graph.environment_named(name)).filter(|found| in_scope.contains(&found.id))
    {
        let limits = plan
            .environment_tags
            .iter()
            .filter(|limit| limit.environment == environment.name && !limit.tag.is_empty());
        if owed.iter().all(|(id, _)| *id != environment.id) {
            owed.push((environment.id, limits.map(|limit| text::fold(&limit.tag)).collect()));
        }
    }
    owed
}
