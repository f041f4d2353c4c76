//! All the results of one run.

use serde::Deserialize;
use utoipa::IntoParams;

use super::progress;

use crate::causes::Groups;
use crate::error::Result;
use crate::graph::{self, View};
use crate::projects::Access;
use crate::results::blocks::{self, Loaded};
use crate::results::listing::{self, Row};
use crate::results::{Outcome, ResultId};
use crate::text;
use crate::web::{Listing, Paging};

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ResultFilter {
    /// Only results with this outcome. `failed` includes errors.
    #[param(inline)]
    pub outcome: Option<Outcome>,
    /// Only the results of the case with this key.
    pub case: Option<String>,
    /// Only the failures with this cause.
    pub cause: Option<String>,
    /// Leave out results that a higher attempt has replaced.
    #[serde(default)]
    #[param(required = false)]
    pub current: bool,
    /// Also list results that were withdrawn.
    #[serde(default)]
    #[param(required = false)]
    pub withdrawn: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Recorded,
    WorstFirst,
}

pub struct Sheet {
    pub graph: View,
    pub batches: Vec<Loaded>,
}

impl Sheet {
    /// `until` pins it to the change at which an earlier page was read.
    pub async fn load(access: &Access, run: i32, until: Option<i64>) -> Result<Self> {
        let graph = graph::at(access, None, until).await?;
        let batches = blocks::of_run(
            &mut *access.connection().await?,
            access.project_id(),
            run,
            None,
            graph.moment.change,
        )
        .await?;
        Ok(Self { graph, batches })
    }

    /// `q` searches the keys and titles of cases, and variants.
    pub async fn results(
        &self,
        access: &Access,
        filter: &ResultFilter,
        order: Order,
        paging: &Paging,
    ) -> Result<Listing<Row>> {
        let graph = &self.graph;
        let standing = progress::attempts(&self.batches)
            .filter(|(.., current)| *current || !filter.current)
            .map(|(stamp, result, _)| (stamp, result));
        let withdrawn = self
            .batches
            .iter()
            .filter(|_| filter.withdrawn)
            .flat_map(|loaded| loaded.withdrawn.iter().map(|result| (&loaded.batch.stamp, result)));
        let only_case =
            filter.case.as_deref().map(|key| graph.find(crate::items::Kind::Case, key).map(|case| case.id));
        let searched = |test| {
            let test = graph.test(test).1;
            graph.item(test.case).map_or_else(String::new, |case| {
                format!("{} {} {}", case.key, case.outline.title, test.variant)
            })
        };
        let wanted = standing.chain(withdrawn).filter(|(_, result)| {
            filter.outcome.is_none_or(|only| {
                only == result.outcome || only == Outcome::Failed && result.outcome.is_failure()
            }) && only_case.is_none_or(|only| only == Some(graph.test(result.test).1.case))
                && paging.q.as_deref().is_none_or(|words| text::matches(words, &searched(result.test)))
        });
        let mut wanted: Vec<_> =
            wanted.map(|(stamp, result)| (result.outcome, ResultId::of(stamp, result))).collect();
        if let Some(cause) = &filter.cause {
            let of_cause: foldhash::HashSet<ResultId> =
                Groups::of(access, self).await?.results(cause).iter().copied().collect();
            wanted.retain(|(_, id)| of_cause.contains(id));
        }
        wanted.sort_by_key(|(outcome, id)| ((order == Order::WorstFirst).then_some(*outcome), id.batch));
        let page = paging.pinned(wanted, graph.moment.change)?.map(|(_, id)| id);
        Ok(page.with(
            listing::describe(&mut *access.connection().await?, access.project_id(), graph, &page.items)
                .await?,
        ))
    }
}
