//! How long deliveries wait, and how many are kept.

use sqlx::PgPool;

use crate::error::Result;

/// How many finished deliveries a webhook keeps.
pub const LOG_LENGTH: i64 = 500;
/// Longer than all the attempts take. A receiver that hangs gets through deliveries more slowly than they come.
const LIFETIME_HOURS: i32 = 48;

/// Gives up the deliveries that have waited too long.
pub async fn expire(pool: &PgPool) -> Result<()> {
    let webhooks = sqlx::query_scalar!(
        "WITH expired AS (
             UPDATE deliveries SET state = 'failed', cause = concat_ws(' ', $2::text, cause)
             WHERE state = 'pending' AND created_at < now() - make_interval(hours => $1) RETURNING id, webhook_id
         ), dropped AS (DELETE FROM jobs WHERE kind = 'deliver' AND subject IN (SELECT id FROM expired))
         SELECT DISTINCT webhook_id FROM expired",
        LIFETIME_HOURS,
        format!("It was given up after {LIFETIME_HOURS} hours.")
    );
    for webhook in webhooks.fetch_all(pool).await? {
        trim(pool, webhook, None).await?;
    }
    Ok(())
}

/// `spared` has just been tried, and stays however old it is.
pub(super) async fn trim(pool: &PgPool, webhook: i64, spared: Option<i64>) -> Result<()> {
    sqlx::query!(
        "DELETE FROM deliveries WHERE id IN (
             SELECT id FROM deliveries WHERE webhook_id = $1 AND state <> 'pending' ORDER BY id = $2 DESC, id DESC OFFSET $3)",
        webhook,
        spared,
        LOG_LENGTH
    ).execute(pool).await?;
    Ok(())
}
