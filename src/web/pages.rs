//! Answers for browsers: redirects, downloads, and errors as pages.

use std::convert::Infallible;

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::{FromRequestParts, OriginalUri, Request};
use axum::http::request::Parts;
use axum::http::{HeaderName, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use tower_http::csrf::ProtectionError;

use super::Frame;
use crate::error::{Error, Problem};

/// Sent by `static/forms.js`, which shows a problem beside its field and follows redirects itself.
const SENT_BY_SCRIPT: &str = "casebook-form";

#[derive(Template, WebTemplate)]
#[template(path = "error.html")]
struct ErrorPage {
    frame: Frame,
    detail: String,
}

/// A page that a handler offers with an error, for a browser that runs no scripts.
#[derive(Clone)]
pub struct OwnErrorPage(pub String);

/// Gives each kind of caller a problem in the form that it can show.
pub async fn present(request: Request, next: Next) -> Response {
    let for_program = request.uri().path().starts_with("/api/");
    let for_script = request.headers().contains_key(SENT_BY_SCRIPT);
    let wanted = (request.method() == Method::GET).then(|| request.uri().to_string());
    let mut response = next.run(request).await;
    if response.extensions().get::<ProtectionError>().is_some() {
        response = Error::Forbidden("This request came from another site.".into()).into_response();
    }
    if for_script && response.status() == StatusCode::SEE_OTHER {
        *response.status_mut() = StatusCode::NO_CONTENT;
    }
    match response.extensions_mut().remove::<Problem>().filter(|_| !for_program && !for_script) {
        None => response,
        Some(problem) => match wanted.filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
            Some(wanted) => redirect(&format!("/sign-in?{}", query([("next", wanted)]))).into_response(),
            None => match response.extensions_mut().remove() {
                Some(OwnErrorPage(page)) => (response.status(), Html(page)).into_response(),
                None => (
                    response.status(),
                    ErrorPage { frame: Frame::bare(problem.title), detail: problem.detail },
                )
                    .into_response(),
            },
        },
    }
}

/// Redirects to a path on this site. Anything else leads to the start page.
pub fn redirect(path: &str) -> Redirect {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'\\');
    let on_site = path.starts_with('/') && !path.starts_with("//");
    Redirect::to(&utf8_percent_encode(if on_site { path } else { "/" }, ESCAPED).to_string())
}

/// The headers of a file to save, or to show if `inline`.
pub fn download(name: &str, content_type: &str, inline: bool) -> [(HeaderName, String); 2] {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let disposition = if inline { "inline" } else { "attachment" };
    [
        (header::CONTENT_TYPE, content_type.to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!("{disposition}; filename*=UTF-8''{}", utf8_percent_encode(name, ESCAPED)),
        ),
    ]
}

pub fn query(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    let given: Vec<_> = pairs.into_iter().filter(|(_, value)| !value.as_ref().is_empty()).collect();
    form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
}

/// The address of the page being shown, and of the page that sent its form.
#[derive(Clone)]
pub struct Here {
    path: String,
    pairs: Vec<(String, String)>,
    referrer: Option<String>,
}

impl Here {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn get(&self, name: &str) -> &str {
        self.pairs.iter().find(|pair| pair.0 == name).map_or("", |pair| &pair.1)
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.pairs.iter().filter(move |pair| pair.0 == name).map(|pair| pair.1.as_str())
    }

    pub fn query(&self) -> String {
        query(self.pairs.iter().map(|(name, value)| (name, value)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.pairs.iter().any(|pair| pair.0 == name)
    }

    /// This address with one parameter changed, or taken out by an empty value, from its first page.
    pub fn with(&self, name: &str, value: impl AsRef<str>) -> String {
        let kept = self.pairs.iter().filter(|pair| pair.0 != name && pair.0 != "cursor");
        let pairs = kept.map(|(name, value)| (name.as_str(), value.as_str())).chain([(name, value.as_ref())]);
        format!("{}?{}", self.path, query(pairs)).trim_end_matches('?').to_owned()
    }

    /// Leads back to the page that sent the form, or else to `fallback`.
    pub fn back(&self, fallback: &str) -> Redirect {
        redirect(self.referrer.as_deref().unwrap_or(fallback))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Here {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Infallible> {
        let OriginalUri(uri) = OriginalUri::from_request_parts(parts, state).await?;
        let referrer = parts
            .headers
            .get(header::REFERER)
            .and_then(|value| value.to_str().ok()?.parse::<axum::http::Uri>().ok());
        Ok(Self {
            path: uri.path().to_owned(),
            pairs: form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
            referrer: referrer.and_then(|uri| Some(uri.path_and_query()?.to_string())),
        })
    }
}
