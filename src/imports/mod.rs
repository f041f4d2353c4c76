//! Results from CI. An upload is read whole, then stored in one change or not at all.

pub mod api;
mod matching;
pub mod pages;
mod report;
pub mod uploads;

use chrono::TimeDelta;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::{IntoParams, ToSchema};

use crate::changes::{Change, Entry, Instant};
use crate::error::{Error, Result};
use crate::formats::Format;
use crate::graph::{self, View};
use crate::items::{self, Content, Kind};
use crate::projects::{Access, Role};
use crate::results::blocks;
use crate::results::record::{self, NewBatch, NewResult};
use crate::runs::{self, Placed};
use crate::web::upload::File;
use crate::{kinds, text};
use report::{Counts, Report};

pub const SIZE_LIMIT: usize = 1 << 30;
const CLOCK_TOLERANCE: TimeDelta = TimeDelta::minutes(5);

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Parameters {
    /// Any name of the build, such as a commit hash.
    pub build: Option<String>,
    pub environment: Option<String>,
    pub branch: Option<String>,
    /// A plan's key.
    pub plan: Option<String>,
    /// Uploads with the same `run` and `build` join one run, if they agree in environment, branch and plan.
    pub run: Option<String>,
    /// Tells the shards of a run apart.
    pub job: Option<String>,
    /// A higher attempt replaces the same job's results for the same tests. It is 1 by default.
    #[param(minimum = 1)]
    pub attempt: Option<i32>,
    /// When the tests ran. It is the time of arrival by default.
    #[param(value_type = Option<String>, format = DateTime)]
    pub executed_at: Option<Instant>,
    /// The name of a file that is sent as the raw body.
    pub filename: Option<String>,
    /// It is recognised from the content by default.
    #[param(inline)]
    pub format: Option<Format>,
}

#[derive(Serialize, ToSchema)]
pub struct Reply {
    /// The run's key.
    pub run: String,
    /// The run's page.
    pub url: String,
    /// The id by which the upload can be withdrawn.
    pub upload: i32,
    /// Whether it had been stored before, so that nothing changed.
    pub repeat: bool,
    pub format: Format,
    pub results: Counts,
    pub suite_errors: usize,
    pub cases_created: usize,
    pub warnings: Vec<String>,
}

/// Where an upload belongs.
struct Destination {
    place: Placed,
    content: kinds::Run,
    /// Only a run that also names a build can be joined.
    run_name: Option<String>,
    job: String,
    attempt: i32,
}

pub async fn import(access: &Access, parameters: Parameters, files: Vec<File>) -> Result<Reply> {
    access.require(Role::Tester)?;
    let spool_dir = access.app().spool_dir.clone();
    let (report, _) =
        tokio::try_join!(access.app().compute(move || Report::read(files, &spool_dir)), graph::now(access))?;
    let mut change = Change::begin(access, Role::Tester).await?;
    let graph = change.graph().await?;
    let executed_at = parameters.executed_at.map_or(change.began(), |given| given.0);
    if executed_at > change.began() + CLOCK_TOLERANCE {
        return Err(Error::field(
            "executed_at",
            "This lies over five minutes ahead. Check the sender's clock and time zone.",
        ));
    }
    let mut to = destination(&mut change, &graph, &parameters).await?;
    let place = (to.place.build_id, to.place.environment_id, &to.place.branch);
    let series = Sha256::digest(serde_json::to_vec(&place)?);
    let details = (
        place,
        to.place.plan_id,
        &parameters.run,
        &to.job,
        to.attempt,
        parameters.executed_at.map(|given| given.0),
        &report.hashes,
    );
    let fingerprint = Sha256::digest(serde_json::to_vec(&details)?);
    let joined = match &to.run_name {
        Some(name) => runs::find_joined(&mut change, &to.place, name).await?,
        None => None,
    };
    let reply = |run: String, upload, repeat, cases_created, warnings| Reply {
        url: format!("{}{}", access.app().url, access.path(&Kind::Run.path(&run))),
        format: parameters.format.unwrap_or(report.format),
        results: report.counts,
        suite_errors: report.suite_errors.len(),
        run,
        upload,
        repeat,
        cases_created,
        warnings,
    };
    if let Some((upload, run)) =
        uploads::find_repeated(&mut change, joined.as_ref().map(|(id, _)| *id), &series, &fingerprint).await?
    {
        return Ok(reply(run, upload, true, 0, vec![]));
    }

    let is_joining = joined.is_some();
    if let Some((_, key)) = &joined {
        runs::open(&mut change, key).await?;
    }
    let (run_id, run_key) = match joined {
        Some(run) => run,
        None => {
            runs::create_for_upload(&mut change, Content::of(&to.content), to.run_name.as_deref()).await?
        }
    };
    to.place.id = run_id;
    let matched =
        matching::resolve(&mut change, &graph, &report.tests, to.place.counts_as_main(&graph)).await?;
    let mut warnings = general_warnings(&parameters, &to, &graph, report.counts.total);
    if is_joining && overlaps(&mut change, &to, &matched.results).await? {
        warnings.push(
            "Another upload of this run, job and attempt reported some of the same tests. They look like different \
             environments: give each its own `environment`, or raise `attempt` for a retry."
                .into(),
        );
    }
    warnings.extend(matched.warnings);
    let batch = NewBatch {
        run: &to.place,
        job: &to.job,
        attempt: to.attempt,
        by_hand: false,
        executed_at,
        revisions_as_of: change.number(),
        results: matched.results,
        details: report.details,
        suite_errors: &report.suite_errors,
    };
    let upload = record::store(&mut change, &graph, vec![batch]).await?;
    let about = uploads::About {
        format: report.format,
        filename: report.filename,
        reported_at: report.timestamp,
        warnings: &warnings,
    };
    uploads::insert(&mut change, upload, &series, &fingerprint, about).await?;
    let summary = format!(
        "Imported {} into {run_key}, as upload {upload}, and created {}",
        text::counted(report.counts.total, "result"),
        text::counted(matched.cases_created, "case")
    );
    change.commit(Entry::on(run_id, "results.import", summary)).await?;
    // Whoever comes next should not have to wait for the new cases to load.
    let reader = access.clone();
    tokio::spawn(async move { graph::now(&reader).await.map(drop) });
    Ok(reply(run_key, upload, false, matched.cases_created, warnings))
}

async fn destination(change: &mut Change<'_>, graph: &View, given: &Parameters) -> Result<Destination> {
    let attempt = Some(given.attempt.unwrap_or(1))
        .filter(|attempt| *attempt >= 1)
        .ok_or_else(|| Error::field("attempt", "Attempts count from 1."))?;
    let find_plan = |key| {
        graph
            .find(Kind::Plan, key)
            .filter(|plan| !plan.archived)
            .ok_or_else(|| Error::field("plan", items::no_such(Some(Kind::Plan), key)))
    };
    let name = text::name("run", given.run.as_deref())?;
    let mut content = kinds::Run {
        build: text::name("build", given.build.as_deref())?,
        environment: text::name("environment", given.environment.as_deref())?,
        branch: text::name("branch", given.branch.as_deref().map(|name| text::branch(name.trim())))?,
        plan: given.plan.as_deref().map(find_plan).transpose()?.map(|plan| plan.key.to_owned()),
        ..kinds::Run::default()
    };
    content.title = name.clone().unwrap_or_else(|| {
        content
            .build
            .as_ref()
            .map_or("Imported results".into(), |build| format!("Imported results for {build}"))
    });
    Ok(Destination {
        place: runs::resolve_place(change, 0, &content).await?,
        run_name: name.filter(|_| content.build.is_some()),
        job: text::name("job", given.job.as_deref())?.unwrap_or_default(),
        content,
        attempt,
    })
}

fn general_warnings(given: &Parameters, to: &Destination, graph: &View, tests: usize) -> Vec<String> {
    let archived = to
        .place
        .environment_id
        .and_then(|id| graph.environment(id))
        .filter(|environment| environment.archived);
    let warnings = [
        (tests == 0).then(|| "The report holds no tests.".to_owned()),
        (given.run.is_some() && to.run_name.is_none()).then(|| {
            "This upload is a run of its own. To join others, give `build` as well as `run`.".to_owned()
        }),
        archived.map(|environment| {
            format!("The environment {} is archived, so these results count in no verdict.", environment.name)
        }),
    ];
    warnings.into_iter().flatten().collect()
}

async fn overlaps(change: &mut Change<'_>, to: &Destination, results: &[NewResult]) -> Result<bool> {
    let (project, number) = (change.project_id(), change.number());
    let earlier = blocks::of_run(change.db(), project, to.place.id, None, number).await?;
    let alike = earlier
        .iter()
        .map(|loaded| &loaded.batch)
        .filter(|batch| (&batch.stamp.job, batch.stamp.attempt) == (&to.job, to.attempt));
    let reported: HashSet<i32> = alike.flat_map(|batch| &batch.results).map(|result| result.test).collect();
    Ok(results.iter().any(|result| reported.contains(&result.test)))
}
