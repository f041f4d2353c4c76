//! The three curves. Time is a share of the whole effort T, and `decay` is b·T.

use serde::Serialize;
use utoipa::ToSchema;

use crate::methods::solve;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = GrowthModel)]
pub enum Model {
    GoelOkumoto,
    MusaOkumoto,
    DelayedS,
}

impl Model {
    pub const ALL: [Self; 3] = [Self::GoelOkumoto, Self::MusaOkumoto, Self::DelayedS];

    pub fn label(self) -> &'static str {
        match self {
            Self::GoelOkumoto => "Goel-Okumoto",
            Self::MusaOkumoto => "Musa-Okumoto",
            Self::DelayedS => "Delayed S-shaped",
        }
    }

    /// ln(F(from + width) − F(from)), without the subtraction, which would cancel.
    pub(super) fn ln_rise(self, decay: f64, from: f64, width: f64) -> f64 {
        let (start, step) = (decay * from, decay * width);
        match self {
            Self::GoelOkumoto => (-(-step).exp_m1()).ln() - start,
            Self::MusaOkumoto => (step / (1.0 + start)).ln_1p().ln(),
            Self::DelayedS => {
                let gone = -(-step).exp_m1();
                let from_zero = if step < 0.03 { small_s_curve(step) } else { gone - step * (1.0 - gone) };
                (start * gone + from_zero).ln() - start
            }
        }
    }

    /// ln F(T).
    pub(super) fn ln_whole(self, decay: f64) -> f64 {
        self.ln_rise(decay, 0.0, 1.0)
    }

    /// ln(λ(T)/m(T)).
    pub(super) fn ln_final_rate(self, decay: f64) -> f64 {
        let ln_slope = match self {
            Self::GoelOkumoto => decay.ln() - decay,
            Self::MusaOkumoto => decay.ln() - decay.ln_1p(),
            Self::DelayedS => 2.0 * decay.ln() - decay,
        };
        ln_slope - self.ln_whole(decay)
    }

    /// The time past T after which the intensity stays within an objective. `ln_excess` is
    /// ln(λ(T)/objective).
    pub(super) fn time_to_fall(self, decay: f64, ln_excess: f64) -> f64 {
        let time = match self {
            Self::GoelOkumoto => ln_excess / decay,
            Self::MusaOkumoto => ln_excess.exp_m1() * (1.0 + 1.0 / decay),
            Self::DelayedS => {
                // The intensity rises until b·t = 1, so it may pass the objective only later.
                let crest = decay.max(1.0);
                let excess = |at: f64| ln_excess + (at / decay).ln() - (at - decay);
                if excess(crest) <= 0.0 {
                    return 0.0;
                }
                let beyond = 2.0 * (crest + excess(crest));
                solve::root(crest, beyond, 1e-10, excess).unwrap_or(beyond) / decay - 1.0
            }
        };
        time.max(0.0)
    }
}

/// The power series of 1 − (1 + x)·exp(−x).
fn small_s_curve(x: f64) -> f64 {
    const TERMS: [f64; 7] =
        [1.0 / 2.0, -1.0 / 3.0, 1.0 / 8.0, -1.0 / 30.0, 1.0 / 144.0, -1.0 / 840.0, 1.0 / 5760.0];
    x * x * TERMS.iter().rev().fold(0.0, |sum, term| sum * x + term)
}
