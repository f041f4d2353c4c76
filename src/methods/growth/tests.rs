use proptest::prelude::*;

use super::*;
use crate::methods::testing::{assert_near, assert_refused};

fn exact(times: &[f64], end: f64) -> GrowthInput {
    GrowthInput { times: Some(times.into()), end: Some(end), objective: Some(0.05), ..Default::default() }
}

fn grouped(ends: &[f64], counts: &[u32]) -> GrowthInput {
    let (intervals, counts) = (Some(ends.into()), Some(counts.into()));
    GrowthInput { intervals, counts, objective: Some(0.05), ..Default::default() }
}

fn fit(answer: &GrowthAnswer, model: Model) -> &ModelFit {
    answer.models[&model].as_ref().unwrap()
}

#[test]
fn counts_that_halve_are_fitted_exactly() {
    let answer = analyse(&grouped(&[1.0, 2.0, 3.0], &[32, 16, 8])).unwrap();
    let (fit, ln_2) = (fit(&answer, Model::GoelOkumoto), 2f64.ln());
    assert_near(answer.laplace.unwrap(), -24.0 / (56.0 * 2.0 / 3.0f64).sqrt(), 1e-9);
    let figures = [fit.remaining, fit.intensity, fit.further].map(|figure| figure.unwrap().estimate);
    let actual = [fit.a, fit.b, fit.expected(4.0), fit.holdout.unwrap().predicted].into_iter().chain(figures);
    let expected = [64.0, ln_2, 60.0, 8.0, 8.0, 8.0 * ln_2, (160.0 * ln_2).log2()];
    actual.zip(expected).for_each(|(actual, expected)| assert_near(actual, expected, 1e-6));
    assert_eq!((answer.best, answer.advice), (Some(Model::GoelOkumoto), GrowthAdvice::Continue));
    assert_eq!(fit.band(3.0), Some((56.0, 56.0)));
}

#[test]
fn stopping_needs_growth_and_an_objective_that_is_met() {
    let input = exact(&[1.0, 2.0, 4.0, 7.0, 11.0, 16.0, 30.0], 200.0);
    let answer = analyse(&input).unwrap();
    assert!(answer.advice == GrowthAdvice::Stop && answer.notes[0].contains("fewer than 20"));
    assert!(fit(&answer, Model::MusaOkumoto).remaining.is_none());
    assert_eq!(analyse(&GrowthInput { objective: None, ..input }).unwrap().advice, GrowthAdvice::NoObjective);
    let even = GrowthInput { objective: Some(1e6), ..grouped(&[0.1, 0.2, 0.3, 0.4, 0.5], &[6; 5]) };
    let even = analyse(&even).unwrap();
    assert_eq!((even.trend, even.advice), (Some(GrowthTrend::None), GrowthAdvice::Continue));
    assert_eq!((even.best, even.unfitted.len()), (Some(Model::DelayedS), 2));
}

#[test]
fn a_worsening_trend_is_called_one() {
    let answer = analyse(&grouped(&[1.0, 2.0, 3.0, 4.0], &[3, 12, 18, 20])).unwrap();
    assert_eq!((answer.trend, answer.advice), (Some(GrowthTrend::Deterioration), GrowthAdvice::Continue));
    assert_eq!(fit(&answer, Model::DelayedS).remaining.unwrap().high, None);
    assert!(answer.notes[0].contains("do not rely"));
}

#[test]
fn too_little_data_gives_no_figure() {
    for input in [
        exact(&[], 9.0),
        exact(&[1.0], 900.0),
        exact(&[1.0; 40], 900.0),
        grouped(&[], &[]),
        grouped(&[5.0], &[40]),
        grouped(&[1.0, 2.0, 3.0], &[40, 0, 0]),
    ] {
        let answer = analyse(&input).unwrap();
        assert_eq!((answer.advice, answer.best), (GrowthAdvice::TooLittleData, None), "{input:?}");
        for fit in answer.models.values().flatten() {
            assert_eq!(([fit.intensity, fit.remaining, fit.further], fit.band(1e3)), ([None; 3], None));
        }
    }
}

#[test]
fn malformed_input_is_refused_with_the_place() {
    for (input, start) in [
        (GrowthInput::default(), "Give either"),
        (GrowthInput { counts: Some(vec![]), ..exact(&[], 1.0) }, "Give either"),
        (GrowthInput { end: None, ..exact(&[], 1.0) }, "end: "),
        (GrowthInput { level: Some(1.0), ..exact(&[], 1.0) }, "level: "),
        (GrowthInput { objective: Some(0.0), ..exact(&[], 1.0) }, "objective: "),
        (exact(&[], 1e300), "end: "),
        (exact(&[0.0], 5.0), "times[0]: Must be more than 0"),
        (exact(&[1.0, f64::NAN], 5.0), "times[1]: "),
        (exact(&[2.0, 1.0], 5.0), "times[1]: Cannot be before"),
        (exact(&[2.0, 6.0], 5.0), "times[1]: Cannot be after"),
        (exact(&vec![1.0; 100_001], 5.0), "times: "),
        (grouped(&[1.0, 1.0], &[1, 1]), "intervals[1]: "),
        (grouped(&[1.0], &[1, 1]), "counts: Has 2"),
        (grouped(&[1.0, 2.0], &[u32::MAX; 2]), "counts: Comes to"),
    ] {
        assert_refused(analyse(&input), start);
    }
}

fn amount() -> impl Strategy<Value = f64> {
    (-50.0..50.0).prop_map(|power| 10f64.powf(power))
}

fn any_input() -> impl Strategy<Value = GrowthInput> {
    let count = || prop_oneof![Just(0), 0..9u32, 0..500_000u32];
    let wild = prop::collection::vec((amount(), count()), 1..14);
    let plain = prop::collection::vec((0.1..100.0, count()), 1..14);
    let level = prop_oneof![Just(0.9), Just(1e-300), Just(1.0 - f64::EPSILON)];
    (prop_oneof![wild, plain], any::<bool>(), amount(), level).prop_map(
        |(mut rows, is_exact, objective, level)| {
            rows.sort_by(|one, other| one.0.total_cmp(&other.0));
            let (times, counts): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            let last = times.len() - 1;
            let input = if is_exact { exact(&times[..last], times[last]) } else { grouped(&times, &counts) };
            GrowthInput { objective: Some(objective), level: Some(level), ..input }
        },
    )
}

proptest! {
    #[test]
    fn every_figure_is_finite_and_within_its_interval(input in any_input(), time in amount()) {
        let answer = analyse(&input).unwrap();
        for fit in answer.models.values().flatten() {
            let shown = format!("{fit:?} {:?}", (answer.laplace, fit.expected(time), fit.band(time)));
            prop_assert!(!shown.contains("NaN") && !shown.contains(" inf") && !shown.contains("-inf"), "{shown}");
            for Estimate { estimate, low, high } in [fit.intensity, fit.remaining, fit.further].into_iter().flatten() {
                prop_assert!([0.0, low, estimate, high.unwrap_or(f64::MAX)].is_sorted());
            }
        }
    }

    #[test]
    fn the_unit_of_effort_changes_only_b(mut times in prop::collection::vec(1.0..60.0, 1..20), power in -40..40) {
        times.sort_by(f64::total_cmp);
        let unit = 10f64.powi(power);
        let scaled: Vec<f64> = times.iter().map(|time| time * unit).collect();
        let (plain, scaled) = (analyse(&exact(&times, 150.0)).unwrap(), analyse(&exact(&scaled, 150.0 * unit)).unwrap());
        for model in Model::ALL {
            assert_near(fit(&scaled, model).a, fit(&plain, model).a, 1e-5);
            assert_near(fit(&scaled, model).b * unit, fit(&plain, model).b, 1e-5);
        }
    }
}
