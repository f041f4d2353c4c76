//! Reads a build, an environment and a branch from a run's name, since TestRail's clients send no more. It is pure.

use regex::Regex;

use crate::error::{Error, Result};
use crate::kinds::Run;

const PARTS: [&str; 3] = ["build", "environment", "branch"];

pub struct Pattern(Option<Regex>);

impl Pattern {
    /// An empty one reads nothing, and fits every name.
    pub fn new(pattern: &str) -> Result<Self> {
        let mut written = regex::escape(pattern).replace(r"\*", ".*?");
        for part in PARTS {
            written = written.replacen(&format!(r"\{{{part}\}}"), &format!("(?<{part}>.+?)"), 1);
        }
        let refusal = || {
            Error::field(
                "run_name_pattern",
                "Use each of {build}, {environment} and {branch} at most once, and no other braces.",
            )
        };
        match Regex::new(&format!("(?i)^{written}$")) {
            Ok(regex) if !written.contains(['{', '}']) => {
                Ok(Self(Some(regex).filter(|_| !pattern.is_empty())))
            }
            _ => Err(refusal()),
        }
    }

    /// None if the name does not fit.
    pub fn read(&self, name: &str) -> Option<Run> {
        let run = Run { title: name.trim().into(), ..Run::default() };
        let Some(regex) = &self.0 else { return Some(run) };
        let found = regex.captures(name.trim())?;
        let [build, environment, branch] =
            PARTS.map(|part| Some(found.name(part)?.as_str().trim().to_owned()));
        Some(Run { build, environment, branch, ..run })
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn a_name_gives_its_parts_if_it_fits() {
        let pattern = Pattern::new("* build {build} ({environment})").unwrap();
        let run = pattern.read("Nightly tests Build 2.4+1 (Chrome 130)").unwrap();
        assert_eq!(
            (run.build.as_deref(), run.environment.as_deref(), run.branch),
            (Some("2.4+1"), Some("Chrome 130"), None)
        );
        assert!(pattern.read("Nightly tests").is_none());
        assert!(Pattern::new("{biuld}").is_err() && Pattern::new("{build} {build}").is_err());
    }
}
