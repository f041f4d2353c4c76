//! Results from CI. An upload is read whole, then stored in one change or not at all.

pub mod api;
mod destination;
mod matching;
pub mod pages;
mod paths;
mod reading;
pub mod refusals;
pub mod report;
pub mod settings;
pub mod unpack;
pub mod uploads;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::{IntoParams, ToSchema};

use crate::attachments::shelf::{Owner, Shelved};
use crate::changes::{Change, Entry, Instant};
use crate::error::{Error, Result};
use crate::formats::Format;
use crate::items::Kind;
use crate::projects::{Access, Role};
use crate::results::record::{self, NewBatch};
use crate::results::{ResultId, blocks};
use crate::web::upload::File;
use crate::{causes, graph, text};
use destination::Destination;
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
    /// In place of `attempt`: any id of this execution of the job. A new one is the job's next attempt.
    pub execution: Option<String>,
    /// The job's page in the CI system.
    pub job_url: Option<String>,
    /// The repository's default branch. The reply warns if this upload is from it, yet does not count as from a main branch.
    pub default_branch: Option<String>,
    /// When the tests ran. It is the time of arrival by default.
    #[param(value_type = Option<String>, format = DateTime)]
    pub executed_at: Option<Instant>,
    /// The name of a file that is sent as the raw body.
    pub filename: Option<String>,
    /// It is recognised from the content by default.
    #[param(inline)]
    pub format: Option<Format>,
    /// The key of a run to join, whatever it names.
    #[serde(skip)]
    pub into_run: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Reply {
    /// The run's key.
    pub run: String,
    /// The run's page.
    pub url: String,
    /// The id by which the upload can be withdrawn.
    pub upload: i32,
    /// Whether it had been stored before, so that nothing changed.
    pub repeat: bool,
    /// That of the first report.
    pub format: Option<Format>,
    pub results: Counts,
    pub suite_errors: usize,
    pub cases_created: usize,
    pub attachments: usize,
    pub warnings: Vec<String>,
    /// For an upload into a given run that is no repeat: where each of its tests' results is.
    #[serde(skip)]
    pub ids: Vec<ResultId>,
}

/// Waits for an upload's files, and imports them. A refusal is noted for the import page.
pub async fn import(
    access: &Access,
    parameters: Parameters,
    files: impl Future<Output = Result<Vec<File>>>,
) -> Result<Reply> {
    access.require(Role::Tester)?;
    let work = async {
        let (files, format, spool_dir) = (files.await?, parameters.format, access.app().spool_dir.clone());
        let reading = access.app().compute(move || reading::read(files, format, &spool_dir));
        store(access, &parameters, tokio::try_join!(reading, graph::now(access))?.0).await
    };
    refusals::noting(
        access,
        &[&parameters.filename, &parameters.build, &parameters.branch, &parameters.job],
        work,
    )
    .await
}

pub async fn store(access: &Access, parameters: &Parameters, report: Report) -> Result<Reply> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let graph = change.graph().await?;
    let executed_at = parameters.executed_at.map_or(change.began(), |given| given.0);
    if executed_at > change.began() + CLOCK_TOLERANCE {
        return Err(Error::field(
            "executed_at",
            "This lies over five minutes ahead. Check the sender's clock and time zone.",
        ));
    }
    let mut to = Destination::find(&mut change, &graph, parameters).await?;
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
    let reply = |run: String, upload| Reply {
        url: format!("{}{}", access.app().url, access.path(&Kind::Run.path(&run))),
        format: report.formats.first().copied(),
        results: report.counts,
        suite_errors: report.suite_errors.len(),
        attachments: report.attachments.len(),
        run,
        upload,
        repeat: false,
        cases_created: 0,
        warnings: vec![],
        ids: vec![],
    };
    let joined = to.joined.is_some().then_some(to.place.id);
    if let Some((upload, run)) = uploads::find_repeated(&mut change, joined, &series, &fingerprint).await? {
        return Ok(Reply { repeat: true, ..reply(run, upload) });
    }

    let (run, on_main) = (to.enter(&mut change).await?, to.place.counts_as_main(&graph));
    let matched = matching::resolve(&mut change, &graph, &report.tests, on_main).await?;
    let tests: Vec<i32> = matched.results.iter().map(|result| result.test).collect();
    let warnings =
        [to.warnings(&mut change, &graph, parameters, &tests).await?, report.warnings, matched.warnings]
            .concat();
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
    let reported = tests.iter().zip(&matched.origins).map(|(test, origin)| (*test, &report.tests[*origin]));
    let failing = causes::store(&mut change, upload, reported).await?;
    if on_main {
        causes::known::note_returns(&mut change, to.place.id, &run, &failing).await?;
    }
    let ids = if report.attachments.is_empty() && parameters.into_run.is_none() {
        vec![]
    } else {
        blocks::ids(upload, &tests)
    };
    report.shelf.store(&mut change, &place_attachments(&report.attachments, &matched.origins, &ids)).await?;
    let formats: Vec<String> = report.formats.iter().map(Format::to_string).collect();
    let about = uploads::About {
        format: formats.join(", "),
        filename: report.filename,
        reported_at: report.timestamp,
        warnings: &warnings,
        job_url: to.job_url,
        execution: to.execution,
    };
    uploads::insert(&mut change, upload, &series, &fingerprint, about).await?;
    let summary = format!(
        "Imported {} into {run}, as upload {upload}, and created {}",
        text::counted(report.counts.total, "result"),
        text::counted(matched.cases_created, "case")
    );
    change.commit(Entry::on(to.place.id, "results.import", summary)).await?;
    // Whoever comes next should not have to wait for the new cases to load.
    let reader = access.clone();
    tokio::spawn(async move { graph::now(&reader).await.map(drop) });
    Ok(Reply { cases_created: matched.cases_created, warnings, ids, ..reply(run, upload) })
}

/// A test that names several cases has a result for each, and all get its attachments.
fn place_attachments(
    attachments: &[(usize, String, [u8; 32])],
    origins: &[usize],
    ids: &[ResultId],
) -> Vec<Shelved> {
    let placed = attachments.iter().flat_map(|(test, name, hash)| {
        let own =
            origins.partition_point(|origin| origin < test)..origins.partition_point(|origin| origin <= test);
        ids[own].iter().map(|result| Shelved {
            owner: Owner::Result(*result),
            name: name.clone(),
            hash: *hash,
        })
    });
    placed.collect()
}
