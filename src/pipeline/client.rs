//! Calls a server, and tries again where that is safe and may help.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use reqwest::blocking::{RequestBuilder, Response};
use reqwest::header::{LOCATION, RETRY_AFTER};
use reqwest::{Method, Url};
use serde::de::DeserializeOwned;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const TIMEOUT: Duration = Duration::from_secs(15 * 60);
const LONGEST_PAUSE: u64 = 60;

#[derive(Args)]
pub struct Server {
    /// The project's key
    #[arg(long, env = "CASEBOOK_PROJECT")]
    project: String,
    /// Where Casebook is served
    #[arg(long, env = "CASEBOOK_URL", default_value = "http://127.0.0.1:8290")]
    pub url: Url,
    /// An API token
    #[arg(long, env = "CASEBOOK_TOKEN", hide_env_values = true)]
    token: String,
    /// How often to try again if the server cannot be reached, after 1, 2, 4… seconds
    #[arg(long, env = "CASEBOOK_RETRIES", value_name = "N", default_value_t = 5)]
    retries: u32,
}

pub struct Client<'a> {
    server: &'a Server,
    http: reqwest::blocking::Client,
}

impl Server {
    pub fn connect(&self) -> Result<Client<'_>> {
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it is what sqlx uses too")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would turn an upload into a GET, whose answer is a success.
        let http = reqwest::blocking::Client::builder().redirect(reqwest::redirect::Policy::none());
        Ok(Client { server: self, http: http.connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT).build()? })
    }

    /// The address of a page in the project.
    pub fn page(&self, path: &str) -> String {
        format!("{}/p/{}{path}", self.url.as_str().trim_end_matches('/'), self.project)
    }
}

impl Client<'_> {
    /// `path` is within the project. `complete` is called anew for each try.
    pub fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        complete: impl Fn(RequestBuilder) -> Result<RequestBuilder>,
    ) -> Result<T> {
        let Server { project, url: base, token, retries } = self.server;
        let mut url = base.clone();
        url.path_segments_mut()
            .map_err(|()| anyhow!("{base} is not a server's address"))?
            .pop_if_empty()
            .extend(["api", "v1", "projects", project])
            .extend(path);
        let mut tried = 0;
        loop {
            let sent =
                complete(self.http.request(method.clone(), url.clone()).bearer_auth(token.trim()))?.send();
            let (trouble, pause) = match sent {
                Ok(response) if response.status().is_success() => {
                    return response.json().context("the answer is not Casebook's");
                }
                Ok(response) if matches!(response.status().as_u16(), 408 | 429 | 500 | 502..=504) => {
                    let asked = response
                        .headers()
                        .get(RETRY_AFTER)
                        .and_then(|value| value.to_str().ok()?.parse().ok());
                    (refusal(response), asked)
                }
                Ok(response) => return Err(refusal(response)),
                Err(cause) if cause.is_builder() => bail!("the token or the address cannot be sent: {cause}"),
                Err(cause) => {
                    (anyhow!("cannot reach {base}: {}", anyhow::Error::from(cause).root_cause()), None)
                }
            };
            if tried == *retries {
                return Err(trouble);
            }
            let pause = pause.unwrap_or(1 << tried.min(6)).min(LONGEST_PAUSE);
            eprintln!("casebook: {trouble}\nTrying again in {pause} s.");
            std::thread::sleep(Duration::from_secs(pause));
            tried += 1;
        }
    }
}

fn refusal(response: Response) -> anyhow::Error {
    let status = response.status();
    if let Some(moved) = response.headers().get(LOCATION).and_then(|value| value.to_str().ok()) {
        return anyhow!(
            "the server answered {status}, and points to {moved}. Give its present address as --url."
        );
    }
    let problem: serde_json::Value = response.json().unwrap_or_default();
    anyhow!("the server answered {status}. {}", problem["detail"].as_str().unwrap_or_default())
}
