//! An axis with round numbers on it.

pub struct Scale {
    low: f64,
    high: f64,
    step: f64,
}

impl Scale {
    /// One that holds these values in about three steps, which are whole if the values are.
    pub fn holding(values: impl Iterator<Item = f64> + Clone) -> Self {
        // A measurement can be any number, and the span of two must not overflow.
        let values = values.map(|value| value.clamp(-1e300, 1e300));
        let low = values.clone().reduce(f64::min).unwrap_or(0.0);
        let high = values.clone().reduce(f64::max).unwrap_or(0.0);
        let is_whole = values.into_iter().all(|value| value.fract() == 0.0);
        let rough = ((high - low) / 3.0).max(if is_whole { 1.0 } else { 1e-300 }).max(high.abs() * 1e-4);
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|times| times * power).into_iter().find(|step| *step >= rough * 0.75);
        let step = step.unwrap_or(10.0 * power);
        let low = (low / step).floor() * step;
        Self { low, high: high.max(low + step), step }
    }

    /// From 0 at its start to 1 at its end.
    pub fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let values = (0..8).map(|index| self.low + f64::from(index) * self.step);
        values.take_while(|value| *value <= self.high + self.step * 1e-6).map(move |value| {
            let label = match value.abs() {
                size if size >= 1e7 || decimals > 5 => format!("{value:.1e}"),
                _ if self.step >= 1e4 => format!("{}k", value / 1e3),
                _ => format!("{:.decimals$}", value + 0.0),
            };
            (self.share(value), label)
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Scale;

    #[test]
    fn ticks_are_round() {
        let labels = |values: [f64; 2]| {
            Scale::holding(values.into_iter()).ticks().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(
            [[0.0, 212.0], [0.0, 1.0], [0.0, 0.0], [0.0, 0.3], [0.0, 60_000.0]].map(labels),
            ["0 100 200", "0 1", "0 1", "0.0 0.1 0.2 0.3", "0k 20k 40k 60k"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_numbers_have_a_place_in_their_order(a in any::<f64>(), b in any::<f64>()) {
            let scale = Scale::holding([a, b].into_iter());
            prop_assert!(scale.share(a.min(b)) <= scale.share(a.max(b)));
            prop_assert!(scale.ticks().count() >= 2 && scale.ticks().all(|(share, _)| share.is_finite()));
        }
    }
}
