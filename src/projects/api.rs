use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::members::{self, Member};
use super::settings::{self, Settings, SettingsPatch};
use super::{Access, NewProject, Project, Role};
use crate::accounts::User;
use crate::app::App;
use crate::demo;
use crate::error::Result;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, create)).routes(routes!(load_demo)).routes(routes!(show, purge))
}

pub fn project_routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(show_settings, update_settings))
        .routes(routes!(list_members))
        .routes(routes!(set_member, remove_member))
}

/// List your projects
#[utoipa::path(get, path = "/projects", tag = "projects", params(Paging), responses((status = 200, body = Listing<Project>)))]
async fn list(
    State(app): State<App>,
    user: User,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Project>>> {
    paging
        .slice(super::list(&app, &user).await?, |project| format!("{} {}", project.key, project.name))
        .map(Json)
}

/// Create a project, with you as its manager
#[utoipa::path(post, path = "/projects", tag = "projects", responses((status = 201, body = Project)))]
async fn create(
    State(app): State<App>,
    user: User,
    Json(new): Json<NewProject>,
) -> Result<(StatusCode, Json<Project>)> {
    Ok((StatusCode::CREATED, Json(super::create(&app, &user, new).await?.project().clone())))
}

/// Add a demonstration project
#[utoipa::path(post, path = "/demo", tag = "projects", responses((status = 201, body = Project)))]
async fn load_demo(State(app): State<App>, user: User) -> Result<(StatusCode, Json<Project>)> {
    let key = demo::load(&app, &user).await?;
    Ok((StatusCode::CREATED, Json(Access::check(&app, &app.pool, &user, &key).await?.project().clone())))
}

/// Read a project
#[utoipa::path(get, path = "/projects/{project}", tag = "projects", responses((status = 200, body = Project)))]
async fn show(access: Access) -> Json<Project> {
    Json(access.project().clone())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Confirmation {
    /// The project's key, once more.
    pub confirm: String,
}

/// Remove a project and all its records for good (administrators)
#[utoipa::path(delete, path = "/projects/{project}", tag = "projects", params(Confirmation), responses((status = 204)))]
async fn purge(access: Access, Query(query): Query<Confirmation>) -> Result<StatusCode> {
    super::purge::purge(&access, &query.confirm).await.map(|()| StatusCode::NO_CONTENT)
}

/// Read the settings
#[utoipa::path(get, path = "/settings", tag = "projects", responses((status = 200, body = Settings)))]
async fn show_settings(access: Access) -> Result<Json<Settings>> {
    settings::get(&access).await.map(Json)
}

/// Change the name or the settings (managers)
#[utoipa::path(patch, path = "/settings", tag = "projects", responses((status = 200, body = Settings)))]
async fn update_settings(access: Access, Json(patch): Json<SettingsPatch>) -> Result<Json<Settings>> {
    settings::update(&access, patch).await.map(Json)
}

/// List the members
#[utoipa::path(get, path = "/members", tag = "projects", params(Paging), responses((status = 200, body = Listing<Member>)))]
async fn list_members(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Member>>> {
    paging
        .slice(members::list(&access).await?, |member| format!("{} {}", member.email, member.name))
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Membership {
    role: Role,
}

/// Add a member, or change their role (managers)
#[utoipa::path(put, path = "/members/{email}", tag = "projects", responses((status = 200, body = Member)))]
async fn set_member(
    access: Access,
    Path((_project, email)): Path<(String, String)>,
    Json(body): Json<Membership>,
) -> Result<Json<Member>> {
    members::set(&access, &email, body.role).await.map(Json)
}

/// Remove a member (managers)
#[utoipa::path(delete, path = "/members/{email}", tag = "projects", responses((status = 204)))]
async fn remove_member(
    access: Access,
    Path((_project, email)): Path<(String, String)>,
) -> Result<StatusCode> {
    members::remove(&access, &email).await.map(|()| StatusCode::NO_CONTENT)
}
