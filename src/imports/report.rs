//! What an upload reports, in the form that is needed to store it.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_128;

use crate::attachments::shelf::Shelf;
use crate::causes::signature::Failure;
use crate::error::{Error, Result};
use crate::formats::{Entry, Format, Names, Source, SuiteError, TestResult};
use crate::results::Outcome;
use crate::results::details::Details;
use crate::text;

const TEST_LIMIT: usize = 1_000_000;
const SUITE_ERROR_LIMIT: usize = 2_000;
const ATTACHMENT_LIMIT: usize = 200_000;
const NAME_LIMIT: usize = 100_000;
/// For the names, keys, tags and paths of all tests together, which a suite can pass down to each.
const HELD_LIMIT: usize = 256 << 20;
const WARNING_LIMIT: usize = 20;

pub struct Report {
    /// Each once, in the order of the files.
    pub formats: Vec<Format>,
    pub tests: Vec<Reported>,
    pub details: Details,
    pub suite_errors: Vec<SuiteError>,
    pub counts: Counts,
    pub timestamp: Option<String>,
    pub filename: Option<String>,
    pub hashes: Vec<[u8; 32]>,
    pub warnings: Vec<String>,
    pub shelf: Shelf,
    /// The test, the name and the content of each attachment on the shelf.
    pub attachments: Vec<(usize, String, [u8; 32])>,
    /// Attachments that have yet to be looked for.
    pub(super) pointers: Vec<Pointed>,
    pub(super) too_large: Vec<String>,
    pub(super) scratch: Vec<u8>,
    pub(super) held: usize,
}

pub struct Pointed {
    pub test: usize,
    pub name: String,
    pub path: String,
    /// The file that names it.
    pub report: Option<usize>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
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
    /// For a failure.
    pub cause: Option<i64>,
    pub passed_on_retry: bool,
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

    /// With its parameters and its browser project.
    pub fn name(&self) -> String {
        match &*self.variant {
            "" => self.base_name.to_string(),
            variant => format!("{}[{variant}]", self.base_name),
        }
    }

    pub fn full_name(&self) -> String {
        [&*self.group, if self.group.is_empty() { "" } else { "." }, &self.name()].concat()
    }
}

impl Report {
    pub fn new(spool_dir: &Path) -> Self {
        Self {
            formats: vec![],
            tests: vec![],
            details: Details::new(spool_dir),
            suite_errors: vec![],
            counts: Counts::default(),
            timestamp: None,
            filename: None,
            hashes: vec![],
            warnings: vec![],
            shelf: Shelf::new(spool_dir),
            attachments: vec![],
            pointers: vec![],
            too_large: vec![],
            scratch: vec![],
            held: 0,
        }
    }

    pub(super) fn attach(&mut self, test: usize, name: String, content: Option<[u8; 32]>) {
        match content {
            Some(hash) => self.attachments.push((test, name, hash)),
            None => self.too_large.push(name),
        }
    }

    /// `file` is the one that the entry comes from.
    pub fn take(&mut self, entry: Entry, file: Option<usize>) -> Result<()> {
        let too_many = |limit, what| {
            Err(Error::TooLarge(format!("The upload has more than {limit} {what}. Send it in shards.")))
        };
        match entry {
            Entry::Test(_) if self.tests.len() == TEST_LIMIT => return too_many(TEST_LIMIT, "tests"),
            Entry::Test(_) if self.attachments.len() + self.pointers.len() > ATTACHMENT_LIMIT => {
                return too_many(ATTACHMENT_LIMIT, "attachments");
            }
            Entry::Test(_) if self.held > HELD_LIMIT => {
                return too_many(HELD_LIMIT >> 20, "MiB of names, keys and tags");
            }
            Entry::Test(test) => self.take_test(test, file)?,
            Entry::SuiteError(_) if self.suite_errors.len() == SUITE_ERROR_LIMIT => {
                return too_many(SUITE_ERROR_LIMIT, "suite errors");
            }
            Entry::SuiteError(error) => self.suite_errors.push(error),
            Entry::Warning(warning) => {
                self.warnings.extend(Some(warning).filter(|_| self.warnings.len() < WARNING_LIMIT))
            }
            Entry::Timestamp(time) => {
                self.timestamp.get_or_insert_with(|| text::cut_middle(time, 100, "…").into_owned());
            }
        }
        Ok(())
    }

    fn take_test(&mut self, test: &TestResult, file: Option<usize>) -> Result<()> {
        if test.group.len() + test.name.len() + test.project.len() > NAME_LIMIT {
            return Err(Error::Invalid(format!(
                "The name of the test {} is over {NAME_LIMIT} bytes long.",
                text::quoted(&test.name)
            )));
        }
        let names = test.names.all().chain(test.attachments.iter().map(|attached| &attached.name));
        self.held += names.map(|name| size_of::<String>() + name.len()).sum::<usize>();
        for attached in &test.attachments {
            let (test, name) = (self.tests.len(), attached.name.clone());
            match &attached.source {
                Source::Path(path) => {
                    self.held += path.len();
                    self.pointers.push(Pointed { test, name, path: path.clone(), report: file })
                }
                Source::Bytes(bytes) => {
                    let content = self.shelf.add(&bytes[..])?;
                    self.attach(test, name, content)
                }
            }
        }
        let (base_name, parameters) = test.split_name();
        self.scratch.clear();
        for part in [&test.group, "\0", base_name] {
            self.scratch.extend_from_slice(part.as_bytes());
        }
        let same_group = self.tests.last().map(|last| &last.group).filter(|group| ***group == test.group);
        self.held += base_name.len()
            + parameters.len()
            + test.project.len()
            + same_group.map_or(test.group.len(), |_| 0);
        let separator = if parameters.is_empty() || test.project.is_empty() { "" } else { " · " };
        self.tests.push(Reported {
            identity: xxh3_128(&self.scratch),
            group: same_group.cloned().unwrap_or_else(|| test.group.as_str().into()),
            base_name: base_name.into(),
            variant: [parameters, separator, &test.project].concat().into(),
            outcome: test.outcome,
            duration_ms: test.duration_ms,
            detail: self.details.add(&test.detail)?,
            names: (test.names != Names::default()).then(|| Box::new(test.names.clone())),
            cause: test.outcome.is_failure().then(|| Failure::of(test).signature()),
            passed_on_retry: test.outcome == Outcome::Passed
                && test.detail.tries.iter().any(|other| other.outcome.is_failure()),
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
