//! The calculators: numbers in, numbers out, with no database. `docs/methods.md` describes them.

pub mod api;
pub mod availability;
pub mod bound;
pub mod boundaries;
pub mod covering;
pub mod decisions;
pub mod growth;
pub mod integration;
pub mod pace;
pub mod paths;
pub mod recapture;
pub mod seeding;
pub mod usage;

mod check;
mod solve;
#[cfg(test)]
pub mod testing;
