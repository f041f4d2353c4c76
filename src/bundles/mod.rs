//! Evidence bundles: an approved summary with what it rests on, as a zip that can be checked offline.

pub mod api;
mod contents;
pub mod verify;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use sha2::{Digest, Sha256};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::error::Result;

/// In the format of `sha256sum`, so that common tools can check it too.
const MANIFEST: &str = "MANIFEST.sha256";

/// Files by their paths.
#[derive(Default)]
pub struct Bundle(BTreeMap<String, Vec<u8>>);

impl Bundle {
    fn add(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(path.into(), bytes.into());
    }

    fn manifest(&self) -> String {
        self.0
            .iter()
            .map(|(path, bytes)| format!("{}  {path}\n", hex::encode(Sha256::digest(bytes))))
            .collect()
    }

    /// The hash of its manifest, which stands for every file.
    pub fn hash(&self) -> String {
        hex::encode(Sha256::digest(self.manifest()))
    }

    pub fn zip(&self) -> Result<Vec<u8>> {
        let (mut zip, manifest) = (ZipWriter::new(Cursor::new(Vec::new())), self.manifest());
        for (path, bytes) in self
            .0
            .iter()
            .map(|(path, bytes)| (path.as_str(), &bytes[..]))
            .chain([(MANIFEST, manifest.as_bytes())])
        {
            zip.start_file(path, SimpleFileOptions::default()).map_err(anyhow::Error::from)?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish().map_err(anyhow::Error::from)?.into_inner())
    }
}
