//! The most likely parameters of a model, and the others that the data allows.
//!
//! The search is over a `place`, ln(1 + b·T): the likelihood is smooth in it from b = 0 upwards.

use std::f64::consts::PI;

use statrs::distribution::{ContinuousCDF, Normal};

use super::Model;
use super::history::{History, Record};
use super::likelihood::Likelihood;
use crate::methods::solve;

/// Stands for b = 0.
pub const FLOOR: f64 = 1e-9;
/// Past this, b itself could overflow.
const CEILING: f64 = 570.0;
const STEP: f64 = 0.75;
/// This many steps across the plausible values of b place an interval's end to about 1% of its width.
const CANDIDATES: u32 = 10;

#[derive(Clone, Debug)]
pub struct Fit {
    pub model: Model,
    pub end: f64,
    pub failures: f64,
    /// b·T.
    pub decay: f64,
    pub log_likelihood: f64,
    pub candidates: Vec<Candidate>,
}

/// A value of b·T that the likelihood-ratio test does not reject.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub decay: f64,
    /// The deviance that it leaves for other unknowns to take up.
    pub slack: f64,
}

#[derive(Clone, Copy)]
struct Point {
    place: f64,
    height: f64,
}

impl Fit {
    /// Fails with the reason that there is no estimate.
    pub fn new(model: Model, history: &History, level: f64) -> Result<Self, &'static str> {
        if history.failures == 0 {
            return Err("There are no failures to fit.");
        }
        if matches!(history.record, Record::Grouped { counts, .. } if counts[0] == history.failures) {
            return Err("Every failure lies in the first interval, which gives the curve no shape.");
        }
        let likelihood = Likelihood::new(model, history);
        let at = |place: f64| Point { place, height: likelihood.at(place.exp_m1()) };
        let allowed = Normal::standard().inverse_cdf((1.0 - level) / 2.0).powi(2);
        // Only Musa-Okumoto has several peaks, and only where b·t is small for some failure.
        let rough_until = if model == Model::MusaOkumoto { 2.0 - likelihood.earliest().ln() } else { 0.0 };
        let points = scan(&at, rough_until, allowed / 2.0);
        let peak =
            *points.iter().max_by(|one, other| one.height.total_cmp(&other.height)).unwrap_or(&points[0]);
        if likelihood.is_highest_at_zero(peak.height) {
            return Err("The failures do not thin out enough for this model to have a finite estimate.");
        }
        if peak.place >= CEILING {
            return Err("The failures crowd so near the start that b is too large to hold in a number.");
        }
        Ok(Self {
            model,
            end: history.end,
            failures: history.failures.into(),
            decay: peak.place.exp_m1(),
            log_likelihood: peak.height + likelihood.constant,
            candidates: candidates(&at, &points, peak, allowed),
        })
    }
}

/// Points in order, with every peak, until the likelihood has fallen by `fall` for good.
fn scan(at: &impl Fn(f64) -> Point, rough_until: f64, fall: f64) -> Vec<Point> {
    let mut last = at(FLOOR);
    let (mut points, mut highest) = (vec![last], last.height);
    while last.place < CEILING && (last.place < rough_until || last.height >= highest - fall) {
        let step = STEP.max((last.place - rough_until) / 2.0);
        last = at(CEILING.min(last.place + step));
        highest = highest.max(last.height);
        points.push(last);
    }
    // A peak is too flat to place well by its height, so it is found as the root of the slope.
    let slope = |place: f64| {
        let reach = 5e-6 * (1.0 + place);
        at(place + reach).height - at(FLOOR.max(place - reach)).height
    };
    let peaks = (0..points.len()).filter_map(|index| {
        let (before, after) = (points[index.saturating_sub(1)], points[(index + 1).min(points.len() - 1)]);
        let is_peak = points[index].height >= before.height.max(after.height);
        is_peak.then(|| solve::root(before.place, after.place, 1e-8, slope))?.map(at)
    });
    points.extend(peaks.collect::<Vec<_>>());
    points.sort_by(|one, other| one.place.total_cmp(&other.place));
    points
}

fn candidates(at: &impl Fn(f64) -> Point, points: &[Point], peak: Point, allowed: f64) -> Vec<Candidate> {
    let deviance = |point: Point| 2.0 * (peak.height - point.height).max(0.0);
    let is_inside = |point: &Point| deviance(*point) <= allowed;
    let edge = |inside: Point, outside: Option<&Point>| {
        let beyond = |place| deviance(at(place)).sqrt() - allowed.sqrt();
        let crossing = outside.and_then(|outside| solve::root(inside.place, outside.place, 1e-5, beyond));
        crossing.unwrap_or(inside.place)
    };
    let first = points.iter().position(is_inside).unwrap_or_default();
    let last = points.iter().rposition(is_inside).unwrap_or_default();
    let (low, high) = (edge(points[first], points[..first].last()), edge(points[last], points.get(last + 1)));
    // The slack changes fastest near the edges, so the steps are shortest there.
    let between = (1..CANDIDATES).map(|index| {
        at(low + (high - low) * (1.0 - (PI * f64::from(index) / f64::from(CANDIDATES)).cos()) / 2.0)
    });
    let inside = between.chain(points.iter().copied()).filter(is_inside);
    let all = inside.map(|point| (point.place, allowed - deviance(point))).chain([(low, 0.0), (high, 0.0)]);
    all.map(|(place, slack)| Candidate { decay: place.exp_m1(), slack }).collect()
}
