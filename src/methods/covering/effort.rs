//! Work is counted in steps and never in time, so that every machine gives the same rows.

use std::cell::Cell;

/// About a second.
const MAX_STEPS: u64 = 900_000_000;
/// Past this, no more is spent on making an array smaller.
const LAST_POLISH: u64 = 250_000_000;

/// Why a model has no array, as a sentence for its author.
#[derive(Debug)]
pub struct Refusal(pub String);

#[derive(Default)]
pub struct Effort(Cell<u64>);

impl Effort {
    pub fn spend(&self, steps: usize) {
        self.0.set(self.0.get() + steps as u64);
    }

    pub fn check(&self) -> Result<(), Refusal> {
        if self.0.get() <= MAX_STEPS {
            return Ok(());
        }
        let advice = "Lower the strength, or use fewer parameters, values or constraints.";
        Err(Refusal(format!("This model is too large to work out. {advice}")))
    }

    /// Tells whether any is left of one in `shares` of the steps that remain for polishing.
    pub(super) fn allowance(&self, shares: u64) -> impl Fn() -> bool {
        let end = self.0.get() + LAST_POLISH.saturating_sub(self.0.get()) / shares;
        move || self.0.get() < end
    }
}
