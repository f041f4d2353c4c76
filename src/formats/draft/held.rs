//! A bound on what a reader keeps until a later part of its report explains it.

use super::Draft;
use crate::error::{Error, Result};

const HELD_LIMIT: usize = 512 << 20;

/// A count of bytes.
#[derive(Default)]
pub struct Held(usize);

impl Held {
    pub fn add(&mut self, bytes: usize) -> Result<()> {
        self.0 += bytes;
        if self.0 > HELD_LIMIT {
            return Err(Error::TooLarge(format!(
                "Reading the report needs over {} MiB of memory. Send it in shards.",
                HELD_LIMIT >> 20
            )));
        }
        Ok(())
    }

    pub fn keep(&mut self, draft: &mut Draft) -> Result<()> {
        draft.settle();
        self.add(draft.weight())
    }

    /// Counts what a change adds to something that is already held.
    pub fn change<T>(
        &mut self,
        held: &mut T,
        weight: fn(&T) -> usize,
        change: impl FnOnce(&mut T),
    ) -> Result<()> {
        self.release(weight(held));
        change(held);
        self.add(weight(held))
    }

    pub fn release(&mut self, bytes: usize) {
        self.0 = self.0.saturating_sub(bytes);
    }
}
