//! Extractors whose refusals are problem documents that name the place.

use axum::body::{Bytes, to_bytes};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

const BODY_LIMIT: usize = 8 << 20;

pub struct Json<T>(pub T);
pub struct Form<T>(pub T);
pub struct Query<T>(pub T);
pub struct Path<T>(pub T);

/// The `{id}` in an address.
#[derive(serde::Deserialize)]
pub struct Id {
    pub id: i64,
}

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Json<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let bytes = body(request).await?;
        let bytes = if bytes.is_empty() { b"{}" } else { &bytes[..] };
        let value: serde_json::Value = serde_json::from_slice(bytes)
            .map_err(|error| Error::Malformed(format!("The body is not JSON: {error}.")))?;
        if !value.is_object() {
            return Err(Error::Malformed("The body must be a JSON object.".into()));
        }
        decode(value).map(Self)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Form<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        decode(serde_html_form::Deserializer::from_bytes(&body(request).await?)).map(Self)
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        from_pairs(form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes())).map(Self)
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(value)) => Ok(Self(value)),
            Err(cause) => Err(Error::NotFound(format!("Nothing is at this address. {}", cause.body_text()))),
        }
    }
}

/// Reads named values. An empty one counts as not given: that is what a blank field in a form and
/// an unset variable in a pipeline both send.
pub fn from_pairs<T: DeserializeOwned>(
    pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
) -> Result<T> {
    let given = pairs.into_iter().filter(|(_, value)| !value.as_ref().trim().is_empty());
    let query =
        form_urlencoded::Serializer::new(String::new()).extend_pairs(given.collect::<Vec<_>>()).finish();
    decode(serde_html_form::Deserializer::from_bytes(query.as_bytes()))
}

/// Deserializes, naming the field at fault.
pub fn decode<'de, T: DeserializeOwned>(source: impl serde::Deserializer<'de>) -> Result<T> {
    serde_path_to_error::deserialize(source).map_err(|error| match error.path().to_string().as_str() {
        "." => Error::Invalid(error.inner().to_string()),
        field => Error::field(field, error.inner().to_string()),
    })
}

/// Refuses a body that says it is too long before any of it is read.
pub fn check_length(request: &Request, limit: usize) -> Result<()> {
    let declared = request
        .headers()
        .get(header::CONTENT_LENGTH)
        .and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|length| length > limit as u64) { Err(too_large(limit)) } else { Ok(()) }
}

pub fn too_large(limit: usize) -> Error {
    Error::TooLarge(format!("The body is larger than the limit of {} MiB.", limit >> 20))
}

async fn body(request: Request) -> Result<Bytes> {
    check_length(&request, BODY_LIMIT)?;
    // The other cause of failure is a client that went away, and reads no answer.
    to_bytes(request.into_body(), BODY_LIMIT).await.map_err(|_| too_large(BODY_LIMIT))
}
