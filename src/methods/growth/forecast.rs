//! What follows from a fit. Each interval spans all that the likelihood-ratio test does not reject.

use super::fit::{Candidate, FLOOR, Fit};
use super::{Estimate, Model};
use crate::methods::solve;

/// As a multiple of the effort so far.
const FOR_EVER: f64 = 1e50;

impl Fit {
    pub fn a(&self) -> f64 {
        self.failures / self.model.ln_whole(self.decay).exp()
    }

    pub fn b(&self) -> f64 {
        self.decay / self.end
    }

    pub fn expected(&self, time: f64) -> f64 {
        self.failures * self.share(self.decay, 0.0, time / self.end)
    }

    pub fn intensity(&self) -> Estimate {
        self.of_intensity(|_, ln_intensity| ln_intensity.exp())
    }

    pub fn further(&self, objective: f64) -> Estimate {
        self.of_intensity(|decay, ln_intensity| {
            let time = self.model.time_to_fall(decay, ln_intensity - objective.ln());
            if time > 0.0 && is_zero(decay) { f64::INFINITY } else { time * self.end }
        })
    }

    pub fn remaining(&self) -> Option<Estimate> {
        let is_bounded = !self.candidates.iter().any(|candidate| is_zero(candidate.decay));
        (self.model != Model::MusaOkumoto).then(|| {
            let all = self.failures_within(FOR_EVER);
            Estimate { high: all.high.filter(|_| is_bounded), ..all }
        })
    }

    /// The failures between the end and `time`.
    pub fn failures_until(&self, time: f64) -> Estimate {
        self.failures_within(time / self.end - 1.0)
    }

    /// The interval is for the count itself, which varies about its expectation.
    fn failures_within(&self, width: f64) -> Estimate {
        let estimate = self.failures * self.share(self.decay, 1.0, width);
        let counts = self.candidates.iter().flat_map(|&Candidate { decay, slack }| {
            plausible_counts(self.failures, self.share(decay, 1.0, width), slack).map(f64::round)
        });
        span(estimate, counts.chain([estimate.floor(), estimate.ceil()]))
    }

    /// The failures expected in a stretch, as a share of those expected so far.
    fn share(&self, decay: f64, from: f64, width: f64) -> f64 {
        (self.model.ln_rise(decay, from, width.clamp(0.0, FOR_EVER)) - self.model.ln_whole(decay)).exp()
    }

    /// `figure` takes b·T and ln λ(T), and rises with the second.
    fn of_intensity(&self, figure: impl Fn(f64, f64) -> f64) -> Estimate {
        let at = |decay: f64, deviations: f64| {
            // The likelihood of a Poisson mean is very nearly normal in its cube root.
            let mean = self.failures * (1.0 + deviations / (3.0 * self.failures.sqrt())).max(0.0).powi(3);
            figure(decay, (mean / self.end).ln() + self.model.ln_final_rate(decay))
        };
        let ends = |&Candidate { decay, slack }| [at(decay, -slack.sqrt()), at(decay, slack.sqrt())];
        span(at(self.decay.max(2.0 * FLOOR), 0.0), self.candidates.iter().flat_map(ends))
    }
}

fn is_zero(decay: f64) -> bool {
    decay <= FLOOR.exp_m1()
}

fn span(estimate: f64, values: impl Iterator<Item = f64>) -> Estimate {
    let (low, high) =
        values.fold((estimate, estimate), |(low, high), value| (low.min(value), high.max(value)));
    Estimate { estimate, low, high: high.is_finite().then_some(high) }
}

/// The least and greatest count, expected to be `ratio` times the count `seen`, whose deviance from that
/// split is within `slack`.
fn plausible_counts(seen: f64, ratio: f64, slack: f64) -> [f64; 2] {
    let expected = seen * ratio;
    if ratio < 1e-100 || slack < 1e-6 {
        return [expected; 2];
    }
    let beyond = |count: f64| {
        let surplus = (count - expected) / (seen + count);
        let of_count =
            if count > 0.0 { count * (surplus / ratio).max(f64::EPSILON - 1.0).ln_1p() } else { 0.0 };
        let of_seen = seen * ((seen + expected) / (seen + count)).ln();
        (2.0 * (of_seen + of_count)).max(0.0).sqrt() - slack.sqrt()
    };
    let tolerance = 0.01 + 1e-6 * expected;
    let mut far = expected + 1.0 + 1.5 * (slack * expected * (1.0 + ratio)).sqrt();
    while beyond(far) < 0.0 {
        far *= 2.0;
    }
    [0.0, far]
        .map(|end: f64| solve::root(end.min(expected), end.max(expected), tolerance, beyond).unwrap_or(end))
}
