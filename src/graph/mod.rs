//! All that the verdict rule and imports need of a project, apart from results, held in memory with
//! its whole history: requirements, cases, plans, their links, tests, environments and waivers.
//!
//! It is only a cache. Since the past never moves, it is brought up to date by loading the changes
//! since, and a `View` reads it as of any moment.

mod load;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use serde::Deserialize;
use sqlx::PgConnection;
use tokio::sync::Mutex;

pub use view::{Seen, Verification, View};

use crate::changes::{Instant, Moment};
use crate::error::Result;
use crate::items::Kind;
use crate::kinds::{Plan, Priority};
use crate::projects::Access;
use crate::projects::settings::Settings;
use crate::waivers::Waiver;

/// Long enough that a project which only reports at night stays loaded.
const KEPT_WHILE_IDLE: Duration = Duration::from_secs(36 * 60 * 60);
const NEVER: i64 = i64::MAX;

pub fn holds(kind: Kind) -> bool {
    matches!(kind, Kind::Requirement | Kind::Case | Kind::Plan)
}

pub async fn now(access: &Access) -> Result<View> {
    at(access, None, None).await
}

/// The graph at an instant, or now, but no later than the change `until`.
pub async fn at(access: &Access, instant: Option<Instant>, until: Option<i64>) -> Result<View> {
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let moment = Moment::at(db, project, instant, until).await?;
    access.app().graphs.view(db, project, moment).await
}

/// Each project's graph.
pub struct Graphs(moka::sync::Cache<i32, Arc<Mutex<Arc<Graph>>>>);

impl Default for Graphs {
    fn default() -> Self {
        Self(moka::sync::Cache::builder().time_to_idle(KEPT_WHILE_IDLE).build())
    }
}

impl Graphs {
    pub fn forget(&self, project: i32) {
        self.0.invalidate(&project);
    }

    pub async fn view(&self, db: &mut PgConnection, project: i32, moment: Moment) -> Result<View> {
        let shared = self.0.get_with(project, Arc::default);
        let mut graph = shared.lock().await;
        if graph.change < moment.graph_change {
            let news = load::News::fetch(db, project, graph.change, moment.graph_change).await?;
            // Views that are in use keep the graph that they started with.
            news.apply(Arc::make_mut(&mut graph));
        }
        Ok(View::new(graph.clone(), moment))
    }
}

#[derive(Clone, Default)]
struct Graph {
    /// It holds everything up to this change.
    change: i64,
    /// By item id.
    nodes: Vec<Option<Arc<Node>>>,
    requirements: Vec<i32>,
    cases: Vec<i32>,
    plans: Vec<i32>,
    /// Folded keys and aliases.
    keys: HashMap<Arc<str>, i32>,
    /// For each case that was merged: the case that it became.
    successors: HashMap<i32, i32>,
    /// The cases that imports created, by the identity of their test.
    automated: HashMap<u128, i32>,
    /// `verifies` links by requirement, case and `since`, each with its `until`.
    links: BTreeMap<(i32, i32, i64), i64>,
    /// Test 1 comes first.
    tests: Vec<Test>,
    test_ids: HashMap<u128, i32>,
    /// Environment 1 comes first.
    environments: Vec<Place>,
    settings: Vec<(i64, Settings)>,
    waivers: BTreeMap<i32, Waiver>,
}

/// The changes from `since` up to, but not including, `until`.
#[derive(Clone, Copy)]
pub struct Span {
    pub since: i64,
    pub until: i64,
}

impl Span {
    pub fn holds_at(self, change: i64) -> bool {
        (self.since..self.until).contains(&change)
    }
}

#[derive(Clone)]
struct Node {
    kind: Kind,
    key: Box<str>,
    listed_since: i64,
    automated: bool,
    /// Revision 1 comes first.
    versions: Vec<Version>,
    archivals: Vec<Span>,
}

#[derive(Clone)]
struct Version {
    change: i64,
    /// The change of the last substantive revision up to this one, or 0.
    substantive_change: i64,
    outline: Outline,
    plan: Option<Box<Plan>>,
}

/// The short fields of a revision.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Outline {
    pub title: Box<str>,
    pub parent: Option<Box<str>>,
    pub heading: bool,
    pub priority: Option<Priority>,
    pub tags: Box<[String]>,
    /// Not always short, but few cases have any, and a plan lists those of all its cases.
    pub environmental_needs: Box<str>,
    aliases: Box<[String]>,
    /// Few of the cases that imports create have any.
    #[serde(skip)]
    pub script: Option<Box<Script>>,
}

/// What planning a run needs of a case.
#[derive(Clone, Default, PartialEq)]
pub struct Script {
    /// The names of its data set's rows.
    pub rows: Vec<String>,
    pub steps: usize,
    pub measures: bool,
    pub minutes: Option<f64>,
    pub prerequisites: Vec<String>,
}

impl Outline {
    pub fn script(&self) -> &Script {
        static NONE: Script =
            Script { rows: vec![], steps: 0, measures: false, minutes: None, prerequisites: vec![] };
        self.script.as_deref().unwrap_or(&NONE)
    }
}

/// One variant of a case, either by hand or imported.
#[derive(Clone)]
pub struct Test {
    pub case: i32,
    pub by_hand: bool,
    pub variant: Box<str>,
    /// The test that it was merged into, and the change that did it.
    merged: Option<(i32, i64)>,
}

pub fn test_identity(case: i32, by_hand: bool, variant: &str) -> u128 {
    u128::from(xxhash_rust::xxh3::xxh3_64(variant.as_bytes())) << 64
        | (case as u128) << 1
        | u128::from(by_hand)
}

#[derive(Clone)]
struct Place {
    name: String,
    since: i64,
    archivals: Vec<Span>,
}
