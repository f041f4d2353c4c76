//! Goes through an upload's files, and sorts them into reports, their attachments, and the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use super::paths::{self, Meant, Pointer};
use super::report::Report;
use super::unpack::{Unpacked, listed};
use crate::attachments::SIZE_LIMIT;
use crate::error::{Error, Result};
use crate::formats::{Format, Found, Reader};

use crate::web::upload::File;

/// A file with such a name that is no report, nor any other XML or JSON, is what a test runner leaves when it crashes.
const REPORT_ENDINGS: [&str; 6] = [".xml", ".trx", ".tap", ".json", ".jsonl", ".ndjson"];

pub fn read(files: Vec<File>, format: Option<Format>, spool_dir: &Path) -> Result<Report> {
    if files.is_empty() {
        return Err(Error::field("file", "Choose a report."));
    }
    let hashes = files.iter().map(|file| file.hash).collect();
    let mut upload = Unpacked::new(files)?;
    let mut pass = Pass::over(&mut upload, format, &BTreeSet::new(), spool_dir)?;
    // A test can attach a file that looks like a report, which shows only once all have been read.
    let attached = pass.attached_reports(&upload);
    if !attached.is_empty() {
        upload.start_again();
        pass = Pass::over(&mut upload, format, &attached, spool_dir)?;
        pass.report
            .warnings
            .extend(listed("Attached to a test, and so not read for results", upload.paths(attached)));
    }
    pass.finish(upload).map(|report| Report { hashes, ..report })
}

struct Pass {
    report: Report,
    found: BTreeMap<usize, Result<Found>>,
    /// The file that each of the report's pointers means.
    meant: Vec<Option<usize>>,
}

impl Pass {
    fn over(
        upload: &mut Unpacked,
        format: Option<Format>,
        left_out: &BTreeSet<usize>,
        spool_dir: &Path,
    ) -> Result<Self> {
        let (mut report, mut reader, mut found) =
            (Report::new(spool_dir), Reader::default(), BTreeMap::new());
        for file in (0..upload.files.len()).filter(|file| !left_out.contains(file)) {
            if upload.files[file].is_zip {
                continue;
            }
            let name = upload.files[file].path.to_lowercase();
            let outcome = upload.read(file, |input| {
                let is_unformed = !starts_as_markup(input.fill_buf()?);
                let found = reader.read(&mut *input, format, &mut |entry| report.take(entry, Some(file)))?;
                match &found {
                    // An archive's checksum comes at its very end.
                    Found::Report(_) => drop(io::copy(input, &mut io::sink())?),
                    Found::NoReport(instead)
                        if is_unformed
                            && REPORT_ENDINGS
                                .iter()
                                .any(|ending| name.trim_end_matches(".gz").ends_with(ending)) =>
                    {
                        return Err(Error::Invalid(instead.clone()));
                    }
                    _ => {}
                }
                Ok(found)
            });
            match outcome {
                Ok(_) | Err(Error::Invalid(_)) => found.insert(file, outcome),
                Err(error) => return Err(error),
            };
        }
        reader.finish(&mut |entry| report.take(entry, None))?;
        let paths: Vec<&str> = upload.files.iter().map(|file| file.path.as_str()).collect();
        let pointers = report.pointers.iter().map(|pointed| Pointer {
            report: pointed.report.map_or("", |file| paths[file]),
            path: &pointed.path,
        });
        let meant = if report.pointers.is_empty() {
            vec![]
        } else {
            paths::resolve(&paths, &pointers.collect::<Vec<_>>())
        };
        // A name alone is too little to take a report for an attachment, and lose its results.
        let is_sure = |meant: &Meant| {
            !meant.by_name_alone || !matches!(found.get(&meant.file), Some(Ok(Found::Report(_))))
        };
        let meant = meant.into_iter().map(|meant| meant.filter(is_sure).map(|meant| meant.file)).collect();
        Ok(Self { report, found, meant })
    }

    /// Whether each file is an attachment, or lies in one.
    fn attached(&self, upload: &Unpacked) -> Vec<bool> {
        let mut attached = vec![false; upload.files.len()];
        self.meant.iter().flatten().for_each(|file| attached[*file] = true);
        upload
            .files
            .iter()
            .enumerate()
            .map(|(index, file)| attached[index] || file.within.is_some_and(|(zip, _)| attached[zip]))
            .collect()
    }

    /// The attachments that were read as reports, whole or damaged. A report that itself attaches files is no mere attachment.
    fn attached_reports(&self, upload: &Unpacked) -> BTreeSet<usize> {
        let pointers = self.report.pointers.iter().zip(&self.meant);
        let attaching: BTreeSet<usize> =
            pointers.filter_map(|(pointed, meant)| meant.and(pointed.report)).collect();
        let attached = self.attached(upload);
        let read = self.found.iter().filter(|(_, found)| matches!(found, Ok(Found::Report(_)) | Err(_)));
        read.map(|(file, _)| *file).filter(|file| attached[*file] && !attaching.contains(file)).collect()
    }

    fn finish(self, mut upload: Unpacked) -> Result<Report> {
        let attached = self.attached(&upload);
        let Self { mut report, found, meant } = self;
        let (mut reports, mut others) = (vec![], vec![]);
        for (file, found) in found {
            match found? {
                Found::Report(format) => {
                    reports.push(file);
                    report.formats.extend(Some(format).filter(|format| !report.formats.contains(format)));
                }
                Found::NoReport(instead) if !attached[file] => others.push((file, instead)),
                _ => {}
            }
        }
        let unread =
            listed("Passed over, as no test report", upload.paths(others.iter().map(|(file, _)| *file)));
        if reports.is_empty() {
            return Err(match &others[..] {
                [(file, instead)] => upload.files[*file].blame(Error::Invalid(instead.clone())),
                _ => Error::Invalid(
                    format!("The upload holds no test report. {}", unread.unwrap_or_default())
                        .trim_end()
                        .into(),
                ),
            });
        }
        report.warnings.extend(unread);
        report.filename = upload.filename(reports)?;
        shelve(&mut report, &mut upload, meant).map(|()| report)
    }
}

/// After any byte order mark and white space, in any Unicode encoding.
fn starts_as_markup(start: &[u8]) -> bool {
    start.iter().find(|byte| byte.is_ascii_graphic()).is_some_and(|first| b"<{[".contains(first))
}

fn shelve(report: &mut Report, upload: &mut Unpacked, meant: Vec<Option<usize>>) -> Result<()> {
    let mut hashes = BTreeMap::new();
    // A zip comes before the files in it, and has to be read after them.
    for file in meant.iter().flatten().copied().collect::<BTreeSet<_>>().into_iter().rev() {
        hashes.insert(file, upload.read_raw(file, |input| Ok(report.shelf.add(input)?))?);
    }
    let mut missing = BTreeSet::new();
    for (pointed, meant) in std::mem::take(&mut report.pointers).into_iter().zip(meant) {
        match meant {
            Some(file) => report.attach(pointed.test, pointed.name, hashes[&file]),
            None => drop(missing.insert(pointed.path)),
        }
    }
    report.warnings.extend(listed("Attachments that a report names, but the upload does not hold", missing));
    let too_large = std::mem::take(&mut report.too_large);
    report.warnings.extend(listed(
        &format!("Attachments that were left out, being over {} MiB", SIZE_LIMIT >> 20),
        too_large,
    ));
    Ok(())
}
