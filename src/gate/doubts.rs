//! What a mirror that cannot be relied on means for a criterion.

use super::criteria::Measure;
use crate::integrations;
use crate::items::Kind;
use crate::mirrors::standing::Doubt;

type Judged = ((String, Option<bool>, String), &'static str);

/// A criterion that rests on such a mirror's items lacks data, unless it is unmet even so. Either way it says why.
pub fn weigh(measure: Measure, judged: Judged, doubts: &[Doubt]) -> Judged {
    let rests_on = match measure {
        Measure::OpenIncidents => Kind::Incident,
        Measure::RequirementsPassed | Measure::RequirementsApproved | Measure::NoStaleEvidence => {
            Kind::Requirement
        }
        _ => return judged,
    };
    let Some(doubt) = doubts.iter().find(|doubt| doubt.kind == rests_on) else { return judged };
    let ((name, met, actual), page) = judged;
    let unmet = met.filter(|met| !met);
    ((name, unmet, format!("{actual}, but {}", doubt.reason)), unmet.map_or(integrations::PATH, |_| page))
}
