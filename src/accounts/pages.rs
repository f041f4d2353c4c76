use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Redirect;
use axum::routing::{get, post};
use axum_extra::extract::CookieJar;
use serde::Deserialize;

use super::api::{Named, NewUser};
use super::erase::{self, Purge};
use super::invitations::{self, Acceptance, Invitation};
use super::tokens::{self, Token};
use super::{Account, Admin, User, passwords, sessions};
use crate::app::App;
use crate::error::{Error, Result};
use crate::projects::{self, Project};
use crate::web::{Form, Frame, Here, Path, extract, filters, redirect};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/sign-in", get(sign_in_page).post(sign_in))
        .route("/sign-out", post(sign_out))
        .route("/join/{secret}", get(join_page).post(join))
        .route("/account", get(async |State(app), user| account_page(&app, &user, None).await).post(rename))
        .route("/account/password", post(change_password))
        .route("/account/tokens", post(add_token))
        .route("/account/tokens/{id}/revoke", post(revoke_token))
        .route("/users", get(async |State(app), admin| users_page(&app, &admin, None).await).post(invite))
        .route("/users/{email}/invitation", post(invite_again))
        .route("/users/{email}/erase", post(erase_user))
}

#[derive(Template, WebTemplate)]
#[template(path = "accounts/sign_in.html")]
struct SignInPage {
    frame: Frame,
    here: Here,
    set_up: bool,
}

async fn sign_in_page(State(app): State<App>, here: Here) -> Result<SignInPage> {
    let set_up = invitations::has_administrator(&mut *app.pool.acquire().await?).await?;
    Ok(SignInPage { frame: Frame::bare("Sign in"), here, set_up })
}

#[derive(Deserialize)]
struct SignIn {
    email: String,
    password: String,
    #[serde(default)]
    next: String,
}

async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    Form(form): Form<SignIn>,
) -> Result<(CookieJar, Redirect)> {
    let user = passwords::verify(&app, &form.email, form.password).await?;
    let user = user.ok_or_else(|| Error::Invalid("The email or the password is wrong.".into()))?;
    Ok((sessions::start(&app, &user, &headers).await?, redirect(&form.next)))
}

async fn sign_out(State(app): State<App>, jar: CookieJar) -> Result<(CookieJar, Redirect)> {
    Ok((sessions::end(&app, jar).await?, redirect("/sign-in")))
}

#[derive(Template, WebTemplate)]
#[template(path = "accounts/join.html")]
struct JoinPage {
    frame: Frame,
    invited: Option<User>,
}

async fn join_page(State(app): State<App>, Path(secret): Path<String>) -> Result<JoinPage> {
    let invited = invitations::invited(&mut *app.pool.acquire().await?, &secret).await?;
    Ok(JoinPage {
        frame: Frame::bare(if invited.is_some() { "Choose your password" } else { "Set up Casebook" }),
        invited,
    })
}

async fn join(
    State(app): State<App>,
    Path(secret): Path<String>,
    headers: HeaderMap,
    Form(form): Form<Acceptance>,
) -> Result<(CookieJar, Redirect)> {
    let user = invitations::accept(&app, &secret, form).await?;
    Ok((sessions::start(&app, &user, &headers).await?, redirect("/")))
}

#[derive(Template, WebTemplate)]
#[template(path = "accounts/account.html")]
struct AccountPage {
    frame: Frame,
    user: User,
    tokens: Vec<Token>,
    projects: Vec<Project>,
    new_token: Option<String>,
}

async fn account_page(app: &App, user: &User, new_token: Option<String>) -> Result<AccountPage> {
    let tokens = tokens::list(app, user).await?;
    Ok(AccountPage {
        frame: Frame::of_user(user, "Your account", "/account"),
        user: user.clone(),
        tokens,
        projects: projects::list(app, user).await?,
        new_token,
    })
}

async fn rename(State(app): State<App>, user: User, Form(form): Form<Named>) -> Result<Redirect> {
    super::rename(&app, &user, &form.name).await.map(|_| redirect("/account"))
}

#[derive(Deserialize)]
struct PasswordChange {
    current: String,
    password: String,
}

async fn change_password(
    State(app): State<App>,
    user: User,
    headers: HeaderMap,
    Form(form): Form<PasswordChange>,
) -> Result<(CookieJar, Redirect)> {
    passwords::change(&app, &user, form.current, form.password).await?;
    Ok((sessions::start(&app, &user, &headers).await?, redirect("/account")))
}

async fn add_token(
    State(app): State<App>,
    user: User,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<AccountPage> {
    let made = tokens::add(&app, &user, &extract::from_pairs(pairs)?).await?;
    account_page(&app, &user, Some(made.token)).await
}

async fn revoke_token(State(app): State<App>, user: User, Path(id): Path<i32>) -> Result<Redirect> {
    tokens::revoke(&app, &user, id).await.map(|()| redirect("/account"))
}

#[derive(Template, WebTemplate)]
#[template(path = "accounts/users.html")]
struct UsersPage {
    frame: Frame,
    accounts: Vec<Account>,
    purges: Vec<Purge>,
    invitation: Option<Invitation>,
}

async fn users_page(app: &App, admin: &Admin, invitation: Option<Invitation>) -> Result<UsersPage> {
    let (accounts, purges) = (super::list(app, admin).await?, erase::purges(app, admin).await?);
    Ok(UsersPage { frame: Frame::of_user(admin.user(), "People", "/users"), accounts, purges, invitation })
}

async fn invite(State(app): State<App>, admin: Admin, Form(form): Form<NewUser>) -> Result<UsersPage> {
    let invitation = invitations::add_user(&app, &form.email, form.admin).await?;
    users_page(&app, &admin, Some(invitation)).await
}

async fn invite_again(State(app): State<App>, admin: Admin, Path(email): Path<String>) -> Result<UsersPage> {
    let invitation = invitations::renew(&app, &super::by_email(&app, &email).await?).await?;
    users_page(&app, &admin, Some(invitation)).await
}

async fn erase_user(State(app): State<App>, admin: Admin, Path(email): Path<String>) -> Result<Redirect> {
    erase::erase(&app, &admin, &email).await.map(|()| redirect("/users"))
}
