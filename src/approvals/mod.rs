//! Approvals. A review freezes one revision's document, and named approvers sign its hash.

pub mod api;
pub mod pages;
mod sign;
mod submit;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

pub use submit::{Submission, submit};

use crate::documents::Document;
use crate::documents::model::{Block, Cell, Style};
use crate::error::{Error, Result};
use crate::items::Kind;
use crate::projects::Access;
use crate::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = ApprovalState)]
pub enum State {
    #[default]
    Draft,
    InReview,
    Approved,
    Rejected,
    /// It was approved, and so has a later review been.
    Superseded,
    /// Before all had signed, the item was edited or put up again.
    Lapsed,
}

#[derive(Serialize, ToSchema)]
pub struct Review {
    pub id: i32,
    pub key: String,
    pub kind: Kind,
    pub title: String,
    pub revision: i32,
    pub state: State,
    /// The SHA-256 of the frozen document, to which the signatures bind.
    pub hash: String,
    pub submitted_by: String,
    pub submitted_at: DateTime<Utc>,
    pub signatures: Vec<Signature>,
    /// The hashes of the evidence bundles that have been made of it.
    pub bundles: Vec<String>,
    #[serde(skip)]
    pub item_id: i32,
    /// The change that put it up.
    #[serde(skip)]
    pub change: i64,
}

/// A named approver. The rest is empty until they have answered.
#[derive(Serialize, ToSchema)]
pub struct Signature {
    pub name: String,
    pub approves: Option<bool>,
    pub role: Option<String>,
    /// What the signature means, or the reason for a rejection.
    pub meaning: Option<String>,
    pub time: Option<DateTime<Utc>>,
    #[serde(skip)]
    pub user_id: i32,
    #[serde(skip)]
    pub change: Option<i64>,
    #[serde(skip)]
    review_id: i32,
}

impl Signature {
    pub fn answer(&self) -> &'static str {
        self.approves.map_or("awaited", |approves| if approves { "signed" } else { "rejected" })
    }
}

impl Review {
    pub fn awaits(&self, user: i32) -> bool {
        self.state == State::InReview
            && self
                .signatures
                .iter()
                .any(|signature| signature.user_id == user && signature.approves.is_none())
    }

    /// What every rendering of its document shows of it.
    pub fn blocks(&self) -> Vec<Block> {
        let rows = self.signatures.iter().map(|signature| {
            [
                Cell::plain(&signature.name),
                Cell::optional(signature.role.as_deref().map(text::label)),
                Cell::new(Style::Status, signature.answer()),
                Cell::optional(signature.meaning.as_ref()),
                signature.time.map_or(Cell::plain(""), Cell::time),
            ]
        });
        let table = Block::table("Signatures", &["Name", "Role", "Answer", "Meaning", "Time"], rows);
        table
            .into_iter()
            .chain([Block::sentence(format!("They bind to the content with the SHA-256 {}.", self.hash))])
            .collect()
    }
}

/// The reviews with these ids, newest first.
async fn load(db: &mut PgConnection, project: i32, ids: &[i32]) -> Result<Vec<Review>> {
    let rows = sqlx::query!(
        r#"SELECT review.id, review.item_id, key, kind AS "kind: Kind", document->>'title' AS "title!", review.revision, review.change,
                  encode(review.hash, 'hex') AS "hash!", users.name, time,
                  array(SELECT hash FROM bundles WHERE project_id = $1 AND review_id = review.id ORDER BY bundles.change) AS "bundles!",
                  approved_since IS NOT NULL AS "approved!", rejected_since IS NOT NULL AS "rejected!",
                  review.revision <> items.revision OR archived OR later.reviews > 0 AS "overtaken!", later.approved > 0 AS "succeeded!"
           FROM reviews review JOIN items ON (items.project_id, items.id) = ($1, item_id)
           JOIN changes ON (changes.project_id, number) = ($1, change) JOIN users ON users.id = user_id,
           LATERAL (SELECT count(*) AS reviews, count(approved_since) AS approved FROM reviews
                    WHERE project_id = $1 AND item_id = review.item_id AND id > review.id) later
           WHERE review.project_id = $1 AND review.id = ANY($2) ORDER BY review.id DESC"#,
        project,
        ids
    )
    .fetch_all(&mut *db)
    .await?;
    let mut signatures = sqlx::query_as!(
        Signature,
        r#"SELECT review_id, user_id, change, coalesce(signatures.name, users.name) AS "name!", approves, role, meaning,
                  (SELECT time FROM changes WHERE project_id = $1 AND number = change) AS time
           FROM signatures JOIN users ON users.id = user_id WHERE project_id = $1 AND review_id = ANY($2) ORDER BY change, user_id"#,
        project,
        ids
    )
    .fetch_all(db)
    .await?;
    let reviews = rows.into_iter().map(|row| Review {
        state: match (row.approved, row.rejected) {
            (true, _) if row.succeeded => State::Superseded,
            (true, _) => State::Approved,
            (_, true) => State::Rejected,
            _ if row.overtaken => State::Lapsed,
            _ => State::InReview,
        },
        signatures: signatures.extract_if(.., |signature| signature.review_id == row.id).collect(),
        id: row.id,
        key: row.key,
        kind: row.kind,
        title: row.title,
        revision: row.revision,
        hash: row.hash,
        bundles: row.bundles,
        submitted_by: row.name,
        submitted_at: row.time,
        item_id: row.item_id,
        change: row.change,
    });
    Ok(reviews.collect())
}

/// An item's reviews, newest first.
pub async fn of_item(access: &Access, item: i32) -> Result<Vec<Review>> {
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let ids =
        sqlx::query_scalar!("SELECT id FROM reviews WHERE project_id = $1 AND item_id = $2", project, item)
            .fetch_all(&mut *db)
            .await?;
    load(db, project, &ids).await
}

/// The reviews that wait for this user's answer.
pub async fn waiting(access: &Access) -> Result<Vec<Review>> {
    let (project, user, db) = (access.project_id(), access.user().id, &mut *access.connection().await?);
    let ids = sqlx::query_scalar!(
        "SELECT review_id FROM signatures WHERE project_id = $1 AND user_id = $2 AND change IS NULL",
        project,
        user
    );
    let ids = ids.fetch_all(&mut *db).await?;
    Ok(load(db, project, &ids).await?.into_iter().filter(|review| review.awaits(user)).collect())
}

/// The bytes that a review's hash covers.
pub async fn frozen_bytes(access: &Access, review: &Review) -> Result<String> {
    let stored = sqlx::query_scalar!(
        r#"SELECT document::text AS "document!" FROM reviews WHERE project_id = $1 AND id = $2"#,
        access.project_id(),
        review.id
    );
    stored
        .fetch_optional(access.pool())
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no review {}.", review.id)))
}

/// The document as it was put up, with its state and signatures as they are now.
pub async fn frozen(access: &Access, review: &Review) -> Result<Document> {
    let mut document: Document = serde_json::from_str(&frozen_bytes(access, review).await?)?;
    document.state = review.state;
    let approvals =
        document.sections.iter().position(|section| section.field.as_deref() == Some("approvals"));
    if let Some(section) = document.sections.get_mut(approvals.unwrap_or(0)) {
        section.blocks.extend(review.blocks());
    }
    Ok(document)
}

/// Whether a revision of an item had been approved as of a change.
pub async fn was_approved(access: &Access, item: i32, revision: i32, change: i64) -> Result<bool> {
    let found = sqlx::query_scalar!(
        "SELECT id FROM reviews WHERE project_id = $1 AND item_id = $2 AND revision = $3 AND approved_since <= $4 LIMIT 1",
        access.project_id(),
        item,
        revision,
        change
    );
    Ok(found.fetch_optional(access.pool()).await?.is_some())
}
