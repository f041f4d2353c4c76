//! Work in the background, queued in PostgreSQL. A job runs at least once: after a crash it runs again.

mod worker;

use std::time::Duration;

use sqlx::PgConnection;

pub use worker::Worker;

use crate::app::App;
use crate::error::Result;
use crate::{mirrors, trackers, webhooks};

#[derive(Clone, Copy, Debug, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Task {
    /// Sends a delivery.
    Deliver,
    /// Reads a tracker's linked issues.
    Follow,
    /// Syncs a mirror.
    Mirror,
}

pub struct Job {
    pub project_id: i32,
    pub kind: Task,
    pub subject: i64,
    /// Counting this one, since it was queued or last succeeded.
    pub attempts: i32,
}

/// What becomes of a job that has run.
pub enum Next {
    Done,
    /// It succeeded, and is due again after this long.
    Repeat(Duration),
    /// It failed, and is tried again after this long.
    Retry(Duration),
}

impl Job {
    /// Ten seconds, and three times as long after each further attempt.
    pub fn back_off(&self) -> Duration {
        Duration::from_secs(10 * 3u64.pow(self.attempts.clamp(1, 9) as u32 - 1))
    }

    async fn run(&self, app: &App) -> Result<Next> {
        match self.kind {
            Task::Deliver => webhooks::sending::run(app, self).await,
            Task::Follow => trackers::follow::run(app, self).await,
            Task::Mirror => mirrors::sync::run(app, self).await,
        }
    }
}

/// Makes a task due for each subject, as part of the caller's transaction. One that is running runs again.
pub async fn enqueue(
    db: &mut PgConnection,
    project: i32,
    task: Task,
    subjects: &[i64],
    queue: &str,
    delay: Duration,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO jobs SELECT $1, $2, unnest($3::bigint[]), $4, now() + make_interval(secs => $5)
         ON CONFLICT (kind, subject) DO UPDATE SET run_at = excluded.run_at, attempts = 0",
        project,
        task as Task,
        subjects,
        queue,
        delay.as_secs_f64()
    )
    .execute(db)
    .await?;
    Ok(())
}
