//! All tests share one private PostgreSQL. Each gets a copy of a migrated template database.

use casebook::database::cluster::Cluster;
use casebook::database::{MIGRATOR, data_dir};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Row};

pub struct Database {
    name: String,
    cluster: Cluster,
}

impl Database {
    pub fn new() -> Self {
        let folder =
            data_dir(Some(std::env::temp_dir().join(format!("casebook-tests-{}", nix::unistd::getuid()))))
                .unwrap();
        let cluster = Cluster::open(&folder, super::process::BINARY.as_ref()).unwrap();
        let checksums: Vec<u8> = MIGRATOR.iter().flat_map(|migration| migration.checksum.to_vec()).collect();
        let template = format!("template_{:x}", xxhash_rust::xxh3::xxh3_64(&checksums));
        let lock = std::fs::File::create(folder.join("template.lock")).unwrap();
        lock.lock().unwrap();
        if run(
            cluster.connection(),
            &format!("SELECT datname::text FROM pg_database WHERE datname = '{template}'"),
        )
        .is_empty()
        {
            run(cluster.connection(), "DROP DATABASE IF EXISTS unfinished");
            run(cluster.connection(), "CREATE DATABASE unfinished");
            wait_for(async {
                let mut db = cluster.connection().database("unfinished").connect().await.unwrap();
                MIGRATOR.run(&mut db).await.unwrap();
                db.close().await.unwrap();
            });
            run(cluster.connection(), &format!("ALTER DATABASE unfinished RENAME TO {template}"));
        }
        let name = format!("test_{:x}", rand::random::<u64>());
        run(cluster.connection(), &format!("CREATE DATABASE {name} TEMPLATE {template}"));
        Self { name, cluster }
    }

    pub fn url(&self) -> String {
        self.cluster.connection().database(&self.name).to_url_lossy().into()
    }

    /// Runs SQL, and returns its first column, which must be text.
    pub fn sql(&self, statement: &str) -> Vec<String> {
        run(self.cluster.connection().database(&self.name), statement)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        run(self.cluster.connection(), &format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

fn run(database: PgConnectOptions, statement: &str) -> Vec<String> {
    wait_for(async {
        let mut db = database.connect().await.unwrap();
        let rows = sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(&mut db).await.unwrap();
        db.close().await.unwrap();
        rows.iter().map(|row| row.get(0)).collect()
    })
}

fn wait_for<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}
