use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::State;
use axum::response::Redirect;
use axum::routing::{get, post};
use serde::Deserialize;
use strum::VariantArray;

use super::api::Confirmation;
use super::members::{self, Member};
use super::settings::{self, Settings, SettingsPatch};
use super::{Access, NewProject, Role};
use crate::accounts::User;
use crate::app::App;
use crate::custom_fields::{self, CustomField, FieldType};
use crate::environments::{self, Environment};
use crate::error::Result;
use crate::insights::portfolio::{self, Line};
use crate::items::Kind;
use crate::web::{Form, Frame, Here, Listing, Paging, Path, Query, filters, redirect};
use crate::{demo, text};

pub fn routes() -> Router<App> {
    Router::new().route("/", get(list)).route("/projects", post(create)).route("/demo", post(load_demo))
}

pub fn project_routes() -> Router<App> {
    Router::new()
        .route("/settings", get(async |access| settings_page(&access, None).await).post(save_settings))
        .route("/members", post(set_member))
        .route("/members/{email}/remove", post(remove_member))
        .route("/purge", post(purge))
}

#[derive(Template, WebTemplate)]
#[template(path = "projects/list.html")]
struct ListPage {
    frame: Frame,
    here: Here,
    projects: Listing<Line>,
}

async fn list(
    State(app): State<App>,
    user: User,
    here: Here,
    Query(paging): Query<Paging>,
) -> Result<ListPage> {
    let projects = portfolio::lines(&app, &user, paging).await?;
    Ok(ListPage { frame: Frame::of_user(&user, "Projects", "/"), here, projects })
}

async fn create(State(app): State<App>, user: User, Form(new): Form<NewProject>) -> Result<Redirect> {
    Ok(redirect(&super::create(&app, &user, new).await?.path("")))
}

async fn load_demo(State(app): State<App>, user: User) -> Result<Redirect> {
    Ok(redirect(&format!("/p/{}", demo::load(&app, &user).await?)))
}

#[derive(Template, WebTemplate)]
#[template(path = "projects/settings.html")]
struct SettingsPage {
    frame: Frame,
    name: String,
    settings: Settings,
    members: Vec<Member>,
    roles: &'static [Role],
    kinds: &'static [Kind],
    custom_fields: Vec<CustomField>,
    environments: Vec<Environment>,
    added: Option<Member>,
}

async fn settings_page(access: &Access, added: Option<Member>) -> Result<SettingsPage> {
    let custom_fields = custom_fields::all(&mut *access.connection().await?, access.project_id()).await?;
    Ok(SettingsPage {
        frame: Frame::new(access, "Settings", "/settings"),
        name: access.project().name.clone(),
        settings: settings::get(access).await?,
        members: members::list(access).await?,
        roles: Role::VARIANTS,
        kinds: Kind::VARIANTS,
        custom_fields,
        environments: environments::list(access).await?,
        added,
    })
}

async fn save_settings(access: Access, Form(mut patch): Form<SettingsPatch>) -> Result<Redirect> {
    patch.main_branches =
        patch.main_branches.map(|typed| text::comma_list(&typed.join(",")).map(str::to_owned).collect());
    settings::update(&access, patch).await.map(|_| redirect(&access.path("/settings")))
}

#[derive(Deserialize)]
struct Membership {
    email: String,
    role: Role,
}

async fn set_member(access: Access, Form(form): Form<Membership>) -> Result<SettingsPage> {
    let member = members::set(&access, &form.email, form.role).await?;
    settings_page(&access, Some(member)).await
}

async fn remove_member(access: Access, Path((_, email)): Path<(String, String)>) -> Result<Redirect> {
    members::remove(&access, &email).await.map(|()| redirect(&access.path("/settings")))
}

async fn purge(access: Access, Form(form): Form<Confirmation>) -> Result<Redirect> {
    super::purge::purge(&access, &form.confirm).await.map(|()| redirect("/"))
}
