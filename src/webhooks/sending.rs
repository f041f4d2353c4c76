//! Makes, signs and posts one delivery, after the Standard Webhooks specification.

use std::time::Duration;

use anyhow::Context;
use base64::prelude::*;
use chrono::{DateTime, Utc};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::StatusCode;
use serde_json::{Value, json};
use sha2::Sha256;

use super::deliveries::State;
use super::retention;
use crate::app::App;
use crate::changes::Instant;
use crate::error::Result;
use crate::items::{Item, store};
use crate::jobs::{Job, Next};

const MOST_ATTEMPTS: i32 = 10;
const MOST_ITEMS: i64 = 100;
const ANSWER_LIMIT: usize = 4_096;

pub(super) struct Message {
    id: i64,
    project_id: i32,
    project: String,
    webhook_id: i64,
    change: Option<i64>,
    message_id: String,
    created_at: DateTime<Utc>,
    state: State,
    paused: bool,
    url: String,
    secret: Vec<u8>,
}

pub async fn run(app: &App, job: &Job) -> Result<Next> {
    let message = Message::load(app, job.project_id, job.subject).await?;
    // The end of a pause queues it again.
    let Some(message) = message.filter(|message| message.state == State::Pending && !message.paused) else {
        return Ok(Next::Done);
    };
    let on_failure = if job.attempts < MOST_ATTEMPTS { State::Pending } else { State::Failed };
    Ok(match message.attempt(app, on_failure).await? {
        (State::Pending, asked) => Next::Retry(job.back_off().max(asked)),
        _ => Next::Done,
    })
}

fn signature(secret: &[u8], id: &str, timestamp: i64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
    let tag = mac.chain_update(format!("{id}.{timestamp}.{body}")).finalize();
    format!("v1,{}", BASE64_STANDARD.encode(tag.into_bytes()))
}

impl Message {
    pub async fn load(app: &App, project: i32, id: i64) -> Result<Option<Self>> {
        let message = sqlx::query_as!(
            Self,
            r#"SELECT deliveries.id, deliveries.project_id, key AS project, webhook_id, change, message_id, created_at,
                      state AS "state: State", paused, url, secret
               FROM deliveries JOIN webhooks ON webhooks.id = webhook_id JOIN projects ON projects.id = $1
               WHERE deliveries.project_id = $1 AND deliveries.id = $2"#,
            project,
            id
        );
        Ok(message.fetch_optional(&app.pool).await?)
    }

    /// It is made anew for each attempt, so that no copy of a name outlasts its erasure.
    async fn payload(&self, app: &App) -> Result<Value> {
        let home = format!("{}/p/{}", app.url, self.project);
        let Some(number) = self.change else {
            let data = json!({"project": self.project, "summary": "A test of this webhook", "url": home, "items": []});
            return Ok(
                json!({"type": "webhook.test", "timestamp": Instant(self.created_at).to_string(), "data": data}),
            );
        };
        let db = &mut *app.pool.acquire().await?;
        let change = sqlx::query!(
            r#"SELECT action, time, author.name AS author, concat_ws(' ', summary, person.name) AS summary, nullif(reason, '') AS reason, item_id,
                      ARRAY(SELECT touched FROM items_of(changes) touched WHERE touched IS NOT NULL
                            GROUP BY touched ORDER BY touched = item_id DESC, touched LIMIT $3) AS "items!"
               FROM changes JOIN users author ON author.id = user_id LEFT JOIN users person ON person.id = person_id
               WHERE project_id = $1 AND number = $2"#,
            self.project_id,
            number,
            MOST_ITEMS
        );
        let change = change.fetch_one(&mut *db).await?;
        let items = store::load_as_of(self.project_id, db, &change.items, number).await?;
        let link = |item: &Item| format!("{home}{}", item.path());
        let describe = |item: &Item| {
            let field = |name| Some(item.content.text(name)).filter(|value| !value.is_empty());
            json!({
                "kind": item.kind, "key": item.key, "title": item.title(), "revision": item.revision,
                "status": field("status"), "severity": field("severity"), "url": link(item),
            })
        };
        let chief = items.first().filter(|item| Some(item.id) == change.item_id);
        let data = json!({
            "project": self.project, "change": number, "author": change.author, "summary": change.summary, "reason": change.reason,
            "url": chief.map_or(format!("{home}/changes?cursor={}", number + 1), link),
            "items": items.iter().map(describe).collect::<Vec<_>>(),
        });
        Ok(json!({"type": change.action, "timestamp": Instant(change.time).to_string(), "data": data}))
    }

    /// Tries once more, outside the schedule. A failure leaves any retries that are due in place.
    pub async fn attempt_now(&self, app: &App) -> Result<()> {
        self.attempt(app, State::Pending).await.map(drop)
    }

    /// Posts it and logs that. Returns how it ended, and how long the receiver asks to be left alone.
    async fn attempt(&self, app: &App, on_failure: State) -> Result<(State, Duration)> {
        let (body, now) = (self.payload(app).await?.to_string(), Utc::now().timestamp());
        let headers = [
            ("webhook-id", self.message_id.clone()),
            ("webhook-timestamp", now.to_string()),
            ("webhook-signature", signature(&self.secret, &self.message_id, now, &body)),
        ];
        let url = self.url.parse().context("a webhook's stored address")?;
        let outcome = app.outbound.send(url, &headers, Some(body), ANSWER_LIMIT).await;
        let (state, cause) = match &outcome {
            Ok(answer) if answer.status.is_success() => (State::Delivered, None),
            Ok(answer) => (
                if answer.status == StatusCode::GONE { State::Failed } else { on_failure },
                Some(answer.refusal("The receiver", &String::from_utf8_lossy(&answer.body))),
            ),
            Err(silence) => (on_failure, Some(silence.cause.clone())),
        };
        let answer = outcome.ok();
        // What has once arrived stays delivered, and what has been given up does not wait again.
        sqlx::query!(
            "UPDATE deliveries SET state = CASE WHEN state = 'delivered' OR $2 = 'pending' THEN state ELSE $2 END,
                 status = $3, cause = $4, attempts = attempts + 1, tried_at = now() WHERE id = $1",
            self.id,
            state as State,
            answer.as_ref().map(|answer| i32::from(answer.status.as_u16())),
            cause
        ).execute(&app.pool).await?;
        retention::trim(&app.pool, self.webhook_id, Some(self.id)).await?;
        Ok((state, answer.and_then(|answer| answer.retry_after()).unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_of_standard_webhooks_is_signed_alike() {
        let secret = BASE64_STANDARD.decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        assert_eq!(
            signature(&secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, r#"{"test": 2432232314}"#),
            "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
        );
    }
}
