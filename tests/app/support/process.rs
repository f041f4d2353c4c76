//! Runs the real binary.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Output, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_casebook");

/// A data folder, with the options that name it and its database.
pub struct Instance {
    pub folder: TempDir,
    pub options: Vec<String>,
}

impl Instance {
    /// With no URL it has a private PostgreSQL.
    pub fn new(database_url: Option<&str>) -> Self {
        // The HTTP clients that talk to it cannot be built without one.
        #[expect(deprecated, reason = "it is the provider that Casebook uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // As `mktemp -d` makes it. Under root, Casebook has to let PostgreSQL's user through.
        let private = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("casebook-").permissions(private).tempdir().unwrap();
        let mut options = vec![format!("--data-dir={}", folder.path().display())];
        options.extend(database_url.map(|url| format!("--database-url={url}")));
        Self { folder, options }
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        // These tests may themselves run in a CI system.
        let marks = ["CASEBOOK_", "GITHUB_", "GITLAB_", "CI_", "JENKINS_", "TF_BUILD", "CIRCLE", "BUILDKITE"];
        for (name, _) in std::env::vars().filter(|(name, _)| marks.iter().any(|mark| name.starts_with(mark)))
        {
            command.env_remove(name);
        }
        command.args(words).args(&self.options).current_dir(self.folder.path());
        command
    }

    pub fn try_run(&self, words: &[&str]) -> Output {
        self.command(words).output().unwrap()
    }

    /// What a command prints.
    pub fn run(&self, words: &[&str]) -> String {
        let output = self.try_run(words);
        assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn serve(&self) -> Serving {
        let mut child =
            self.command(&["serve", "--listen=127.0.0.1:0"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut set_up_link = None;
        for line in BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap) {
            let link = line.rsplit(' ').next().unwrap().to_owned();
            if line.contains("listening") {
                return Serving { child, url: link, set_up_link };
            }
            set_up_link = Some(link);
        }
        panic!("the server did not start: {:?}", child.wait());
    }
}

pub struct Serving {
    pub child: Child,
    pub url: String,
    pub set_up_link: Option<String>,
}

impl Serving {
    /// Returns whether it exited with success.
    pub fn stop(&mut self, signal: Signal) -> bool {
        if self.child.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
        }
        self.child.wait().unwrap().success()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.stop(Signal::SIGTERM);
    }
}
