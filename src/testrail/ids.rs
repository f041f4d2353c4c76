//! What TestRail's clients know by a number.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Caller;
use crate::error::{Error, Result};
use crate::projects::{Access, Role};

pub trait Numbered: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

pub async fn add<T: Numbered>(access: &Access, content: &T) -> Result<i64> {
    access.require(Role::Tester)?;
    let id = sqlx::query_scalar!(
        "INSERT INTO testrail_ids (project_id, kind, content) VALUES ($1, $2, $3) RETURNING id",
        access.project_id(),
        T::KIND,
        storable(content)?
    );
    Ok(id.fetch_one(access.pool()).await?)
}

pub async fn replace<T: Numbered>(access: &Access, id: i64, content: &T) -> Result<()> {
    access.require(Role::Tester)?;
    sqlx::query!(
        "UPDATE testrail_ids SET content = $3 WHERE project_id = $1 AND id = $2",
        access.project_id(),
        id,
        storable(content)?
    )
    .execute(access.pool())
    .await?;
    Ok(())
}

fn storable(content: &impl Serialize) -> Result<serde_json::Value> {
    match serde_json::to_string(content)?.replace(r"\\", "").contains(r"\u0000") {
        true => Err(Error::Invalid("Text cannot hold the character NUL.".into())),
        false => Ok(serde_json::to_value(content)?),
    }
}

/// With the caller's access to the project that it is in.
pub async fn get<T: Numbered>(caller: &Caller, id: i64) -> Result<(Access, T)> {
    let missing = || Error::NotFound(format!("This token reaches no {} {id}.", T::KIND));
    let found =
        sqlx::query!("SELECT project_id, content FROM testrail_ids WHERE id = $1 AND kind = $2", id, T::KIND);
    let found = found.fetch_optional(&caller.app.pool).await?.ok_or_else(missing)?;
    Ok((
        caller.project(found.project_id.into()).await.map_err(|_| missing())?,
        serde_json::from_value(found.content)?,
    ))
}

/// These, or all.
pub async fn list<T: Numbered>(access: &Access, only: Option<&[i64]>) -> Result<Vec<(i64, T)>> {
    let rows = sqlx::query!(
        r#"SELECT id AS "id!", content AS "content!" FROM testrail_ids WHERE project_id = $1 AND kind = $2 AND $3::bigint[] IS NULL
           UNION ALL SELECT id, content FROM testrail_ids WHERE project_id = $1 AND kind = $2 AND id = ANY($3) ORDER BY 1"#,
        access.project_id(),
        T::KIND,
        only
    );
    rows.fetch_all(access.pool())
        .await?
        .into_iter()
        .map(|row| Ok((row.id, serde_json::from_value(row.content)?)))
        .collect()
}

/// The newest that holds these fields.
pub async fn newest<T: Numbered>(access: &Access, fields: serde_json::Value) -> Result<Option<i64>> {
    let id = sqlx::query_scalar!(
        "SELECT id FROM testrail_ids WHERE project_id = $1 AND kind = $2 AND content @> $3 ORDER BY id DESC LIMIT 1",
        access.project_id(),
        T::KIND,
        fields
    );
    Ok(id.fetch_optional(access.pool()).await?)
}

pub async fn forget<T: Numbered>(access: &Access, ids: &[i64]) -> Result<()> {
    access.require(Role::Tester)?;
    sqlx::query!(
        "DELETE FROM testrail_ids WHERE project_id = $1 AND kind = $2 AND id = ANY($3)",
        access.project_id(),
        T::KIND,
        ids
    )
    .execute(access.pool())
    .await?;
    Ok(())
}
