//! Results: how they are stored, found again, and withdrawn. Nothing outside this module knows
//! about blocks or snapshots.

pub mod api;
pub mod blocks;
pub mod details;
mod frontier;
pub mod lanes;
pub mod listing;
pub mod merge;
pub mod pages;
pub mod record;
pub mod retracted;
pub mod suite_errors;
pub mod withdraw;

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// From worst to best. The numbers are stored.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::FromRepr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum Outcome {
    Failed = 0,
    Error = 1,
    Blocked = 2,
    Skipped = 3,
    Passed = 4,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }

    /// A failure, an error or a block.
    pub fn is_bad(self) -> bool {
        self <= Self::Blocked
    }
}

/// A position in time: an execution time in microseconds, then a batch, which gives the order of
/// recording. A build is known by the place of its first result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub time: i64,
    pub batch: i32,
}

impl Place {
    pub fn date_time(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.time).unwrap_or_default()
    }
}

impl From<(DateTime<Utc>, i32)> for Place {
    fn from((time, batch): (DateTime<Utc>, i32)) -> Self {
        Self { time: time.timestamp_micros(), batch }
    }
}

/// What the results of a batch share. Snapshots store it, so a change here takes a migration that drops them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stamp {
    pub executed: Place,
    pub build: Place,
    pub run: i32,
    /// 0 for none.
    pub environment: i32,
    pub job: String,
    pub attempt: i32,
    pub by_hand: bool,
    /// Each result is of its case's revision as of this change.
    pub revisions_as_of: i64,
}

impl Stamp {
    pub fn batch(&self) -> i32 {
        self.executed.batch
    }
}

/// Results that were recorded together, or some of them, sorted by test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub stamp: Stamp,
    pub results: Vec<Recorded>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recorded {
    pub test: i32,
    pub outcome: Outcome,
    /// Its place in its block. Snapshots do not keep it.
    #[serde(skip)]
    pub slot: i32,
}

/// Where a result is stored, which never changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct ResultId {
    pub batch: i32,
    pub range: i32,
    pub slot: i32,
}

impl ResultId {
    pub fn of(stamp: &Stamp, result: &Recorded) -> Self {
        Self { batch: stamp.batch(), range: blocks::range_of(result.test), slot: result.slot }
    }
}

impl fmt::Display for ResultId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}.{}", self.batch, self.range, self.slot)
    }
}

impl FromStr for ResultId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split('.').map(str::parse).collect::<Result<Vec<i32>, _>>().as_deref() {
            Ok(&[batch, range, slot]) => Ok(Self { batch, range, slot }),
            _ => Err("this is not the id of a result"),
        }
    }
}

impl TryFrom<String> for ResultId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
