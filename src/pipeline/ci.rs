//! What a CI system's variables say of the job that is running.

use std::process::Command;

use serde::Serialize;

use crate::text;

/// Its fields are the import's parameters.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Job {
    pub build: Option<String>,
    pub branch: Option<String>,
    pub default_branch: Option<String>,
    pub run: Option<String>,
    pub job: Option<String>,
    pub attempt: Option<i32>,
    pub execution: Option<String>,
    pub job_url: Option<String>,
}

struct Variables<'a>(&'a dyn Fn(&str) -> Option<String>);

impl Variables<'_> {
    fn get(&self, name: &str) -> Option<String> {
        self.0(name).filter(|value| !value.trim().is_empty())
    }

    fn first(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.get(name))
    }

    /// The pattern with each `{NAME}` filled in, if all are set.
    fn fill(&self, pattern: &str) -> Option<String> {
        pattern
            .split(['{', '}'])
            .enumerate()
            .map(|(index, part)| if index % 2 == 0 { Some(part.to_owned()) } else { self.get(part) })
            .collect()
    }

    /// Those that are set, as one name.
    fn join(&self, names: &[&str]) -> Option<String> {
        let parts: Vec<String> =
            names.iter().filter_map(|name| self.get(name)).filter(|part| part != "__default").collect();
        Some(parts.join(" ")).filter(|name| !name.is_empty())
    }

    fn number(&self, name: &str) -> Option<i32> {
        self.get(name)?.trim().parse().ok()
    }
}

impl Job {
    pub fn here() -> Self {
        let mut job = Self::read(&|name| std::env::var(name).ok());
        // A Buildkite build that was started by hand names no commit.
        if job.build.as_deref() == Some("HEAD") {
            let asked = Command::new("git")
                .args(["rev-parse", "HEAD"])
                .output()
                .ok()
                .filter(|output| output.status.success());
            job.build = asked.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        job
    }

    fn read(variables: &dyn Fn(&str) -> Option<String>) -> Self {
        let systems = [
            ("GITHUB_ACTIONS", github as fn(&Variables) -> Self),
            ("GITLAB_CI", gitlab),
            ("TF_BUILD", azure),
            ("CIRCLECI", circle),
            ("BUILDKITE", buildkite),
            ("JENKINS_URL", jenkins),
        ];
        let set = Variables(variables);
        let mut job = systems
            .iter()
            .find(|(mark, _)| set.get(mark).is_some())
            .map(|(_, read)| read(&set))
            .unwrap_or_default();
        let tag = set
            .first(&["CI_COMMIT_TAG", "CIRCLE_TAG", "BUILDKITE_TAG", "TAG_NAME"])
            .filter(|_| job.run.is_some());
        let is_request = set
            .first(&["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_IID", "SYSTEM_PULLREQUEST_SOURCEBRANCH"])
            .is_some()
            || set.number("BUILDKITE_PULL_REQUEST").is_some();
        job.branch = tag.map(|tag| format!("tags/{tag}")).or(job.branch).map(|name| {
            let name = text::branch(name.strip_prefix("refs/remotes/").unwrap_or(&name));
            // A fork's branch is often called `main`, and is not ours.
            let is_main =
                ["main", "master", "trunk"].contains(&name) || job.default_branch.as_deref() == Some(name);
            if is_request && is_main {
                format!("pull-request/{name}")
            } else {
                name.trim_start_matches("refs/").to_owned()
            }
        });
        for name in [&mut job.branch, &mut job.run, &mut job.job].into_iter().flatten() {
            *name = text::bounded(name, text::NAME_LIMIT).into_owned();
        }
        job
    }
}

fn github(set: &Variables) -> Job {
    let event = set
        .get("GITHUB_EVENT_PATH")
        .and_then(|path| serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).ok()?).ok());
    Job {
        build: set.get("GITHUB_SHA"),
        branch: set.first(&["GITHUB_HEAD_REF", "GITHUB_REF"]),
        default_branch: event
            .and_then(|event| Some(event["repository"]["default_branch"].as_str()?.to_owned())),
        run: set.join(&["GITHUB_WORKFLOW", "GITHUB_RUN_ID"]),
        job: set.get("GITHUB_JOB"),
        attempt: set.number("GITHUB_RUN_ATTEMPT"),
        execution: None,
        job_url: set.fill("{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}"),
    }
}

fn gitlab(set: &Variables) -> Job {
    Job {
        build: set.get("CI_COMMIT_SHA"),
        branch: set.get("CI_COMMIT_REF_NAME"),
        default_branch: set.get("CI_DEFAULT_BRANCH"),
        run: set.fill("Pipeline {CI_PIPELINE_ID}"),
        job: set.get("CI_JOB_NAME"),
        attempt: set.number("CI_JOB_RETRY_COUNT").map(|retries| retries.saturating_add(1)),
        execution: set.get("CI_JOB_ID"),
        job_url: set.get("CI_JOB_URL"),
    }
}

fn jenkins(set: &Variables) -> Job {
    let branch = set.first(&["BRANCH_NAME", "GIT_BRANCH"]);
    Job {
        build: set.get("GIT_COMMIT"),
        default_branch: branch
            .clone()
            .filter(|_| set.get("BRANCH_IS_PRIMARY").is_some_and(|flag| flag == "true")),
        branch,
        run: set.get("BUILD_TAG"),
        job: set.get("STAGE_NAME"),
        job_url: set.get("BUILD_URL"),
        ..Job::default()
    }
}

fn azure(set: &Variables) -> Job {
    Job {
        build: set.get("BUILD_SOURCEVERSION"),
        branch: set.first(&["SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH"]),
        run: set.join(&["BUILD_DEFINITIONNAME", "BUILD_BUILDID"]),
        job: set.join(&["SYSTEM_STAGENAME", "SYSTEM_PHASENAME", "SYSTEM_JOBNAME"]),
        attempt: set.number("SYSTEM_JOBATTEMPT"),
        job_url: set.fill("{SYSTEM_TEAMFOUNDATIONSERVERURI}{SYSTEM_TEAMPROJECTID}/_build/results?buildId={BUILD_BUILDID}&view=logs&j={SYSTEM_JOBID}"),
        ..Job::default()
    }
}

fn circle(set: &Variables) -> Job {
    Job {
        build: set.get("CIRCLE_SHA1"),
        branch: set.get("CIRCLE_BRANCH"),
        run: set.fill("Pipeline {CIRCLE_PIPELINE_ID}"),
        job: set.join(&["CIRCLE_JOB", "CIRCLE_NODE_INDEX"]),
        execution: set.get("CIRCLE_WORKFLOW_ID"),
        job_url: set.get("CIRCLE_BUILD_URL"),
        ..Job::default()
    }
}

fn buildkite(set: &Variables) -> Job {
    Job {
        build: set.get("BUILDKITE_COMMIT"),
        branch: set.get("BUILDKITE_BRANCH"),
        default_branch: set.get("BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
        run: set.join(&["BUILDKITE_PIPELINE_SLUG", "BUILDKITE_BUILD_ID"]),
        job: set.join(&["BUILDKITE_LABEL", "BUILDKITE_PARALLEL_JOB"]),
        attempt: set.number("BUILDKITE_RETRY_COUNT").map(|retries| retries.saturating_add(1)),
        execution: None,
        job_url: set.fill("{BUILDKITE_BUILD_URL}#{BUILDKITE_JOB_ID}"),
    }
}

#[cfg(test)]
mod tests {
    use super::Job;

    /// The fields that are set, in order.
    fn read(variables: &str) -> String {
        let find = |name: &str| {
            variables
                .split_whitespace()
                .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        let Job { build, branch, default_branch, run, job, attempt, execution, job_url } = Job::read(&find);
        let fields = [
            build,
            branch,
            default_branch,
            run,
            job,
            attempt.map(|attempt| attempt.to_string()),
            execution,
            job_url,
        ];
        fields.into_iter().flatten().collect::<Vec<_>>().join("|")
    }

    #[test]
    fn each_system_gives_its_job() {
        for (variables, expected) in [
            ("BRANCH_NAME=x TAG_NAME=v1", ""),
            (
                "GITHUB_ACTIONS=true GITHUB_SHA=abc GITHUB_HEAD_REF= GITHUB_REF=refs/heads/main GITHUB_WORKFLOW=CI GITHUB_RUN_ID=7 GITHUB_JOB=unit
                 GITHUB_RUN_ATTEMPT=2 GITHUB_SERVER_URL=https://git.test GITHUB_REPOSITORY=a/b",
                "abc|main|CI 7|unit|2|https://git.test/a/b/actions/runs/7",
            ),
            (
                "GITLAB_CI=true CI_COMMIT_SHA=abc CI_COMMIT_REF_NAME=fix CI_DEFAULT_BRANCH=main CI_PIPELINE_ID=7 CI_JOB_NAME=unit CI_JOB_RETRY_COUNT=0
                 CI_JOB_ID=90 CI_JOB_URL=https://git.test/90",
                "abc|fix|main|Pipeline 7|unit|1|90|https://git.test/90",
            ),
            (
                "JENKINS_URL=x GIT_COMMIT=abc GIT_BRANCH=origin/main BUILD_TAG=jenkins-shop-7 STAGE_NAME=Test BUILD_URL=https://ci.test/7/",
                "abc|main|jenkins-shop-7|Test|https://ci.test/7/",
            ),
            (
                "TF_BUILD=True BUILD_SOURCEVERSION=abc BUILD_SOURCEBRANCH=refs/pull/3/merge SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/fix BUILD_BUILDID=7
                 SYSTEM_STAGENAME=__default SYSTEM_PHASENAME=unit SYSTEM_JOBNAME=py3 SYSTEM_JOBATTEMPT=1 SYSTEM_TEAMFOUNDATIONSERVERURI=https://az.test/
                 SYSTEM_TEAMPROJECTID=p SYSTEM_JOBID=j",
                "abc|fix|7|unit py3|1|https://az.test/p/_build/results?buildId=7&view=logs&j=j",
            ),
            (
                "CIRCLECI=true CIRCLE_SHA1=abc CIRCLE_BRANCH=main CIRCLE_PIPELINE_ID=7 CIRCLE_JOB=unit CIRCLE_NODE_INDEX=0 CIRCLE_WORKFLOW_ID=w CIRCLE_BUILD_URL=https://c.test/1",
                "abc|main|Pipeline 7|unit 0|w|https://c.test/1",
            ),
            (
                "BUILDKITE=true BUILDKITE_COMMIT=abc BUILDKITE_BRANCH=main BUILDKITE_PULL_REQUEST=false BUILDKITE_PIPELINE_DEFAULT_BRANCH=main BUILDKITE_BUILD_ID=7
                 BUILDKITE_LABEL=unit BUILDKITE_RETRY_COUNT=1 BUILDKITE_BUILD_URL=https://b.test/7 BUILDKITE_JOB_ID=j",
                "abc|main|main|7|unit|2|https://b.test/7#j",
            ),
        ] {
            assert_eq!(read(variables), expected);
        }
    }

    #[test]
    fn neither_a_tag_nor_a_forks_branch_passes_for_a_main_branch() {
        assert_eq!(
            read("GITHUB_ACTIONS=true GITHUB_HEAD_REF=main GITHUB_REF=refs/pull/3/merge"),
            "pull-request/main"
        );
        assert_eq!(read("GITHUB_ACTIONS=true GITHUB_REF=refs/tags/main"), "tags/main");
        assert_eq!(
            read("CIRCLECI=true CIRCLE_BRANCH= CIRCLE_TAG=v1 CIRCLE_PIPELINE_ID=7"),
            "tags/v1|Pipeline 7"
        );
    }
}
