//! A model's log-likelihood as a function of `decay` (b·T) alone, with `a` at its best.

use statrs::function::factorial::ln_factorial;

use super::Model;
use super::history::{History, Period, Record};

pub struct Likelihood {
    model: Model,
    failures: f64,
    sample: Sample,
    /// The terms that `decay` has no part in.
    pub constant: f64,
}

/// Times are shares of the whole effort.
enum Sample {
    Times {
        times: Vec<f64>,
        sum: f64,
        sum_of_logs: f64,
    },
    /// Only those with a failure.
    Periods(Vec<Period>),
}

impl Likelihood {
    pub fn new(model: Model, history: &History) -> Self {
        let failures = f64::from(history.failures);
        let (sample, constant) = match history.record {
            Record::Times(times) => {
                let times: Vec<f64> = times.iter().map(|time| time / history.end).collect();
                let (sum, sum_of_logs) = (times.iter().sum(), times.iter().map(|time| time.ln()).sum());
                (Sample::Times { times, sum, sum_of_logs }, failures * history.end.ln())
            }
            Record::Grouped { ends, counts } => (
                Sample::Periods(history.periods(ends, counts).filter(|period| period.count > 0.0).collect()),
                counts.iter().map(|&count| ln_factorial(count.into())).sum(),
            ),
        };
        Self { model, failures, sample, constant: failures * (failures.ln() - 1.0) - constant }
    }

    /// Without `constant`.
    pub fn at(&self, decay: f64) -> f64 {
        let observed = match &self.sample {
            Sample::Times { times, sum, sum_of_logs } => {
                let scale = self.failures * decay.ln();
                match self.model {
                    Model::GoelOkumoto => scale - decay * sum,
                    Model::MusaOkumoto => scale - sum_of_ln_1p(times, decay),
                    Model::DelayedS => 2.0 * scale + sum_of_logs - decay * sum,
                }
            }
            Sample::Periods(periods) => {
                let rise = |period: &Period| self.model.ln_rise(decay, period.from, period.width);
                periods.iter().map(|period| period.count * rise(period)).sum()
            }
        };
        observed - self.failures * self.model.ln_whole(decay)
    }

    /// The time of the first failure, or the end of the first interval with one.
    pub fn earliest(&self) -> f64 {
        match &self.sample {
            Sample::Times { times, .. } => times[0],
            Sample::Periods(periods) if periods[0].from > 0.0 => periods[0].from,
            Sample::Periods(periods) => periods[0].width,
        }
    }

    /// Whether the likelihood, whose highest value found is `peak`, is as high as b tends to 0.
    pub fn is_highest_at_zero(&self, peak: f64) -> bool {
        // An even rate must not pass for a falling one by rounding.
        const ROUNDING: f64 = 1e-11;
        match self.model {
            Model::GoelOkumoto => {
                self.total(|time| time, |from, width| from + width / 2.0) / self.failures > 0.5 - ROUNDING
            }
            Model::DelayedS => {
                let centre =
                    |from, width: f64| from + width * (from + width * 2.0 / 3.0) / (2.0 * from + width);
                self.total(|time| time, centre) / self.failures > 2.0 / 3.0 - ROUNDING
            }
            Model::MusaOkumoto => peak < self.total(|_| 0.0, |_, width| width.ln()) + 1e-6,
        }
    }

    fn total(&self, of_time: fn(f64) -> f64, of_period: fn(f64, f64) -> f64) -> f64 {
        match &self.sample {
            Sample::Times { times, .. } => times.iter().copied().map(of_time).sum(),
            Sample::Periods(periods) => {
                periods.iter().map(|period| period.count * of_period(period.from, period.width)).sum()
            }
        }
    }
}

/// Σ ln(1 + decay·time). This has no sufficient statistic, so one logarithm serves as many factors as
/// cannot overflow.
fn sum_of_ln_1p(times: &[f64], decay: f64) -> f64 {
    let factors = (700.0 / decay.ln_1p()).clamp(1.0, 16.0) as usize;
    let product = |times: &[f64]| times.iter().map(|time| 1.0 + decay * time).product::<f64>();
    times.chunks(factors).map(|times| product(times).ln()).sum()
}
