//! What a review report takes from the log.

use super::measures::{self, Measures};
use super::progress::{Finding, Phase, Progress};
use crate::documents::Records;
use crate::documents::derived::Blocks;
use crate::documents::model::{Block, Cell, Fact};
use crate::error::Result;
use crate::items::{Item, Kind};
use crate::kinds::Inspection;
use crate::text::{self, figure};

#[derive(Clone, Copy)]
pub enum Part {
    Setting,
    Outcome,
}

pub async fn blocks(records: &Records<'_>, item: &Item, part: Part) -> Result<Blocks> {
    let progress =
        super::progress(records.access.pool(), records.access.project_id(), item.id, records.change())
            .await?;
    match part {
        Part::Setting => Ok(setting(records, &item.content.typed()?, &progress)),
        Part::Outcome => outcome(records, &item.content.typed()?, &progress),
    }
}

fn setting(records: &Records, review: &Inspection, progress: &Progress) -> Blocks {
    let subjects = progress.subjects.iter().enumerate().map(|(place, subject)| {
        let decided = progress.decided_on.get(place).map(|decided| &decided.version);
        [
            Cell { path: subject.path.clone(), ..Cell::brief(&subject.name) },
            Cell::plain(&subject.version),
            Cell::optional(decided),
        ]
    });
    let people = progress.people.iter().map(|person| {
        [
            Cell::plain(records.glossary.name(person.id)),
            Cell::label(Some(person.role)),
            Cell::label(person.perspective),
            Cell::optional(person.minutes),
        ]
    });
    let decided = progress
        .decided
        .into_iter()
        .flat_map(|(by, at)| [Cell::time(at), Cell::plain(format!("by {}", records.glossary.name(by)))]);
    vec![
        Block::facts([
            Fact::new("Type", [Cell::plain(if review.walkthrough { "Walkthrough" } else { "Inspection" })]),
            Fact::new("Phase", [Cell::label(Some(progress.phase()))]),
            Fact::new(
                "Meeting",
                (progress.phase() > Phase::Meeting)
                    .then(|| Cell::plain(format!("{} minutes", progress.meeting_minutes))),
            ),
            Fact::new("Decided", decided),
        ]),
        Block::table("Reviewed", &["Subject", "Read at", "Decided at"], subjects),
        Block::table("Taking part", &["Name", "Role", "Perspective", "Minutes of preparation"], people),
        Block::table(
            "Checklist",
            &["Question"],
            progress.checklist.iter().map(|question| [Cell::plain(question)]),
        ),
    ]
}

pub fn standing(finding: &Finding) -> String {
    match finding {
        Finding { merged_into: Some(other), .. } => format!("Repeats {other}"),
        Finding { dismissed: true, .. } => "No defect".into(),
        Finding { resolution: Some(how), .. } => format!("Put right: {how}"),
        Finding { incident: Some(_), .. } => "Handed on".into(),
        _ => "Open".into(),
    }
}

pub fn facts(measures: &Measures, review: &Inspection) -> Option<Block> {
    let unit = if review.unit.is_empty() { "pages" } else { &review.unit };
    let fact = |label: &str, value: Option<f64>, words: String| {
        Fact::new(label, value.map(|value| Cell::plain(format!("{} {words}", figure(value)))))
    };
    Block::facts([
        fact("Effort", Some(measures.person_hours), "person-hours".into()),
        fact("Rework", Some(measures.rework_hours).filter(|hours| *hours > 0.0), "hours".into()),
        fact("Rate of the meeting", measures.size_per_hour, format!("{unit} an hour")),
        fact("Defect density", measures.defects_per_size, format!("for each of the {unit}")),
        fact("Efficiency", measures.defects_per_person_hour, "defects a person-hour".into()),
        fact(
            "Yield",
            measures.share_found.map(|share| (100.0 * share).floor()),
            "percent of the estimated total".into(),
        ),
    ])
}

fn outcome(records: &Records, review: &Inspection, progress: &Progress) -> Result<Blocks> {
    let Some(measures) = measures::of(progress, review.size)? else {
        let words = if progress.phase() == Phase::Planning {
            "It is still being planned."
        } else {
            "Findings are hidden until the meeting."
        };
        return Ok(vec![Some(Block::sentence(words))]);
    };
    let findings = progress.visible_to(None).into_iter().map(|finding| {
        [
            Cell::plain(finding.number),
            Cell::brief(format!("{} {}", finding.anchor, finding.place).trim()),
            Cell::label(Some(progress.severity(finding))),
            Cell::plain(&finding.text),
            Cell::plain(if finding.in_meeting { "The meeting" } else { records.glossary.name(finding.by) }),
            Cell::plain(standing(finding)),
            finding.incident.as_ref().map_or(Cell::plain(""), |key| Cell::key(Kind::Incident, key)),
        ]
    });
    let decision = progress.decision.as_ref().map_or("Not decided yet.".into(), |(decision, why)| {
        format!("{}. {why}", text::label(&decision.to_string()))
    });
    let recorded =
        progress.recorded.iter().map(|(case, run)| [Cell::key(Kind::Case, case), Cell::key(Kind::Run, run)]);
    Ok(vec![
        Some(Block::Headline { text: decision.trim().into(), good: progress.is_accepted() }),
        Some(Block::sentence(&measures.advice)),
        facts(&measures, review),
        Block::table(
            "Findings",
            &["#", "Where", "Severity", "Finding", "Found by", "State", "Incident"],
            findings,
        ),
        Block::table("Recorded as a result", &["Case", "Run"], recorded),
    ])
}
