//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use sqlx::PgPool;

use crate::accounts::{self, invitations, tokens};
use crate::app::App;
use crate::archives::backup;
use crate::archives::commands::ProjectCommand;
use crate::database::{self, cluster};
use crate::documents::paper;
use crate::items::Kind;
use crate::outbound::{Allowed, Outbound};
use crate::pipeline::gate::GateCommand;
use crate::pipeline::import::ImportCommand;
use crate::pipeline::items::ItemsCommand;
use crate::{bundles, demo, server};

const DEFAULT_ADDRESS: &str = "127.0.0.1:8290";

/// Self-hosted test management. With no command, it serves.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
struct Options {
    /// Holds attachments and the private database [default: ~/.local/share/casebook, or /var/lib/casebook for root]
    #[arg(long, global = true, env = "CASEBOOK_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Use this PostgreSQL instead of a private one
    #[arg(long, global = true, env = "CASEBOOK_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// The address to serve on
    #[arg(long, global = true, env = "CASEBOOK_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,
    /// The address at which people reach Casebook, for links [default: http://ADDR]
    #[arg(long, global = true, env = "CASEBOOK_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    public_url: Option<String>,
    /// Private hosts that webhooks and trackers may reach: names, addresses or networks, with commas
    #[arg(long, global = true, env = "CASEBOOK_ALLOW_HOSTS", value_name = "HOSTS")]
    allow_hosts: Option<Allowed>,
}

#[derive(Subcommand)]
enum Command {
    /// Migrate the database and serve
    Serve,
    /// Manage users
    #[command(subcommand)]
    User(UserCommand),
    /// Manage API tokens
    #[command(subcommand)]
    Token(TokenCommand),
    /// Add the demonstration project
    Demo,
    /// Write the whole instance, with its attachments, to a file
    Backup { file: PathBuf },
    /// Fill an empty instance from a backup
    Restore { file: PathBuf },
    /// Move a project between instances
    #[command(subcommand)]
    Project(ProjectCommand),
    /// Send test reports to a running server
    Import(Box<ImportCommand>),
    /// Send a file of cases to a running server
    ImportCases(Box<ItemsCommand>),
    /// Send a file of requirements to a running server
    ImportRequirements(Box<ItemsCommand>),
    /// Check a plan's exit criteria on a running server: exits 0 if they are met, 1 if not, 2 if it could not ask
    Gate(Box<GateCommand>),
    /// Check an evidence bundle offline, and print its hash
    Verify { bundle: PathBuf },
    /// Turn a laid-out document into a PDF
    #[command(hide = true)]
    Typeset,
    /// Stop the private database once nothing uses it
    #[command(hide = true)]
    KeepDatabase,
}

#[derive(Subcommand)]
enum UserCommand {
    /// Add a user, and print a one-time link for choosing a password
    Add {
        email: String,
        /// Make the user an administrator
        #[arg(long, env = "CASEBOOK_ADMIN")]
        admin: bool,
    },
    /// Print a one-time link with which a user chooses a new password
    Reset { email: String },
}

#[derive(Subcommand)]
enum TokenCommand {
    /// Print a new API token of a user
    Add {
        email: String,
        #[command(flatten)]
        terms: tokens::TokenTerms,
    },
}

fn public_url(text: &str) -> Result<String, &'static str> {
    match text.trim_end_matches('/').split_once("://") {
        Some(("http" | "https", host)) if !host.is_empty() && !host.contains('/') => Ok(text.to_owned()),
        _ => Err("give a scheme and a host with no path, such as https://casebook.example.com"),
    }
}

impl Cli {
    pub fn run(self) -> ExitCode {
        let outcome = match &self.command {
            Some(Command::Gate(gate)) => return gate.run(),
            Some(Command::Import(import)) => import.run(),
            Some(Command::ImportCases(import)) => import.run(Kind::Case),
            Some(Command::ImportRequirements(import)) => import.run(Kind::Requirement),
            Some(Command::Verify { bundle }) => bundles::verify::run(bundle),
            Some(Command::Typeset) => paper::pdf::typeset(),
            _ => self.run_on_database(),
        };
        outcome
            .inspect_err(|error| eprintln!("casebook: {error:#}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
    }

    fn run_on_database(self) -> Result<()> {
        let Self { command, options } = self;
        let data_dir = database::data_dir(options.data_dir.clone())?;
        if let Some(Command::KeepDatabase) = command {
            return cluster::keep(&data_dir);
        }
        let (connection, _cluster) = match &options.database_url {
            Some(url) => (url.parse().context("the database URL cannot be read")?, None),
            None => {
                let cluster = cluster::Cluster::open(&data_dir, &std::env::current_exe()?)?;
                (cluster.connection(), Some(cluster))
            }
        };
        tokio::runtime::Runtime::new()?.block_on(async {
            let pool = database::connect(connection).await?;
            let outbound = Outbound::new(options.allow_hosts.unwrap_or_default());
            let outcome = match command.unwrap_or(Command::Serve) {
                Command::Serve => {
                    server::serve(pool.clone(), &data_dir, options.listen, options.public_url, outbound).await
                }
                command => {
                    let url = link_base(&pool, options.public_url).await?;
                    administer(&App::new(pool.clone(), &data_dir, &url, outbound)?, command).await
                }
            };
            // A request that outlived the server's grace period may still hold a connection.
            let _ = tokio::time::timeout(std::time::Duration::from_secs(2), pool.close()).await;
            outcome
        })
    }
}

async fn link_base(pool: &PgPool, given: Option<String>) -> Result<String> {
    let last_served = sqlx::query_scalar!("SELECT url FROM instance").fetch_optional(pool).await?;
    Ok(given.or(last_served).unwrap_or_else(|| format!("http://{DEFAULT_ADDRESS}")))
}

async fn administer(app: &App, command: Command) -> Result<()> {
    let output = match command {
        Command::User(UserCommand::Add { email, admin }) => {
            invitations::add_user(app, &email, admin).await?.link
        }
        Command::User(UserCommand::Reset { email }) => {
            invitations::renew(app, &accounts::by_email(app, &email).await?).await?.link
        }
        Command::Token(TokenCommand::Add { email, terms }) => {
            tokens::add(app, &accounts::by_email(app, &email).await?, &terms).await?.token
        }
        Command::Backup { file } => backup::take(app, &file).await?,
        Command::Restore { file } => backup::restore(app, &file).await?,
        Command::Project(command) => command.run(app).await?,
        Command::Demo => {
            let owner = accounts::first_administrator(app).await?;
            format!("{}/p/{}", app.url, demo::load(app, &owner).await?)
        }
        Command::Serve
        | Command::Gate(_)
        | Command::Import(_)
        | Command::ImportCases(_)
        | Command::ImportRequirements(_)
        | Command::Verify { .. }
        | Command::Typeset
        | Command::KeepDatabase => {
            unreachable!("handled by `run`")
        }
    };
    println!("{output}");
    Ok(())
}
