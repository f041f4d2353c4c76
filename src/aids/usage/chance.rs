//! Probabilities as people write them, and repeatable draws.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::aids::source::Line;
use crate::aids::states::words::Settings;
use crate::error::Result;
use crate::methods::usage::chain::is_whole;
use crate::text::{figure, quoted};

const MAX_SEED: usize = u32::MAX as usize;

/// A share written as `30%`, `0.3` or `3/10`.
pub fn parse(text: &str) -> Option<f64> {
    let (part, whole) = text
        .trim()
        .strip_suffix('%')
        .map(|part| (part, "100"))
        .or(text.split_once('/'))
        .unwrap_or((text, "1"));
    let share = part.trim().parse::<f64>().ok()? / whole.trim().parse::<f64>().ok()?;
    (share > 0.0 && share <= 1.0).then_some(share)
}

pub fn share(line: Line, text: &str) -> Result<f64> {
    let advice = "as 30%, 0.3 or 3/10. It must be more than 0 and at most 100%.";
    parse(text).ok_or_else(|| line.fault(format!("Write {} {advice}", quoted(text.trim()))))
}

/// Shares that add up to 1, where those not given divide what is left equally.
pub fn complete(line: Line, what: &str, given: &[Option<f64>]) -> Result<Vec<f64>> {
    let (sum, open) =
        (given.iter().flatten().sum::<f64>(), given.iter().filter(|share| share.is_none()).count());
    let advice = match open {
        0 if !is_whole(sum) => "Make that 100%, or leave one out and it takes the rest.",
        1.. if sum > 1.0 - 1e-12 => "That leaves nothing for those without one, so lower it.",
        _ => return Ok(given.iter().map(|share| share.unwrap_or((1.0 - sum) / open as f64)).collect()),
    };
    Err(line.fault(format!("{what} add up to {}%. {advice}", (sum * 1e8).round() / 1e6)))
}

pub fn percent(share: f64) -> String {
    format!("{}%", figure(100.0 * share))
}

pub fn seed(settings: &mut Settings) -> Result<u64> {
    Ok(settings.number("seed", MAX_SEED)?.unwrap_or(1) as u64)
}

pub struct Draws(Xoshiro256PlusPlus);

impl Draws {
    /// Each name has its own stream, so that no draw depends on how many were made for another.
    pub fn new(seed: u64, name: &str) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(xxh3_64_with_seed(name.as_bytes(), seed)))
    }

    /// One of the choices, each as likely as its weight. None if none has any weight.
    pub fn pick<T>(&mut self, choices: impl Iterator<Item = (T, f64)> + Clone) -> Option<T> {
        let mut left = self.0.random::<f64>() * choices.clone().map(|(_, weight)| weight).sum::<f64>();
        let mut picked = None;
        for (choice, weight) in choices.filter(|(_, weight)| *weight > 0.0) {
            (picked, left) = (Some(choice), left - weight);
            if left < 0.0 {
                break;
            }
        }
        picked
    }
}
