//! A review's rates, yield and effort, and whether to inspect again. It is pure.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::progress::{Duty, Phase, Progress};
use crate::error::Result;
use crate::methods::recapture::{self, RecaptureAnswer, RecaptureInput};
use crate::text::counted;

/// Another inspection is advised when the yield is below this, and at least one defect is thought to remain.
const LEAST_YIELD: f64 = 0.75;

#[derive(Serialize, ToSchema)]
#[schema(as = ReviewMeasures)]
pub struct Measures {
    pub defects: usize,
    /// Of preparation, meeting and follow-up.
    pub person_hours: f64,
    pub rework_hours: f64,
    /// Size in an hour of the meeting.
    pub size_per_hour: Option<f64>,
    pub defects_per_size: Option<f64>,
    pub defects_per_person_hour: Option<f64>,
    /// From what each reviewer who finished preparing had found alone.
    pub estimates: Option<RecaptureAnswer>,
    pub remaining: Option<f64>,
    /// The share of the estimated total that was found.
    #[serde(rename = "yield")]
    pub share_found: Option<f64>,
    /// Null where the findings cannot tell.
    pub reinspect: Option<bool>,
    pub advice: String,
}

/// Preparation, and everyone's time in the meeting.
pub fn reviewing_minutes(progress: &Progress) -> f64 {
    progress.people.iter().fold(0.0, |sum, person| {
        sum + person.minutes.unwrap_or(0.0) + if person.joined_late { 0.0 } else { progress.meeting_minutes }
    })
}

/// None before the meeting, while the findings are hidden.
pub fn of(progress: &Progress, size: Option<f64>) -> Result<Option<Measures>> {
    if progress.phase() < Phase::Meeting {
        return Ok(None);
    }
    let prepared =
        progress.people.iter().filter(|person| person.role != Duty::Author && person.minutes.is_some());
    let reviewers: BTreeMap<String, Vec<String>> = prepared
        .map(|person| {
            let own =
                progress.findings.iter().filter(|finding| finding.by == person.id && !finding.in_meeting);
            let defects = own
                .filter_map(|finding| progress.finding(finding.merged_into.unwrap_or(finding.number)))
                .filter(|defect| defect.is_defect());
            (person.id.to_string(), defects.map(|defect| defect.number.to_string()).collect())
        })
        .collect();
    let finders = |defect: &String| reviewers.values().filter(|found| found.contains(defect)).count();
    let shared = progress.defects().filter(|defect| finders(&defect.number.to_string()) > 1).count();
    let estimates =
        (reviewers.len() > 1).then(|| recapture::estimate(&RecaptureInput { reviewers })).transpose()?;
    let (defects, ratio) = (progress.defects().count(), |part: f64, whole: f64| {
        Some(part / whole).filter(|ratio| ratio.is_finite())
    });
    let total = estimates.as_ref().and_then(RecaptureAnswer::highest).map(|total| total.max(defects as f64));
    let is_low = |total: &f64| (defects as f64) < LEAST_YIELD * total && total - defects as f64 >= 1.0;
    // One defect in common can show that many remain, but not that few do.
    let total = total.filter(|total| shared > 1 || is_low(total));
    let (remaining, share_found) =
        (total.map(|total| total - defects as f64), total.and_then(|total| ratio(defects as f64, total)));
    let (reinspect, advice) = match (remaining.zip(share_found), &estimates) {
        (Some((left, share)), _) => {
            let again = total.as_ref().is_some_and(is_low);
            let advice = if again { "Inspect it again after the rework" } else { "Another inspection is not needed" };
            (Some(again), format!("{advice}: {} found and about {left:.0} remaining, a yield of {:.0}%. Small teams tend to underestimate.", counted(defects, "defect"), (100.0 * share).floor()))
        }
        (None, None) => (None, "What remains cannot be estimated: that takes two reviewers who prepared alone.".into()),
        (None, Some(estimates)) if estimates.found < 2 => (None, "Too little was found in preparation to estimate what remains.".into()),
        (None, Some(_)) if shared > 0 => (None, "Only one defect was found by two reviewers, which is too little overlap to say what remains.".into()),
(None, Some(_)) => (Some(true), "No two reviewers found the same defect, so many may remain. Merge any duplicates, or else inspect it again.".into()),
    };
    let person_hours = (reviewing_minutes(progress) + progress.follow_up_minutes) / 60.0;
    Ok(Some(Measures {
        defects,
        person_hours,
        rework_hours: progress.rework_minutes / 60.0,
        size_per_hour: size.and_then(|size| ratio(size, progress.meeting_minutes / 60.0)),
        defects_per_size: size.and_then(|size| ratio(defects as f64, size)),
        defects_per_person_hour: ratio(defects as f64, person_hours),
        estimates,
        remaining,
        share_found,
        reinspect,
        advice,
    }))
}
