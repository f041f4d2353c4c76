//! Who may do what in a review, and when. It is pure.

use super::Action;
use super::progress::{Decision, Duty, Event, Finding, Phase, Progress};
use crate::error::{Error, Result};
use crate::kinds::Severity;
use crate::text::counted;

const FINDING_LIMIT: usize = 2_000;

pub struct Actor {
    pub id: i32,
    /// Whether they are a manager of the project, who can stand in for a leader.
    pub manages: bool,
    pub in_walkthrough: bool,
}

impl Actor {
    fn role(&self, progress: &Progress) -> Option<Duty> {
        progress.person(self.id).map(|person| person.role)
    }

    /// While it is being planned, anyone does. An inspection is never led by its author.
    pub fn leads(&self, progress: &Progress) -> bool {
        match self.role(progress) {
            _ if progress.phase() == Phase::Planning => true,
            Some(Duty::Moderator) => true,
            Some(Duty::Author) => self.in_walkthrough,
            _ => self.manages,
        }
    }

    pub fn reviews(&self, progress: &Progress) -> bool {
        match progress.phase() {
            Phase::Preparation => self.role(progress).is_some_and(|role| role != Duty::Author),
            phase => phase == Phase::Meeting && self.role(progress).is_some(),
        }
    }

    pub fn reworks(&self, progress: &Progress) -> bool {
        self.role(progress) == Some(Duty::Author) || self.leads(progress)
    }

    /// An author never turns their own work into evidence.
    pub fn vouches(&self, progress: &Progress) -> bool {
        self.role(progress).map_or(self.manages, |role| role != Duty::Author)
    }

    /// What waits for them, if anything.
    pub fn duty(&self, progress: &Progress) -> Option<&'static str> {
        let (me, leader) =
            (progress.person(self.id)?, if self.in_walkthrough { Duty::Author } else { Duty::Moderator });
        let is_everyone_prepared =
            progress.people.iter().all(|person| person.role == Duty::Author || person.minutes.is_some());
        match progress.phase() {
            Phase::Preparation if me.role != Duty::Author && me.minutes.is_none() => Some("Prepare"),
            Phase::Rework if me.role == Duty::Author => Some("Put the defects right"),
            _ if me.role != leader => None,
            Phase::Planning => Some("Make the entry check"),
            Phase::Preparation if is_everyone_prepared => Some("Open the meeting"),
            Phase::Meeting => Some("Hold the meeting"),
            Phase::FollowUp => Some("Follow up, and decide"),
            _ => None,
        }
    }
}

/// Each condition for starting, and whether it holds.
pub fn entry_check(progress: &Progress, is_walkthrough: bool) -> Vec<(&'static str, bool)> {
    let count = |role| progress.people.iter().filter(|person| person.role == role).count();
    let mut all = vec![
        ("There is something to review", !progress.subjects.is_empty()),
        ("Its author takes part", count(Duty::Author) > 0),
    ];
    let reviewers = progress.people.len() - count(Duty::Author);
    match is_walkthrough {
        true => all.push(("Someone else takes part", reviewers > 0)),
        false => all.extend([
            ("One person moderates", count(Duty::Moderator) == 1),
            ("At least two people review it", reviewers >= 2),
        ]),
    }
    all
}

/// Once a review has begun, its authors are fixed and its entry check must go on holding.
pub fn check_team(progress: &Progress, is_walkthrough: bool, event: &Event) -> Result<()> {
    let mut after = progress.clone();
    after.apply(0, event.clone());
    let authors = |progress: &Progress| {
        Vec::from_iter(
            progress.people.iter().filter(|person| person.role == Duty::Author).map(|person| person.id),
        )
    };
    match progress.phase() {
        Phase::Planning => Ok(()),
        _ if authors(&after) != authors(progress) => {
            Err(Error::Conflict("Who its authors are is fixed by the entry check.".into()))
        }
        Phase::Meeting | Phase::Rework | Phase::FollowUp if matches!(event, Event::Dismissed(_)) => {
            Err(Error::Conflict("Those who came to the meeting stay on its record.".into()))
        }
        _ => require_entry(&after, is_walkthrough),
    }
}

fn require_entry(progress: &Progress, is_walkthrough: bool) -> Result<()> {
    let unmet = entry_check(progress, is_walkthrough).into_iter().find(|(_, holds)| !holds);
    unmet.map_or(Ok(()), |(condition, _)| {
        Err(Error::Conflict(format!("The entry check asks: {}.", crate::text::fold(condition))))
    })
}

pub fn check(progress: &Progress, actor: &Actor, action: &Action) -> Result<()> {
    use Action::*;
    use Phase::*;
    const LEADER: &str =
        "Only whoever leads this review can do this: its moderator, or the author in a walkthrough.";
    let (leads, reviews) =
        ((actor.leads(progress), LEADER), (actor.reviews(progress), "Only its reviewers can do this."));
    let reworks = (actor.reworks(progress), "Only its author, or whoever leads it, can do this.");
    let (phases, (may, otherwise)): (&[Phase], _) = match action {
        Include { .. } | Exclude { .. } | Begin { .. } => (&[Planning], leads),
        Appoint { .. } => (&[Planning, Preparation, Meeting, Rework, FollowUp], leads),
        Note { .. } => (&[Preparation, Meeting], reviews),
        Retract { .. } | Prepared { .. } => (&[Preparation], reviews),
        Meet => (&[Preparation], leads),
        Merge { .. } | Judge { .. } => (&[Meeting, Rework, FollowUp], leads),
        Adjourn { .. } => (&[Meeting], leads),
        Resolve { .. } => (&[Rework, FollowUp], reworks),
        Raise { .. } => (&[Meeting, Rework, FollowUp, Decided], reworks),
        Reworked { .. } => (&[Rework], reworks),
        Decide { .. } => (&[Rework, FollowUp], leads),
        Record { .. } => (
            &[Decided],
            (
                actor.vouches(progress),
                "Only one of its reviewers, or a manager who is not its author, can do this.",
            ),
        ),
    };
    if !phases.contains(&progress.phase()) {
        return Err(Error::Conflict(format!(
            "This cannot be done in the phase {}. Reload the page.",
            progress.phase()
        )));
    }
    if !may {
        return Err(Error::Forbidden(otherwise.into()));
    }
    fits(progress, actor, action)
}

/// Whether an action fits what has happened so far.
fn fits(progress: &Progress, actor: &Actor, action: &Action) -> Result<()> {
    let refuse = |detail: String| Err(Error::Conflict(detail));
    let find = |field: &str, number: usize| -> Result<&Finding> {
        let visible =
            progress.visible_to(Some(actor.id)).into_iter().find(|finding| finding.number == number);
        visible.ok_or_else(|| Error::field(field, format!("There is no finding {number}.")))
    };
    let defect = |field: &str, number| {
        Some(find(field, number)?)
            .filter(|finding| finding.is_defect())
            .ok_or_else(|| Error::field(field, format!("Finding {number} is no defect of its own.")))
    };
    let open = progress.findings.iter().filter(|finding| finding.is_open()).count();
    match action {
        Action::Exclude { subject } if progress.subjects.iter().all(|known| known.name != *subject) => {
            Err(Error::field("subject", "This is not being reviewed."))
        }
        Action::Begin { .. } => require_entry(progress, actor.in_walkthrough),
        Action::Note { .. } if progress.findings.len() >= FINDING_LIMIT => {
            Err(Error::TooLarge(format!("A review holds at most {FINDING_LIMIT} findings.")))
        }
        Action::Note { anchor, .. }
            if !progress.subjects.iter().any(|subject| subject.anchors.contains(anchor)) =>
        {
            Err(Error::field("anchor", "Choose one of the review's sections or steps."))
        }
        Action::Meet
            if !actor.in_walkthrough
                && progress.people.iter().filter(|person| person.minutes.is_some()).count() < 2 =>
        {
            refuse("At least two reviewers must have finished preparing.".into())
        }
        Action::Merge { finding, into } if finding == into => {
            Err(Error::field("into", "A finding cannot repeat itself."))
        }
        Action::Merge { finding, into } => find("finding", *finding).and(defect("into", *into)).map(drop),
        Action::Retract { finding } | Action::Judge { finding, .. } => find("finding", *finding).map(drop),
        Action::Resolve { finding, .. } => defect("finding", *finding).map(drop),
        Action::Raise { finding } => match &defect("finding", *finding)?.incident {
            Some(incident) => refuse(format!("Finding {finding} is already {incident}.")),
            None => Ok(()),
        },
        Action::Reworked { .. } | Action::Decide { decision: Decision::AcceptAfterRework, .. }
            if open > 0 =>
        {
            refuse(format!("{} must first be put right, or made an incident.", counted(open, "defect")))
        }
        Action::Decide { decision: Decision::Accept, .. }
            if progress.defects().any(|defect| progress.severity(defect) <= Severity::Major) =>
        {
            refuse("A major defect was found, so it can be accepted only after rework.".into())
        }
        Action::Record { .. } if !progress.is_accepted() => {
            refuse("Only an accepted review can be recorded as a result.".into())
        }
        _ => Ok(()),
    }
}

impl Progress {
    /// A defect is as severe as the worst of the findings that were merged into it.
    pub fn severity(&self, defect: &Finding) -> Severity {
        let repeats = self.findings.iter().filter(|finding| finding.merged_into == Some(defect.number));
        repeats.map(|finding| finding.severity).fold(defect.severity, Ord::min)
    }
}
