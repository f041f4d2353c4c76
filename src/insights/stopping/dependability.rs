//! How reliable the product has shown itself: in random tests, and in operation.

use serde_json::json;

use crate::causes;
use crate::documents::model::{Block, Cell, Fact};
use crate::error::Result;
use crate::insights::rows::Among;
use crate::insights::{Inquiry, Panel};
use crate::kinds::Activity;
use crate::methods::availability::{self, AvailabilityInput};
use crate::methods::bound::{self, BoundInput};
use crate::results::{Outcome, blocks};
use crate::text::{counted, figure};
use crate::verdicts;

const CONFIDENCE: f64 = 0.95;

/// A share close to 1, in percent, rounded down so that it claims no more than was shown.
fn nearly_all(share: f64) -> String {
    let decimals = (-(1.0 - share).max(1e-9).log10()).floor().clamp(1.0, 7.0) as i32;
    format!("{}%", (share * 10_f64.powi(decimals + 2) + 1e-9).floor() / 10_f64.powi(decimals))
}

pub async fn random_tests(inquiry: &Inquiry<'_>) -> Result<Panel> {
    let assumptions = "The one-sided Clopper-Pearson bound, over the runs that are marked as random tests. They must be independent, follow \
        real use, and be of one unchanged build. Every try counts, so a pass on a retry does not undo a failure.";
    let (records, scope) = (&inquiry.records, &inquiry.matrix.evaluation.scope);
    let (access, panel) = (
        records.access,
        Panel::new(
            "random_tests",
            "Reliability shown by random tests",
            assumptions,
            "/runs?q=random:yes".into(),
        ),
    );
    let build = scope.build.clone().or(verdicts::recent_builds(access, scope, 1).await?.pop());
    let on_build = sqlx::query!(
        "SELECT id, plan_id FROM runs WHERE project_id = $1 AND build_id = $2",
        access.project_id(),
        build.as_ref().map(|build| build.id)
    );
    let on_build = on_build
        .fetch_all(access.pool())
        .await?
        .into_iter()
        .filter(|run| inquiry.figures.cycle.span.takes_plan(run.plan_id));
    let (mut rows, mut runs, mut failures) = (Vec::new(), 0, 0);
    for run in records
        .active(&Vec::from_iter(on_build.map(|run| run.id)))
        .await?
        .iter()
        .filter(|run| run.content.0.0.contains_key("random"))
    {
        let batches = blocks::of_run(
            &mut *access.connection().await?,
            access.project_id(),
            run.id,
            None,
            records.change(),
        )
        .await?;
        let retried =
            causes::retried(access, &Vec::from_iter(batches.iter().map(|loaded| loaded.batch.stamp.batch())))
                .await?
                .len();
        let outcomes =
            || batches.iter().flat_map(|loaded| &loaded.batch.results).map(|result| result.outcome);
        let failed = retried + outcomes().filter(|outcome| outcome.is_failure()).count();
        let tried = failed + outcomes().filter(|outcome| *outcome == Outcome::Passed).count();
        (runs, failures) = (runs + tried, failures + failed);
        rows.push([Cell::item(run), Cell::brief(run.title()), Cell::plain(tried), Cell::plain(failed)]);
    }
    let estimate = |target| {
        bound::estimate(&BoundInput {
            runs: runs as u64,
            failures: failures as u64,
            confidence: CONFIDENCE,
            target,
        })
    };
    let Some((build, lower)) = build.zip(estimate(0.9)?.reliability_lower) else {
        return Ok(panel
            .says("No run on this build is marked as random tests, so no reliability is shown.")
            .with(json!({"runs": 0, "reliability_lower": null})));
    };
    let target = [0.9, 0.99, 0.999, 0.9999, 0.99999, 0.999999]
        .into_iter()
        .find(|target| *target > lower)
        .unwrap_or(0.9999999);
    let needed = estimate(target)?.runs_needed;
    let further = needed.map(|needed| {
        format!(
            " To show {} takes {} more with no failure.",
            nearly_all(target),
            needed.saturating_sub(runs as u64)
        )
    });
    Ok(panel
        .says(format!(
            "{} on {}, with {}, show with 95% confidence that at least {} of uses succeed.{}",
            counted(runs, "random test"),
            build.name,
            counted(failures, "failure"),
            nearly_all(lower),
            further.unwrap_or_default()
        ))
        .with(json!({"build": build.name, "runs": runs, "failures": failures, "confidence": CONFIDENCE, "reliability_lower": lower, "target": target, "runs_needed": needed}))
        .shows(records.table("", &["Run", "Title", "Tests", "Failures"], rows.into_iter(), inquiry.alone("random_tests"))))
}

pub fn availability(inquiry: &Inquiry) -> Result<Panel> {
    let assumptions = "Uptime is the hours entered as operation, and an outage is an incident with a downtime, unless it is rejected. Availability is \
        MTTF over MTTF and MTTR together. The means speak of the future only if failures come at a steady rate.";

    let panel = Panel::new(
        "availability",
        "Time to failure, and availability",
        assumptions,
        inquiry.rows(Among::Outages, &[]),
    );
    let repairs = Vec::from_iter(
        inquiry.incidents(Among::Outages).iter().filter_map(|outage| Some(outage.downtime? / 60.0)),
    );
    let (uptime, count) = (inquiry.figures.cycle.hours(Activity::Operation), repairs.len());
    if uptime == 0.0 {
        return Ok(panel
            .says("No hours of operation have been entered, so there is no estimate.")
            .with(json!({"uptime": 0, "outages": count, "estimates": null})));
    }
    let answer = availability::estimate(&AvailabilityInput { uptime, repairs })?;
    let observed = format!("{} in {} hours of operation", counted(count, "outage"), figure(uptime));
    let sentence = answer.availability.map_or(
        format!("{observed}. With no failure, no mean can be estimated."),
        |share| {
            format!(
                "With {observed}, the product was up {} of the time.{}",
                nearly_all(share),
                if count < 5 { " So few make the means rough." } else { "" }
            )
        },
    );
    let means = [
        ("Mean time to failure (MTTF)", answer.mttf),
        ("Mean time to repair (MTTR)", answer.mttr),
        ("Mean time between failures (MTBF)", answer.mtbf),
    ];
    Ok(panel
        .says(sentence)
        .shows(Block::facts(means.map(|(label, hours)| {
            Fact::new(label, hours.map(|hours| Cell::plain(format!("{} hours", figure(hours)))))
        })))
        .with(json!({"uptime": uptime, "outages": count, "estimates": answer})))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_share_is_never_rounded_up_to_what_it_has_not_reached() {
        assert_eq!(
            [0.98, 0.989_99, 0.999_96, 0.999, 0.0, 1.0].map(super::nearly_all),
            ["98%", "98.9%", "99.996%", "99.9%", "0%", "100%"]
        );
    }
}
