//! What a tester sees while going through a run: the list of its lines, and the card of one.

use askama::Template;
use askama_web::WebTemplate;

use super::lines::{self, Line, Lines, Shown};
use crate::cases;
use crate::error::{Error, Result};
use crate::graph::View;
use crate::incidents::{self, Brief};
use crate::items::diff::FieldDiff;
use crate::items::{Kind, Reference, revisions};
use crate::kinds::{Case, Status, Step};
use crate::projects::Access;
use crate::results::listing::{self, Inclusion, Row};
use crate::web::{Frame, Paging, filters};

/// How many lines are listed around the open one.
const WINDOW: usize = 200;
const HISTORY: usize = 10;

pub struct List {
    pub lines: Vec<Shown>,
    /// How many are not listed, before and after.
    pub unlisted: (usize, usize),
    /// The name of the line that was asked for, or else of the first with no result.
    pub open: Option<String>,
}

/// A name is a case's key, and after a space perhaps a variant.
fn position(graph: &View, all: &[Line], name: &str) -> Option<usize> {
    let (key, variant) = name.split_once(' ').unwrap_or((name, ""));
    let case = graph.find(Kind::Case, key)?.id;
    all.iter()
        .position(|line| line.case == case && line.variant == variant)
        .or_else(|| all.iter().position(|line| line.case == case))
}

pub fn list(lines: &Lines, wanted: Option<&str>) -> List {
    let (all, graph) = (&lines.all, &lines.graph);
    let waiting =
        || all.iter().position(|line| line.outcome().is_none() && graph.active(line.case).is_some());
    let open = wanted.and_then(|name| position(graph, all, name)).or_else(waiting);
    let start = open.unwrap_or(0).saturating_sub(WINDOW / 4).min(all.len().saturating_sub(WINDOW));
    let end = all.len().min(start + WINDOW);
    List {
        lines: all[start..end].iter().map(|line| lines.show(line)).collect(),
        unlisted: (start, all.len() - end),
        open: open.map(|index| all[index].name(graph)),
    }
}

#[derive(Template, WebTemplate)]
#[template(path = "runs/card.html")]
pub struct Card {
    frame: Frame,
    run: Reference,
    writable: bool,
    name: String,
    variant: String,
    /// Whether it stands as failed or blocked.
    is_bad: bool,
    case: Reference,
    revision: i32,
    content: Case,
    steps: Vec<Step>,
    /// What has changed in the case since it joined the run.
    changes: Vec<FieldDiff>,
    verifies: Vec<Reference>,
    /// In any run, newest first.
    history: Vec<Row>,
    incidents: Vec<std::sync::Arc<Brief>>,
}

impl askama::filters::HtmlSafe for Card {}

impl Card {
    pub async fn of(access: &Access, graph: &View, run: Reference, closed: bool, name: &str) -> Result<Self> {
        let missing = || Error::NotFound(format!("{name} is not in {}.", run.key));
        let case = graph.find(Kind::Case, name.split(' ').next().unwrap_or_default()).ok_or_else(missing)?;
        let own =
            lines::load(&mut *access.connection().await?, access.project_id(), run.id, Some(case.id)).await?;
        let line = &own[position(graph, &own, name).ok_or_else(missing)?];
        let (revision, frame) = (case.revision_at(line.joined), Frame::new(access, "", ""));
        let content: Case = revisions::content(access, case.id, revision).await?.typed()?;
        Ok(Self {
            writable: frame.can_write && !closed && !run.archived && !case.archived,
            name: line.name(graph),
            variant: line.variant.clone(),
            is_bad: line.outcome().is_some_and(|outcome| outcome.is_bad()),
            case: case.reference(),
            steps: cases::script(&content, &line.variant),
            changes: if revision == case.revision {
                vec![]
            } else {
                revisions::changes(access, Kind::Case, case.id, revision, case.revision).await?
            },
            verifies: graph.verified_by(case.id).map(|(requirement, _)| requirement.reference()).collect(),
            history: listing::history(
                access,
                case.id,
                Inclusion::default(),
                &Paging { q: Some(line.variant.clone()), ..Paging::first(HISTORY) },
            )
            .await?
            .items,
            incidents: incidents::list(access, graph.moment.change, Some(&[case.id])).await?,
            frame,
            run,
            revision,
            content,
        })
    }

    fn filled(&self, text: &str) -> String {
        cases::fill(&self.content, &self.variant, text)
    }

    /// The case's further sections that a tester needs, where they are written.
    fn notes(&self) -> Vec<(&'static str, String)> {
        let case = &self.content;
        let earlier = case
            .prerequisites
            .iter()
            .map(|row| format!("{} {}", row.case, row.reason))
            .chain([case.dependencies.clone()])
            .collect::<Vec<_>>()
            .join("\n");
        let all = [
            ("Needs", &case.environmental_needs),
            ("Take care", &case.special_requirements),
            ("Run first", &earlier),
            ("Inputs", &case.inputs),
            ("Outputs", &case.outputs),
        ];
        all.into_iter()
            .filter(|(_, text)| !text.trim().is_empty())
            .map(|(label, text)| (label, self.filled(text)))
            .collect()
    }

    /// An incident that a failure would bring back.
    fn resolved(&self) -> &str {
        let found = self
            .incidents
            .iter()
            .find(|incident| matches!(incident.status, Status::Fixed | Status::Verified | Status::Closed));
        found.map_or("", |incident| &incident.key)
    }
}
