//! Starting runs: one for each environment, from a source of cases.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::assign::{self, Assignment};
use super::{choice, lines};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::{Content, Kind, save};
use crate::kinds::Run;
use crate::projects::{Access, Role};
use crate::{graph, starting_texts, text};

const ENVIRONMENT_LIMIT: usize = 50;

#[derive(
    Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    /// The cases that are stale, failed, blocked or not run, and those of incidents that the build fixes.
    #[default]
    Retest,
    Plan,
    Procedure,
    Requirement,
    Filter,
    /// What failed or was blocked in an earlier run.
    Failures,
    Cases,
    /// No cases, but a charter.
    Exploration,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Start {
    #[schema(inline)]
    pub from: Source,
    pub plan: Option<String>,
    pub procedure: Option<String>,
    pub requirement: Option<String>,
    /// The filter of a list of cases.
    pub q: Option<String>,
    /// The earlier run.
    pub run: Option<String>,
    pub cases: Vec<String>,
    pub charter: String,
    /// In minutes.
    pub time_box: Option<f64>,
    /// From a plan or a requirement, or for a retest: also take the cases that imports created.
    pub automated: bool,
    pub title: Option<String>,
    pub build: Option<String>,
    pub branch: Option<String>,
    /// Each gets a run of its own.
    pub environments: Vec<String>,
    /// The emails of testers, who share each run by estimated time.
    pub testers: Vec<String>,
    /// Only say what would be run.
    pub dry_run: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Started {
    /// None in a dry run, and where there is nothing to run.
    pub key: Option<String>,
    pub environment: Option<String>,
    pub estimate_s: i64,
    pub cases: Vec<Planned>,
}

#[derive(Serialize, ToSchema)]
pub struct Planned {
    pub key: String,
    pub title: String,
    pub why: String,
    pub estimate_s: i64,
}

/// Makes all the runs, or none.
pub async fn start(access: &Access, start: &Start) -> Result<Vec<Started>> {
    access.require(Role::Tester)?;
    let mut runs = plan(access, start).await?;
    if start.dry_run {
        return Ok(runs);
    }
    let explores = start.from == Source::Exploration;
    if explores && start.charter.trim().is_empty() {
        return Err(Error::field("charter", "Say what to explore."));
    }
    if !explores && runs.iter().all(|run| run.cases.is_empty()) {
        return Err(Error::Invalid("There is nothing to run: no case fits.".into()));
    }
    let usual = starting_texts::get(access, Kind::Run).await?;
    let (mut change, mut made) = (Change::begin(access, Role::Tester).await?, Vec::new());
    for run in runs.iter_mut().filter(|run| explores || !run.cases.is_empty()) {
        let content = Content::of(Run {
            title: [Some(title(start)), run.environment.clone().filter(|_| start.environments.len() > 1)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", "),
            cases: run.cases.iter().map(|case| case.key.clone()).collect(),
            environment: run.environment.clone(),
            build: start.build.clone(),
            plan: start.plan.clone(),
            branch: start.branch.clone(),
            charter: if explores { start.charter.clone() } else { String::new() },
            time_box: start.time_box.filter(|_| explores),
            ..Run::default()
        });
        let (id, key) =
            save::create_within(&mut change, Kind::Run, Content(usual.patched(content.0)).into()).await?;
        if !start.testers.is_empty() && !explores {
            assign::assign_within(&mut change, id, &Assignment { lines: None, to: start.testers.clone() })
                .await?;
        }
        made.push((id, run.key.insert(key).clone()));
    }
    let entry = Entry::new(
        "item.create",
        format!(
            "Created the run {}",
            made.iter().map(|(_, key)| key.as_str()).collect::<Vec<_>>().join(", ")
        ),
    );
    change.commit(Entry { item: (made.len() == 1).then(|| made[0].0), ..entry }).await.map(|()| runs)
}

fn title(start: &Start) -> String {
    let named = |key: &Option<String>| key.clone().unwrap_or_default();
    start.title.clone().filter(|title| !title.trim().is_empty()).unwrap_or_else(|| {
        let what = match start.from {
            Source::Retest => "Retest".into(),
            Source::Plan => named(&start.plan),
            Source::Procedure => named(&start.procedure),
            Source::Requirement => named(&start.requirement),
            Source::Failures => format!("Failures of {}", named(&start.run)),
            Source::Exploration => format!(
                "Exploring: {}",
                text::cut_middle(start.charter.trim().lines().next().unwrap_or_default(), 80, "…")
            ),
            Source::Filter | Source::Cases => chrono::Utc::now().format("Run of %-d %b %Y").to_string(),
        };
        start.build.iter().fold(what, |what, build| format!("{what} on {build}"))
    })
}

async fn plan(access: &Access, start: &Start) -> Result<Vec<Started>> {
    let mut environments: Vec<Option<String>> = Vec::new();
    for name in start.environments.iter().map(|name| text::name("environments", Some(name))) {
        environments.extend(
            name?
                .filter(|name| !environments.iter().flatten().any(|known| text::same(known, name)))
                .map(Some),
        );
        if environments.len() > ENVIRONMENT_LIMIT {
            return Err(Error::field("environments", format!("Choose at most {ENVIRONMENT_LIMIT}.")));
        }
    }
    environments.extend(environments.is_empty().then_some(None));
    let mut runs = Vec::new();
    for environment in environments {
        let (chosen, graph) =
            (choice::cases(access, start, environment.as_deref()).await?, graph::now(access).await?);
        let timed = lines::timings(
            &mut *access.connection().await?,
            access.project_id(),
            &chosen.iter().map(|(id, _)| *id).collect::<Vec<_>>(),
        )
        .await?;
        let cases = chosen.into_iter().filter_map(|(id, why)| {
            let case = graph.item(id)?;
            let estimate_s = i64::from(lines::estimate_s(case.outline, timed.get(&id)))
                * case.outline.script().rows.len().max(1) as i64;
            Some(Planned { key: case.key.into(), title: case.outline.title.to_string(), why, estimate_s })
        });
        let cases: Vec<Planned> = cases.collect();
        runs.push(Started {
            key: None,
            environment,
            estimate_s: cases.iter().map(|case| case.estimate_s).sum(),
            cases,
        });
    }
    Ok(runs)
}
