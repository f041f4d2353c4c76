//! Saved views: a list's filter, order and columns under a name, for the whole project.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ListQuery, Listed};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::Kind;
use crate::projects::{Access, Role};
use crate::text;
use crate::web::Paging;
use crate::web::pages::query;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewView {
    pub name: String,
    pub q: Option<String>,
    pub sort: Option<String>,
    pub columns: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct View {
    pub name: String,
    /// What follows the `?` in the list's address.
    pub query: String,
    pub author: String,
}

pub async fn list(access: &Access, kind: Kind) -> Result<Vec<View>> {
    let views = sqlx::query_as!(
        View,
        "SELECT views.name, query, users.name AS author FROM views JOIN users ON users.id = user_id WHERE project_id = $1 AND kind = $2 ORDER BY folded_name",
        access.project_id(),
        kind as Kind
    );
    Ok(views.fetch_all(access.pool()).await?)
}

/// Saving under a name again replaces that view.
pub async fn save(access: &Access, kind: Kind, new: NewView) -> Result<View> {
    access.require(Role::Tester)?;
    let name = text::required("name", &new.name, text::NAME_LIMIT)?;
    let [q, sort, columns] =
        [new.q, new.sort, new.columns].map(|part| part.filter(|part| !part.trim().is_empty()));
    let stored = query(
        [("q", &q), ("sort", &sort), ("columns", &columns)]
            .map(|(name, value)| (name, value.clone().unwrap_or_default())),
    );
    let (listed, shape) =
        (Listed::of(access, kind).await?, ListQuery { sort, columns, ..ListQuery::default() });
    listed.chosen_columns(&shape)?;
    listed.page(&shape, &Paging { q, ..Paging::first(1) }).await?;
    let mut change = Change::begin(access, Role::Tester).await?;
    delete(&mut change, kind, &name).await?;
    let query = text::line("q", &stored, 2 * text::TITLE_LIMIT)?;
    sqlx::query!(
        "INSERT INTO views VALUES ($1, $2, $3, $4, $5, $6)",
        access.project_id(),
        kind as Kind,
        text::fold(&name),
        name,
        query,
        access.user().id
    )
    .execute(change.db())
    .await?;
    change.commit(Entry::new("view.save", format!("Saved the view {name} of {}", kind.collection()))).await?;
    Ok(View { name, query, author: access.user().name.clone() })
}

pub async fn remove(access: &Access, kind: Kind, name: &str) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    if !delete(&mut change, kind, name).await? {
        return Err(Error::NotFound(format!("There is no view {}.", text::quoted(name))));
    }
    change
        .commit(Entry::new(
            "view.remove",
            format!("Removed the view {} of {}", text::one_line(name), kind.collection()),
        ))
        .await
}

/// Says whether there was one.
async fn delete(change: &mut Change<'_>, kind: Kind, name: &str) -> Result<bool> {
    let access = change.access();
    let author = sqlx::query_scalar!(
        "DELETE FROM views WHERE (project_id, kind, folded_name) = ($1, $2, $3) RETURNING user_id",
        access.project_id(),
        kind as Kind,
        text::fold(name)
    );
    match author.fetch_optional(change.db()).await? {
        Some(author) if author != access.user().id && access.role() < Role::Manager => {
            Err(Error::Forbidden(format!(
                "The view {} is someone else's. Only they or a manager can change it.",
                text::quoted(name)
            )))
        }
        found => Ok(found.is_some()),
    }
}
