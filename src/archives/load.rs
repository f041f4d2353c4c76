//! Puts an archive's rows into tables, and its files into the store. Its rows are only ever data for `COPY`.

use std::io::Read;

use object_store::ObjectStoreExt;
use sqlx::PgConnection;

use super::reader::{CHUNK, Reader};
use super::tables::{self, Table, run};
use super::{damaged, scope};
use crate::app::App;
use crate::attachments;
use crate::database::MIGRATOR;
use crate::error::{Error, Result};

/// Replaces the rows of the current schema, which must be at the archive's version.
pub async fn rows(db: &mut PgConnection, archive: &mut Reader) -> Result<()> {
    let tables = scope::held(archive.manifest.kind, &tables::all(db).await?);
    let listed = &archive.manifest.tables;
    let is_listed = |table: &Table| listed.get(&table.name).is_some_and(|its| its.columns == table.columns);
    if listed.len() != tables.len() || tables.is_empty() || !tables.iter().all(is_listed) {
        return Err(damaged(format!("its tables are not those of schema {}", archive.manifest.schema)));
    }
    clear(db, &tables).await?;
    let mut chunk = vec![0; CHUNK];
    for table in &tables {
        archive.progress.set_message(table.name.clone());
        let last_id = archive.manifest.tables[&table.name].last_id;
        let mut entry = archive.entry(&super::table_entry(&table.name))?;
        let mut copy =
            db.copy_in_raw(&format!("COPY {} ({}) FROM STDIN", table.name, table.list(&[]))).await?;
        while let read @ 1.. = entry.read(&mut chunk)? {
            copy.send(&chunk[..read]).await?;
        }
        copy.finish().await?;
        table.count_on_from(db, last_id).await?;
    }
    Ok(())
}

pub async fn clear(db: &mut PgConnection, tables: &[Table]) -> Result<()> {
    let deletions = tables.iter().rev().map(|table| format!("DELETE FROM {};", table.name));
    run(db, deletions.collect()).await.map(drop)
}

/// A schema that holds an archive's rows, as this release has them. Nothing outside its transaction sees it.
pub struct Stage {
    pub schema: String,
}

impl Stage {
    /// Makes the tables that the archive was written from, fills them, and runs the later migrations.
    pub async fn build(db: &mut PgConnection, archive: &mut Reader) -> Result<Self> {
        let (schema, version) = (format!("archive_{:x}", rand::random::<u64>()), archive.manifest.schema);
        run(db, format!("CREATE SCHEMA {schema}; SET LOCAL search_path = {schema}")).await?;
        let (earlier, later): (Vec<_>, _) =
            MIGRATOR.iter().partition(|migration| migration.version <= version);
        for migration in earlier {
            run(db, migration.sql.as_str().into()).await?;
        }
        rows(db, archive).await?;
        for migration in later {
            run(db, migration.sql.as_str().into()).await?;
        }
        run(db, "SET LOCAL search_path TO DEFAULT".into()).await?;
        Ok(Self { schema })
    }

    /// Adds the rows that meet a condition to the real table.
    pub async fn transfer(
        &self,
        db: &mut PgConnection,
        table: &Table,
        replaced: &[(&str, &str)],
        condition: &str,
    ) -> Result<()> {
        let (Table { name, .. }, Self { schema }) = (table, self);
        let (columns, values) = (table.list(&[]), table.list(replaced));
        let statement = format!(
            "INSERT INTO {name} ({columns}) OVERRIDING SYSTEM VALUE SELECT {values} FROM {schema}.{name} WHERE {condition}"
        );
        run(db, statement).await.map(drop)
    }

    pub async fn remove(self, db: &mut PgConnection) -> Result<()> {
        run(db, format!("DROP SCHEMA {} CASCADE", self.schema)).await.map(drop)
    }
}

/// Stores files, each given by its project in the archive, its project here, and its hash: all or none.
pub async fn files(app: &App, archive: &mut Reader, files: &[(i32, i32, Vec<u8>)]) -> Result<()> {
    archive.progress.set_message("attachments");
    for (theirs, _, hash) in files {
        archive.entry(&super::file_entry(*theirs, hash))?;
    }
    let mut stored = vec![];
    let outcome = async {
        for (theirs, ours, hash) in files {
            let (location, mut bytes) = (attachments::location_in(*ours, hash), vec![]);
            let is_new = app.files.head(&location).await.is_err();
            archive.entry(&super::file_entry(*theirs, hash))?.read_to_end(&mut bytes)?;
            app.files.put(&location, bytes.into()).await?;
            stored.extend(is_new.then_some(location));
        }
        Ok(())
    }
    .await;
    if outcome.is_err() {
        for location in &stored {
            let _ = app.files.delete(location).await;
        }
    }
    outcome
}

/// Rows that the database will not take, or that cannot be read back, are the archive's fault.
pub fn blame(error: Error) -> Error {
    const BAD_DATA_CONSTRAINT_OR_LIMIT: [&str; 3] = ["22", "23", "54"];
    let Error::Internal(cause) = &error else { return error };
    match cause.downcast_ref() {
        Some(sqlx::Error::Database(refusal))
            if refusal.code().is_some_and(|code| BAD_DATA_CONSTRAINT_OR_LIMIT.contains(&&code[..2])) =>
        {
            damaged(refusal.message())
        }
        Some(unreadable @ sqlx::Error::ColumnDecode { .. }) => damaged(unreadable),
        _ => error,
    }
}
