//! What all kinds of item share: keys, fields, revisions and archiving.

pub mod api;
pub mod archive;
mod content;
pub mod diff;
pub mod fields;
pub mod form;
pub mod form_pages;
pub mod glossary;
mod grid;
pub mod keys;
pub mod pages;
pub mod references;
pub mod revisions;
pub mod save;
pub mod save_many;
pub mod schema;
pub mod store;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use utoipa::ToSchema;

pub use crate::kinds::Kind;
pub use content::{Content, scalar};
pub use glossary::Glossary;

use crate::error::{Error, Result};
use crate::projects::Access;
use crate::text;
use crate::web::Path;

/// An item at its newest revision, or as it stood at some moment.
pub struct Item {
    pub id: i32,
    pub kind: Kind,
    pub key: String,
    pub revision: i32,
    pub archived: bool,
    /// Whether an import created it.
    pub automated: bool,
    pub content: Json<Content>,
    pub author: String,
    pub updated_at: DateTime<Utc>,
}

impl Item {
    pub fn title(&self) -> &str {
        self.content.title()
    }

    pub fn path(&self) -> String {
        self.kind.path(&self.key)
    }

    pub fn reference(&self) -> Reference {
        Reference {
            id: self.id,
            kind: self.kind,
            key: self.key.clone(),
            title: self.title().to_owned(),
            archived: self.archived,
        }
    }

    pub fn require_active(&self) -> Result<()> {
        if self.archived {
            Err(Error::Conflict(format!("{} is archived. Restore it first.", self.key)))
        } else {
            Ok(())
        }
    }
}

/// Enough of an item to name it and link to it.
#[derive(Clone, Serialize, ToSchema)]
pub struct Reference {
    #[serde(skip)]
    pub id: i32,
    pub kind: Kind,
    pub key: String,
    pub title: String,
    pub archived: bool,
}

impl Reference {
    pub fn path(&self) -> String {
        self.kind.path(&self.key)
    }
}

/// The item with this key or alias, which must be of `kind` if that is given.
pub async fn get(access: &Access, kind: Option<Kind>, key: &str) -> Result<Item> {
    store::get(access.project_id(), &mut *access.connection().await?, kind, key).await
}

pub fn no_such(kind: Option<Kind>, key: &str) -> String {
    format!("There is no {} {}.", kind.map_or("item".into(), |kind| kind.to_string()), text::quoted(key))
}

/// The kind that an address names as `{collection}`.
impl<S: Send + Sync> FromRequestParts<S> for Kind {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        #[derive(Deserialize)]
        struct InPath {
            collection: String,
        }
        let Path(InPath { collection }) = Path::from_request_parts(parts, state).await?;
        Self::of_collection(&collection)
            .ok_or_else(|| Error::NotFound(format!("There is no collection {}.", text::quoted(&collection))))
    }
}

/// The `{key}` in an address.
#[derive(Deserialize)]
pub struct Key {
    pub key: String,
}
