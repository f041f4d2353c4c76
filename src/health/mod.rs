//! The health of automated tests: those that are flaky, slow, or no longer reported.

pub mod api;
mod flaky;
mod missing;
pub mod pages;
mod renames;
mod slow;

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;
use crate::graph::{self, View};
use crate::projects::Access;
use crate::results::{Batch, blocks};

/// These pages look at the newest uploads, up to either limit, so that they cost no more as history grows.
const UPLOADS_READ: i64 = 1_000;
const RESULTS_READ: i64 = 1_000_000;

pub struct Window {
    graph: View,
    /// In the order of execution.
    batches: Vec<Batch>,
}

impl Window {
    pub async fn load(access: &Access) -> Result<Self> {
        let graph = graph::now(access).await?;
        let (project, db) = (access.project_id(), &mut *access.connection().await?);
        let ids = sqlx::query_scalar!(
            r#"SELECT id AS "id!" FROM (
                   SELECT id, sum(size) OVER (ORDER BY id DESC) - size AS newer
                   FROM (SELECT batch_id FROM uploads WHERE project_id = $1 ORDER BY batch_id DESC LIMIT $2) newest,
                        LATERAL (SELECT id, size FROM batches WHERE project_id = $1 AND id = batch_id LIMIT 1) batch
               ) counted WHERE newer < $3"#,
            project,
            UPLOADS_READ,
            RESULTS_READ
        );
        let ids = ids.fetch_all(&mut *db).await?;
        let mut batches = blocks::standing(db, project, &ids, None, graph.moment.change).await?;
        batches.sort_by_key(|batch| batch.stamp.executed);
        Ok(Self { graph, batches })
    }

    /// How many uploads it holds, and since when.
    pub fn extent(&self) -> Option<(usize, DateTime<Utc>)> {
        Some((self.batches.len(), self.batches.first()?.stamp.executed.date_time()))
    }

    fn ids(&self) -> Vec<i32> {
        self.batches.iter().map(|batch| batch.stamp.batch()).collect()
    }
}

#[derive(Serialize, ToSchema)]
pub struct NamedTest {
    pub case: String,
    pub title: String,
    pub variant: Option<String>,
}

impl NamedTest {
    /// None if its case is archived.
    fn of(graph: &View, test: i32) -> Option<Self> {
        let test = graph.test(test).1;
        let (case, variant) =
            (graph.active(test.case)?, Some(test.variant.to_string()).filter(|name| !name.is_empty()));
        Some(Self { case: case.key.into(), title: case.outline.title.to_string(), variant })
    }

    fn searched(&self) -> String {
        format!("{} {} {}", self.case, self.title, self.variant.as_deref().unwrap_or_default())
    }
}
