//! A pipeline's working folder, and the commands that it runs there.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

use super::{Value, World};

pub struct Pipeline<'a> {
    world: &'a World,
    pub folder: TempDir,
    pub variables: Vec<(String, String)>,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl<'a> Pipeline<'a> {
    pub fn new(world: &'a World) -> Self {
        let pipeline = Self { world, folder: tempfile::tempdir().unwrap(), variables: vec![] };
        pipeline.with(&format!(
            "CASEBOOK_URL={} CASEBOOK_TOKEN={} CASEBOOK_PROJECT=p",
            world.site.server.url, world.token
        ))
    }

    /// Sets variables, written as in a shell.
    pub fn with(mut self, variables: &str) -> Self {
        let pairs = variables.split_whitespace().map(|pair| pair.split_once('=').unwrap());
        self.variables.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        self
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Copies a suite in from `tests/producers`.
    pub fn copy(&self, suite: &str) -> &Self {
        for file in std::fs::read_dir(project_path("tests/producers").join(suite))
            .unwrap()
            .map(Result::unwrap)
            .filter(|file| file.path().is_file())
        {
            self.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        self
    }

    /// Runs a tool that `scripts/install test` installs.
    pub fn tool(&self, program: impl AsRef<Path>, words: &[&str]) -> Ran {
        let mut command = Command::new(program.as_ref());
        for (name, _) in
            std::env::vars().filter(|(name, _)| name.starts_with("NEXTEST") || name == "CARGO_TARGET_DIR")
        {
            command.env_remove(name);
        }
        command
            .args(words)
            .envs(self.variables.clone())
            .current_dir(&self.folder)
            .output()
            .expect("`scripts/install test` has been run")
            .into()
    }

    pub fn casebook(&self, words: &[&str]) -> Ran {
        self.world
            .site
            .instance
            .command(words)
            .envs(self.variables.clone())
            .current_dir(&self.folder)
            .output()
            .unwrap()
            .into()
    }

    #[track_caller]
    pub fn import(&self, words: &[&str]) -> Value {
        let ran = self.casebook(&[&["import", "--json"], words].concat());
        assert_eq!(ran.code, 0, "{}", ran.err);
        serde_json::from_str(&ran.out).unwrap()
    }
}

pub fn project_path(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(vec![]));
    for (name, content) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    packed.write_all(content.as_ref()).unwrap();
    packed.finish().unwrap()
}
