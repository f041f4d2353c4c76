//! Signing and rejecting. Both take the password again, and only a page leads here: a token cannot sign.

use serde::Deserialize;

use crate::accounts::{self, User};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::{inbox, text};

#[derive(Deserialize)]
pub struct Answer {
    #[serde(default)]
    pub reviews: Vec<i32>,
    pub approves: bool,
    /// What a signature means.
    #[serde(default)]
    pub meaning: String,
    /// Why it is rejected.
    #[serde(default)]
    pub reason: String,
    pub password: String,
}

/// Answers all these reviews, or none.
pub async fn answer(access: &Access, answer: Answer) -> Result<()> {
    access.require(Role::Manager)?;
    let (field, words) =
        if answer.approves { ("meaning", &answer.meaning) } else { ("reason", &answer.reason) };
    let (project, user, meaning) =
        (access.project_id(), access.user(), text::required(field, words, text::TITLE_LIMIT)?);
    if accounts::passwords::verify(access.app(), &user.email, answer.password).await?.is_none() {
        return Err(Error::field("password", "This is not your password."));
    }
    let mut change = Change::begin(access, Role::Manager).await?;
    let reviews = super::load(change.db(), project, &answer.reviews).await?;
    let Some(first) = reviews.first() else { return Err(Error::Invalid("Tick what to sign.".into())) };
    for review in &reviews {
        if !review.awaits(user.id) {
            return Err(Error::Conflict(format!(
                "Revision {} of {} is not waiting for your answer. Reload the page.",
                review.revision, review.key
            )));
        }
        if answer.approves {
            refuse_author(&mut change, review.item_id, review.revision, user).await?;
        }
        change.cover(serde_json::to_vec(&(review.id, &review.hash, answer.approves, &meaning))?);
    }
    sqlx::query!(
        "WITH signed AS (
             UPDATE signatures SET change = $4, approves = $5, name = $6, role = $7, meaning = $8
             WHERE project_id = $1 AND review_id = ANY($2) AND user_id = $3
         )
         UPDATE reviews SET rejected_since = CASE WHEN NOT $5 THEN $4::bigint END, approved_since = CASE WHEN $5 AND NOT EXISTS (
             SELECT FROM signatures WHERE project_id = $1 AND review_id = reviews.id AND user_id <> $3 AND change IS NULL
         ) THEN $4::bigint END WHERE project_id = $1 AND id = ANY($2)",
        project,
        &answer.reviews,
        user.id,
        change.number(),
        answer.approves,
        user.name,
        access.role().to_string(),
        meaning
    )
    .execute(change.db())
    .await?;
    let (action, verb) =
        if answer.approves { ("review.sign", "Signed") } else { ("review.reject", "Rejected") };
    let submitters = reviews.iter().map(|review| (review.submitter, review.item_id)).collect::<Vec<_>>();
    inbox::tell(&mut change, &submitters, &text::fold(verb)).await?;
    let signed: Vec<String> = reviews
        .iter()
        .map(|review| format!("revision {} of {} ({})", review.revision, review.key, review.hash))
        .collect();
    let entry = Entry::new(action, format!("{verb} {}: {meaning}", signed.join(", ")));
    change.commit(Entry { item: (reviews.len() == 1).then_some(first.item_id), ..entry }).await
}

/// Where the project asks for it, an approver must not have saved any revision since the last approved one.
pub async fn refuse_author(change: &mut Change<'_>, item: i32, revision: i32, approver: &User) -> Result<()> {
    if !change.graph().await?.settings().authors_cannot_approve {
        return Ok(());
    }
    let written = sqlx::query_scalar!(
        "SELECT key FROM revisions JOIN changes ON (changes.project_id, changes.number) = ($1, change)
         JOIN items ON (items.project_id, items.id) = ($1, $2)
         WHERE revisions.project_id = $1 AND revisions.item_id = $2 AND user_id = $4 AND revisions.number <= $3 AND revisions.number > (
             SELECT coalesce(max(revision), 0) FROM reviews WHERE project_id = $1 AND item_id = $2 AND revision < $3 AND approved_since IS NOT NULL
         ) LIMIT 1",
        change.project_id(),
        item,
        revision,
        approver.id
    );
    match written.fetch_optional(change.db()).await? {
        Some(key) => Err(Error::field(
            "approvers",
            format!("{} is an author of {key}, and in this project authors cannot approve.", approver.name),
        )),
        None => Ok(()),
    }
}
