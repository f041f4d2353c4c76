//! API tokens. Each acts as its user, within its limits, and is shown only once.

use axum::extract::{FromRequestParts, MatchedPath, RawPathParams};
use axum::http::header;
use axum::http::request::Parts;
use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{User, secrets};
use crate::app::App;
use crate::error::{Error, Result};
use crate::projects::Access;
use crate::text;

/// All that a pipeline's token can call, within a project.
const IMPORT_CALLS: [(&str, &str); 5] = [
    ("GET", ""),
    ("POST", "/imports"),
    ("POST", "/builds/{build}/coverage"),
    ("POST", "/builds/{build}/mutation"),
    ("GET", "/plans/{key}/gate"),
];

#[derive(Serialize, ToSchema)]
pub struct Token {
    pub id: i32,
    pub name: String,
    pub project: Option<String>,
    pub import_only: bool,
    pub expires: Option<NaiveDate>,
    pub expired: bool,
    pub created_at: DateTime<Utc>,
}

#[derive(Deserialize, ToSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct TokenTerms {
    /// What it is for
    #[arg(long, env = "CASEBOOK_NAME", default_value = "Made on the command line")]
    pub name: String,
    /// The key of the only project that it can reach
    #[arg(long, env = "CASEBOOK_PROJECT")]
    pub project: Option<String>,
    /// Let it only send reports and ask a plan's gate
    #[arg(long, env = "CASEBOOK_IMPORT_ONLY")]
    #[serde(default)]
    pub import_only: bool,
    /// The last day on which it works, in UTC, such as 2030-12-31
    #[arg(long, env = "CASEBOOK_EXPIRES", value_name = "DATE")]
    pub expires: Option<NaiveDate>,
}

#[derive(Serialize, ToSchema)]
pub struct NewToken {
    pub id: i32,
    /// The secret, which cannot be read again.
    pub token: String,
}

pub async fn add(app: &App, user: &User, terms: &TokenTerms) -> Result<NewToken> {
    let name = text::required("name", &terms.name, text::NAME_LIMIT)?;
    if terms.expires.is_some_and(|last| last < Utc::now().date_naive()) {
        return Err(Error::field("expires", "This day is already over."));
    }
    let project = match &terms.project {
        Some(key) => Some(Access::check(app, &app.pool, user, key).await?.project_id()),
        None => None,
    };
    let token = format!("cb_{}", secrets::generate());
    let id = sqlx::query_scalar!(
        "INSERT INTO tokens (hash, user_id, name, only_project, only_import, last_day) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id",
        secrets::hash(&token),
        user.id,
        name,
        project,
        terms.import_only,
        terms.expires
    )
    .fetch_one(&app.pool)
    .await?;
    Ok(NewToken { id, token })
}

pub async fn list(app: &App, user: &User) -> Result<Vec<Token>> {
    let tokens = sqlx::query_as!(
        Token,
        r#"SELECT id, name, (SELECT key FROM projects WHERE id = only_project) AS project, only_import AS import_only,
                  last_day AS expires, coalesce(last_day < $2, false) AS "expired!", created_at
           FROM tokens WHERE user_id = $1 ORDER BY id"#,
        user.id,
        Utc::now().date_naive()
    );
    Ok(tokens.fetch_all(&app.pool).await?)
}

pub async fn revoke(app: &App, user: &User, id: i32) -> Result<()> {
    let revoked =
        sqlx::query_scalar!("DELETE FROM tokens WHERE user_id = $1 AND id = $2 RETURNING id", user.id, id);
    revoked
        .fetch_optional(&app.pool)
        .await?
        .map(drop)
        .ok_or_else(|| Error::NotFound(format!("You have no token {id}.")))
}

/// Whoever has sent a valid token.
pub struct Bearer {
    pub user: User,
    only_project: Option<String>,
    /// The token's id, if it is only for importing.
    pub only_import: Option<i32>,
}

impl From<User> for Bearer {
    /// One who is signed in has no limits but their roles.
    fn from(user: User) -> Self {
        Self { user, only_project: None, only_import: None }
    }
}

impl Bearer {
    pub async fn check(app: &App, token: &str) -> Result<Self> {
        let found = sqlx::query!(
            "SELECT users.id, email, users.name, admin, (SELECT key FROM projects WHERE id = only_project) AS only_project, tokens.id AS token, only_import, last_day
             FROM users JOIN tokens ON user_id = users.id WHERE hash = $1",
            secrets::hash(token.trim())
        )
        .fetch_optional(&app.pool)
        .await?
        .ok_or(Error::Unauthenticated("This API token is unknown, or has been revoked."))?;
        if found.last_day.is_some_and(|last| last < Utc::now().date_naive()) {
            return Err(Error::Unauthenticated(
                "This API token has expired. Make a new one on your account's page.",
            ));
        }
        let user = User { id: found.id, email: found.email, name: found.name, admin: found.admin, unread: 0 };
        Ok(Self {
            user,
            only_project: found.only_project,
            only_import: found.only_import.then_some(found.token),
        })
    }

    pub fn reaches(&self, project: &str) -> bool {
        self.only_project.as_deref().is_none_or(|only| text::same(only, project))
    }
}

/// The user of an API call. A limited token is refused every call that it was not made for.
pub async fn user(app: &App, parts: &mut Parts) -> Result<User> {
    let sent =
        parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((_, token)) = sent.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        return Err(Error::Unauthenticated("Send an API token in the header `Authorization: Bearer TOKEN`."));
    };
    let bearer = Bearer::check(app, token).await?;
    if let Some(only) = &bearer.only_project {
        let named = RawPathParams::from_request_parts(parts, app).await;
        if !named.iter().flatten().any(|(name, key)| name == "project" && bearer.reaches(key)) {
            return Err(Error::Forbidden(format!("This token is limited to the project {only}.")));
        }
    }
    let route = parts.extensions.get::<MatchedPath>();
    let call = route.and_then(|route| route.as_str().strip_prefix("/api/v1/projects/{project}"));
    if bearer.only_import.is_some()
        && !call.is_some_and(|call| IMPORT_CALLS.contains(&(parts.method.as_str(), call)))
    {
        return Err(Error::Forbidden("This token can only import reports and ask a plan's gate.".into()));
    }
    Ok(bearer.user)
}
