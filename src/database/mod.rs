//! The data folder, and the connection to PostgreSQL.

pub mod cluster;
mod programs;

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::unistd::Uid;
use sqlx::migrate::Migrator;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};

pub static MIGRATOR: Migrator = sqlx::migrate!();

pub async fn connect(options: PgConnectOptions) -> Result<PgPool> {
    let options = options.application_name("casebook").disable_statement_logging();
    let mut first = options.connect().await.context("cannot connect to PostgreSQL")?;
    MIGRATOR.run(&mut first).await.context("cannot bring the database up to date")?;
    first.close().await?;
    let pool = PgPoolOptions::new().max_connections(24).after_connect(|connection, _| {
        Box::pin(async move {
            // Every query here is short. Compiling one costs more than it saves, and a plan that was
            // cached while a table was small stays in use after an import has made it large.
            sqlx::raw_sql("SET jit = off; SET plan_cache_mode = force_custom_plan")
                .execute(connection)
                .await?;
            Ok(())
        })
    });
    Ok(pool.connect_lazy_with(options))
}

/// Makes the data folder if it is missing, and returns its absolute path.
pub fn data_dir(given: Option<PathBuf>) -> Result<PathBuf> {
    let path = match given {
        Some(path) => path,
        None if Uid::effective().is_root() => "/var/lib/casebook".into(),
        None => std::env::home_dir()
            .context("give --data-dir: there is no home folder")?
            .join(".local/share/casebook"),
    };
    let prepare = || {
        fs::create_dir_all(&path)?;
        // PostgreSQL cannot run as root, so others must be able to pass through. All inside is private.
        if Uid::effective().is_root() && fs::read_dir(&path)?.next().is_none() {
            fs::set_permissions(&path, Permissions::from_mode(path.metadata()?.mode() | 0o011))?;
        }
        fs::canonicalize(&path)
    };
    prepare().with_context(|| format!("cannot use the data folder {}", path.display()))
}

/// A folder inside `parent` that only its owner can open.
pub fn private_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    let path = parent.join(name);
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&path);
    made.with_context(|| format!("cannot make {}", path.display()))?;
    Ok(path)
}
