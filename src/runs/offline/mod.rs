//! A run as a spreadsheet, to fill in away from Casebook and bring back.

mod read;
pub mod routes;
mod write;

const RUN: &str = "Run";
const CASE: &str = "Case";
const VARIANT: &str = "Variant";
const REVISION: &str = "Revision";
/// How many results the line had when the sheet was made.
const ATTEMPTS: &str = "Attempts so far";
const OUTCOME: &str = "Outcome";
const VALUES: &str = "Measured values";
const COMMENT: &str = "Comment";

/// Other projects have runs and cases with the same keys.
fn name(access: &crate::projects::Access, run: &str) -> String {
    format!("{}/{run}", access.project().key)
}
