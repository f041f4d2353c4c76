//! The part of TestRail's API that `trcli parse_junit` uses, as a thin adapter onto imports.
//!
//! A project is also its one suite. A section or a case that a client adds is only a numbered note of a name:
//! the case itself comes into being as in any import, with the test's first result.

mod cases;
mod ids;
mod results;
pub mod run_names;
mod runs;

use axum::Router;
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::any;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::accounts::User;
use crate::accounts::tokens::Bearer;
use crate::app::App;
use crate::error::{Error, Problem, Result};
use crate::imports::refusals;
use crate::items::Kind;
use crate::projects::{self, Access, Project, Role};
use crate::text;
use crate::web::{Json, redirect};

pub fn routes() -> Router<App> {
    Router::new().route("/index.php", any(answer))
}

async fn answer(State(app): State<App>, request: Request) -> Response {
    if let Some(id) = request.uri().query().and_then(|query| query.strip_prefix("/runs/view/")?.parse().ok())
    {
        return open_run(app, request, id).await.into_response();
    }
    let mut response = call(app, request).await.map(Json).into_response();
    let Some(Problem { detail, .. }) = response.extensions_mut().remove() else { return response };
    // TestRail has no other statuses for a caller's mistakes.
    let status = match response.status().as_u16() {
        401 | 403 | 429 | 500.. => response.status(),
        _ => StatusCode::BAD_REQUEST,
    };
    (status, Json(json!({"error": detail}))).into_response()
}

/// Clients print a link to their run.
async fn open_run(app: App, request: Request, id: i64) -> Result<Redirect> {
    let user = User::from_request_parts(&mut request.into_parts().0, &app).await?;
    let (access, run) = ids::get::<runs::Run>(&Caller { app, bearer: user.into() }, id).await?;
    Ok(redirect(&access.path(&Kind::Run.path(&run.key))))
}

/// The route is the query: `?/api/v2/get_cases/1&suite_id=1`.
async fn call(app: App, request: Request) -> Result<Value> {
    let caller = Caller::of(app, request.headers()).await?;
    let route = request.uri().query().unwrap_or_default().split('&').next().unwrap_or_default().to_owned();
    let route = route.trim_start_matches('/').trim_start_matches("api/v2/");
    let (name, id) = route.split_once('/').unwrap_or((route, ""));
    if name.starts_with("get_") != (request.method() == Method::GET) {
        return Err(Error::WrongMethod);
    }
    let id = id.parse().unwrap_or(0);
    match name {
        "get_projects" => Ok(page("projects", caller.projects().await?.iter().map(as_project).collect())),
        "get_case_fields" => Ok(
            json!([{"id": 1, "system_name": "custom_automation_id", "label": "Automation ID", "is_active": true, "configs": []}]),
        ),
        "get_project" | "get_suite" | "add_suite" => Ok(as_project(caller.project(id).await?.project())),
        "get_suites" => Ok(page("suites", vec![as_project(caller.project(id).await?.project())])),
        "delete_suite" => caller.project(id).await?.require(Role::Tester).map(|()| json!({})),
        "get_sections" => cases::sections(&caller.project(id).await?).await,
        "add_section" => cases::add_section(&caller.project(id).await?, body(request).await?).await,
        "delete_section" => cases::delete_section(&caller, id).await,
        "get_cases" => Ok(page("cases", cases::all(&caller.project(id).await?).await?)),
        "get_case" => cases::one(&caller, id).await,
        "add_case" => cases::add(&caller, id, body(request).await?).await,
        "delete_cases" => cases::delete(&caller.project(id).await?, body(request).await?).await,
        "add_run" => {
            let access = caller.writing(id).await?;
            refusals::noting(&access, &[&Some(name.into())], async {
                runs::add(&caller, &access, body(request).await?).await
            })
            .await
        }
        "get_run" => runs::show(&caller, id).await,
        "get_tests" => runs::tests(&caller, id).await,
        "update_run" => runs::update(&caller, id, body(request).await?).await,
        "close_run" => runs::close(&caller, id).await,
        "delete_run" => runs::delete(&caller, id).await,
        "add_results_for_cases" => {
            let (access, run) = ids::get::<runs::Run>(&caller, id).await?;
            access.require(Role::Tester)?;
            refusals::noting(&access, &[&Some(name.into())], async {
                results::add(&access, &run, body(request).await?).await
            })
            .await
        }
        "add_attachment_to_result" => results::attach(&caller, id, request).await,
        _ => Err(Error::NotFound(format!(
            "Casebook does not have TestRail's {}. It takes what `trcli parse_junit` sends without options for plans, assignees or updating cases.",
            text::quoted(name)
        ))),
    }
}

async fn body<T: DeserializeOwned>(request: Request) -> Result<T> {
    Ok(Json::from_request(request, &()).await?.0)
}

fn page(name: &str, entries: Vec<Value>) -> Value {
    json!({"offset": 0, "limit": entries.len().max(250), "size": entries.len(), "_links": {"next": null, "prev": null}, name: entries})
}

fn as_project(project: &Project) -> Value {
    json!({"id": project.id, "project_id": project.id, "name": project.name, "suite_mode": 1})
}

struct Caller {
    app: App,
    bearer: Bearer,
}

impl Caller {
    /// The user's name is whatever the pipeline has always sent. The token says who it is.
    async fn of(app: App, headers: &HeaderMap) -> Result<Self> {
        let sent = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| STANDARD.decode(value.to_str().ok()?.strip_prefix("Basic ")?).ok());
        let sent = String::from_utf8(sent.unwrap_or_default()).unwrap_or_default();
        let (_, token) = sent
            .rsplit_once(':')
            .ok_or(Error::Unauthenticated("Send an API token as the key, by HTTP Basic authentication."))?;
        Ok(Self { bearer: Bearer::check(&app, token).await?, app })
    }

    async fn projects(&self) -> Result<Vec<Project>> {
        let mut projects = projects::list(&self.app, &self.bearer.user).await?;
        projects.retain(|project| self.bearer.reaches(&project.key));
        Ok(projects)
    }

    async fn project(&self, id: i64) -> Result<Access> {
        let projects = self.projects().await?;
        let project = projects.iter().find(|project| i64::from(project.id) == id);
        let project = project
            .ok_or_else(|| Error::NotFound(format!("This token reaches no project or suite {id}.")))?;
        Access::check(&self.app, &self.app.pool, &self.bearer.user, &project.key).await
    }

    async fn writing(&self, id: i64) -> Result<Access> {
        let access = self.project(id).await?;
        access.require(Role::Tester).map(|()| access)
    }
}
