//! Operational profiles: how likely each operation is in real use, and tests shared out to match.

mod cases;
mod operation;
mod plan;
mod read;

#[cfg(test)]
mod tests;

use serde_json::json;

use self::plan::{Allotment, Plan};
use self::read::Profile;
use super::states::words::listed;
use super::usage::chance::percent;
use super::worked::Worked;
use crate::error::Result;
use crate::text::counted;

pub const EXAMPLE: &str = include_str!("example.txt");
pub const HELP: &str = "\
- `tests: 50` is the number of tests to share out.
- `group: Staff = 10%` is a group of users and its share. Groups without one share equally what is left.
- `stratum: Buying` gathers the operations below it.
- `operation: Pay` starts an operation. Below it:
  - `rate: Staff = 5, Guests = 0.2` is how often one user does it, and `rate: 5` is the same for every group.
  - `do: …` and `expect: …` make a step. Repeat them for more.
  - `vary: Card = debit, credit` draws one of the values for each test, and `{Card}` in a step stands for it.
  - `critical: yes` adds a test of its own, which does not count towards reliability.
- `given: …` says what must hold before every case, and `seed: 7` chooses the draws.
- A line that starts with `#` is a comment.";

pub fn work(model: &str) -> Result<Worked> {
    let profile = read::read(model)?;
    let plan = plan::plan(&profile);
    let mut worked = describe(&profile, &plan);
    worked.goal_noun = "operation";
    worked.goals = profile.operations.iter().map(|operation| operation.name.clone()).collect();
    match cases::generate(&profile, &plan) {
        Ok(cases) => worked.cases = cases,
        Err(obstacle) => worked.obstacle = Some(obstacle),
    }
    Ok(worked)
}

fn describe(profile: &Profile, plan: &Plan) -> Worked {
    let operations = || profile.operations.iter().zip(&plan.operations);
    let strata = || profile.strata.values().zip(&plan.strata);
    let named = |(name, share): (&String, &Allotment)| {
        let Allotment { probability, tests } = share;
        json!({"name": name, "probability": probability, "tests": tests})
    };
    let critical = profile.operations.iter().filter(|operation| operation.critical).count();
    let figures = json!({
        "operations": operations().map(|(operation, share)| named((&operation.name, share))).collect::<Vec<_>>(),
        "strata": strata().map(named).collect::<Vec<_>>(),
        "critical": critical,
    });
    let mut worked = Worked { figures, ..Worked::default() };

    let tests = profile.tests.unwrap_or(0);
    let sampled = plan.operations.iter().filter(|share| share.tests > 0).count();
    let (count, all) = (counted(tests, "test"), counted(plan.operations.len(), "operation"));
    worked.say(format!("The plan gives {count} to {sampled} of {all}, in proportion to their use."));
    if critical > 0 {
        worked.say(format!(
            "Critical operations add {}, outside the estimate of reliability.",
            counted(critical, "test")
        ));
    }
    let missed = operations().filter(|(operation, share)| share.tests == 0 && !operation.critical);
    let missed = listed(missed.map(|(operation, _)| &operation.name));
    if tests > 0 && !missed.is_empty() {
        worked
            .warn(format!("No test goes to {missed}. Ask for more tests, or mark what matters as critical."));
    }

    let rows = operations().map(|(operation, share)| {
        let (stratum, added) =
            (&profile.strata[operation.stratum], if operation.critical { "1" } else { "" });
        [
            operation.name.clone(),
            stratum.clone(),
            percent(share.probability),
            share.tests.to_string(),
            added.into(),
        ]
    });
    worked.tabulate(
        "Operations",
        ["Operation", "Stratum", "Probability", "Tests", "Added as critical"],
        rows,
    );
    if profile.strata.values().any(|name| !name.is_empty()) {
        let rows = strata().map(|(name, share)| {
            let name = if name.is_empty() { "No stratum" } else { name };
            [name.into(), percent(share.probability), share.tests.to_string()]
        });
        worked.tabulate("Strata", ["Stratum", "Probability", "Tests"], rows);
    }
    let total: f64 = profile.operations.iter().map(|operation| operation.weight()).sum();
    let groups = profile.groups.values().enumerate().filter(|(_, (name, _))| !name.is_empty());
    let rows = groups.map(|(group, (name, share))| {
        let parts = profile.operations.iter().filter_map(|operation| *operation.use_by_group.get(group)?);
        [name.clone(), percent(*share), percent(parts.sum::<f64>() / total)]
    });
    worked.tabulate("User groups", ["Group", "Share of users", "Share of use"], rows);
    worked
}
