//! A manager's decision to leave a case, or some of its cells, out of verdicts.

pub mod api;
pub mod pages;

use chrono::{DateTime, NaiveDate, Utc};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::changes::{Change, Entry, trail};
use crate::error::{Error, Result};
use crate::graph::{Span, View};
use crate::items::{self, Kind};
use crate::projects::{Access, Role};
use crate::results::record::{self, NewResult};
use crate::text;

#[derive(Clone)]
pub struct Waiver {
    pub id: i32,
    pub target: Target,
    pub reason: String,
    pub last_day: Option<NaiveDate>,
    pub until_next_result: bool,
    pub span: Span,
}

#[derive(Clone)]
pub struct Target {
    pub case: i32,
    /// None for every environment, and 0 for results that name none.
    pub environment: Option<i32>,
    /// None for every variant.
    pub variant: Option<String>,
}

impl Target {
    /// Whether it covers one variant, or else every variant, in an environment.
    pub fn covers(&self, environment: i32, variant: Option<&str>) -> bool {
        self.environment.is_none_or(|own| own == environment)
            && self.variant.as_deref().is_none_or(|own| Some(own) == variant)
    }
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Subject {
    pub case: String,
    /// With none, every environment. An empty name means results that name no environment.
    pub environment: Option<String>,
    /// With none, every variant. An empty name means results that name no variant.
    pub variant: Option<String>,
}

impl Subject {
    /// As one value of a form.
    pub fn encoded(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// What of the case is waived, in words.
    pub fn extent(&self) -> String {
        let variant = self
            .variant
            .as_deref()
            .map(|name| if name.is_empty() { "results with no variant".into() } else { text::quoted(name) });
        let environment = self
            .environment
            .as_deref()
            .map(|name| if name.is_empty() { "with no environment".into() } else { format!("in {name}") });
        let words: Vec<String> = variant.into_iter().chain(environment).collect();
        if words.is_empty() { "all results".into() } else { words.join(" ") }
    }
}

pub struct Terms {
    pub reason: String,
    pub until: Option<NaiveDate>,
    pub until_next_result: bool,
}

/// Waives all these subjects, or none, and returns the waivers' ids.
pub async fn grant(access: &Access, subjects: &[Subject], terms: Terms) -> Result<Vec<i32>> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let (graph, reason) =
        (change.graph().await?, text::required("reason", &terms.reason, text::TITLE_LIMIT)?);
    if terms.until.is_some_and(|last| last < change.began().date_naive()) {
        return Err(Error::field("until", "This day is already over."));
    }
    let targets = subjects.iter().map(|subject| target(&graph, subject)).collect::<Result<Vec<_>>>()?;
    let Some(first) = targets.first() else { return Err(Error::field("case", "Choose what to waive.")) };
    let ids = sqlx::query_scalar!(
        "INSERT INTO waivers (project_id, reason, last_day, until_next_result, since, id, case_id, environment_id, variant)
         SELECT $1, $2, $3, $4, $5, (SELECT coalesce(max(id), 0) FROM waivers WHERE project_id = $1) + number, case_id, environment_id, variant
         FROM unnest($6::integer[], $7::integer[], $8::text[]) WITH ORDINALITY AS new (case_id, environment_id, variant, number) RETURNING id",
        access.project_id(),
        reason,
        terms.until,
        terms.until_next_result,
        change.number(),
        &targets.iter().map(|target| target.case).collect::<Vec<_>>(),
        &targets.iter().map(|target| target.environment).collect::<Vec<_>>() as _,
        &targets.iter().map(|target| target.variant.as_deref()).collect::<Vec<_>>() as _
    )
    .fetch_all(change.db())
    .await?;
    change.alters_graph();
    change.cover(serde_json::to_vec(&(subjects, terms.until, terms.until_next_result))?);
    let what: Vec<String> =
        subjects.iter().map(|subject| format!("{} ({})", subject.case, subject.extent())).collect();
    let entry = Entry::new("waiver.grant", format!("Waived {}: {reason}", what.join(", ")));
    change.commit(Entry { item: (targets.len() == 1).then_some(first.case), ..entry }).await.map(|()| ids)
}

fn target(graph: &View, subject: &Subject) -> Result<Target> {
    let case = graph
        .find(Kind::Case, &subject.case)
        .ok_or_else(|| Error::field("case", items::no_such(Some(Kind::Case), &subject.case)))?;
    let environment = subject.environment.as_deref().map(|name| match graph.environment_named(name) {
        Some(environment) => Ok(environment.id),
        None if name.is_empty() => Ok(0),
        None => Err(Error::field("environment", format!("There is no environment {}.", text::quoted(name)))),
    });
    if let Some(variant) = &subject.variant
        && !case.outline.script().rows.contains(variant)
        && [false, true].iter().all(|by_hand| graph.test_id(case.id, *by_hand, variant).is_none())
    {
        return Err(Error::field(
            "variant",
            format!("{} has no results for the variant {}.", case.key, text::quoted(variant)),
        ));
    }
    Ok(Target { case: case.id, environment: environment.transpose()?, variant: subject.variant.clone() })
}

pub async fn end(access: &Access, id: i32) -> Result<()> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let graph = change.graph().await?;
    let case =
        graph.waivers().find(|waiver| waiver.id == id).and_then(|waiver| graph.item(waiver.target.case));
    let case = case.ok_or_else(|| Error::NotFound(format!("No waiver {id} is in force.")))?;
    end_all(&mut change, &[id]).await?;
    change.commit(Entry::on(case.id, "waiver.end", format!("Ended waiver {id}, of {}", case.key))).await
}

/// Ends the waivers that were to last until a result such as one of these.
pub async fn end_at_results(
    change: &mut Change<'_>,
    graph: &View,
    environment: i32,
    results: &[NewResult],
) -> Result<()> {
    let mut waiting: HashMap<i32, Vec<&Waiver>> = HashMap::default();
    graph
        .waivers()
        .filter(|waiver| waiver.until_next_result)
        .for_each(|waiver| waiting.entry(waiver.target.case).or_default().push(waiver));
    if waiting.is_empty() {
        return Ok(());
    }
    let mut ended = HashSet::default();
    for (case, variant) in record::tests_of(change, graph, results.iter().map(|result| result.test)).await? {
        ended.extend(
            waiting
                .get(&case)
                .into_iter()
                .flatten()
                .filter(|waiver| waiver.target.covers(environment, Some(&variant)))
                .map(|waiver| waiver.id),
        );
    }
    if ended.is_empty() { Ok(()) } else { end_all(change, &Vec::from_iter(ended)).await }
}

async fn end_all(change: &mut Change<'_>, ids: &[i32]) -> Result<()> {
    change.alters_graph();
    sqlx::query!(
        "UPDATE waivers SET until = $3 WHERE project_id = $1 AND id = ANY($2)",
        change.project_id(),
        ids,
        change.number()
    )
    .execute(change.db())
    .await?;
    Ok(())
}

#[derive(Serialize, ToSchema)]
pub struct Granted {
    pub id: i32,
    #[serde(flatten)]
    #[schema(inline)]
    pub subject: Subject,
    pub title: String,
    pub reason: String,
    /// Its last day, in UTC.
    pub until: Option<NaiveDate>,
    pub until_next_result: bool,
    pub author: String,
    pub time: DateTime<Utc>,
}

impl Granted {
    pub fn duration(&self) -> String {
        match (self.until, self.until_next_result) {
            (Some(day), true) => format!("its next result, or {}", text::day(day)),
            (Some(day), false) => text::day(day),
            (None, true) => "its next result".into(),
            (None, false) => "further notice".into(),
        }
    }
}

/// The waivers in force at the graph's moment that pass `wanted`, oldest first.
pub async fn list(access: &Access, graph: &View, wanted: impl Fn(&Waiver) -> bool) -> Result<Vec<Granted>> {
    let waivers: Vec<&Waiver> = graph.waivers().filter(|waiver| wanted(waiver)).collect();
    let grants = trail::authorships(access, waivers.iter().map(|waiver| waiver.span.since).collect()).await?;
    let granted = waivers.into_iter().filter_map(|waiver| {
        let (case, grant) = (graph.active(waiver.target.case)?, grants.get(&waiver.span.since)?);
        let environment =
            waiver.target.environment.map(|id| graph.environment_name(id).unwrap_or_default().to_owned());
        Some(Granted {
            id: waiver.id,
            subject: Subject {
                case: case.key.to_owned(),
                environment,
                variant: waiver.target.variant.clone(),
            },
            title: case.outline.title.to_string(),
            reason: waiver.reason.clone(),
            until: waiver.last_day,
            until_next_result: waiver.until_next_result,
            author: grant.author.clone(),
            time: grant.time,
        })
    });
    Ok(granted.collect())
}
