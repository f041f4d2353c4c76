//! A zip of documents and of the files that they refer to.

use std::io::{Cursor, Read};
use std::sync::Arc;

use foldhash::HashMap;
use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::text;

const UNPACKED_LIMIT: u64 = 1 << 30;

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// By paths with forward slashes, whatever packed them.
    indexes: HashMap<String, usize>,
    unpacked: HashMap<usize, Arc<[u8]>>,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let paths =
            (0..zip.len()).filter_map(|index| Some((zip.name_for_index(index)?.replace('\\', "/"), index)));
        let is_file = |path: &str| {
            !path.ends_with('/') && !path.split('/').any(|part| part == "__MACOSX" || part.starts_with("._"))
        };
        let indexes = paths.filter(|(path, _)| is_file(path)).collect();
        Ok(Self { zip, indexes, unpacked: HashMap::default() })
    }

    /// Goes by the sizes that the zip states, to which `file` holds it.
    pub fn check_size(&mut self) -> Result<()> {
        let mut total = 0u64;
        for index in 0..self.zip.len() {
            total = total.saturating_add(self.zip.by_index_raw(index).map_err(damaged)?.size());
        }
        if total > UNPACKED_LIMIT {
            return Err(Error::TooLarge("The zip unpacks to over 1 GiB. Split it.".into()));
        }
        Ok(())
    }

    /// In order.
    pub fn paths(&self, ending: &str) -> Vec<String> {
        let found = self.indexes.keys().filter(|path| path.to_lowercase().ends_with(ending));
        let mut paths: Vec<String> = found.cloned().collect();
        paths.sort();
        paths
    }

    pub fn unread(&self) -> impl Iterator<Item = String> {
        self.paths("").into_iter().filter(|path| !self.unpacked.contains_key(&self.indexes[path]))
    }

    pub fn file(&mut self, path: &str) -> Result<Option<Arc<[u8]>>> {
        let Some(&index) = self.indexes.get(path) else { return Ok(None) };
        if !self.unpacked.contains_key(&index) {
            let file = self.zip.by_index(index).map_err(damaged)?;
            let (size, mut content) = (file.size(), Vec::new());
            file.take(size.saturating_add(1)).read_to_end(&mut content).map_err(damaged)?;
            if content.len() as u64 > size {
                return Err(damaged(format!("{} is longer than it says", text::quoted(path))));
            }
            self.unpacked.insert(index, content.into());
        }
        Ok(self.unpacked.get(&index).cloned())
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("The zip cannot be read: {cause}."))
}
