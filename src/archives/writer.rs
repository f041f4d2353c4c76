//! Streams one snapshot of the database, and the files that it names, into a zip.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use anyhow::anyhow;
use futures_util::TryStreamExt;
use indicatif::ProgressBar;
use object_store::ObjectStoreExt;
use sha2::{Digest, Sha256};
use sqlx::PgConnection;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{Contents, FORMAT, Kind, MANIFEST, Manifest, scope, tables};
use crate::app::App;
use crate::attachments;
use crate::error::{Error, Result};

/// Writes one project, or else the whole instance.
pub async fn write(app: &App, project: Option<i32>, file: &mut File, progress: &ProgressBar) -> Result<()> {
    // A purge can take a file that the snapshot still names. The next snapshot no longer names it.
    let mut missed = None;
    loop {
        file.set_len(0)?;
        file.rewind()?;
        progress.reset();
        let writer = Writer { zip: BufWriter::new(ZipWriter::new(BufWriter::new(&mut *file))), progress };
        match writer.snapshot(app, project).await? {
            None => return Ok(file.rewind()?),
            Some(lost) if missed.as_ref() == Some(&lost) => {
                return Err(Error::Conflict(format!(
                    "The file attachments/{lost} is missing from the data folder, or damaged. \
                     Check --data-dir, put the file back, or purge its attachment."
                )));
            }
            lost => missed = lost,
        }
    }
}

struct Writer<'a> {
    /// PostgreSQL sends a row at a time, which is too little to compress quickly.
    zip: BufWriter<ZipWriter<BufWriter<&'a mut File>>>,
    progress: &'a ProgressBar,
}

impl Writer<'_> {
    /// Stops at a file that is not there as it should be, and returns its place.
    async fn snapshot(mut self, app: &App, project: Option<i32>) -> Result<Option<String>> {
        let mut db = app.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY").await?;
        let kind = if project.is_some() { Kind::Project } else { Kind::Backup };
        let (created_at, all) = (chrono::Utc::now(), tables::all(&mut db).await?);
        let mut written = BTreeMap::new();
        for table in scope::held(kind, &all) {
            self.progress.set_message(table.name.clone());
            self.start(&super::table_entry(&table.name), true)?;
            let (size, sha256) = self.rows(&mut db, &scope::rows(&table, project, &all)).await?;
            let last_id = if kind == Kind::Backup { table.last_id(&mut db).await? } else { None };
            written.insert(table.name, Contents { columns: table.columns, size, sha256, last_id });
        }
        let files = attachments::stored_files(&mut db, project).await?;
        db.commit().await?;

        self.progress.set_message("attachments");
        for (project, hash) in &files {
            let location = attachments::location_in(*project, hash);
            let bytes = match app.files.get(&location).await {
                Err(object_store::Error::NotFound { .. }) => return Ok(Some(location.into())),
                found => found?.bytes().await?,
            };
            if Sha256::digest(&bytes)[..] != hash[..] {
                return Ok(Some(location.into()));
            }
            self.start(&super::file_entry(*project, hash), false)?;
            self.put(&bytes)?;
        }
        let (schema, release) = (super::newest_schema(), env!("CARGO_PKG_VERSION").into());
        let manifest = Manifest {
            format: FORMAT,
            schema,
            release,
            kind,
            created_at,
            tables: written,
            files: files.len(),
        };
        self.start(MANIFEST, true)?;
        self.put(&serde_json::to_vec_pretty(&manifest)?)?;
        let zip = self.zip.into_inner().map_err(|error| error.into_error())?;
        zip.finish().map_err(|error| anyhow!(error))?.flush()?;
        Ok(None)
    }

    async fn rows(&mut self, db: &mut PgConnection, query: &str) -> Result<(u64, String)> {
        let mut rows = db.copy_out_raw(&format!("COPY ({query}) TO STDOUT")).await?;
        let (mut size, mut hash) = (0, Sha256::new());
        while let Some(row) = rows.try_next().await? {
            size += row.len() as u64;
            hash.update(&row);
            self.put(&row)?;
        }
        Ok((size, hex::encode(hash.finalize())))
    }

    fn start(&mut self, name: &str, compressed: bool) -> Result<()> {
        let options = match compressed {
            true => SimpleFileOptions::default().compression_level(Some(2)).large_file(true),
            false => SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        };
        self.zip.flush()?;
        Ok(self
            .zip
            .get_mut()
            .start_file(name, options.unix_permissions(0o600))
            .map_err(|error| anyhow!(error))?)
    }

    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.progress.inc(bytes.len() as u64);
        Ok(self.zip.write_all(bytes)?)
    }
}
