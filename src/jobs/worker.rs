//! Takes jobs that are due, and runs them. Any number of servers can do so on one database.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use anyhow::anyhow;
use chrono::{DateTime, Utc};
use futures_util::FutureExt;
use tokio::sync::oneshot;
use tokio::task::{Id, JoinHandle, JoinSet};
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::{Job, Next, Task};
use crate::app::App;
use crate::error::Result;
use crate::webhooks;

const AT_ONCE: usize = 16;
const TICK: Duration = Duration::from_secs(1);
/// Renewed at every tick, so it runs out only if its server has died.
const LEASE: Duration = Duration::from_secs(60);
const GRACE_PERIOD: Duration = Duration::from_secs(3);
const LONGEST_WAIT_AFTER_FAULT: Duration = Duration::from_secs(600);

pub struct Worker {
    stop: oneshot::Sender<()>,
    working: JoinHandle<()>,
}

impl Worker {
    pub fn start(app: App) -> Self {
        let (stop, stopped) = oneshot::channel();
        let mut shift = Shift { app, holder: rand::random(), tasks: JoinSet::new(), held: HashMap::new() };
        let working = tokio::spawn(async move {
            tokio::select! { () = shift.work() => {}, _ = stopped => {} }
            shift.end().await;
        });
        Self { stop, working }
    }

    /// Gives running jobs a moment to finish, and hands the rest back.
    pub async fn stop(self) {
        let _ = self.stop.send(());
        let _ = timeout(2 * GRACE_PERIOD, self.working).await;
    }
}

struct Shift {
    app: App,
    holder: i64,
    tasks: JoinSet<()>,
    /// The queue and the subject of each running job.
    held: HashMap<Id, (String, i64)>,
}

impl Shift {
    async fn work(&mut self) {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                            _ = ticks.tick() => {
                                log(self.renew().await);
                                log(webhooks::retention::expire(&self.app.pool).await);
            log(webhooks::events::dispatch(&self.app).await);
                            }
                            Some(ended) = self.tasks.join_next_with_id() => {
                                self.held.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
                            }
                        }
            log(self.fill().await);
        }
    }

    async fn renew(&self) -> Result<()> {
        if self.held.is_empty() {
            return Ok(());
        }
        let (queues, subjects): (Vec<_>, Vec<_>) = self.held.values().cloned().unzip();
        sqlx::query!(
            "UPDATE jobs SET leased_until = now() + make_interval(secs => $2)
             WHERE holder = $1 AND (queue, subject) IN (SELECT * FROM unnest($3::text[], $4::bigint[]))",
            self.holder,
            LEASE.as_secs_f64(),
            &queues,
            &subjects
        )
        .execute(&self.app.pool)
        .await?;
        Ok(())
    }

    /// Takes no second job of a queue, so that one slow receiver cannot hold up the others.
    async fn fill(&mut self) -> Result<()> {
        while self.held.len() < AT_ONCE {
            let busy: Vec<String> = self.held.values().map(|(queue, _)| queue.clone()).collect();
            let taken = sqlx::query!(
                r#"UPDATE jobs SET holder = $1, leased_until = now() + make_interval(secs => $2), attempts = attempts + 1
                   WHERE (kind, subject) = (
                       SELECT kind, subject FROM jobs
                       WHERE run_at <= now() AND (leased_until IS NULL OR leased_until < now()) AND queue <> ALL($3)
                       ORDER BY run_at, subject LIMIT 1 FOR UPDATE SKIP LOCKED
                   ) RETURNING project_id, kind AS "kind: Task", subject, attempts, queue, run_at"#,
                self.holder,
                LEASE.as_secs_f64(),
                &busy
            );
            let Some(row) = taken.fetch_optional(&self.app.pool).await? else { break };
            let job = Job {
                project_id: row.project_id,
                kind: row.kind,
                subject: row.subject,
                attempts: row.attempts,
            };
            let task = self.tasks.spawn(perform(self.app.clone(), self.holder, job, row.run_at).map(log));
            self.held.insert(task.id(), (row.queue, row.subject));
        }
        Ok(())
    }

    async fn end(mut self) {
        let _ = timeout(GRACE_PERIOD, async { while self.tasks.join_next().await.is_some() {} }).await;
        self.tasks.shutdown().await;
        let released = sqlx::query!(
            "UPDATE jobs SET holder = NULL, leased_until = NULL, attempts = greatest(attempts - 1, 0) WHERE holder = $1",
            self.holder
        );
        log(released.execute(&self.app.pool).await.map(drop).map_err(Into::into));
    }
}

async fn perform(app: App, holder: i64, job: Job, due: DateTime<Utc>) -> Result<()> {
    let outcome = AssertUnwindSafe(job.run(&app)).catch_unwind().await;
    let next = outcome.unwrap_or_else(|_| Err(anyhow!("it panicked").into())).unwrap_or_else(|error| {
        tracing::error!("The job {:?} {} failed: {error:#}", job.kind, job.subject);
        Next::Retry(job.back_off().min(LONGEST_WAIT_AFTER_FAULT))
    });
    let (wait, attempts) = match next {
        Next::Done => (None, 0),
        Next::Repeat(wait) => (Some(wait), 0),
        Next::Retry(wait) => (Some(wait), job.attempts),
    };
    // If its time has changed, it was queued again while it ran, and that stands.
    sqlx::query!(
        "WITH done AS (DELETE FROM jobs WHERE (kind, subject, holder) = ($1, $2, $3) AND run_at = $4 AND $5::float8 IS NULL)
         UPDATE jobs SET holder = NULL, leased_until = NULL,
             attempts = CASE WHEN run_at = $4 THEN $6 ELSE attempts END,
             run_at = CASE WHEN run_at = $4 THEN now() + make_interval(secs => $5) ELSE run_at END
         WHERE (kind, subject, holder) = ($1, $2, $3) AND (run_at <> $4 OR $5 IS NOT NULL)",
        job.kind as Task,
        job.subject,
        holder,
        due,
        wait.map(|wait| wait.as_secs_f64()),
        attempts
    )
    .execute(&app.pool)
    .await?;
    Ok(())
}

fn log(outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::error!("The job queue: {error:#}");
    }
}
