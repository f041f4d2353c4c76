//! The page that starts runs, with a preview of their cases.

use askama::Template;
use askama_web::WebTemplate;
use axum::extract::RawQuery;
use axum::response::Redirect;
use strum::VariantArray;

use super::start::{self, Source, Start, Started};
use crate::error::{Error, Result};
use crate::items::form::Sent;
use crate::items::{Glossary, Kind};
use crate::projects::{Access, Role};
use crate::web::{Form, Frame, extract, filters, redirect};
use crate::{builds, bulk, environments, graph, text};

#[derive(Template, WebTemplate)]
#[template(path = "runs/start.html")]
pub struct StartPage {
    frame: Frame,
    start: Start,
    preview: Result<Vec<Started>, String>,
    builds: Vec<String>,
    environments: Vec<String>,
    glossary: Glossary,
}

fn label(source: &Source) -> &'static str {
    match source {
        Source::Retest => "What needs retesting",
        Source::Plan => "A plan",
        Source::Procedure => "A procedure",
        Source::Requirement => "A requirement",
        Source::Filter => "A filter",
        Source::Failures => "An earlier run's failures",
        Source::Cases => "Chosen cases",
        Source::Exploration => "A charter, to explore",
    }
}

fn read(pairs: Vec<(String, String)>) -> Result<Start> {
    let mut start: Start = extract::from_pairs(pairs)?;
    for list in [&mut start.cases, &mut start.environments] {
        *list = text::comma_list(&list.join(",")).map(str::to_owned).collect();
    }
    Ok(start)
}

async fn page(access: &Access, start: Start) -> Result<StartPage> {
    let start = Start { dry_run: true, ..start };
    let preview = match start::start(access, &start).await {
        Err(Error::InvalidField { detail, .. } | Error::NotFound(detail)) => Err(detail),
        preview => Ok(preview?),
    };
    let mut environments = environments::names(access).await?;
    environments.extend(
        start.environments.iter().filter(|name| !environments.contains(name)).cloned().collect::<Vec<_>>(),
    );
    let (builds, glossary) = (builds::recent_names(access).await?, Glossary::of(access).await?);
    Ok(StartPage {
        frame: Frame::new(access, "Start a run", "/runs"),
        start,
        preview,
        builds,
        environments,
        glossary,
    })
}

/// A plan that the address names brings its environments.
pub async fn show(access: Access, RawQuery(query): RawQuery) -> Result<StartPage> {
    let mut start =
        read(form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect())?;
    let graph = graph::now(&access).await?;
    if let Some(plan) = start
        .plan
        .as_deref()
        .and_then(|key| graph.find(Kind::Plan, key)?.plan)
        .filter(|_| start.environments.is_empty())
    {
        start.environments = plan
            .environments
            .iter()
            .chain(plan.environment_tags.iter().map(|limit| &limit.environment))
            .cloned()
            .collect();
        start.branch = start.branch.or(plan.branch.clone());
    }
    page(&access, start).await
}

pub async fn preview(access: Access, Form(pairs): Form<Vec<(String, String)>>) -> Result<StartPage> {
    page(&access, read(pairs)?).await
}

/// With the cases that were ticked in a list.
pub async fn choose(access: Access, Form(pairs): Form<Vec<(String, String)>>) -> Result<StartPage> {
    let (cases, q) = bulk::pages::choice(&Sent(pairs));
    page(
        &access,
        Start {
            from: if q.is_some() { Source::Filter } else { Source::Cases },
            cases,
            q,
            ..Start::default()
        },
    )
    .await
}

pub async fn create(access: Access, Form(pairs): Form<Vec<(String, String)>>) -> Result<Redirect> {
    let keys: Vec<String> =
        start::start(&access, &read(pairs)?).await?.into_iter().filter_map(|run| run.key).collect();
    Ok(redirect(&access.path(&if let [only] = &keys[..] { Kind::Run.path(only) } else { "/runs".into() })))
}
