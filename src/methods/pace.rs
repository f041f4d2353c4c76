//! How many more days some work takes, at the pace of the team's recent days.

use serde::Serialize;
use statrs::function::beta::beta_reg;
use statrs::statistics::Statistics;
use utoipa::ToSchema;

use super::solve;

pub const MIN_WORKED_DAYS: usize = 3;
/// Longer forecasts are cut to this, so that each can be added to a date.
pub const MAX_DAYS: u32 = 100_000;
/// The beta function loses accuracy past this shape, at which the pace is known to 0.3%.
const MAX_SHAPE: f64 = 1e5;

/// The 10th, 50th and 90th percentiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct FurtherDays {
    pub low: u32,
    pub likely: u32,
    pub high: u32,
}

/// `done` has the amount of each recent day, idle days included.
///
/// A day's work is taken as gamma distributed. The past's share of all work, past and future, is then
/// beta distributed whatever the true pace, so the range allows for a short history too.
pub fn further_days(done: &[u32], remaining: u64) -> Option<FurtherDays> {
    if done.iter().filter(|&&amount| amount > 0).count() < MIN_WORKED_DAYS {
        return None;
    }
    let amounts = || done.iter().copied().map(f64::from);
    let (past_days, total, variance) = (done.len() as f64, amounts().sum::<f64>(), amounts().variance());
    let shape = ((total / past_days).powi(2) / variance).min(MAX_SHAPE / past_days);
    let percentile = |chance: f64| {
        let days = if remaining == 0 || variance == 0.0 {
            Some(remaining.div_ceil(done[0].max(1).into()))
        } else {
            // Work comes in whole pieces, so half of the last one rounds up to it.
            let share = total / (total + remaining as f64 - 0.5);
            let is_done = |days| beta_reg(past_days * shape, days as f64 * shape, share) >= chance;
            solve::first(1, MAX_DAYS.into(), is_done)
        };
        days.map_or(MAX_DAYS, |days| days.min(MAX_DAYS.into()) as u32)
    };
    Some(FurtherDays { low: percentile(0.1), likely: percentile(0.5), high: percentile(0.9) })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop, prop_assert, proptest};
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn days(done: &[u32], remaining: u64) -> Option<[u32; 3]> {
        further_days(done, remaining).map(|days| [days.low, days.likely, days.high])
    }

    #[test]
    fn the_plain_cases_have_plain_answers() {
        assert_eq!(days(&[9, 0, 0, 9], 10), None);
        assert_eq!(days(&[5, 5, 5], 51), Some([11; 3]));
        assert_eq!(days(&[0, 1, 7, 2], 0), Some([0; 3]));
        assert_eq!(days(&[1, 0, 1, 0, 1], u64::MAX), Some([MAX_DAYS; 3]));
    }

    #[test]
    fn the_range_holds_the_finish_about_four_times_in_five() {
        let mut random = StdRng::seed_from_u64(1);
        let mut day = || if random.random_bool(0.3) { 0 } else { random.random_range(1..20) };
        let held = (0..500).filter(|_| {
            let [low, _, high] = days(&[(); 20].map(|()| day()), 200).unwrap();
            let mut sum = 0;
            let finish = (1..).find(|_| {
                sum += day();
                sum >= 200
            });
            (low..=high).contains(&finish.unwrap())
        });
        let held = held.count();
        assert!((375..=450).contains(&held), "{held}");
    }

    proptest! {
        #[test]
        fn the_percentiles_are_in_order(
            done in prop::collection::vec(any::<u32>(), 0..40),
            remaining in any::<u64>(),
            (less_done, less_remaining) in (0..32, 0..64),
        ) {
            let done: Vec<u32> = done.iter().map(|amount| amount >> less_done).collect();
            prop_assert!(days(&done, remaining >> less_remaining).is_none_or(|days| days.is_sorted()));
        }
    }
}
