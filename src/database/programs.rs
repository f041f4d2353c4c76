//! Finds PostgreSQL's programs on this machine.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};

const OLDEST_VERSION: u32 = 14;

/// Where packages put a version's programs: a folder, and the start of the version's folder in it.
const PACKAGED: [(&str, &str); 6] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/usr/libexec", "postgresql"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/home/linuxbrew/.linuxbrew/opt", "postgresql"),
];

/// The folder with `initdb` and `pg_ctl` of the `wanted` major version, or else of the newest.
pub fn find(wanted: Option<u32>) -> Result<PathBuf> {
    let usable = candidates().filter_map(|folder| Some((version(&folder)?, folder)));
    let fitting =
        usable.filter(|(found, _)| wanted.map_or(*found >= OLDEST_VERSION, |wanted| wanted == *found));
    fitting.max_by_key(|(version, _)| *version).map(|(_, folder)| folder).ok_or_else(|| match wanted {
        Some(version) => anyhow!(
            "the data folder was made by PostgreSQL {version}, which is not installed; install that version"
        ),
        None => anyhow!(
            "PostgreSQL {OLDEST_VERSION} or later is not installed. Run `{}`, or give --database-url",
            install_command()
        ),
    })
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    let on_path: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let configured = output(Command::new("pg_config").arg("--bindir")).map(PathBuf::from);
    let packaged = PACKAGED.into_iter().flat_map(|(parent, start)| {
        let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(start))
            .map(|entry| entry.path().join("bin"))
    });
    on_path.into_iter().chain(configured).chain(packaged)
}

fn version(folder: &Path) -> Option<u32> {
    if !folder.join("initdb").is_file() {
        return None;
    }
    // It prints "pg_ctl (PostgreSQL) 15.18", and perhaps the packager's name.
    let printed = output(Command::new(folder.join("pg_ctl")).arg("--version"))?;
    printed.split(' ').nth(2)?.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn install_command() -> &'static str {
    let by_tool = [
        ("/usr/bin/apt-get", "sudo apt-get install postgresql"),
        ("/usr/bin/dnf", "sudo dnf install postgresql-server postgresql-contrib"),
        ("/usr/bin/pacman", "sudo pacman -S postgresql"),
        ("/sbin/apk", "sudo apk add postgresql postgresql-contrib"),
    ];
    by_tool
        .into_iter()
        .find(|(tool, _)| Path::new(tool).exists())
        .map_or("brew install postgresql@17", |(_, command)| command)
}
