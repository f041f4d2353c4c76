//! `casebook gate`, which asks a running server.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;

use super::Gate;
use crate::text;

#[derive(Args)]
pub struct GateCommand {
    /// The project's key
    #[arg(long, env = "CASEBOOK_PROJECT")]
    project: String,
    /// The plan's key
    #[arg(long, env = "CASEBOOK_PLAN")]
    plan: String,
    /// The build to judge [default: each test's newest results]
    #[arg(long, env = "CASEBOOK_BUILD", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    build: Option<String>,
    /// Where Casebook is served
    #[arg(long, env = "CASEBOOK_URL", default_value = "http://127.0.0.1:8290")]
    url: reqwest::Url,
    /// An API token
    #[arg(long, env = "CASEBOOK_TOKEN", hide_env_values = true)]
    token: String,
}

impl GateCommand {
    /// 0 if the criteria are met, 1 if they are not, and 2 if it could not ask.
    pub fn run(&self) -> ExitCode {
        match self.ask() {
            Ok(gate) => {
                for criterion in &gate.criteria {
                    println!(
                        "{:<14}{}: {}",
                        text::label(&criterion.state.to_string()),
                        criterion.name,
                        criterion.actual
                    );
                }
                println!("{}", gate.verdict());
                ExitCode::from(u8::from(!gate.ready))
            }
            Err(error) => {
                eprintln!("casebook: {error:#}");
                ExitCode::from(2)
            }
        }
    }

    fn ask(&self) -> Result<Gate> {
        let mut url = self.url.clone();
        let path = ["api", "v1", "projects", &self.project, "plans", &self.plan, "gate"];
        url.path_segments_mut()
            .map_err(|()| anyhow!("{} is not a server's address", self.url))?
            .pop_if_empty()
            .extend(path);
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it is what sqlx uses too")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let request = reqwest::Client::builder().timeout(Duration::from_secs(60)).build()?.get(url);
            let request = request.bearer_auth(self.token.trim()).query(&[("build", &self.build)]);
            let response = request.send().await.with_context(|| format!("cannot reach {}", self.url))?;
            let status = response.status();
            if !status.is_success() {
                let problem: serde_json::Value = response.json().await.unwrap_or_default();
                bail!("the server answered {status}. {}", problem["detail"].as_str().unwrap_or_default());
            }
            response.json().await.context("the answer is not Casebook's")
        })
    }
}
