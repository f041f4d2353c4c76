//! The one HTTP client for addresses that users give: webhooks and trackers.

mod guard;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::HeaderMap;
use reqwest::{Client, Method, StatusCode, Url, redirect};
use tokio::sync::OnceCell;

pub use guard::Allowed;

use crate::error::{Error, Result};
use crate::text;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_secs(86_400);

pub struct Outbound {
    allowed: Arc<Allowed>,
    /// Made at its first use, since that reads all the system's certificates.
    client: OnceCell<Client>,
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// Whether the body was longer than its limit.
    pub is_cut: bool,
}

/// Why no answer came.
pub struct Silence {
    pub cause: String,
    /// Whether the request may have arrived all the same.
    pub was_sent: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} is a private or loopback address. An administrator can allow it with CASEBOOK_ALLOW_HOSTS.")]
struct Barred(String);

/// Judges the very addresses that are then connected to, so a name cannot change its answer in between.
struct Resolver(Arc<Allowed>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (allowed, host) = (self.0.clone(), name.as_str().to_owned());
        Box::pin(async move {
            let found = tokio::net::lookup_host((host.as_str(), 0)).await?;
            let permitted: Vec<_> = found.filter(|socket| allowed.permits(&host, socket.ip())).collect();
            if permitted.is_empty() {
                return Err(Barred(host).into());
            }
            Ok(Box::new(permitted.into_iter()) as Addrs)
        })
    }
}

impl Outbound {
    pub fn new(allowed: Allowed) -> Self {
        Self { allowed: Arc::new(allowed), client: OnceCell::new() }
    }

    /// An address as a person gave it. A name is judged only when it is connected to.
    pub fn checked(&self, field: &str, given: &str) -> Result<Url> {
        let url = Url::parse(&text::required(field, given, text::TITLE_LIMIT)?).ok();
        let url = url
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .ok_or_else(|| Error::field(field, "Give an address that starts with https:// or http://."))?;
        self.check_literal(&url).map_err(|barred| Error::field(field, barred.to_string()))?;
        Ok(url)
    }

    /// A host that is an IP address never reaches the resolver. `Url` has made plain any odd way of writing one.
    fn check_literal(&self, url: &Url) -> Result<(), Barred> {
        let host = url.host_str().unwrap_or_default();
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if !self.allowed.permits(host, address) => Err(Barred(host.to_owned())),
            _ => Ok(()),
        }
    }

    /// Posts `json`, or with none, gets. It reads at most `size_limit` bytes of the answer.
    pub async fn send(
        &self,
        url: Url,
        headers: &[(&'static str, String)],
        json: Option<String>,
        size_limit: usize,
    ) -> Result<Answer, Silence> {
        self.check_literal(&url).map_err(|barred| Silence { cause: barred.to_string(), was_sent: false })?;
        let client = self.client.get_or_try_init(async || self.build()).await?;
        let mut request = client.request(if json.is_some() { Method::POST } else { Method::GET }, url);
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        if let Some(json) = json {
            request = request.header("content-type", "application/json").body(json);
        }
        let (mut response, mut body) = (request.send().await?, Vec::new());
        while body.len() <= size_limit
            && let Some(chunk) = response.chunk().await?
        {
            body.extend_from_slice(&chunk);
        }
        let is_cut = body.len() > size_limit;
        body.truncate(size_limit);
        Ok(Answer { status: response.status(), headers: response.headers().clone(), body, is_cut })
    }

    fn build(&self) -> reqwest::Result<Client> {
        #[expect(deprecated, reason = "it is the provider that sqlx uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A proxy or a redirect would lead to an address that nobody has judged.
        Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .dns_resolver(Resolver(self.allowed.clone()))
            .connect_timeout(TIME_LIMIT / 3)
            .timeout(TIME_LIMIT)
            .user_agent(concat!("Casebook/", env!("CARGO_PKG_VERSION")))
            .build()
    }
}

impl From<reqwest::Error> for Silence {
    fn from(error: reqwest::Error) -> Self {
        let (was_sent, is_timeout) = (!error.is_connect() && !error.is_builder(), error.is_timeout());
        // An address can hold a secret.
        let error = anyhow::Error::from(error.without_url());
        let cause = match error.root_cause() {
            root if root.is::<Barred>() => root.to_string(),
            _ if is_timeout && was_sent => format!("No answer came within {} seconds.", TIME_LIMIT.as_secs()),
            root => format!("The connection failed: {root}."),
        };
        Self { cause, was_sent }
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// How long its `Retry-After` asks to wait, in either of that header's forms.
    pub fn retry_after(&self) -> Option<Duration> {
        let given = self.header("retry-after")?;
        let seconds = given.parse().map(|seconds| Duration::from_secs(seconds).min(LONGEST_WAIT));
        seconds.ok().or_else(|| Some(wait_until(DateTime::parse_from_rfc2822(given).ok()?.to_utc())))
    }

    /// A sentence with its status, and what it `said`.
    pub fn refusal(&self, who: &str, said: &str) -> String {
        let said = text::one_line(said).replace('\0', "");
        let more = match said.as_str() {
            _ if self.status.is_redirection() => ". Redirects are not followed: give the new address.".into(),
            "" => ".".into(),
            said => format!(": “{}”.", text::cut_middle(said, 300, "…")),
        };
        format!("{who} answered {}{more}", self.status)
    }
}

/// The wait for a time that another server names.
pub fn wait_until(time: DateTime<Utc>) -> Duration {
    (time - Utc::now()).to_std().unwrap_or_default().min(LONGEST_WAIT)
}
