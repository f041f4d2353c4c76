use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Modelled;
use super::coverage::Coverage;
use super::generate::{self, Difference, Generating};
use super::uses::{self, DesignRun};
use crate::accounts::User;
use crate::aids::{Remark, Technique, Worked};
use crate::app::App;
use crate::documents::model::Block;
use crate::error::Result;
use crate::items::{Content, Key, schema};
use crate::projects::Access;
use crate::web::{Json, Listing, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(preview)).routes(routes!(techniques))
}

pub fn project_routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(coverage))
        .routes(routes!(generate_cases))
        .routes(routes!(start_run))
        .routes(routes!(choose_environments))
}

#[derive(Deserialize, ToSchema)]
pub struct Typed {
    #[schema(inline)]
    pub technique: Technique,
    #[serde(default)]
    pub model: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ModelPreview)]
pub struct Preview {
    pub remarks: Vec<Remark>,
    /// Why no cases can be made yet.
    pub obstacle: Option<String>,
    #[schema(value_type = Object)]
    pub figures: Value,
    /// Its picture and its tables.
    pub blocks: Vec<Block>,
    /// The fields of each case that it would generate.
    #[schema(value_type = Vec<Object>)]
    pub cases: Vec<Content>,
}

impl Preview {
    pub fn of(worked: &Worked) -> Result<Self> {
        Ok(Self {
            remarks: worked.remarks.clone(),
            obstacle: worked.obstacle.clone(),
            figures: worked.figures.clone(),
            blocks: super::blocks(worked),
            cases: worked.cases.iter().map(super::merge::content).collect::<Result<_>>()?,
        })
    }
}

#[derive(Serialize, ToSchema)]
struct Described {
    #[schema(inline)]
    technique: Technique,
    name: &'static str,
    /// Its language, in Markdown.
    help: &'static str,
    example: &'static str,
}

/// List the design techniques, each with its language and a worked example
#[utoipa::path(get, path = "/techniques", tag = "methods", responses((status = 200, body = Listing<Described>)))]
async fn techniques(_user: User) -> Json<Listing<Described>> {
    let items = Technique::ALL.map(|technique| (technique, technique.aid()));
    Json(Listing::whole(
        items
            .map(|(technique, aid)| Described {
                technique,
                name: aid.name,
                help: aid.help,
                example: aid.example,
            })
            .into(),
    ))
}

/// Work out a model that is written as text, and store nothing
#[utoipa::path(post, path = "/methods/model", tag = "methods", responses((status = 200, body = Preview)))]
async fn preview(State(app): State<App>, _user: User, Json(typed): Json<Typed>) -> Result<Json<Preview>> {
    Preview::of(&*super::work(&app, typed.technique, &typed.model).await?).map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OnBuild {
    /// With none, each test counts by its newest results.
    pub build: Option<String>,
}

/// How much of its model has been covered, and has passed
#[utoipa::path(get, path = "/designs/{key}/coverage", tag = "designs", params(OnBuild), responses((status = 200, body = Coverage)))]
async fn coverage(
    access: Access,
    Path(Key { key }): Path<Key>,
    Query(OnBuild { build }): Query<OnBuild>,
) -> Result<Json<Coverage>> {
    let modelled = Modelled::load(&access, &key).await?;
    let steps = modelled.steps(&mut *access.connection().await?, access.project_id(), &[]).await?;
    modelled.coverage(&access, &steps, build).await.map(Json)
}

/// Generate its model's cases, or bring them up to date
#[utoipa::path(post, path = "/designs/{key}/generate", tag = "designs", responses((status = 200, body = Listing<Difference>)))]
async fn generate_cases(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(asked): Json<Generating>,
) -> Result<Json<Listing<Difference>>> {
    generate::generate(&access, &key, asked).await.map(Listing::whole).map(Json)
}

/// Start a run of its generated cases
#[utoipa::path(post, path = "/designs/{key}/runs", tag = "designs", responses((status = 201, body = ref("#/components/schemas/Run"))))]
async fn start_run(
    access: Access,
    Path(Key { key }): Path<Key>,
    Json(run): Json<DesignRun>,
) -> Result<(StatusCode, Json<Value>)> {
    Ok((StatusCode::CREATED, Json(schema::whole(&access, uses::start_run(&access, &key, run).await?).await?)))
}

/// Make its combinations the environments of its plan
#[utoipa::path(put, path = "/designs/{key}/environments", tag = "designs", responses((status = 200, body = ref("#/components/schemas/Plan"))))]
async fn choose_environments(access: Access, Path(Key { key }): Path<Key>) -> Result<Json<Value>> {
    schema::whole(&access, uses::choose_environments(&access, &key).await?).await.map(Json)
}
