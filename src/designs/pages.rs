use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};
use serde::Deserialize;

use super::Modelled;
use super::api::{OnBuild, Preview, Typed};
use super::coverage::Coverage;
use super::generate::{self, Difference, Generating};
use super::merge::Effect;
use super::uses::{self, DesignRun};
use crate::aids::Technique;
use crate::app::App;
use crate::error::{Error, Result};
use crate::items::save::{self, Edit};
use crate::items::{self, Content, Glossary, Item, Key, Kind};
use crate::kinds::Design;
use crate::projects::Access;
use crate::web::{Form, Frame, Here, Path, Query, filters, redirect};
use crate::{builds, environments};

const CASES_SHOWN: usize = 30;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/model-preview", post(async |access, Form(typed)| preview(&access, &typed).await))
        .route("/designs/{key}/model", get(editor).post(save_model))
        .route("/designs/{key}/generate", get(cases).post(generate_cases))
        .route("/designs/{key}/runs", post(start_run))
        .route("/designs/{key}/environments", post(choose_environments))
}

/// What is wrong with a model, as something to show.
fn or_fault<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(Error::InvalidField { detail, .. }) => Ok(Err(detail)),
        other => other.map(Ok),
    }
}

#[derive(Template, WebTemplate)]
#[template(path = "designs/preview.html")]
struct PreviewPart {
    base: String,
    preview: Result<Preview, String>,
}

impl askama::filters::HtmlSafe for PreviewPart {}

async fn preview(access: &Access, typed: &Typed) -> Result<PreviewPart> {
    let worked = super::work(access.app(), typed.technique, &typed.model).await;
    Ok(PreviewPart {
        base: access.path(""),
        preview: or_fault(worked.and_then(|worked| Preview::of(&worked)))?,
    })
}

#[derive(Template, WebTemplate)]
#[template(path = "designs/model.html")]
struct EditorPage {
    frame: Frame,
    item: Item,
    /// None while a technique is being chosen.
    editing: Option<(Typed, PreviewPart)>,
}

#[derive(Deserialize)]
struct Choosing {
    /// Starts afresh from this technique's example.
    technique: Option<Technique>,
    #[serde(default)]
    choose: bool,
}

async fn editor(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(choosing): Query<Choosing>,
) -> Result<EditorPage> {
    let item = items::get(&access, Some(Kind::Design), &key).await?;
    let Design { technique, model, .. } = item.content.typed()?;
    let example =
        choosing.technique.map(|technique| Typed { technique, model: technique.aid().example.into() });
    let editing = match example
        .or(technique.map(|technique| Typed { technique, model }))
        .filter(|_| !choosing.choose)
    {
        Some(typed) => Some(preview(&access, &typed).await.map(|preview| (typed, preview))?),
        None => None,
    };
    Ok(EditorPage { frame: items::pages::frame(&access, &item), item, editing })
}

#[derive(Deserialize)]
struct Saving {
    revision: i32,
    technique: Technique,
    model: String,
}

async fn save_model(
    access: Access,
    Path(Key { key }): Path<Key>,
    Form(saving): Form<Saving>,
) -> Result<Redirect> {
    let fields = Content::of(serde_json::json!({"technique": saving.technique}))
        .patched([("model".into(), saving.model.into())].into_iter().collect());
    let item = save::update(
        &access,
        Kind::Design,
        &key,
        Edit { revision: saving.revision, editorial: false, reason: None, fields },
    )
    .await?;
    Ok(redirect(&access.path(&(item.path() + "/generate"))))
}

#[derive(Template, WebTemplate)]
#[template(path = "designs/cases.html")]
struct CasesPage {
    frame: Frame,
    here: Here,
    item: Item,
    standing: Result<Standing, String>,
    builds: Vec<String>,
    environments: Vec<String>,
}

struct Standing {
    /// What generating would do, the most important first.
    pending: Vec<Difference>,
    current: Vec<Difference>,
    coverage: Coverage,
    has_random: bool,
    has_chosen: bool,
}

async fn standing(access: &Access, modelled: &Modelled, build: Option<String>) -> Result<Standing> {
    if let Some(obstacle) = &modelled.worked.obstacle {
        return Err(Error::field("model", obstacle));
    }
    let steps = modelled.steps(&mut *access.connection().await?, access.project_id(), &[]).await?;
    let mut all = generate::differences(&steps, &Glossary::of(access).await?);
    all.sort_by_key(|difference| difference.effect);
    let current = all.split_off(all.partition_point(|difference| difference.effect < Effect::Declined));
    let has = |random| modelled.worked.cases.iter().any(|case| case.random == random);
    Ok(Standing {
        pending: all,
        current,
        coverage: modelled.coverage(access, &steps, build).await?,
        has_random: has(true),
        has_chosen: has(false),
    })
}

async fn cases(
    access: Access,
    here: Here,
    Path(Key { key }): Path<Key>,
    Query(OnBuild { build }): Query<OnBuild>,
) -> Result<CasesPage> {
    let item = items::get(&access, Some(Kind::Design), &key).await?;
    Ok(CasesPage {
        frame: items::pages::frame(&access, &item),
        standing: or_fault(
            async { standing(&access, &Modelled::load(&access, &key).await?, build).await }.await,
        )?,
        builds: builds::recent_names(&access).await?,
        environments: environments::names(&access).await?,
        here,
        item,
    })
}

#[derive(Template)]
#[template(path = "designs/lead.html")]
struct Lead<'a> {
    frame: Frame,
    item: &'a Item,
    standing: Result<Standing, String>,
}

/// What stands at the top of a design's page, as markup.
pub async fn lead(access: &Access, item: &Item) -> Result<String> {
    if item.content.text("technique").is_empty() {
        return Ok(String::new());
    }
    let standing =
        or_fault(async { standing(access, &Modelled::load(access, &item.key).await?, None).await }.await)?;
    Ok(Lead { frame: Frame::new(access, "", ""), item, standing }.render()?)
}

async fn generate_cases(
    access: Access,
    here: Here,
    Path(Key { key }): Path<Key>,
    Form(asked): Form<Generating>,
) -> Result<Redirect> {
    generate::generate(&access, &key, asked).await.map(|_| here.back(&access.path(&Kind::Design.path(&key))))
}

async fn start_run(
    access: Access,
    Path(Key { key }): Path<Key>,
    Form(run): Form<DesignRun>,
) -> Result<Redirect> {
    Ok(redirect(&access.path(&uses::start_run(&access, &key, run).await?.path())))
}

async fn choose_environments(access: Access, Path(Key { key }): Path<Key>) -> Result<Redirect> {
    Ok(redirect(&access.path(&uses::choose_environments(&access, &key).await?.path())))
}
