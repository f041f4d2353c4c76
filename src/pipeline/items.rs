//! `casebook import-cases` and `casebook import-requirements`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use reqwest::Method;
use serde_json::Value;

use super::client::Server;
use crate::items::Kind;

#[derive(Args)]
pub struct ItemsCommand {
    file: PathBuf,
    #[command(flatten)]
    server: Server,
    /// Only say what would happen
    #[arg(long, env = "CASEBOOK_DRY_RUN")]
    dry_run: bool,
    /// The role of a spreadsheet's column, such as 'Check=title'
    #[arg(long, env = "CASEBOOK_COLUMN", value_name = "HEADER=ROLE")]
    column: Vec<String>,
    /// Use those roles in later imports too
    #[arg(long, env = "CASEBOOK_REMEMBER")]
    remember: bool,
    /// Archive what an earlier version of the file held, and this one does not
    #[arg(long, env = "CASEBOOK_ARCHIVE_MISSING")]
    archive_missing: bool,
    /// Whose value stands where both the file and a person have changed a field [default: the person's, with a warning]
    #[arg(long, env = "CASEBOOK_CONFLICTS", value_parser = ["file", "casebook"])]
    conflicts: Option<String>,
    /// The first import of the file of which this is a version, or 0 for a new file [default: judged by its content]
    #[arg(long, env = "CASEBOOK_VERSION_OF", value_name = "ID")]
    version_of: Option<String>,
    /// Print the server's answer as JSON
    #[arg(long, env = "CASEBOOK_JSON")]
    json: bool,
}

impl ItemsCommand {
    pub fn run(&self, kind: Kind) -> Result<()> {
        let content =
            std::fs::read(&self.file).with_context(|| format!("cannot read {}", self.file.display()))?;
        let texts = [
            ("filename", self.file.file_name().and_then(|name| name.to_str())),
            ("conflicts", self.conflicts.as_deref()),
            ("version_of", self.version_of.as_deref()),
        ];
        let flags = [
            ("dry_run", self.dry_run),
            ("remember", self.remember),
            ("archive_missing", self.archive_missing),
        ];
        let columns: Vec<_> = self.column.iter().map(|pair| ("column", pair)).collect();
        let done: Value =
            self.server.connect()?.call(Method::POST, &[kind.collection(), "import"], |request| {
                Ok(request.query(&texts).query(&flags).query(&columns).body(content.clone()))
            })?;
        if self.json {
            println!("{done}");
            return Ok(());
        }
        let (list, said) = (
            |name: &str| done[name].as_array().into_iter().flatten(),
            |value: &Value| value.as_str().unwrap_or_default().to_owned(),
        );
        list("columns")
            .filter(|_| self.dry_run)
            .for_each(|column| println!("{} = {}", said(&column["name"]), said(&column["role"])));
        list("warnings").for_each(|warning| eprintln!("Warning: {}", said(warning)));
        let counts = ["created", "updated", "unchanged", "conflicts", "missing", "archived"]
            .map(|name| format!("{name} {}", done[name]));
        let lead = if self.dry_run { "Nothing was stored. It would be" } else { "Done" };
        println!("{lead}: {}.\n{}", counts.join(", "), self.server.page(&kind.path("import")));
        Ok(())
    }
}
