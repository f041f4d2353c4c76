//! Sharing out a run's lines.

use serde::Deserialize;
use utoipa::ToSchema;

use super::lines;
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::Glossary;
use crate::projects::{Access, Role};
use crate::{inbox, text};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    /// Keys of cases, each perhaps with a variant after a space. With none given, all that have no result.
    pub lines: Option<Vec<String>>,
    /// Testers' emails. Several share the lines by estimated time, and none takes the lines back.
    #[serde(default)]
    pub to: Vec<String>,
}

/// For each estimate, which of the people takes it. Each gets one stretch, so that cases stay in their order.
fn divide(estimates: &[i32], people: usize) -> Vec<usize> {
    let weight = |estimate: &i32| i64::from(*estimate).max(1);
    let total: i64 = estimates.iter().map(weight).sum();
    let takers = estimates.iter().map(weight).scan(0, |before, own| {
        *before += own;
        Some(((2 * *before - own) * people as i64 / (2 * total)) as usize)
    });
    takers.collect()
}

pub async fn assign(access: &Access, key: &str, assignment: &Assignment) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (run, _) = super::active(&mut change, key).await?;
    let count = assign_within(&mut change, run.id, assignment).await?;
    let whom =
        if assignment.to.is_empty() { "nobody".into() } else { text::counted(assignment.to.len(), "tester") };
    change
        .commit(Entry::on(
            run.id,
            "run.assign",
            format!("Assigned {} of {} to {whom}", text::counted(count, "line"), run.key),
        ))
        .await
}

/// Says how many lines that were.
pub async fn assign_within(change: &mut Change<'_>, run: i32, assignment: &Assignment) -> Result<usize> {
    let (project, graph, glossary) =
        (change.project_id(), change.graph().await?, Glossary::load(change.access(), change.db()).await?);
    let tester = |email: &String| match glossary.member("to", email)? {
        person if person.role >= Some(Role::Tester) => Ok(person.id),
        person => Err(Error::field("to", format!("{} is a viewer, and cannot record results.", person.name))),
    };
    let people = assignment.to.iter().map(tester).collect::<Result<Vec<i32>>>()?;
    let chosen = lines::named(
        &graph,
        lines::load(change.db(), project, run, None).await?,
        assignment.lines.as_deref(),
    )?;
    if chosen.is_empty() {
        return Err(Error::field("lines", "There is nothing to assign."));
    }
    let takers = divide(&chosen.iter().map(|line| line.estimate_s).collect::<Vec<_>>(), people.len());
    let takers: Vec<Option<i32>> = takers.into_iter().map(|index| people.get(index).copied()).collect();
    let (cases, variants): (Vec<i32>, Vec<String>) =
        chosen.into_iter().map(|line| (line.case, line.variant)).unzip();
    change.cover(serde_json::to_vec(&(&cases, &variants, &takers))?);
    sqlx::query!(
        "UPDATE run_lines SET assignee = new.assignee FROM unnest($3::integer[], $4::text[], $5::integer[]) AS new (case_id, variant, assignee)
         WHERE (project_id, run_id, run_lines.case_id, run_lines.variant) = ($1, $2, new.case_id, new.variant)",
        project, run, &cases, &variants, &takers as _
    )
    .execute(change.db())
    .await?;
    let told: Vec<_> = people
        .iter()
        .filter(|person| takers.contains(&Some(**person)))
        .map(|person| (*person, run))
        .collect();
    inbox::tell(change, &told, "assigned you cases in").await.map(|()| cases.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn everyone_is_within_the_longest_case_of_an_equal_share(estimates in prop::collection::vec(1..900, 1..40), people in 1..6usize) {
            let takers = super::divide(&estimates, people);
            prop_assert!(takers.is_sorted() && takers.iter().all(|taker| *taker < people));
            for person in 0..people {
                let own: i32 = estimates.iter().zip(&takers).filter(|(_, taker)| **taker == person).map(|(estimate, _)| estimate).sum();
                prop_assert!((own - estimates.iter().sum::<i32>() / people as i32).abs() <= *estimates.iter().max().unwrap());
            }
        }
    }
}
