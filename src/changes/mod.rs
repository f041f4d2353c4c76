//! Every write to a project is one change. Changes are numbered, chained by hashes, and never altered:
//! they are the audit trail, and the instants at which the past can be viewed.

pub mod api;
mod moment;
pub mod pages;
pub mod trail;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use sqlx::{PgConnection, Postgres, Transaction};
use tokio::sync::OwnedMutexGuard;
use utoipa::IntoParams;

pub use moment::{Instant, Moment};

use crate::error::{Error, Result};
use crate::graph::View;
use crate::projects::{Access, Role};
use crate::text;

/// A write in progress. It holds its project's write lock, and stores nothing unless it is committed.
pub struct Change<'a> {
    transaction: Transaction<'static, Postgres>,
    access: &'a Access,
    /// The project just before this change, and the time at which this change began.
    before: Moment,
    previous_hash: Vec<u8>,
    content: Sha256,
    alters_graph: bool,
    fixes_due: bool,
    /// The items that no earlier review speaks for any more.
    unsettled: Vec<i32>,
    _turn: Option<OwnedMutexGuard<()>>,
}

/// What the audit trail says of a change.
pub struct Entry {
    pub action: &'static str,
    /// Never names a person, so that a name can be erased; `person` does that.
    pub summary: String,
    pub item: Option<i32>,
    pub person: Option<i32>,
    pub why: Why,
}

/// What a person gives as their reason for a change.
#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Why {
    /// Why, for the audit trail and for summary reports.
    pub reason: Option<String>,
}

impl From<Option<String>> for Why {
    fn from(reason: Option<String>) -> Self {
        Self { reason }
    }
}

impl Entry {
    pub fn new(action: &'static str, summary: impl Into<String>) -> Self {
        Self { action, summary: summary.into(), item: None, person: None, why: Why::default() }
    }

    pub fn on(item: i32, action: &'static str, summary: impl Into<String>) -> Self {
        Self { item: Some(item), ..Self::new(action, summary) }
    }
}

impl<'a> Change<'a> {
    pub async fn begin(access: &'a Access, role: Role) -> Result<Self> {
        access.require(role)?;
        Self::in_turn(access, access.app().turn_to_write(access.project_id()).await).await
    }

    /// For a caller that has checked the role, and has taken the turn early so as to read first.
    pub async fn in_turn(access: &'a Access, turn: OwnedMutexGuard<()>) -> Result<Self> {
        Ok(Self { _turn: Some(turn), ..Self::within(access.pool().begin().await?, access).await? })
    }

    pub async fn within(mut transaction: Transaction<'static, Postgres>, access: &'a Access) -> Result<Self> {
        let project = access.project_id();
        sqlx::query!("SELECT id FROM projects WHERE id = $1 FOR NO KEY UPDATE", project)
            .fetch_optional(&mut *transaction)
            .await?
            .ok_or_else(|| Error::NotFound("This project has just been purged.".into()))?;
        let (before, previous_hash) = Moment::latest(&mut transaction, project, i64::MAX).await?;
        Ok(Self {
            transaction,
            access,
            before,
            previous_hash,
            content: Sha256::new(),
            alters_graph: false,
            fixes_due: false,
            unsettled: vec![],
            _turn: None,
        })
    }

    pub fn db(&mut self) -> &mut PgConnection {
        &mut self.transaction
    }

    pub fn access(&self) -> &'a Access {
        self.access
    }

    pub fn project_id(&self) -> i32 {
        self.access.project_id()
    }

    pub fn number(&self) -> i64 {
        self.before.change + 1
    }

    /// When it got the write lock, by the database's clock.
    pub fn began(&self) -> DateTime<Utc> {
        self.before.time
    }

    /// The graph as it stood before this change.
    pub async fn graph(&mut self) -> Result<View> {
        self.access.app().graphs.view(&mut self.transaction, self.access.project_id(), self.before).await
    }

    /// Says that this change stores something that `graph` loads.
    pub fn alters_graph(&mut self) {
        self.alters_graph = true;
    }

    /// Puts stored bytes under this change's hash.
    pub fn cover(&mut self, bytes: impl AsRef<[u8]>) {
        self.content.update(bytes);
    }

    /// Says that fixes are to be judged once this change is committed.
    pub fn makes_fixes_due(&mut self) {
        self.fixes_due = true;
    }

    /// Says that no earlier review speaks for these items any more.
    pub fn unsettles(&mut self, items: impl IntoIterator<Item = i32>) {
        self.unsettled.extend(items);
    }

    pub async fn commit(self, entry: Entry) -> Result<()> {
        let (access, fixes_due) = (self.access, self.fixes_due);
        self.commit_alone(entry).await?;
        // The change is stored whatever comes of this, and the fixes stay due until they are judged.
        if fixes_due && let Err(error) = Box::pin(crate::incidents::fixes::review(access)).await {
            tracing::error!("Fixes could not be judged: {error:?}");
        }
        Ok(())
    }

    /// Stores bookkeeping that is no change to the project, and takes no number.
    pub async fn keep_unrecorded(self) -> Result<()> {
        Ok(self.transaction.commit().await?)
    }

    pub async fn commit_alone(mut self, entry: Entry) -> Result<()> {
        while !self.unsettled.is_empty() {
            let unsettled = std::mem::take(&mut self.unsettled);
            crate::inspections::evidence::lapse(&mut self, &unsettled).await?;
        }
        let (project, number, user) = (self.project_id(), self.number(), self.access.user().id);
        let reason = text::line("reason", &entry.why.reason.unwrap_or_default(), text::TITLE_LIMIT)?;
        // From taking its time until it is visible, the change holds a lock that `Moment::at` waits for.
        let time = sqlx::query_scalar!(
            r#"SELECT greatest(clock_timestamp(), (SELECT max(time) FROM changes WHERE project_id = $1) + interval '1 microsecond') AS "time!"
               FROM pg_advisory_xact_lock($2, $1)"#,
            project,
            moment::COMMIT_LOCK
        )
        .fetch_one(&mut *self.transaction)
        .await?;
        let link = trail::Link {
            number,
            time,
            user_id: user,
            action: entry.action.to_owned(),
            item_id: entry.item,
            person_id: entry.person,
            summary: entry.summary,
            reason,
            content_hash: self.content.finalize().to_vec(),
            hash: vec![],
        };
        sqlx::query!(
            "INSERT INTO changes VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
            project,
            number,
            time,
            user,
            link.action,
            link.item_id,
            link.person_id,
            link.summary,
            link.content_hash,
            link.hash_after(&self.previous_hash),
            self.alters_graph,
            link.reason
        )
        .execute(&mut *self.transaction)
        .await?;
        Ok(self.transaction.commit().await?)
    }
}
