//! Mean times to failure and to repair, and the share of time in service.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check;
use crate::error::Result;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AvailabilityInput {
    /// The whole operating time.
    pub uptime: f64,
    /// How long each failure took to repair, in the unit of `uptime`.
    pub repairs: Vec<f64>,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct AvailabilityAnswer {
    pub mttf: Option<f64>,
    pub mttr: Option<f64>,
    pub mtbf: Option<f64>,
    /// MTTF/(MTTF+MTTR).
    pub availability: Option<f64>,
    /// The reason for each null.
    pub notes: Vec<String>,
}

pub fn estimate(AvailabilityInput { uptime, repairs }: &AvailabilityInput) -> Result<AvailabilityAnswer> {
    check::not_negative("uptime", *uptime)?;
    check::length("repairs", repairs.len())?;
    for (index, &repair) in repairs.iter().enumerate() {
        check::not_negative(format_args!("repairs[{index}]"), repair)?;
    }
    if repairs.is_empty() {
        let notes = vec!["Nothing has failed, so there are no times to average.".into()];
        return Ok(AvailabilityAnswer { notes, ..Default::default() });
    }
    let (failures, downtime) = (repairs.len() as f64, repairs.iter().sum::<f64>());
    let whole = uptime + downtime;
    let no_time = (whole == 0.0).then(|| "No time has passed, so there is no availability.".into());
    Ok(AvailabilityAnswer {
        mttf: Some(uptime / failures),
        mttr: Some(downtime / failures),
        mtbf: Some(whole / failures),
        availability: no_time.is_none().then(|| uptime / whole),
        notes: no_time.into_iter().collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::testing::assert_refused;

    fn figures(uptime: f64, repairs: &[f64]) -> Result<([Option<f64>; 4], usize)> {
        let answer = estimate(&AvailabilityInput { uptime, repairs: repairs.to_vec() })?;
        Ok(([answer.mttf, answer.mttr, answer.mtbf, answer.availability], answer.notes.len()))
    }

    #[test]
    fn repairs_count_once() {
        assert_eq!(figures(980.0, &[2.0, 8.0, 4.0, 6.0]).unwrap(), ([245.0, 5.0, 250.0, 0.98].map(Some), 0));
    }

    #[test]
    fn a_zero_denominator_gives_a_reason_and_no_number() {
        assert_eq!(figures(10.0, &[]).unwrap(), ([None; 4], 1));
        assert_eq!(figures(0.0, &[0.0]).unwrap(), ([Some(0.0), Some(0.0), Some(0.0), None], 1));
    }

    #[test]
    fn impossible_times_are_refused() {
        assert_refused(figures(f64::NAN, &[]), "uptime: ");
        assert_refused(figures(1.0, &[1.0, -1.0]), "repairs[1]: ");
        assert_refused(figures(1.0, &[f64::MAX, f64::MAX]), "repairs[0]: ");
    }
}
