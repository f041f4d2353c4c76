//! `casebook import`.

use std::fs::File;

use anyhow::{Result, bail};
use clap::Args;
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::ci::Job;
use super::client::{Client, Server};
use super::files::{self, Parcel};
use crate::code::Added;
use crate::formats::{coverage, mutation};
use crate::imports::Reply;
use crate::text::{self, counted};

#[derive(Args)]
pub struct ImportCommand {
    /// Reports of tests, coverage or mutation: files, folders, or patterns such as 'reports/**/*.xml'
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    #[command(flatten)]
    server: Server,
    /// [default: in CI, the commit]
    #[arg(long, env = "CASEBOOK_BUILD")]
    build: Option<String>,
    /// Where the tests ran; give '' for none
    #[arg(long, env = "CASEBOOK_ENVIRONMENT", default_value = std::env::consts::OS)]
    environment: String,
    /// [default: in CI, the branch]
    #[arg(long, env = "CASEBOOK_BRANCH")]
    branch: Option<String>,
    /// The key of the only plan that the run counts for
    #[arg(long, env = "CASEBOOK_PLAN")]
    plan: Option<String>,
    /// Uploads with the same run and build join one run [default: in CI, the pipeline]
    #[arg(long, env = "CASEBOOK_RUN")]
    run: Option<String>,
    /// Tells the shards of a run apart [default: in CI, the job]
    #[arg(long, env = "CASEBOOK_JOB")]
    job: Option<String>,
    /// A higher attempt replaces the job's earlier results [default: in CI, the job's; else 1]
    #[arg(long, env = "CASEBOOK_ATTEMPT")]
    attempt: Option<i32>,
    /// The job's page [default: in CI, its address]
    #[arg(long, env = "CASEBOOK_JOB_URL", value_name = "URL")]
    job_url: Option<String>,
    /// When the tests ran, as RFC 3339 [default: now]
    #[arg(long, env = "CASEBOOK_EXECUTED_AT", value_name = "TIME")]
    executed_at: Option<String>,
    /// Print the server's answer as JSON
    #[arg(long, env = "CASEBOOK_JSON")]
    json: bool,
}

#[derive(Default, Serialize)]
struct Sent {
    #[serde(flatten)]
    results: Option<Reply>,
    coverage: Option<Added<coverage::Totals>>,
    mutation: Option<Added<mutation::Totals>>,
}

impl ImportCommand {
    pub fn run(&self) -> Result<()> {
        let (gathered, job, client) = (files::gather(&self.files)?, self.job(), self.server.connect()?);
        let build = job.build.as_deref().unwrap_or_default();
        if build.is_empty() && !(gathered.coverage.is_empty() && gathered.mutation.is_empty()) {
            bail!("coverage and mutation reports belong to a build: give --build");
        }
        // A server that refuses a token hangs up on a large upload, whose sender then never learns why.
        client.call::<IgnoredAny>(Method::GET, &[], Ok)?;
        let own = [
            ("environment", Some(&self.environment)),
            ("plan", self.plan.as_ref()),
            ("executed_at", self.executed_at.as_ref()),
        ];
        let query = [serde_html_form::to_string(&job)?, serde_html_form::to_string(own)?].join("&");
        // So that nothing is stored beside a damaged report, the server gets to refuse that first.
        for (sort, parcel) in [("coverage", &gathered.coverage), ("mutation", &gathered.mutation)] {
            if parcel.is_damaged {
                send::<IgnoredAny>(&client, &["builds", build, sort], "", parcel)?;
            }
        }
        let mut sent =
            Sent { results: send(&client, &["imports"], &query, &gathered.results)?, ..Sent::default() };
        let rest =
            send(&client, &["builds", build, "coverage"], "", &gathered.coverage).and_then(|coverage| {
                sent.coverage = coverage;
                send(&client, &["builds", build, "mutation"], "", &gathered.mutation)
                    .map(|mutation| sent.mutation = mutation)
            });
        match &mut sent.results {
            Some(reply) => reply.warnings.extend(gathered.warnings),
            None => gathered.warnings.iter().for_each(|warning| eprintln!("Warning: {warning}")),
        }
        if self.json {
            println!("{}", serde_json::to_string(&sent)?)
        } else {
            self.summarize(&sent, &job)
        }
        rest
    }

    /// What the CI system says, except where an option says otherwise.
    fn job(&self) -> Job {
        let (found, given) =
            (Job::here(), |option: &Option<String>| option.clone().filter(|value| !value.trim().is_empty()));
        Job {
            build: given(&self.build).or(found.build),
            branch: given(&self.branch).or(found.branch),
            run: given(&self.run).or(found.run),
            job: given(&self.job).or(found.job),
            attempt: self.attempt.or(found.attempt),
            job_url: given(&self.job_url).or(found.job_url),
            ..found
        }
    }

    fn summarize(&self, Sent { results, coverage, mutation }: &Sent, job: &Job) {
        if let Some(reply) = results {
            let counts = reply.results;
            let rare = [
                (counts.error, "error"),
                (reply.suite_errors, "suite error"),
                (reply.cases_created, "new case"),
                (reply.attachments, "attachment"),
            ];
            let rare: String = rare
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, noun)| format!(", {}", counted(*count, noun)))
                .collect();
            let verb = if reply.repeat { "Already had" } else { "Imported" };
            println!(
                "{verb} {}: {} passed, {} failed, {} skipped{rare}.",
                counted(counts.total, "result"),
                counts.passed,
                counts.failed,
                counts.skipped
            );
            let place = [
                ("build", job.build.as_deref()),
                ("branch", job.branch.as_deref()),
                ("environment", Some(self.environment.as_str())),
            ];
            let place: String = place
                .iter()
                .filter_map(|(label, name)| {
                    Some(format!(", {label} {}", name.filter(|name| !name.is_empty())?))
                })
                .collect();
            println!(
                "Run {}{place}: {}",
                reply.run,
                self.server.page(&crate::items::Kind::Run.path(&reply.run))
            );
        }
        let share = |part, whole| {
            text::percent(part, whole)
                .map_or("none".into(), |percent| format!("{part} of {whole} ({percent}%)"))
        };
        if let Some(Added { totals, .. }) = coverage {
            println!(
                "Covered on this build: lines {}, branches {}.",
                share(totals.lines_covered, totals.lines_total),
                share(totals.branches_covered, totals.branches_total)
            );
        }
        if let Some(Added { totals, .. }) = mutation {
            println!("Mutants detected on this build: {}.", share(totals.detected, totals.mutants));
        }
        results.iter().flat_map(|reply| &reply.warnings).for_each(|warning| eprintln!("Warning: {warning}"));
    }
}

fn send<T: DeserializeOwned>(
    client: &Client,
    path: &[&str],
    query: &str,
    parcel: &Parcel,
) -> Result<Option<T>> {
    if parcel.is_empty() {
        return Ok(None);
    }
    let packed = tempfile::NamedTempFile::new()?;
    let zips = parcel.pack(&packed)?;
    let size = zips.iter().map(|(_, path)| Ok(path.metadata()?.len())).sum::<Result<u64>>()?;
    eprintln!("Sending {}, {} compressed…", counted(parcel.len(), "file"), HumanBytes(size));
    let bar = ProgressBar::new(size)
        .with_style(ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}")?)
        .with_finish(ProgressFinish::AndClear);
    let pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
    let reply = client.call(Method::POST, path, |request| {
        bar.reset();
        let form = zips.iter().try_fold(Form::new(), |form, (name, path)| {
            let part = Part::reader_with_length(bar.wrap_read(File::open(path)?), path.metadata()?.len());
            anyhow::Ok(form.part("file", part.file_name(name.clone())))
        });
        Ok(request.query(&pairs).multipart(form?))
    });
    bar.finish_and_clear();
    reply.map(Some)
}
