//! Defects set against hours of testing. It is pure.

use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta};
use serde::Serialize;

const PERIODS_KEPT: i64 = 12;

#[derive(Debug, PartialEq, Serialize)]
pub struct Period {
    pub first: NaiveDate,
    pub last: NaiveDate,
    pub hours: f64,
    pub defects: usize,
    /// Defects an hour. A period without testing has none.
    pub rate: Option<f64>,
}

/// The latest periods, oldest first. The last ends on the last day with testing or a defect, so it is never cut short.
pub fn periods(testing: &BTreeMap<NaiveDate, f64>, found: &[NaiveDate], days: i64) -> Vec<Period> {
    let all = || testing.keys().chain(found).copied();
    let Some((start, end)) = all().min().zip(all().max()) else { return vec![] };
    let lasts = (0..PERIODS_KEPT).rev().map(|back| end - TimeDelta::days(back * days));
    let periods = lasts.filter(|last| *last >= start).map(|last| {
        let first = last - TimeDelta::days(days - 1);
        let hours = testing.range(first..=last).fold(0.0, |sum, (_, hours)| sum + hours);
        let defects = found.iter().filter(|day| (first..=last).contains(day)).count();
        Period { first, last, hours, defects, rate: (hours > 0.0).then(|| defects as f64 / hours) }
    });
    periods.collect()
}

/// The last two in which anything happened.
pub fn last_two(periods: &[Period]) -> Vec<&Period> {
    let mut active: Vec<_> =
        periods.iter().filter(|period| period.hours > 0.0 || period.defects > 0).collect();
    active.split_off(active.len().saturating_sub(2))
}

/// Whether the rate was below a limit twice running. A period too short to have shown one defect at that rate cannot tell.
pub fn is_below(periods: &[Period], limit: f64) -> Option<bool> {
    let last = last_two(periods);
    if last.iter().any(|period| period.rate.is_some_and(|rate| rate >= limit)) {
        return Some(false);
    }
    (last.len() == 2 && last.iter().all(|period| period.hours * limit >= 1.0 - 1e-9)).then_some(true)
}

/// Failures by day of testing.
#[derive(Debug, Default, PartialEq)]
pub struct Grouped {
    pub days: Vec<NaiveDate>,
    /// The hours of testing up to the end of each.
    pub ends: Vec<f64>,
    pub counts: Vec<usize>,
    /// Those found before any hours were recorded. Put into the first day, they would look like growth.
    pub left_out: usize,
    /// Those, and others that came over three days after any recorded hours.
    pub stray: usize,
}

/// A failure on a day with no hours goes to the day of testing before it.
pub fn grouped(testing: &BTreeMap<NaiveDate, f64>, found: &[NaiveDate]) -> Grouped {
    let ends = testing.values().scan(0.0, |sum, hours| {
        *sum += hours;
        Some(*sum)
    });
    let mut grouped = Grouped {
        days: testing.keys().copied().collect(),
        ends: ends.collect(),
        counts: vec![0; testing.len()],
        ..Grouped::default()
    };
    for found in found {
        let before = grouped.days.partition_point(|day| day <= found).checked_sub(1);
        *before.map_or(&mut grouped.left_out, |before| &mut grouped.counts[before]) += 1;
        grouped.stray +=
            usize::from(before.is_none_or(|before| (*found - grouped.days[before]).num_days() > 3));
    }
    grouped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(number: i64) -> NaiveDate {
        NaiveDate::default() + TimeDelta::days(number)
    }

    /// Each week's hours and defects.
    fn weeks(all: &[(f64, usize)]) -> Vec<Period> {
        let days = || all.iter().zip((0..).step_by(7).map(day));
        let testing = days().filter(|((hours, _), _)| *hours > 0.0).map(|((hours, _), day)| (day, *hours));
        periods(
            &testing.collect(),
            &days().flat_map(|((_, defects), day)| vec![day; *defects]).collect::<Vec<_>>(),
            7,
        )
    }

    #[test]
    fn a_rate_must_be_low_twice_running_in_periods_with_enough_testing() {
        let falling = weeks(&[(40.0, 12), (40.0, 7), (40.0, 2), (40.0, 1)]);
        assert_eq!(
            falling.iter().map(|week| week.rate.unwrap()).collect::<Vec<_>>(),
            [0.3, 0.175, 0.05, 0.025]
        );
        assert_eq!([is_below(&falling, 0.1), is_below(&falling[..3], 0.1)], [Some(true), Some(false)]);
        for (what, all, expected) in [
            ("nothing", &[][..], None),
            ("one week", &[(40.0, 0)], None),
            ("a holiday between", &[(40.0, 1), (0.0, 0), (40.0, 1)], Some(true)),
            ("ten minutes", &[(40.0, 1), (0.2, 0)], None),
            ("defects after the last hours", &[(40.0, 1), (40.0, 1), (0.0, 9)], None),
            ("just at the limit", &[(40.0, 1), (40.0, 4)], Some(false)),
        ] {
            assert_eq!(is_below(&weeks(all), 0.1), expected, "{what}");
        }
    }

    #[test]
    fn failures_before_the_first_hours_are_left_out_and_later_ones_never_are() {
        let grouped = grouped(&[(day(5), 2.0), (day(8), 3.0)].into(), &[1, 5, 6, 8, 30].map(day));
        assert_eq!(
            (grouped.ends, grouped.counts, grouped.left_out, grouped.stray),
            (vec![2.0, 5.0], vec![2, 2], 1, 2)
        );
    }
}
