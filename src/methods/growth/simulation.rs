//! Failures drawn from known models: the fits must recover them, and the intervals hold the truth.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{Estimate, GrowthInput, Model, analyse};
use crate::methods::solve;
use crate::methods::testing::assert_near;

const END: f64 = 120.0;
const TRIALS: u32 = 200;

struct Truth {
    model: Model,
    a: f64,
    b: f64,
}

impl Truth {
    /// m(t) and λ(t), written apart from the code under test.
    fn at(&self, time: f64) -> (f64, f64) {
        let (a, b, x) = (self.a, self.b, self.b * time);
        match self.model {
            Model::GoelOkumoto => (a * (1.0 - (-x).exp()), a * b * (-x).exp()),
            Model::MusaOkumoto => (a * x.ln_1p(), a * b / (1.0 + x)),
            Model::DelayedS => (a * (1.0 - (1.0 + x) * (-x).exp()), a * b * x * (-x).exp()),
        }
    }

    /// Draws at the highest intensity, and keeps each failure in proportion to the true one.
    fn failures(&self, random: &mut StdRng) -> Vec<f64> {
        let candidates = arrivals(random, self.a * self.b, END);
        let is_kept = |time: &f64| random.random_bool(self.at(*time).1 / (self.a * self.b));
        candidates.into_iter().filter(is_kept).collect()
    }
}

fn arrivals(random: &mut StdRng, rate: f64, end: f64) -> Vec<f64> {
    let mut time = 0.0;
    let next = || {
        time -= (1.0 - random.random::<f64>()).ln() / rate;
        (time <= end).then_some(time)
    };
    std::iter::from_fn(next).collect()
}

fn input(times: Vec<f64>, is_grouped: bool) -> GrowthInput {
    if !is_grouped {
        return GrowthInput { times: Some(times), end: Some(END), ..Default::default() };
    }
    let ends = vec![5.0, 15.0, 20.0, 35.0, 50.0, 60.0, 80.0, 95.0, END];
    let mut counts = vec![0; ends.len()];
    times.iter().for_each(|time| counts[ends.partition_point(|end| end < time)] += 1);
    GrowthInput { intervals: Some(ends), counts: Some(counts), ..Default::default() }
}

fn simulate(truth: &Truth, is_grouped: bool) {
    let mut random = StdRng::seed_from_u64(7);
    let (found, intensity) = truth.at(END);
    let objective = intensity / 3.0;
    let further = solve::root(END, 1e4, 1e-6, |time| truth.at(time).1 - objective).unwrap() - END;
    let (mut a, mut b) = (vec![], vec![]);
    let mut held: [Vec<bool>; 5] = Default::default();
    for _ in 0..TRIALS {
        let input =
            GrowthInput { objective: Some(objective), ..input(truth.failures(&mut random), is_grouped) };
        let answer = analyse(&input).unwrap();
        let Some(fit) = &answer.models[&truth.model] else { continue };
        a.push(fit.a);
        b.push(fit.b);
        let mut count = |mean| arrivals(&mut random, 1.0, mean).len() as f64;
        let (unfound, later) = (count(truth.a - found), count(truth.at(2.0 * END).0 - found));
        let holds =
            |figure: Estimate, truth| figure.low <= truth && figure.high.is_none_or(|high| truth <= high);
        held[0].extend(fit.intensity.map(|figure| holds(figure, intensity)));
        held[1].extend(fit.further.map(|figure| holds(figure, further)));
        held[2].extend(fit.remaining.map(|figure| holds(figure, unfound)));
        held[3].extend(fit.holdout.map(|last| (last.low..=last.high).contains(&last.actual.into())));
        let by_then = f64::from(answer.failures) + later;
        held[4].extend(fit.band(2.0 * END).map(|(low, high)| (low..=high).contains(&by_then)));
    }
    for (mut estimates, truth) in [(a, truth.a), (b, truth.b)] {
        estimates.sort_by(f64::total_cmp);
        assert_near(estimates[estimates.len() / 2], truth, 0.1);
    }
    for (figure, held) in ["intensity", "further", "remaining", "holdout", "band"].iter().zip(held) {
        if (truth.model, *figure) != (Model::MusaOkumoto, "remaining") {
            let share = held.iter().filter(|&&held| held).count() as f64 / held.len() as f64;
            println!("{:?}, grouped {is_grouped}, {figure}: {share:.3}", truth.model);
            assert!((0.84..=0.97).contains(&share), "{figure}: {share}");
        }
    }
}

#[test]
fn exact_times_give_back_each_model() {
    TRUTHS.iter().for_each(|truth| simulate(truth, false));
}

#[test]
fn grouped_times_give_back_each_model() {
    TRUTHS.iter().for_each(|truth| simulate(truth, true));
}

const TRUTHS: [Truth; 3] = [
    Truth { model: Model::GoelOkumoto, a: 100.0, b: 0.017 },
    Truth { model: Model::MusaOkumoto, a: 35.0, b: 0.08 },
    Truth { model: Model::DelayedS, a: 100.0, b: 0.03 },
];
