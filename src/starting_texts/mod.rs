//! A project's own starting text for each kind of item.

pub mod api;
pub mod pages;

use serde_json::{Map, Value};
use sqlx::types::Json;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::fields::{Field, Widget};
use crate::items::{Content, Kind};
use crate::projects::{Access, Role};

/// The written sections, and the tables that name nothing in the project. Exit criteria are a manager's to set.
pub fn fields(kind: Kind) -> impl Iterator<Item = &'static Field> {
    kind.spec().shape.fields.iter().filter(|field| {
        matches!(field.widget, Widget::Prose | Widget::Table(_))
            && field.is_typed()
            && !field.lists_items()
            && !["exit_criteria", "environment_tags"].contains(&field.name)
    })
}

pub async fn get(access: &Access, kind: Kind) -> Result<Content> {
    let content = sqlx::query_scalar!(
        r#"SELECT content AS "content: Json<Content>" FROM starting_texts WHERE project_id = $1 AND kind = $2 ORDER BY change DESC LIMIT 1"#,
        access.project_id(),
        kind as Kind
    );
    Ok(content.fetch_optional(access.pool()).await?.map(|content| content.0).unwrap_or_default())
}

/// Replaces it whole.
pub async fn set(access: &Access, kind: Kind, given: Map<String, Value>) -> Result<Content> {
    access.require(Role::Manager)?;
    let mut content = Content::default();
    for (name, value) in given {
        let Some(field) = fields(kind).find(|field| field.name == name) else {
            let known: Vec<_> = fields(kind).map(|field| field.name).collect();
            return Err(Error::field(
                name,
                format!("This takes no starting text. These do: {}.", known.join(", ")),
            ));
        };
        content.0.extend(Content::tidied(field.widget, value, field.name)?.map(|value| (name, value)));
    }
    if content == get(access, kind).await? {
        return Ok(content);
    }
    let (mut change, stored) =
        (Change::begin(access, Role::Manager).await?, serde_json::to_string(&content)?);
    sqlx::query!(
        "INSERT INTO starting_texts VALUES ($1, $2, $3, $4::text::json)",
        access.project_id(),
        kind as Kind,
        change.number(),
        stored
    )
    .execute(change.db())
    .await?;
    change.cover(stored);
    change
        .commit(Entry::new(
            "project.starting_text",
            format!("Set the starting text of {}", kind.collection()),
        ))
        .await?;
    Ok(content)
}

/// Puts it into the fields of a new item that are empty.
pub async fn fill(access: &Access, kind: Kind, content: Content) -> Result<Content> {
    let mut filled = get(access, kind).await?;
    filled.0.extend(Content::of(content).0);
    Ok(filled)
}
