//! The private PostgreSQL in the data folder.
//!
//! Every process that uses it holds a shared lock on one file. Whoever gets that lock exclusively
//! stops PostgreSQL: the last user on its way out or, after a `kill -9`, a keeper process.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use nix::unistd::{Uid, User};
use sqlx::postgres::PgConnectOptions;

use super::{private_folder, programs};

const ROLE: &str = "casebook";
/// A socket's whole path may hold 103 bytes on macOS, and its own name takes 14.
const SOCKET_FOLDER_LIMIT: usize = 85;

/// A running private PostgreSQL, which stops when its last user drops this.
pub struct Cluster {
    server: Server,
    in_use: File,
}

impl Cluster {
    /// Makes and starts the cluster as needed. `casebook` is the program to run as its keeper.
    pub fn open(data_dir: &Path, casebook: &Path) -> Result<Self> {
        let in_use = lock_file(data_dir, "in-use")?;
        in_use.lock_shared()?;
        let starting = lock_file(data_dir, "starting")?;
        starting.lock()?;
        let server = Server::locate(data_dir)?;
        Command::new(casebook)
            .args(["keep-database", "--data-dir"])
            .arg(data_dir)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .context("cannot start the database's keeper")?;
        server.create()?;
        server.start()?;
        Ok(Self { server, in_use })
    }

    pub fn connection(&self) -> PgConnectOptions {
        PgConnectOptions::new_without_pgpass()
            .socket(&self.server.socket_dir)
            .port(5432)
            .ssl_mode(sqlx::postgres::PgSslMode::Disable)
            .username(ROLE)
            .database("postgres")
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.in_use.unlock();
        if self.in_use.try_lock().is_ok() {
            self.server.stop();
        } else {
            // Either others still use it, or the keeper is stopping it and this waits for that.
            let _ = self.in_use.lock_shared();
        }
    }
}

/// The keeper's whole life: waits until nothing uses the cluster, and stops it.
pub fn keep(data_dir: &Path) -> Result<()> {
    let keeping = lock_file(data_dir, "keeper")?;
    if keeping.try_lock().is_err() {
        return Ok(());
    }
    let in_use = lock_file(data_dir, "in-use")?;
    in_use.lock()?;
    // Given up first, so that the next user's keeper finds the post free.
    drop(keeping);
    Server::locate(data_dir)?.stop();
    Ok(())
}

fn lock_file(data_dir: &Path, name: &str) -> Result<File> {
    let path = data_dir.join(format!("{name}.lock"));
    File::options()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(&path)
        .with_context(|| format!("cannot open {}", path.display()))
}

struct Server {
    programs: PathBuf,
    /// Holds the cluster, its log and usually its socket, and belongs to `owner`.
    home: PathBuf,
    socket_dir: PathBuf,
    /// The user and group to run as, when Casebook itself runs as root.
    owner: Option<(u32, u32)>,
}

impl Server {
    fn locate(data_dir: &Path) -> Result<Self> {
        let home = private_folder(data_dir, "postgresql")?;
        let owner = Uid::effective().is_root().then(|| owner_of(&home)).transpose()?;
        let version =
            fs::read_to_string(home.join("data/PG_VERSION")).ok().and_then(|text| text.trim().parse().ok());
        let path = home.to_string_lossy();
        // PostgreSQL reads its socket folders as a list inside a shell command.
        let plain = path.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
        let socket_dir = if plain && path.len() <= SOCKET_FOLDER_LIMIT {
            home.clone()
        } else {
            short_folder(&path, owner)?
        };
        Ok(Self { programs: programs::find(version)?, home, socket_dir, owner })
    }

    fn create(&self) -> Result<()> {
        if self.home.join("data").exists() {
            return Ok(());
        }
        // Made under another name, so that an interrupted first start leaves no half cluster.
        let _ = fs::remove_dir_all(self.home.join("new"));
        let settings = ["--encoding=UTF8", "--no-locale", "--auth-local=trust", "--auth-host=reject"];
        self.run("initdb", &[&["--pgdata=new", "--username", ROLE], &settings[..]].concat())?;
        Ok(fs::rename(self.home.join("new"), self.home.join("data"))?)
    }

    fn start(&self) -> Result<()> {
        if self.run("pg_ctl", &["status", "--pgdata=data"]).is_ok() {
            return Ok(());
        }
        let settings = format!(
            "-c listen_addresses= -c port=5432 -c unix_socket_directories={} -c shared_buffers=256MB \
             -c work_mem=16MB -c random_page_cost=1.1",
            self.socket_dir.display()
        );
        self.run(
            "pg_ctl",
            &["start", "--wait", "--timeout=600", "--pgdata=data", "--log=log", "-o", &settings],
        )
        .with_context(|| format!("see {}", self.home.join("log").display()))
    }

    fn stop(&self) {
        // It fails only if PostgreSQL is not running.
        let _ = self.run("pg_ctl", &["stop", "--wait", "--mode=fast", "--pgdata=data"]);
        if self.socket_dir != self.home {
            let _ = fs::remove_dir(&self.socket_dir);
        }
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Result<()> {
        let mut command = Command::new(self.programs.join(program));
        command.args(arguments).current_dir(&self.home).stdin(Stdio::null()).process_group(0);
        if let Some((user, group)) = self.owner {
            command.uid(user).gid(group);
        }
        let output = command.output().with_context(|| {
            format!(
                "cannot run {program} in {}. Under root, PostgreSQL runs as another user, who must be able \
                 to reach that folder: choose a --data-dir outside root's home",
                self.home.display()
            )
        })?;
        ensure!(
            output.status.success(),
            "{program} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(())
    }
}

/// The folder's owner, after handing it over if it is still root's.
fn owner_of(home: &Path) -> Result<(u32, u32)> {
    let found = home.metadata()?;
    if found.uid() != 0 {
        return Ok((found.uid(), found.gid()));
    }
    let Some(user) = ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?) else {
        bail!("PostgreSQL cannot run as root, and there is no user `postgres` or `nobody`");
    };
    chown(home, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
    Ok((user.uid.as_raw(), user.gid.as_raw()))
}

fn short_folder(home: &str, owner: Option<(u32, u32)>) -> Result<PathBuf> {
    let name = format!("casebook-{:016x}", xxhash_rust::xxh3::xxh3_64(home.as_bytes()));
    let folder = private_folder(Path::new("/tmp"), &name)?;
    let (found, me) = (folder.symlink_metadata()?, Uid::effective().as_raw());
    let ours = found.uid() == me || owner.is_some_and(|(user, _)| user == found.uid());
    ensure!(
        found.is_dir() && ours && found.mode() & 0o077 == 0,
        "{} belongs to someone else",
        folder.display()
    );
    if let Some((user, group)) = owner {
        chown(&folder, Some(user), Some(group))?;
    }
    Ok(folder)
}
