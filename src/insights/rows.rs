//! The incidents behind a figure. Figures count with the same sets and facets as this list filters with, so
//! the two cannot disagree.

use chrono::NaiveDate;
use serde_json::json;

use super::{Inquiry, Panel, Subject};
use crate::documents::model::Cell;
use crate::error::{Error, Result};
use crate::incidents::Brief;
use crate::items::Kind;
use crate::lists::terms::{self, Term};
use crate::text;
use crate::web::pages::query;

/// The ages of open incidents, each with its last day.
pub const AGES: [(&str, i64); 4] =
    [("up to 2 days", 2), ("3 to 7 days", 7), ("8 to 30 days", 30), ("over 30 days", i64::MAX)];

#[derive(Clone, Copy, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Among {
    /// The whole project's, whatever the plan.
    All,
    Open,
    /// The plan's confirmed ones.
    Defects,
    Product,
    Caught,
    Failures,
    Escaped,
    Unconfirmed,
    Outages,
}

#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Facet {
    Severity,
    Status,
    Assignee,
    Build,
    DefectClass,
    Component,
    Cause,
    IntroducedIn,
    FoundIn,
    Age,
    /// `held` or `reopened`, for one that has ever been fixed.
    Fix,
    /// These two take a range of days.
    Found,
    Closed,
}

impl Facet {
    /// Empty for none.
    pub fn of(self, incident: &Brief, today: NaiveDate) -> String {
        fn name(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        match self {
            Self::Severity => name(incident.severity),
            Self::Status => incident.status.to_string(),
            Self::Assignee => name(incident.assignee),
            Self::Build => name(incident.build.as_deref().map(text::fold)),
            Self::DefectClass => name(incident.defect_class),
            Self::Component => text::fold(&incident.component),
            Self::Cause => name(incident.cause),
            Self::IntroducedIn => name(incident.introduced_in),
            Self::FoundIn => name(incident.found_in),
            Self::Age => name(
                AGES.iter()
                    .find(|(_, last)| (today - incident.found()).num_days() <= *last)
                    .map(|(age, _)| age),
            ),

            Self::Fix => name(incident.life.was_fixed.then_some(if incident.life.reopened {
                "reopened"
            } else {
                "held"
            })),
            Self::Found => incident.found().to_string(),
            Self::Closed => name(incident.closed()),
        }
    }

    fn admits(self, own: &str, wanted: &str) -> bool {
        match (self, wanted.split_once("..")) {
            (Self::Found | Self::Closed, Some((first, last))) => {
                !own.is_empty() && (first..=last).contains(&own)
            }
            _ => text::same(own, wanted),
        }
    }
}

impl Inquiry<'_> {
    pub(super) fn incidents(&self, among: Among) -> Vec<&Brief> {
        let cycle = &self.figures.cycle;
        match among {
            Among::All => cycle.project_incidents.iter().map(|incident| &**incident).collect(),
            Among::Open => cycle.open().collect(),
            Among::Defects => cycle.defects().collect(),
            Among::Caught => cycle.caught().collect(),
            Among::Failures => cycle.failures().collect(),
            Among::Product => cycle.caught().chain(cycle.escaped()).collect(),
            Among::Outages => cycle
                .defects()
                .chain(cycle.unconfirmed())
                .filter(|incident| incident.downtime.is_some())
                .collect(),
            Among::Escaped => cycle.escaped().collect(),
            Among::Unconfirmed => cycle.unconfirmed().collect(),
        }
    }

    pub(super) fn matching(&self, among: Among, facets: &[(Facet, &str)]) -> Vec<&Brief> {
        let (mut incidents, today) = (self.incidents(among), self.today());
        incidents.retain(|incident| {
            facets.iter().all(|(facet, wanted)| facet.admits(&facet.of(incident, today), wanted))
        });
        incidents
    }

    /// The path of the list of those.
    pub(super) fn rows(&self, among: Among, facets: &[(Facet, &str)]) -> String {
        let named = facets.iter().map(|(facet, value)| Term::on(&facet.to_string(), value));
        let terms: Vec<Term> = [Term::on("among", &among.to_string())].into_iter().chain(named).collect();
        self.scope.filtered(Subject::Incidents.path(), &query([("which", terms::write(&terms))]))
    }

    /// A count that leads to its rows, or an empty cell for none.
    pub(super) fn count(&self, count: usize, among: Among, facets: &[(Facet, &str)]) -> Cell {
        if count == 0 { Cell::plain("") } else { Cell::link(count, self.rows(among, facets)) }
    }
}

pub fn panel(inquiry: &Inquiry) -> Result<Panel> {
    let (mut among, mut facets) = (Among::Defects, Vec::new());
    let terms = terms::parse(inquiry.question.which.as_deref().unwrap_or_default(), |_| true);
    for term in &terms {
        let unknown = |_| {
            Error::field(
                "which",
                format!(
                    "{} is not a term of this list. Follow a figure's link.",
                    text::quoted(&term.to_string())
                ),
            )
        };
        match term.field.as_deref().filter(|_| !term.negated).unwrap_or_default() {
            "among" => among = term.value.parse().map_err(unknown)?,
            facet => facets.push((facet.parse::<Facet>().map_err(unknown)?, term.value.as_str())),
        }
    }
    let (found, glossary) = (inquiry.matching(among, &facets), &inquiry.records.glossary);
    let rows = found.iter().map(|incident| {
        [
            Cell::key(Kind::Incident, &incident.key),
            Cell::brief(&incident.title),
            Cell::label(incident.severity),
            Cell::label(Some(incident.status)),
            Cell::optional(incident.assignee.map(|id| glossary.name(id))),
            Cell::plain(&incident.component),
            Cell::day(Some(incident.found())),
            Cell::day(incident.closed()),
        ]
    });
    let columns = ["Incident", "Title", "Severity", "Status", "Assignee", "Component", "Found", "Closed"];
    let set = match among {
        Among::All => "the project's incidents",
        Among::Open => "the project's open incidents",
        Among::Defects => "the confirmed defects",
        Among::Caught => "the defects of the product that were found before its release",
        Among::Failures => "the defects of the product that running it has shown",
        Among::Product => "the defects of the product",
        Among::Outages => "the incidents with a downtime",
        Among::Escaped => "the defects that escaped",
        Among::Unconfirmed => "the incidents that nobody has confirmed",
    };
    let conditions = facets.iter().map(|(facet, value)| {
        let value = match (facet, value.parse()) {
            (Facet::Assignee, Ok(id)) => glossary.name(id).into(),
            _ if value.is_empty() => "none".into(),
            _ => value.replace('_', " ").replace("..", " to "),
        };
        format!("; {}: {value}", facet.to_string().replace('_', " "))
    });
    let whole = inquiry.rows(among, &facets) + "&format=csv";
    Ok(Panel::new(
        "incidents",
        "Incidents",
        "Archived incidents are left out, and so are those that found a planted fault.",
        "/incidents".into(),
    )
    .says(format!("{} among {set}{}.", found.len(), conditions.collect::<String>()))
    .with(json!({"count": found.len()}))
    .shows(inquiry.records.table("", &columns, rows, whole))
    .full_width())
}
