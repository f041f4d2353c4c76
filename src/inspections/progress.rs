//! How far a review has got: what its events add up to. It is pure, and refuses nothing, so that a log
//! which was once accepted can always be read.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Action;
use super::subjects::Subject;
use crate::items::fields::choice;
use crate::kinds::Severity;

choice! { Phase { Planning, Preparation, Meeting, Rework, FollowUp, Decided } }
choice! { Duty { Moderator, Author, Reader, Recorder, Inspector } }
choice! { Perspective { User, Designer, Tester } }
choice! { Decision { Accept, AcceptAfterRework, Reinspect } }

impl Perspective {
    /// What a reader who takes it does.
    pub fn task(self) -> &'static str {
        match self {
            Self::User => {
                "Read as a user: write down how you would do your tasks with it, and note what stops you."
            }
            Self::Designer => {
                "Read as a designer: sketch how you would build it, and note what you have to guess."
            }
            Self::Tester => {
                "Read as a tester: write a test for each part, and note where you cannot say what must happen."
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// An action that needs nothing looked up.
    Did(Action),
    Included(Vec<Subject>),
    Appointed(Participant),
    Dismissed(i32),
    Began {
        subjects: Vec<Subject>,
        checklist: Vec<String>,
    },
    Raised {
        finding: usize,
        incident: String,
    },
    /// With the subjects as they then were.
    Decided {
        decision: Decision,
        minutes: f64,
        text: String,
        at: DateTime<Utc>,
        subjects: Vec<Subject>,
    },
    Recorded {
        case: String,
        run: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Participant {
    pub id: i32,
    pub role: Duty,
    pub perspective: Option<Perspective>,
    /// How long they prepared, once they have.
    pub minutes: Option<f64>,
    /// Whether they came only after the meeting.
    pub joined_late: bool,
}

#[derive(Clone, Serialize, ToSchema)]
#[schema(as = ReviewFinding)]
pub struct Finding {
    pub number: usize,
    pub anchor: String,
    pub place: String,
    #[schema(inline)]
    pub severity: Severity,
    pub text: String,
    /// Whether it came up only in the meeting.
    pub in_meeting: bool,
    /// The finding that it repeats.
    pub merged_into: Option<usize>,
    /// Whether it was judged to be no defect.
    pub dismissed: bool,
    pub resolution: Option<String>,
    pub incident: Option<String>,
    #[serde(skip)]
    pub by: i32,
}

impl Finding {
    pub fn is_defect(&self) -> bool {
        self.merged_into.is_none() && !self.dismissed
    }

    /// Whether it is a defect that is neither put right nor handed on.
    pub fn is_open(&self) -> bool {
        self.is_defect() && self.resolution.is_none() && self.incident.is_none()
    }
}

#[derive(Clone, Default)]
pub struct Progress {
    phase: Option<Phase>,
    pub subjects: Vec<Subject>,
    pub people: Vec<Participant>,
    pub checklist: Vec<String>,
    pub findings: Vec<Finding>,
    /// How many have ever been noted.
    noted: usize,
    pub meeting_minutes: f64,
    pub rework_minutes: f64,
    pub follow_up_minutes: f64,
    pub decision: Option<(Decision, String)>,
    /// By whom, and when.
    pub decided: Option<(i32, DateTime<Utc>)>,
    /// The subjects as they were when it was decided.
    pub decided_on: Vec<Subject>,
    /// Each case, with the run that holds its result.
    pub recorded: Vec<(String, String)>,
}

impl Progress {
    pub fn phase(&self) -> Phase {
        self.phase.unwrap_or(Phase::Planning)
    }

    pub fn person(&self, id: i32) -> Option<&Participant> {
        self.people.iter().find(|person| person.id == id)
    }

    pub fn finding(&self, number: usize) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.number == number)
    }

    pub fn defects(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(|finding| finding.is_defect())
    }

    /// Until the meeting, a person sees only their own findings, and anyone else none.
    pub fn visible_to(&self, reader: Option<i32>) -> Vec<&Finding> {
        self.findings
            .iter()
            .filter(|finding| self.phase() >= Phase::Meeting || Some(finding.by) == reader)
            .collect()
    }

    pub fn is_accepted(&self) -> bool {
        self.decision.as_ref().is_some_and(|(decision, _)| *decision != Decision::Reinspect)
    }

    fn edit(&mut self, number: usize, edit: impl FnOnce(&mut Finding)) {
        self.findings.iter_mut().find(|finding| finding.number == number).map(edit);
    }

    pub fn apply(&mut self, by: i32, event: Event) {
        match event {
            Event::Did(action) => self.follow(by, action),
            Event::Included(subjects) => {
                self.subjects.retain(|known| subjects.iter().all(|new| new.name != known.name));
                self.subjects.extend(subjects);
            }
            Event::Appointed(person) => {
                let (minutes, joined_late) = self
                    .person(person.id)
                    .map_or((None, person.joined_late), |known| (known.minutes, known.joined_late));
                self.people.retain(|known| known.id != person.id);
                // A new moderator takes over from the old one.
                let replaced = self
                    .people
                    .iter_mut()
                    .filter(|known| (known.role, person.role) == (Duty::Moderator, Duty::Moderator));
                replaced.for_each(|known| known.role = Duty::Inspector);
                self.people.push(Participant { minutes, joined_late, ..person });
                self.people.sort_by_key(|person| person.role);
            }
            Event::Dismissed(id) => self.people.retain(|known| known.id != id),
            Event::Began { subjects, checklist } => {
                (self.subjects, self.checklist, self.phase) = (subjects, checklist, Some(Phase::Preparation))
            }
            Event::Raised { finding, incident } => {
                self.edit(finding, |finding| finding.incident = Some(incident))
            }
            Event::Decided { decision, minutes, text, at, subjects } => {
                self.decided = Some((by, at));
                (self.decision, self.follow_up_minutes, self.decided_on, self.phase) =
                    (Some((decision, text)), minutes, subjects, Some(Phase::Decided));
            }
            Event::Recorded { case, run } => self.recorded.push((case, run)),
        }
    }

    fn follow(&mut self, by: i32, action: Action) {
        match action {
            Action::Exclude { subject } => self.subjects.retain(|known| known.name != subject),
            Action::Note { anchor, place, severity, text } => {
                self.noted += 1;
                let (number, in_meeting) = (self.noted, self.phase() == Phase::Meeting);
                self.findings.push(Finding {
                    number,
                    anchor,
                    place,
                    severity,
                    text,
                    in_meeting,
                    by,
                    merged_into: None,
                    dismissed: false,
                    resolution: None,
                    incident: None,
                });
            }
            Action::Retract { finding } => self.findings.retain(|known| known.number != finding),
            Action::Prepared { minutes } => self
                .people
                .iter_mut()
                .filter(|person| person.id == by)
                .for_each(|person| person.minutes = Some(minutes)),
            Action::Meet => self.phase = Some(Phase::Meeting),
            Action::Merge { finding, into } => {
                let repeats = self
                    .findings
                    .iter_mut()
                    .filter(|known| known.number == finding || known.merged_into == Some(finding));
                repeats.for_each(|known| (known.merged_into, known.dismissed) = (Some(into), false));
            }
            Action::Judge { finding, is_defect } => {
                self.edit(finding, |finding| (finding.merged_into, finding.dismissed) = (None, !is_defect))
            }
            Action::Adjourn { minutes } => {
                let has_rework = self.findings.iter().any(Finding::is_open);
                (self.meeting_minutes, self.phase) =
                    (minutes, Some(if has_rework { Phase::Rework } else { Phase::FollowUp }));
            }
            Action::Resolve { finding, text } => {
                self.edit(finding, |finding| finding.resolution = Some(text))
            }
            Action::Reworked { minutes } => {
                (self.rework_minutes, self.phase) = (minutes, Some(Phase::FollowUp))
            }
            // These are stored as events of their own.
            Action::Include { .. }
            | Action::Appoint { .. }
            | Action::Begin { .. }
            | Action::Raise { .. }
            | Action::Decide { .. }
            | Action::Record { .. } => {}
        }
    }
}
