//! Reliability growth: the trend, three fitted models, and whether testing can stop.

mod advice;
mod answer;
mod fit;
mod forecast;
mod history;
mod likelihood;
mod model;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Deserialize;
use utoipa::ToSchema;

pub use self::answer::{Estimate, GrowthAdvice, GrowthAnswer, GrowthTrend, Holdout, ModelFit};
use self::fit::Fit;
use self::history::History;
pub use self::model::Model;
use super::check;
use crate::error::Result;

/// With fewer failures, nothing is derived from a fit.
pub const MIN_FAILURES: u32 = 5;
const DEFAULT_LEVEL: f64 = 0.9;

/// Either `times` and `end`, or `intervals` and `counts`.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GrowthInput {
    /// The cumulative effort at each failure, in order.
    pub times: Option<Vec<f64>>,
    /// The whole effort.
    pub end: Option<f64>,
    /// The cumulative effort at the end of each interval, in order.
    pub intervals: Option<Vec<f64>>,
    /// The failures in each interval.
    pub counts: Option<Vec<u32>>,
    /// The failure intensity to reach, in failures per unit of effort.
    pub objective: Option<f64>,
    /// How often the intervals should hold the truth: 0.9 unless given.
    pub level: Option<f64>,
}

pub fn analyse(input: &GrowthInput) -> Result<GrowthAnswer> {
    let history = History::read(input)?;
    let level = input.level.unwrap_or(DEFAULT_LEVEL);
    check::probability("level", level)?;
    if let Some(objective) = input.objective {
        check::positive("objective", objective)?;
    }
    let (mut models, mut unfitted) = (BTreeMap::new(), BTreeMap::new());
    for model in Model::ALL {
        let fit = Fit::new(model, &history, level).map_err(|reason| unfitted.insert(model, reason.into()));
        models.insert(model, fit.ok().map(|fit| derive(fit, &history, input.objective, level)));
    }
    let laplace = history.laplace();
    let trend = laplace.filter(|_| history.is_enough()).map(advice::trend);
    let fitted = models.values().flatten().filter(|_| history.is_enough());
    let best = fitted.min_by(|one, other| one.aic.total_cmp(&other.aic));
    let (advice, sentence) = advice::advise(&history, trend, best);
    Ok(GrowthAnswer {
        failures: history.failures,
        end: history.end,
        level,
        laplace,
        trend,
        best: best.map(|best| best.fit.model),
        notes: advice::notes(&history, trend, advice, &models),
        models,
        unfitted,
        advice,
        sentence,
    })
}

fn derive(fit: Fit, history: &History, objective: Option<f64>, level: f64) -> ModelFit {
    let mut notes = vec![];
    let (mut intensity, mut remaining, mut further, mut holdout) = (None, None, None, None);
    if history.is_enough() {
        intensity = Some(fit.intensity());
        remaining = fit.remaining();
        if remaining.is_none() {
            notes.push("This model has no finite total of faults, so it cannot say how many remain.".into());
        }
        further = objective.map(|objective| fit.further(objective));
        if further.is_none() {
            notes.push("Further testing cannot be estimated without an objective.".into());
        }
        if remaining.iter().chain(&further).any(|figure| figure.high.is_none()) {
            notes.push("The failure rate may not be falling at all, so there is no upper limit.".into());
        }
        holdout = hold_out(fit.model, history, level).map_err(|reason| notes.push(reason)).ok();
    } else {
        notes.push("There are too few failures to derive anything from this fit.".into());
    }
    let (a, b, log_likelihood) = (fit.a(), fit.b(), fit.log_likelihood);
    let aic = 4.0 - 2.0 * log_likelihood;
    ModelFit { a, b, log_likelihood, aic, intensity, remaining, further, holdout, notes, fit }
}

fn hold_out(model: Model, history: &History, level: f64) -> Result<Holdout, String> {
    let refuse = |reason| format!("The first two thirds of the effort give no prediction to check. {reason}");
    let earlier = history.first_two_thirds();
    if !earlier.is_enough() {
        return Err(refuse("They hold too few failures."));
    }
    let fit = Fit::new(model, &earlier, level).map_err(refuse)?;
    let Estimate { estimate, low, high } = fit.failures_until(history.end);
    let high = high.ok_or_else(|| refuse("They set no upper limit."))?;
    let actual = history.failures - earlier.failures;
    Ok(Holdout { from: earlier.end, predicted: estimate, low, high, actual })
}
