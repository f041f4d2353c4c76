//! Opens an archive. Every byte of it has been checked by the time that there is a `Reader`.

use std::io::{BufReader, Read, Seek};

use indicatif::ProgressBar;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use zip::ZipArchive;

use super::{FORMAT, Kind, MANIFEST, Manifest, damaged};
use crate::attachments;
use crate::error::{Error, Result};

const MANIFEST_LIMIT: u64 = 4 << 20;
const FILE_LIMIT: u64 = attachments::SIZE_LIMIT as u64;
pub const CHUNK: usize = 1 << 18;

pub trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

pub struct Reader {
    zip: ZipArchive<BufReader<Box<dyn Source>>>,
    pub manifest: Manifest,
    pub progress: ProgressBar,
}

impl Reader {
    pub fn open(source: impl Source + 'static, kind: Kind, progress: &ProgressBar) -> Result<Self> {
        let foreign = || Error::Invalid("This file is damaged, or is no archive that Casebook wrote.".into());
        let source: Box<dyn Source> = Box::new(source);
        let mut zip = ZipArchive::new(BufReader::new(source)).map_err(|_| foreign())?;
        let text =
            std::io::read_to_string(zip.by_name(MANIFEST).map_err(|_| foreign())?.take(MANIFEST_LIMIT));
        let manifest = manifest(&text.map_err(|error| damaged(format!("{MANIFEST}: {error}")))?, kind)?;
        let mut reader = Self { zip, manifest, progress: progress.clone() };
        reader.check()?;
        Ok(reader)
    }

    fn check(&mut self) -> Result<()> {
        let files = self.zip.file_names().filter(|name| name.starts_with("files/") && !name.ends_with('/'));
        let mut entries: Vec<_> = files
            .map(|name| (name.to_owned(), FILE_LIMIT, name.rsplit('/').next().unwrap_or_default().to_owned()))
            .collect();
        if entries.len() != self.manifest.files {
            return Err(damaged(format!("it has {} of {} attachments", entries.len(), self.manifest.files)));
        }
        let tables = self.manifest.tables.iter();
        entries
            .extend(tables.map(|(name, table)| (super::table_entry(name), table.size, table.sha256.clone())));
        self.progress.set_message("checking");
        let mut chunk = vec![0; CHUNK];
        for (name, limit, expected) in entries {
            let (mut entry, mut hash) = (self.entry(&name)?.take(limit.saturating_add(1)), Sha256::new());
            while let read @ 1.. =
                entry.read(&mut chunk).map_err(|error| damaged(format!("{name}: {error}")))?
            {
                hash.update(&chunk[..read]);
            }
            if entry.limit() == 0 || hex::encode(hash.finalize()) != expected {
                return Err(damaged(format!("{name} does not match its hash")));
            }
        }
        self.progress.reset();
        Ok(())
    }

    pub fn entry<'a>(&'a mut self, name: &str) -> Result<impl Read + use<'a>> {
        let entry = self.zip.by_name(name).map_err(|error| damaged(format!("{name}: {error}")))?;
        Ok(self.progress.wrap_read(entry))
    }
}

fn manifest(text: &str, kind: Kind) -> Result<Manifest> {
    /// What the manifests of all formats have.
    #[derive(Deserialize)]
    struct Version {
        format: u32,
        schema: i64,
        release: String,
    }
    let unreadable = |error| damaged(format!("{MANIFEST}: {error}"));
    let Version { format, schema, release } = serde_json::from_str(text).map_err(unreadable)?;
    if format > FORMAT || schema > super::newest_schema() {
        return Err(Error::Invalid(format!(
            "This archive is from a newer release of Casebook ({release}). Upgrade this one to read it."
        )));
    }
    let manifest: Manifest = serde_json::from_str(text).map_err(unreadable)?;
    let advice = match manifest.kind {
        found if found == kind => return Ok(manifest),
        Kind::Backup => "This is a backup of a whole instance. Restore it with `casebook restore`.",
        Kind::Project => "This is the archive of one project. Import it with `casebook project import`.",
    };
    Err(Error::Invalid(advice.into()))
}
