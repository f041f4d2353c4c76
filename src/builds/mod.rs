//! Builds: their names, and their order.

pub mod api;
pub mod pages;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::results::Place;
use crate::text;
use crate::web::{Listing, Paging};

#[derive(Clone)]
pub struct Named {
    pub id: i32,
    /// The name that was asked for, as it was first spelled.
    pub name: String,
    /// None until it has a result.
    pub place: Option<Place>,
}

/// The build that had this name as of a change.
pub async fn find(db: &mut PgConnection, project: i32, name: &str, change: i64) -> Result<Option<Named>> {
    let found = sqlx::query!(
        "SELECT id, named.name, place_time, place_batch
         FROM build_names named JOIN builds ON (builds.project_id, id) = ($1, build_id)
         WHERE named.project_id = $1 AND folded_name = $2 AND since <= $3",
        project,
        text::fold(name),
        change
    );
    let found = found.fetch_optional(db).await?;
    Ok(found.map(|row| Named {
        id: row.id,
        name: row.name,
        place: row.place_time.zip(row.place_batch).map(Place::from),
    }))
}

pub async fn get(access: &Access, name: &str) -> Result<Named> {
    let found = find(&mut *access.connection().await?, access.project_id(), name, i64::MAX).await?;
    found.ok_or_else(|| Error::NotFound(format!("There is no build {}.", text::quoted(name))))
}

/// The build with this name, which comes into being if it is new.
pub async fn named(change: &mut Change<'_>, name: &str) -> Result<Named> {
    let (project, number) = (change.project_id(), change.number());
    if let Some(build) = find(change.db(), project, name, number).await? {
        return Ok(build);
    }
    let id = sqlx::query_scalar!(
        "INSERT INTO builds (project_id, id, name) SELECT $1, coalesce(max(id), 0) + 1, $2 FROM builds WHERE project_id = $1 RETURNING id",
        project,
        name
    )
    .fetch_one(change.db())
    .await?;
    insert_name(change, id, name).await?;
    Ok(Named { id, name: name.to_owned(), place: None })
}

async fn insert_name(change: &mut Change<'_>, build: i32, name: &str) -> Result<()> {
    sqlx::query!(
        "INSERT INTO build_names VALUES ($1, $2, $3, $4, $5)",
        change.project_id(),
        text::fold(name),
        name,
        build,
        change.number()
    )
    .execute(change.db())
    .await?;
    Ok(())
}

#[derive(Deserialize)]
pub struct Naming {
    /// A name that the build has already.
    pub build: String,
    /// The name to add, such as `rc1` for a commit hash.
    pub name: String,
}

pub async fn add_name(access: &Access, naming: &Naming) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (project, name) = (access.project_id(), text::required("name", &naming.name, text::NAME_LIMIT)?);
    let build = find(change.db(), project, &naming.build, i64::MAX).await?;
    let build = build.ok_or_else(|| {
        Error::field("build", format!("There is no build {}.", text::quoted(&naming.build)))
    })?;
    match find(change.db(), project, &name, i64::MAX).await? {
        Some(holder) if holder.id == build.id => return Ok(()),
        Some(_) => {
            return Err(Error::Conflict(format!(
                "{} is already the name of another build.",
                text::quoted(&name)
            )));
        }
        None => insert_name(&mut change, build.id, &name).await?,
    }
    change.commit(Entry::new("build.name", format!("Gave the build {} the name {name}", build.name))).await
}

#[derive(Serialize, ToSchema)]
pub struct Build {
    #[serde(skip)]
    pub id: i32,
    /// Its first name.
    pub name: String,
    pub other_names: Vec<String>,
    /// The execution time of its first result, which fixes its place among builds.
    pub first_result_at: Option<DateTime<Utc>>,
    pub runs: i64,
}

/// The most recently named first.
pub async fn list(access: &Access, paging: &Paging) -> Result<Listing<Build>> {
    let (project, words) = (access.project_id(), text::like_patterns(paging.words()));
    let builds = sqlx::query_as!(
        Build,
        r#"SELECT id, name, place_time AS first_result_at,
                  array(SELECT name FROM build_names WHERE project_id = $1 AND build_id = builds.id AND name <> builds.name ORDER BY since) AS "other_names!",
                  (SELECT count(*) FROM runs WHERE project_id = $1 AND build_id = builds.id) AS "runs!"
           FROM builds WHERE project_id = $1 AND id < $2
             AND (cardinality($3::text[]) = 0 OR id IN (SELECT build_id FROM build_names WHERE project_id = $1 AND folded_name LIKE ALL($3)))
           ORDER BY id DESC LIMIT $4"#,
        project,
        paging.after()?.unwrap_or(i32::MAX),
        &words,
        paging.fetch()
    )
    .fetch_all(access.pool())
    .await?;
    let total = sqlx::query_scalar!(
        r#"SELECT count(DISTINCT build_id) AS "total!" FROM build_names WHERE project_id = $1 AND folded_name LIKE ALL($2)"#,
        project,
        &words
    );
    Ok(paging.keyset(builds, total.fetch_one(access.pool()).await?, |build| build.id.to_string()))
}

/// The names that forms offer.
pub async fn recent_names(access: &Access) -> Result<Vec<String>> {
    let names = sqlx::query_scalar!(
        "SELECT name FROM build_names WHERE project_id = $1 ORDER BY build_id DESC LIMIT 100",
        access.project_id()
    );
    Ok(names.fetch_all(access.pool()).await?)
}

/// All the names that the build with this one had as of a change.
pub async fn names(access: &Access, name: &str, change: i64) -> Result<Vec<String>> {
    let names = sqlx::query_scalar!(
        "SELECT name FROM build_names WHERE project_id = $1 AND since <= $3
           AND build_id = (SELECT build_id FROM build_names WHERE project_id = $1 AND folded_name = $2) ORDER BY since",
        access.project_id(),
        text::fold(name),
        change
    );
    Ok(names.fetch_all(access.pool()).await?)
}
