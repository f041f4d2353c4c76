//! What a tester sees while going through a run's cases.

use foldhash::HashMap;

use super::incidents::{self, Brief};
use super::progress;
use super::sheet::{Order, ResultFilter, Sheet};
use crate::error::Result;
use crate::items::diff::FieldDiff;
use crate::items::{Item, Kind, Reference, revisions};
use crate::kinds::Case;
use crate::projects::Access;
use crate::results::Outcome;
use crate::results::listing::Row;
use crate::web::Paging;

/// How many cases are listed around the open one.
const WINDOW: usize = 200;

pub struct Runner {
    pub entries: Vec<Entry>,
    /// How many cases are not listed, before and after.
    pub unlisted: (usize, usize),
    pub previous: Option<String>,
    pub next: Option<String>,
    /// The next case that has no result.
    pub next_waiting: Option<String>,
    pub open: Open,
}

#[derive(Clone)]
pub struct Entry {
    pub case: Reference,
    /// The worst of its current results by hand.
    pub outcome: Option<Outcome>,
    joined: i64,
}

pub struct Open {
    pub case: Reference,
    pub revision: i32,
    pub content: Case,
    /// What has changed in the case since it joined the run.
    pub changes: Vec<FieldDiff>,
    pub verifies: Vec<Reference>,
    /// In this run, oldest first.
    pub results: Vec<Row>,
    pub incidents: Vec<Brief>,
}

impl Open {
    /// The case's further sections that a tester needs, where they are written.
    pub fn notes(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Case { environmental_needs, special_requirements, dependencies, inputs, outputs, .. } =
            &self.content;
        let all = [
            ("Needs", environmental_needs),
            ("Take care", special_requirements),
            ("Run first", dependencies),
            ("Inputs", inputs),
            ("Outputs", outputs),
        ];
        all.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| (label, text.as_str()))
    }
}

/// The runner on the case `wanted`, or else on the first with no result. A run without cases has none.
pub async fn open(
    access: &Access,
    run: &Item,
    sheet: &Sheet,
    wanted: Option<&str>,
) -> Result<Option<Runner>> {
    let graph = &sheet.graph;
    let mut entries = entries(access, run, sheet).await?;
    let asked = wanted
        .and_then(|key| graph.find(Kind::Case, key))
        .and_then(|case| entries.iter().position(|entry| entry.case.id == case.id));
    let index = asked.or_else(|| entries.iter().position(|entry| entry.outcome.is_none())).unwrap_or(0);
    let Some((entry, case)) =
        entries.get(index).and_then(|entry| Some((entry.clone(), graph.item(entry.case.id)?)))
    else {
        return Ok(None);
    };
    let revision = case.revision_at(entry.joined);
    let filter = ResultFilter { case: Some(case.key.to_owned()), ..ResultFilter::default() };
    let open = Open {
        revision,
        content: revisions::content(access, case.id, revision).await?.typed()?,
        changes: if revision == case.revision {
            vec![]
        } else {
            revisions::changes(access, Kind::Case, case.id, revision, case.revision).await?
        },
        verifies: graph.verified_by(case.id).map(|(requirement, _)| requirement.reference()).collect(),
        results: sheet.results(access, &filter, Order::Recorded, &Paging::first(1_000)).await?.items,
        incidents: incidents::open(access, graph.moment.change, Some(&[case.id])).await?,
        case: entry.case,
    };
    let key = |entry: &Entry| entry.case.key.clone();
    let (previous, next) = (entries[..index].last().map(key), entries.get(index + 1).map(key));
    let next_waiting =
        entries[index + 1..].iter().chain(&entries[..index]).find(|entry| entry.outcome.is_none()).map(key);
    let start = index.saturating_sub(WINDOW / 2).min(entries.len().saturating_sub(WINDOW));
    let end = entries.len().min(start + WINDOW);
    Ok(Some(Runner {
        unlisted: (start, entries.len() - end),
        entries: entries.drain(start..end).collect(),
        previous,
        next,
        next_waiting,
        open,
    }))
}

/// In the order that the run gives, and then in the order in which they joined it.
async fn entries(access: &Access, run: &Item, sheet: &Sheet) -> Result<Vec<Entry>> {
    let graph = &sheet.graph;
    let mut outcomes: HashMap<i32, Outcome> = HashMap::default();
    for (_, result, _) in
        progress::attempts(&sheet.batches).filter(|(stamp, _, current)| stamp.by_hand && *current)
    {
        let worst = outcomes.entry(graph.test(result.test).1.case).or_insert(result.outcome);
        *worst = result.outcome.min(*worst);
    }
    let cases = super::cases(&mut *access.connection().await?, access.project_id(), run.id, None).await?;
    let entry = |(id, joined)| {
        Some(Entry { case: graph.item(id)?.reference(), outcome: outcomes.get(&id).copied(), joined })
    };
    let mut entries: Vec<Entry> = cases.into_iter().filter_map(entry).collect();
    let places: HashMap<&str, usize> = run.content.texts("cases").into_iter().zip(0..).collect();
    entries.sort_by_cached_key(|entry| {
        (places.get(entry.case.key.as_str()).copied().unwrap_or(usize::MAX), entry.joined)
    });
    Ok(entries)
}
