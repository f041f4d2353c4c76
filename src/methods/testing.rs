use std::fmt::Debug;

use crate::error::Result;

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, share: f64) {
    assert!((actual - expected).abs() <= share * expected.abs(), "{actual} is not near {expected}");
}

#[track_caller]
pub fn assert_refused(answer: Result<impl Debug>, start: &str) {
    let refusal = answer.unwrap_err().to_string();
    assert!(refusal.starts_with(start), "{refusal}");
}
