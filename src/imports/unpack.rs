//! The files in an upload, whether they came plain, in gzip or in a zip.

use std::io::{self, BufRead, BufReader, Read, Seek};

use flate2::bufread::MultiGzDecoder;
use tempfile::SpooledTempFile;
use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::text;
use crate::web::upload::File;

const UNPACKED_LIMIT: u64 = 2 << 30;
const FILE_LIMIT: usize = 500_000;
const BUFFER_SIZE: usize = 1 << 16;
const NAMES_SHOWN: usize = 20;
const GZIP: &[u8] = b"\x1f\x8b";

pub struct Unpacked {
    parts: Vec<Part>,
    pub files: Vec<Member>,
    /// How many more bytes may be read.
    allowance: u64,
}

enum Part {
    Plain(SpooledTempFile),
    Zip(ZipArchive<BufReader<SpooledTempFile>>),
}

pub struct Member {
    /// Empty for a body that was sent with no name.
    pub path: String,
    pub is_zip: bool,
    /// The zip that it is in, as an index in `files`, and its place there.
    pub within: Option<(usize, usize)>,
    part: usize,
}

pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

/// A file's content, out of its gzip if it has one.
pub fn gunzipped<'a>(file: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut file = BufReader::with_capacity(BUFFER_SIZE, file);
    Ok(if file.fill_buf()?.starts_with(GZIP) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

impl Unpacked {
    pub fn new(files: Vec<File>) -> Result<Self> {
        let mut all = Self { parts: vec![], files: vec![], allowance: UNPACKED_LIMIT };
        let mut declared = 0;
        for File { name, size, mut content, .. } in files {
            let (path, part, whole) = (name.unwrap_or_default(), all.parts.len(), all.files.len());
            let mut start = vec![0; size.min(4)];
            content.read_exact(&mut start)?;
            all.files.push(Member { path, is_zip: is_zip(&start), within: None, part });
            if !all.files[whole].is_zip {
                all.parts.push(Part::Plain(content));
                continue;
            }
            let zip = ZipArchive::new(BufReader::new(content))
                .map_err(|cause| all.files[whole].blame(damaged(cause)))?;
            if all.files.len() + zip.len() > FILE_LIMIT {
                return Err(Error::TooLarge(format!(
                    "The upload holds more than {FILE_LIMIT} files. Send it in shards."
                )));
            }
            declared += zip.decompressed_size().unwrap_or(0);
            let members = (0..zip.len()).filter_map(|index| Some((index, zip.name_for_index(index)?)));
            let members = members.filter(|(_, path)| {
                !path.ends_with(['/', '\\'])
                    && !path.rsplit('/').next().is_some_and(|name| name.starts_with("._"))
                    && !path.ends_with(".DS_Store")
            });
            all.files.extend(members.map(|(index, path)| Member {
                path: path.into(),
                is_zip: false,
                within: Some((whole, index)),
                part,
            }));
            all.parts.push(Part::Zip(zip));
        }
        if declared > UNPACKED_LIMIT.into() { Err(too_much()) } else { Ok(all) }
    }

    /// Gives `read` the content of a file, out of its gzip if it has one. An error names the file.
    pub fn read<T>(&mut self, file: usize, read: impl FnOnce(&mut dyn BufRead) -> Result<T>) -> Result<T> {
        self.open(file, true, read)
    }

    /// The same for a file as it is. Once a zip has been read whole, the files in it are gone.
    pub fn read_raw<T>(
        &mut self,
        file: usize,
        read: impl FnOnce(&mut dyn BufRead) -> Result<T>,
    ) -> Result<T> {
        if self.files[file].is_zip {
            let part = &mut self.parts[self.files[file].part];
            if let Part::Zip(zip) = std::mem::replace(part, Part::Plain(tempfile::spooled_tempfile(0))) {
                *part = Part::Plain(zip.into_inner().into_inner());
            }
        }
        self.open(file, false, read)
    }

    fn open<T>(
        &mut self,
        file: usize,
        gunzip: bool,
        read: impl FnOnce(&mut dyn BufRead) -> Result<T>,
    ) -> Result<T> {
        let member = &self.files[file];
        let stored: Box<dyn Read> = match (&mut self.parts[member.part], member.within) {
            (Part::Zip(zip), Some((_, index))) => {
                Box::new(zip.by_index(index).map_err(|cause| member.blame(damaged(cause)))?)
            }
            (Part::Plain(content), None) => Box::new(content.rewind().map(|()| content)?),
            _ => return Err(member.blame(Error::Invalid("Send one report, not a zip.".into()))),
        };
        let source =
            if gunzip { gunzipped(stored).map_err(|cause| member.blame(damaged(cause)))? } else { stored };
        let mut input = BufReader::with_capacity(
            BUFFER_SIZE,
            Metered { source, allowance: &mut self.allowance, fault: None },
        );
        let outcome = read(&mut input);
        input.into_inner().fault.map_or(outcome, Err).map_err(|error| member.blame(error))
    }

    pub fn paths(&self, files: impl IntoIterator<Item = usize>) -> Vec<String> {
        files.into_iter().map(|file| self.files[file].path.replace('\0', "")).collect()
    }

    /// What a list of uploads calls these files.
    pub fn filename(&self, files: Vec<usize>) -> Result<Option<String>> {
        text::name("filename", Some(&text::cut_middle(&self.paths(files).join(", "), text::NAME_LIMIT, "…")))
    }

    pub fn start_again(&mut self) {
        self.allowance = UNPACKED_LIMIT;
    }
}

impl Member {
    pub fn blame(&self, error: Error) -> Error {
        let named = |cause| format!("{}: {cause}", text::quoted(&self.path));
        match error {
            Error::Invalid(cause) if !self.path.is_empty() => Error::Invalid(named(cause)),
            Error::TooLarge(cause) if !self.path.is_empty() => Error::TooLarge(named(cause)),
            other => other,
        }
    }
}

/// A sentence that names files, unless there are none.
pub fn listed(about: &str, names: impl IntoIterator<Item = String>) -> Option<String> {
    let names: Vec<String> = names.into_iter().map(|name| text::quoted(&name.replace('\0', ""))).collect();
    let (shown, rest) = names.split_at(names.len().min(NAMES_SHOWN));
    let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
    (!names.is_empty()).then(|| format!("{about}: {}{more}.", shown.join(", ")))
}

/// Counts what is unpacked, and keeps the reason why that stopped, which a format's reader cannot know.
struct Metered<'a> {
    source: Box<dyn Read + 'a>,
    allowance: &'a mut u64,
    fault: Option<Error>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let counted = self.source.read(buffer).map_err(damaged).and_then(|count| {
            *self.allowance = self.allowance.checked_sub(count as u64).ok_or_else(too_much)?;
            Ok(count)
        });
        counted.map_err(|fault| io::Error::other(self.fault.insert(fault).to_string()))
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("The archive is damaged, cut off or locked: {cause}."))
}

fn too_much() -> Error {
    Error::TooLarge(format!(
        "The upload unpacks to more than {} GiB. Send it in shards.",
        UNPACKED_LIMIT >> 30
    ))
}
