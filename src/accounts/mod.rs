//! People, and the ways in which they prove who they are.

pub mod api;
pub mod erase;
pub mod invitations;
pub mod pages;
pub mod passwords;
pub mod secrets;
mod sessions;
pub mod tokens;

use axum::extract::{FromRequestParts, OriginalUri};
use axum::http::request::Parts;
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::App;
use crate::error::{Error, Result};
use crate::text;

#[derive(Clone, Serialize, ToSchema)]
pub struct User {
    #[serde(skip)]
    pub id: i32,
    pub email: String,
    pub name: String,
    pub admin: bool,
    /// How many notifications wait, if a page is being read.
    #[serde(skip)]
    pub unread: i64,
}

/// The API takes only tokens, and pages take only the sign-in cookie.
impl FromRequestParts<App> for User {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let uri = parts.extensions.get::<OriginalUri>().map_or(&parts.uri, |original| &original.0);
        if uri.path().starts_with("/api/") {
            tokens::user(app, parts).await
        } else {
            sessions::user(app, &parts.headers).await
        }
    }
}

/// A user who has been checked to be an administrator.
pub struct Admin(User);

impl Admin {
    pub fn check(user: &User) -> Result<Self> {
        if user.admin {
            Ok(Self(user.clone()))
        } else {
            Err(Error::Forbidden("Only an administrator can do this.".into()))
        }
    }

    pub fn user(&self) -> &User {
        &self.0
    }
}

impl FromRequestParts<App> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Self::check(&User::from_request_parts(parts, app).await?)
    }
}

#[derive(Serialize, ToSchema)]
pub struct Account {
    pub email: String,
    pub name: String,
    pub admin: bool,
    /// Whether the user has chosen a password.
    pub joined: bool,
}

pub async fn list(app: &App, _: &Admin) -> Result<Vec<Account>> {
    let accounts = sqlx::query_as!(
        Account,
        r#"SELECT email, name, admin, password_hash IS NOT NULL AS "joined!" FROM users WHERE NOT erased ORDER BY email"#
    );
    Ok(accounts.fetch_all(&app.pool).await?)
}

pub async fn by_email(app: &App, email: &str) -> Result<User> {
    sqlx::query_as!(
        User,
        r#"SELECT id, email, name, admin, 0::bigint AS "unread!" FROM users WHERE email = $1 AND NOT erased"#,
        text::fold(email)
    )
    .fetch_optional(&app.pool)
    .await?
    .ok_or_else(|| {
        Error::NotFound(format!(
            "No account has the email {}. An administrator can invite it.",
            text::quoted(email)
        ))
    })
}

pub async fn first_administrator(app: &App) -> Result<User> {
    sqlx::query_as!(
        User,
        r#"SELECT id, email, name, admin, 0::bigint AS "unread!" FROM users WHERE admin ORDER BY created_at LIMIT 1"#
    )
    .fetch_optional(&app.pool)
    .await?
    .ok_or_else(|| {
        Error::NotFound(
            "There is no administrator yet. Add one with `casebook user add EMAIL --admin`.".into(),
        )
    })
}

pub async fn rename(app: &App, user: &User, name: &str) -> Result<User> {
    let name = text::required("name", name, text::NAME_LIMIT)?;
    sqlx::query!("UPDATE users SET name = $2 WHERE id = $1", user.id, name).execute(&app.pool).await?;
    Ok(User { name, ..user.clone() })
}

fn checked_email(email: &str) -> Result<String> {
    let email = text::fold(&text::required("email", email, 254)?);
    let plain = |part: &str| {
        !part.is_empty()
            && !part.contains(|letter: char| letter.is_whitespace() || "@/?#%\\".contains(letter))
    };
    match email.split_once('@') {
        Some((local, domain)) if plain(local) && plain(domain) => Ok(email),
        _ => Err(Error::field("email", format!("{} is not an email address.", text::quoted(&email)))),
    }
}
