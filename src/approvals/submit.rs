//! Putting items up for approval.

use std::collections::BTreeMap;

use serde::Deserialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::Review;
use crate::accounts::{self, User};
use crate::changes::{Change, Entry};
use crate::documents::{self, Extent, Records};
use crate::error::{Error, Result};
use crate::inbox;
use crate::items::{self, Item};
use crate::projects::{Access, Role};

const ITEM_LIMIT: usize = 1_000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    /// Items of any kind. Each gets a review of its own.
    #[serde(default)]
    pub keys: Vec<String>,
    /// The emails of managers, all of whom must sign.
    #[serde(default)]
    pub approvers: Vec<String>,
}

/// Freezes each item's document, all or none.
pub async fn submit(access: &Access, submission: &Submission) -> Result<Vec<Review>> {
    access.require(Role::Tester)?;
    if !(1..=ITEM_LIMIT).contains(&submission.keys.len()) {
        return Err(Error::field("keys", format!("Choose from 1 to {ITEM_LIMIT} items.")));
    }
    let (project, approvers) = (access.project_id(), approvers(access, &submission.approvers).await?);
    // Other writers wait meanwhile, so that the figures are those of just before the change that puts them up.
    let turn = access.app().turn_to_write(project).await;
    let records = Records::at(access, None).await?.for_good();
    let mut frozen = BTreeMap::new();
    for key in &submission.keys {
        let item = items::get(access, None, key).await?;
        item.require_active()?;
        let document = serde_json::to_string(&documents::compose(&records, &item, Extent::Whole).await?)?;
        frozen.insert(item.id, (item, document));
    }
    let mut change = Change::in_turn(access, turn).await?;
    if change.number() != records.change() + 1 {
        return Err(Error::Conflict(
            "The project changed while the figures were being frozen. Try again.".into(),
        ));
    }
    let mut ids = Vec::new();
    for (item, document) in frozen.values() {
        ids.push(insert(&mut change, item, document, &approvers).await?);
    }
    inbox::tell(
        &mut change,
        &approvers.iter().flat_map(|user| frozen.keys().map(|item| (user.id, *item))).collect::<Vec<_>>(),
        "asks you to approve",
    )
    .await?;
    let keys: Vec<String> =
        frozen.values().map(|(item, _)| format!("revision {} of {}", item.revision, item.key)).collect();
    let entry = Entry::new("review.submit", format!("Put up for approval {}", keys.join(", ")));
    change
        .commit(Entry { item: frozen.keys().next().copied().filter(|_| frozen.len() == 1), ..entry })
        .await?;
    super::load(&mut *access.connection().await?, project, &ids).await
}

async fn approvers(access: &Access, emails: &[String]) -> Result<Vec<User>> {
    let (app, mut approvers) = (access.app(), BTreeMap::new());
    for email in emails {
        let as_member = async {
            Access::check(app, &app.pool, &accounts::by_email(app, email).await?, &access.project().key).await
        };
        match as_member.await {
            Ok(theirs) if theirs.role() == Role::Manager => {
                drop(approvers.insert(theirs.user().id, theirs.user().clone()))
            }
            Err(error @ Error::Internal(_)) => return Err(error),
            _ => {
                return Err(Error::field(
                    "approvers",
                    format!("{} is not a manager of this project.", crate::text::quoted(email)),
                ));
            }
        }
    }
    if approvers.is_empty() {
        Err(Error::field("approvers", "Name at least one approver."))
    } else {
        Ok(approvers.into_values().collect())
    }
}

async fn insert(change: &mut Change<'_>, item: &Item, document: &str, approvers: &[User]) -> Result<i32> {
    for approver in approvers {
        super::sign::refuse_author(change, item.id, item.revision, approver).await?;
    }
    let (hash, users) = (Sha256::digest(document), approvers.iter().map(|user| user.id).collect::<Vec<_>>());
    change.cover(serde_json::to_vec(&(hex::encode(hash), &users))?);
    let id = sqlx::query_scalar!(
        "WITH review AS (
             INSERT INTO reviews (project_id, id, item_id, revision, change, document, hash)
             SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4, $5::text::json, $6 FROM reviews WHERE project_id = $1 RETURNING id
         ), named AS (INSERT INTO signatures (project_id, review_id, user_id) SELECT $1, id, unnest($7::integer[]) FROM review)
         SELECT id FROM review",
        change.project_id(),
        item.id,
        item.revision,
        change.number(),
        document,
        &hash[..],
        &users
    );
    Ok(id.fetch_one(change.db()).await?)
}
