//! Each case's verdicts on the last few builds.

use foldhash::{HashMap, HashSet};

use crate::error::Result;
use crate::projects::Access;
use crate::verdicts::{self, Evaluation, Scope, Verdict};

pub const BUILDS: i64 = 8;

#[derive(Default)]
pub struct Strips {
    /// Oldest first.
    builds: Vec<String>,
    verdicts: HashMap<i32, Vec<Verdict>>,
}

impl Strips {
    pub async fn load(access: &Access, scope: &Scope, cases: &HashSet<i32>) -> Result<Self> {
        let mut strips = Self::default();
        if cases.is_empty() {
            return Ok(strips);
        }
        for build in verdicts::recent_builds(access, scope, BUILDS).await? {
            strips.builds.push(build.name.clone());
            for (case, judged) in Evaluation::of(access, scope.on_build(build), Some(cases)).await?.cases() {
                // A strip shows what happened on each build. That the case has changed since is said beside it.
                let happened =
                    if judged.verdict == Verdict::Stale { Verdict::Passed } else { judged.verdict };
                strips.verdicts.entry(case).or_default().push(happened);
            }
        }
        Ok(strips)
    }

    pub fn is_empty(&self) -> bool {
        self.builds.is_empty()
    }

    pub fn of(&self, case: &i32) -> Vec<(&str, Verdict)> {
        self.builds
            .iter()
            .map(String::as_str)
            .zip(self.verdicts.get(case).into_iter().flatten().copied())
            .collect()
    }
}
