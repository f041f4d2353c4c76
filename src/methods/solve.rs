//! Searches along one dimension.

use argmin::core::{CostFunction, Error, Executor};
use argmin::solver::brent::BrentRoot;

/// Where `function` crosses zero, to within `tolerance`. None if both ends have the same sign.
pub fn root(from: f64, to: f64, tolerance: f64, function: impl Fn(f64) -> f64) -> Option<f64> {
    let search = Executor::new(Function(&function), BrentRoot::new(from, to, tolerance));
    search.configure(|state| state.max_iters(500)).run().ok()?.state.param
}

struct Function<'a>(&'a dyn Fn(f64) -> f64);

impl CostFunction for Function<'_> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, at: &f64) -> Result<f64, Error> {
        Ok(self.0(*at))
    }
}

/// The first number in `low..=high` from which `holds` is true.
pub fn first(mut low: u64, mut high: u64, holds: impl Fn(u64) -> bool) -> Option<u64> {
    if !holds(high) {
        return None;
    }
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    Some(low)
}
