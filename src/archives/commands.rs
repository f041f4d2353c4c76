//! Archives as files, for the command line.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};

use super::export::export;
use super::import::import;
use crate::accounts::{self, Admin};
use crate::app::App;
use crate::projects::Access;

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// Write a project, with its history, signatures and attachments, to an archive
    Export { key: String, file: PathBuf },
    /// Add the project in an archive, managed by the first administrator
    Import {
        file: PathBuf,
        /// The project's key here [default: the one that it had]
        #[arg(long, env = "CASEBOOK_KEY")]
        key: Option<String>,
    },
}

impl ProjectCommand {
    pub async fn run(self, app: &App) -> Result<String> {
        let user = accounts::first_administrator(app).await?;
        match self {
            Self::Export { key, file } => {
                let access = Access::check(app, &app.pool, &user, &key).await?;
                save(&file, async |file, progress| export(&access, file, progress).await).await
            }
            Self::Import { file, key } => {
                let access = import(app, &Admin::check(&user)?, open(&file)?, key, &progress()?).await?;
                Ok(format!("{}{}", app.url, access.path("")))
            }
        }
    }
}

/// It shows only on a terminal.
pub(super) fn progress() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {bytes} ({bytes_per_sec}) {msg}")?;
    Ok(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
}

pub(super) fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The file is its owner's alone, and takes its name only once it is whole and on the disk.
pub(super) async fn save(
    path: &Path,
    write: impl AsyncFnOnce(&mut File, &ProgressBar) -> crate::error::Result<()>,
) -> Result<String> {
    let failed = || format!("cannot write {}", path.display());
    let is_free = path.symlink_metadata().map_or(true, |found| found.is_file());
    ensure!(is_free, "{}: it is not a plain file", failed());
    let whole_path = std::path::absolute(path).with_context(failed)?;
    let folder = whole_path.parent().with_context(failed)?;
    let mut partial = tempfile::Builder::new()
        .prefix(".casebook-")
        .suffix(".partial")
        .tempfile_in(folder)
        .with_context(failed)?;
    write(partial.as_file_mut(), &progress()?).await.with_context(failed)?;
    partial.as_file().sync_all().with_context(failed)?;
    let size = partial.persist(path).with_context(failed)?.metadata()?.len();
    File::open(folder).and_then(|folder| folder.sync_all()).with_context(failed)?;
    Ok(format!("Wrote {} ({}).", path.display(), HumanBytes(size)))
}
