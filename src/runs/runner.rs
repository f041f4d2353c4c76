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
    /// None once every case has a result, until one is chosen.
    pub open: Option<Open>,
}

pub struct Entry {
    pub case: Reference,
    /// The worst of its current results by hand.
    pub outcome: Option<Outcome>,
    joined: i64,
}

impl Runner {
    pub fn is_open(&self, entry: &Entry) -> bool {
        self.open.as_ref().is_some_and(|open| open.case.id == entry.case.id)
    }
}

impl Entry {
    fn is_waiting(&self) -> bool {
        self.outcome.is_none() && !self.case.archived
    }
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
    /// The comment of a result that has just been undone, to start from.
    pub comment: String,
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
    let mut entries = entries(access, run, sheet).await?;
    if entries.is_empty() {
        return Ok(None);
    }
    let asked = wanted
        .and_then(|key| sheet.graph.find(Kind::Case, key))
        .and_then(|case| entries.iter().position(|entry| entry.case.id == case.id));
    let chosen = asked.or_else(|| entries.iter().position(Entry::is_waiting));
    let open = match chosen {
        Some(index) => Some(open_case(access, sheet, &entries[index]).await?),
        None => None,
    };
    let (index, key) = (chosen.unwrap_or(0), |entry: &Entry| entry.case.key.clone());
    let (previous, next) =
        (entries[..index].last().map(key), entries.get(chosen.map_or(0, |index| index + 1)).map(key));
    let next_waiting =
        entries[index + 1..].iter().chain(&entries[..index]).find(|entry| entry.is_waiting()).map(key);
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

async fn open_case(access: &Access, sheet: &Sheet, entry: &Entry) -> Result<Open> {
    let (graph, id) = (&sheet.graph, entry.case.id);
    let (revision, newest) =
        graph.item(id).map_or((1, 1), |case| (case.revision_at(entry.joined), case.revision));
    let filter =
        ResultFilter { case: Some(entry.case.key.clone()), withdrawn: true, ..ResultFilter::default() };
    let mut results = sheet.results(access, &filter, Order::Recorded, &Paging::first(1_000)).await?.items;
    let undone = results.last().filter(|last| last.withdrawn).and_then(|last| last.comment.clone());
    results.retain(|result| !result.withdrawn);
    Ok(Open {
        case: entry.case.clone(),
        revision,
        content: revisions::content(access, id, revision).await?.typed()?,
        changes: if revision == newest {
            vec![]
        } else {
            revisions::changes(access, Kind::Case, id, revision, newest).await?
        },
        verifies: graph.verified_by(id).map(|(requirement, _)| requirement.reference()).collect(),
        incidents: incidents::open(access, graph.moment.change, Some(&[id])).await?,
        comment: undone.unwrap_or_default(),
        results,
    })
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
