//! A project's archive, in as a new project. People keep their ids, so that no hash changes.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use indicatif::ProgressBar;
use sqlx::{PgConnection, Row};

use super::load::{self, Stage};
use super::reader::{Reader, Source};
use super::tables::{self, run};
use super::{Kind, damaged, scope};
use crate::accounts::Admin;
use crate::app::App;
use crate::changes::{Change, Entry, trail};
use crate::error::{Error, Result};
use crate::projects::{self, Access, NewProject};
use crate::web::upload::File;
use crate::{attachments, items};

pub const SIZE_LIMIT: usize = 4 << 30;

pub async fn uploaded(app: App, admin: Admin, files: Vec<File>, key: Option<String>) -> Result<Access> {
    let Ok([file]) = <[File; 1]>::try_from(files) else {
        return Err(Error::field("file", "Choose one archive."));
    };
    super::aside(async move || import(&app, &admin, file.content, key, &ProgressBar::hidden()).await).await
}

/// With no key, the project keeps the one that it had. The administrator is its only member.
pub async fn import(
    app: &App,
    admin: &Admin,
    source: impl Source + 'static,
    key: Option<String>,
    progress: &ProgressBar,
) -> Result<Access> {
    let mut archive = Reader::open(source, Kind::Project, progress)?;
    store(app, admin, &mut archive, key.filter(|key| !key.trim().is_empty())).await.map_err(load::blame)
}

async fn store(app: &App, admin: &Admin, archive: &mut Reader, key: Option<String>) -> Result<Access> {
    let mut db = app.pool.begin().await?;
    let stage = Stage::build(&mut db, archive).await?;
    let projects =
        run(&mut db, format!("SELECT id, key, name FROM {}.projects LIMIT 2", stage.schema)).await?;
    let [project] = &projects[..] else { return Err(damaged("it must hold exactly one project")) };
    let (old_id, old_key): (i32, String) = (project.try_get(0)?, project.try_get(1)?);
    let new = NewProject { key: key.unwrap_or(old_key.clone()), name: project.try_get(2)? };
    let access = projects::reserve(app, &mut db, admin.user(), new).await?;
    let id = access.project_id();

    add_people(&mut db, &stage).await?;
    for mut table in tables::all(&mut db).await?.into_iter().filter(scope::is_carried) {
        // Ids that count across the instance are given out afresh.
        table.columns.retain(|column| Some(column) != table.identity.as_ref());
        stage
            .transfer(&mut db, &table, &[("project_id", &id.to_string())], &format!("project_id = {old_id}"))
            .await?;
    }
    stage.remove(&mut db).await?;
    let last_hash = check_hashes(&mut db, id).await?;

    let mut change = Change::within(db, &access).await?;
    check_readable(&mut change).await?;
    // Its mirrors stayed behind. Negative ids keep their past apart from any mirror that is made here.
    sqlx::query!(
        "UPDATE mirror_states SET mirror_id = -abs(mirror_id), until = coalesce(until, $2) WHERE project_id = $1",
        id,
        change.number()
    )
    .execute(change.db())
    .await?;
    let files = attachments::stored_files(change.db(), Some(id)).await?;
    load::files(app, archive, &files.into_iter().map(|(_, hash)| (old_id, id, hash)).collect::<Vec<_>>())
        .await?;
    let (old_key, time) =
        (crate::text::quoted(&old_key), archive.manifest.created_at.format("%-d %b %Y, %H:%M UTC"));
    let summary = format!("Imported the archive of {old_key} from {time}, whose trail ends in {last_hash}");
    change.commit(Entry::new("project.import", summary)).await?;
    Ok(access)
}

/// Whoever is new here gets an account with no password and no rights, and no account is altered. An email
/// proves nothing, so one that another account has gets an ending that no address can have.
async fn add_people(db: &mut PgConnection, Stage { schema }: &Stage) -> Result<()> {
    let strangers = format!(
        "SELECT theirs.email FROM {schema}.users theirs JOIN users ours USING (id), concat('.', id, '.invalid') ending
         WHERE NOT theirs.erased AND NOT ours.erased AND replace(theirs.email, ending, '') <> replace(ours.email, ending, '') LIMIT 1"
    );
    if let Some(stranger) = run(db, strangers).await?.first() {
        return Err(Error::Conflict(format!(
            "{} has the same id in the archive as someone else has here, so their records cannot be told apart.",
            stranger.try_get::<&str, _>(0)?
        )));
    }
    let newcomers = format!(
        "INSERT INTO users (id, email, name, admin, erased)
         SELECT id, CASE WHEN email IN (SELECT email FROM users) THEN concat(email, '.', id, '.invalid') ELSE email END, name, false, erased
         FROM {schema}.users ON CONFLICT (id) DO NOTHING"
    );
    run(db, newcomers).await.map(drop)
}

/// Returns the hash in which the trail ends.
async fn check_hashes(db: &mut PgConnection, project: i32) -> Result<String> {
    let chain = trail::check_project(db, project).await?;
    if chain.broken_at.is_some() || chain.changes == 0 {
        return Err(damaged(format!("its audit trail is broken at change {}", chain.changes + 1)));
    }
    let altered = sqlx::query_scalar!(
        "SELECT key FROM items WHERE project_id = $1 AND id IN (
             SELECT item_id FROM revisions WHERE project_id = $1 AND hash <> sha256(convert_to(content::text, 'UTF8'))
             UNION SELECT item_id FROM reviews WHERE project_id = $1 AND hash <> sha256(convert_to(document::text, 'UTF8'))
         ) LIMIT 1",
        project
    );
    match altered.fetch_optional(db).await? {
        Some(key) => {
            Err(damaged(format!("a revision or a signed document of {key} does not match its hash")))
        }
        None => Ok(chain.hash),
    }
}

/// What every page starts from must load. The graph keeps records in arrays, by their ids.
async fn check_readable(change: &mut Change<'_>) -> Result<()> {
    let project = change.project_id();
    for table in ["items", "tests", "environments"] {
        let gaps = format!(
            "SELECT FROM {table} WHERE project_id = {project} HAVING min(id) <> 1 OR max(id) <> count(*)"
        );
        if !run(change.db(), gaps).await?.is_empty() {
            return Err(damaged(format!("its {table} are not numbered in a row from 1")));
        }
    }
    sqlx::query_scalar!(
        r#"SELECT DISTINCT kind AS "kind: items::Kind" FROM items WHERE project_id = $1"#,
        project
    )
    .fetch_all(change.db())
    .await?;
    match AssertUnwindSafe(change.graph()).catch_unwind().await {
        Ok(graph) => graph.map(drop).map_err(|error| damaged(format!("its records cannot be read: {error}"))),
        Err(_) => Err(damaged("its records contradict each other")),
    }
}
