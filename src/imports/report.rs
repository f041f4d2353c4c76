//! An upload's files, read into what is needed to store them.

use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_128;

use crate::error::{Error, Result};
use crate::formats::{self, Entry, Format, Names, SuiteError, TestResult};
use crate::results::Outcome;
use crate::results::details::Details;
use crate::text;
use crate::web::upload::File;

const TEST_LIMIT: usize = 1_000_000;
const SUITE_ERROR_LIMIT: usize = 2_000;
const NAME_LIMIT: usize = 100_000;

pub struct Report {
    pub format: Format,
    pub tests: Vec<Reported>,
    pub details: Details,
    pub suite_errors: Vec<SuiteError>,
    pub counts: Counts,
    pub timestamp: Option<String>,
    pub filename: Option<String>,
    pub hashes: Vec<[u8; 32]>,
}

#[derive(Clone, Copy, Default, Serialize, ToSchema)]
pub struct Counts {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub error: usize,
    pub skipped: usize,
}

pub struct Reported {
    /// A hash of its group and its name without parameters. Stored cases are matched by it.
    pub identity: u128,
    group: Arc<str>,
    base_name: Box<str>,
    /// Its parameters and its browser project.
    pub variant: Box<str>,
    pub outcome: Outcome,
    pub duration_ms: Option<i32>,
    pub detail: Option<i32>,
    pub names: Option<Box<Names>>,
}

impl Reported {
    /// Its group and its name without parameters.
    pub fn title(&self) -> String {
        match (&*self.group, &*self.base_name) {
            ("", "") => "(a test with no name)".into(),
            (group, "") => group.into(),
            (group, name)
                if name.starts_with(group) && (name.contains(' ') || group.is_empty() || name == group) =>
            {
                name.into()
            }
            (group, name) if name.contains(' ') || group.contains(' ') => format!("{group} › {name}"),
            (group, name) => format!("{group}.{name}"),
        }
    }

    pub fn full_name(&self) -> String {
        let separator = if self.group.is_empty() { "" } else { "." };
        match &*self.variant {
            "" => format!("{}{separator}{}", self.group, self.base_name),
            variant => format!("{}{separator}{}[{variant}]", self.group, self.base_name),
        }
    }
}

impl Report {
    pub fn read(files: Vec<File>, spool_dir: &Path) -> Result<Self> {
        if files.is_empty() {
            return Err(Error::field("file", "Choose a report."));
        }
        let names: Vec<&str> = files.iter().filter_map(|file| file.name.as_deref()).collect();
        let mut report = Self {
            format: Format::Junit,
            tests: vec![],
            details: Details::new(spool_dir),
            suite_errors: vec![],
            counts: Counts::default(),
            timestamp: None,
            filename: text::name(
                "filename",
                Some(&text::cut_middle(&names.join(", "), text::NAME_LIMIT, "…")),
            )?,
            hashes: files.iter().map(|file| file.hash).collect(),
        };
        let mut scratch = Vec::new();
        for File { name, content, .. } in files {
            let read = formats::Reader::default().read(
                BufReader::with_capacity(1 << 16, content),
                None,
                &mut |entry| report.take(entry, &mut scratch),
            );
            read.map_err(|error| match (error, name) {
                (Error::Invalid(cause), Some(name)) => {
                    Error::Invalid(format!("{}: {cause}", text::quoted(&name)))
                }
                (error, _) => error,
            })?;
        }
        Ok(report)
    }

    fn take(&mut self, entry: Entry, scratch: &mut Vec<u8>) -> Result<()> {
        let too_many = |limit, what| {
            Err(Error::TooLarge(format!("The upload has more than {limit} {what}. Send it in shards.")))
        };
        match entry {
            Entry::Test(_) if self.tests.len() == TEST_LIMIT => return too_many(TEST_LIMIT, "tests"),
            Entry::Test(test) => self.take_test(test, scratch)?,
            Entry::SuiteError(_) if self.suite_errors.len() == SUITE_ERROR_LIMIT => {
                return too_many(SUITE_ERROR_LIMIT, "suite errors");
            }
            Entry::SuiteError(error) => self.suite_errors.push(error),
            Entry::Warning(_) => {}
            Entry::Timestamp(time) => {
                self.timestamp.get_or_insert_with(|| text::cut_middle(time, 100, "…").into_owned());
            }
        }
        Ok(())
    }

    fn take_test(&mut self, test: &TestResult, scratch: &mut Vec<u8>) -> Result<()> {
        if test.group.len() + test.name.len() + test.project.len() > NAME_LIMIT {
            return Err(Error::Invalid(format!(
                "The name of the test {} is over {NAME_LIMIT} bytes long.",
                text::quoted(&test.name)
            )));
        }
        let (base_name, parameters) = test.split_name();
        scratch.clear();
        for part in [&test.group, "\0", base_name] {
            scratch.extend_from_slice(part.as_bytes());
        }
        let same_group = self.tests.last().map(|last| &last.group).filter(|group| ***group == test.group);
        let separator = if parameters.is_empty() || test.project.is_empty() { "" } else { " · " };
        self.tests.push(Reported {
            identity: xxh3_128(scratch),
            group: same_group.cloned().unwrap_or_else(|| test.group.as_str().into()),
            base_name: base_name.into(),
            variant: [parameters, separator, &test.project].concat().into(),
            outcome: test.outcome,
            duration_ms: test.duration_ms,
            detail: self.details.add(&test.detail)?,
            names: (test.names != Names::default()).then(|| Box::new(test.names.clone())),
        });
        self.counts.total += 1;
        *match test.outcome {
            Outcome::Passed => &mut self.counts.passed,
            Outcome::Failed => &mut self.counts.failed,
            Outcome::Error => &mut self.counts.error,
            Outcome::Skipped | Outcome::Blocked => &mut self.counts.skipped,
        } += 1;
        Ok(())
    }
}
