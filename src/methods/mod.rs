//! The calculators: numbers in, numbers out, with no database. `docs/methods.md` describes them.

pub mod api;
pub mod availability;
pub mod bound;
pub mod growth;
pub mod pace;
pub mod recapture;
pub mod seeding;

mod check;
mod solve;
#[cfg(test)]
mod testing;
