//! What an analysis of reliability growth says.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::Model;
use super::fit::Fit;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GrowthAnswer {
    pub failures: u32,
    /// The whole effort observed.
    pub end: f64,
    /// How often the intervals hold the truth.
    pub level: f64,
    pub laplace: Option<f64>,
    /// Null with too little data.
    pub trend: Option<GrowthTrend>,
    /// Every model, null where it has no estimate.
    #[schema(value_type = BTreeMap<Model, ModelFitOrNull>)]
    pub models: BTreeMap<Model, Option<ModelFit>>,
    /// The reason for each null in `models`.
    pub unfitted: BTreeMap<Model, String>,
    /// The model with the lowest AIC. Null with too little data.
    pub best: Option<Model>,
    pub advice: GrowthAdvice,
    /// The advice and its reason, in one sentence.
    pub sentence: String,
    /// Warnings, and the reasons for other nulls.
    pub notes: Vec<String>,
}

// utoipa cannot describe a map whose values are optional.
#[derive(ToSchema)]
#[allow(dead_code)]
struct ModelFitOrNull(Option<ModelFit>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GrowthTrend {
    Growth,
    None,
    Deterioration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GrowthAdvice {
    Stop,
    Continue,
    /// Growth is shown, but there is no objective to hold it against.
    NoObjective,
    TooLittleData,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ModelFit {
    pub a: f64,
    pub b: f64,
    pub log_likelihood: f64,
    pub aic: f64,
    /// Failures per unit of effort, at the end.
    pub intensity: Option<Estimate>,
    /// Faults not yet found.
    pub remaining: Option<Estimate>,
    /// The further effort that reaches the objective.
    pub further: Option<Estimate>,
    pub holdout: Option<Holdout>,
    /// The reasons for the nulls above.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) fit: Fit,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = GrowthEstimate)]
pub struct Estimate {
    pub estimate: f64,
    pub low: f64,
    /// Null where the data sets no upper limit.
    pub high: Option<f64>,
}

/// What the model, fitted to the first two thirds of the effort, predicts for the rest.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[schema(as = GrowthHoldout)]
pub struct Holdout {
    /// The effort at which the prediction starts.
    pub from: f64,
    pub predicted: f64,
    pub low: f64,
    pub high: f64,
    pub actual: u32,
}

impl GrowthAnswer {
    pub fn shows_growth(&self) -> bool {
        self.trend == Some(GrowthTrend::Growth)
    }

    pub fn best_fit(&self) -> Option<&ModelFit> {
        self.models.get(&self.best?)?.as_ref()
    }
}

impl ModelFit {
    /// The failures expected from the start up to effort `time`: m(t).
    pub fn expected(&self, time: f64) -> f64 {
        self.fit.expected(time)
    }

    /// The lowest and highest plausible count of all failures by a `time` past the end.
    /// None with too little data.
    pub fn band(&self, time: f64) -> Option<(f64, f64)> {
        self.intensity?;
        let more = self.fit.failures_until(time);
        Some((self.fit.failures + more.low, self.fit.failures + more.high?))
    }
}
