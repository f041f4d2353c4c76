//! One-time links with which a person chooses a password.

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use super::{User, checked_email, passwords, secrets};
use crate::app::App;
use crate::error::{Error, Result};
use crate::text;

const DAYS: i32 = 7;

#[derive(Serialize, ToSchema)]
pub struct Invitation {
    pub email: String,
    /// Works once, for seven days.
    pub link: String,
}

#[derive(Deserialize)]
pub struct Acceptance {
    /// Only the set-up link asks for it.
    #[serde(default)]
    pub email: String,
    pub name: String,
    pub password: String,
}

/// A link that makes the administrator, if there is none.
pub async fn set_up_link(app: &App) -> Result<Option<String>> {
    let mut db = app.pool.acquire().await?;
    if has_administrator(&mut db).await? {
        return Ok(None);
    }
    Ok(Some(issue(app, &mut db, None).await?))
}

pub async fn add_user(app: &App, email: &str, admin: bool) -> Result<Invitation> {
    let mut transaction = app.pool.begin().await?;
    let user = insert_user(&mut transaction, email, admin).await?;
    let link = issue(app, &mut transaction, Some(user.id)).await?;
    transaction.commit().await?;
    Ok(Invitation { email: user.email, link })
}

/// A new link for a user who lost theirs, or their password.
pub async fn renew(app: &App, user: &User) -> Result<Invitation> {
    let link = issue(app, &mut *app.pool.acquire().await?, Some(user.id)).await?;
    Ok(Invitation { email: user.email.clone(), link })
}

/// The user whom a link invites, or none for the set-up link.
pub async fn invited(db: &mut PgConnection, secret: &str) -> Result<Option<User>> {
    let spent = || {
        Error::NotFound("This link has been used, or has expired. Ask an administrator for a new one.".into())
    };
    let found = sqlx::query_scalar!(
        "SELECT user_id FROM invitations WHERE hash = $1 AND expires_at > now() FOR UPDATE",
        secrets::hash(secret)
    );
    match found.fetch_optional(&mut *db).await?.ok_or_else(spent)? {
        Some(id) => Ok(Some(
            sqlx::query_as!(
                User,
                r#"SELECT id, email, name, admin, 0::bigint AS "unread!" FROM users WHERE id = $1"#,
                id
            )
            .fetch_one(db)
            .await?,
        )),
        None if has_administrator(db).await? => Err(spent()),
        None => Ok(None),
    }
}

pub async fn accept(app: &App, secret: &str, form: Acceptance) -> Result<User> {
    invited(&mut *app.pool.acquire().await?, secret).await?;
    let name = text::required("name", &form.name, text::NAME_LIMIT)?;
    let hash = passwords::hash(app, form.password).await?;
    let mut transaction = app.pool.begin().await?;
    let user = match invited(&mut transaction, secret).await? {
        Some(user) => user,
        None => insert_user(&mut transaction, &form.email, true).await?,
    };
    sqlx::query!("UPDATE users SET name = $2 WHERE id = $1", user.id, name)
        .execute(&mut *transaction)
        .await?;
    sqlx::query!("DELETE FROM invitations WHERE hash = $1", secrets::hash(secret))
        .execute(&mut *transaction)
        .await?;
    passwords::store(&mut transaction, &user, &hash).await?;
    transaction.commit().await?;
    Ok(user)
}

pub async fn has_administrator(db: &mut PgConnection) -> Result<bool> {
    Ok(sqlx::query_scalar!(r#"SELECT EXISTS (SELECT FROM users WHERE admin) AS "found!""#)
        .fetch_one(db)
        .await?)
}

async fn insert_user(db: &mut PgConnection, email: &str, admin: bool) -> Result<User> {
    let email = checked_email(email)?;
    sqlx::query_as!(
        User,
        r#"INSERT INTO users (email, name, admin) VALUES ($1, split_part($1, '@', 1), $2)
         ON CONFLICT DO NOTHING RETURNING id, email, name, admin, 0::bigint AS "unread!""#,
        email,
        admin
    )
    .fetch_optional(db)
    .await?
    .ok_or_else(|| Error::Conflict(format!("There is already an account for {email}.")))
}

/// Makes a link, and ends any earlier one for the same user.
async fn issue(app: &App, db: &mut PgConnection, user: Option<i32>) -> Result<String> {
    let secret = secrets::generate();
    sqlx::query!(
        "WITH replaced AS (DELETE FROM invitations WHERE user_id IS NOT DISTINCT FROM $2)
         INSERT INTO invitations VALUES ($1, $2, now() + make_interval(days => $3))",
        secrets::hash(&secret),
        user,
        DAYS
    )
    .execute(db)
    .await?;
    Ok(format!("{}/join/{secret}", app.url))
}
