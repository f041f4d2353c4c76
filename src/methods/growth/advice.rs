//! Whether testing can stop, and what the reader should be wary of.

use std::collections::BTreeMap;

use super::history::History;
use super::{GrowthAdvice, GrowthTrend, MIN_FAILURES, Model, ModelFit};

/// The Laplace factor that chance alone passes, either way, one time in twenty.
const SIGNIFICANT: f64 = 1.96;
const FEW_FAILURES: u32 = 20;

pub fn trend(laplace: f64) -> GrowthTrend {
    match laplace {
        _ if laplace <= -SIGNIFICANT => GrowthTrend::Growth,
        _ if laplace >= SIGNIFICANT => GrowthTrend::Deterioration,
        _ => GrowthTrend::None,
    }
}

pub fn advise(
    history: &History,
    trend: Option<GrowthTrend>,
    best: Option<&ModelFit>,
) -> (GrowthAdvice, String) {
    use GrowthAdvice::{Continue, NoObjective, Stop, TooLittleData};
    if !history.is_enough() {
        let seen = history.separate_failures();
        let reason = format!("it takes {MIN_FAILURES} failures at separate times, and the record has {seen}");
        return (TooLittleData, format!("There is too little data to judge: {reason}."));
    }
    let (advice, sentence) = match (trend, best.map(|best| best.further)) {
        (None, _) => (TooLittleData, "There is too little data to judge: one interval shows no trend."),
        (Some(GrowthTrend::Deterioration), _) => (Continue, "Keep testing: failures are coming more often."),
        (Some(GrowthTrend::None), _) => {
            (Continue, "Keep testing: failures have not been shown to be coming less often.")
        }
        (_, None) => (TooLittleData, "Failures are coming less often, but no model can say by how much."),
        (_, Some(None)) => {
            (NoObjective, "Failures are coming less often, but advice to stop needs an intensity objective.")
        }
        (_, Some(Some(further))) if further.estimate > 0.0 => (
            Continue,
            "Keep testing: failures are coming less often, but the best model has not reached the objective.",
        ),
        _ => (
            Stop,
            "Testing can stop: failures are coming less often, and the best model meets the objective.",
        ),
    };
    (advice, sentence.into())
}

pub fn notes(
    history: &History,
    trend: Option<GrowthTrend>,
    advice: GrowthAdvice,
    models: &BTreeMap<Model, Option<ModelFit>>,
) -> Vec<String> {
    let mut notes = vec![];
    if history.laplace().is_none() {
        notes.push("The Laplace factor needs a failure before the end, and more than one interval.".into());
    }
    if history.separate_failures() < history.failures {
        notes.push(
            "Some failures share a time. If they are not independent, the intervals are too narrow.".into(),
        );
    }
    if trend.is_some() && history.separate_failures() < FEW_FAILURES {
        notes.push(format!("With fewer than {FEW_FAILURES} separate failures, every estimate is rough."));
    }
    if trend.is_some_and(|trend| trend != GrowthTrend::Growth) && models.values().any(Option::is_some) {
        notes.push("The models assume growth that the data does not show, so do not rely on them.".into());
    }
    for fit in models.values().flatten().filter(|_| advice == GrowthAdvice::Stop) {
        let doubt = match fit.further {
            Some(further) if further.estimate > 0.0 => "is not met",
            Some(further) if further.high != Some(0.0) => {
                "is met by the estimate, but not across its interval"
            }
            _ => continue,
        };
        notes.push(format!("By {}, the objective {doubt}.", fit.fit.model.label()));
    }
    notes
}
