//! The cases that an import created, and that CI no longer reports.

use std::cmp::Reverse;

use chrono::{DateTime, TimeDelta, Utc};
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use utoipa::ToSchema;

use super::renames;
use crate::error::Result;
use crate::graph::{Seen, View};
use crate::items::Reference;
use crate::projects::Access;
use crate::results::{Stamp, lanes};
use crate::verdicts::{Scope, ScopeQuery};
use crate::waivers::Subject;
use crate::web::{Listing, Paging};

#[derive(Serialize, ToSchema)]
pub struct Missing {
    pub case: String,
    pub title: String,
    pub last_reported_at: DateTime<Utc>,
    /// The requirements that it verifies.
    pub requirements: Vec<String>,
    /// A case with a like name, which CI has reported since.
    pub renamed_to: Option<Reference>,
}

impl Missing {
    pub fn subject(&self) -> String {
        Subject { case: self.case.clone(), ..Subject::default() }.encoded()
    }
}

/// A case is missing once each of its tests has been left behind: most of the others in its last upload have
/// been reported on a later build, or it is silent. One that only a later run of its job lacks is listed if it
/// seems to have been renamed. Renamed ones come first.
pub async fn list(access: &Access, paging: &Paging) -> Result<Listing<Missing>> {
    let scope = Scope::resolve(access, &ScopeQuery::default(), None).await?;
    let (project, graph, db) = (access.project_id(), &scope.graph, &mut *access.connection().await?);
    let mut batches = lanes::read(db, project, &scope.lanes, graph.moment.change).await?;
    batches.sort_by_key(|batch| (batch.stamp.build, batch.stamp.executed));
    let (mut newest, mut job_builds, mut by_hand) =
        (HashMap::default(), HashMap::default(), HashSet::default());
    for batch in &batches {
        let (stamp, tests) = (&batch.stamp, batch.results.iter().map(|result| graph.test(result.test)));
        if stamp.by_hand {
            by_hand.extend(tests.map(|(_, test)| test.case));
        } else {
            newest.extend(tests.map(|(id, _)| ((id, stamp.environment), stamp)));
            job_builds.insert((&stamp.job, stamp.environment), stamp.build);
        }
    }
    let (mut remaining, mut latest): (HashMap<i32, i32>, i64) = (HashMap::default(), 0);
    for stamp in newest.values() {
        *remaining.entry(stamp.batch()).or_default() += 1;
        latest = latest.max(stamp.executed.time);
    }
    let last_build = batches.last().map(|batch| batch.stamp.build);
    let sizes = sqlx::query!(
        "SELECT id, size FROM batches WHERE project_id = $1 AND id = ANY($2)",
        project,
        &Vec::from_iter(remaining.keys().copied())
    );
    let sizes: HashMap<i32, i32> =
        sizes.map(|row| (row.id, row.size)).fetch_all(db).await?.into_iter().collect();
    let silence =
        TimeDelta::days(graph.settings().silent_days_imported.into()).num_microseconds().unwrap_or(i64::MAX);
    let is_left_behind = |stamp: &Stamp| {
        Some(stamp.build) < last_build && 2 * remaining[&stamp.batch()] <= sizes[&stamp.batch()]
            || latest - stamp.executed.time > silence
    };

    let mut cases: HashMap<i32, Sighting> = HashMap::default();
    for ((test, _), stamp) in newest {
        let seen = cases.entry(graph.test(test).1.case).or_insert(Sighting {
            last: stamp,
            left_behind: true,
            overtaken: true,
        });
        seen.left_behind &= is_left_behind(stamp);
        seen.overtaken &= is_left_behind(stamp) || job_builds[&(&stamp.job, stamp.environment)] > stamp.build;
        seen.last = std::cmp::max_by_key(seen.last, stamp, |stamp| stamp.executed);
    }
    cases.retain(|id, _| !by_hand.contains(id));
    paging.slice(describe(graph, cases), |missing| format!("{} {}", missing.case, missing.title))
}

struct Sighting<'a> {
    last: &'a Stamp,
    left_behind: bool,
    /// Whether it is left behind, or at least its job has reported a later build.
    overtaken: bool,
}

fn describe(graph: &View, cases: HashMap<i32, Sighting>) -> Vec<Missing> {
    let automated =
        cases.iter().filter_map(|(id, seen)| Some((graph.active(*id).filter(Seen::is_automated)?, seen)));
    let (mut old, mut current): (Vec<_>, Vec<_>) = automated.partition(|(_, seen)| seen.overtaken);
    let Some(oldest) = old.iter().map(|(_, seen)| seen.last.revisions_as_of).min() else { return vec![] };
    current.retain(|(case, _)| case.listed_since() > oldest);
    for some in [&mut old, &mut current] {
        some.sort_by_key(|(case, _)| case.id);
    }
    // A person can retitle a case, but its first title is the test's name.
    let names = |some: &[(Seen<'_>, &Sighting)]| {
        some.iter().map(|(case, _)| case.outline_at(0).title.to_string()).collect::<Vec<_>>()
    };
    let follows = |from: usize, to: usize| current[to].0.listed_since() > old[from].1.last.revisions_as_of;
    let (renamed, mut verifies) =
        (renames::suggest(&names(&old), &names(&current), follows), graph.requirements_by_case());
    let listed = old.iter().zip(renamed).filter(|((_, seen), renamed)| seen.left_behind || renamed.is_some());
    let missing = listed.map(|((case, seen), renamed)| Missing {
        case: case.key.into(),
        title: case.outline.title.to_string(),
        last_reported_at: seen.last.executed.date_time(),
        requirements: verifies.remove(&case.id).unwrap_or_default().into_iter().map(str::to_owned).collect(),
        renamed_to: renamed.map(|index| current[index].0.reference()),
    });
    let mut missing: Vec<Missing> = missing.collect();
    missing.sort_by_key(|one| (one.renamed_to.is_none(), Reverse(one.last_reported_at)));
    missing
}
