//! Backups and project archives: one format, written from one snapshot. docs/backups.md describes it.

pub mod api;
pub mod backup;
pub mod commands;
mod export;
mod import;
mod load;
pub mod pages;
mod reader;
mod scope;
mod tables;
mod writer;

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use crate::database::MIGRATOR;
use crate::error::{Error, Result};

const FORMAT: u32 = 1;
const MANIFEST: &str = "manifest.json";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Backup,
    Project,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// The last migration that its tables have been through.
    schema: i64,
    release: String,
    kind: Kind,
    created_at: DateTime<Utc>,
    tables: BTreeMap<String, Contents>,
    /// How many entries there are under `files/`.
    files: usize,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    columns: Vec<String>,
    size: u64,
    sha256: String,
    /// The last id that was given out, which may be that of a row that is gone.
    last_id: Option<i64>,
}

fn newest_schema() -> i64 {
    MIGRATOR.iter().map(|migration| migration.version).max().unwrap_or_default()
}

fn table_entry(name: &str) -> String {
    format!("tables/{name}.tsv")
}

fn file_entry(project: i32, hash: &[u8]) -> String {
    format!("files/{project}/{}", hex::encode(hash))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("The archive is damaged, and nothing was stored: {cause}."))
}

/// Runs a request's work on a thread that may block on files, one at a time. It goes on to its end
/// even if the client leaves.
async fn aside<T: Send + 'static>(work: impl AsyncFnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    static TURN: Semaphore = Semaphore::const_new(1);
    let (turn, runtime) = (TURN.acquire().await?, tokio::runtime::Handle::current());
    tokio::task::spawn_blocking(move || {
        let _turn = turn;
        runtime.block_on(work())
    })
    .await?
}
