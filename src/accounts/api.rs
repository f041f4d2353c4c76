use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::erase::{self, Purge};
use super::invitations::{self, Invitation};
use super::tokens::{self, NewToken, Token, TokenTerms};
use super::{Account, Admin, User};
use crate::app::App;
use crate::error::Result;
use crate::web::{Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(me, rename))
        .routes(routes!(list_tokens, add_token))
        .routes(routes!(revoke_token))
        .routes(routes!(list_users, invite))
        .routes(routes!(invite_again))
        .routes(routes!(erase_user))
        .routes(routes!(list_purges))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Named {
    pub name: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub email: String,
    #[serde(default)]
    pub admin: bool,
}

/// The token's user
#[utoipa::path(get, path = "/me", tag = "accounts", responses((status = 200, body = User)))]
async fn me(user: User) -> Json<User> {
    Json(user)
}

/// Change your name
#[utoipa::path(patch, path = "/me", tag = "accounts", responses((status = 200, body = User)))]
async fn rename(State(app): State<App>, user: User, Json(body): Json<Named>) -> Result<Json<User>> {
    super::rename(&app, &user, &body.name).await.map(Json)
}

/// List your tokens
#[utoipa::path(get, path = "/tokens", tag = "accounts", params(Paging), responses((status = 200, body = Listing<Token>)))]
async fn list_tokens(
    State(app): State<App>,
    user: User,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Token>>> {
    paging.slice(tokens::list(&app, &user).await?, |token| token.name.clone()).map(Json)
}

/// Make a token, which can be limited to one project and to importing, and can expire
#[utoipa::path(post, path = "/tokens", tag = "accounts", responses((status = 201, body = NewToken)))]
async fn add_token(
    State(app): State<App>,
    user: User,
    Json(terms): Json<TokenTerms>,
) -> Result<(StatusCode, Json<NewToken>)> {
    Ok((StatusCode::CREATED, Json(tokens::add(&app, &user, &terms).await?)))
}

/// Revoke a token
#[utoipa::path(delete, path = "/tokens/{id}", tag = "accounts", responses((status = 204)))]
async fn revoke_token(State(app): State<App>, user: User, Path(id): Path<i32>) -> Result<StatusCode> {
    tokens::revoke(&app, &user, id).await.map(|()| StatusCode::NO_CONTENT)
}

/// List all users (administrators)
#[utoipa::path(get, path = "/users", tag = "accounts", params(Paging), responses((status = 200, body = Listing<Account>)))]
async fn list_users(
    State(app): State<App>,
    admin: Admin,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Account>>> {
    paging
        .slice(super::list(&app, &admin).await?, |account| format!("{} {}", account.email, account.name))
        .map(Json)
}

/// Add a user, and get the link with which they choose a password (administrators)
#[utoipa::path(post, path = "/users", tag = "accounts", responses((status = 201, body = Invitation)))]
async fn invite(
    State(app): State<App>,
    _: Admin,
    Json(body): Json<NewUser>,
) -> Result<(StatusCode, Json<Invitation>)> {
    Ok((StatusCode::CREATED, Json(invitations::add_user(&app, &body.email, body.admin).await?)))
}

/// Get a new link with which a user chooses a password (administrators)
#[utoipa::path(post, path = "/users/{email}/invitation", tag = "accounts", responses((status = 200, body = Invitation)))]
async fn invite_again(
    State(app): State<App>,
    _: Admin,
    Path(email): Path<String>,
) -> Result<Json<Invitation>> {
    invitations::renew(&app, &super::by_email(&app, &email).await?).await.map(Json)
}

/// Erase a person's name and email, and close their account for good (administrators)
#[utoipa::path(delete, path = "/users/{email}", tag = "accounts", responses((status = 204)))]
async fn erase_user(State(app): State<App>, admin: Admin, Path(email): Path<String>) -> Result<StatusCode> {
    erase::erase(&app, &admin, &email).await.map(|()| StatusCode::NO_CONTENT)
}

/// List purged projects and erased people (administrators)
#[utoipa::path(get, path = "/purges", tag = "accounts", params(Paging), responses((status = 200, body = Listing<Purge>)))]
async fn list_purges(
    State(app): State<App>,
    admin: Admin,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Purge>>> {
    paging.slice(erase::purges(&app, &admin).await?, |purge| purge.summary.clone()).map(Json)
}
