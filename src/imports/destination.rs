//! Where an upload belongs: its run, its job and its attempt.

use foldhash::{HashMap, HashSet};

use super::{Parameters, uploads};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::graph::View;
use crate::items::{self, Content, Kind};
use crate::results::blocks;
use crate::runs::{self, Placed};
use crate::{kinds, text};

const ADDRESS_LIMIT: usize = 2_000;

pub struct Destination {
    pub place: Placed,
    /// The key of the run, if that is there already.
    pub joined: Option<String>,
    pub job: String,
    pub job_url: Option<String>,
    pub execution: Option<String>,
    pub attempt: i32,
    content: kinds::Run,
    /// Only a run that also names a build can be joined by its name.
    run_name: Option<String>,
}

impl Destination {
    pub async fn find(change: &mut Change<'_>, graph: &View, given: &Parameters) -> Result<Self> {
        let (job, execution) = (
            text::name("job", given.job.as_deref())?.unwrap_or_default(),
            text::name("execution", given.execution.as_deref())?,
        );
        let (name, content) = describe_run(graph, given)?;
        let run_name = name.filter(|_| content.build.is_some());
        let (mut place, mut joined) = (runs::resolve_place(change, 0, &content).await?, None);
        if let Some(key) = &given.into_run {
            (joined, place) = runs::open(change, key).await.map(|(key, place)| (Some(key), place))?;
        } else if let Some(name) = &run_name
            && let Some((id, key)) = runs::find_joined(change, &place, name).await?
        {
            (place.id, joined) = (id, Some(key));
        }
        let attempt = match (given.attempt, &execution) {
            (Some(..1), _) => return Err(Error::field("attempt", "Attempts count from 1.")),
            (Some(attempt), _) => attempt,
            (None, Some(execution)) => uploads::attempt_of(change, place.id, &job, execution).await?,
            (None, None) => 1,
        };
        let job_url = given.job_url.as_deref().map(|address| match reqwest::Url::parse(address.trim()) {
            Ok(url) if ["http", "https"].contains(&url.scheme()) => {
                text::line("job_url", url.as_str(), ADDRESS_LIMIT)
            }
            _ => Err(Error::field("job_url", "Give an address that starts with http:// or https://.")),
        });
        Ok(Self { place, joined, job, job_url: job_url.transpose()?, execution, attempt, content, run_name })
    }

    /// Opens or creates the run, and returns its key.
    pub async fn enter(&mut self, change: &mut Change<'_>) -> Result<String> {
        if let Some(key) = &self.joined {
            return Ok(runs::open(change, key).await?.0);
        }
        let (id, key) =
            runs::create_for_upload(change, Content::of(&self.content), self.run_name.as_deref()).await?;
        self.place.id = id;
        Ok(key)
    }

    pub async fn warnings(
        &self,
        change: &mut Change<'_>,
        graph: &View,
        given: &Parameters,
        tests: &[i32],
    ) -> Result<Vec<String>> {
        let environment = self.place.environment_id.and_then(|id| graph.environment(id));
        let default_branch = given.default_branch.as_deref().map(|name| text::branch(name.trim()));
        let uncounted = default_branch
            .filter(|name| self.place.branch.as_deref() == Some(name) && !self.place.counts_as_main(graph));
        let is_joining = self.joined.is_some() && given.into_run.is_none();
        let overlap = if is_joining { self.overlap(change, tests).await? } else { None };
        let warnings = [
            tests.is_empty().then(|| "The report holds no tests.".to_owned()),
            (given.run.is_some() && self.run_name.is_none()).then(|| "This upload is a run of its own. To join others, give `build` as well as `run`.".to_owned()),
            environment.filter(|environment| environment.archived).map(|environment| format!("The environment {} is archived, so these results count in no verdict.", environment.name)),
            uncounted.map(|name| format!("{name} is the repository's default branch, but a side branch here, so the matrix leaves these results out. A manager can add it to the main branches in the settings.")),
            overlap.map(str::to_owned),
        ];
        Ok(warnings.into_iter().flatten().collect())
    }

    /// Jobs that share a name and run the same tests cannot be told from each other, nor their retries.
    async fn overlap(&self, change: &mut Change<'_>, tests: &[i32]) -> Result<Option<&'static str>> {
        let (project, number) = (change.project_id(), change.number());
        let earlier = blocks::of_run(change.db(), project, self.place.id, None, number).await?;
        let mut alike =
            earlier.iter().map(|loaded| &loaded.batch).filter(|batch| batch.stamp.job == self.job).peekable();
        let own: HashSet<i32> =
            if alike.peek().is_some() { tests.iter().copied().collect() } else { return Ok(None) };
        let (mut first_seen, mut replaces_several) = (HashMap::default(), false);
        for (stamp, result) in alike
            .flat_map(|batch| batch.results.iter().map(|result| (&batch.stamp, result)))
            .filter(|(_, result)| own.contains(&result.test))
        {
            if stamp.attempt == self.attempt {
                return Ok(Some(
                    "Another upload of this run, job and attempt reported some of the same tests. They look like different \
                     environments: give each its own `environment`, or raise `attempt` for a retry.",
                ));
            }
            replaces_several |= stamp.attempt < self.attempt
                && *first_seen.entry((stamp.attempt, result.test)).or_insert(stamp.batch()) != stamp.batch();
        }
        Ok(replaces_several.then_some(
            "This attempt replaces several uploads of the same tests, which look like different jobs with one name. \
             Give each its own `job` or `environment`.",
        ))
    }
}

fn describe_run(graph: &View, given: &Parameters) -> Result<(Option<String>, kinds::Run)> {
    let find_plan = |key| {
        graph
            .find(Kind::Plan, key)
            .filter(|plan| !plan.archived)
            .ok_or_else(|| Error::field("plan", items::no_such(Some(Kind::Plan), key)))
    };
    let (name, build) =
        (text::name("run", given.run.as_deref())?, text::name("build", given.build.as_deref())?);
    let unnamed =
        || build.as_ref().map_or("Imported results".into(), |build| format!("Imported results for {build}"));
    let content = kinds::Run {
        title: name.clone().unwrap_or_else(unnamed),
        environment: text::name("environment", given.environment.as_deref())?,
        branch: text::name("branch", given.branch.as_deref().map(|name| text::branch(name.trim())))?,
        plan: given.plan.as_deref().map(find_plan).transpose()?.map(|plan| plan.key.to_owned()),
        build,
        ..kinds::Run::default()
    };
    Ok((name, content))
}
