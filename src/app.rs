//! What every request and command shares.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use sqlx::PgPool;
use tokio::sync::{Mutex, OwnedMutexGuard, Semaphore};

use crate::database::private_folder;
use crate::designs::WorkedModels;
use crate::error::Result;
use crate::graph::Graphs;
use crate::incidents::register::Registers;
use crate::insights::PastTallies;
use crate::lists::Verdicts;
use crate::lists::catalog::Catalogs;
use crate::outbound::Outbound;

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub pool: PgPool,
    /// Attachments, by project and content hash.
    pub files: Box<dyn ObjectStore>,
    /// Where large uploads wait, as unnamed files.
    pub spool_dir: PathBuf,
    /// The start of every link that leaves a page, without a final slash.
    pub url: String,
    pub graphs: Graphs,
    pub catalogs: Catalogs,
    pub registers: Registers,
    pub verdicts: Verdicts,
    pub past_tallies: PastTallies,
    pub worked_models: WorkedModels,
    pub outbound: Outbound,
    heavy_work: Arc<Semaphore>,
    calculations: Arc<Semaphore>,
    writers: moka::sync::Cache<i32, Arc<Mutex<()>>>,
}

impl App {
    pub fn new(pool: PgPool, data_dir: &Path, url: &str, outbound: Outbound) -> anyhow::Result<Self> {
        let files =
            LocalFileSystem::new_with_prefix(private_folder(data_dir, "attachments")?)?.with_fsync(true);
        let cores = std::thread::available_parallelism()?.get();
        Ok(Self(Arc::new(Shared {
            pool,
            files: Box::new(files),
            spool_dir: private_folder(data_dir, "uploads")?,
            url: url.trim_end_matches('/').to_owned(),
            outbound,
            graphs: Graphs::default(),
            catalogs: Catalogs::default(),
            registers: Registers::default(),
            past_tallies: PastTallies::new(100_000),
            worked_models: WorkedModels::builder()
                .max_capacity(32)
                .time_to_idle(Duration::from_secs(600))
                .build(),
            calculations: Arc::new(Semaphore::new((cores / 2).max(1))),
            verdicts: moka::sync::Cache::builder().time_to_idle(Duration::from_secs(600)).build(),
            writers: moka::sync::Cache::builder().time_to_idle(Duration::from_secs(3_600)).build(),
            heavy_work: Arc::new(Semaphore::new(cores.max(2))),
        })))
    }

    /// A project's writers queue here, so that they do not each hold a connection while they wait for its lock.
    pub async fn turn_to_write(&self, project: i32) -> OwnedMutexGuard<()> {
        self.writers.get_with(project, Arc::default).lock_owned().await
    }

    /// Runs work that needs much time or memory, one piece per core, away from the request threads.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        in_turn(&self.heavy_work, work).await
    }

    /// The same for models and calculators. They queue apart, on half the cores, so that they hold up nothing else.
    pub async fn calculate<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        in_turn(&self.calculations, work).await
    }
}

async fn in_turn<T: Send + 'static>(
    turns: &Arc<Semaphore>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let permit = turns.clone().acquire_owned().await?;
    tokio::task::spawn_blocking(move || {
        let _permit = permit;
        work()
    })
    .await?
}

impl Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}
