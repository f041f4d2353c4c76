//! The failures observed, checked, and their trend.

use super::{GrowthInput, MIN_FAILURES};
use crate::error::{Error, Result};
use crate::methods::check;

const MAX_COUNTED: u64 = 10_000_000;

pub struct History<'a> {
    pub end: f64,
    pub failures: u32,
    pub record: Record<'a>,
}

#[derive(Clone, Copy)]
pub enum Record<'a> {
    Times(&'a [f64]),
    Grouped { ends: &'a [f64], counts: &'a [u32] },
}

/// An interval, in shares of the whole effort.
pub struct Period {
    pub from: f64,
    pub width: f64,
    pub count: f64,
}

impl<'a> History<'a> {
    pub fn read(input: &'a GrowthInput) -> Result<Self> {
        match (&input.times, input.end, &input.intervals, &input.counts) {
            (Some(times), Some(end), None, None) => check_times(times, end).map(|()| Self::exact(times, end)),
            (None, None, Some(ends), Some(counts)) => {
                check_intervals(ends, counts).map(|()| Self::grouped(ends, counts))
            }
            (Some(_), None, None, None) => Err(Error::field("end", "Is needed with times.")),
            (None, None, Some(_), None) => Err(Error::field("counts", "Are needed with intervals.")),
            _ => Err(Error::Invalid("Give either times and end, or intervals and counts.".into())),
        }
    }

    fn exact(times: &'a [f64], end: f64) -> Self {
        Self { end, failures: times.len() as u32, record: Record::Times(times) }
    }

    fn grouped(ends: &'a [f64], counts: &'a [u32]) -> Self {
        let end = ends.last().copied().unwrap_or_default();
        Self { end, failures: counts.iter().sum(), record: Record::Grouped { ends, counts } }
    }

    /// Grouped failures are cut between two intervals, as near to two thirds as can be.
    pub fn first_two_thirds(&self) -> Self {
        let cut = self.end * 2.0 / 3.0;
        match self.record {
            Record::Times(times) => Self::exact(&times[..times.partition_point(|&time| time <= cut)], cut),
            Record::Grouped { ends, counts } => {
                let distance = |kept: &usize| (ends[kept - 1] - cut).abs();
                let kept = (1..ends.len()).min_by(|one, other| distance(one).total_cmp(&distance(other)));
                let kept = kept.unwrap_or_default();
                Self::grouped(&ends[..kept], &counts[..kept])
            }
        }
    }

    /// Failures at one instant count once: they are no independent evidence.
    pub fn separate_failures(&self) -> u32 {
        match self.record {
            Record::Times(times) => times.chunk_by(PartialEq::eq).count() as u32,
            Record::Grouped { .. } => self.failures,
        }
    }

    pub fn is_enough(&self) -> bool {
        self.separate_failures() >= MIN_FAILURES
    }

    pub fn periods(&self, ends: &[f64], counts: &[u32]) -> impl Iterator<Item = Period> {
        let starts = [&0.0].into_iter().chain(ends);
        starts.zip(ends).zip(counts).map(|((start, end), &count)| Period {
            from: start / self.end,
            width: (end - start) / self.end,
            count: count.into(),
        })
    }

    pub fn laplace(&self) -> Option<f64> {
        let (lateness, variance) = match self.record {
            Record::Times(times) => {
                // Testing that ended at a failure did not observe that one at a random time.
                let times = times.strip_suffix(&[self.end]).unwrap_or(times);
                (times.iter().map(|time| time / self.end - 0.5).sum(), times.len() as f64 / 12.0)
            }
            Record::Grouped { ends, counts } => {
                self.periods(ends, counts).fold((0.0, 0.0), |(lateness, variance), period| {
                    let offset = period.from + (period.width - 1.0) / 2.0;
                    let spread = f64::from(self.failures) * period.width * offset * offset;
                    (lateness + period.count * offset, variance + spread)
                })
            }
        };
        (variance > 0.0).then(|| lateness / variance.sqrt())
    }
}

fn check_times(times: &[f64], end: f64) -> Result<()> {
    check::length("times", times.len())?;
    check::positive("end", end)?;
    times.iter().enumerate().try_for_each(|(index, &time)| {
        let field = format_args!("times[{index}]");
        check::positive(field, time)?;
        check::that(time <= end, field, "Cannot be after the end.")?;
        check::that(index == 0 || time >= times[index - 1], field, "Cannot be before the time before it.")
    })
}

fn check_intervals(ends: &[f64], counts: &[u32]) -> Result<()> {
    check::length("intervals", ends.len())?;
    let rule = format_args!("Has {} entries, but intervals has {}.", counts.len(), ends.len());
    check::that(counts.len() == ends.len(), "counts", rule)?;
    check::at_most("counts", counts.iter().copied().map(u64::from).sum(), MAX_COUNTED)?;
    ends.iter().enumerate().try_for_each(|(index, &end)| {
        let field = format_args!("intervals[{index}]");
        check::positive(field, end)?;
        check::that(index == 0 || end > ends[index - 1], field, "Must end after the interval before it.")
    })
}
