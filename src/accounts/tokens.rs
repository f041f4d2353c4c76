//! API tokens. Each acts as its user, and is shown only once.

use axum::http::{HeaderMap, header};
use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{User, secrets};
use crate::app::App;
use crate::error::{Error, Result};
use crate::text;

#[derive(Serialize, ToSchema)]
pub struct Token {
    pub id: i32,
    pub name: String,
    pub created_at: DateTime<Utc>,
}

#[derive(Serialize, ToSchema)]
pub struct NewToken {
    pub id: i32,
    /// The secret, which cannot be read again.
    pub token: String,
}

pub async fn add(app: &App, user: &User, name: &str) -> Result<NewToken> {
    let name = text::required("name", name, text::NAME_LIMIT)?;
    let token = format!("cb_{}", secrets::generate());
    let id = sqlx::query_scalar!(
        "INSERT INTO tokens (hash, user_id, name) VALUES ($1, $2, $3) RETURNING id",
        secrets::hash(&token),
        user.id,
        name
    )
    .fetch_one(&app.pool)
    .await?;
    Ok(NewToken { id, token })
}

pub async fn list(app: &App, user: &User) -> Result<Vec<Token>> {
    let tokens = sqlx::query_as!(
        Token,
        "SELECT id, name, created_at FROM tokens WHERE user_id = $1 ORDER BY id",
        user.id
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

pub async fn user(app: &App, headers: &HeaderMap) -> Result<User> {
    let sent = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((_, token)) = sent.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        return Err(Error::Unauthenticated("Send an API token in the header `Authorization: Bearer TOKEN`."));
    };
    sqlx::query_as!(
        User,
        r#"SELECT users.id, email, users.name, admin, 0::bigint AS "unread!" FROM users JOIN tokens ON user_id = users.id WHERE hash = $1"#,
        secrets::hash(token.trim())
    )
    .fetch_optional(&app.pool)
    .await?
    .ok_or(Error::Unauthenticated("This API token is unknown, or has been revoked."))
}
