//! Finds the files to send, and the attachments that they point to, and packs them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use crate::attachments;
use crate::formats::{Entry, Found, Reader, Source, coverage, mutation};
use crate::imports::unpack::{self, listed};

/// Attachments past this are left behind, so that the results still fit in an upload.
const ATTACHMENTS_LIMIT: u64 = 800 << 20;

#[derive(Default)]
pub struct Gathered {
    pub results: Parcel,
    pub coverage: Parcel,
    pub mutation: Parcel,
    pub warnings: Vec<String>,
}

/// The files of one upload.
#[derive(Default)]
pub struct Parcel {
    /// By their names in the upload.
    files: BTreeMap<String, PathBuf>,
    /// These are sent as they are.
    zips: Vec<PathBuf>,
    holds_a_report: bool,
    pub is_damaged: bool,
}

/// The files that each pattern matches, and all within the folders that it matches.
fn expand(patterns: &[String]) -> Result<BTreeSet<PathBuf>> {
    let matching =
        |pattern: &str| -> Result<Vec<PathBuf>> { Ok(glob::glob(pattern)?.collect::<Result<_, _>>()?) };
    let mut files = BTreeSet::new();
    for pattern in patterns {
        let named = if Path::new(pattern).exists() {
            vec![pattern.into()]
        } else {
            matching(pattern).with_context(|| format!("cannot look for {pattern}"))?
        };
        let mut found = Vec::new();
        for path in named {
            match path.is_dir() {
                true => found
                    .extend(matching(&format!("{}/**/*", glob::Pattern::escape(&path.to_string_lossy())))?),
                false => found.push(path),
            }
        }
        found.retain(|path| path.is_file());
        if found.is_empty() {
            bail!("no file matches {pattern}");
        }
        files.extend(found.iter().map(|path| path.canonicalize()).collect::<io::Result<Vec<_>>>()?);
    }
    Ok(files)
}

pub fn gather(patterns: &[String]) -> Result<Gathered> {
    let (folder, mut all, mut pointers) =
        (std::env::current_dir()?.canonicalize()?, Gathered::default(), BTreeSet::new());
    for path in expand(patterns)? {
        let open = || {
            File::open(&path)
                .and_then(unpack::gunzipped)
                .map(|file| BufReader::with_capacity(1 << 16, file))
                .with_context(|| format!("cannot read {}", path.display()))
        };
        if unpack::is_zip(open()?.fill_buf()?) {
            all.results.zips.push(path);
            continue;
        }
        let (mut reader, beside) = (Reader::default(), path.parent().unwrap_or(&folder));
        let mut take = |entry: Entry| {
            if let Entry::Test(test) = entry {
                let written = test.attachments.iter().filter_map(|attached| {
                    if let Source::Path(path) = &attached.source { Some(path) } else { None }
                });
                pointers.extend(written.map(|written| (beside.to_owned(), written.clone())));
            }
            Ok(())
        };
        // A damaged report is sent too: the server refuses it, and its import page says why.
        let found =
            reader.read(open()?, None, &mut take).and_then(|found| reader.finish(&mut take).map(|()| found));
        let is_other = matches!(found, Ok(Found::NoReport(_)));
        // For each other sort: whether it is a whole report or a damaged one, if it is one at all.
        let is_whole =
            |read: crate::error::Result<bool>| read.map_or(Some(false), |is_one| is_one.then_some(true));
        let parcel = if is_other
            && let Some(whole) = is_whole(coverage::read(open()?).map(|report| report.is_some()))
        {
            all.coverage.is_damaged |= !whole;
            &mut all.coverage
        } else if is_other
            && let Some(whole) = is_whole(mutation::read(open()?).map(|report| report.is_some()))
        {
            all.mutation.is_damaged |= !whole;
            &mut all.mutation
        } else {
            &mut all.results
        };
        parcel.holds_a_report |= !is_other;
        parcel.files.insert(name(&path, &folder), path);
    }
    // With only code reports among the files, the rest make no upload of their own.
    if !all.results.holds_a_report
        && all.results.zips.is_empty()
        && !(all.coverage.is_empty() && all.mutation.is_empty())
    {
        all.warnings
            .extend(listed("Passed over, as no report", std::mem::take(&mut all.results.files).into_keys()));
    }
    all.attach(pointers, &folder)?;
    Ok(all)
}

impl Gathered {
    /// A report can name any path, so only what really lies in the working folder is taken.
    fn attach(&mut self, pointers: BTreeSet<(PathBuf, String)>, folder: &Path) -> Result<()> {
        let (mut outside, mut too_large, mut total) = (vec![], vec![], 0);
        for (beside, written) in pointers {
            let mut found =
                [&beside, folder].into_iter().filter_map(|base| base.join(&written).canonicalize().ok());
            let Some(path) = found
                .find(|path| path.is_file())
                .filter(|path| !self.results.files.contains_key(&name(path, folder)))
            else {
                continue;
            };
            let size = path.metadata()?.len();
            if !path.starts_with(folder) {
                outside.push(written);
            } else if size > attachments::SIZE_LIMIT as u64 || total + size > ATTACHMENTS_LIMIT {
                too_large.push(written);
            } else {
                total += size;
                self.results.zips.retain(|zip| *zip != path);
                self.results.files.insert(name(&path, folder), path);
            }
        }
        self.warnings.extend(listed(
            "Attachments that were not sent, as they lie outside the working folder",
            outside,
        ));
        self.warnings.extend(listed(
            "Attachments that were not sent, as they are too large for the upload",
            too_large,
        ));
        Ok(())
    }
}

fn name(path: &Path, folder: &Path) -> String {
    let parts = path
        .strip_prefix(folder)
        .unwrap_or(path)
        .components()
        .filter(|part| matches!(part, Component::Normal(_)));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

impl Parcel {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.files.len() + self.zips.len()
    }

    /// The zips to send. The same files always give the same bytes, by which the server knows a repeat.
    pub fn pack(&self, into: &NamedTempFile) -> Result<Vec<(String, PathBuf)>> {
        let mut zip = ZipWriter::new(BufWriter::new(into.as_file()));
        let options =
            SimpleFileOptions::default().compression_level(Some(1)).last_modified_time(DateTime::default());
        for (name, path) in &self.files {
            zip.start_file(name, options)?;
            File::open(path)
                .and_then(|mut file| io::copy(&mut file, &mut zip))
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        zip.finish()?.flush()?;
        let given = self
            .zips
            .iter()
            .map(|path| (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path.clone()));
        Ok(given.chain([("reports.zip".to_owned(), into.path().to_owned())]).collect())
    }
}
