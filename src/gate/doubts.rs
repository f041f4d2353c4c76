//! What a mirror that cannot be relied on means for a criterion.

use super::{Finding, Measure::*, State};
use crate::integrations;
use crate::items::Kind;
use crate::mirrors::standing::Doubt;

/// A criterion that rests on such a mirror's items lacks data, unless it is unmet even so. Either way it says why.
pub fn weigh(measure: super::Measure, mut finding: Finding, doubts: &[Doubt]) -> Finding {
    let rests_on = match measure {
        OpenIncidents | DetectionRate | FailureIntensity => Kind::Incident,
        RequirementsPassed | RequirementsTested | RequirementsApproved | NoStaleEvidence => Kind::Requirement,
        _ => return finding,
    };
    let Some(doubt) = doubts.iter().find(|doubt| doubt.kind == rests_on) else { return finding };
    finding.actual += &format!(", but {}", doubt.reason);
    match finding.state {
        State::Unmet => finding,
        _ => Finding { met: false, state: State::LackingData, path: integrations::PATH.into(), ..finding },
    }
}
