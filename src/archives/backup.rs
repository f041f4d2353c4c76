//! The whole instance, out to a file and back.

use std::path::Path;

use super::load::{self, Stage};
use super::reader::Reader;
use super::{Kind, commands, tables, writer};
use crate::app::App;
use crate::attachments;
use crate::error::{Error, Result};

pub async fn take(app: &App, path: &Path) -> anyhow::Result<String> {
    commands::save(path, async |file, progress| writer::write(app, None, file, progress).await).await
}

pub async fn restore(app: &App, path: &Path) -> anyhow::Result<String> {
    let progress = commands::progress()?;
    let mut archive = Reader::open(commands::open(path)?, Kind::Backup, &progress)?;
    fill(app, &mut archive).await.map_err(load::blame)?;
    Ok(format!("Restored the backup of {}.", archive.manifest.created_at.format("%-d %b %Y, %H:%M UTC")))
}

async fn fill(app: &App, archive: &mut Reader) -> Result<()> {
    let mut db = app.pool.begin().await?;
    tables::run(&mut db, "LOCK TABLE users IN EXCLUSIVE MODE".into()).await?;
    // Users are never deleted. With none there has never been a project, so no server has one in memory.
    if sqlx::query!("SELECT id FROM users LIMIT 1").fetch_optional(&mut *db).await?.is_some() {
        return Err(Error::Conflict(
            "This instance is not empty: it has accounts. Restore into a new data folder or database.".into(),
        ));
    }
    let own_url = sqlx::query_scalar!("SELECT url FROM instance").fetch_optional(&mut *db).await?;
    let all = tables::all(&mut db).await?;
    if archive.manifest.schema == super::newest_schema() {
        load::rows(&mut db, archive).await?;
    } else {
        let stage = Stage::build(&mut db, archive).await?;
        load::clear(&mut db, &all).await?;
        for table in &all {
            stage.transfer(&mut db, table, &[], "true").await?;
            let last_id = archive.manifest.tables.get(&table.name).and_then(|contents| contents.last_id);
            table.count_on_from(&mut db, last_id).await?;
        }
        stage.remove(&mut db).await?;
    }
    sqlx::query!("UPDATE instance SET url = coalesce($1, url)", own_url).execute(&mut *db).await?;
    tables::run(&mut db, all.iter().map(|table| format!("ANALYZE {};", table.name)).collect()).await?;
    let files = attachments::stored_files(&mut db, None).await?;
    let files: Vec<_> = files.into_iter().map(|(project, hash)| (project, project, hash)).collect();
    load::files(app, archive, &files).await?;
    Ok(db.commit().await?)
}
