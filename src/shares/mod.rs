//! Links that let someone with no account read one approved summary, as it was signed.

pub mod api;
pub mod pages;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::accounts::{self, secrets};
use crate::app::App;
use crate::approvals::{self, State};
use crate::changes::{Change, Entry};
use crate::documents::Document;
use crate::error::{Error, Result};
use crate::items::{self, Kind};
use crate::projects::{Access, Role};
use crate::text;

const USUAL_DAYS: i64 = 14;
const MOST_DAYS: i64 = 365;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewShare {
    /// Whom it is for, so that you know which link to revoke.
    pub reader: Option<String>,
    /// For how long it works: from 1 to 365, and 14 by default.
    pub days: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct Share {
    pub id: i32,
    pub review: i32,
    pub reader: String,
    pub expires_at: DateTime<Utc>,
    /// It is told once, when the link is made. Only its hash is stored.
    pub url: Option<String>,
}

pub async fn create(access: &Access, key: &str, new: NewShare) -> Result<Share> {
    access.require(Role::Manager)?;
    let (item, days) = (items::get(access, Some(Kind::Summary), key).await?, new.days.unwrap_or(USUAL_DAYS));
    item.require_active()?;
    if !(1..=MOST_DAYS).contains(&days) {
        return Err(Error::field("days", format!("Give a number from 1 to {MOST_DAYS}.")));
    }
    let reader = text::name("reader", new.reader.as_deref())?.unwrap_or_default();
    let review =
        approvals::of_item(access, item.id).await?.into_iter().find(|review| review.state == State::Approved);
    let review = review
        .ok_or_else(|| Error::Conflict(format!("{} is not approved, so it cannot be shared.", item.key)))?;
    let (mut change, secret) = (Change::begin(access, Role::Manager).await?, secrets::generate());
    let expires_at = change.began() + TimeDelta::days(days);
    let id = sqlx::query_scalar!(
        "INSERT INTO shares SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4, $5, $6 FROM shares WHERE project_id = $1 RETURNING id",
        access.project_id(),
        review.id,
        secrets::hash(&secret),
        reader,
        expires_at,
        change.number()
    );
    let id = id.fetch_one(change.db()).await?;
    let summary = format!(
        "Made link {id} to revision {} of {}, for {}",
        review.revision,
        item.key,
        text::counted(days as usize, "day")
    );
    change.commit(Entry::on(item.id, "share.create", summary)).await?;
    Ok(Share {
        id,
        review: review.id,
        reader,
        expires_at,
        url: Some(format!("{}/shared/{secret}", access.app().url)),
    })
}

/// Those that have neither expired nor been revoked.
pub async fn list(access: &Access, item: i32) -> Result<Vec<Share>> {
    access.require(Role::Manager)?;
    let all = sqlx::query_as!(
        Share,
        "SELECT id, review_id AS review, reader, expires_at, NULL AS url FROM shares WHERE project_id = $1 AND until IS NULL AND expires_at > now()
           AND review_id IN (SELECT id FROM reviews WHERE project_id = $1 AND item_id = $2) ORDER BY id",
        access.project_id(),
        item
    );
    Ok(all.fetch_all(access.pool()).await?)
}

pub async fn revoke(access: &Access, id: i64) -> Result<()> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let item = sqlx::query_scalar!(
        r#"UPDATE shares SET until = $3 WHERE project_id = $1 AND id = $2::bigint AND until IS NULL
           RETURNING (SELECT item_id FROM reviews WHERE project_id = $1 AND id = review_id) AS "item!""#,
        access.project_id(),
        id,
        change.number()
    );
    let item = item
        .fetch_optional(change.db())
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no link {id}.")))?;
    change.commit(Entry::on(item, "share.revoke", format!("Revoked link {id}"))).await
}

/// The document behind a link, with no way on into the project. It is read with the rights of whoever made
/// the link, so the link ends when they stop being a manager.
async fn open(app: &App, secret: &str) -> Result<(Access, Document)> {
    let gone = || {
        Error::NotFound("This link has expired or been revoked. Ask whoever sent it for a new one.".into())
    };
    let found = sqlx::query!(
        "SELECT projects.key, email, review_id, reviews.item_id FROM shares JOIN projects ON projects.id = shares.project_id
         JOIN changes ON (changes.project_id, number) = (shares.project_id, since) JOIN users ON users.id = user_id
         JOIN reviews ON (reviews.project_id, reviews.id) = (shares.project_id, review_id)
         JOIN items ON (items.project_id, items.id) = (shares.project_id, reviews.item_id)
         WHERE shares.hash = $1 AND until IS NULL AND expires_at > now() AND NOT archived AND NOT erased",
        secrets::hash(secret)
    );
    let found = found.fetch_optional(&app.pool).await?.ok_or_else(gone)?;
    let access = match Access::check(
        app,
        &app.pool,
        &accounts::by_email(app, &found.email).await?,
        &found.key,
    )
    .await
    {
        Ok(access) if access.role() == Role::Manager => access,
        Ok(_) | Err(Error::NotFound(_)) => return Err(gone()),
        Err(other) => return Err(other),
    };
    let review = approvals::of_item(&access, found.item_id)
        .await?
        .into_iter()
        .find(|review| review.id == found.review_id);
    let document = approvals::frozen(&access, &review.ok_or_else(gone)?).await?.without_links()?;
    Ok((access, document))
}
