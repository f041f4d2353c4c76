use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::Request;
use axum::response::Redirect;
use axum::routing::{get, post};
use serde::Deserialize;
use strum::VariantArray;

use super::figures::{self, Measured, Share};
use super::{CodeReport, Sort};
use crate::app::App;
use crate::builds;
use crate::changes::Why;
use crate::charts::{Chart, Layout, Mark, Point};
use crate::error::Result;
use crate::formats::coverage::{Coverage, Hotspot};
use crate::formats::mutation::{Mutation, Survivor};
use crate::imports::SIZE_LIMIT;
use crate::projects::{Access, Role};
use crate::web::pages::query;
use crate::web::upload::Upload;
use crate::web::{Form, Frame, Here, Paging, Path, extract, filters, redirect};

const POINTS: usize = 30;
/// Among so many builds, those of main branches are looked for.
const BUILDS_READ: usize = 300;

pub fn routes() -> Router<App> {
    Router::new().route("/code", get(show).post(add)).route("/code-reports/{id}/withdraw", post(withdraw))
}

pub fn path(build: &str) -> String {
    format!("/code?{}", query([("build", build)]))
}

#[derive(Template, WebTemplate)]
#[template(path = "code/show.html")]
struct CodePage {
    frame: Frame,
    builds: Vec<String>,
    charts: Vec<Chart>,
    measured: Option<Measured>,
    hotspots: Vec<Hotspot>,
    survivors: Vec<Survivor>,
    reports: Vec<CodeReport>,
}

async fn show(access: Access, here: Here) -> Result<CodePage> {
    let mut history = figures::list(&access, &Paging::first(BUILDS_READ)).await?.items;
    history.sort_by_key(|build| build.on_side_branch);
    let asked = Some(here.get("build")).filter(|name| !name.is_empty());
    let mut page = CodePage {
        frame: Frame::new(&access, "Code coverage", "/code"),
        builds: builds::recent_names(&access).await?,
        charts: Share::VARIANTS.iter().filter_map(|share| chart(&history, *share)).collect(),
        measured: None,
        hotspots: vec![],
        survivors: vec![],
        reports: vec![],
    };
    if let Some(name) = asked.or(history.first().map(|latest| &*latest.build)) {
        let build = builds::get(&access, name).await?;
        (page.hotspots, page.survivors) =
            (gaps::<Coverage>(&access, build.id).await?, gaps::<Mutation>(&access, build.id).await?);
        page.reports = super::reports(&access, build.id).await?;
        page.measured = Some(Measured::of(&access, build.id, build.name, i64::MAX).await?);
    }
    Ok(page)
}

async fn gaps<S: Sort>(access: &Access, build: i32) -> Result<Vec<S::Gap>> {
    let figures =
        figures::at::<S>(&mut *access.connection().await?, access.project_id(), build, i64::MAX).await?;
    Ok(figures.map(|figures| figures.gaps).unwrap_or_default())
}

fn chart(history: &[Measured], share: Share) -> Option<Chart> {
    let builds = history.iter().filter(|build| !build.on_side_branch);
    let mut values =
        Vec::from_iter(builds.filter_map(|one| Some((&one.build, one.percent(share)?))).take(POINTS));
    values.reverse();
    let points = values.iter().map(|(build, _)| Point::new(build, path(build)));
    let chart = Chart::new(&format!("{}, in percent", share.label()), "Build", Layout::Readings, points);
    (values.len() > 1)
        .then(|| chart.with(share.label(), Mark::Line, "accent", values.iter().map(|(_, value)| *value)))
}

#[derive(Deserialize)]
struct Adding {
    build: String,
    #[serde(default)]
    mutation: bool,
}

async fn add(access: Access, request: Request) -> Result<Redirect> {
    access.require(Role::Tester)?;
    let upload = Upload::receive(access.app(), request, None, SIZE_LIMIT).await?;
    let (Adding { build, mutation }, files) =
        (extract::from_pairs(upload.fields)?, async { Ok(upload.files) });
    match mutation {
        true => super::add::<Mutation>(&access, &build, files).await.map(drop)?,
        false => super::add::<Coverage>(&access, &build, files).await.map(drop)?,
    }
    Ok(redirect(&access.path(&path(build.trim()))))
}

async fn withdraw(
    access: Access,
    here: Here,
    Path((_, id)): Path<(String, i32)>,
    Form(why): Form<Why>,
) -> Result<Redirect> {
    super::withdraw(&access, id, why).await.map(|()| here.back(&access.path("/code")))
}
