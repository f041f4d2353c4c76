//! jest-junit writes a `test.todo` just as it does a pass that took no time. Only its suite's count leaves it out.

use crate::error::Result;
use crate::formats::draft::{Draft, Held};
use crate::formats::{Entry, Take};
use crate::results::Outcome;
use crate::text;

/// The class of the two entries for a file that could not be loaded.
pub const CRASHED: &str = "Test suite failed to run";

#[derive(Default)]
pub struct Suite {
    counted: Option<usize>,
    seen: usize,
    instant: Vec<Draft>,
    held: Held,
}

impl Suite {
    pub fn new(counted: Option<usize>) -> Self {
        Self { counted, ..Self::default() }
    }

    pub fn add(&mut self, mut test: Draft, take: Take) -> Result<()> {
        self.seen += 1;
        if test.outcome != Outcome::Passed || test.duration_ms != Some(0) {
            return test.send(take);
        }
        self.held.keep(&mut test).map(|()| self.instant.push(test))
    }

    /// Where it cannot be told which are unwritten, none that could be may verify anything.
    pub fn finish(self, take: Take) -> Result<()> {
        let unwritten = self.counted.map_or(0, |counted| self.seen.saturating_sub(counted));
        let is_clear = unwritten >= self.instant.len();
        for mut test in self.instant {
            let (title, mut names) = ([&*test.group, &test.name].join(" "), test.names.clone());
            names.title(&title);
            if is_clear {
                (test.outcome, test.detail.message) = (Outcome::Skipped, "To do".into());
            } else if unwritten > 0 && names.all().next().is_some() {
                test.outcome = Outcome::Skipped;
                let doubt = format!(
                    "{} counts as skipped: its file has a `test.todo`, which Jest's report does not tell from it.",
                    text::quoted(&test.name)
                );
                take(Entry::Warning(doubt))?;
            }
            test.send(take)?;
        }
        Ok(())
    }
}
