//! `casebook gate`.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use reqwest::Method;

use super::ci::Job;
use super::client::Server;
use crate::gate::{Gate, State};
use crate::text;

#[derive(Args)]
pub struct GateCommand {
    #[command(flatten)]
    server: Server,
    /// The plan's key
    #[arg(long, env = "CASEBOOK_PLAN")]
    plan: String,
    /// The build to judge [default: in CI, the commit; elsewhere, each test's newest results]
    #[arg(long, env = "CASEBOOK_BUILD", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    build: Option<String>,
    /// Also add the criteria as Markdown to this file, such as a job's summary; with - print only that
    #[arg(long, env = "CASEBOOK_MARKDOWN", value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl GateCommand {
    /// 0 if the criteria are met, 1 if they are not, and 2 if it could not ask.
    pub fn run(&self) -> ExitCode {
        let ready = self.ask().inspect_err(|error| eprintln!("casebook: {error:#}"));
        ExitCode::from(ready.map_or(2, |ready| u8::from(!ready)))
    }

    fn ask(&self) -> Result<bool> {
        let build = self.build.clone().or(Job::here().build);
        let gate: Gate =
            self.server.connect()?.call(Method::GET, &["plans", &self.plan, "gate"], |request| {
                Ok(request.query(&[("build", &build)]))
            })?;
        let subject = format!(
            "Plan {}, {}",
            self.plan,
            build.map_or("by each test's newest results".into(), |build| format!("on build {build}"))
        );
        match &self.markdown {
            Some(path) if path.as_os_str() == "-" => print!("{}", self.as_markdown(&gate, &subject)),
            path => {
                println!("{subject}");
                for criterion in &gate.criteria {
                    println!(
                        "{:<14}{}: {}",
                        text::label(&criterion.state.to_string()),
                        criterion.name,
                        criterion.actual
                    );
                }
                println!("{}", gate.verdict());
                if let Some(path) = path {
                    let file = OpenOptions::new().create(true).append(true).open(path);
                    file.and_then(|mut file| file.write_all(self.as_markdown(&gate, &subject).as_bytes()))
                        .with_context(|| format!("cannot write {}", path.display()))?;
                }
            }
        }
        Ok(gate.ready)
    }

    fn as_markdown(&self, gate: &Gate, subject: &str) -> String {
        let rows = gate.criteria.iter().map(|criterion| {
            let mark = match criterion.state {
                State::Met => "✅",
                State::Unmet => "❌",
                State::LackingData => "❔",
            };
            let (state, page) =
                (text::label(&criterion.state.to_string()), self.server.page(&criterion.path));
            format!(
                "| {mark} {state} | {} | [{}](<{page}>) |\n",
                escaped(&criterion.name),
                escaped(&criterion.actual)
            )
        });
        format!(
            "\n### {}\n\n{}\n\n| State | Criterion | Actual |\n| --- | --- | --- |\n{}\n",
            gate.verdict(),
            escaped(subject),
            rows.collect::<String>()
        )
    }
}

fn escaped(plain: &str) -> String {
    text::one_line(plain)
        .chars()
        .flat_map(|letter| r"\`*_[]<>|&~$@#".contains(letter).then_some('\\').into_iter().chain([letter]))
        .collect()
}
