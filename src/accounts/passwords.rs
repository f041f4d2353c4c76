//! Passwords, and the limit on guessing them.

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use sqlx::PgConnection;

use super::{User, secrets};
use crate::app::App;
use crate::error::{Error, Result};
use crate::text;

const LENGTHS: std::ops::RangeInclusive<usize> = 10..=1_000;
const ATTEMPTS: i32 = 10;
const WINDOW_MINUTES: i32 = 15;

pub async fn hash(app: &App, password: String) -> Result<String> {
    if !LENGTHS.contains(&password.chars().count()) {
        return Err(Error::field(
            "password",
            format!("Use from {} to {} characters.", LENGTHS.start(), LENGTHS.end()),
        ));
    }
    app.compute(move || {
        Ok(Argon2::default()
            .hash_password(password.as_bytes())
            .map_err(|error| anyhow!("{error}"))?
            .to_string())
    })
    .await
}

/// Stores a new password, and ends every sign-in and link that came before it.
pub async fn store(db: &mut PgConnection, user: &User, hash: &str) -> Result<()> {
    sqlx::query!(
        "WITH ended AS (DELETE FROM sessions WHERE user_id = $1), used AS (DELETE FROM invitations WHERE user_id = $1),
              forgiven AS (DELETE FROM sign_in_attempts WHERE email_hash = $3)
         UPDATE users SET password_hash = $2 WHERE id = $1",
        user.id,
        hash,
        secrets::hash(&user.email)
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn change(app: &App, user: &User, current: String, new: String) -> Result<()> {
    if verify(app, &user.email, current).await?.is_none() {
        return Err(Error::field("current", "This is not your current password."));
    }
    let hash = hash(app, new).await?;
    store(&mut *app.pool.acquire().await?, user, &hash).await
}

/// The user with this email and password. It takes as long, and is throttled alike, for an unknown email.
pub async fn verify(app: &App, email: &str, password: String) -> Result<Option<User>> {
    let email = text::fold(email);
    count_attempt(app, &email).await?;
    let found = sqlx::query!("SELECT id, name, admin, password_hash FROM users WHERE email = $1", email)
        .fetch_optional(&app.pool)
        .await?;
    let stored = found.as_ref().and_then(|user| user.password_hash.clone());
    let check = move || match stored.as_deref().and_then(|stored| PasswordHash::new(stored).ok()) {
        Some(stored) => Ok(Argon2::default().verify_password(password.as_bytes(), &stored).is_ok()),
        None => Ok(Argon2::default().hash_password(password.as_bytes()).is_ok_and(|_| false)),
    };
    if !app.compute(check).await? {
        return Ok(None);
    }
    sqlx::query!("DELETE FROM sign_in_attempts WHERE email_hash = $1", secrets::hash(&email))
        .execute(&app.pool)
        .await?;
    Ok(found.map(|user| User { id: user.id, email, name: user.name, admin: user.admin, unread: 0 }))
}

/// Counted before the password is checked, so that guesses sent at once cannot all get through.
async fn count_attempt(app: &App, email: &str) -> Result<()> {
    sqlx::query!("DELETE FROM sign_in_attempts WHERE resets_at < now()").execute(&app.pool).await?;
    let attempts = sqlx::query_scalar!(
        "INSERT INTO sign_in_attempts AS counted VALUES ($1, 1, now() + make_interval(mins => $2))
         ON CONFLICT (email_hash) DO UPDATE SET attempts = counted.attempts + 1 RETURNING attempts",
        secrets::hash(email),
        WINDOW_MINUTES
    )
    .fetch_one(&app.pool)
    .await?;
    if attempts > ATTEMPTS {
        return Err(Error::Throttled(format!(
            "Too many wrong passwords for this email. Try again in {WINDOW_MINUTES} minutes."
        )));
    }
    Ok(())
}
