//! The membership check, and the proof that it was made.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use sqlx::pool::PoolConnection;
use sqlx::{PgExecutor, PgPool, Postgres};
use utoipa::ToSchema;

use super::Project;
use crate::accounts::User;
use crate::app::App;
use crate::error::{Error, Result};
use crate::text;
use crate::web::Path;

/// Each role can do all that the ones before it can.
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    sqlx::Type,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Viewer,
    Tester,
    Manager,
}

/// A user's right to read one project. Writing also takes a `Change`, which checks the role.
#[derive(Clone)]
pub struct Access {
    app: App,
    user: User,
    project: Project,
}

impl Access {
    /// To someone outside it, a project does not exist.
    pub async fn check(app: &App, db: impl PgExecutor<'_>, user: &User, key: &str) -> Result<Self> {
        let project = sqlx::query_as!(
            Project,
            r#"SELECT id, key, name, CASE WHEN $2 THEN 'manager' ELSE role END AS "role!: Role"
               FROM projects LEFT JOIN members ON project_id = id AND user_id = $1
               WHERE key = $3 AND ($2 OR role IS NOT NULL)"#,
            user.id,
            user.admin,
            text::fold(key)
        )
        .fetch_optional(db)
        .await?
        .ok_or_else(|| {
            Error::NotFound(format!("There is no project {} of which you are a member.", text::quoted(key)))
        })?;
        Ok(Self { app: app.clone(), user: user.clone(), project })
    }

    pub fn require(&self, role: Role) -> Result<()> {
        match self.role() {
            held if held >= role => Ok(()),
            held => Err(Error::Forbidden(format!(
                "This takes the role {role}, and you are a {held} in this project. Its managers are listed in its settings."
            ))),
        }
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    pub fn pool(&self) -> &PgPool {
        &self.app.pool
    }

    /// Whoever holds a connection must not wait for a second one, or a busy pool would stall.
    pub async fn connection(&self) -> Result<PoolConnection<Postgres>> {
        Ok(self.pool().acquire().await?)
    }

    pub fn user(&self) -> &User {
        &self.user
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn project_id(&self) -> i32 {
        self.project.id
    }

    pub fn role(&self) -> Role {
        self.project.role
    }

    /// The path of a page in the project, from its part after the project.
    pub fn path(&self, rest: &str) -> String {
        format!("/p/{}{rest}", self.project.key)
    }
}

impl FromRequestParts<App> for Access {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        #[derive(Deserialize)]
        struct InPath {
            project: String,
        }
        let user = User::from_request_parts(parts, app).await?;
        let Path(InPath { project }) = Path::from_request_parts(parts, app).await?;
        Self::check(app, &app.pool, &user, &project).await
    }
}
