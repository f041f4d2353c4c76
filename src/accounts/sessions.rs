//! A browser's sign-in.

use axum::http::{HeaderMap, header};
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};

use super::{User, secrets};
use crate::app::App;
use crate::error::{Error, Result};

const COOKIE: &str = "casebook";
const DAYS: i32 = 30;

pub async fn start(app: &App, user: &User, headers: &HeaderMap) -> Result<CookieJar> {
    let secret = secrets::generate();
    sqlx::query!(
        "WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
         INSERT INTO sessions VALUES ($1, $2, now() + make_interval(days => $3))",
        secrets::hash(&secret),
        user.id,
        DAYS
    )
    .execute(&app.pool)
    .await?;
    // The origin shows HTTPS behind a proxy even where nobody has set the public URL.
    let origin = headers.get(header::ORIGIN).and_then(|origin| origin.to_str().ok()).unwrap_or_default();
    let secure = app.url.starts_with("https:") || origin.starts_with("https:");
    let cookie =
        Cookie::build((COOKIE, secret)).path("/").http_only(true).same_site(SameSite::Lax).secure(secure);
    Ok(CookieJar::new().add(cookie.permanent()))
}

pub async fn end(app: &App, jar: CookieJar) -> Result<CookieJar> {
    sqlx::query!("DELETE FROM sessions WHERE hash = $1", hash_in(&jar)).execute(&app.pool).await?;
    Ok(jar.remove(Cookie::build(COOKIE).path("/")))
}

pub async fn user(app: &App, headers: &HeaderMap) -> Result<User> {
    sqlx::query_as!(
        User,
        r#"SELECT id, email, name, admin, (SELECT count(*) FROM notifications WHERE user_id = users.id AND NOT read) AS "unread!"
           FROM users JOIN sessions ON user_id = id WHERE hash = $1 AND expires_at > now()"#,
        hash_in(&CookieJar::from_headers(headers))
    )
    .fetch_optional(&app.pool)
    .await?
    .ok_or(Error::Unauthenticated("You are signed out. Sign in again in another tab, then send this again."))
}

fn hash_in(jar: &CookieJar) -> Vec<u8> {
    secrets::hash(jar.get(COOKIE).map_or("", |cookie| cookie.value()))
}
