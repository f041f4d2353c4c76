//! The folders of cases. A case names its folder by a path, so moving a folder edits the cases in it.

pub mod api;
pub mod pages;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::{Kind, keys, store};
use crate::lists::catalog::{self, Catalog};
use crate::lists::terms::Term;
use crate::projects::{Access, Role};
use crate::web::pages::query;
use crate::{bulk, text};

/// Its folded form, at up to six bytes for a character, must fit an index entry.
const PATH_LIMIT: usize = 400;
const DEPTH_LIMIT: usize = 20;

/// A path without empty parts, or spaces around its slashes.
pub fn tidy(field: &str, given: &str) -> Result<String> {
    let given = text::line(field, given, PATH_LIMIT)?;
    let parts: Vec<&str> = given.split('/').map(str::trim).filter(|part| !part.is_empty()).collect();
    match parts[..] {
        ["none"] => Err(Error::field(field, "In a filter, none means no folder. Choose another name.")),
        _ if parts.len() > DEPTH_LIMIT => {
            Err(Error::field(field, format!("Folders can be {DEPTH_LIMIT} deep.")))
        }
        _ => Ok(parts.join("/")),
    }
}

/// If a path is a folder or lies in it, whatever the letter case: the rest of it, from its slash on.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let end = path.match_indices('/').nth(folder.matches('/').count()).map_or(path.len(), |(index, _)| index);
    text::same(&path[..end], folder).then(|| &path[end..])
}

/// The list of a folder's cases, within the project.
pub fn page(path: &str) -> String {
    format!("/cases?{}", query([("q", Term::on("folder", path).to_string())]))
}

#[derive(Serialize, ToSchema)]
pub struct Folder {
    pub path: String,
    /// Those in it and in all below it.
    pub cases: usize,
}

/// In the order of the tree.
pub async fn list(access: &Access, cases: &Catalog) -> Result<Vec<Folder>> {
    let made = sqlx::query_scalar!("SELECT path FROM folders WHERE project_id = $1", access.project_id())
        .fetch_all(access.pool())
        .await?;
    let mut named: Vec<(&str, usize)> = cases.counts("folder").into_iter().collect();
    named.sort();
    let mut tree: BTreeMap<Vec<String>, Folder> = BTreeMap::new();
    for (path, count) in made.iter().map(|path| (path.as_str(), 0)).chain(named) {
        let parts: Vec<&str> = path.split('/').collect();
        for depth in 1..=parts.len() {
            let place = parts[..depth].iter().map(|part| keys::sort_key(part)).collect();
            tree.entry(place).or_insert_with(|| Folder { path: parts[..depth].join("/"), cases: 0 }).cases +=
                count;
        }
    }
    Ok(tree.into_values().collect())
}

/// The paths that forms offer.
pub async fn paths(access: &Access) -> Result<Vec<String>> {
    Ok(list(access, &*catalog::of(access, Kind::Case).await?)
        .await?
        .into_iter()
        .map(|folder| folder.path)
        .collect())
}

fn required(field: &str, given: &str) -> Result<String> {
    Some(tidy(field, given)?)
        .filter(|path| !path.is_empty())
        .ok_or_else(|| Error::field(field, "Name the folder."))
}

pub async fn create(access: &Access, path: &str) -> Result<String> {
    let (mut change, path) = (Change::begin(access, Role::Tester).await?, required("path", path)?);
    if replace(&mut change, &[], std::slice::from_ref(&path)).await? > 0 {
        change.commit(Entry::new("folder.create", format!("Made the folder {path}"))).await?;
    }
    Ok(path)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub path: String,
    /// Its new path. If a folder is there already, the two become one.
    pub to: String,
}

/// Moves or renames a folder with all that is in it, archived cases too.
pub async fn rename(access: &Access, moving: &Move) -> Result<String> {
    access.require(Role::Tester)?;
    let (from, to) = (required("path", &moving.path)?, required("to", &moving.to)?);
    if below(&to, &from).is_some_and(|rest| !rest.is_empty()) {
        return Err(Error::field("to", "A folder cannot be moved into itself."));
    }
    let turn = access.app().turn_to_write(access.project_id()).await;
    let cases = catalog::of(access, Kind::Case).await?;
    let (old, moved) = (branch(access, &cases, &from).await?, |path: &str| {
        tidy("to", &format!("{to}{}", below(path, &from).unwrap_or_default()))
    });
    let inside = cases
        .entries
        .iter()
        .filter(|case| case.value("folder").is_some_and(|path| below(path, &from).is_some()));
    let (ids, mut change) =
        (inside.map(|case| case.id).collect::<Vec<_>>(), Change::in_turn(access, turn).await?);
    let items = store::load(access.project_id(), change.db(), &ids).await?;
    bulk::edit::edit(&mut change, Kind::Case, &items, |item| {
        let mut content = item.content.0.clone();
        content.set("folder", moved(item.content.text("folder"))?);
        Ok(content)
    })
    .await?;
    replace(&mut change, &old, &old.iter().map(|folder| moved(&folder.path)).collect::<Result<Vec<_>>>()?)
        .await?;
    change
        .commit(Entry::new(
            "folder.move",
            format!("Moved the folder {from} to {to}, with {}", text::counted(items.len(), "case")),
        ))
        .await?;
    Ok(to)
}

pub async fn remove(access: &Access, path: &str) -> Result<()> {
    access.require(Role::Tester)?;
    let path = required("path", path)?;
    let old = branch(access, &*catalog::of(access, Kind::Case).await?, &path).await?;
    if old[0].cases > 0 {
        return Err(Error::Conflict(format!(
            "{path} holds {}. Move or archive those first.",
            text::counted(old[0].cases, "case")
        )));
    }
    let mut change = Change::begin(access, Role::Tester).await?;
    replace(&mut change, &old, &[]).await?;
    change.commit(Entry::new("folder.remove", format!("Removed the folder {path}"))).await
}

/// A folder, and then all below it.
async fn branch(access: &Access, cases: &Catalog, path: &str) -> Result<Vec<Folder>> {
    let mut all = list(access, cases).await?;
    all.retain(|folder| below(&folder.path, path).is_some());
    if all.is_empty() {
        Err(Error::NotFound(format!("There is no folder {}.", text::quoted(path))))
    } else {
        Ok(all)
    }
}

/// Says how many of the new ones it had to add.
async fn replace(change: &mut Change<'_>, old: &[Folder], new: &[String]) -> Result<u64> {
    let project = change.project_id();
    let stored = sqlx::query_scalar!("SELECT path FROM folders WHERE project_id = $1", project)
        .fetch_all(change.db())
        .await?;
    let gone: Vec<String> = stored
        .into_iter()
        .filter(|path| old.first().is_some_and(|top| below(path, &top.path).is_some()))
        .collect();
    sqlx::query!("DELETE FROM folders WHERE project_id = $1 AND path = ANY($2)", project, &gone)
        .execute(change.db())
        .await?;
    let added = sqlx::query!(
        "INSERT INTO folders SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING",
        project,
        new
    );
    Ok(added.execute(change.db()).await?.rows_affected())
}
