//! Approvals. A review freezes one revision's document, and named approvers sign its hash.

pub mod api;
pub mod pages;
mod sign;
mod submit;

use chrono::{DateTime, Utc};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

pub use submit::{Submission, submit};

use crate::documents::Document;
use crate::documents::model::{Block, Cell, Style};
use crate::error::{Error, Result};
use crate::items::Kind;
use crate::projects::Access;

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
    /// It was approved, and a later review has since been too, or has rejected the same revision.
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
    #[serde(skip)]
    submitter: i32,
    /// The change that put it up.
    #[serde(skip)]
    pub change: i64,
    /// The change that brought its last signature.
    #[serde(skip)]
    pub approved_since: Option<i64>,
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
                Cell::label(signature.role.as_ref()),
                Cell::new(Style::Status, signature.answer()),
                Cell::optional(signature.meaning.as_ref()),
                signature.time.map_or(Cell::plain(""), Cell::time),
            ]
        });
        let table = Block::table("Signatures", &["Name", "Role", "Answer", "Meaning", "Time"], rows);
        table
            .into_iter()
            .chain([Block::sentence(format!(
                "A signature binds to the content with this SHA-256:\n{}",
                self.hash
            ))])
            .collect()
    }
}

/// The reviews with these ids, newest first.
async fn load(db: &mut PgConnection, project: i32, ids: &[i32]) -> Result<Vec<Review>> {
    let rows = sqlx::query!(
        r#"SELECT review.id, review.item_id, key, kind AS "kind: Kind", document->>'title' AS "title!", review.revision, review.change,
                  encode(review.hash, 'hex') AS "hash!", users.name, user_id, time,
                  array(SELECT hash FROM bundles WHERE project_id = $1 AND review_id = review.id ORDER BY bundles.change) AS "bundles!",
                  approved_since, rejected_since IS NOT NULL AS "rejected!",
                  review.revision <> items.revision OR later.reviews > 0 OR EXISTS (
                      SELECT FROM archivals WHERE (project_id, subject, id) = ($1, 'item', review.item_id) AND since > review.change
                  ) AS "overtaken!", later.overruling > 0 AS "succeeded!"
           FROM reviews review JOIN items ON (items.project_id, items.id) = ($1, item_id)
           JOIN changes ON (changes.project_id, number) = ($1, change) JOIN users ON users.id = user_id,
           LATERAL (SELECT count(*) AS reviews, count(*) FILTER (WHERE approved_since IS NOT NULL OR rejected_since IS NOT NULL AND revision = review.revision) AS overruling
                    FROM reviews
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
           FROM signatures JOIN users ON users.id = user_id WHERE project_id = $1 AND review_id = ANY($2) ORDER BY change, users.created_at"#,
        project,
        ids
    )
    .fetch_all(db)
    .await?;
    let reviews = rows.into_iter().map(|row| Review {
        state: match (row.approved_since.is_some(), row.rejected) {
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
        submitter: row.user_id,
        change: row.change,
        approved_since: row.approved_since,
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
    document.add_to_approvals(review.blocks());
    Ok(document)
}

/// The items and revisions that stood approved as of a change: by the last of their reviews to be decided.
pub async fn approved_revisions(access: &Access, change: i64) -> Result<HashSet<(i32, i32)>> {
    let approved = sqlx::query!(
        "SELECT item_id, revision FROM reviews WHERE project_id = $1 AND least(approved_since, rejected_since) <= $2
         GROUP BY item_id, revision HAVING max(approved_since) = max(least(approved_since, rejected_since))",
        access.project_id(),
        change
    );
    Ok(approved.map(|row| (row.item_id, row.revision)).fetch_all(access.pool()).await?.into_iter().collect())
}

/// When any of these items was first approved, if that was by a change.
pub async fn first_approval(access: &Access, items: &[i32], change: i64) -> Result<Option<DateTime<Utc>>> {
    let time = sqlx::query_scalar!(
        "SELECT time FROM changes WHERE project_id = $1 AND number <= $3
           AND number = (SELECT min(approved_since) FROM reviews WHERE project_id = $1 AND item_id = ANY($2))",
        access.project_id(),
        items,
        change
    );
    Ok(time.fetch_optional(access.pool()).await?)
}
